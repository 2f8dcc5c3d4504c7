"""The Metropolis-Hastings step, for the analysis of an utterance and the label of a table alike.

It follows Johnson, Griffiths and Goldwater (2007), with the relabelling of Johnson and Goldwater
(2009). The first items of `counts.items` belong to no node: new labels are drafted there.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import lay_out, try_wider
from gramlet.runtime.engine.counts import PLACES_PER_NODE, Counts, copy_items, keep_label
from gramlet.runtime.engine.cuts import mark_boundaries
from gramlet.runtime.engine.known_cuts import Screen
from gramlet.runtime.engine.native.buffers import Buffer, Record, record
from gramlet.runtime.engine.native.jit import entry, inline, kernel, rarely
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.proposal import Workspace, noted_ratio, propose, recount
from gramlet.runtime.engine.schedule import is_windowed, look_ahead
from gramlet.runtime.engine.snapshot import Snapshot, fill_snapshot

WINDOW = 40  # units; see _resample_windows

_WHOLE, _WINDOW, _LAST_WINDOW = range(3)  # which part of a node is resampled
_PAUSE = 20_000_000  # cells between returns to Python, which may want to stop

CONTROL = record(
    nodes_per_unit="i8",  # in any tree, at most
    window="i8",
    from_prior="?",  # draw first analyses without counting them, so that none sees another
    proposed="i8",
    accepted="i8",
)


class Sampler(NamedTuple):
    graph: Hypergraph
    counts: Counts
    snapshot: Snapshot
    workspace: Workspace
    random: Buffer
    control: Buffer


@entry
def resample_queue(sampler: Sampler, queue: Buffer, done: int, size: int) -> int:
    """Resample queued nodes until a buffer must grow or a pause is due. Returns how far it got.

    A node without items gets its first analysis, or stays empty if it has none.
    """
    work = 0
    while done < size and work < _PAUSE:
        look_ahead(sampler.graph, sampler.counts, sampler.snapshot, queue, done, size)
        node = sampler.counts.nodes[queue[done]]
        plan = sampler.graph.symbols[node.symbol]
        if not (
            lay_out(sampler.graph, sampler.snapshot.chart, plan, node.length)
            and _has_room(sampler.counts, sampler.control[0], node.length)
        ):
            break
        work += sampler.snapshot.chart.extent[0].cells
        if is_windowed(sampler.graph, node, sampler.control[0].window):
            keep_label(sampler.counts, queue[done], 0, _resample_windows(sampler, node, plan))
        else:
            end = _resample(sampler, plan, node.start, node.first_item, node.end_item, 0, _WHOLE)
            if end > 0:
                keep_label(sampler.counts, queue[done], 0, end)
            if try_wider(sampler.snapshot.chart, end != NONE):
                continue
        done += 1
    return done


@inline
def _has_room(counts: Counts, control: Record, length: int) -> bool:
    more, use = 2 * control.nodes_per_unit * length, counts.use[0]  # twice, as windows overlap
    return (
        use.nodes + more <= min(counts.nodes.size, counts.places.size // PLACES_PER_NODE)
        and use.items + 2 * more <= counts.items.size
        and use.choices + more <= counts.choices.size
    )


@inline
def _resample(
    sampler: Sampler, plan: Record, offset: int, first: int, end: int, draft: int, part: int
) -> int:
    """Propose to replace `items[first:end]`, the analysis of the string that the chart is laid out
    for. Returns where the accepted draft ends; 0 if it is rejected; NONE if there is no tree."""
    graph, counts, snapshot, workspace, random, control = sampler
    length = snapshot.chart.extent[0].length
    _describe_old(sampler, snapshot.screen, plan, offset, first, end)
    notes = recount(graph, counts, snapshot, workspace, first, end, length, -1, plan.screened)
    control[0].proposed += 1
    has_tree = fill_snapshot(graph, counts, snapshot, plan, offset, part == _WHOLE)
    if has_tree:
        old = noted_ratio(graph, counts, snapshot, workspace, notes)
        drafted, new = propose(
            graph, counts, snapshot, workspace, random, plan, offset, draft, part == _WINDOW
        )
        odds = new[0] / old[0] * (math.exp(new[1] - old[1]) if rarely(new[1] != old[1]) else 1.0)
        accepted = first == end or uniform(random) < odds
        if control[0].from_prior or not accepted:
            recount(graph, counts, snapshot, workspace, draft, drafted, length, -1, False)
        if accepted:
            control[0].accepted += 1
            return drafted
    recount(graph, counts, snapshot, workspace, first, end, length, 1, False)
    return 0 if has_tree else NONE


@inline
def _describe_old(
    sampler: Sampler, screen: Screen | None, plan: Record, offset: int, first: int, end: int
) -> None:
    """Set `screen.old` to the boundaries of `items[first:end]`, if the plan is screened."""
    if screen is None:
        return
    graph, counts, extent = sampler.graph, sampler.counts, sampler.snapshot.chart.extent[0]
    segments, stack, old = screen.segments, screen.stack, screen.old
    if plan.screened and first < end:
        extent.offset = offset
        mark_boundaries(
            graph, counts, stack, segments, plan.number, False, first, extent.length, old
        )


@kernel
def _resample_windows(sampler: Sampler, node: Record, plan: Record) -> int:
    """Resample a long list a part at a time, into the draft. Returns where the draft ends.

    One proposal for a whole long line costs the cube of its length and is seldom accepted. So
    overlapping windows are laid over it, whatever its analysis, and the elements that lie wholly
    in a window are resampled together. Their outer boundaries stay, so the same window allows the
    reverse move. Now and then the windows are wider, so any analysis can be reached.
    """
    graph, counts, items = sampler.graph, sampler.counts, sampler.counts.items
    width = sampler.control[0].window
    while width < 2 * node.length and uniform(sampler.random) < 1 / 16:
        width *= 2
    stride = width - width // 4
    left = -int(uniform(sampler.random) * stride)
    read, draft, end = node.first_item, 0, 0  # the draft covers the units before `end`
    while end < node.length:
        count, end = _last_boundary(graph, counts, plan, read, node.end_item, end, left + width)
        copy_items(items, read, draft, count)
        read, draft = read + count, draft + count
        first, start = _first_boundary(graph, counts, plan, draft, end, left)
        if start < end:
            lay_out(graph, sampler.snapshot.chart, plan, end - start)
            offset, part = node.start + start, _WINDOW if end < node.length else _LAST_WINDOW
            drafted = _resample(sampler, plan, offset, first, draft, draft, part)
            if drafted > 0:
                copy_items(items, draft, first, drafted - draft)
                draft = first + drafted - draft
        left += stride
    return draft


@inline
def _last_boundary(
    graph: Hypergraph, counts: Counts, plan: Record, first: int, end: int, position: int, limit: int
) -> tuple[int, int]:
    """Find the last boundary between list elements at or before the unit `limit`.

    `items[first:end]` start at the unit `position`. Returns how many of them precede the boundary,
    and its unit.
    """
    index, found = first, (0, position)
    while position <= limit:
        if index == end:
            return index - first, position
        if _begins_element(plan, counts.items[index]):
            found = (index - first, position)
        position, index = position + _units_of(graph, counts, counts.items[index]), index + 1
    return found


@inline
def _first_boundary(
    graph: Hypergraph, counts: Counts, plan: Record, index: int, position: int, limit: int
) -> tuple[int, int]:
    """Find the first boundary between list elements at or after the unit `limit`.

    `items[:index]` end at the unit `position`. Returns the boundary's item and its unit.
    """
    found = (index, position)
    while index > 0 and position >= limit:
        index -= 1
        position -= _units_of(graph, counts, counts.items[index])
        if position >= limit and _begins_element(plan, counts.items[index]):
            found = (index, position)
    return found


@inline
def _begins_element(plan: Record, item: int) -> bool:
    return item == plan.more_rule or item == plan.stop_rule


@inline
def _units_of(graph: Hypergraph, counts: Counts, item: int) -> int:
    return graph.rules[item].length if item >= 0 else counts.nodes[~item].length
