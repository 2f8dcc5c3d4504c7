"""Dirichlet counts and Pitman-Yor restaurants, as one kind of thing: urns of choices.

A choice has the probability `(count + prior) / (count + prior of its urn)`.

| Urn          | Choice          | count                  | prior                             |
|--------------|-----------------|------------------------|-----------------------------------|
| a group      | a rule          | its uses               | its pseudo-count                  |
| a restaurant | a dish: a yield | customers that eat it  | -discount * tables that serve it  |
| a restaurant | its opening     | 0                      | concentration + discount * tables |

The tables of a dish lie in a Fenwick (1994) tree of partial sums, so that one of thousands is
updated or drawn in logarithmic time. The first tables, which tend to be the busiest, cost least.
"""

from typing import NamedTuple

from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record
from gramlet.runtime.engine.native.jit import inline, kernel

URN = record(count="f8", prior="f8", discount="f8", tables="i4", opening="i4")
CHOICE = record(
    count="f8",
    prior="f8",
    key="u8",  # the fingerprint of its string, if it has one
    urn="i4",
    slot="i4",  # where the chart wants it, if it has a string
    next="i4",  # in its bucket
    item="i4",  # the rule that spells the string, or the dish's first seat
    places="i4",  # of a dish: one for each table, open or closed
    room="i4",  # for places: a power of two
)
# A table, and sums over the `place & -place` places that begin with it; at place 0, over all.
SEAT = record(table="i4", customers="i4", tables="i4")
SEATS_A_NODE = 4  # a dish that outgrows its room moves to twice as much
# The analysis of an utterance, or a table with its label. Node 0 is never a table.
NODE = record(
    symbol="i4",
    start="i4",  # its yield is text[start : start + length]
    length="i4",
    first_item="i4",
    end_item="i4",
    dish="i4",
    customers="i4",
    place="i4",  # among the tables of its dish
)
# Of a catalogue's strings: the longest, and a bit for the first six bits of each one's key.
CATALOGUE = record(longest="i8", sieve="u8")
USE = record(nodes="i8", items="i8", choices="i8", seats="i8")


class Counts(NamedTuple):
    """The analyses, and the counts that follow from them. A sweep only appends to the buffers."""

    text: Buffer
    nodes: Buffer
    items: Buffer
    urns: Buffer
    choices: Buffer
    seats: Buffer
    buckets: Buffer  # the hash table of choices
    catalogues: Buffer
    prefixes: Buffer  # flags, by key: a longer string may begin so
    use: Buffer


@inline
def weight(counted: Record) -> float:
    return counted.count + counted.prior


@inline
def probability(counts: Counts, choice: int) -> float:
    chosen = counts.choices[choice]
    return weight(chosen) / weight(counts.urns[chosen.urn])


@inline
def count_choice(counts: Counts, choice: int, change: int) -> None:
    chosen = counts.choices[choice]
    chosen.count += change
    counts.urns[chosen.urn].count += change


@inline
def add_node(counts: Counts, symbol: int, start: int, length: int) -> int:
    """A node without items or customers."""
    number = counts.use[0].nodes
    counts.use[0].nodes += 1
    node = counts.nodes[number]
    node.symbol, node.start, node.length = symbol, start, length
    node.first_item = node.end_item = node.dish = node.customers = node.place = 0
    return number


@inline
def copy_items(items: Buffer, source: int, target: int, count: int) -> None:
    for index in range(count):
        items[target + index] = items[source + index]


@inline
def keep_label(counts: Counts, node: int, first: int, end: int) -> None:
    """Make the drafted `items[first:end]` the label of `node`."""
    used = counts.use[0].items
    copy_items(counts.items, first, used, end - first)
    counts.nodes[node].first_item = used
    counts.nodes[node].end_item = counts.use[0].items = used + end - first


@kernel
def serve(counts: Counts, table: int, choice: int) -> None:
    """Give a new table its dish."""
    node, dish, seats = counts.nodes[table], counts.choices[choice], counts.seats
    if dish.places == dish.room:
        moved, dish.room = counts.use[0].seats, max(2 * dish.room, 1)
        counts.use[0].seats += dish.room
        clear(seats, moved, moved + dish.room)
        for place in range(dish.places):
            seats[moved + place] = seats[dish.item + place]
        dish.item = moved
    node.dish, node.place = choice, dish.places
    seats[dish.item + node.place].table = table
    dish.places += 1


@inline
def seat(counts: Counts, table: int, change: int) -> bool:
    """Add `change` customers to a table. Returns whether that opened or closed it."""
    node = counts.nodes[table]
    opened = int(node.customers == 0) - int(node.customers + change == 0)
    node.customers += change
    dish, place = counts.choices[node.dish], int(node.place)
    while True:
        sums = counts.seats[dish.item + place]
        sums.customers += change
        sums.tables += opened
        if place == 0:
            break
        place &= place - 1
    urn = counts.urns[dish.urn]
    urn.count += change
    urn.tables += opened
    dish.count += change
    dish.prior = -urn.discount * counts.seats[dish.item].tables
    counts.choices[urn.opening].prior = urn.prior + urn.discount * urn.tables
    return opened != 0


@inline
def table_at(counts: Counts, dish: Record, share: float) -> int:
    """The table that lies `share` of the way through the weight of a dish that has customers."""
    discount = counts.urns[dish.urn].discount
    first, rest, customers = int(dish.item), share * weight(dish), int(dish.count)
    half = dish.room >> 1
    while half:
        later = counts.seats[first + half]
        its_weight = later.customers - discount * later.tables
        # This cannot be predicted, so it takes no branch. Rounding must not lead to an empty half.
        taken = (rest < its_weight) | (later.customers == customers)
        customers = later.customers if taken else customers - later.customers
        first, rest, half = first + half * taken, rest - its_weight * (not taken), half >> 1
    return counts.seats[first].table
