"""The chart under the counts as they stand: the PCFG approximation of an adaptor grammar.

Each dish acts as one more rule of its symbol (Johnson, Griffiths and Goldwater 2007).
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import (
    LONG,
    LONGEST_STRING,
    Chart,
    cell,
    erase,
    split_weight,
    splits,
)
from gramlet.runtime.engine.counts import Counts, probability, weight
from gramlet.runtime.engine.filling import fill
from gramlet.runtime.engine.native.buffers import Buffer, Record, buffer, prefetch, record, zeros
from gramlet.runtime.engine.native.jit import inline, kernel, rarely
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.engine.scaling import fill_scaled
from gramlet.runtime.engine.strings import empty_key, longer_key, sifted_bucket

# Where a slot's strings go in the chart. All zero outside the plan, so that they go nowhere.
TARGET = record(origin="i8", stride="i8", share="f8")

CANDIDATE = record(key="u8", choice="i4", start="i2", end="i2")

_RING = 1 << (2 * LONGEST_STRING).bit_length()
_SAFE = 1e-200  # beside this, whatever underflowed is negligible


class Snapshot(NamedTuple):
    chart: Chart
    targets: Buffer  # per slot
    candidates: Buffer  # a ring
    power: Buffer  # one number: the inverse of the temperature

    @classmethod
    def of(cls, program: Program) -> "Snapshot":
        return cls(
            Chart.of(program),
            zeros(len(program.slots), TARGET),
            zeros(_RING, CANDIDATE),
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
    scaled = length >= LONG
    while True:
        give_weights(program, counts, snapshot, plan, offset)
        if rarely(scaled):
            fill_scaled(program, chart, plan, best)
            return 0 < cell(chart, plan.body, 0, length) < math.inf
        fill(program, chart, plan, best)
        if cell(chart, plan.body, 0, length) > _SAFE:
            return True
        scaled = True


@inline
def give_weights(
    program: Program, counts: Counts, snapshot: Snapshot, plan: Record, offset: int
) -> None:
    chart = snapshot.chart
    erase(chart)
    for index in range(plan.first_step, plan.end_step):
        number = program.steps[index].slot
        slot, target = program.slots[number], snapshot.targets[number]
        for term in range(slot.first_term, slot.end_term):
            chart.weights[term] = tempered(
                snapshot, probability(counts, program.terms[term].choice)
            )
        if slot.kind != BRANCHING:
            target.origin, target.stride = chart.places[number].origin, chart.places[number].stride
            target.share = 1 / weight(counts.urns[slot.urn])
    for index in range(plan.first_step, plan.end_step):
        if program.steps[index].catalogue != NONE:
            _look_up_spans(counts, snapshot, program.steps[index].catalogue, offset)
    for index in range(plan.first_step, plan.end_step):
        target = snapshot.targets[program.steps[index].slot]
        target.origin = target.stride = 0


@kernel
def _look_up_spans(counts: Counts, snapshot: Snapshot, catalogue: int, offset: int) -> None:
    """Write the probability of every spelling and dish that occurs in the string into its cell.

    Whether a span is known cannot be predicted, so nothing here branches on it: every candidate is
    written to a queue, whose end moves on only if its bucket had a choice.
    """
    length = snapshot.chart.extent[0].length
    longest, sieve = counts.catalogues[catalogue].longest, counts.catalogues[catalogue].sieve
    queued = 0
    for start in range(length):
        key = empty_key(catalogue)
        for end in range(start + 1, min(start + longest, length) + 1):
            key = longer_key(key, counts.text[offset + end - 1])
            choice = counts.buckets[sifted_bucket(counts.buckets, sieve, key)]
            candidate = snapshot.candidates[queued]
            candidate.key, candidate.choice, candidate.start, candidate.end = (
                key,
                choice,
                start,
                end,
            )
            queued += choice != 0
        if queued > _RING // 2 or start == length - 1:
            _enter_candidates(counts, snapshot, queued)
            queued = 0


@inline
def _enter_candidates(counts: Counts, snapshot: Snapshot, queued: int) -> None:
    done = 0
    while done < queued:
        candidate, again = (
            snapshot.candidates[done & _RING - 1],
            snapshot.candidates[queued & _RING - 1],
        )
        key, start, end = candidate.key, candidate.start, candidate.end
        found = counts.choices[candidate.choice]
        prefetch(counts.choices, snapshot.candidates[done + 8 & _RING - 1].choice)
        target = snapshot.targets[found.slot]
        place = (target.origin + start * target.stride + end) & -int(found.key == key)
        snapshot.chart.cells[place] = tempered(snapshot, weight(found) * target.share)
        again.key, again.choice, again.start, again.end = key, found.next, start, end
        done, queued = done + 1, queued + (found.next != 0)


@inline
def choose_term(
    program: Program, chart: Chart, slot: int, start: int, end: int, share: float, best: bool | None
) -> tuple[int, int]:
    """The term and split that lie `share` of the way through a cell's weight; or the best ones."""
    rest = share * cell(chart, slot, start, end)
    chosen, highest = (NONE, end), 0.0
    for number in range(program.slots[slot].first_term, program.slots[slot].end_term):
        term = program.terms[number]
        unary = term.right == NONE
        for middle in range(end, end + 1) if unary else splits(chart, term, start, end, end):
            below = (
                cell(chart, term.left, start, end)
                if unary
                else split_weight(chart, term, start, middle, end)
            )
            option = chart.weights[number] * below
            if best is None:
                rest -= option
                if rest < 0:
                    return number, middle
            if option > highest:  # also the way out when rounding leaves a remainder
                chosen, highest = (number, middle), option
    return chosen
