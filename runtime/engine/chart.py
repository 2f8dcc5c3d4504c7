"""The inside chart: for each slot of a plan, the weight of each span of one string.

A row has the spans of one start, and a column those of one end. Columns are filled LANES at a time,
in blocks counted back from the end of the string, and the rows of a block lie one after another.
A slot keeps only the blocks and rows that it can need: one block if it always reaches the end of
the string, a band if its yields are short.

A caller lays the chart out, writes the weights of spelled and cached spans and of the edges, and
has it filled.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, with_room, zeros
from gramlet.runtime.engine.native.jit import inline, kernel, rarely
from gramlet.runtime.engine.native.lanes import LANES
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.order import ALL_ENDS, ALL_STARTS
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.ir.errors import GramletError

LONGEST_STRING = 5_000
MOST_CELLS = 1 << 30

LONG = 100  # units; the probability of a longer string is likely to underflow

# What a cell holds: its weight; that times 2 ** (exponents[start] - exponents[end]); or the ROOT-th
# root of its weight, which cannot underflow. See `underflow.py`.
PLAIN, SCALED, ROOTED = range(3)
ROOT = 16384.0

TIE = 1e-12  # cells that differ by less, relatively, are equally good

REGION = record(
    columns="i4",  # `Chart.columns[columns + end]` is where its cell (0, end) would lie
    shortest="i4",
    longest="i4",
    spans="i4",
)
# What the chart is laid out for, and the room that this takes.
EXTENT = record(
    first_step="i8", end_step="i8", length="i8", cells="i8", columns="i8", fits="?", arithmetic="i1"
)

HEADROOM = 200  # binary exponent that a scaled spelling or dish may reach


class Chart(NamedTuple):
    cells: Buffer
    columns: Buffer  # per slot of the plan and end
    regions: Buffer  # per slot
    weights: Buffer  # per edge
    exponents: Buffer  # per position
    extent: Buffer

    @classmethod
    def of(cls, graph: Hypergraph) -> "Chart":
        return cls(
            zeros(0, "f8"),
            zeros(0, "i4"),
            zeros(len(graph.slots), REGION),
            zeros(len(graph.edges), "f8"),
            zeros(LONGEST_STRING + 1, "i8"),
            zeros(1, EXTENT),
        )

    def grown(self) -> "Chart":
        """A chart with room for the last string that `lay_out` was asked for."""
        length, cells, columns = self.extent[["length", "cells", "columns"]][0].item()
        if max(cells, columns) > MOST_CELLS:
            raise GramletError(
                f"a line of {length:,} units needs a chart of over {MOST_CELLS * 8 >> 30} GB with "
                "this grammar, which is the limit; cut it into shorter lines"
            )
        self.extent["fits"][0] = False
        return self._replace(
            cells=with_room(self.cells, cells),
            columns=with_room(self.columns, columns),
        )


@inline
def lay_out(graph: Hypergraph, chart: Chart, plan: Record, length: int) -> bool:
    """Give each slot of the plan its cells. False if there are too few: see `Chart.grown`.

    Strings are queued by length, so the last layout nearly always serves again.
    """
    extent = chart.extent[0]
    same = extent.first_step == plan.first_step and extent.length == length
    if rarely(not (same and extent.fits) or extent.arithmetic != PLAIN):
        _lay_out_anew(graph, chart, plan, length)
    return extent.fits


@kernel
def _lay_out_anew(graph: Hypergraph, chart: Chart, plan: Record, length: int) -> None:
    extent = chart.extent[0]
    for index in range(extent.first_step, extent.end_step):
        chart.regions[graph.steps[index].slot].columns = 0
    extent.first_step, extent.end_step = plan.first_step, plan.end_step
    extent.length, extent.arithmetic, extent.fits = length, PLAIN, False
    # A look-up also finds strings of slots outside the plan. It writes those to the first cells,
    # which nothing reads, and so needs no branch.
    extent.cells = length * LANES
    extent.columns = (plan.end_step - plan.first_step + 1) * length + 1
    if extent.columns > chart.columns.size:
        return
    clear(chart.columns, 0, length + 1)
    for index in range(plan.first_step, plan.end_step):
        step = graph.steps[index]
        slot, region = graph.slots[step.slot], chart.regions[step.slot]
        region.columns = (index - plan.first_step + 1) * length
        region.shortest, region.longest = slot.shortest, slot.longest
        region.spans = step.spans | ALL_STARTS * (length >= LONG)  # each row helps to set the scale
        _add_blocks(
            chart, region, region.spans if slot.kind == BRANCHING else ALL_STARTS | ALL_ENDS
        )
    extent.fits = extent.cells <= chart.cells.size


@inline
def _add_blocks(chart: Chart, region: Record, spans: int) -> None:
    extent = chart.extent[0]
    used, length = extent.cells, extent.length
    for last in range(length, 0 if spans & ALL_ENDS else length - 1, -LANES):
        first = last - LANES + 1
        first_row, end_row = max(first - region.longest, 0), last if spans & ALL_STARTS else 1
        for end in range(max(first, 1), last + 1):
            chart.columns[region.columns + end] = used - first_row * LANES + end - first
        used += max(end_row - first_row, 0) * LANES
    extent.cells = used


@inline
def erase(chart: Chart) -> None:
    clear(chart.cells, chart.extent[0].length * LANES, chart.extent[0].cells)


@inline
def index_of(chart: Chart, slot: int, start: int, end: int) -> int:
    """Where a cell lies; for a slot outside the plan, among cells that nothing reads."""
    return chart.columns[chart.regions[slot].columns + end] + start * LANES


@inline
def cell(chart: Chart, slot: int, start: int, end: int) -> float:
    if end - start > chart.regions[slot].longest:
        return 0.0
    return chart.cells[index_of(chart, slot, start, end)]


@inline
def log_total(chart: Chart, slot: int) -> float:
    """The logarithm of a slot's weight for the whole string."""
    extent = chart.extent[0]
    logarithm = math.log(cell(chart, slot, 0, extent.length))
    if extent.arithmetic == SCALED:
        return logarithm - chart.exponents[0] * math.log(2)
    return logarithm * ROOT if extent.arithmetic == ROOTED else logarithm


@inline
def scaled(chart: Chart, weight: float, start: int, end: int) -> float:
    """The weight of a span as a SCALED chart holds it."""
    return math.ldexp(weight, min(chart.exponents[start] - chart.exponents[end], 4 * HEADROOM))


@inline
def beside_cell(
    chart: Chart, weight: float, slot: int, start: int, end: int
) -> tuple[float, float]:
    """`weight` and the weight of a cell, on a common scale on which both fit a float."""
    held = cell(chart, slot, start, end)
    if rarely(chart.extent[0].arithmetic != PLAIN):
        if chart.extent[0].arithmetic == SCALED:
            return scaled(chart, weight, start, end), held
        return math.exp(min(math.log(weight) - ROOT * math.log(held), 500.0)), 1.0 * (held > 0)
    return weight, held


@inline
def body_beside_cell(chart: Chart, body: int, slot: int, start: int, end: int) -> float:
    """The weight of an adapted slot's body, on the scale that `beside_cell` has for the slot."""
    held = cell(chart, body, start, end)
    if rarely(chart.extent[0].arithmetic == ROOTED):
        return math.exp(ROOT * math.log(held / cell(chart, slot, start, end)))
    return held


@inline
def ends_of(graph: Hypergraph, chart: Chart, slot: int, start: int) -> range:
    """The ends for which a row is needed."""
    length, spans = chart.extent[0].length, chart.regions[slot].spans
    last = min(start + graph.slots[slot].longest, length) if start == 0 or spans & ALL_STARTS else 0
    return range(start + 1 if spans & ALL_ENDS else length, last + 1)


@inline
def splits(chart: Chart, edge: Record, start: int, end: int) -> range:
    """Where an edge's left child can end, in a span."""
    if edge.right == NONE:
        return range(end, end + 1)
    left, right = chart.regions[edge.left], chart.regions[edge.right]
    return range(
        max(start + left.shortest, end - right.longest),
        min(start + left.longest, end - right.shortest) + 1,
    )


@inline
def split_weight(chart: Chart, edge: Record, start: int, middle: int, end: int) -> float:
    """The product of an edge's children, at one of its `splits`."""
    if edge.right == NONE:
        return cell(chart, edge.left, start, end)
    left = chart.cells[index_of(chart, edge.left, start, middle)]
    return left * chart.cells[index_of(chart, edge.right, middle, end)]


@inline
def draw_edge(
    graph: Hypergraph, chart: Chart, slot: int, start: int, end: int, share: float
) -> tuple[int, int]:
    """The edge and split that lie `share` of the way through a cell's summed weight."""
    if rarely(chart.extent[0].arithmetic == ROOTED):
        return _draw_rooted_edge(graph, chart, slot, start, end, share)
    rest, chosen = share * cell(chart, slot, start, end), (NONE, end)
    for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
        edge = graph.edges[number]
        for middle in splits(chart, edge, start, end):
            below = split_weight(chart, edge, start, middle, end)
            rest -= chart.weights[number] * below
            if rest < 0:
                return number, middle
            if below > 0:  # in case rounding leaves a remainder
                chosen = (number, middle)
    return chosen


@kernel
def _draw_rooted_edge(
    graph: Hypergraph, chart: Chart, slot: int, start: int, end: int, share: float
) -> tuple[int, int]:
    total, chosen = cell(chart, slot, start, end), (NONE, end)
    for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
        edge = graph.edges[number]
        for middle in splits(chart, edge, start, end):
            below = split_weight(chart, edge, start, middle, end)
            if below > 0 and share >= 0:
                share -= chart.weights[number] * (below / total) ** ROOT
                chosen = (number, middle)
    return chosen


@inline
def best_edge(
    graph: Hypergraph, chart: Chart, slot: int, start: int, end: int
) -> tuple[int, int, bool]:
    """The first edge and split that reach a cell's Viterbi weight, and whether others do too."""
    least = cell(chart, slot, start, end) * (1 - TIE)
    chosen = (NONE, end)
    for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
        edge = graph.edges[number]
        for middle in splits(chart, edge, start, end):
            if chart.weights[number] * split_weight(chart, edge, start, middle, end) >= least:
                if chosen[0] != NONE:
                    return chosen[0], chosen[1], True
                chosen = (number, middle)
    return chosen[0], chosen[1], False
