"""From a meaning to the forms that a lexicon has for it."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from math import prod

from gramlet.runtime.engine.kbest import Branch, best_first
from gramlet.runtime.ir.categories import Category
from gramlet.runtime.ir.inventory import Combinator, Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation, derivations_of
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.lexicons.recognition import POWER
from gramlet.runtime.learners.ccg.signs.closure import PLAIN, SignForest, Voice
from gramlet.runtime.learners.ccg.signs.combinators import Step
from gramlet.runtime.learners.ccg.signs.forest import derive

_SILENT, _ONCE, _AGAIN = range(3)  # a node has no letters; it may be a part of itself; it just was
_Vertex = tuple[int, int]  # a node, and one of those
_ANY_ROOT = (-1, _ONCE)


class Realizer:
    def __init__(
        self, lexicon: Lexicon, start: Category, combinators: Sequence[Combinator] = ()
    ) -> None:
        self._lexicon, self._start, self._combinators = lexicon, start, combinators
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
        forest = self._forest(meaning)
        found: dict[_Vertex, list[Branch]] = {}

        def best(vertex: _Vertex) -> float:
            """The weight of its best derivation, once its branches are in `found`."""
            if vertex not in found:
                found[vertex] = []  # a sign is no part of itself
                branches = list(self._leaves(forest, *vertex))
                for step, parts in _joins(forest, *vertex):
                    if weight := prod(map(best, parts)):
                        branches.append(Branch(weight, (step,), parts))
                found[vertex] = branches
            return max((branch.weight for branch in found[vertex]), default=0.0)

        roots = [(root, _ONCE) for root in forest.roots]
        found[_ANY_ROOT] = [Branch(best(root), (), (root,)) for root in roots if best(root)]
        trees = best_first(_ANY_ROOT, found.__getitem__)
        return derivations_of(trees, count, self._lexicon, distinct=bool(self._combinators))

    def _forest(self, meaning: Term) -> SignForest:
        names = (*meaning.constants(), None)
        signs = [sign for name in names for sign in self._signs.get(name, ())]
        if any(sign.term.drops_arguments() for sign in signs):
            signs += self._items
        lexical = {sign: Voice.of([item.form for item, _ in self._items[sign]]) for sign in signs}
        return derive(meaning, lexical, self._start, self._combinators, lexical)

    def _leaves(self, forest: SignForest, node: int, use: int) -> Iterator[Branch]:
        items = self._items.get(forest.signs[node], ()) if forest.origins[node] == PLAIN else ()
        for item, weight in items:
            if bool(item.form) != (use == _SILENT):
                yield Branch(weight**POWER, ((item, weight),))


def _joins(forest: SignForest, node: int, use: int) -> Iterator[tuple[Step, tuple[_Vertex, ...]]]:
    for step in () if use == _SILENT else forest.steps[node]:
        if use == _ONCE or node not in step.spoken:
            uses = [_AGAIN if part == node else _ONCE for part in step.parts]
            if step.silent is not None:
                uses[step.silent] = _SILENT
            yield step, tuple(zip(step.parts, uses, strict=True))
