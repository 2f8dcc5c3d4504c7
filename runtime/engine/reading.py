"""Reads analyses against the grammar: to check stored ones, and to find where segments start."""

from collections.abc import Sequence

import numpy as np

from gramlet.runtime.engine import counts as records
from gramlet.runtime.engine.agenda import TASK, pop, push
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.native.buffers import Buffer, buffer, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.planning.program import Planner, Program
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.rebuild import Forest
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables

OPENED = np.iinfo(np.int32).max  # in a parse: an adapted symbol whose label follows in place

_END_OF_SEGMENT, _END_OF_LABEL = -1, -2


@inline
def _push_symbols(program: Program, agenda: Buffer, depth: int, number: int) -> int:
    rule = program.rules[number]
    if rule.length == 0:
        for child in range(rule.end_child - 1, rule.first_child - 1, -1):
            depth = push(agenda, depth, program.children[child], 0, 0)
    return depth


@kernel
def mark_cuts(
    program: Program,
    nodes: Buffer,
    items: Buffer,
    agenda: Buffer,
    root: int,
    index: int,
    position: int,
    segments: Buffer,
    cuts: Buffer,
) -> None:
    """Set `cuts` where an outermost symbol of `segments` starts or ends, in the analysis of `root`
    that begins at `items[index]` and at the unit `position`."""
    depth, within = push(agenda, 0, root, 0, 0), False
    cuts[position] = True
    while depth:
        depth, symbol, resume, _ = pop(agenda, depth)
        if symbol == _END_OF_LABEL:
            index = resume
            continue
        if symbol == _END_OF_SEGMENT:
            cuts[position], within = True, False
            continue
        if segments[symbol] and not within:
            cuts[position] = within = True
            depth = push(agenda, depth, _END_OF_SEGMENT, 0, 0)
        if program.symbols[symbol].adapted:
            item, index = items[index], index + 1
            if item != OPENED and within:
                position += nodes[~item].length
                continue
            if item != OPENED:
                depth, index = push(agenda, depth, _END_OF_LABEL, index, 0), nodes[~item].first_item
        rule = program.symbols[symbol].implied
        if rule == NONE:
            rule, index = items[index], index + 1
        position += program.rules[rule].length
        depth = _push_symbols(program, agenda, depth, rule)


@entry
def mark_all_cuts(
    program: Program, forest: Forest, roots: Buffer, agenda: Buffer, segments: Buffer, cuts: Buffer
) -> None:
    for number in range(roots.size):
        node = forest.nodes[number]
        mark_cuts(
            program,
            forest.nodes,
            forest.items,
            agenda,
            roots[number],
            node.first_item,
            node.start,
            segments,
            cuts,
        )


def segment_flags(tables: Tables, symbols: Sequence[int]) -> Buffer:
    flags = zeros(len(tables.symbols), bool)
    flags[list(symbols)] = True
    return flags


def agenda_for(planner: Planner, length: int) -> Buffer:
    """Room to walk any tree of so many units."""
    return zeros(2 * planner.growth * (length + 1) + planner.widest_rule, TASK)


def forest_of(planner: Planner, state: ChainState) -> tuple[Forest, np.ndarray]:
    """The analyses of a stored state, checked, and the text that they spell."""
    _check_shapes(planner, state)
    count = len(state.node_symbol)
    nodes = zeros(count, records.NODE)
    nodes["symbol"][:] = state.node_symbol
    nodes["symbol"][: state.utterances] = planner.top(state.node_symbol[: state.utterances])
    nodes["first_item"][:], nodes["end_item"][:] = state.item_offsets[:-1], state.item_offsets[1:]
    forest = Forest(nodes, buffer(state.items, np.int32), count, len(state.items))
    program, agenda = planner.program([]), agenda_for(planner, LONGEST_STRING)
    levels = np.array(planner.symbol_levels)[state.node_symbol]
    levels[: state.utterances] = planner.levels + 1
    bottom_up = buffer(np.argsort(levels, kind="stable"), np.int32)
    broken = _measure_labels(
        program, forest, state.utterances, bottom_up, agenda, planner.widest_rule
    )
    if broken != NONE:
        raise GramletError(f"the stored analyses are damaged: number {broken} is no derivation")
    text = zeros(int(nodes["length"][: state.utterances].sum(dtype=np.int64)), "i4")
    _spell(program, forest, state.utterances, agenda, text)
    return forest, text


def _check_shapes(planner: Planner, state: ChainState) -> None:
    tables, offsets, symbols = planner.tables, state.item_offsets, state.node_symbol
    sound = (
        all(
            array.ndim == 1 and array.dtype.kind == "i" for array in (offsets, symbols, state.items)
        )
        and 0 < state.utterances <= len(symbols) == len(offsets) - 1
        and (offsets[0], offsets[-1]) == (0, len(state.items))
        and (np.diff(offsets) > 0).all()
        and 0 <= symbols.min() <= symbols.max() < len(tables.symbols)
        and (tables.symbol_family[symbols[state.utterances :]] >= 0).all()
        and -len(symbols) <= state.items.min() <= state.items.max() < len(tables.rule_parent)
        and state.discounts.shape == state.concentrations.shape == (len(tables.families),)
        and ((state.discounts >= 0) & (state.discounts < 1)).all()
        and ((state.concentrations > 0) & np.isfinite(state.concentrations)).all()
        and 0 <= state.random_state < 1 << 64
    )
    if not sound:
        raise GramletError("the stored analyses are damaged, or belong to other tables")


@entry
def _measure_labels(
    program: Program,
    forest: Forest,
    utterances: int,
    order: Buffer,
    agenda: Buffer,
    widest_rule: int,
) -> int:
    """Set each node's length. Returns a node whose items do not derive its symbol, or NONE."""
    for place in range(order.size):
        number = order[place]
        node = forest.nodes[number]
        index, length, is_label = node.first_item, 0, number >= utterances
        depth = push(agenda, 0, node.symbol % (program.symbols.size // 2), 0, 0)
        while depth:
            if (
                index == node.end_item
                or length > LONGEST_STRING
                or depth + widest_rule > agenda.size
            ):
                return number
            depth, symbol, _, _ = pop(agenda, depth)
            item, rule = forest.items[index], program.symbols[symbol].implied
            if program.symbols[symbol].adapted and not is_label:
                if ~item < utterances or forest.nodes[~item].symbol != symbol:
                    return number
                length, index = length + forest.nodes[~item].length, index + 1
                continue
            if rule == NONE:
                if item < 0 or program.rules[item].parent != symbol:
                    return number
                rule, index = item, index + 1
            length, is_label = length + program.rules[rule].length, False
            depth = _push_symbols(program, agenda, depth, rule)
        if index != node.end_item or length > LONGEST_STRING:
            return number
        node.length = length
    return NONE


@entry
def _spell(program: Program, forest: Forest, utterances: int, agenda: Buffer, text: Buffer) -> None:
    """Write out the utterances' units, and give each node a place where its yield occurs."""
    position = 0
    for number in range(utterances):
        depth = push(agenda, 0, number, forest.nodes[number].first_item, 0)
        forest.nodes[number].start = position
        while depth:
            depth, node, index, _ = pop(agenda, depth)
            if index + 1 < forest.nodes[node].end_item:
                depth = push(agenda, depth, node, index + 1, 0)
            item = forest.items[index]
            if item < 0:
                forest.nodes[~item].start = position
                depth = push(agenda, depth, ~item, forest.nodes[~item].first_item, 0)
                continue
            rule = program.rules[item]
            for child in range(rule.first_child, rule.first_child + rule.length):
                text[position], position = program.children[child], position + 1
