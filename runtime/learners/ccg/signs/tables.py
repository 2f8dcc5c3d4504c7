"""Signs as an adaptor grammar.

A sign chooses an application or its lexical symbol, whose cache is the sign's part of the lexicon:

    N[dat] : dat(plu(cat))  ->  N[plu] : plu(cat)   N[dat]\\N : \\x. dat(x) with N[plu]
    @ N[dat]\\N : \\x. dat(x) with N[plu]  ->  N[dat]\\N : \\x. dat(x)
    @ N[dat]\\N : \\x. dat(x)  ->  spelling

The middle level lets an affix prefer other forms after a plural than after a stem. A form can thus
depend on what it attaches to, and never on what attaches later, as in most languages. That is
what sets Turkish `ev-i-ne` above `ev-in-e`.

    @ N : street  ->  core  |  core ending

A stem's forms share a core, which is adapted for that stem alone, so `sokağ` costs little once
`sokak` is known. If it had to be spelled afresh, `soka-ğa` and `soka-kta` would be cheaper.

The inventory's `cache` statements say which of these caches a type has, and with what priors.
"""

from collections.abc import Hashable, Sequence
from dataclasses import replace
from itertools import chain

from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.form_models import Cache, FormModel
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.tables import TablesBuilder
from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.signs.combinators import Step
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.signs.spelling import Speller
from gramlet.runtime.learners.chains import adaptor_names

SILENCE_PRIOR = 0.05  # a sign is nearly always silent, or nearly never

_Option = tuple[str, list[int]]  # what kind of rule it is, and its children


class SignTables:
    """Tables for `words`, each with the signs that it may have as a whole."""

    def __init__(
        self, graph: SignGraph, words: Sequence[Sequence[str]], roots: Sequence[Sequence[int]]
    ) -> None:
        self._graph = graph
        known = (cut(form, "characters") for forms in graph.known.values() for form in forms)
        letters = sorted({*chain.from_iterable(words), *chain.from_iterable(known)})
        grammar = graph.inventory.spelling
        bound = bind(grammar, [letter for letter in letters if not letter.isspace()], "characters")
        self._builder = TablesBuilder(dict.fromkeys([*bound.units, *letters]))
        self._speller = Speller(self._builder, words)
        self._spelling = self._speller.copy(bound, grammar.start)
        self._in_parts = _is_repetition(grammar)
        self._words = len(words)
        self._models = {pattern.name: pattern.forms for pattern in graph.inventory.types}
        self._choices: dict[Hashable, list[int]] = {}
        self._families: dict[str, int] = {}
        self._pending: list[int] = []
        self.leaves: dict[int, int] = {}  # the sign of each symbol that stands for a lexical item
        self.roots = [self._root(signs) for signs in roots]
        while self._pending:
            self._add_rules(self._pending.pop())
        self.tables = self._builder.build()
        self.family_names = [*adaptor_names(bound), *self._families]

    def _root(self, signs: Sequence[int]) -> int:
        if len(signs) == 1:
            return self._sign(signs[0])
        name = " | ".join(map(self._graph.name, signs))
        if name not in self._builder.symbols:
            # Which of several candidate meanings is right says nothing of other examples.
            fixed = len({self._graph.labels[sign].lf for sign in signs}) > 1
            options = [("candidate" if fixed else "root", [self._sign(n)]) for n in signs]
            self._choose(self._builder.symbol(name), options, fixed=fixed)
        return self._builder.symbols[name]

    def _sign(self, sign: int) -> int:
        if not self._graph.steps[sign]:
            return self._lexical(sign)
        name = f"sign {self._graph.name(sign)}"
        if name not in self._builder.symbols:
            self._pending.append(sign)
        return self._builder.symbol(name)

    def _add_rules(self, sign: int) -> None:
        variants: dict[Hashable, list[Step]] = {}
        for step in self._graph.steps[sign]:
            variants.setdefault((step.rule, step.parts), []).append(step)
        options = [self._step(sign, steps) for steps in variants.values()]
        if self._graph.is_lexical(sign):
            options.append(("lexical", [self._lexical(sign)]))
        self._choose(self._sign(sign), options)

    def _step(self, sign: int, variants: list[Step]) -> _Option:
        """The variants differ in which part is silent. Each sign learns how often it is."""
        graph, step = self._graph, variants[0]
        direction = "forward" if step.forward else "backward"
        kind = f"{direction}{step.rule[1:]} {graph.types[step.functor]}"
        if len(variants) == 1:
            return kind, self._children(step)
        silent = [
            graph.name(each.parts[each.silent]) for each in variants if each.silent is not None
        ]
        options = [(f"{each.silent} of {silent}", self._children(each)) for each in variants]
        symbol = self._builder.symbol(f"{graph.name(sign)} from {step.rule} {step.parts}")
        self._choose(symbol, options, SILENCE_PRIOR)
        return kind, [symbol]

    def _children(self, step: Step) -> list[int]:
        if step.raised_to:
            return [self._sign(step.argument)]
        functor_is_spoken = step.silent != (0 if step.forward else 1)
        argument_is_spoken = step.silent is None or not functor_is_spoken
        symbols = [self._sign(step.argument)] if argument_is_spoken else []
        if functor_is_spoken and self._graph.steps[step.functor]:
            symbols.append(self._sign(step.functor))
        elif functor_is_spoken:
            category = self._graph.labels[step.argument].category
            symbols.append(self._in_context(step.functor, category))
        return symbols[::-1] if step.forward else symbols

    def _choose(
        self, parent: int, options: list[_Option], weight: float = 1.0, *, fixed: bool = False
    ) -> None:
        """Signs with the same kinds of options share counts, so a direction is learned once."""
        options.sort(key=lambda option: option[0])
        group = tuple(kind for kind, _ in options)
        if group not in self._choices:
            self._choices[group] = [self._builder.choice(group, weight, fixed=fixed) for _ in group]
        for (_, children), choice in zip(options, self._choices[group], strict=True):
            self._builder.rule(parent, children, choice)

    def _in_context(self, sign: int, category: str) -> int:
        kind, name = self._graph.types[sign], f"{self._graph.labels[sign]} with {category}"
        if (cache := self._models[kind].context if kind else Cache()) is None:
            return self._lexical(sign)
        if name not in self._builder.symbols:
            self.leaves[symbol := self._adapted(name, f"{kind or 'entry'} in context", cache)] = (
                sign
            )
            self._choose(symbol, [("only", [self._lexical(sign)])])
        return self._builder.symbols[name]

    def _lexical(self, sign: int) -> int:
        builder, label, kind = self._builder, self._graph.labels[sign], self._graph.types[sign]
        if (symbol := builder.symbols.get(name := str(label))) is not None:
            return symbol
        if kind is None:
            symbol, options = self._adapted(name, "entry", Cache()), []
        else:
            model = self._models[kind]
            symbol, options = self._adapted(name, kind, model.cache), self._new_form(name, model)
        self.leaves[symbol] = sign
        if not (
            forms := [form.replace(" ", "") for form in self._graph.known.get(label, ()) if form]
        ):
            self._choose(symbol, options)
            return symbol
        for form in dict.fromkeys(forms):
            for units in self._speller.variants(cut(form, "characters"), whole=True):
                builder.spelling(symbol, units, builder.choice(name))
        for _, children in options:
            builder.rule(symbol, children, builder.choice(name, 1 / len(options)))
        return symbol

    def _spelled(self) -> list[_Option]:
        return [("only", [self._spelling])]

    def _new_form(self, name: str, model: FormModel) -> list[_Option]:
        if not (self._in_parts and model.core):
            return self._spelled()
        core = self._part(f"core of {name}", self._family("core", model.core), model.core)
        if not model.ending:
            return [("only", [core])]
        family = self._family("ending", model.ending)
        ending = self._part(f"stem {family}", family, model.ending)
        return [("core", [core]), ("ending", [core, ending])]

    def _family(self, part: str, cache: Cache) -> str:
        """Types that state the same cache for a part share it."""
        stated = (getattr(model, part) for model in self._models.values())
        number = list(dict.fromkeys(filter(None, stated))).index(cache)
        return f"{part} {number + 1}" if number else part

    def _part(self, name: str, family: str, cache: Cache) -> int:
        if name not in self._builder.symbols:
            self._choose(self._adapted(name, family, cache), self._spelled())
        return self._builder.symbol(name, hidden=True)

    def _adapted(self, name: str, family: str, cache: Cache) -> int:
        """Those of one family share their Pitman-Yor parameters."""
        if family not in self._families:
            parameters = cache.parameters
            if isinstance(fixed := parameters.concentration, int | float):
                parameters = replace(parameters, concentration=fixed * self._words**-cache.shrink)
            self._families[family] = self._builder.family(parameters)
        symbol = self._builder.symbol(name)
        self._builder.adapt(symbol, self._families[family])
        return symbol


def _is_repetition(grammar: Grammar) -> bool:
    """Whether the spelling is `X+`, so that two parts of a stem together are a spelling too."""
    bodies = [rule.children for rule in grammar.rules if rule.parent == grammar.start]
    return any(bodies == [(name,)] for name in grammar.hidden if name.endswith("+"))
