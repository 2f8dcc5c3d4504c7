"""Fills charts under frozen counts, and walks down them: to the best tree, or to random ones."""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import (
    TIE,
    beside_cell,
    best_edge,
    cell,
    draw_edge,
    lay_out,
    log_total,
    try_wider,
)
from gramlet.runtime.engine.counts import Counts, table_at, weight
from gramlet.runtime.engine.cuts import OPENED, is_cut, mark_boundaries
from gramlet.runtime.engine.flow import Flow, add_cut_shares
from gramlet.runtime.engine.known_cuts import Screen, scan_dish
from gramlet.runtime.engine.native.buffers import Buffer, Record
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE, SCREENED_CACHE, SPELLED
from gramlet.runtime.engine.snapshot import Snapshot, choice_at, fill_snapshot, give_weights
from gramlet.runtime.engine.stack import body_of, pop_span, push_children, push_span
from gramlet.runtime.engine.underflow import fill_viterbi

_PAUSE = 20_000_000  # cells between returns to Python, which may have been interrupted


class Decoder(NamedTuple):
    graph: Hypergraph
    counts: Counts  # its text is the utterances'
    snapshot: Snapshot
    offsets: Buffer  # per utterance, into the text
    plans: Buffer  # per utterance: the symbol that has its plan
    viterbi: bool  # find the best tree, under `Labels.viterbi_counts`; or else sum and sample
    best_tables: Buffer  # of `Labels`, if `viterbi`
    stack: Buffer
    random: Buffer


class Tally(NamedTuple):
    """What is found out about the utterances."""

    log_probabilities: Buffer  # per utterance: of all its trees, or of the best
    votes: Buffer  # per unit: the trees in which a segment starts there
    trees: int  # how many vote, per utterance
    segments: Buffer  # per symbol: whether it is one
    boundaries: Buffer  # room for those of one tree
    flow: Flow  # if it has room for shares, they are worked out
    items: Buffer  # if it has room, those of a tree of each utterance, end to end
    item_offsets: Buffer


@kernel
def _plan_of(decoder: Decoder, utterance: int) -> Record:
    return decoder.graph.symbols[decoder.plans[utterance]]


@entry
def parse_all(decoder: Decoder, done: int, tally: Tally) -> int:
    """Tally utterances until the chart must grow or it is time to pause. Returns how far it got."""
    graph, counts, snapshot = decoder.graph, decoder.counts, decoder.snapshot
    chart, seed, work = snapshot.chart, decoder.random[0], 0
    while done < decoder.plans.size and work < _PAUSE:
        plan, offset = _plan_of(decoder, done), decoder.offsets[done]
        length = decoder.offsets[done + 1] - offset
        if not lay_out(graph, chart, plan, length):
            break
        work += chart.extent[0].cells + tally.trees * length
        if decoder.viterbi:
            give_weights(graph, counts, snapshot, plan, offset)
            fill_viterbi(graph, chart, plan)
        else:
            fill_snapshot(graph, counts, snapshot, plan, offset, True)
        tally.log_probabilities[done] = log_total(chart, plan.body)
        has_tree = tally.log_probabilities[done] > -math.inf
        if try_wider(chart, has_tree):
            continue
        if has_tree and tally.flow.shares.size:
            add_cut_shares(graph, counts, snapshot, snapshot.screen, plan, tally.flow)
        if tally.items.size:
            first, size = tally.item_offsets[done], decode(decoder, done) if has_tree else 0
            for index in range(size):
                tally.items[first + index] = counts.items[index]
            tally.item_offsets[done + 1] = first + size
        for _ in range(tally.trees if has_tree else 0):
            _vote(decoder, done, tally)
        decoder.random[0] = seed  # so that no utterance's draws depend on its neighbours
        done += 1
    return done


@inline
def _vote(decoder: Decoder, utterance: int, tally: Tally) -> None:
    graph, counts, root = decoder.graph, decoder.counts, _plan_of(decoder, utterance).number
    length = decoder.snapshot.chart.extent[0].length
    decode(decoder, utterance)
    boundaries, offset = tally.boundaries, decoder.offsets[utterance]
    mark_boundaries(
        graph, counts, decoder.stack, tally.segments, root, False, 0, length, boundaries
    )
    for position in range(length):
        tally.votes[offset + position] += position == 0 or is_cut(boundaries[position])


@entry
def decode(decoder: Decoder, utterance: int) -> int:
    """Write a tree of the utterance whose chart is filled to the draft. Returns its size."""
    graph, counts, stack = decoder.graph, decoder.counts, decoder.stack
    chart, screen, size = decoder.snapshot.chart, decoder.snapshot.screen, 0
    depth = push_span(stack, 0, _plan_of(decoder, utterance).body, 0, chart.extent[0].length)
    while depth:
        depth, slot, start, end = pop_span(stack, depth)
        share = uniform(decoder.random)
        if graph.slots[slot].kind == BRANCHING:
            if decoder.viterbi:
                number, middle, _ = best_edge(graph, chart, slot, start, end)
            else:
                number, middle = draw_edge(graph, chart, slot, start, end, share)
            depth = push_children(stack, depth, graph.edges[number], start, middle, end)
            counts.items[size] = graph.edges[number].rule
            size += graph.edges[number].rule != NONE
            continue
        choice = choice_at(graph, counts, chart, slot, start, end)
        if graph.slots[slot].kind == SPELLED:
            item = graph.spelling_rules[choice]
        else:
            item = _table_or_label(decoder, screen, choice, slot, start, end, share)
        if item == OPENED:
            depth = push_span(stack, depth, body_of(graph, slot), start, end)
        counts.items[size], size = item, size + 1
    return size


@inline
def _table_or_label(
    decoder: Decoder,
    screen: Screen | None,
    choice: int,
    slot: int,
    start: int,
    end: int,
    share: float,
) -> int:
    """The item for an adapted span: a table of its dish, or OPENED."""
    graph, counts, chart = decoder.graph, decoder.counts, decoder.snapshot.chart
    if choice == 0:
        return OPENED
    dish, screened = counts.choices[choice], graph.slots[slot].screen == SCREENED_CACHE
    cached, table = weight(dish), decoder.best_tables[choice] if decoder.viterbi else 0
    if screen is not None and screened:
        cached, table = scan_dish(graph, counts, chart, screen, slot, dish, start, math.inf)
    if decoder.viterbi:
        return ~table if cached >= cell(chart, slot, start, end) * (1 - TIE) else OPENED
    joining, total = beside_cell(chart, cached / weight(counts.urns[dish.urn]), slot, start, end)
    if share * total >= joining:
        return OPENED
    share *= total / joining
    if screen is not None and screened:
        return ~scan_dish(graph, counts, chart, screen, slot, dish, start, share * cached)[1]
    return ~table_at(counts, dish, share)
