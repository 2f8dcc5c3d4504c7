"""Takes analyses out of the counts and draws new ones, with the weights that keep this exact.

A new analysis is drawn from the snapshot chart, top down and left to right, and is counted as it
is drawn. An adapted node chooses its table by the counts of that moment, not of the snapshot, so
it can join a table that the same analysis opened: without that, `ab ab` is all but unreachable.

This is sequential importance sampling. The ratio of an analysis's true probability to its proposal
probability is, up to a constant, a product over its nodes of (weight now) / (weight in the
snapshot). The old analysis leaves right to left, so each of its nodes sees the very counts that it
would see if it were drawn; they are noted, and compared once the chart is filled.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import Chart, beside_cell, body_beside_cell, draw_edge
from gramlet.runtime.engine.counts import (
    Counts,
    add_node,
    count_choice,
    keep_label,
    probability,
    seat,
    serve,
    table_at,
    weight,
)
from gramlet.runtime.engine.known_cuts import Screen, fitting_share, old_slot, scan_dish
from gramlet.runtime.engine.lookup import find_choice
from gramlet.runtime.engine.native.buffers import Buffer, Record, record, zeros
from gramlet.runtime.engine.native.jit import inline, rarely
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE, SPELLED
from gramlet.runtime.engine.snapshot import Snapshot, tempered
from gramlet.runtime.engine.stack import (
    END_OF_LABEL,
    FRAME,
    body_of,
    pop_items,
    pop_span,
    push_children,
    push_items,
    push_span,
)

RULE_NOTE = record(choice="i8", probability="f8")
TABLE_NOTE = record(slot="i4", start="i4", end="i4", cached="f8", opening="f8")

Ratio = tuple[float, float]  # a factor, and the logarithm of another: long lines overflow a float


class Workspace(NamedTuple):
    stack: Buffer
    rule_notes: Buffer
    table_notes: Buffer

    @classmethod
    def of(cls, nodes: int) -> "Workspace":
        return cls(zeros(nodes, FRAME), zeros(nodes, RULE_NOTE), zeros(nodes, TABLE_NOTE))


@inline
def _times(ratio: Ratio, factor: float) -> Ratio:
    product = ratio[0] * factor
    if rarely((product < 1e-30) | (product > 1e30)):
        return 1.0, ratio[1] + math.log(product)
    return product, ratio[1]


@inline
def _dish_and_opening(counts: Counts, dish: Record) -> tuple[float, float]:
    urn = counts.urns[dish.urn]
    share = 1 / weight(urn)
    return weight(dish) * share, weight(counts.choices[urn.opening]) * share


@inline
def _join_and_open(
    graph: Hypergraph,
    snapshot: Snapshot,
    slot: int,
    start: int,
    end: int,
    cached: float,
    opening: float,
) -> tuple[float, float, float]:
    """The weights of joining a table and of opening one, given their probabilities; and the
    snapshot's weight for both together, on the same scale."""
    chart = snapshot.chart
    joining, total = beside_cell(chart, tempered(snapshot, cached), slot, start, end)
    body = body_beside_cell(chart, body_of(graph, slot), slot, start, end)
    return joining, tempered(snapshot, opening) * body, total


@inline
def recount(
    graph: Hypergraph,
    counts: Counts,
    snapshot: Snapshot,
    workspace: Workspace,
    first: int,
    index: int,
    length: int,
    change: int,
    screened: bool,
) -> tuple[int, int]:
    """Count `items[first:index]` in or out, last first; a table that opens or closes takes its
    label along.

    Notes the probabilities that result at each node, and returns how many notes of each kind.
    If `screened`, they count only the tables that fit, and `Screen.old` must describe the items.
    """
    position, depth, rules, tables = length, 0, 0, 0
    while index > first or depth:
        if index == first:
            depth, first, index = pop_items(workspace.stack, depth)
            continue
        index -= 1
        item = counts.items[index]
        if item >= 0:
            rule, note = graph.rules[item], workspace.rule_notes[rules]
            count_choice(counts, rule.choice, change)
            note.choice, note.probability = rule.choice, probability(counts, rule.choice)
            position -= rule.length
            rules += 1
            continue
        node, visit = counts.nodes[~item], workspace.table_notes[tables]
        opened_or_closed = seat(counts, ~item, change)
        dish = counts.choices[node.dish]
        visit.slot, visit.start, visit.end = dish.slot, position - node.length, position
        visit.cached, visit.opening = _dish_and_opening(counts, dish)
        if screened:
            _screen_note(graph, counts, snapshot.chart, snapshot.screen, node, visit)
        tables += 1
        if opened_or_closed:
            depth = push_items(workspace.stack, depth, first, index)
            first, index = node.first_item, node.end_item
        else:
            position -= node.length
    return rules, tables


@inline
def _screen_note(
    graph: Hypergraph,
    counts: Counts,
    chart: Chart,
    screen: Screen | None,
    node: Record,
    visit: Record,
) -> None:
    if screen is None:
        return
    dish = counts.choices[node.dish]
    slot = old_slot(graph, chart, screen, node.symbol, visit.start, visit.end)
    if slot:
        visit.slot = slot
        visit.cached = fitting_share(graph, counts, chart, screen, slot, dish, visit.start)


@inline
def noted_ratio(
    graph: Hypergraph,
    counts: Counts,
    snapshot: Snapshot,
    workspace: Workspace,
    notes: tuple[int, int],
) -> Ratio:
    """The importance ratio of the analysis that `recount` took out."""
    ratio = (1.0, 0.0)
    for index in range(notes[0]):
        note = workspace.rule_notes[index]
        ratio = _times(
            ratio, tempered(snapshot, note.probability / probability(counts, note.choice))
        )
    for index in range(notes[1]):
        visit = workspace.table_notes[index]
        slot, start, end = visit.slot, visit.start, visit.end
        joining, opening, before = _join_and_open(
            graph, snapshot, slot, start, end, visit.cached, visit.opening
        )
        if before and joining + opening:  # else the chart lost this node to underflow
            ratio = _times(ratio, (joining + opening) / before)
    return ratio


@inline
def propose(
    graph: Hypergraph,
    counts: Counts,
    snapshot: Snapshot,
    workspace: Workspace,
    random: Buffer,
    plan: Record,
    offset: int,
    draft: int,
    continues: bool,
) -> tuple[int, Ratio]:
    """Draw and count an analysis into `items[draft:]`. Returns where it ends, and its ratio.

    If the string `continues` past the chart, the plan's root is a list that must not stop.
    """
    chart, stack, items = snapshot.chart, workspace.stack, counts.items
    depth = push_span(stack, 0, plan.body, 0, chart.extent[0].length)
    ratio = (1.0, 0.0)
    while depth:
        depth, slot, start, end = pop_span(stack, depth)
        if slot == END_OF_LABEL:  # in the draft, the table now takes the place of its label
            table, first = stack[depth].table, stack[depth].first_item
            keep_label(counts, table, first, draft)
            items[first], draft = ~table, first + 1
        elif graph.slots[slot].kind == BRANCHING:
            number, middle = draw_edge(graph, chart, slot, start, end, uniform(random))
            depth = push_children(stack, depth, graph.edges[number], start, middle, end)
            if continues and graph.edges[number].rule == plan.stop_rule:
                number += 1  # count the rule that continues the list instead
            rule = graph.edges[number].rule
            if rule != NONE:
                now = _use(counts, snapshot, graph.rules[rule].choice)
                ratio = _times(ratio, now / chart.weights[number])
                items[draft], draft = rule, draft + 1
        elif graph.slots[slot].kind == SPELLED:
            choice = find_choice(counts, graph.slots, slot, offset + start, offset + end)
            now, before = beside_cell(chart, _use(counts, snapshot, choice), slot, start, end)
            ratio = _times(ratio, now / before)
            items[draft], draft = graph.spelling_rules[choice], draft + 1
        else:
            table, change = _draw_table(
                graph, counts, snapshot, snapshot.screen, random, slot, offset, start, end
            )
            ratio = _times(ratio, change)
            if seat(counts, table, 1):  # it is new, so its label is drawn next
                stack[depth].table, stack[depth].first_item = table, draft
                depth = push_span(stack, depth, END_OF_LABEL, start, end)
                depth = push_span(stack, depth, body_of(graph, slot), start, end)
            else:
                items[draft], draft = ~table, draft + 1
    return draft, ratio


@inline
def _use(counts: Counts, snapshot: Snapshot, choice: int) -> float:
    """Count a choice. Returns the weight that it had just before."""
    before = tempered(snapshot, probability(counts, choice))
    count_choice(counts, choice, 1)
    return before


@inline
def _draw_table(
    graph: Hypergraph,
    counts: Counts,
    snapshot: Snapshot,
    screen: Screen | None,
    random: Buffer,
    slot: int,
    offset: int,
    start: int,
    end: int,
) -> tuple[int, float]:
    """An old or a new table for a span, by the counts of this moment; and the weight of all such
    tables as a multiple of their weight in the snapshot."""
    ordinary = slot
    if screen is not None:
        ordinary = graph.symbols[graph.slots[slot].symbol].slot
    choice = find_choice(counts, graph.slots, ordinary, offset + start, offset + end)
    dish = counts.choices[choice]
    cached, opening = _dish_and_opening(counts, dish)
    if screen is not None and slot != ordinary:
        cached = fitting_share(graph, counts, snapshot.chart, screen, slot, dish, start)
    joining, opening, before = _join_and_open(graph, snapshot, slot, start, end, cached, opening)
    point = uniform(random) * (joining + opening)
    if point < joining:
        if screen is not None and slot != ordinary:
            limit = point / joining * cached * weight(counts.urns[dish.urn])
            _, table = scan_dish(graph, counts, snapshot.chart, screen, slot, dish, start, limit)
        else:
            table = table_at(counts, dish, point / joining)
        return table, (joining + opening) / before
    table = add_node(counts, graph.slots[slot].symbol, offset + start, end - start)
    serve(counts, table, choice)
    return table, (joining + opening) / before
