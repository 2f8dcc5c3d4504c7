"""Strategies and properties for CCG inventories."""

import math
from collections import Counter
from collections.abc import Iterator
from itertools import count, islice, product

from hypothesis import strategies as st

from gramlet.api import ccg
from gramlet.api.grammars import Compilable, inventory_of
from gramlet.runtime.ir.categories import features_of, is_variable, parse_category, renamed
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory, LexicalType, Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation, derivation_of
from gramlet.runtime.learners.ccg.lexicons.grammar import MOST_LISTED, WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.signs.closure import PLAIN, Voice
from gramlet.runtime.learners.ccg.signs.combinators import Step
from gramlet.runtime.learners.ccg.signs.forest import derive_categories
from gramlet.runtime.learners.ccg.training import bound_entries
from gramlet.testing.claims import Property

_SLACK = 4  # by default, items past the smallest derivation's
_SIGNS_A_TYPE = 8


def derivations(
    inventory: Inventory | Compilable, *, longest: int | None = None
) -> st.SearchStrategy[Derivation]:
    """Derivations of the start category, of at most `longest` items. They shrink to the smallest.

    The items are the entries, and for each type some made-up ones.
    """
    forest = _Derivable(made_up(inventory_of(inventory)))
    smallest = min((forest.sizes[root] for root in forest.roots), default=math.inf)
    allowed = smallest + _SLACK if longest is None else longest
    if smallest > allowed or smallest == math.inf:
        raise GramletError("the inventory has no derivation of its start category of this length")
    return st.composite(forest.drawn)(allowed)


def made_up(inventory: Inventory) -> WordGrammar:
    """The entries, with items that the types allow. No made-up form is a part of another."""
    items = [Item(entry.form, *map(str, entry.sign)) for entry in inventory.entries]
    features = sorted(features_of([inventory.start, *(s.category for s in inventory.signs())]))
    forms = (f"q{number}u" for number in count())
    for pattern in inventory.types:
        for sign in islice(_instances(pattern, features), _SIGNS_A_TYPE):
            items += [Item(form, *map(str, sign)) for form in (next(forms), *[""] * pattern.silent)]
    bound = bound_entries(inventory) if inventory.is_of_sentences else None
    lexicon = Lexicon(dict.fromkeys(items, 1.0), bound)
    return WordGrammar(lexicon, inventory.start, inventory.combinators, inventory.units)


def properties(inventory: Inventory) -> list[Property]:
    grammar, entries = made_up(inventory), {entry.sign for entry in inventory.entries}

    def is_read_back(derivation: Derivation) -> bool:
        readings = grammar.parse(derivation.form)
        return len(readings) == MOST_LISTED or derivation.lf in [each.lf for each in readings]

    def is_learnable(derivation: Derivation) -> bool:
        if not _drops_only(entries, derivation):
            return True  # no learner is meant to find it
        try:
            return ccg.derives(inventory, derivation.form, derivation.lf)
        except GramletError:
            return False

    return [
        Property(
            "each generated string parses to its meaning",
            is_read_back,
            "the letters of neighbouring items must not join into others",
        ),
        Property(
            "each generated string can be learned from, given its meaning",
            is_learnable,
            "`gramlet run` on this example says why; types that give too many signs need limits",
        ),
    ]


def idle(inventory: Inventory) -> list[str]:
    """The entries that take part in no derivation of the start category."""
    used = _Derivable(made_up(inventory)).items.values()
    signs = {item.sign for item in used}
    return [str(entry) for entry in inventory.entries if entry.sign not in signs]


def _drops_only(entries: set[Sign], derivation: Derivation) -> bool:
    """Whether each argument that is not used is one of the entries."""
    parts = derivation.parts
    kept = [part for part in parts if not (part.item and part.sign in entries)]
    needed = Counter(name for part in kept for name in part.sign.term.constants())
    if not needed <= Counter(derivation.sign.term.constants()):
        return False
    return all(_drops_only(entries, part) for part in parts)


def _instances(pattern: LexicalType, features: list[str]) -> Iterator[Sign]:
    """A free name takes listed constants; or one of its own, and the features that others want."""
    names = list(dict.fromkeys(pattern.sign.term.constants()))
    options = []
    for name in names:
        own = f"{pattern.name}_{name}"
        wanted = features if name in features_of([pattern.sign.category]) else []
        listed = [each.replace("*", own) for each in pattern.limits.get(name, (own, *wanted))]
        options.append([c for c in listed if pattern.allows(name, c) and not is_variable(c)])
    for values in product(*options):
        chosen = dict(zip(names, values, strict=True))
        yield Sign(renamed(pattern.sign.category, chosen), pattern.sign.term.renamed(chosen))


class _Derivable:
    """The graph of a lexicon's categories, with a node for each item."""

    def __init__(self, grammar: WordGrammar) -> None:
        self._lexicon = grammar.lexicon
        items = {Sign(parse_category(i.category), Term(str(i))): i for i in grammar.lexicon}
        voices = {sign: Voice.of([item.form]) for sign, item in items.items()}
        signs, origins, self._steps, self.roots = derive_categories(
            voices, grammar.start, grammar.combinators
        )
        plain = (node for node, origin in enumerate(origins) if origin == PLAIN)
        self.items = {node: items[signs[node]] for node in plain if signs[node] in items}
        self.sizes = [1 if node in self.items else math.inf for node in range(len(signs))]
        before = None
        while before != self.sizes:
            before = list(self.sizes)
            for node in reversed(range(len(signs))):
                self.sizes[node] = min([self.sizes[node], *map(self._size, self._steps[node])])

    def _size(self, step: Step) -> float:
        return sum(self.sizes[part] for part in step.parts)

    def drawn(self, draw: st.DrawFn, longest: float) -> Derivation:
        roots = sorted(
            (r for r in self.roots if self.sizes[r] <= longest), key=self.sizes.__getitem__
        )
        pending, preorder = [draw(st.sampled_from(roots))], list[Step | tuple[Item, float]]()
        slack = longest - self.sizes[pending[0]]
        while pending:
            if (node := pending.pop()) in self.items:
                preorder.append((self.items[node], 1.0))
                continue
            fitting = [s for s in self._steps[node] if self._size(s) <= self.sizes[node] + slack]
            step = draw(st.sampled_from(sorted(fitting, key=self._size)))
            slack -= self._size(step) - self.sizes[node]
            preorder.append(step)
            pending += step.parts[::-1]
        return derivation_of(preorder, self._lexicon)
