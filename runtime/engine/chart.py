"""The inside chart: for each slot of a plan, the weight of each span of one string.

A row has the spans of one start, and a column those of one end. Columns are filled LANES at a time,
in blocks counted back from the end of the string, and the rows of a block lie one after another.
A slot keeps only the blocks and rows that it can need: one block if it always reaches the end of
the string, a band if its yields are short.

A caller lays the chart out, writes the weights of spelled and cached spans and of the terms, and
has it filled.
"""

import math
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, with_room, zeros
from gramlet.runtime.engine.native.jit import inline, kernel, rarely
from gramlet.runtime.engine.native.lanes import LANES
from gramlet.runtime.engine.planning.order import ALL_ENDS, ALL_STARTS
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.ir.errors import GramletError

LONGEST_STRING = 5_000
MOST_CELLS = 1 << 30

LONG = 100  # units; so long a string is filled with scaling straight away

PLACE = record(
    columns="i4",  # `Chart.columns[columns + end]` is where its cell (0, end) would lie
    shortest="i4",
    longest="i4",
    spans="i4",
)
# What the chart is laid out for, and the room that this takes.
EXTENT = record(
    first_step="i8", end_step="i8", length="i8", cells="i8", columns="i8", fits="?", scaled="?"
)

HEADROOM = 200  # binary exponent that a scaled spelling or dish may reach


class Chart(NamedTuple):
    """When scaled, a cell holds its weight times `2 ** (exponents[start] - exponents[end])`."""

    cells: Buffer
    columns: Buffer  # per slot of the plan and end
    places: Buffer  # per slot
    weights: Buffer  # per term
    exponents: Buffer  # per position
    waiting: Buffer  # per position: in a walk down a parse, the right child that starts there
    extent: Buffer

    @classmethod
    def of(cls, program: Program) -> "Chart":
        return cls(
            zeros(0, "f8"),
            zeros(0, "i4"),
            zeros(len(program.slots), PLACE),
            zeros(len(program.terms), "f8"),
            zeros(LONGEST_STRING + 1, "i8"),
            zeros(LONGEST_STRING + 1, record(slot="i4", end="i4")),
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

    def filled(self, slot: int) -> list[tuple[int, int]]:
        """The spans for which a slot is needed and has a weight."""
        columns, _, longest, spans = self.places[slot].item()
        if not columns:
            return []
        length = self.extent["length"][0]
        starts, ends = np.triu_indices(length + 1, 1)
        needed = (starts == 0) | bool(spans & ALL_STARTS)
        needed &= ((ends == length) | bool(spans & ALL_ENDS)) & (ends - starts <= longest)
        starts, ends = starts[needed], ends[needed]
        weighed = self.cells[self.columns[columns + ends] + starts * LANES] > 0
        return list(zip(starts[weighed].tolist(), ends[weighed].tolist(), strict=True))


@inline
def lay_out(program: Program, chart: Chart, plan: Record, length: int) -> bool:
    """Give each slot of the plan its cells. False if there are too few: see `Chart.grown`.

    Strings are queued by length, so the last layout nearly always serves again.
    """
    extent = chart.extent[0]
    same = extent.first_step == plan.first_step and extent.length == length
    if rarely(not (same and extent.fits) or extent.scaled):
        _lay_out_anew(program, chart, plan, length)
    return extent.fits


@kernel
def _lay_out_anew(program: Program, chart: Chart, plan: Record, length: int) -> None:
    extent = chart.extent[0]
    for index in range(extent.first_step, extent.end_step):
        chart.places[program.steps[index].slot].columns = 0
    extent.first_step, extent.end_step = plan.first_step, plan.end_step
    extent.length, extent.scaled, extent.fits = length, False, False
    # The first columns and cells take the stray writes of slots outside the plan.
    extent.cells = length * LANES
    extent.columns = (plan.end_step - plan.first_step + 1) * length + 1
    if extent.columns > chart.columns.size:
        return
    clear(chart.columns, 0, length + 1)
    for index in range(plan.first_step, plan.end_step):
        step = program.steps[index]
        slot, place = program.slots[step.slot], chart.places[step.slot]
        place.columns = (index - plan.first_step + 1) * length
        place.shortest, place.longest = slot.shortest, slot.longest
        place.spans = step.spans | ALL_STARTS * (length >= LONG)  # each row helps to set the scale
        _add_blocks(chart, place, place.spans if slot.kind == BRANCHING else ALL_STARTS | ALL_ENDS)
    extent.fits = extent.cells <= chart.cells.size


@inline
def _add_blocks(chart: Chart, place: Record, spans: int) -> None:
    extent = chart.extent[0]
    used, length = extent.cells, extent.length
    for last in range(length, 0 if spans & ALL_ENDS else length - 1, -LANES):
        first = last - LANES + 1
        first_row, end_row = max(first - place.longest, 0), last if spans & ALL_STARTS else 1
        for end in range(max(first, 1), last + 1):
            chart.columns[place.columns + end] = used - first_row * LANES + end - first
        used += max(end_row - first_row, 0) * LANES
    extent.cells = used


@inline
def erase(chart: Chart) -> None:
    clear(chart.cells, chart.extent[0].length * LANES, chart.extent[0].cells)


@inline
def index_of(chart: Chart, slot: int, start: int, end: int) -> int:
    """Where a cell lies; for a slot outside the plan, among cells that nothing reads."""
    return chart.columns[chart.places[slot].columns + end] + start * LANES


@inline
def cell(chart: Chart, slot: int, start: int, end: int) -> float:
    if end - start > chart.places[slot].longest:
        return 0.0
    return chart.cells[index_of(chart, slot, start, end)]


@inline
def as_scaled(chart: Chart, weight: float, start: int, end: int) -> float:
    """The weight of a span, in the scale of its cells."""
    if rarely(chart.extent[0].scaled):
        return math.ldexp(weight, min(chart.exponents[start] - chart.exponents[end], 4 * HEADROOM))
    return weight


@inline
def ends_of(program: Program, chart: Chart, slot: int, start: int) -> range:
    """The ends for which a row is needed."""
    length, spans = chart.extent[0].length, chart.places[slot].spans
    last = (
        min(start + program.slots[slot].longest, length) if start == 0 or spans & ALL_STARTS else 0
    )
    return range(start + 1 if spans & ALL_ENDS else length, last + 1)


@inline
def splits(chart: Chart, term: Record, start: int, end: int) -> range:
    """Where a term's left child can end, in a span."""
    if term.right == NONE:
        return range(end, end + 1)
    left, right = chart.places[term.left], chart.places[term.right]
    return range(
        max(start + left.shortest, end - right.longest),
        min(start + left.longest, end - right.shortest) + 1,
    )


@inline
def split_weight(chart: Chart, term: Record, start: int, middle: int, end: int) -> float:
    """The product of a term's children, at one of its `splits`."""
    if term.right == NONE:
        return cell(chart, term.left, start, end)
    left = chart.cells[index_of(chart, term.left, start, middle)]
    return left * chart.cells[index_of(chart, term.right, middle, end)]


@inline
def choose_term(
    program: Program, chart: Chart, slot: int, start: int, end: int, share: float, best: bool | None
) -> tuple[int, int]:
    """The term and split that lie `share` of the way through a cell's weight; or the best ones."""
    rest = share * cell(chart, slot, start, end)
    chosen, highest = (NONE, end), 0.0
    for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
        term = program.terms[number]
        for middle in splits(chart, term, start, end):
            option = chart.weights[number] * split_weight(chart, term, start, middle, end)
            if best is None:
                rest -= option
                if rest < 0:
                    return number, middle
            if option > highest:  # also the way out when rounding leaves a remainder
                chosen, highest = (number, middle), option
    return chosen
