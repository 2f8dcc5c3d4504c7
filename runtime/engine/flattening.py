"""The last resort for a string whose parses underflow although its rows are scaled.

A row takes its scale from its heaviest far cell. That fails if the cell is in no parse, or if a
left-recursive symbol gathers its weight in one row. Here every weight is replaced by a high root,
which cannot underflow. Products and maxima stay as they are, but sums are slow. The scale is then
read off a parse.
"""

import math

from gramlet.runtime.engine.chart import (
    HEADROOM,
    Chart,
    cell,
    choose_term,
    ends_of,
    index_of,
    split_weight,
    splits,
)
from gramlet.runtime.engine.filling import fill
from gramlet.runtime.engine.native.buffers import Record
from gramlet.runtime.engine.native.jit import kernel
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import NONE

_ROOT = 4096.0
_NEGLIGIBLE = 2 ** (-60 / _ROOT)  # as a share of another flattened weight


@kernel
def has_parse(program: Program, chart: Chart, plan: Record) -> bool:
    """As quick as `fill`. It spoils the chart."""
    _flatten(program, chart, plan)
    fill(program, chart, plan, True)
    return cell(chart, plan.body, 0, chart.extent[0].length) > 0


@kernel
def fill_flattened(program: Program, chart: Chart, plan: Record, best: bool | None) -> None:
    """As `fill_scaled`, for a string that has a parse."""
    length = chart.extent[0].length
    _flatten(program, chart, plan)
    for start in range(length - 1, -1, -1):
        for end in range(start + 1, length + 1):
            for index in range(plan.first_step, plan.end_step):
                if end in ends_of(program, chart, program.steps[index].slot, start):
                    _fill_cell(program, chart, program.steps[index].slot, start, end, best)
    _scale_by_a_parse(program, chart, plan)
    _raise_weights(program, chart, plan, _ROOT)
    for index in range(plan.first_step, plan.end_step):
        for start in range(length):
            for end in ends_of(program, chart, program.steps[index].slot, start):
                here = index_of(chart, program.steps[index].slot, start, end)
                bits = _bits(chart.cells[here]) + chart.exponents[start] - chart.exponents[end]
                chart.cells[here] = 2 ** min(bits, 2.0 * HEADROOM)
    chart.extent[0].scaled = True


@kernel
def _flatten(program: Program, chart: Chart, plan: Record) -> None:
    _raise_weights(program, chart, plan, 1 / _ROOT)
    for here in range(chart.extent[0].cells):
        if chart.cells[here]:
            chart.cells[here] **= 1 / _ROOT


@kernel
def _raise_weights(program: Program, chart: Chart, plan: Record, power: float) -> None:
    for index in range(plan.first_step, plan.end_step):
        slot = program.slots[program.steps[index].slot]
        for number in range(slot.first_term, slot.end_term):
            chart.weights[number] **= power


@kernel
def _bits(flattened: float) -> float:
    """The binary logarithm of the weight that it stands for."""
    return _ROOT * math.log2(flattened)


@kernel
def _fill_cell(
    program: Program, chart: Chart, slot: int, start: int, end: int, best: bool | None
) -> None:
    total = cell(chart, slot, start, end)
    for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
        term = program.terms[number]
        for middle in splits(chart, term, start, end):
            option = chart.weights[number] * split_weight(chart, term, start, middle, end)
            total, less = max(total, option), min(total, option)
            if best is None and less > total * _NEGLIGIBLE:
                total *= (1 + (less / total) ** _ROOT) ** (1 / _ROOT)
    chart.cells[index_of(chart, slot, start, end)] = total


@kernel
def _scale_by_a_parse(program: Program, chart: Chart, plan: Record) -> None:
    """Walk down the heaviest splits, from left to right. Each gets the exponent that brings its
    longer child near 1, so the shorter ones share what is left over."""
    length, exponents = chart.extent[0].length, chart.exponents
    exponents[0], exponents[length] = -int(_bits(cell(chart, plan.body, 0, length))), 0
    slot, start, end = plan.body, 0, length
    while start < length:
        number, middle = choose_term(program, chart, slot, start, end, 0.0, True)
        if number == NONE:  # it is spelled
            for inner in range(start + 1, end):
                exponents[inner] = exponents[start]
            slot, start, end = chart.waiting[end].slot, end, chart.waiting[end].end
            continue
        term = program.terms[number]
        if term.right != NONE:
            left, right = (
                cell(chart, term.left, start, middle),
                cell(chart, term.right, middle, end),
            )
            if 2 * middle > start + end:
                exponents[middle] = exponents[start] + int(_bits(left))
            else:
                exponents[middle] = exponents[end] - int(_bits(right))
            chart.waiting[middle].slot, chart.waiting[middle].end = term.right, end
        slot, end = term.left, middle
