"""The chart under the counts as they stand: the PCFG approximation of an adaptor grammar.

Each dish acts as one more rule of its symbol (Johnson, Griffiths and Goldwater 2007).
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import (
    LONG,
    Chart,
    cell,
    erase,
    fill,
    fill_scaled,
    split_weight,
    splits,
)
from gramlet.runtime.engine.counts import Counts, probability, weight
from gramlet.runtime.engine.native.buffers import Buffer, Record, buffer, record, zeros
from gramlet.runtime.engine.native.jit import inline, kernel
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE
from gramlet.runtime.engine.trie import edge_from

# Where a slot's strings go in the chart. All zero outside the plan, so that they go nowhere.
TARGET = record(origin="i8", stride="i8", share="f8")

_SAFE = 1e-200  # beside this, whatever underflowed is negligible


class Snapshot(NamedTuple):
    chart: Chart
    targets: Buffer  # per slot
    power: Buffer  # one number: the inverse of the temperature

    @classmethod
    def of(cls, program: Program) -> "Snapshot":
        return cls(Chart.of(program), zeros(len(program.slots), TARGET), buffer([1.0]))

    def grown(self) -> "Snapshot":
        return self._replace(chart=self.chart.grown())


@inline
def tempered(snapshot: Snapshot, value: float) -> float:
    return value if snapshot.power[0] == 1 else value ** snapshot.power[0]


@kernel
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
    if length < LONG:
        give_weights(program, counts, snapshot, plan, offset)
        fill(program, chart, plan, best)
        if cell(chart, plan.body, 0, length) > _SAFE:
            return True
    give_weights(program, counts, snapshot, plan, offset)
    fill_scaled(program, chart, plan, best)
    return 0 < cell(chart, plan.body, 0, length) < math.inf


@kernel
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
        if program.steps[index].trie != NONE:
            _look_up_spans(counts, snapshot, program.steps[index].trie, offset)
    for index in range(plan.first_step, plan.end_step):
        target = snapshot.targets[program.steps[index].slot]
        target.origin = target.stride = 0


@inline
def _look_up_spans(counts: Counts, snapshot: Snapshot, root: int, offset: int) -> None:
    """Write the probability of every spelling and dish that occurs in the string into its cell."""
    length = snapshot.chart.extent[0].length
    for start in range(length):
        prefix = ~root
        for end in range(start + 1, length + 1):
            edge = edge_from(counts.trie, prefix, counts.text[offset + end - 1])
            prefix, choice = edge.prefix, edge.first_choice
            if prefix == 0:
                break
            while choice:
                found = counts.choices[choice]
                target = snapshot.targets[found.slot]
                chance = tempered(snapshot, weight(found) * target.share)
                snapshot.chart.cells[target.origin + start * target.stride + end] = chance
                choice = found.next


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
