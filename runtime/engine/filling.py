"""Fills a chart: adds each term of a plan to its slot, LANES ends at a time.

Where `best` is not None, a cell takes the maximum of its parts instead of their sum.
"""

from typing import NamedTuple

from gramlet.runtime.engine.chart import Chart, row_of
from gramlet.runtime.engine.native.buffers import Buffer, Record
from gramlet.runtime.engine.native.jit import inline, kernel
from gramlet.runtime.engine.native.lanes import LANES, Lanes, combine, load, multiply, spread, store
from gramlet.runtime.engine.planning.order import ALL_ENDS, ALL_STARTS
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import NONE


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
            fill_rows(program, chart, index, end, first_row, first_row + rows, best)
        index = end


@kernel
def fill_rows(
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
    end_slot = first + program.slots[first].cycle
    for middle in range(first_row + 1, chart.extent[0].length + 1):
        starts = range(first_row, min(end_row, middle))
        for binary in (False, True):
            for slot in range(first, end_slot):
                for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
                    term = program.terms[number]
                    if term.left >= first and (term.right != NONE) == binary:
                        _extend_column(
                            chart, slot, term, chart.weights[number], starts, middle, best
                        )


@inline
def _extend_column(
    chart: Chart,
    slot: int,
    term: Record,
    weight: float,
    starts: range,
    middle: int,
    best: bool | None,
) -> None:
    """Add to a slot what a term makes of its left child's cells that end at `middle`."""
    cells, target, left = chart.cells, _rows_of(chart, slot), _rows_of(chart, term.left)
    if term.right == NONE:
        for start in starts:
            here = target.origin + start * target.stride + middle
            cells[here] = combine(
                cells[here], weight * cells[left.origin + start * left.stride + middle], best
            )
        return
    for last in range(_block_end(chart, middle + chart.places[term.right].longest), middle, -LANES):
        first = last - LANES + 1
        rest = load(cells, row_of(chart, term.right, middle) + first)
        for start in starts:
            before = weight * cells[left.origin + start * left.stride + middle]
            _add_block(cells, target.origin + start * target.stride + first, before, rest, best)
