"""The inside algorithm: adds the edges of a plan to their slots, children first.

Each edge is added a block of LANES ends at a time. The semiring says whether a cell takes the sum
of its parts or their maximum.
"""

from typing import NamedTuple

from gramlet.runtime.engine.chart import Chart, ends_of, index_of
from gramlet.runtime.engine.native.buffers import Buffer, Record
from gramlet.runtime.engine.native.jit import inline, kernel
from gramlet.runtime.engine.native.lanes import (
    LANES,
    Lanes,
    Semiring,
    add_product,
    load,
    spread,
    store,
)
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import FILLER, NONE, SEGMENT


class _Rows(NamedTuple):
    """Some rows of one slot."""

    slot: int
    first: int
    last: int


@inline
def fill(graph: Hypergraph, chart: Chart, plan: Record, semiring: Semiring) -> None:
    """Add every edge to its slot. The spellings and dishes must be in their cells already.

    A slot takes all its rows in one go, unless it is in a stage whose slots need each other.
    """
    length, index = chart.extent[0].length, plan.first_step
    while index < plan.end_step:
        end, height = index + _stage(graph, index), 1
        if end == index:
            height, end = length, index if plan.staged else plan.end_step
            while end < plan.end_step and not _stage(graph, end):
                end += 1
        for row in range(length - height, -1, -1):
            fill_rows(graph, chart, (index, end), (row, row + height - 1), semiring)
        index = end


@inline
def _stage(graph: Hypergraph, index: int) -> int:
    return graph.slots[graph.steps[index].slot].stage


@inline
def fill_rows(
    graph: Hypergraph,
    chart: Chart,
    steps: tuple[int, int],
    starts: tuple[int, int],
    semiring: Semiring,
) -> None:
    """Fill the rows from the first of `starts` to the last, in a range of steps."""
    index, end = steps
    while index < end:
        first = graph.steps[index].slot
        cycle = graph.slots[first].cycle
        last_row = starts[1] if chart.regions[first].all_starts else 0
        for slot in range(first, first + max(cycle, 1)):
            rows = _Rows(slot, starts[0], last_row)
            for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
                edge = graph.edges[number]
                if edge.left < first and edge.right == NONE:
                    _add_unary(chart, rows, edge, chart.weights[number], semiring)
                elif edge.left < first:
                    _add_binary(chart, rows, edge, chart.weights[number], semiring)
        if cycle:
            _close_cycle(graph, chart, first, starts[0], last_row, semiring)
        _close_gate(graph, chart, chart.gaps, first, starts[0], last_row)
        index += max(cycle, 1)


@inline
def is_gate(slot: Record) -> bool:
    return slot.screen == SEGMENT or slot.screen == FILLER


@inline
def _close_gate(
    graph: Hypergraph, chart: Chart, gaps: Buffer | None, slot: int, first_row: int, last_row: int
) -> None:
    """If the slot is a gate, empty the cells that the known cuts rule out."""
    if gaps is None:
        return
    for start in range(first_row, last_row + 1 if is_gate(graph.slots[slot]) else 0):
        for end in ends_of(graph, chart, slot, start):
            passes = lets_through(chart, gaps, graph.slots[slot], start, end)
            here = index_of(chart, slot, start, end)
            chart.cells[here] = chart.cells[here] if passes else 0.0


@inline
def lets_through(chart: Chart, gaps: Buffer | None, gate: Record, start: int, end: int) -> bool:
    """Whether the known cuts allow a gate's span."""
    if gaps is None:
        return True
    offset = chart.extent[0].offset
    first, last = gaps[offset + start], gaps[offset + end]
    if gate.screen == SEGMENT:
        return (offset + end <= first.reach) & (not first.forbidden) & (not last.forbidden)
    one_place = last.place == first.place
    return (
        offset + end <= first.reach
        and (gate.cut_after == 1 or one_place or not last.required)
        and (gate.cut_at_start == NONE or gate.cut_at_start == (one_place and gate.cut_after == 1))
    )


@kernel
def _close_cycle(
    graph: Hypergraph, chart: Chart, first: int, first_row: int, last_row: int, semiring: Semiring
) -> None:
    """Add the left-recursive edges. A cell is final only once the cells before it in its row have
    been extended, so this goes column by column: first through unary edges, then binary ones."""
    end_slot = first + graph.slots[first].cycle
    for middle in range(first_row + 1, chart.extent[0].length + 1):
        for binary in (False, True):
            for slot in range(first, end_slot):
                rows = _Rows(slot, first_row, last_row)
                for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
                    edge = graph.edges[number]
                    if edge.left >= first and (edge.right != NONE) == binary:
                        _add_from_column(chart, rows, edge, chart.weights[number], middle, semiring)


@inline
def _add_unary(chart: Chart, rows: _Rows, edge: Record, weight: float, semiring: Semiring) -> None:
    """`slot[start, end] += weight * left[start, end]`."""
    cells, child = chart.cells, _copy_of(chart, edge.left)
    longest = min(child.longest, chart.regions[rows.slot].band)
    last, lowest = _blocks(chart, rows, child.shortest, longest)
    while last >= lowest:
        target, below = _block(chart, rows.slot, last), _block(chart, edge.left, last)
        start, top = _starts(rows, last, child.shortest, longest)
        while start >= top:
            row = start * LANES
            _add_block(cells, target + row, weight, load(cells, below + row), semiring)
            start -= 1
        last -= LANES


@inline
def _add_binary(chart: Chart, rows: _Rows, edge: Record, weight: float, semiring: Semiring) -> None:
    """`slot[start, end] += weight * left[start, middle] * right[middle, end]`, over the middles.

    Later rows come first, so the right child may be the slot itself.
    """
    cells, left, right = chart.cells, _copy_of(chart, edge.left), _copy_of(chart, edge.right)
    shortest = left.shortest + right.shortest
    longest = min(left.longest + right.longest, chart.regions[rows.slot].band)
    last, lowest = _blocks(chart, rows, shortest, longest)
    while last >= lowest:
        target, rests = _block(chart, rows.slot, last), _block(chart, edge.right, last)
        start, top = _starts(rows, last, shortest, longest)
        while start >= top:
            middle = min(start + left.longest, last - right.shortest)
            earliest = max(start + left.shortest, last - LANES + 1 - right.longest)
            total = spread(0.0)
            while middle >= earliest:
                before = cells[chart.columns[left.columns + middle] + start * LANES]
                rest = load(cells, rests + middle * LANES)
                total = add_product(total, spread(before), rest, semiring)
                middle -= 1
            _add_block(cells, target + start * LANES, weight, total, semiring)
            start -= 1
        last -= LANES


@inline
def _add_from_column(
    chart: Chart, rows: _Rows, edge: Record, weight: float, middle: int, semiring: Semiring
) -> None:
    """Add only what the edge makes of its left child's cells that end at `middle`."""
    cells, left = chart.cells, index_of(chart, edge.left, 0, middle)
    starts = range(rows.first, min(rows.last + 1, middle))
    if edge.right == NONE:
        target = index_of(chart, rows.slot, 0, middle)
        for start in starts:
            row = start * LANES
            cells[target + row] = add_product(
                cells[target + row], weight, cells[left + row], semiring
            )
        return
    last = _block_end(chart, middle + chart.regions[edge.right].longest)
    while last > middle:
        target = _block(chart, rows.slot, last)
        rest = load(cells, _block(chart, edge.right, last) + middle * LANES)
        for start in starts:
            row = start * LANES
            _add_block(cells, target + row, weight * cells[left + row], rest, semiring)
        last -= LANES


class _Region(NamedTuple):
    columns: int
    shortest: int
    longest: int


@inline
def _copy_of(chart: Chart, slot: int) -> _Region:
    """A slot's region as values, which stay in registers while cells are written."""
    region = chart.regions[slot]
    return _Region(region.columns, region.shortest, region.longest)


@inline
def _blocks(chart: Chart, rows: _Rows, shortest: int, longest: int) -> tuple[int, int]:
    """For spans of those lengths: where their last block ends, and the first end that is needed."""
    needed = max(rows.first + shortest, chart.regions[rows.slot].first_end)
    return _block_end(chart, rows.last + longest), needed


@inline
def _starts(rows: _Rows, last: int, shortest: int, longest: int) -> tuple[int, int]:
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
def _add_block(cells: Buffer, first: int, weight: float, values: Lanes, semiring: Semiring) -> None:
    store(cells, first, add_product(load(cells, first), spread(weight), values, semiring))
