"""Graph algorithms for the compiler and the planner. None recurses, so depth is no limit."""

from collections.abc import Callable, Hashable, Iterable, Iterator
from typing import TypeVar

Node = TypeVar("Node", bound=Hashable)


def components(
    nodes: Iterable[Node], children: Callable[[Node], Iterable[Node]]
) -> list[list[Node]]:
    """The strongly connected components that `nodes` reach, children first (Gabow 2000)."""
    found: list[list[Node]] = []
    rank: dict[Node, int] = {}  # place in `unplaced`, or -1 once in a component
    unplaced: list[Node] = []
    starts: list[int] = []  # where the candidate components begin in `unplaced`
    path: list[tuple[int, Iterator[Node]]] = [(-1, iter(nodes))]
    while path:
        place, pending = path[-1]
        for node in pending:
            if node not in rank:
                rank[node] = len(unplaced)
                starts.append(len(unplaced))
                path.append((len(unplaced), iter(children(node))))
                unplaced.append(node)
                break
            while 0 <= rank[node] < starts[-1]:
                starts.pop()
        else:
            path.pop()
            if starts and starts[-1] == place:
                found.append(unplaced[starts.pop() :])
                del unplaced[place:]
                rank.update(dict.fromkeys(found[-1], -1))
    return found
