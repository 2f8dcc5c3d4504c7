"""A filled Viterbi chart as a packed forest, for the k-best search."""

from collections.abc import Callable, Iterable, Iterator

from gramlet.runtime.engine.chart import Chart, split_weight, splits
from gramlet.runtime.engine.kbest import Branch, best_first
from gramlet.runtime.engine.native.buffers import Buffer, record, with_room, zeros
from gramlet.runtime.engine.native.jit import entry
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE

_SPLIT = record(weight="f8", rule="i4", left="i4", right="i4", middle="i4")

Leaves = Callable[[int, int, int], Iterable[Branch]]


class Forest:
    """Its vertices are spans: a slot, a start and an end. Its labels are the numbers of rules.

    The chart has only the best weight of a spelled or a cached span, so `leaves(slot, start, end)`
    must list what stands there. The chart must stay as it is while the forest is read.
    """

    def __init__(self, graph: Hypergraph, chart: Chart, leaves: Leaves) -> None:
        self._graph, self._chart, self._leaves = graph, chart, leaves
        self._length = int(chart.extent["length"][0])
        self._splits = zeros(0, _SPLIT)

    def best_trees(self, root: int) -> Iterator[tuple]:
        """The labels of the trees of the slot `root`, in preorder; the best tree first."""
        return best_first((root, 0, self._length), lambda span: self._branches(*span))

    def _branches(self, number: int, start: int, end: int) -> Iterator[Branch]:
        slot = self._graph.slots[number]
        if slot["kind"] != BRANCHING:
            yield from self._leaves(number, start, end)
        most = int(slot["end_edge"] - slot["first_edge"]) * (end - start)
        self._splits = with_room(self._splits, most)
        found = _list_splits(self._graph, self._chart, number, start, end, self._splits)
        for weight, rule, left, right, middle in self._splits[:found].tolist():
            rest = () if right == NONE else ((right, middle, end),)
            yield Branch(weight, () if rule == NONE else (rule,), ((left, start, middle), *rest))


@entry
def _list_splits(
    graph: Hypergraph, chart: Chart, slot: int, start: int, end: int, found: Buffer
) -> int:
    """Write the ways in which a slot's edges cover a span. Returns how many."""
    count = 0
    for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
        edge = graph.edges[number]
        for middle in splits(chart, edge, start, end):
            split = found[count]
            split.weight = chart.weights[number] * split_weight(chart, edge, start, middle, end)
            split.rule, split.left, split.right = edge.rule, edge.left, edge.right
            split.middle = middle
            count += split.weight > 0
    return count
