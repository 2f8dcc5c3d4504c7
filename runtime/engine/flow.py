"""The exact probability of a cut in each gap, from a filled chart with a screened plan.

The probability that a tree passes through a cell is its *flow*. The root has 1, and each cell hands
its own on to its children, in proportion to their weights. The pass ends at the gates, as nothing
below them can move a cut, and it skips the many cells whose flow is negligible.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import (
    ROOT,
    ROOTED,
    Chart,
    beside_cell,
    cell,
    ends_of,
    index_of,
    split_weight,
    splits,
)
from gramlet.runtime.engine.counts import Counts, weight
from gramlet.runtime.engine.cuts import is_cut
from gramlet.runtime.engine.inside import is_gate
from gramlet.runtime.engine.known_cuts import Screen, fits
from gramlet.runtime.engine.native.buffers import Buffer, Record, clear
from gramlet.runtime.engine.native.jit import inline, kernel, rarely
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import NONE, SCREENED_CACHE, SEGMENT
from gramlet.runtime.engine.snapshot import Snapshot, choice_at

_NEGLIGIBLE = 1e-9


class Flow(NamedTuple):
    shares: Buffer  # per position of the text: the result
    cells: Buffer  # laid out as the chart's; all zero between strings
    furthest: Buffer  # per start: the last end that has any flow
    first_screened: int  # the number of the first slot above the gates, or among them


@kernel
def add_cut_shares(
    graph: Hypergraph,
    counts: Counts,
    snapshot: Snapshot,
    screen: Screen | None,
    plan: Record,
    flow: Flow,
) -> None:
    """For the string of the chart, which must have a tree. Parents come before their children."""
    if screen is None:
        return
    chart = snapshot.chart
    length, offset = chart.extent[0].length, chart.extent[0].offset
    clear(flow.furthest, 0, length)
    _send(chart, flow, plan.body, 0, length, 1.0)
    for start in range(length):
        for end in range(flow.furthest[start], start, -1):
            for index in range(plan.end_step - 1, plan.first_step - 1, -1):
                slot = graph.steps[index].slot
                if slot < flow.first_screened:
                    break
                if end not in ends_of(graph, chart, slot, start):
                    continue
                here = index_of(chart, slot, start, end)
                amount = flow.cells[here]
                if amount:
                    flow.cells[here] = 0.0
                    _hand_on(graph, counts, snapshot, flow, slot, start, end, amount)
    flow.shares[offset], flow.shares[offset + length] = 1.0, 0.0


@inline
def _send(chart: Chart, flow: Flow, slot: int, start: int, end: int, amount: float) -> None:
    flow.cells[index_of(chart, slot, start, end)] += amount
    flow.furthest[start] = max(flow.furthest[start], end)


@inline
def _hand_on(
    graph: Hypergraph,
    counts: Counts,
    snapshot: Snapshot,
    flow: Flow,
    slot: int,
    start: int,
    end: int,
    amount: float,
) -> None:
    chart, parent = snapshot.chart, graph.slots[slot]
    if is_gate(parent):
        is_segment = parent.screen == SEGMENT
        _count_ends(chart, flow, parent, start, end, (is_segment, is_segment), amount)
        return
    if parent.screen == SCREENED_CACHE:
        _count_labels(graph, counts, snapshot, flow, slot, start, end, amount)
    total, rooted = cell(chart, slot, start, end), chart.extent[0].arithmetic == ROOTED
    for number in range(parent.first_edge, parent.end_edge):
        edge = graph.edges[number]
        for middle in splits(chart, edge, start, end):
            below = split_weight(chart, edge, start, middle, end) / total
            if rarely(rooted):
                below = math.exp(ROOT * math.log(below))
            part = amount * chart.weights[number] * below
            if part > _NEGLIGIBLE:
                _send(chart, flow, edge.left, start, middle, part)
                if edge.right != NONE:
                    _send(chart, flow, edge.right, middle, end, part)


@inline
def _count_labels(
    graph: Hypergraph,
    counts: Counts,
    snapshot: Snapshot,
    flow: Flow,
    slot: int,
    start: int,
    end: int,
    amount: float,
) -> None:
    """Count the cuts of the tables that the span may sit at."""
    chart, screen = snapshot.chart, snapshot.screen
    dish = counts.choices[choice_at(graph, counts, chart, slot, start, end)]
    urn, label = counts.urns[dish.urn], screen.label
    one_customer, total = beside_cell(chart, 1 / weight(urn), slot, start, end)
    if amount * weight(dish) * one_customer < _NEGLIGIBLE * total:
        return
    for place in range(dish.first_place, dish.first_place + dish.places):
        table = counts.places[place].table
        part = amount * (counts.nodes[table].customers - urn.discount) * one_customer / total
        if part > _NEGLIGIBLE and fits(graph, counts, chart, screen, slot, table, start):
            ends = (label[0].starts, label[end - start].ends)
            _count_ends(chart, flow, graph.slots[slot], start, end, ends, part)
            for position in range(1, end - start):
                flow.shares[chart.extent[0].offset + start + position] += part * is_cut(
                    label[position]
                )


@inline
def _count_ends(
    chart: Chart,
    flow: Flow,
    slot: Record,
    start: int,
    end: int,
    cut: tuple[bool, bool],
    amount: float,
) -> None:
    """A cut between two spans is counted once: by the right one, if that knows of it. It always
    does in a grammar whose fillers never meet."""
    offset = chart.extent[0].offset
    if cut[0] or slot.cut_at_start == NONE:
        flow.shares[offset + start] += amount
    if cut[1] and not slot.cut_after:
        flow.shares[offset + end] += amount
