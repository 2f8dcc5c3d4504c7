"""Fills a chart: adds the terms of a plan in an order in which their children are ready."""

from gramlet.runtime.engine.chart import Chart
from gramlet.runtime.engine.native.buffers import Record
from gramlet.runtime.engine.native.jit import inline, kernel
from gramlet.runtime.engine.planning.order import ALL_STARTS
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.terms import Rows, add_binary, add_from_column, add_unary


@inline
def fill(program: Program, chart: Chart, plan: Record, best: bool | None) -> None:
    """Add every term to its slot or, unless `best` is None, keep the greatest.

    A slot takes all its rows in one go, unless it is in a stage whose slots need each other.
    """
    length, index = chart.extent[0].length, plan.first_step
    while index < plan.end_step:
        end, height = index + _stage(program, index), 1
        if end == index:
            height = length
            while end < plan.end_step and not _stage(program, end):
                end += 1
        for row in range(length - height, -1, -1):
            fill_rows(program, chart, (index, end), (row, row + height - 1), best)
        index = end


@inline
def _stage(program: Program, index: int) -> int:
    return program.slots[program.steps[index].slot].stage


@inline
def fill_rows(
    program: Program,
    chart: Chart,
    steps: tuple[int, int],
    starts: tuple[int, int],
    best: bool | None,
) -> None:
    """Fill the rows from the first of `starts` to the last, in a range of steps."""
    index, end = steps
    while index < end:
        first = program.steps[index].slot
        cycle = program.slots[first].cycle
        last_row = starts[1] if chart.places[first].spans & ALL_STARTS else 0
        for slot in range(first, first + max(cycle, 1)):
            rows = Rows(slot, starts[0], last_row)
            for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
                term = program.terms[number]
                if term.left < first and term.right == NONE:
                    add_unary(chart, rows, term, chart.weights[number], best)
                elif term.left < first:
                    add_binary(chart, rows, term, chart.weights[number], best)
        if cycle:
            _close_cycle(program, chart, first, starts[0], last_row, best)
        index += max(cycle, 1)


@kernel
def _close_cycle(
    program: Program, chart: Chart, first: int, first_row: int, last_row: int, best: bool | None
) -> None:
    """Add the left-recursive terms. A cell is final only once the cells before it in its row have
    been extended, so this goes column by column: first through unary terms, then binary ones."""
    end_slot = first + program.slots[first].cycle
    for middle in range(first_row + 1, chart.extent[0].length + 1):
        for binary in (False, True):
            for slot in range(first, end_slot):
                rows = Rows(slot, first_row, last_row)
                for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
                    term = program.terms[number]
                    if term.left >= first and (term.right != NONE) == binary:
                        add_from_column(chart, rows, term, chart.weights[number], middle, best)
