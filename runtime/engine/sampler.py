"""The Metropolis-Hastings step, for the analysis of an utterance and the label of a table alike.

It follows Johnson, Griffiths and Goldwater (2007), with the relabelling of Johnson and Goldwater
(2009). The first items of `counts.items` belong to no node: new labels are drafted there.
"""

import math
from typing import NamedTuple

from gramlet.runtime.engine.chart import lay_out
from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.native.random import shuffle, uniform
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.proposal import Scratch, keep_label, noted_ratio, propose, recount
from gramlet.runtime.engine.snapshot import Snapshot, inside

WINDOW = 40  # units; see _resample_windows

_BATCH = 4096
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
    bins: Buffer


@entry
def queue_nodes(sampler: Sampler, queue: Buffer, utterances: int, level: int) -> int:
    """Queue the utterances (level 0) or the tables of one level, shuffled. Returns how many.

    Relabelling a level opens and closes tables only below it, so the order is independent of what
    is resampled, as it must be.
    """
    program, counts, size = sampler.program, sampler.counts, 0
    for number in range(utterances, counts.use[0].nodes) if level else range(utterances):
        node = counts.nodes[number]
        queue[size] = number
        slot = program.slots[program.symbols[node.symbol].slot]
        size += level == 0 or (node.customers > 0 and slot.level == level)
    shuffle(queue, 0, size, sampler.random)
    for index in range(size):
        queue[size + index] = queue[index]
    for first in range(0, size, _BATCH):
        _sort_by_length(counts, queue, size + first, first, min(_BATCH, size - first), sampler.bins)
    return size


@kernel
def _sort_by_length(counts: Counts, queue: Buffer, source: int, target: int, size: int, bins: Buffer) -> None:
    """Strings of one length take the same path through the chart, which the processor learns."""
    clear(bins, 0, bins.size)
    for index in range(source, source + size):
        bins[min(counts.nodes[queue[index]].length, bins.size - 1)] += 1
    for length in range(bins.size):
        bins[length], target = target, target + bins[length]
    for index in range(source, source + size):
        length = min(counts.nodes[queue[index]].length, bins.size - 1)
        queue[bins[length]] = queue[index]
        bins[length] += 1


@entry
def resample_queue(sampler: Sampler, queue: Buffer, done: int, size: int) -> int:
    """Resample queued nodes until a buffer must grow or it is time to pause. Returns how far it got.

    A node without items gets its first analysis, or stays empty if it has none.
    """
    work = 0
    while done < size and work < _PAUSE:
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
        use.nodes + more <= counts.nodes.size
        and use.items + 2 * more <= counts.items.size
        and use.choices + more <= counts.choices.size
    )


@kernel
def _resample(
    sampler: Sampler, plan: Record, offset: int, first: int, end: int, draft: int, continues: bool
) -> int:
    """Propose to replace `items[first:end]`, the analysis of the string that the chart is laid out
    for. Returns where the accepted draft ends, or 0."""
    program, counts, snapshot, scratch, random, control, _ = sampler
    length = snapshot.chart.extent[0].length
    notes = recount(program, counts, scratch, first, end, length, -1)
    control[0].proposed += 1
    if inside(program, counts, snapshot, plan, offset, None):
        old = noted_ratio(program, counts, snapshot, scratch, notes)
        drafted, new = propose(
            program, counts, snapshot, scratch, random, plan, offset, draft, continues
        )
        odds = new[0] / old[0] * (1.0 if new[1] == old[1] else math.exp(new[1] - old[1]))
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
        index, position = read, end
        while position <= left + width:
            if index == node.end_item or _starts_list_item(plan, items[index]):
                while read < index:
                    items[draft], draft, read = items[read], draft + 1, read + 1
                end = position
            if index == node.end_item:
                break
            position, index = position + _units_of(program, counts, items[index]), index + 1
        first, start, index, position = draft, end, draft, end
        while index > 0 and position >= left:
            index -= 1
            position -= _units_of(program, counts, items[index])
            if position >= left and _starts_list_item(plan, items[index]):
                first, start = index, position
        if start < end:
            lay_out(program, sampler.snapshot.chart, plan, end - start)
            drafted = _resample(
                sampler, plan, node.start + start, first, draft, draft, end < node.length
            )
            if drafted:
                for index in range(drafted - draft):
                    items[first + index] = items[draft + index]
                draft = first + drafted - draft
        left += stride
    return draft


@inline
def _starts_list_item(plan: Record, item: int) -> bool:
    return item == plan.more_rule or item == plan.stop_rule


@inline
def _units_of(program: Program, counts: Counts, item: int) -> int:
    return program.rules[item].length if item >= 0 else counts.nodes[~item].length
