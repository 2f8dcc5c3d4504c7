"""Builds all counts afresh from the analyses.

That starts a chain from a stored state, and after every sweep it drops what the sweep left behind:
closed tables, old labels and dead yields. Tables are renumbered in the order in which they are
first used, so a chain's future depends on its analyses alone, and not on how it came by them.
"""

from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine import counts as records
from gramlet.runtime.engine.counts import Counts, add_node, count_choice, seat, serve
from gramlet.runtime.engine.native.buffers import Buffer, buffer, clear, with_room, zeros
from gramlet.runtime.engine.native.jit import entry, kernel
from gramlet.runtime.engine.planning.program import Planner, Program
from gramlet.runtime.engine.strings import find_choice, list_string, rehashed

_FROZEN = 2.0**200  # pseudo-counts so large that no count moves them


class Forest(NamedTuple):
    """Analyses without counts. The utterances come first; what they do not reach is ignored."""

    nodes: Buffer
    items: Buffer
    used_nodes: int
    used_items: int


def empty_counts(planner: Planner, text: np.ndarray) -> Counts:
    """The urns and choices that the tables fix, before any analysis."""
    tables, restaurants = planner.tables, len(planner.adapted)
    urns = zeros(planner.first_restaurant + restaurants, records.URN)
    choices = zeros(1 + len(tables.choice_group) + restaurants, records.CHOICE)
    first_opening = len(choices) - restaurants
    priors = tables.choice_weight * np.where(tables.group_fixed[tables.choice_group], _FROZEN, 1)
    choices["prior"][:first_opening] = np.r_[1, priors]
    choices["urn"][:] = np.r_[0, tables.choice_group + 1, planner.first_restaurant : len(urns)]
    urns["prior"][:] = np.bincount(choices["urn"], choices["prior"], len(urns))
    urns["opening"][planner.first_restaurant :] = np.arange(first_opening, len(choices))
    for slot in planner.slots:
        if slot.spellings:
            spelling = tables.rule_choice[slot.spellings] + 1
            choices["slot"][spelling], choices["item"][spelling] = slot.number, slot.spellings
    nodes, items, use = zeros(0, records.NODE), zeros(0, "i4"), zeros(1, records.USE)
    catalogues = zeros(planner.catalogues, records.CATALOGUE)
    seats = zeros(0, records.SEAT)
    strings = zeros(1, "i4"), catalogues, zeros(1 << 16, bool)
    return Counts(buffer(text, np.int32), nodes, items, urns, choices, seats, *strings, use)


def rebuilt(
    planner: Planner, program: Program, counts: Counts, forest: Forest, utterances: int, draft: int
) -> Counts:
    """`counts`, overwritten and grown to hold `forest`, with `draft` items set aside."""
    given = 1 + len(planner.tables.choice_group) + len(planner.adapted)
    tables = forest.used_nodes - utterances
    counts = counts._replace(
        nodes=with_room(counts.nodes, forest.used_nodes),
        items=with_room(counts.items, draft + forest.used_items),
        choices=with_room(counts.choices, given + tables, given),
        seats=with_room(counts.seats, records.SEATS_A_NODE * forest.used_nodes),
    )
    listed = int(counts.use["choices"][0])  # in the sweep just made, if any
    counts.use[0] = (0, draft, given, 0)
    _copy_analyses(program, counts, forest, utterances)
    most = given + int(counts.use["nodes"][0]) - utterances  # if no two tables share a dish
    counts = rehashed(counts, min(most, listed or most))
    _serve_tables(program, counts, utterances)
    return counts


@entry
def _copy_analyses(program: Program, counts: Counts, forest: Forest, utterances: int) -> None:
    """Copy what the utterances reach, breadth first (Cheney 1970), counting rules and customers.

    In the forest, a table's `dish` is overwritten with the number of its copy.
    """
    _forget(program, counts)
    for number in range(forest.used_nodes):
        forest.nodes[number].dish = 0
    for number in range(utterances):
        _copy_node(counts, forest, number)
    number, used = 0, counts.use[0].items
    while number < counts.use[0].nodes:
        node = counts.nodes[number]
        first, node.first_item = node.first_item, used
        for index in range(first, node.end_item):
            item = forest.items[index]
            if item >= 0:
                count_choice(counts, program.rules[item].choice, 1)
            else:
                table = forest.nodes[~item]
                table.dish = table.dish or _copy_node(counts, forest, ~item)
                item = ~table.dish
                counts.nodes[~item].customers += 1
            counts.items[used] = item
            used += 1
        node.end_item = used
        number += 1
    counts.use[0].items = used


@kernel
def _copy_node(counts: Counts, forest: Forest, number: int) -> int:
    """The copy's items still lie in the forest."""
    source = forest.nodes[number]
    copy = add_node(counts, source.symbol, source.start, source.length)
    counts.nodes[copy].first_item, counts.nodes[copy].end_item = source.first_item, source.end_item
    return copy


@kernel
def _forget(program: Program, counts: Counts) -> None:
    """Zero every count, and forget every string but the rules' spellings."""
    for number in range(counts.urns.size):
        urn = counts.urns[number]
        urn.count, urn.tables = 0, 0
        if urn.opening:
            counts.choices[urn.opening].prior = urn.prior
    for choice in range(counts.use[0].choices):
        counts.choices[choice].count = 0
    clear(counts.catalogues, 0, counts.catalogues.size)
    clear(counts.prefixes, 0, counts.prefixes.size)
    for number in range(program.rules.size):
        rule = program.rules[number]
        if rule.length:
            spelling = counts.choices[rule.choice]
            catalogue = program.slots[spelling.slot].catalogue
            spelling.key = list_string(
                counts, catalogue, program.children, rule.first_child, rule.end_child
            )


@entry
def _serve_tables(program: Program, counts: Counts, first: int) -> None:
    """Give each table its dish, and seat its customers."""
    for table in range(first, counts.use[0].nodes):
        node = counts.nodes[table]
        slot = program.symbols[node.symbol].slot
        dish = find_choice(counts, program.slots, slot, node.start, node.start + node.length)
        serve(counts, table, dish)
        customers, node.customers = node.customers, 0
        seat(counts, table, customers)
