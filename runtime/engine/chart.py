"""The inside chart: for each slot of a plan, the weight of each span of one string.

Cell (start, end) of a slot lies at `origin + start * stride + end`, so a row is contiguous and is
filled LANES ends at a time, in blocks counted back from the end of the string. A slot keeps only
the blocks and rows that it can need: one block a row if it always reaches the end of the string,
a band if its yields are short.

A caller lays the chart out, writes the weights of spelled and cached spans and of the terms, and
has it filled.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, with_room, zeros
from gramlet.runtime.engine.native.jit import inline, rarely
from gramlet.runtime.engine.native.lanes import LANES
from gramlet.runtime.engine.planning.order import ALL_ENDS, ALL_STARTS
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING
from gramlet.runtime.tables.errors import GramletError

LONGEST_STRING = 5_000
MOST_CELLS = 1 << 30

LONG = 100  # units; so long a string is filled with scaling straight away

PLACE = record(origin="i8", stride="i8", shortest="i8", longest="i8", spans="i8")
EXTENT = record(length="i8", cells="i8", scaled="?")

HEADROOM = 200  # binary exponent that a scaled spelling or dish may reach


class Chart(NamedTuple):
    """When scaled, a cell holds its weight times `2 ** (exponents[start] - exponents[end])`."""

    cells: Buffer
    places: Buffer  # per slot
    weights: Buffer  # per term
    exponents: Buffer  # per position
    extent: Buffer

    @classmethod
    def of(cls, program: Program) -> "Chart":
        return cls(
            zeros(0, "f8"),
            zeros(len(program.slots), PLACE),
            zeros(len(program.terms), "f8"),
            zeros(LONGEST_STRING + 1, "i8"),
            zeros(1, EXTENT),
        )

    def grown(self) -> "Chart":
        """A chart with room for the last string that `lay_out` was asked for."""
        length, cells, _ = self.extent[0].item()
        if cells > MOST_CELLS:
            raise GramletError(
                f"a line of {length:,} units needs a chart of {cells * 8 >> 30} GB with this "
                f"grammar, and the limit is {MOST_CELLS * 8 >> 30} GB; cut it into shorter lines"
            )
        return self._replace(cells=with_room(self.cells, cells))


@inline
def lay_out(program: Program, chart: Chart, plan: Record, length: int) -> bool:
    """Give each slot of the plan its cells. False if there are too few: see `Chart.grown`."""
    padded = (length + LANES - 1) // LANES * LANES
    used = padded + LANES  # the first cells belong to no slot: stray writes may go there
    for index in range(plan.first_step, plan.end_step):
        step = program.steps[index]
        slot, place = program.slots[step.slot], chart.places[step.slot]
        place.spans = step.spans | ALL_STARTS * (length >= LONG)  # each row helps to set the scale
        spans = place.spans if slot.kind == BRANCHING else ALL_STARTS | ALL_ENDS
        width = padded if spans & ALL_ENDS else LANES
        rows = length if spans & ALL_STARTS else 1
        place.stride = min(width, (slot.longest + 2 * LANES - 2) // LANES * LANES)
        place.origin = used + width - 1 - length
        place.shortest, place.longest = slot.shortest, slot.longest
        used += (rows - 1) * place.stride + width
    extent = chart.extent[0]
    extent.length, extent.cells, extent.scaled = length, used, False
    return used <= chart.cells.size


@inline
def erase(chart: Chart) -> None:
    clear(chart.cells, 0, chart.extent[0].cells)


@inline
def row_of(chart: Chart, slot: int, start: int) -> int:
    """Where the cell (start, 0) would lie."""
    return chart.places[slot].origin + start * chart.places[slot].stride


@inline
def cell(chart: Chart, slot: int, start: int, end: int) -> float:
    if end - start > chart.places[slot].longest:
        return 0.0
    return chart.cells[row_of(chart, slot, start) + end]


@inline
def as_scaled(chart: Chart, weight: float, start: int, end: int) -> float:
    """The weight of a span, in the scale of its cells."""
    if rarely(chart.extent[0].scaled):
        return math.ldexp(weight, min(chart.exponents[start] - chart.exponents[end], 4 * HEADROOM))
    return weight


@inline
def splits(chart: Chart, term: Record, start: int, first_end: int, last_end: int) -> range:
    """Where a binary term can split a span from `start` to one of those ends."""
    left, right = chart.places[term.left], chart.places[term.right]
    return range(
        max(start + left.shortest, first_end - right.longest),
        min(start + left.longest, last_end - right.shortest) + 1,
    )


@inline
def split_weight(chart: Chart, term: Record, start: int, middle: int, end: int) -> float:
    left = chart.cells[row_of(chart, term.left, start) + middle]
    return left * chart.cells[row_of(chart, term.right, middle) + end]
