"""Two ways to sum over the trees of a string whose probability is too small for a float.

`fill_scaled` gives each row a binary exponent, and is nearly as fast as the plain fill. All slots
of a row share that exponent, so a cell that the string needs can still underflow beside a far
heavier one that it cannot use. `fill_rooted` stores w^(1/ROOT) for each weight w, which cannot
underflow. Products and maxima of such roots are ordinary ones, but each sum takes two powers.
"""

import math

from gramlet.runtime.engine.chart import (
    HEADROOM,
    ROOT,
    ROOTED,
    SCALED,
    Chart,
    cell,
    ends_of,
    index_of,
    scaled,
    split_weight,
    splits,
)
from gramlet.runtime.engine.inside import fill, fill_rows, is_gate, lets_through
from gramlet.runtime.engine.native.buffers import Record
from gramlet.runtime.engine.native.jit import kernel
from gramlet.runtime.engine.native.lanes import MAXIMUM, SUM
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING

_NEGLIGIBLE = 2 ** (
    -60 / ROOT
)  # one root as a share of another, below which adding it is no change


@kernel
def fill_scaled(graph: Hypergraph, chart: Chart, plan: Record) -> None:
    """As `fill`, row by row, each row times a power of two.

    That power brings the longest span of the previous row near 1. On the way, each slot's bound on
    length is replaced by the longest span that it really has.
    """
    length = chart.extent[0].length
    chart.extent[0].arithmetic = SCALED
    chart.exponents[length] = exponent = 0
    for index in range(plan.first_step, plan.end_step):
        slot = graph.steps[index].slot
        if not graph.slots[slot].cycle:
            chart.regions[slot].longest = 0
    for start in range(length - 1, -1, -1):
        _scale_given(graph, chart, plan, start, exponent)
        index, furthest = plan.first_step, (0, 1.0)
        while index < plan.end_step:
            end = index + max(graph.slots[graph.steps[index].slot].cycle, 1)
            fill_rows(graph, chart, (index, end), (start, start), SUM)
            for filled in range(index, end):
                last = _measure_row(graph, chart, graph.steps[filled].slot, start)
                furthest = last if last > furthest else furthest
            index = end
        exponent = chart.exponents[start] + 1 - math.frexp(furthest[1])[1]


@kernel
def _scale_given(graph: Hypergraph, chart: Chart, plan: Record, start: int, exponent: int) -> None:
    """Scale the spellings and dishes of a row: by `exponent`, or less if one would overflow."""
    for scaling in (False, True):
        for index in range(plan.first_step, plan.end_step):
            slot = graph.steps[index].slot
            if graph.slots[slot].kind == BRANCHING:
                continue
            for end in ends_of(graph, chart, slot, start):
                here = index_of(chart, slot, start, end)
                given = chart.cells[here]
                if given and scaling:
                    chart.cells[here] = scaled(chart, given, start, end)
                elif given:
                    exponent = min(exponent, chart.exponents[end] + HEADROOM)
        chart.exponents[start] = exponent


@kernel
def _measure_row(graph: Hypergraph, chart: Chart, slot: int, start: int) -> tuple[int, float]:
    """The last end in a row that has a weight, and that weight. Raises the slot's bound to it."""
    ends = ends_of(graph, chart, slot, start)
    for end in range(ends.stop - 1, ends.start - 1, -1):
        weight = chart.cells[index_of(chart, slot, start, end)]
        if weight:
            chart.regions[slot].longest = max(chart.regions[slot].longest, end - start)
            return end, weight
    return 0, 0.0


@kernel
def fill_viterbi(graph: Hypergraph, chart: Chart, plan: Record) -> None:
    """`fill` with maxima, for weights that are roots already."""
    fill(graph, chart, plan, MAXIMUM)
    chart.extent[0].arithmetic = ROOTED


@kernel
def take_roots(graph: Hypergraph, chart: Chart, plan: Record) -> None:
    """Of the weights of the spellings, the dishes and the edges."""
    _root_cells(chart)
    for index in range(plan.first_step, plan.end_step):
        slot = graph.slots[graph.steps[index].slot]
        for number in range(slot.first_edge, slot.end_edge):
            chart.weights[number] **= 1 / ROOT


@kernel
def _root_cells(chart: Chart) -> None:
    for here in range(chart.extent[0].cells):
        if chart.cells[here]:
            chart.cells[here] **= 1 / ROOT


@kernel
def fill_rooted(graph: Hypergraph, chart: Chart, plan: Record) -> None:
    """As `fill`, a cell at a time. The weights of the edges stay plain."""
    length = chart.extent[0].length
    _root_cells(chart)
    for start in range(length - 1, -1, -1):
        for end in range(start + 1, length + 1):
            for index in range(plan.first_step, plan.end_step):
                if end in ends_of(graph, chart, graph.steps[index].slot, start):
                    _fill_rooted_cell(graph, chart, graph.steps[index].slot, start, end)
    chart.extent[0].arithmetic = ROOTED


@kernel
def _fill_rooted_cell(graph: Hypergraph, chart: Chart, slot: int, start: int, end: int) -> None:
    if is_gate(graph.slots[slot]) and not lets_through(
        chart, chart.gaps, graph.slots[slot], start, end
    ):
        return
    total = cell(chart, slot, start, end)
    for number in range(graph.slots[slot].first_edge, graph.slots[slot].end_edge):
        edge, below = graph.edges[number], 0.0
        for middle in splits(chart, edge, start, end):
            below = _add_roots(below, split_weight(chart, edge, start, middle, end))
        if below:
            total = _add_roots(total, chart.weights[number] ** (1 / ROOT) * below)
    chart.cells[index_of(chart, slot, start, end)] = total


@kernel
def _add_roots(first: float, second: float) -> float:
    """The root of the sum of two weights, from their roots."""
    larger, smaller = max(first, second), min(first, second)
    if smaller <= larger * _NEGLIGIBLE:
        return larger
    return larger * (1 + (smaller / larger) ** ROOT) ** (1 / ROOT)
