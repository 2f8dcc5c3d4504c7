"""The order in which a sweep visits nodes."""

from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, prefetch
from gramlet.runtime.engine.native.jit import entry, inline, kernel
from gramlet.runtime.engine.native.random import shuffle
from gramlet.runtime.engine.planning.hypergraph import Hypergraph
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.snapshot import Snapshot

_BATCH = 4096  # nodes that are sorted together
_MANY_STEPS = 20_000  # plans with more steps than this, in all, do not fit the processor's cache
_SHORT = 16  # units; for such a string, looking further ahead costs more than it saves
_LENGTHS = 64  # the sort treats all greater lengths as equal


def queue_size(nodes: int) -> int:
    """A queue is followed by the room to sort it."""
    return 2 * nodes + _LENGTHS


@inline
def is_windowed(graph: Hypergraph, node: Record, window: int) -> bool:
    """Whether it is a long list, whose analysis is resampled a part at a time."""
    return (
        2 * node.length > 3 * window
        and graph.symbols[node.symbol].stop_rule != NONE
        and node.end_item > node.first_item
    )


@entry
def queue_nodes(
    graph: Hypergraph,
    counts: Counts,
    random: Buffer,
    queue: Buffer,
    utterances: int,
    level: int,
    pinned: Buffer,
    window: int,
) -> int:
    """Queue the utterances (level 0) or the tables of one level that are not `pinned`. Returns
    how many.

    A table with one customer is left out, as its label is drawn afresh with that customer: unless
    that is in a windowed list, and so long that the windows often miss it. The rest are shuffled,
    then sorted by length in batches, as strings of one length take the same path through the chart,
    which the processor learns. Relabelling a level changes no length and no number of customers at
    that level, and no label above it, so the order is independent of what is resampled, as it must
    be.
    """
    size = 0
    for number in range(counts.use[0].nodes if level else utterances):
        node = counts.nodes[number]
        queue[size] = number
        size += level == 0 or (node.customers > 1 and _is_due(graph, node, number, level, pinned))
        if level and is_windowed(graph, node, window) and (number < utterances or node.customers):
            for index in range(node.first_item, node.end_item):
                queue[size] = table = max(~counts.items[index], 0)
                inner = counts.nodes[table]
                is_missed = inner.customers == 1 and 2 * inner.length > window
                size += is_missed and _is_due(graph, inner, table, level, pinned)
    if level:
        shuffle(queue, 0, size, random)
    for first in range(0, size, _BATCH):
        end = min(first + _BATCH, size)
        if level == 0:  # neighbours in the corpus are neighbours in memory: keep them in one batch
            shuffle(queue, first, end, random)
        _sort_by_length(counts, queue, first, end, size)
    return size


@inline
def _is_due(graph: Hypergraph, table: Record, number: int, level: int, pinned: Buffer) -> bool:
    is_free = number >= pinned.size or not pinned[number]
    return graph.slots[graph.symbols[table.symbol].slot].level == level and is_free


@kernel
def _sort_by_length(counts: Counts, queue: Buffer, first: int, end: int, spare: int) -> None:
    """A counting sort of `queue[first:end]`, which works in `queue[spare:]`."""
    copy = spare + _LENGTHS - first
    clear(queue, spare, spare + _LENGTHS)
    for index in range(first, end):
        queue[copy + index] = queue[index]
        queue[spare + min(counts.nodes[queue[index]].length, _LENGTHS - 1)] += 1
    place = first
    for tally in range(spare, spare + _LENGTHS):
        queue[tally], place = place, place + queue[tally]
    for index in range(copy + first, copy + end):
        tally = spare + min(counts.nodes[queue[index]].length, _LENGTHS - 1)
        queue[queue[tally]] = queue[index]
        queue[tally] += 1


@inline
def look_ahead(
    graph: Hypergraph, counts: Counts, snapshot: Snapshot, queue: Buffer, done: int, size: int
) -> None:
    """The queue jumps about in memory, so prefetch what the next nodes need. Each stage reads
    what the stage before it fetched, one node earlier."""
    prefetch(counts.nodes, queue[min(done + 5, size - 1)])
    later = _ahead(counts, queue, done + 3, size)
    prefetch(counts.items, later.first_item)
    prefetch(counts.items, later.end_item - 1)
    prefetch(counts.text, later.start)
    prefetch(counts.text, later.start + later.length - 1)
    soon, following = _ahead(counts, queue, done + 2, size), _ahead(counts, queue, done + 1, size)
    if following.length <= _SHORT:
        for back in range(1, 7):
            prefetch(counts.nodes, _table_from_end(counts, following, back))
    else:
        for back in range(1, 11):
            prefetch(counts.nodes, _table_from_end(counts, soon, back))
            number = min(_table_from_end(counts, following, back), counts.nodes.size - 1)
            prefetch(counts.choices, counts.nodes[number].dish)
            prefetch(counts.items, counts.nodes[number].end_item - 1)
    if graph.steps.size > _MANY_STEPS:
        _look_ahead_at_plans(graph, counts, snapshot, queue, done, size)


@inline
def _ahead(counts: Counts, queue: Buffer, place: int, size: int) -> Record:
    return counts.nodes[queue[min(place, size - 1)]]


@inline
def _table_from_end(counts: Counts, node: Record, back: int) -> int:
    """The table of an item near the end of an analysis; any number if there is none."""
    return max(~counts.items[max(node.end_item - back, 0)], 0)


@inline
def _look_ahead_at_plans(
    graph: Hypergraph, counts: Counts, snapshot: Snapshot, queue: Buffer, done: int, size: int
) -> None:
    prefetch(graph.symbols, _ahead(counts, queue, done + 4, size).symbol)
    plan = graph.symbols[_ahead(counts, queue, done + 3, size).symbol]
    for index in range(plan.first_step, plan.end_step, 4):
        prefetch(graph.steps, index)
    plan = graph.symbols[_ahead(counts, queue, done + 2, size).symbol]
    for index in range(plan.first_step, plan.end_step):
        prefetch(graph.slots, graph.steps[index].slot)
        prefetch(snapshot.chart.regions, graph.steps[index].slot)
        prefetch(snapshot.shares, graph.steps[index].slot)
    plan = graph.symbols[_ahead(counts, queue, done + 1, size).symbol]
    for index in range(plan.first_step, plan.end_step):
        slot = graph.slots[graph.steps[index].slot]
        prefetch(graph.edges, slot.first_edge)
        prefetch(snapshot.chart.weights, slot.first_edge)
        prefetch(counts.urns, slot.urn)
        prefetch(counts.namespaces, slot.namespace)
