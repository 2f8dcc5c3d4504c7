"""Adds one term to the cells of its slot, a block of LANES ends at a time.

Where `best` is not None, a cell takes the maximum of its parts instead of their sum.
"""

from typing import NamedTuple

from gramlet.runtime.engine.chart import Chart, index_of
from gramlet.runtime.engine.native.buffers import Buffer, Record
from gramlet.runtime.engine.native.jit import inline
from gramlet.runtime.engine.native.lanes import LANES, Lanes, add_product, load, spread, store
from gramlet.runtime.engine.planning.order import ALL_ENDS
from gramlet.runtime.engine.planning.slots import NONE


class Rows(NamedTuple):
    """Some rows of one slot."""

    slot: int
    first: int
    last: int


@inline
def add_unary(chart: Chart, rows: Rows, term: Record, weight: float, best: bool | None) -> None:
    """`slot[start, end] += weight * left[start, end]`."""
    cells, child = chart.cells, _copy_of(chart, term.left)
    last, lowest = _blocks(chart, rows, child.shortest, child.longest)
    while last >= lowest:
        target, below = _block(chart, rows.slot, last), _block(chart, term.left, last)
        start, top = _starts(rows, last, child.shortest, child.longest)
        while start >= top:
            row = start * LANES
            _add_block(cells, target + row, weight, load(cells, below + row), best)
            start -= 1
        last -= LANES


@inline
def add_binary(chart: Chart, rows: Rows, term: Record, weight: float, best: bool | None) -> None:
    """`slot[start, end] += weight * left[start, middle] * right[middle, end]`, over the middles.

    Later rows come first, so the right child may be the slot itself.
    """
    cells, left, right = chart.cells, _copy_of(chart, term.left), _copy_of(chart, term.right)
    shortest, longest = left.shortest + right.shortest, left.longest + right.longest
    last, lowest = _blocks(chart, rows, shortest, longest)
    while last >= lowest:
        target, rests = _block(chart, rows.slot, last), _block(chart, term.right, last)
        start, top = _starts(rows, last, shortest, longest)
        while start >= top:
            middle = min(start + left.longest, last - right.shortest)
            earliest = max(start + left.shortest, last - LANES + 1 - right.longest)
            total = spread(0.0)
            while middle >= earliest:
                before = cells[chart.columns[left.columns + middle] + start * LANES]
                rest = load(cells, rests + middle * LANES)
                total = add_product(total, spread(before), rest, best)
                middle -= 1
            _add_block(cells, target + start * LANES, weight, total, best)
            start -= 1
        last -= LANES


@inline
def add_from_column(
    chart: Chart, rows: Rows, term: Record, weight: float, middle: int, best: bool | None
) -> None:
    """Add only what the term makes of its left child's cells that end at `middle`."""
    cells, left = chart.cells, index_of(chart, term.left, 0, middle)
    starts = range(rows.first, min(rows.last + 1, middle))
    if term.right == NONE:
        target = index_of(chart, rows.slot, 0, middle)
        for start in starts:
            row = start * LANES
            cells[target + row] = add_product(cells[target + row], weight, cells[left + row], best)
        return
    last = _block_end(chart, middle + chart.places[term.right].longest)
    while last > middle:
        target = _block(chart, rows.slot, last)
        rest = load(cells, _block(chart, term.right, last) + middle * LANES)
        for start in starts:
            row = start * LANES
            _add_block(cells, target + row, weight * cells[left + row], rest, best)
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
def _blocks(chart: Chart, rows: Rows, shortest: int, longest: int) -> tuple[int, int]:
    """For spans of those lengths: where their last block ends, and the first end that is needed."""
    all_ends = chart.places[rows.slot].spans & ALL_ENDS
    needed = rows.first + shortest if all_ends else chart.extent[0].length
    return _block_end(chart, rows.last + longest), needed


@inline
def _starts(rows: Rows, last: int, shortest: int, longest: int) -> tuple[int, int]:
    """The last and the first row that have a span of those lengths in the block of `last`."""
    return min(rows.last, last - shortest), max(rows.first, last - LANES + 1 - longest)


@inline
def _block(chart: Chart, slot: int, last: int) -> int:
    """Where row 0 would begin in the block whose last end is `last`."""
    return index_of(chart, slot, 0, last) - LANES + 1


@inline
def _block_end(chart: Chart, end: int) -> int:
    """The last end in the block of `end`, or in the last block."""
    length = chart.extent[0].length
    return length - max(length - end, 0) // LANES * LANES


@inline
def _add_block(cells: Buffer, first: int, weight: float, values: Lanes, best: bool | None) -> None:
    store(cells, first, add_product(load(cells, first), spread(weight), values, best))
