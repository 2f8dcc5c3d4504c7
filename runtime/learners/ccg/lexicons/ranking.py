"""The heaviest derivations in a packed forest, for readings and for forms alike."""

import heapq
from collections.abc import Callable, Hashable, Iterable, Iterator
from itertools import islice
from typing import Any

from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation

Join = tuple[Any, Any, bool]  # a left node, a right node, and whether the left one is the functor
Options = Callable[[Any], tuple[Iterable[Derivation], Iterable[Join]]]


def heaviest(roots: Iterable[Hashable], options: Options, count: int) -> list[Derivation]:
    """`options(node)` gives the node's lexical items, heaviest first, and its joins."""
    found: dict[Hashable, list[Derivation]] = {}

    def best(node: Hashable) -> list[Derivation]:
        if node not in found:
            found[node] = []  # a node is no part of itself
            items, joins = options(node)
            joined = [_joined(best(left), best(right), forward) for left, right, forward in joins]
            found[node] = _merged([items, *joined], count)
        return found[node]

    return _merged([best(root) for root in roots], count)


def _merged(streams: list[Iterable[Derivation]], count: int) -> list[Derivation]:
    return list(islice(heapq.merge(*streams, key=lambda derivation: -derivation.weight), count))


def _joined(left: list[Derivation], right: list[Derivation], forward: bool) -> Iterator[Derivation]:
    """All pairs, heaviest first. A pair is looked at only after a heavier neighbour is taken."""
    frontier = [(-left[0].weight * right[0].weight, 0, 0)] if left and right else []
    while frontier:
        weight, row, column = heapq.heappop(frontier)
        yield Derivation(-weight, None, (left[row], right[column]), forward)
        for down, across in [(row, column + 1)] + [(row + 1, 0)] * (column == 0):
            if down < len(left) and across < len(right):
                heapq.heappush(frontier, (-left[down].weight * right[across].weight, down, across))
