"""Walks down a snapshot chart without counting anything: to the best tree, or to a random one."""

import math
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.agenda import body_of, pop, push, push_children
from gramlet.runtime.engine.chart import as_scaled, cell, choose_term, lay_out, split_weight, splits
from gramlet.runtime.engine.counts import Counts, probability, table_at
from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE, SPELLED
from gramlet.runtime.engine.reading import OPENED, mark_cuts
from gramlet.runtime.engine.snapshot import Snapshot, inside
from gramlet.runtime.engine.strings import key_of, known_choice

OPTION = record(middle="i8", weight="f8")

_PAUSE = 20_000_000  # cells between returns to Python, which may have been interrupted


class Decoder(NamedTuple):
    program: Program
    counts: Counts  # its text is the utterances'
    snapshot: Snapshot
    offsets: Buffer
    roots: Buffer
    largest: Buffer  # per dish, its table with the most customers
    agenda: Buffer
    random: Buffer


def largest_tables(counts: Counts) -> Buffer:
    nodes, _, choices, _ = counts.use[0].item()
    by_size = np.argsort(-counts.nodes["customers"][:nodes], kind="stable")
    dishes, first = np.unique(counts.nodes["dish"][by_size], return_index=True)
    largest = zeros(choices, "i4")
    largest[dishes] = by_size[first]
    return largest


@kernel
def _plan_of(decoder: Decoder, utterance: int) -> Record:
    return decoder.program.symbols[decoder.program.symbols.size // 2 + decoder.roots[utterance]]


@entry
def parse_all(
    decoder: Decoder,
    done: int,
    logarithms: Buffer,
    samples: int,
    segments: Buffer,
    cuts: Buffer,
    votes: Buffer,
    best: bool | None,
) -> int:
    """Weigh utterances, and add up the cuts of `samples` trees of each, until the chart must grow
    or it is time to pause. Returns how far it got."""
    program, counts, chart = decoder.program, decoder.counts, decoder.snapshot.chart
    seed, work = decoder.random[0], 0
    while done < decoder.roots.size and work < _PAUSE:
        plan, offset = _plan_of(decoder, done), decoder.offsets[done]
        length = decoder.offsets[done + 1] - offset
        if not lay_out(program, chart, plan, length):
            break
        work += chart.extent[0].cells + samples * length
        logarithms[done] = -math.inf
        if inside(program, counts, decoder.snapshot, plan, offset, best):
            scale = chart.exponents[0] * math.log(2) if chart.extent[0].scaled else 0.0
            logarithms[done] = math.log(cell(chart, plan.body, 0, length)) - scale
            for _ in range(samples):
                _vote(decoder, done, segments, cuts, votes, best)
            decoder.random[0] = seed  # so that no utterance's draws depend on its neighbours
        done += 1
    return done


@inline
def _vote(
    decoder: Decoder,
    utterance: int,
    segments: Buffer,
    cuts: Buffer,
    votes: Buffer,
    best: bool | None,
) -> None:
    """Add the cuts of one tree to `votes`."""
    program, counts, root = decoder.program, decoder.counts, decoder.roots[utterance]
    length = decoder.snapshot.chart.extent[0].length
    decode(decoder, utterance, best)
    clear(cuts, 0, length)
    mark_cuts(program, counts.nodes, counts.items, decoder.agenda, root, 0, 0, segments, cuts)
    for position in range(length):
        votes[decoder.offsets[utterance] + position] += cuts[position]


@entry
def decode(decoder: Decoder, utterance: int, best: bool | None) -> int:
    """Write a tree of the utterance whose chart is filled to the draft. Returns its size."""
    program, counts, agenda = decoder.program, decoder.counts, decoder.agenda
    chart, offset, size = decoder.snapshot.chart, decoder.offsets[utterance], 0
    depth = push(agenda, 0, _plan_of(decoder, utterance).body, 0, chart.extent[0].length)
    while depth:
        depth, slot, start, end = pop(agenda, depth)
        share = uniform(decoder.random)
        if program.slots[slot].kind == BRANCHING:
            number, middle = choose_term(program, chart, slot, start, end, share, best)
            depth = push_children(agenda, depth, program.terms[number], start, middle, end)
            counts.items[size] = program.terms[number].rule
            size += program.terms[number].rule != NONE
            continue
        key = key_of(program.slots[slot].catalogue, counts.text, offset + start, offset + end)
        choice = known_choice(counts, slot, key)
        if program.slots[slot].kind == SPELLED:
            item = counts.choices[choice].item
        else:
            item = _table_or_label(decoder, choice, slot, start, end, share, best)
        if item == OPENED:
            depth = push(agenda, depth, body_of(program, slot), start, end)
        counts.items[size], size = item, size + 1
    return size


@inline
def _table_or_label(
    decoder: Decoder, dish: int, slot: int, start: int, end: int, share: float, best: bool | None
) -> int:
    """The item for an adapted span: a table of its dish, if it has one, or OPENED."""
    counts, chart = decoder.counts, decoder.snapshot.chart
    joining = as_scaled(chart, probability(counts, dish), start, end) if dish else 0.0
    point = cell(chart, slot, start, end) * (share if best is None else 1 - 1e-12)
    if point >= joining:
        return OPENED
    if best is None:
        return ~table_at(counts, counts.choices[dish], point / joining)
    return ~decoder.largest[dish]


@entry
def list_splits(decoder: Decoder, number: int, start: int, end: int, options: Buffer) -> int:
    """Write the ways in which a term covers a span, with their weights. Returns how many."""
    chart, term = decoder.snapshot.chart, decoder.program.terms[number]
    count = 0
    for middle in splits(chart, term, start, end):
        below = split_weight(chart, term, start, middle, end)
        options[count].middle, options[count].weight = middle, chart.weights[number] * below
        count += 1
    return count
