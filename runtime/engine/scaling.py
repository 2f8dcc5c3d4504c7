"""Fills the chart of a string whose probability is too small for a float."""

import math

from gramlet.runtime.engine.chart import HEADROOM, Chart, as_scaled, ends_of, index_of
from gramlet.runtime.engine.filling import fill_rows
from gramlet.runtime.engine.native.buffers import Record
from gramlet.runtime.engine.native.jit import kernel
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING


@kernel
def fill_scaled(program: Program, chart: Chart, plan: Record, best: bool | None) -> None:
    """As `fill`, row by row, each row times a power of two.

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
            fill_rows(program, chart, (index, end), (start, start), best)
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
            for end in range(start + 1, min(start + program.slots[slot].longest, length) + 1):
                here = index_of(chart, slot, start, end)
                given = chart.cells[here]
                if given and scaling:
                    chart.cells[here] = as_scaled(chart, given, start, end)
                elif given:
                    exponent = min(exponent, chart.exponents[end] + HEADROOM)
        chart.exponents[start] = exponent


@kernel
def _measure_row(program: Program, chart: Chart, slot: int, start: int) -> tuple[int, float]:
    """The last end in a row that has a weight, and that weight. Raises the slot's bound to it."""
    ends = ends_of(program, chart, slot, start)
    for end in range(ends.stop - 1, ends.start - 1, -1):
        weight = chart.cells[index_of(chart, slot, start, end)]
        if weight:
            chart.places[slot].longest = max(chart.places[slot].longest, end - start)
            return end, weight
    return 0, 0.0
