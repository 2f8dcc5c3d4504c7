"""From a meaning to the forms that a lexicon has for it."""

from collections import defaultdict
from collections.abc import Iterator

from gramlet.runtime.ir.categories import Category
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.lexicons.ranking import Join, heaviest
from gramlet.runtime.learners.ccg.signs.forest import derive


class Generator:
    def __init__(self, lexicon: Lexicon, start: Category) -> None:
        self._start = start
        self._items: dict[Sign, list[Derivation]] = defaultdict(list)
        for item, weight in lexicon.items():
            self._items[item.sign].append(Derivation(weight, item))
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

        def joins(sign: int, may_repeat: bool) -> Iterator[Join]:
            for left, right, forward in forest.applications[sign]:
                if may_repeat or sign not in (left, right):
                    yield (left, left != sign), (right, right != sign), forward

        return heaviest(
            [(root, True) for root in forest.roots],
            lambda node: (self._items.get(forest.signs[node[0]], ()), joins(*node)),
            count,
        )
