"""The Metropolis-Hastings step, for the analysis of an utterance and the label of a table alike.

It follows Johnson, Griffiths and Goldwater (2007), with the relabelling of Johnson and Goldwater
(2009). The first items of `counts.items` belong to no node: new labels are drafted there.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import lay_out
from gramlet.runtime.engine.counts import SEATS_A_NODE, Counts, copy_items, keep_label
from gramlet.runtime.engine.lists import items_back_to, items_up_to
from gramlet.runtime.engine.native.buffers import Buffer, Record, record
from gramlet.runtime.engine.native.jit import entry, inline, kernel, rarely
from gramlet.runtime.engine.native.random import uniform
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.proposal import Scratch, noted_ratio, propose, recount
from gramlet.runtime.engine.queue import look_ahead
from gramlet.runtime.engine.snapshot import Snapshot, inside

WINDOW = 40  # units; see _resample_windows

_PAUSE = 20_000_000  # cells between returns to Python, which may want to stop

CONTROL = record(
    growth="i8",  # nodes of a tree per unit, at most
    window="i8",
    apart="?",  # batch initialisation: no analysis sees another
    proposed="i8",
    accepted="i8",
)


class Sampler(NamedTuple):
    program: Program
    counts: Counts
    snapshot: Snapshot
    scratch: Scratch
    random: Buffer
    control: Buffer


@entry
def resample_queue(sampler: Sampler, queue: Buffer, done: int, size: int) -> int:
    """Resample queued nodes until a buffer must grow or a pause is due. Returns how far it got.

    A node without items gets its first analysis, or stays empty if it has none.
    """
    work = 0
    while done < size and work < _PAUSE:
        look_ahead(sampler.program, sampler.counts, sampler.snapshot, queue, done, size)
        node = sampler.counts.nodes[queue[done]]
        plan = sampler.program.symbols[node.symbol]
        if not (
            lay_out(sampler.program, sampler.snapshot.chart, plan, node.length)
            and _has_room(sampler.counts, sampler.control[0], node.length)
        ):
            break
        work += sampler.snapshot.chart.extent[0].cells
        long_list = plan.stop_rule != NONE and 2 * node.length > 3 * sampler.control[0].window
        if long_list and node.end_item > node.first_item:
            keep_label(sampler.counts, queue[done], 0, _resample_windows(sampler, node, plan))
        else:
            end = _resample(sampler, plan, node.start, node.first_item, node.end_item, 0, False)
            if end:
                keep_label(sampler.counts, queue[done], 0, end)
        done += 1
    return done


@inline
def _has_room(counts: Counts, control: Record, length: int) -> bool:
    more, use = 2 * control.growth * length, counts.use[0]  # twice, as windows overlap
    return (
        use.nodes + more <= min(counts.nodes.size, counts.seats.size // SEATS_A_NODE)
        and use.items + 2 * more <= counts.items.size
        and use.choices + more <= counts.choices.size
    )


@inline
def _resample(
    sampler: Sampler, plan: Record, offset: int, first: int, end: int, draft: int, continues: bool
) -> int:
    """Propose to replace `items[first:end]`, the analysis of the string that the chart is laid out
    for. Returns where the accepted draft ends, or 0."""
    program, counts, snapshot, scratch, random, control = sampler
    length = snapshot.chart.extent[0].length
    notes = recount(program, counts, scratch, first, end, length, -1)
    control[0].proposed += 1
    if inside(program, counts, snapshot, plan, offset, None):
        old = noted_ratio(program, counts, snapshot, scratch, notes)
        drafted, new = propose(
            program, counts, snapshot, scratch, random, plan, offset, draft, continues
        )
        odds = new[0] / old[0] * (math.exp(new[1] - old[1]) if rarely(new[1] != old[1]) else 1.0)
        accepted = first == end or uniform(random) < odds
        if control[0].apart or not accepted:
            recount(program, counts, scratch, draft, drafted, length, -1)
        if accepted:
            control[0].accepted += 1
            return drafted
    recount(program, counts, scratch, first, end, length, 1)
    return 0


@kernel
def _resample_windows(sampler: Sampler, node: Record, plan: Record) -> int:
    """Resample a long list a part at a time, into the draft. Returns where the draft ends.

    One proposal for a whole long line costs the cube of its length and is seldom accepted. So
    overlapping windows are laid over it, whatever its analysis, and the list items that lie wholly
    in a window are resampled together. The same items' outer boundaries survive, so the reverse
    move is in the same window. Now and then the windows are wider, so any analysis can be reached.
    """
    program, counts, items = sampler.program, sampler.counts, sampler.counts.items
    width = sampler.control[0].window
    while width < 2 * node.length and uniform(sampler.random) < 1 / 16:
        width *= 2
    stride = width - width // 4
    left = -int(uniform(sampler.random) * stride)
    read, draft, end = node.first_item, 0, 0  # the draft covers the units before `end`
    while end < node.length:
        count, end = items_up_to(program, counts, plan, read, node.end_item, end, left + width)
        copy_items(items, read, draft, count)
        read, draft = read + count, draft + count
        first, start = items_back_to(program, counts, plan, draft, end, left)
        if start < end:
            lay_out(program, sampler.snapshot.chart, plan, end - start)
            offset, continues = node.start + start, end < node.length
            drafted = _resample(sampler, plan, offset, first, draft, draft, continues)
            if drafted:
                copy_items(items, draft, first, drafted - draft)
                draft = first + drafted - draft
        left += stride
    return draft
