"""The one k-best search: lists the trees of any packed forest, heaviest first, on demand.

It is A* over partial trees that grow from left to right. The forest knows the weight of the best
way to finish each of them, so every tree is found in one descent, whatever the forest's size.
"""

import heapq
import math
from collections.abc import Callable, Hashable, Iterable, Iterator
from functools import cache
from itertools import count
from typing import Any, NamedTuple

from gramlet.runtime.engine.chart import TIE


class Branch(NamedTuple):
    """One way to derive a vertex of a forest."""

    weight: float  # of the best tree that begins with it; positive
    labels: tuple[Hashable, ...]  # what it writes into the tree
    children: tuple[Hashable, ...] = ()  # the vertices that remain to be derived, in order


def best_first(root: Hashable, branches_of: Callable[[Any], Iterable[Branch]]) -> Iterator[tuple]:
    """The labels of each tree, in preorder. Trees that have the same labels are listed once.

    Of equally heavy trees, the one that takes the earlier branches comes first.
    """
    ranked = cache(lambda vertex: _ranked(list(branches_of(vertex))))
    stacks, seen, newest = _Stacks(), set(), count(0, -1)
    # A partial tree is the labels so far and the vertices to come. It waits here with the rank of
    # the branch that its next vertex is to take, under the loss of the best tree that this allows.
    frontier = [(0.0, next(newest), 0, stacks.pushed(0, (root,)), 0)] if ranked(root) else []
    while frontier:
        loss, _, labels, pending, rank = heapq.heappop(frontier)
        while pending:
            vertex, rest = stacks.cells[pending]
            options = ranked(vertex)
            if rank + 1 < len(options):
                worse = loss + options[rank + 1][0] - options[rank][0]
                heapq.heappush(frontier, (worse, next(newest), labels, pending, rank + 1))
            branch, rank = options[rank][1], 0
            labels = stacks.pushed(labels, branch.labels)
            pending = stacks.pushed(rest, branch.children[::-1])
            if (labels, pending) in seen:
                break
            seen.add((labels, pending))
        else:
            yield stacks.bottom_up(labels)


def _ranked(branches: list[Branch]) -> list[tuple[float, Branch]]:
    """Best first, each with its loss: the logarithm of the best one's weight over its own."""
    most = max((branch.weight for branch in branches), default=0.0)
    losses = (
        (0.0 if branch.weight >= most * (1 - TIE) else math.log(most / branch.weight), branch)
        for branch in branches
    )
    return sorted(losses, key=lambda option: option[0])


class _Stacks:
    """Immutable stacks that share their tails and are compared by number. 0 is the empty one."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[object, int], int] = {}
        self.cells: list[tuple] = [()]

    def pushed(self, stack: int, values: tuple) -> int:
        for value in values:
            if (value, stack) not in self._numbers:
                self._numbers[value, stack] = len(self.cells)
                self.cells.append((value, stack))
            stack = self._numbers[value, stack]
        return stack

    def bottom_up(self, stack: int) -> tuple:
        values = []
        while stack:
            value, stack = self.cells[stack]
            values.append(value)
        return tuple(values[::-1])
