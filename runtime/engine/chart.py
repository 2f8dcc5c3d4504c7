"""The inside chart: for each slot of a plan, the weight of each span of one string.

Cell (start, end) of a slot lies at `origin + start * stride + end`, so a row is contiguous and is
filled LANES ends at a time, in blocks counted back from the end of the string. A slot keeps only
the blocks and rows that it can need: one block a row if it always reaches the end of the string,
a band if its yields are short.

A caller lays the chart out, writes the weights of spelled and cached spans and of the terms, and
calls `fill`. Where `best` is not None, `fill` maximises instead of summing.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, with_room, zeros
from gramlet.runtime.engine.native.jit import inline, kernel, rarely
from gramlet.runtime.engine.native.lanes import LANES, Lanes, combine, load, multiply, spread, store
from gramlet.runtime.engine.planning.order import ALL_ENDS, ALL_STARTS
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.tables.errors import GramletError

LONGEST_STRING = 5_000
MOST_CELLS = 1 << 30

LONG = 100  # units; so long a string is filled with scaling straight away

PLACE = record(origin="i8", stride="i8", shortest="i8", longest="i8", spans="i8")
EXTENT = record(length="i8", cells="i8", scaled="?")

_HEADROOM = 200  # binary exponent that a scaled spelling or dish may reach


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
        return math.ldexp(weight, min(chart.exponents[start] - chart.exponents[end], 4 * _HEADROOM))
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


@inline
def fill(program: Program, chart: Chart, plan: Record, best: bool | None) -> None:
    """Add every term to its slot. A slot outside a recursion takes all its rows in one go."""
    length, index = chart.extent[0].length, plan.first_step
    while index < plan.end_step:
        end = index + program.slots[program.steps[index].slot].stage
        rows = 1 if end > index else length
        while (
            rows == length
            and end < plan.end_step
            and not program.slots[program.steps[end].slot].stage
        ):
            end += 1
        for first_row in range(length - rows, -1, -1):
            _fill_rows(program, chart, index, end, first_row, first_row + rows, best)
        index = end


@kernel
def fill_scaled(program: Program, chart: Chart, plan: Record, best: bool | None) -> None:
    """`fill`, for a string whose probability is too small for a float.

    Every item of a row covers the row's position, so a row can have a scale of its own. It is the
    scale that brings the furthest cell of the row before it near 1. On the way, each slot's bound
    on length is replaced by the longest span that it really has.
    """
    length = chart.extent[0].length
    chart.extent[0].scaled = True
    chart.exponents[length] = exponent = 0
    for index in range(plan.first_step, plan.end_step):
        slot = program.steps[index].slot
        if not program.slots[slot].cycle:
            chart.places[slot].longest = 0
    for start in range(length - 1, -1, -1):
        _scale_given(program, chart, plan, start, exponent)
        index, furthest = plan.first_step, (0, 1.0)
        while index < plan.end_step:
            end = index + max(program.slots[program.steps[index].slot].cycle, 1)
            _fill_rows(program, chart, index, end, start, start + 1, best)
            for filled in range(index, end):
                last = _measure_row(program, chart, program.steps[filled].slot, start)
                furthest = last if last > furthest else furthest
            index = end
        exponent = chart.exponents[start] + 1 - math.frexp(furthest[1])[1]


@kernel
def _scale_given(program: Program, chart: Chart, plan: Record, start: int, exponent: int) -> None:
    """Scale the spellings and dishes of a row: by `exponent`, or less if one would overflow."""
    length = chart.extent[0].length
    for scaling in (False, True):
        for index in range(plan.first_step, plan.end_step):
            slot = program.steps[index].slot
            if program.slots[slot].kind == BRANCHING:
                continue
            row = row_of(chart, slot, start)
            for end in range(start + 1, min(start + program.slots[slot].longest, length) + 1):
                given = chart.cells[row + end]
                if given and scaling:
                    chart.cells[row + end] = as_scaled(chart, given, start, end)
                elif given:
                    exponent = min(exponent, chart.exponents[end] + _HEADROOM)
        chart.exponents[start] = exponent


@kernel
def _measure_row(program: Program, chart: Chart, slot: int, start: int) -> tuple[int, float]:
    """The last end in a row that has a weight, and that weight. Raises the slot's bound to it."""
    length, place = chart.extent[0].length, chart.places[slot]
    if start == 0 or place.spans & ALL_STARTS:
        last = min(start + program.slots[slot].longest, length)
        for end in range(last, start if place.spans & ALL_ENDS else length - 1, -1):
            weight = chart.cells[row_of(chart, slot, start) + end]
            if weight:
                place.longest = max(place.longest, end - start)
                return end, weight
    return 0, 0.0


@kernel
def _fill_rows(
    program: Program,
    chart: Chart,
    index: int,
    end: int,
    first_row: int,
    end_row: int,
    best: bool | None,
) -> None:
    """Fill some rows of the steps `index` to `end`."""
    while index < end:
        first = program.steps[index].slot
        cycle = program.slots[first].cycle
        rows = end_row if chart.places[first].spans & ALL_STARTS else 1
        for slot in range(first, first + max(cycle, 1)):
            for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
                term = program.terms[number]
                if term.left < first and term.right == NONE:
                    _add_unary(chart, slot, term, chart.weights[number], first_row, rows, best)
                elif term.left < first:
                    _add_binary(chart, slot, term, chart.weights[number], first_row, rows, best)
        if cycle:
            _close_cycle(program, chart, first, first_row, rows, best)
        index += max(cycle, 1)


@inline
def _add_unary(
    chart: Chart,
    slot: int,
    term: Record,
    weight: float,
    first_row: int,
    end_row: int,
    best: bool | None,
) -> None:
    cells, target, child = chart.cells, _rows_of(chart, slot), _rows_of(chart, term.left)
    last, lowest = _blocks(chart, slot, first_row + child.shortest, end_row - 1 + child.longest)
    while last >= lowest:
        first = last - LANES + 1
        start, top = min(end_row - 1, last - child.shortest), max(first_row, first - child.longest)
        while start >= top:
            below = load(cells, child.origin + start * child.stride + first)
            _add_block(cells, target.origin + start * target.stride + first, weight, below, best)
            start -= 1
        last -= LANES


@inline
def _add_binary(
    chart: Chart,
    slot: int,
    term: Record,
    weight: float,
    first_row: int,
    end_row: int,
    best: bool | None,
) -> None:
    cells, target = chart.cells, _rows_of(chart, slot)
    left, right = _rows_of(chart, term.left), _rows_of(chart, term.right)
    shortest, longest = left.shortest + right.shortest, left.longest + right.longest
    last, lowest = _blocks(chart, slot, first_row + shortest, end_row - 1 + longest)
    while last >= lowest:
        first = last - LANES + 1
        start, top = min(end_row - 1, last - shortest), max(first_row, first - longest)
        while start >= top:
            middle = min(start + left.longest, last - right.shortest)
            earliest = max(start + left.shortest, first - right.longest)
            left_row, total = left.origin + start * left.stride, spread(0.0)
            while middle >= earliest:
                rest = load(cells, right.origin + middle * right.stride + first)
                total = combine(total, multiply(spread(cells[left_row + middle]), rest), best)
                middle -= 1
            _add_block(cells, target.origin + start * target.stride + first, weight, total, best)
            start -= 1
        last -= LANES


class _Rows(NamedTuple):
    origin: int
    stride: int
    shortest: int
    longest: int


@inline
def _rows_of(chart: Chart, slot: int) -> _Rows:
    """A copy of a slot's place, which stays in registers while cells are written."""
    place = chart.places[slot]
    return _Rows(place.origin, place.stride, place.shortest, place.longest)


@inline
def _blocks(chart: Chart, slot: int, first_end: int, last_end: int) -> tuple[int, int]:
    """The last end of the last block that holds those ends, and the first end that is needed."""
    needed = first_end if chart.places[slot].spans & ALL_ENDS else chart.extent[0].length
    return _block_end(chart, last_end), needed


@inline
def _block_end(chart: Chart, end: int) -> int:
    """The last end in the block of `end`, or in the last block."""
    length = chart.extent[0].length
    return length - max(length - end, 0) // LANES * LANES


@inline
def _add_block(cells: Buffer, first: int, weight: float, values: Lanes, best: bool | None) -> None:
    store(cells, first, combine(load(cells, first), multiply(spread(weight), values), best))


@kernel
def _close_cycle(
    program: Program, chart: Chart, first: int, first_row: int, end_row: int, best: bool | None
) -> None:
    """Add the left-recursive terms. A cell is final only once the cells before it in its row have
    been extended, so this goes column by column: first through unary terms, then binary ones."""
    cells, end_slot = chart.cells, first + program.slots[first].cycle
    for middle in range(first_row + 1, chart.extent[0].length + 1):
        starts = range(first_row, min(end_row, middle))
        for binary in (False, True):
            for slot in range(first, end_slot):
                for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
                    term, weight = program.terms[number], chart.weights[number]
                    if term.left < first or (term.right != NONE) != binary:
                        continue
                    if not binary:
                        for start in starts:
                            here = row_of(chart, slot, start) + middle
                            cells[here] = combine(
                                cells[here], weight * cell(chart, term.left, start, middle), best
                            )
                        continue
                    reach = _block_end(chart, middle + chart.places[term.right].longest)
                    for last in range(reach, middle, -LANES):
                        rest = load(cells, row_of(chart, term.right, middle) + last - LANES + 1)
                        for start in starts:
                            block = row_of(chart, slot, start) + last - LANES + 1
                            _add_block(
                                cells,
                                block,
                                weight * cell(chart, term.left, start, middle),
                                rest,
                                best,
                            )
