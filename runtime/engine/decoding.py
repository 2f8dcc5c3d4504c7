"""Walks down a snapshot chart without counting anything: to the best tree, or to a random one."""

import math
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.chart import as_scaled, cell, choose_term, lay_out, split_weight, splits
from gramlet.runtime.engine.counts import Counts, probability, table_at
from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record, zeros
from gramlet.runtime.engine.native.jit import entry, kernel
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE, SPELLED
from gramlet.runtime.engine.proposal import pop, push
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
                decode(decoder, done, best)
                clear(cuts, 0, length)
                mark_cuts(
                    program,
                    counts.nodes,
                    counts.items,
                    decoder.agenda,
                    decoder.roots[done],
                    0,
                    0,
                    segments,
                    cuts,
                )
                for position in range(length):
                    votes[offset + position] += cuts[position]
            decoder.random[0] = seed  # so that no utterance's draws depend on its neighbours
        done += 1
    return done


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
            term = program.terms[number]
            if term.right != NONE:
                depth = push(agenda, depth, term.right, middle, end)
            depth = push(agenda, depth, term.left, start, middle)
            item, known = term.rule, term.rule != NONE
        else:
            key = key_of(program.slots[slot].catalogue, counts.text, offset + start, offset + end)
            choice = known_choice(counts, slot, key)
            item, known = counts.choices[choice].item, True
            if program.slots[slot].kind != SPELLED:
                joining = (
                    as_scaled(chart, probability(counts, choice), start, end) if choice else 0.0
                )
                point = cell(chart, slot, start, end) * (share if best is None else 1 - 1e-12)
                if point >= joining:
                    item = OPENED
                    depth = push(
                        agenda,
                        depth,
                        program.terms[program.slots[slot].first_term].left,
                        start,
                        end,
                    )
                elif best is None:
                    item = ~table_at(counts, counts.choices[choice], point / joining)
                else:
                    item = ~decoder.largest[choice]
        counts.items[size] = item
        size += known
    return size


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
