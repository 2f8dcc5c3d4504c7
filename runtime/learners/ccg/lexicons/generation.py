"""From a meaning to the forms that a lexicon has for it."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import islice
from math import prod

from gramlet.runtime.engine.kbest import Branch, best_first
from gramlet.runtime.ir.categories import Category
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation, derivation_of
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.lexicons.recognition import POWER
from gramlet.runtime.learners.ccg.signs.forest import Application, derive

_Vertex = tuple[int, bool]  # a sign, and whether it may be one of its own parts
_ANY_ROOT = (-1, False)


class Realizer:
    def __init__(self, lexicon: Lexicon, start: Category) -> None:
        self._start = start
        self._items: dict[Sign, list[tuple[Item, float]]] = defaultdict(list)
        for item, weight in lexicon.items():
            self._items[item.sign].append((item, weight))
        self._signs: dict[str | None, list[Sign]] = defaultdict(list)  # by their constants
        for sign in self._items:
            for constant in sign.term.constants() or [None]:  # type: ignore[list-item]
                self._signs[constant].append(sign)

    def unknown(self, meaning: Term) -> list[str]:
        """The constants that no item has."""
        return [name for name in dict.fromkeys(meaning.constants()) if name not in self._signs]

    def forms(self, meaning: Term, count: int) -> list[Derivation]:
        """The heaviest derivations. An item without a constant comes at most once in a row."""
        names = (*meaning.constants(), None)
        lexical = (sign for name in names for sign in self._signs.get(name, ()))
        forest = derive(meaning, lexical, self._start)

        found: dict[_Vertex, list[Branch]] = {}

        def joins(sign: int, may_repeat: bool) -> Iterator[tuple[Application, list[_Vertex]]]:
            for application in forest.applications[sign]:
                parts = (application.left, application.right)
                if may_repeat or sign not in parts:
                    yield application, [(part, part != sign) for part in parts]

        def best(vertex: _Vertex) -> float:
            """The weight of its best derivation, once its branches are in `found`."""
            if vertex not in found:
                found[vertex] = []  # a sign is no part of itself
                items = self._items.get(forest.signs[vertex[0]], ())
                branches = [Branch(weight**POWER, ((item, weight),)) for item, weight in items]
                for application, parts in joins(*vertex):
                    if weight := prod(map(best, parts)):
                        branches.append(Branch(weight, (application,), tuple(parts)))
                found[vertex] = branches
            return max((branch.weight for branch in found[vertex]), default=0.0)

        roots = [(root, True) for root in forest.roots]
        found[_ANY_ROOT] = [Branch(best(root), (), (root,)) for root in roots if best(root)]
        return list(map(derivation_of, islice(best_first(_ANY_ROOT, found.__getitem__), count)))
