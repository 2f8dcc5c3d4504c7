"""Sentences and their signs as an adaptor grammar, whose units are words.

A sign of a meaning has a rule for each step that gives it. Those rules are certain: what is
weighed is the use of an item, by a choice among the kinds of its owner and by its words.

    N[in] : in(texas)  ->  use of N[in]/N : \\x. in(x)    N[texas] : texas
    N[in] : in(texas)  ->  N[texas] : texas               `in` is silent
    use of N[in]/N : \\x. in(x)  ->  @ forms of in  ->  any words

A sentence with several candidate meanings may take any of them, at no cost.
"""

from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.grammar import PitmanYor
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.ir.tables import TablesBuilder, Utterances
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.sentences.items import Role, Words, beside, role_of, takes_fillers
from gramlet.runtime.learners.ccg.signs.combinators import Step
from gramlet.runtime.learners.ccg.signs.graph import SignGraph

CONCENTRATIONS = {"forms": 1.0, "fillers of a constant": 1.0, "all fillers": 20.0}
_KIND, _FILLER = 0.15, 0.3  # pseudo-counts
_FURTHER_WORD = 0.001  # in one item. If phrases were cheap, they would swallow their neighbours
_HEARD = 3  # how often the sampler hears a known item, which makes it hard to overrule

Tally = Counter[tuple[int, int, int]]  # how often a rule was used for the words from, and to


class Sentence(NamedTuple):
    words: Words
    meanings: tuple[Term, ...]  # the candidates


class SentenceTables:
    """The utterances are the sentences that have a derivation, and then the known items."""

    def __init__(
        self,
        graph: SignGraph,
        sentences: Sequence[Sentence],
        known: Sequence[tuple[Words, Sign]],
        parameters: Sequence[PitmanYor],
    ) -> None:
        """`parameters` are in the order of CONCENTRATIONS."""
        given = [words for words, _ in (*sentences, *known)]
        self._builder = builder = TablesBuilder(sorted({word for row in given for word in row}))
        self._graph, self._families = graph, list(map(builder.family, parameters))
        self._choices: dict[Hashable, int] = {}
        self._symbols: dict[Hashable, int] = {}
        self._pending: list[int] = []
        self.forms: list[int] = []  # the symbols that stand for the words of an item
        self.signs: dict[int, Sign] = {}  # by the rule that uses one
        self.meanings: dict[int, Term] = {}  # by the rule that picks a candidate
        self._add_spelling()
        roots = [self._root(sentence.meanings) for sentence in sentences]
        heard = [(words, sign) for words, sign in known if not role_of(sign).is_filler] * _HEARD
        heard_roots = [self._forms(role_of(sign)) for _, sign in heard]
        while self._pending:
            self._add_steps(self._pending.pop())
        self.tables = builder.build()
        strings = [[builder.units[word] for word in words] for words, _ in (*sentences, *heard)]
        roots += heard_roots
        kept = np.flatnonzero(Parser(self.tables).derivable(Utterances.of(strings, roots))).tolist()
        self.utterances = Utterances.of([strings[n] for n in kept], [roots[n] for n in kept])
        self.sampled = [number for number in kept if number < len(sentences)]

    def starts(self, chain: Chain) -> np.ndarray:
        """Per word of the sampled sentences, whether an item starts with it."""
        return chain.cuts(self.forms)[: self.utterances.offsets[len(self.sampled)]]

    def tally(self, chain: Chain) -> Tally:
        """A rule without words of its own is counted, as empty, at the start of its sentence."""
        state, count, is_start = chain.state(), len(self.sampled), self.starts(chain)
        items = state.items[: state.item_offsets[count]]
        starts = np.repeat(
            self.utterances.offsets[:count], np.diff(state.item_offsets[: count + 1])
        )
        ends, cuts = starts.copy(), np.flatnonzero(np.append(is_start, True))
        spoken = np.flatnonzero(items < 0) - 1  # a use comes just before the table of its words
        starts[spoken], ends[spoken] = cuts[:-1], cuts[1:]
        wanted = np.isin(items, [*self.signs, *self.meanings])
        return Counter(zip(*(each[wanted].tolist() for each in (items, starts, ends)), strict=True))

    def words(self, start: int, end: int) -> Words:
        return tuple(self.tables.units[unit] for unit in self.utterances.units[start:end].tolist())

    def _add_spelling(self) -> None:
        builder = self._builder
        self._word, self._phrase = self._symbol("word"), self._symbol("phrase")
        for word in builder.units:
            builder.spelling(self._word, [word], builder.choice("word", fixed=True))
        for more, weight in (([], 1 - _FURTHER_WORD), ([self._phrase], _FURTHER_WORD)):
            choice = builder.choice("phrase", weight, fixed=True)
            builder.rule(self._phrase, [self._word, *more], choice)
        self._certain = builder.choice("certain")
        self._all_fillers = self._adapted("all fillers", 2, self._word)

    def _root(self, meanings: tuple[Term, ...]) -> int:
        if (key := ("root", meanings)) not in self._symbols:
            symbol = self._symbol(key)
            for meaning in meanings:
                for root in self._graph.add(meaning).roots:
                    rule = self._builder.rule(symbol, [self._node(root)], self._counted())
                    self.meanings[rule] = meaning
        return self._symbols[key]

    def _counted(self) -> int:
        """A choice that costs nothing but is not certain, so that trees name its rule."""
        if "counted" not in self._choices:
            self._choices["counted"] = self._builder.choice("counted", fixed=True)
            self._builder.choice("counted", 1e-12)
        return self._choices["counted"]

    def _node(self, node: int, voiced: bool | None = None) -> int:
        """For the derivations in which its outermost item has words, or has none, or for all."""
        if (node, None) not in self._symbols:
            self._pending.append(node)
            self._symbol((node, None))
        return self._symbol((node, voiced if self._graph.steps[node] else None))

    def _add_steps(self, node: int) -> None:
        builder = self._builder
        for voiced in (True, False) if self._graph.steps[node] else ():
            builder.rule(self._node(node), [self._node(node, voiced)], self._certain)
        if self._graph.is_lexical(node):
            self._add_use(self._node(node, True), node, self._sign(node))
        for step in self._graph.steps[node]:
            for voiced, parts in self._ways(step):
                parent, children = self._node(node, voiced), parts if step.forward else parts[::-1]
                if step.silent is None:
                    builder.rule(parent, children, self._certain)
                elif node not in step.spoken:
                    sign = self._sign_in(step, step.parts[step.silent])
                    choice = self._kind(role_of(sign), spoken=False)
                    self.signs[builder.rule(parent, children, choice)] = sign

    def _ways(self, step: Step) -> Iterator[tuple[bool, list[int]]]:
        """Whether the result is voiced, and the symbols of the spoken parts, functor first.

        A filler needs a voiced host. Beside a silent one, it would be that one's word in disguise,
        and a chain that had taken it so could hardly turn back.
        """
        functor, argument = step.functor, step.argument
        sign = self._sign_in(step, functor)
        if step.silent == (0 if step.forward else 1):
            yield False, [self._node(argument)]
        elif not role_of(sign).is_filler:
            rest = [self._node(argument)] if step.silent is None else []
            for voiced in (True, False) if self._graph.steps[functor] else (True,):
                yield voiced, [self._node(functor, voiced), *rest]
        elif step.silent is None and takes_fillers(self._sign(argument).category):
            if sign not in self._symbols:
                self._add_use(self._symbol(sign), functor, sign)
            yield True, [self._symbols[sign], self._node(argument, True)]

    def _add_use(self, symbol: int, node: int, sign: Sign) -> None:
        role = role_of(sign)
        forms = self._forms(role) if self._graph.types[node] else self._entries(node)
        self.signs[self._builder.rule(symbol, [forms], self._kind(role, spoken=True))] = sign

    def _kind(self, role: Role, *, spoken: bool) -> int:
        builder, group = self._builder, ("kinds", role.owner)
        if group not in self._choices:  # as in `_counted`
            self._choices[group] = builder.choice(group, 1e-12)
        if (role, spoken) not in self._choices:
            weight = _FILLER if role.is_filler else _KIND
            self._choices[role, spoken] = builder.choice(group, weight)
        return self._choices[role, spoken]

    def _forms(self, role: Role) -> int:
        """All kinds of a constant share its words; its fillers differ by their side."""
        key = ("forms", role if role.is_filler else role.owner)
        if key not in self._symbols:
            base = self._all_fillers if role.is_filler else self._phrase
            self.forms.append(self._adapted(key, int(role.is_filler), base))
        return self._symbols[key]

    def _entries(self, node: int) -> int:
        """For a sign that no type allows to have other words."""
        if (key := ("entries", node)) not in self._symbols:
            builder, spelled = self._builder, self._symbol(("spelled", node))
            for form in filter(None, dict.fromkeys(self._graph.known[self._graph.labels[node]])):
                builder.spelling(spelled, form.split(), builder.choice(key))
            self.forms.append(self._adapted(key, 0, spelled))
        return self._symbols[key]

    def _adapted(self, key: Hashable, family: int, base: int) -> int:
        symbol = self._symbol(key)
        self._builder.adapt(symbol, self._families[family])
        self._builder.rule(symbol, [base], self._certain)
        return symbol

    def _symbol(self, key: Hashable) -> int:
        if key not in self._symbols:
            self._symbols[key] = self._builder.symbol(str(len(self._symbols)))
        return self._symbols[key]

    def _sign(self, node: int) -> Sign:
        return _parsed(*self._graph.labels[node])

    def _sign_in(self, step: Step, node: int) -> Sign:
        sign = self._sign(node)
        return beside(sign, self._sign(step.argument).category) if node == step.functor else sign


_parsed = lru_cache(maxsize=1 << 14)(Sign.parse)
