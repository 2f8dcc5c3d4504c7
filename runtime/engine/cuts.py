"""Finds where the segments of an analysis start and end."""

from collections.abc import Sequence

import numpy as np

from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.native.buffers import Buffer, zeros
from gramlet.runtime.engine.native.jit import entry, kernel
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.stack import END_OF_LABEL, END_OF_SEGMENT, push_right_side, push_symbol
from gramlet.runtime.ir.tables import Tables

OPENED = np.iinfo(np.int32).max  # the item, in a parse, of an adapted symbol whose label follows


def segment_flags(grammar: Tables, symbols: Sequence[int]) -> Buffer:
    flags = zeros(len(grammar.symbols), bool)
    flags[list(symbols)] = True
    return flags


@kernel
def mark_cuts(
    graph: Hypergraph,
    counts: Counts,
    stack: Buffer,
    root: int,
    index: int,
    position: int,
    segments: Buffer,
    cuts: Buffer,
) -> None:
    """Set `cuts` where an outermost symbol of `segments` starts or ends, in the analysis of `root`
    that begins at `items[index]` and at the unit `position`."""
    nodes, items = counts.nodes, counts.items
    depth, within = push_symbol(stack, 0, root), False
    cuts[position] = True
    while depth:
        depth -= 1
        symbol = stack[depth].symbol
        if symbol == END_OF_LABEL:
            index = stack[depth].first_item
            continue
        if symbol == END_OF_SEGMENT:
            cuts[position], within = True, False
            continue
        if segments[symbol] and not within:
            cuts[position] = within = True
            depth = push_symbol(stack, depth, END_OF_SEGMENT)
        if graph.symbols[symbol].adapted:
            item, index = items[index], index + 1
            if item != OPENED and within:
                position += nodes[~item].length
                continue
            if item != OPENED:
                stack[depth].first_item, index = index, nodes[~item].first_item
                depth = push_symbol(stack, depth, END_OF_LABEL)
        rule = graph.symbols[symbol].implied
        if rule == NONE:
            rule, index = items[index], index + 1
        position += graph.rules[rule].length
        depth = push_right_side(graph, stack, depth, rule)


@entry
def mark_all_cuts(
    graph: Hypergraph, counts: Counts, roots: Buffer, stack: Buffer, segments: Buffer, cuts: Buffer
) -> None:
    for number in range(roots.size):
        node = counts.nodes[number]
        mark_cuts(graph, counts, stack, roots[number], node.first_item, node.start, segments, cuts)
