"""Holds analyses to known cuts, in the part that gates cannot see: the labels of tables.

`planning/screens.py` says how the chart obeys them. The tables of one dish may be cut differently,
so above the segments a span is offered only those that fit it. A table that a constrained utterance
uses there is not relabelled. The same tables are held back before and after any relabelling, so
that keeps the chain exact.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.chart import GAP, LONGEST_STRING, Chart
from gramlet.runtime.engine.counts import Counts, weight
from gramlet.runtime.engine.cuts import BOUNDARY, is_cut, mark_boundaries, segment_flags
from gramlet.runtime.engine.native.buffers import Buffer, Record, buffer, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.planning.hypergraph import Hypergraph, Planner, planner_of
from gramlet.runtime.engine.planning.screens import Screening
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.stack import FRAME, pop_items, push_items, stack_for
from gramlet.runtime.ir.tables import FORBIDDEN, REQUIRED, Tables, Utterances


class Screen(NamedTuple):
    """What kernels need to test labels. Its buffers are empty if nothing is known."""

    segments: Buffer  # per symbol: whether it is one
    caches: Buffer  # at 4 * symbol + 2 * cut_at_start + cut_after: that screened slot, or 0
    sure_cuts: Buffer  # at 2 * symbol: it always begins with a cut; next: it always ends with one
    stack: Buffer
    label: Buffer  # the boundaries of the last label that was tested
    old: Buffer  # those of the analysis that is being replaced
    label_weights: Buffer  # `Labels.weights`, for a Viterbi chart; or else empty

    @classmethod
    def of(cls, planner: Planner) -> "Screen":
        grammar, screening = planner.grammar, planner.screening
        caches = np.zeros((len(grammar.symbols), 2, 2), np.int32)
        for slot in planner.screened_caches:
            variant = ... if slot.cut_at_start == NONE else (slot.cut_at_start, slot.cut_after)
            caches[slot.symbol][variant] = slot.number
        room = LONGEST_STRING + 1 if screening else 0
        return cls(
            segment_flags(grammar, screening.segments if screening else ()),
            buffer(caches.ravel()),
            buffer(planner.sure_cuts.ravel()),
            stack_for(planner, room) if screening else zeros(0, FRAME),
            zeros(room, BOUNDARY),
            zeros(room, BOUNDARY),
            zeros(0, "f8"),
        )


def _gaps_of(utterances: Utterances) -> Buffer:
    """The known cuts as `Chart.gaps`."""
    known, count = utterances.known, len(utterances.units) + 1
    gaps, positions = zeros(count, GAP), np.arange(count)
    gaps["place"][:], gaps["reach"][:] = positions, count
    if known is None:
        return gaps
    if len(known.gaps) != len(utterances.units):
        raise ValueError("known cuts need one gap for each unit")
    begins = np.r_[True, ~np.isin(utterances.units, known.marks)]
    begins[utterances.offsets] = True
    place = np.maximum.accumulate(positions * begins)
    lasts = utterances.offsets[1:] - 1  # a final mark joins the gap before it to the end
    outer = np.r_[utterances.offsets, place[lasts[np.isin(utterances.units[lasts], known.marks)]]]
    asked = np.where(np.isin(place, outer), 0, np.r_[known.gaps, 0])
    gaps["required"][:] = required = np.isin(place, place[asked == REQUIRED])
    gaps["forbidden"][:] = np.isin(place, place[asked == FORBIDDEN]) & ~required
    gaps["place"][required] = place[required]
    firsts, lasts = (np.flatnonzero(required & edge) for edge in (begins, np.roll(begins, -1)))
    gaps["reach"][:] = np.r_[lasts, count][np.searchsorted(firsts, positions, "right")]
    return gaps


def violated(utterances: Utterances, gaps: Buffer, cuts: np.ndarray) -> np.ndarray:
    """Per utterance, whether `cuts`, which has a flag for each unit, disagrees with `gaps`."""
    known = gaps[:-1]
    is_met = np.bincount(known["place"], cuts, len(known))[known["place"]] > 0
    wrong = (known["required"] & ~is_met) | (known["forbidden"] & cuts)
    return np.logical_or.reduceat(wrong, utterances.offsets[:-1])


def plans_for(
    grammar: Tables, utterances: Utterances, segments: Sequence[int] | None = None
) -> tuple[Planner, np.ndarray, Buffer]:
    """A planner, the symbol that has each utterance's plan, and `Chart.gaps`.

    An utterance with known cuts gets a screened plan. If `segments` are given, all do.
    """
    known, roots = utterances.known, utterances.roots
    if segments is None and not (known and known.gaps.any()):
        return (planner := planner_of(grammar)), planner.top(roots), zeros(0, GAP)
    gaps = _gaps_of(utterances)
    screened = np.logical_or.reduceat(gaps["required"] | gaps["forbidden"], utterances.offsets[:-1])
    if known and segments is not None and set(segments) != set(known.segments):
        raise ValueError("the known cuts are those of other segments")
    symbols = sorted(set(map(int, known.segments if known else segments or ())))
    planner = planner_of(grammar, Screening(tuple(symbols), tuple(np.unique(roots).tolist())))
    screened |= segments is not None
    return planner, np.where(screened, planner.screened_top(roots), planner.top(roots)), gaps


@entry
def fits(
    graph: Hypergraph,
    counts: Counts,
    chart: Chart,
    screen: Screen,
    slot: int,
    table: int,
    start: int,
) -> bool:
    """Whether a table's label may stand in a screened slot, from `start` on."""
    node, cache, label = counts.nodes[table], graph.slots[slot], screen.label
    mark_boundaries(
        graph,
        counts,
        screen.stack,
        screen.segments,
        node.symbol,
        True,
        node.first_item,
        node.length,
        label,
    )
    offset = chart.extent[0].offset + start
    is_met = cache.cut_after == 1  # there is a cut in this place, here or further right
    for position in range(node.length, -1, -1):
        gap, cut = chart.gaps[offset + position], is_cut(label[position])
        is_met |= cut
        if cut and gap.forbidden:
            return False
        if position and gap.place == offset + position:
            if gap.required and not is_met:
                return False
            is_met = False
    return cache.cut_at_start == NONE or cache.cut_at_start == is_met


@kernel
def scan_dish(
    graph: Hypergraph,
    counts: Counts,
    chart: Chart,
    screen: Screen,
    slot: int,
    dish: Record,
    start: int,
    limit: float,
) -> tuple[float, int]:
    """Add up the weights of the dish's tables that fit, until they exceed `limit`. Returns the sum
    and the last table in it. For a Viterbi chart, returns the best weight and its table."""
    total, chosen, discount = 0.0, 0, counts.urns[dish.urn].discount
    for place in range(dish.first_place, dish.first_place + dish.places):
        table = counts.places[place].table
        customers = counts.nodes[table].customers
        if customers == 0 or not fits(graph, counts, chart, screen, slot, table, start):
            continue
        if screen.label_weights.size == 0:
            total, chosen = total + customers - discount, table
        elif screen.label_weights[table] > total:
            total, chosen = screen.label_weights[table], table
        if total > limit:
            break
    return total, chosen


@inline
def fitting_share(
    graph: Hypergraph,
    counts: Counts,
    chart: Chart,
    screen: Screen,
    slot: int,
    dish: Record,
    start: int,
) -> float:
    """The probability of joining any table of the dish that fits."""
    if dish.count == 0:
        return 0.0
    cache, first = graph.slots[slot], chart.extent[0].offset + start
    last = first + counts.nodes[counts.places[dish.first_place].table].length
    if (chart.gaps[first].forbidden and screen.sure_cuts[2 * cache.symbol]) or (
        chart.gaps[last].forbidden and screen.sure_cuts[2 * cache.symbol + 1]
    ):
        return 0.0
    total, all_fit = weight(dish), cache.cut_at_start == NONE
    for position in range(first, last + 1):
        all_fit &= not (chart.gaps[position].required or chart.gaps[position].forbidden)
    if not all_fit:
        total, _ = scan_dish(graph, counts, chart, screen, slot, dish, start, math.inf)
    return total / weight(counts.urns[dish.urn])


@kernel
def old_slot(
    graph: Hypergraph, chart: Chart, screen: Screen, symbol: int, start: int, end: int
) -> int:
    """The screened slot of an adapted node of `screen.old`, or 0 if it is in an ordinary one."""
    if not 0 < screen.old[start].level <= graph.symbols[symbol].level:
        return 0
    variant = 2 * _cut_from(chart, screen.old, start) + _cut_from(chart, screen.old, end)
    return screen.caches[4 * symbol + variant]


@kernel
def _cut_from(chart: Chart, boundaries: Buffer, position: int) -> int:
    """1 if the units from `position` on begin with a cut, perhaps after marks, or have ended."""
    length, offset = chart.extent[0].length, chart.extent[0].offset
    found = position == length or boundaries[position].starts
    place = chart.gaps[offset + position].place
    while position < length and chart.gaps[offset + position + 1].place == place:
        position += 1
        found |= is_cut(boundaries[position])
    return int(found)


@entry
def pin_tables(
    graph: Hypergraph, counts: Counts, screen: Screen, utterances: int, pinned: Buffer
) -> None:
    """Flag the tables whose labels decide cuts of constrained utterances."""
    for number in range(utterances):
        node, depth = counts.nodes[number], 0
        if graph.symbols[node.symbol].screened:
            depth = push_items(screen.stack, 0, node.first_item, node.end_item)
        while depth:
            depth, first, end = pop_items(screen.stack, depth)
            for index in range(first, end):
                table = ~counts.items[index]
                if table > 0 and not pinned[table] and _is_screened(screen, counts.nodes[table]):
                    pinned[table], node = True, counts.nodes[table]
                    depth = push_items(screen.stack, depth, node.first_item, node.end_item)


@inline
def _is_screened(screen: Screen, node: Record) -> bool:
    first = 4 * node.symbol
    caches = screen.caches
    return (caches[first] | caches[first + 1] | caches[first + 2] | caches[first + 3]) != 0
