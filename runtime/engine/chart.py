"""The inside chart: for each slot of a plan, the weight of each span of one string.

A row has the spans of one start, and a column those of one end. Columns are filled LANES at a time,
in blocks counted back from the end of the string, and the rows of a block lie one after another.
A slot keeps only the blocks and rows that it can need: one block if it always reaches the end of
the string, a band if its yields are short.

A chart that would still exceed its budget is made narrower. The slots that must reach an end of the
string stay whole, and all others keep only a band of short spans.

A caller lays the chart out, writes the weights of spelled and cached spans and of the edges, and
has it filled.
"""

import math
from typing import Any, NamedTuple

from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, with_room, zeros
from gramlet.runtime.engine.native.jit import inline, kernel, rarely
from gramlet.runtime.engine.native.lanes import LANES
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE, UNBOUNDED
from gramlet.runtime.ir.errors import GramletError

LONGEST_STRING = 5_000
MOST_CELLS = 1 << 30
BUDGET = 1 << 24  # cells, or 128 MB; four times as many if a string has no tree within that
NARROWEST_BAND = 32  # units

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
    band="i4",  # each block keeps the rows that have a span of at most this length
    first_end="i4",  # spans that end earlier are not needed
    all_starts="?",  # or only the first row is needed
)
# What the chart is laid out for, and the room that this takes.
EXTENT = record(
    first_step="i8",
    end_step="i8",
    length="i8",
    cells="i8",
    room="i8",  # in cells, for this string or any part of it
    columns="i8",
    band="i8",  # UNBOUNDED, unless the chart had to be narrowed
    budget="i8",
    offset="i8",  # of the string, in the text
    fits="?",
    widened="?",  # this string has the larger budget
    arithmetic="i1",
)
# What is known about the gap before a unit. Marks have no width, so the gaps beside one are one
# place. Positions count from the start of the text.
GAP = record(
    place="i4",  # the first gap of its place
    reach="i4",  # a span that starts here and ends later has a whole required place inside it
    required="?",  # somewhere in its place
    forbidden="?",
)

HEADROOM = 200  # binary exponent that a scaled spelling or dish may reach


class Chart(NamedTuple):
    cells: Buffer
    columns: Buffer  # per slot of the plan and end
    regions: Buffer  # per slot
    weights: Buffer  # per edge
    exponents: Buffer  # per position
    gaps: Any  # per position of the whole text; None compiles kernels without known cuts
    extent: Buffer

    @classmethod
    def of(cls, graph: Hypergraph) -> "Chart":
        extent = zeros(1, EXTENT)
        extent["budget"][0] = BUDGET
        return cls(
            zeros(0, "f8"),
            zeros(0, "i4"),
            zeros(len(graph.slots), REGION),
            zeros(len(graph.edges), "f8"),
            zeros(LONGEST_STRING + 1, "i8"),
            None,
            extent,
        )

    def grown(self) -> "Chart":
        """A chart with room for the last string that `lay_out` was asked for."""
        length, cells, columns = self.extent[["length", "room", "columns"]][0].item()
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
    # A look-up also finds strings for slots and blocks that are not needed. Their columns lead to
    # the first cells, which count for nothing, so it needs no branch.
    extent.cells = extent.room = 0
    extent.columns = (plan.end_step - plan.first_step + 1) * length + 1
    if extent.columns > chart.columns.size:
        return
    clear(chart.columns, 0, length + 1)
    extent.band = UNBOUNDED
    budget = extent.budget * (4 if extent.widened else 1)
    while _add_regions(graph, chart, plan) > budget and min(extent.band, length) > NARROWEST_BAND:
        extent.band = max(min(extent.band, length) * 3 // 4, NARROWEST_BAND)
    # A window on a narrowed string gets a wider band, which may use up the whole budget.
    extent.room = max(extent.cells, 0 if extent.band == UNBOUNDED else budget)
    extent.fits = extent.room <= chart.cells.size
    if extent.fits:  # they are multiplied by zeros, so an earlier string must not leave a NaN
        clear(chart.cells, 0, length * LANES)


@inline
def _add_regions(graph: Hypergraph, chart: Chart, plan: Record) -> int:
    """Returns the number of cells that they take."""
    extent = chart.extent[0]
    length = extent.length
    extent.cells = length * LANES
    for index in range(plan.first_step, plan.end_step):
        step = graph.steps[index]
        slot, region = graph.slots[step.slot], chart.regions[step.slot]
        is_square = step.all_starts or slot.kind != BRANCHING
        narrowed = is_square and step.margin == UNBOUNDED and not slot.cycle
        region.columns = (index - plan.first_step + 1) * length
        region.band = min(slot.longest, extent.band if narrowed else UNBOUNDED)
        region.shortest, region.longest = slot.shortest, longest_in(slot, region)
        region.first_end = max(length - step.margin, 1)
        region.all_starts = step.all_starts or length >= LONG  # each row helps to set the scale
        _add_blocks(chart, region, region.all_starts or is_square)
    return extent.cells


@inline
def longest_in(slot: Record, region: Record) -> int:
    """A row that has a span of `band` units at the first end of a block has the longer ones too."""
    return min(slot.longest, region.band + LANES - 1)


@inline
def _add_blocks(chart: Chart, region: Record, all_rows: bool) -> None:
    extent = chart.extent[0]
    used, columns, longest = extent.cells, region.columns, region.longest
    if region.first_end > 1:
        clear(chart.columns, columns + 1, columns + region.first_end)
    for last in range(extent.length, region.first_end - 1, -LANES):
        first = last - LANES + 1
        first_row, end_row = max(first - longest, 0), last if all_rows else 1
        for end in range(max(first, 1), last + 1):
            chart.columns[columns + end] = used - first_row * LANES + end - first
        used += max(end_row - first_row, 0) * LANES
    extent.cells = used


@inline
def try_wider(chart: Chart, found: bool) -> bool:
    """Call this when a string is done. True if it must be done again, as no tree was `found` in a
    narrowed chart and a wider one is allowed."""
    extent = chart.extent[0]
    if rarely(extent.widened or not (found or extent.band == UNBOUNDED)):
        extent.widened, extent.fits = not extent.widened, False
    return extent.widened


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
    region = chart.regions[slot]
    last = min(start + longest_in(graph.slots[slot], region), chart.extent[0].length)
    return range(
        max(start + 1, region.first_end), last + 1 if start == 0 or region.all_starts else 0
    )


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
    first, end_edge = graph.slots[slot].first_edge, graph.slots[slot].end_edge
    if (end_edge == first + 1) & (graph.edges[first].right == NONE):
        return int(first), end
    if not rarely(chart.extent[0].arithmetic == ROOTED):
        rest = share * cell(chart, slot, start, end)
        for number in range(first, end_edge):
            edge, weight = graph.edges[number], chart.weights[number]
            for middle in splits(chart, edge, start, end):
                rest -= weight * split_weight(chart, edge, start, middle, end)
                if rest < 0:
                    return number, middle
        share = 1.0  # rounding has left a remainder
    return _draw_rooted_edge(graph, chart, slot, start, end, share)


@kernel
def _draw_rooted_edge(
    graph: Hypergraph, chart: Chart, slot: int, start: int, end: int, share: float
) -> tuple[int, int]:
    """As `draw_edge`. A `share` of 1 gives the last split that has a weight, in any chart."""
    total, chosen = cell(chart, slot, start, end), (NONE, end)
    for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
        edge = graph.edges[number]
        for middle in splits(chart, edge, start, end):
            below = split_weight(chart, edge, start, middle, end)
            if below > 0 and share >= 0:
                share -= chart.weights[number] * (below / total) ** ROOT if share < 1 else 0.0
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
