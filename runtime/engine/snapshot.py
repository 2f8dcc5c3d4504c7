"""The chart under the counts as they stand: the PCFG approximation of an adaptor grammar.

Each dish acts as one more rule of its symbol (Johnson, Griffiths and Goldwater 2007).
"""

import math
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.chart import (
    LONG,
    LONGEST_STRING,
    Chart,
    cell,
    erase,
    index_of,
    lay_out,
)
from gramlet.runtime.engine.counts import Counts, probability, weight
from gramlet.runtime.engine.filling import fill
from gramlet.runtime.engine.flattening import fill_flattened, has_parse
from gramlet.runtime.engine.native.buffers import Buffer, Record, buffer, record, zeros
from gramlet.runtime.engine.native.jit import inline, rarely
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.engine.scaling import fill_scaled
from gramlet.runtime.engine.strings import STRIDE, empty_key, longer_key, may_go_on, sifted_bucket

CANDIDATE = record(key="u8", choice="i4", start="i2", end="i2", cell="i8", weight="f8")

_SAFE = 1e-200  # beside this, whatever underflowed is negligible
_PLAIN, _SCALED, _CHECK, _FLATTENED = range(4)  # what is tried in turn, until the total is safe


class Snapshot(NamedTuple):
    chart: Chart
    shares: Buffer  # per spelled or adapted slot: the inverse of its urn's weight
    candidates: Buffer
    power: Buffer  # one number: the inverse of the temperature

    @classmethod
    def of(cls, program: Program) -> "Snapshot":
        return cls(
            Chart.of(program),
            zeros(len(program.slots), "f8"),
            zeros(2 * LONGEST_STRING + 1, CANDIDATE),
            buffer([1.0]),
        )

    def grown(self) -> "Snapshot":
        return self._replace(chart=self.chart.grown())


@inline
def tempered(snapshot: Snapshot, value: float) -> float:
    if rarely(snapshot.power[0] != 1):  # LLVM would drop this test before a plain power
        return math.exp(math.log(value) * snapshot.power[0])
    return value


@inline
def inside(
    program: Program,
    counts: Counts,
    snapshot: Snapshot,
    plan: Record,
    offset: int,
    best: bool | None,
) -> bool:
    """Fill a chart that is laid out, for the text from `offset`. Returns whether it has a parse."""
    chart = snapshot.chart
    length = chart.extent[0].length
    method = _PLAIN if length < LONG else _SCALED
    while True:
        give_weights(program, counts, snapshot, plan, offset)
        if method == _PLAIN:
            fill(program, chart, plan, best)
        elif method == _SCALED:
            fill_scaled(program, chart, plan, best)
        elif method == _FLATTENED:
            fill_flattened(program, chart, plan, best)
            return True
        elif not has_parse(program, chart, plan):
            return False
        if method != _CHECK and _SAFE < cell(chart, plan.body, 0, length) < math.inf:
            return True
        method += 1
        lay_out(program, chart, plan, length)


@inline
def give_weights(
    program: Program, counts: Counts, snapshot: Snapshot, plan: Record, offset: int
) -> None:
    chart = snapshot.chart
    erase(chart)
    for index in range(plan.first_step, plan.end_step):
        number = program.steps[index].slot
        slot = program.slots[number]
        for term in range(slot.first_term, slot.end_term):
            chart.weights[term] = tempered(
                snapshot, probability(counts, program.terms[term].choice)
            )
        if slot.kind != BRANCHING:
            snapshot.shares[number] = 1 / weight(counts.urns[slot.urn])
    for index in range(plan.first_step, plan.end_step):
        if program.steps[index].catalogue != NONE:
            _look_up_spans(counts, snapshot, program.steps[index].catalogue, offset)


@inline
def _look_up_spans(counts: Counts, snapshot: Snapshot, catalogue: int, offset: int) -> None:
    """Write the probability of every spelling and dish that occurs in the string into its cell.

    Whether a span is known cannot be predicted, so nothing here branches on it: every candidate is
    written to a queue, whose end moves on only if its bucket had a choice.
    """
    length = snapshot.chart.extent[0].length
    longest, sieve = counts.catalogues[catalogue].longest, counts.catalogues[catalogue].sieve
    queued = 0
    for start in range(length):
        key, end, furthest = empty_key(catalogue), start, min(start + longest, length)
        while True:
            pause = min(end + STRIDE, furthest)
            while end < pause:
                key, end = longer_key(key, counts.text[offset + end]), end + 1
                choice = counts.buckets[sifted_bucket(counts.buckets, sieve, key)]
                queued = _queue(snapshot, queued, key, choice, start, end)
            if end == furthest or not may_go_on(counts, key):
                break
        while queued > LONGEST_STRING or (queued and start == length - 1):
            queued = _enter_candidates(counts, snapshot, queued)


@inline
def _queue(
    snapshot: Snapshot, queued: int, key: np.uint64, choice: int, start: int, end: int
) -> int:
    candidate = snapshot.candidates[queued]
    candidate.key, candidate.choice, candidate.start, candidate.end = key, choice, start, end
    return queued + (choice != 0)


@inline
def _enter_candidates(counts: Counts, snapshot: Snapshot, queued: int) -> int:
    """Try each candidate's choice. Those whose bucket has another stay queued; returns how many.

    There are two loops, as the processor would hold each read back until it knew which cell the
    candidate before is written to.
    """
    for index in range(queued):
        candidate = snapshot.candidates[index]
        found = counts.choices[candidate.choice]
        place = index_of(snapshot.chart, found.slot, candidate.start, candidate.end)
        candidate.cell = place & -int(found.key == candidate.key)
        candidate.weight = weight(found) * snapshot.shares[found.slot]
        candidate.choice = found.next
    kept = 0
    for index in range(queued):
        tried = snapshot.candidates[index]
        key, choice, start, end = tried.key, tried.choice, tried.start, tried.end
        snapshot.chart.cells[tried.cell] = tempered(snapshot, tried.weight)
        kept = _queue(snapshot, kept, key, choice, start, end)
    return kept
