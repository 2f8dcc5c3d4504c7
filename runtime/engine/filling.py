"""Fills a chart: adds each term of a plan to its slot, LANES ends at a time.

Where `best` is not None, a cell takes the maximum of its parts instead of their sum.
"""

from typing import NamedTuple

from gramlet.runtime.engine.chart import Chart, index_of
from gramlet.runtime.engine.native.buffers import Buffer, Record
from gramlet.runtime.engine.native.jit import inline, kernel
from gramlet.runtime.engine.native.lanes import LANES, Lanes, add_product, load, spread, store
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


@inline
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
    cells, child = chart.cells, chart.places[term.left]
    shortest, longest = child.shortest, child.longest
    last, lowest = _blocks(chart, slot, first_row + shortest, end_row - 1 + longest)
    while last >= lowest:
        target, below = _block(chart, slot, last), _block(chart, term.left, last)
        start, top = min(end_row - 1, last - shortest), max(first_row, last - LANES + 1 - longest)
        while start >= top:
            row = start * LANES
            _add_block(cells, target + row, weight, load(cells, below + row), best)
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
    cells, left, right = chart.cells, _copy_of(chart, term.left), _copy_of(chart, term.right)
    shortest, longest = left.shortest + right.shortest, left.longest + right.longest
    last, lowest = _blocks(chart, slot, first_row + shortest, end_row - 1 + longest)
    while last >= lowest:
        first = last - LANES + 1
        target, rests = _block(chart, slot, last), _block(chart, term.right, last)
        start, top = min(end_row - 1, last - shortest), max(first_row, first - longest)
        while start >= top:
            middle = min(start + left.longest, last - right.shortest)
            earliest, total = max(start + left.shortest, first - right.longest), spread(0.0)
            while middle >= earliest:
                before = cells[chart.columns[left.columns + middle] + start * LANES]
                rest = load(cells, rests + middle * LANES)
                total = add_product(total, spread(before), rest, best)
                middle -= 1
            _add_block(cells, target + start * LANES, weight, total, best)
            start -= 1
        last -= LANES


class _Place(NamedTuple):
    columns: int
    shortest: int
    longest: int


@inline
def _copy_of(chart: Chart, slot: int) -> _Place:
    """A slot's place as values, which stay in registers while cells are written."""
    place = chart.places[slot]
    return _Place(place.columns, place.shortest, place.longest)


@inline
def _block(chart: Chart, slot: int, last: int) -> int:
    """Where row 0 would begin in the block whose last end is `last`."""
    return index_of(chart, slot, 0, last) - LANES + 1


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
    store(cells, first, add_product(load(cells, first), spread(weight), values, best))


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
    cells, left = chart.cells, index_of(chart, term.left, 0, middle)
    if term.right == NONE:
        target = index_of(chart, slot, 0, middle)
        for start in starts:
            here = target + start * LANES
            cells[here] = add_product(cells[here], weight, cells[left + start * LANES], best)
        return
    for last in range(_block_end(chart, middle + chart.places[term.right].longest), middle, -LANES):
        target = _block(chart, slot, last)
        rest = load(cells, _block(chart, term.right, last) + middle * LANES)
        for start in starts:
            row = start * LANES
            _add_block(cells, target + row, weight * cells[left + row], rest, best)
