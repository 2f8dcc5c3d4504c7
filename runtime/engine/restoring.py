"""Checks the analyses of a stored state against the grammar, and recovers the text they spell."""

import numpy as np

from gramlet.runtime.engine import counts as records
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.native.buffers import Buffer, buffer, zeros
from gramlet.runtime.engine.native.jit import entry
from gramlet.runtime.engine.planning.hypergraph import Hypergraph, Planner
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.rebuild import NodeStore
from gramlet.runtime.engine.stack import (
    pop_items,
    push_items,
    push_right_side,
    push_symbol,
    stack_for,
)
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Utterances


def store_of(planner: Planner, state: ChainState) -> tuple[NodeStore, np.ndarray]:
    """The analyses of a stored state, checked, and the text that they spell."""
    _check_shapes(planner, state)
    count = len(state.node_symbol)
    nodes = zeros(count, records.NODE)
    nodes["symbol"][:] = state.node_symbol
    nodes["symbol"][: state.utterances] = planner.top(state.node_symbol[: state.utterances])
    nodes["first_item"][:], nodes["end_item"][:] = state.item_offsets[:-1], state.item_offsets[1:]
    store = NodeStore(nodes, buffer(state.items, np.int32), count, len(state.items))
    graph, stack = planner.graph([]), stack_for(planner, LONGEST_STRING)
    levels = np.array(planner.symbol_levels)[state.node_symbol]
    levels[: state.utterances] = planner.levels + 1
    bottom_up = buffer(np.argsort(levels, kind="stable"), np.int32)
    broken = _measure_labels(graph, store, state.utterances, bottom_up, stack, planner.widest_rule)
    if broken != NONE:
        raise GramletError(f"the stored analyses are damaged: number {broken} is no derivation")
    text = zeros(int(nodes["length"][: state.utterances].sum(dtype=np.int64)), "i4")
    _spell(graph, store, state.utterances, stack, text)
    return store, text


def extended(
    store: NodeStore, text: np.ndarray, state: ChainState, utterances: Utterances
) -> NodeStore:
    """The store of `state`, with an empty node for each of the utterances that it lacks."""
    old, added = state.utterances, len(utterances) - state.utterances
    if not (
        np.array_equal(utterances.offsets[: old + 1], np.r_[store.nodes["start"][:old], len(text)])
        and np.array_equal(utterances.units[: len(text)], text)
        and np.array_equal(utterances.roots[:old], state.node_symbol[:old])
    ):
        raise GramletError("the stored analyses are those of another corpus")
    nodes = zeros(store.used_nodes + added, records.NODE)
    nodes[:old], nodes[old + added :] = store.nodes[:old], store.nodes[old:]
    items = buffer(np.where(store.items[:] < 0, store.items[:] - added, store.items[:]), np.int32)
    return NodeStore(nodes, items, len(nodes), store.used_items)


def _check_shapes(planner: Planner, state: ChainState) -> None:
    grammar, offsets, symbols = planner.grammar, state.item_offsets, state.node_symbol
    sound = (
        all(
            array.ndim == 1 and array.dtype.kind == "i" for array in (offsets, symbols, state.items)
        )
        and 0 < state.utterances <= len(symbols) == len(offsets) - 1
        and (offsets[0], offsets[-1]) == (0, len(state.items))
        and (np.diff(offsets) > 0).all()
        and 0 <= symbols.min() <= symbols.max() < len(grammar.symbols)
        and (grammar.symbol_family[symbols[state.utterances :]] >= 0).all()
        and -len(symbols) <= state.items.min() <= state.items.max() < len(grammar.rule_parent)
        and state.discounts.shape == state.concentrations.shape == (len(grammar.families),)
        and ((state.discounts >= 0) & (state.discounts < 1)).all()
        and ((state.concentrations > 0) & np.isfinite(state.concentrations)).all()
        and 0 <= state.random_state < 1 << 64
    )
    if not sound:
        raise GramletError("the stored analyses are damaged, or belong to other tables")


@entry
def _measure_labels(
    graph: Hypergraph,
    store: NodeStore,
    utterances: int,
    order: Buffer,
    stack: Buffer,
    widest_rule: int,
) -> int:
    """Set each node's length. Returns a node whose items do not derive its symbol, or NONE."""
    for place in range(order.size):
        number = order[place]
        node = store.nodes[number]
        index, length, is_label = node.first_item, 0, number >= utterances
        depth = push_symbol(stack, 0, graph.symbols[node.symbol].number)
        while depth:
            if (
                index == node.end_item
                or length > LONGEST_STRING
                or depth + widest_rule > stack.size
            ):
                return number
            depth, symbol = depth - 1, stack[depth - 1].symbol
            item, rule = store.items[index], graph.symbols[symbol].implied
            if graph.symbols[symbol].adapted and not is_label:
                if ~item < utterances or store.nodes[~item].symbol != symbol:
                    return number
                length, index = length + store.nodes[~item].length, index + 1
                continue
            if rule == NONE:
                if item < 0 or graph.rules[item].parent != symbol:
                    return number
                rule, index = item, index + 1
            length, is_label = length + graph.rules[rule].length, False
            depth = push_right_side(graph, stack, depth, rule)
        if index != node.end_item or length > LONGEST_STRING:
            return number
        node.length = length
    return NONE


@entry
def _spell(
    graph: Hypergraph, store: NodeStore, utterances: int, stack: Buffer, text: Buffer
) -> None:
    """Write out the utterances' units, and give each node a place where its yield occurs."""
    position = 0
    for number in range(utterances):
        depth = push_items(stack, 0, store.nodes[number].first_item, store.nodes[number].end_item)
        store.nodes[number].start = position
        while depth:
            depth, index, end = pop_items(stack, depth)
            if index + 1 < end:
                depth = push_items(stack, depth, index + 1, end)
            item = store.items[index]
            if item < 0:
                table = store.nodes[~item]
                table.start = position
                depth = push_items(stack, depth, table.first_item, table.end_item)
                continue
            rule = graph.rules[item]
            for child in range(rule.first_child, rule.first_child + rule.length):
                text[position], position = graph.children[child], position + 1
