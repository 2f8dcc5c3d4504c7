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

from gramlet.runtime.engine.agenda import TASK, body_of, pop, push, push_children
from gramlet.runtime.engine.chart import as_scaled, cell, choose_term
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
from gramlet.runtime.engine.native.buffers import Buffer, Record, record, zeros
from gramlet.runtime.engine.native.jit import inline, rarely
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE, SPELLED
from gramlet.runtime.engine.snapshot import Snapshot, tempered
from gramlet.runtime.engine.strings import find_choice

RULE_NOTE = record(choice="i8", probability="f8")
TABLE_NOTE = record(slot="i4", start="i4", end="i4", cached="f8", opening="f8")

Ratio = tuple[float, float]  # a factor, and the logarithm of another: long lines overflow a float


class Scratch(NamedTuple):
    agenda: Buffer
    rule_notes: Buffer
    table_notes: Buffer

    @classmethod
    def of(cls, nodes: int) -> "Scratch":
        return cls(zeros(nodes, TASK), zeros(nodes, RULE_NOTE), zeros(nodes, TABLE_NOTE))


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
    program: Program,
    snapshot: Snapshot,
    slot: int,
    start: int,
    end: int,
    cached: float,
    opening: float,
) -> tuple[float, float]:
    """The weights of joining a table and of opening one, in the scale of the chart."""
    return (
        as_scaled(snapshot.chart, tempered(snapshot, cached), start, end),
        tempered(snapshot, opening) * cell(snapshot.chart, body_of(program, slot), start, end),
    )


@inline
def recount(
    program: Program,
    counts: Counts,
    scratch: Scratch,
    first: int,
    index: int,
    length: int,
    change: int,
) -> tuple[int, int]:
    """Count `items[first:index]` in or out, last first; a table that opens or closes takes its
    label along.

    Notes the probabilities that result at each node, and returns how many notes of each kind.
    """
    position, depth, rules, tables = length, 0, 0, 0
    while index > first or depth:
        if index == first:
            depth, _, first, index = pop(scratch.agenda, depth)
            continue
        index -= 1
        item = counts.items[index]
        if item >= 0:
            rule, note = program.rules[item], scratch.rule_notes[rules]
            count_choice(counts, rule.choice, change)
            note.choice, note.probability = rule.choice, probability(counts, rule.choice)
            position -= rule.length
            rules += 1
            continue
        node, visit = counts.nodes[~item], scratch.table_notes[tables]
        opened_or_closed = seat(counts, ~item, change)
        dish = counts.choices[node.dish]
        visit.slot, visit.start, visit.end = dish.slot, position - node.length, position
        visit.cached, visit.opening = _dish_and_opening(counts, dish)
        tables += 1
        if opened_or_closed:
            depth = push(scratch.agenda, depth, NONE, first, index)
            first, index = node.first_item, node.end_item
        else:
            position -= node.length
    return rules, tables


@inline
def noted_ratio(
    program: Program, counts: Counts, snapshot: Snapshot, scratch: Scratch, notes: tuple[int, int]
) -> Ratio:
    """The importance ratio of the analysis that `recount` took out."""
    ratio = (1.0, 0.0)
    for index in range(notes[0]):
        note = scratch.rule_notes[index]
        ratio = _times(
            ratio, tempered(snapshot, note.probability / probability(counts, note.choice))
        )
    for index in range(notes[1]):
        visit = scratch.table_notes[index]
        slot, start, end = visit.slot, visit.start, visit.end
        joining, opening = _join_and_open(
            program, snapshot, slot, start, end, visit.cached, visit.opening
        )
        before = cell(snapshot.chart, slot, start, end)
        if before and joining + opening:  # else it underflowed, and is not worth keeping
            ratio = _times(ratio, (joining + opening) / before)
    return ratio


@inline
def propose(
    program: Program,
    counts: Counts,
    snapshot: Snapshot,
    scratch: Scratch,
    random: Buffer,
    plan: Record,
    offset: int,
    draft: int,
    continues: bool,
) -> tuple[int, Ratio]:
    """Draw and count an analysis into `items[draft:]`. Returns where it ends, and its ratio.

    If the string `continues` past the chart, the plan's root is a list that must not stop.
    """
    chart, agenda, items = snapshot.chart, scratch.agenda, counts.items
    depth = push(agenda, 0, plan.body, 0, chart.extent[0].length)
    ratio = (1.0, 0.0)
    while depth:
        depth, slot, start, end = pop(agenda, depth)
        if slot < 0:  # the label of the table ~slot, drafted from `start` on, is complete
            keep_label(counts, ~slot, start, draft)
            items[start], draft = slot, start + 1
        elif program.slots[slot].kind == BRANCHING:
            number, middle = choose_term(program, chart, slot, start, end, uniform(random), None)
            depth = push_children(agenda, depth, program.terms[number], start, middle, end)
            if continues and program.terms[number].rule == plan.stop_rule:
                number += 1  # the term that goes on, whose rest lies past the chart
            rule = program.terms[number].rule
            if rule != NONE:
                now = _use(counts, snapshot, program.rules[rule].choice)
                ratio = _times(ratio, now / chart.weights[number])
                items[draft], draft = rule, draft + 1
        elif program.slots[slot].kind == SPELLED:
            choice = find_choice(counts, program.slots, slot, offset + start, offset + end)
            now = as_scaled(chart, _use(counts, snapshot, choice), start, end)
            ratio = _times(ratio, now / cell(chart, slot, start, end))
            items[draft], draft = counts.choices[choice].item, draft + 1
        else:
            table, now = _draw_table(program, counts, snapshot, random, slot, offset, start, end)
            ratio = _times(ratio, now / cell(chart, slot, start, end))
            if seat(counts, table, 1):  # it is new, so its label is drawn next
                depth = push(agenda, depth, ~table, draft, 0)
                depth = push(agenda, depth, body_of(program, slot), start, end)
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
    program: Program,
    counts: Counts,
    snapshot: Snapshot,
    random: Buffer,
    slot: int,
    offset: int,
    start: int,
    end: int,
) -> tuple[int, float]:
    """An old or a new table for a span, by the counts of this moment; and the weight of all."""
    choice = find_choice(counts, program.slots, slot, offset + start, offset + end)
    dish = counts.choices[choice]
    cached, opening = _dish_and_opening(counts, dish)
    joining, opening = _join_and_open(program, snapshot, slot, start, end, cached, opening)
    point = uniform(random) * (joining + opening)
    if point < joining:
        return table_at(counts, dish, point / joining), joining + opening
    table = add_node(counts, program.slots[slot].symbol, offset + start, end - start)
    serve(counts, table, choice)
    return table, joining + opening
