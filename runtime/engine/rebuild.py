"""Builds all counts afresh from the analyses.

That starts a chain from a stored state, and after every sweep it drops what the sweep left behind:
closed tables, old labels and dead yields. Tables are renumbered in the order in which they are
first used, so a chain's future depends on its analyses alone, and not on how it came by them.
"""

from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine import counts as records
from gramlet.runtime.engine.counts import Counts, add_node, count_choice, seat, serve, used_nodes
from gramlet.runtime.engine.lookup import find_choice, register_string, rehashed
from gramlet.runtime.engine.native.buffers import (
    Buffer,
    Record,
    buffer,
    clear,
    prefetch,
    with_room,
    zeros,
)
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.planning.hypergraph import Hypergraph, Planner

_FROZEN = 2.0**200  # pseudo-counts so large that no count moves them


class NodeStore(NamedTuple):
    """Analyses without counts. The utterances come first; what they do not reach is ignored."""

    nodes: Buffer
    items: Buffer
    used_nodes: int
    used_items: int


def empty_counts(planner: Planner, text: np.ndarray) -> Counts:
    """The urns and choices that the grammar fixes, before any analysis."""
    grammar, restaurants = planner.grammar, len(planner.adapted)
    urns = zeros(planner.first_restaurant + restaurants, records.URN)
    choices = zeros(1 + len(grammar.choice_group) + restaurants, records.CHOICE)
    first_opening = len(choices) - restaurants
    priors = grammar.choice_weight * np.where(grammar.group_fixed[grammar.choice_group], _FROZEN, 1)
    choices["prior"][:first_opening] = np.r_[1, priors]
    choices["urn"][:] = np.r_[0, grammar.choice_group + 1, planner.first_restaurant : len(urns)]
    urns["prior"][:] = np.bincount(choices["urn"], choices["prior"], len(urns))
    urns["opening"][planner.first_restaurant :] = np.arange(first_opening, len(choices))
    for slot in planner.slots:
        if slot.spellings:
            choices["slot"][grammar.rule_choice[slot.spellings] + 1] = slot.number
    nodes, items, use = zeros(0, records.NODE), zeros(0, "i4"), zeros(1, records.USE)
    namespaces = zeros(planner.namespaces, records.NAMESPACE)
    places = zeros(0, records.PLACE)
    strings = zeros(1, "i4"), namespaces, zeros(1 << 16, bool)
    return Counts(buffer(text, np.int32), nodes, items, urns, choices, places, *strings, use)


def rebuilt(
    planner: Planner,
    graph: Hypergraph,
    counts: Counts,
    store: NodeStore,
    utterances: int,
    draft: int,
) -> Counts:
    """`counts`, overwritten and grown to hold `store`, with `draft` items set aside."""
    given = 1 + len(planner.grammar.choice_group) + len(planner.adapted)
    tables = store.used_nodes - utterances
    counts = counts._replace(
        nodes=with_room(counts.nodes, store.used_nodes),
        items=with_room(counts.items, draft + store.used_items),
        choices=with_room(counts.choices, given + tables, given),
        places=with_room(counts.places, records.PLACES_PER_NODE * store.used_nodes),
    )
    _, _, listed, _ = counts.use.item()  # in the sweep just made, if any
    counts.use[0] = (0, draft, given, 0)
    _copy_analyses(graph, counts, store, utterances, buffer(np.zeros(store.used_nodes, "i4")))
    most = given + used_nodes(counts) - utterances  # if no two tables share a dish
    counts = rehashed(counts, min(most, listed or most))
    _serve_tables(graph, counts, utterances)
    return counts


@entry
def _copy_analyses(
    graph: Hypergraph, counts: Counts, store: NodeStore, utterances: int, copies: Buffer
) -> None:
    """Copy what the utterances reach, breadth first (Cheney 1970), counting rules and customers.

    `copies` starts as zeros, and gets the new number of each table of the store.
    """
    _forget(graph, counts)
    for number in range(utterances):
        _copy_node(counts, store, number)
    number, used = 0, counts.use[0].items
    while number < counts.use[0].nodes:
        prefetch(store.items, _soon_after(counts, number).first_item)
        node = counts.nodes[number]
        first, node.first_item = node.first_item, used
        for index in range(first, node.end_item):
            item = store.items[index]
            if item >= 0:
                count_choice(counts, graph.rules[item].choice, 1)
            else:
                copies[~item] = copies[~item] or _copy_node(counts, store, ~item)
                item = ~copies[~item]
                counts.nodes[~item].customers += 1
            counts.items[used] = item
            used += 1
        node.end_item = used
        number += 1
    counts.use[0].items = used


@inline
def _soon_after(counts: Counts, number: int) -> Record:
    return counts.nodes[min(number + 8, counts.use[0].nodes - 1)]


@inline
def _copy_node(counts: Counts, store: NodeStore, number: int) -> int:
    """The copy's items still lie in the store."""
    source = store.nodes[number]
    copy = add_node(counts, source.symbol, source.start, source.length)
    counts.nodes[copy].first_item, counts.nodes[copy].end_item = source.first_item, source.end_item
    return copy


@kernel
def _forget(graph: Hypergraph, counts: Counts) -> None:
    """Zero every count, and forget every string but the rules' spellings."""
    for number in range(counts.urns.size):
        urn = counts.urns[number]
        urn.count, urn.tables = 0, 0
        if urn.opening:
            counts.choices[urn.opening].prior = urn.prior
    for choice in range(counts.use[0].choices):
        counts.choices[choice].count = 0
    clear(counts.namespaces, 0, counts.namespaces.size)
    clear(counts.prefixes, 0, counts.prefixes.size)
    for number in range(graph.rules.size):
        rule = graph.rules[number]
        if rule.length:
            spelling = counts.choices[rule.choice]
            namespace = graph.slots[spelling.slot].namespace
            spelling.key = register_string(
                counts, namespace, graph.children, rule.first_child, rule.end_child
            )


@entry
def _serve_tables(graph: Hypergraph, counts: Counts, first: int) -> None:
    """Give each table its dish, and seat its customers."""
    for table in range(first, counts.use[0].nodes):
        prefetch(counts.text, _soon_after(counts, table).start)
        node = counts.nodes[table]
        slot = graph.symbols[node.symbol].slot
        dish = find_choice(counts, graph.slots, slot, node.start, node.start + node.length)
        serve(counts, table, dish)
        customers, node.customers = node.customers, 0
        seat(counts, table, customers)
