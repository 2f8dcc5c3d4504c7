"""Finds where the segments of an analysis start and end."""

from collections.abc import Sequence

import numpy as np

from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.stack import END_OF_LABEL, END_OF_SEGMENT, push_right_side, push_symbol
from gramlet.runtime.ir.tables import Tables

OPENED = np.iinfo(np.int32).max  # the item, in a parse, of an adapted symbol whose label follows

# What an analysis has at a position. Segments are the outermost nodes of the segment symbols.
BOUNDARY = record(
    starts="?",  # a segment starts here
    ends="?",
    level="i2",  # of the lowest adapted node that starts here and is in no segment; or 0
)


def segment_flags(grammar: Tables, symbols: Sequence[int]) -> Buffer:
    flags = zeros(len(grammar.symbols), bool)
    flags[list(symbols)] = True
    return flags


@kernel
def mark_boundaries(
    graph: Hypergraph,
    counts: Counts,
    stack: Buffer,
    segments: Buffer,
    root: int,
    is_label: bool,
    index: int,
    length: int,
    boundaries: Buffer,
) -> None:
    """Describe the first `length` units of the tree of `root` whose items begin at `index`."""
    nodes, items, position = counts.nodes, counts.items, 0
    clear(boundaries, 0, length + 1)
    depth, within = push_symbol(stack, 0, root), False
    while depth and (position < length or within):
        depth -= 1
        symbol = stack[depth].symbol
        if symbol == END_OF_LABEL:
            index = stack[depth].first_item
            continue
        if symbol == END_OF_SEGMENT:
            boundaries[position].ends, within = True, False
            continue
        if segments[symbol] and not within:
            boundaries[position].starts = within = True
            depth = push_symbol(stack, depth, END_OF_SEGMENT)
        if graph.symbols[symbol].adapted and not is_label:
            item, index = items[index], index + 1
            if not within:
                boundaries[position].level = graph.symbols[symbol].level
            elif item != OPENED:
                position += nodes[~item].length
                continue
            if item != OPENED:
                stack[depth].first_item, index = index, nodes[~item].first_item
                depth = push_symbol(stack, depth, END_OF_LABEL)
        rule, is_label = graph.symbols[symbol].implied, False
        if rule == NONE:
            rule, index = items[index], index + 1
        position += graph.rules[rule].length
        depth = push_right_side(graph, stack, depth, rule)


@inline
def is_cut(boundary: Record) -> bool:
    return boundary.starts | boundary.ends


@entry
def mark_all_cuts(
    graph: Hypergraph,
    counts: Counts,
    utterances: int,
    stack: Buffer,
    segments: Buffer,
    boundaries: Buffer,
    cuts: Buffer,
) -> None:
    """Set `cuts`, per unit. `boundaries` is room for those of one utterance."""
    for number in range(utterances):
        node = counts.nodes[number]
        root = graph.symbols[node.symbol].number
        length = node.length if node.end_item > node.first_item else 0
        mark_boundaries(
            graph, counts, stack, segments, root, False, node.first_item, length, boundaries
        )
        for position in range(length):
            cuts[node.start + position] = position == 0 or is_cut(boundaries[position])
