"""The chart under the counts as they stand: the PCFG approximation of an adaptor grammar.

Each dish acts as one more rule of its symbol (Johnson, Griffiths and Goldwater 2007).
"""

import math
from typing import Any, NamedTuple

import numpy as np

from gramlet.runtime.engine.chart import (
    LONG,
    LONGEST_STRING,
    Chart,
    cell,
    ends_of,
    erase,
    index_of,
    lay_out,
    log_total,
)
from gramlet.runtime.engine.counts import Counts, probability, weight
from gramlet.runtime.engine.inside import fill
from gramlet.runtime.engine.known_cuts import Screen, fitting_share
from gramlet.runtime.engine.lookup import (
    STRIDE,
    empty_key,
    key_of,
    known_choice,
    longer_key,
    may_go_on,
    sifted_bucket,
)
from gramlet.runtime.engine.native.buffers import Buffer, Record, buffer, record, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel, rarely
from gramlet.runtime.engine.native.lanes import SUM
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import BRANCHING, NONE, SCREENED_CACHE
from gramlet.runtime.engine.underflow import fill_rooted, fill_scaled, fill_viterbi, take_roots

CANDIDATE = record(key="u8", choice="i4", start="i2", end="i2", cell="i8", weight="f8")

_SAFE = 1e-200  # beside a total this large, whatever underflowed is negligible
_PLAIN, _VITERBI, _SCALED, _ROOTED = range(4)  # the fills that `fill_snapshot` tries


class Snapshot(NamedTuple):
    chart: Chart
    shares: Buffer  # per spelled or adapted slot: the inverse of its urn's weight
    candidates: Buffer
    power: Buffer  # one number: the inverse of the temperature
    screen: Any  # a Screen; None compiles kernels without known cuts

    @classmethod
    def of(cls, graph: Hypergraph) -> "Snapshot":
        return cls(
            Chart.of(graph),
            zeros(len(graph.slots), "f8"),
            zeros(2 * LONGEST_STRING + 1, CANDIDATE),
            buffer([1.0]),
            None,
        )

    def knowing(self, gaps: Buffer, screen: Screen) -> "Snapshot":
        return self._replace(chart=self.chart._replace(gaps=gaps), screen=screen)

    def grown(self) -> "Snapshot":
        return self._replace(chart=self.chart.grown())


@inline
def tempered(snapshot: Snapshot, value: float) -> float:
    if rarely(snapshot.power[0] != 1):  # with `**`, LLVM would always compute the power
        return math.exp(math.log(value) * snapshot.power[0])
    return value


@inline
def fill_snapshot(
    graph: Hypergraph, counts: Counts, snapshot: Snapshot, plan: Record, offset: int, careful: bool
) -> bool:
    """Sum over the trees of the text from `offset`, in a chart that is laid out for it. Returns
    whether there is a tree.

    The plain fill is tried first, then the scaled one, then the rooted one. A scaled total that is
    less than the weight of the best tree has lost trees to underflow. Unless `careful`, a long
    string is spared that test.
    """
    chart, log_best = snapshot.chart, -math.inf
    length = chart.extent[0].length
    attempt = _PLAIN if length < LONG else _VITERBI if careful else _SCALED
    while True:
        give_weights(graph, counts, snapshot, plan, offset)
        if attempt == _PLAIN:
            fill(graph, chart, plan, SUM)
            if _SAFE < cell(chart, plan.body, 0, length) < math.inf:
                return True
            attempt = _VITERBI
        else:
            attempt, log_best = _attempt_fill(graph, chart, plan, attempt, log_best)
            if attempt == NONE:
                return cell(chart, plan.body, 0, length) > 0
        lay_out(graph, chart, plan, length)


@kernel
def _attempt_fill(
    graph: Hypergraph, chart: Chart, plan: Record, attempt: int, log_best: float
) -> tuple[int, float]:
    """Returns what to try next, or NONE; and the log weight of the best tree, once it is known."""
    if attempt == _VITERBI:
        take_roots(graph, chart, plan)
        fill_viterbi(graph, chart, plan)
        log_best = log_total(chart, plan.body)
        return _SCALED if log_best > -math.inf else NONE, log_best
    if attempt == _ROOTED:
        fill_rooted(graph, chart, plan)
        return NONE, log_best
    fill_scaled(graph, chart, plan)
    fits = _SAFE < cell(chart, plan.body, 0, chart.extent[0].length) < math.inf
    if fits and log_total(chart, plan.body) > log_best - 1e-6:
        return NONE, log_best
    return _ROOTED if log_best > -math.inf else _VITERBI, log_best


@inline
def give_weights(
    graph: Hypergraph, counts: Counts, snapshot: Snapshot, plan: Record, offset: int
) -> None:
    """Empty the chart, and write the probabilities of the edges, spellings and dishes."""
    chart = snapshot.chart
    erase(chart)
    chart.extent[0].offset = offset
    for index in range(plan.first_step, plan.end_step):
        number = graph.steps[index].slot
        slot = graph.slots[number]
        for edge in range(slot.first_edge, slot.end_edge):
            chart.weights[edge] = tempered(snapshot, probability(counts, graph.edges[edge].choice))
        if slot.kind != BRANCHING:
            snapshot.shares[number] = 1 / weight(counts.urns[slot.urn])
    for index in range(plan.first_step, plan.end_step):
        if graph.steps[index].namespace != NONE:
            _look_up_spans(counts, snapshot, graph.steps[index].namespace, offset)
    _give_screened(graph, counts, snapshot, snapshot.screen, plan)


@inline
def _give_screened(
    graph: Hypergraph, counts: Counts, snapshot: Snapshot, screen: Screen | None, plan: Record
) -> None:
    if screen is None:
        return
    if plan.screened:
        for index in range(plan.first_step, plan.end_step):
            if graph.slots[graph.steps[index].slot].screen == SCREENED_CACHE:
                _look_up_screened(graph, counts, snapshot, graph.steps[index].slot)


@kernel
def _look_up_screened(graph: Hypergraph, counts: Counts, snapshot: Snapshot, slot: int) -> None:
    """As `_look_up_spans`, for one screened slot and the tables that fit it."""
    chart, cache = snapshot.chart, graph.slots[slot]
    ordinary, offset = graph.symbols[cache.symbol].slot, chart.extent[0].offset
    longest = min(counts.namespaces[cache.namespace].longest, chart.extent[0].band)
    for start in range(chart.extent[0].length):
        key, ends = empty_key(cache.namespace), ends_of(graph, chart, slot, start)
        for end in range(
            start + 1, min(start + longest + 1, ends.stop) if ends.start <= start + longest else 0
        ):
            key = longer_key(key, counts.text[offset + end - 1])
            choice = known_choice(counts, ordinary, key) if end >= ends.start else 0
            if choice:
                dish = counts.choices[choice]
                share = fitting_share(graph, counts, chart, snapshot.screen, slot, dish, start)
                chart.cells[index_of(chart, slot, start, end)] = tempered(snapshot, share)
            if (end - start) % STRIDE == 0 and not may_go_on(counts, key):
                break


@entry
def choice_at(
    graph: Hypergraph, counts: Counts, chart: Chart, slot: int, start: int, end: int
) -> int:
    """The spelling or the dish that a look-up has found for a span, or 0."""
    extent, found = chart.extent[0], graph.slots[slot]
    if end - start > extent.band:
        return 0
    key = key_of(found.namespace, counts.text, extent.offset + start, extent.offset + end)
    ordinary = graph.symbols[found.symbol].slot if found.screen == SCREENED_CACHE else slot
    return known_choice(counts, ordinary, key)


@inline
def _look_up_spans(counts: Counts, snapshot: Snapshot, namespace: int, offset: int) -> None:
    """Write the probability of every spelling and dish that occurs in the string into its cell.

    Whether a span is known cannot be predicted, so nothing here branches on it: every candidate is
    written to a queue, whose end moves on only if its bucket had a choice.
    """
    length = snapshot.chart.extent[0].length
    longest = min(counts.namespaces[namespace].longest, snapshot.chart.extent[0].band)
    sieve = counts.namespaces[namespace].sieve
    queued = 0
    for start in range(length):
        key, end, furthest = empty_key(namespace), start, min(start + longest, length)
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

    Reading and writing are separate loops. In one loop, the processor could not start on a
    candidate until it knew where the previous one is written.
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
