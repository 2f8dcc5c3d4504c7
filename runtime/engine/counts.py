"""Dirichlet counts and Pitman-Yor restaurants, as one kind of thing: urns of choices.

A choice has the probability `(count + prior) / (count + prior of its urn)`.

| Urn          | Choice          | count                  | prior                             |
|--------------|-----------------|------------------------|-----------------------------------|
| a group      | a rule          | its uses               | its pseudo-count                  |
| a restaurant | a dish: a yield | customers that eat it  | -discount * tables that serve it  |
| a restaurant | its opening     | 0                      | concentration + discount * tables |

The tables of a dish lie in a Fenwick (1994) tree of partial sums, so that one of thousands is
updated or drawn in logarithmic time. Sums run towards the later tables, so the first ones, which
tend to be the busiest, take the fewest updates.
"""

from typing import NamedTuple

from gramlet.runtime.engine.native.buffers import Buffer, Record, clear, record
from gramlet.runtime.engine.native.jit import inline

URN = record(count="f8", prior="f8", discount="f8", tables="i4", opening="i4")
CHOICE = record(
    count="f8",
    prior="f8",
    key="u8",  # the fingerprint of its string, if it has one
    urn="i4",
    slot="i4",  # whose cells get its probability, if it has a string
    next="i4",  # in its bucket
    first_place="i4",  # of a dish: where its Fenwick tree begins in `Counts.places`
    places="i4",  # in that tree: one for each table, open or closed
    room="i4",  # the size that the tree may reach where it lies: a power of two
)
# Place i of a dish names its table i, and totals tables i to i + lowbit(i) - 1. Place 0 totals all.
PLACE = record(table="i4", customers="i4", tables="i4")
PLACES_PER_NODE = 4  # at most: a tree that outgrows its room is copied to one twice as large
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
# The length of a namespace's longest string, and a 64-bit Bloom filter of its keys.
NAMESPACE = record(longest="i8", sieve="u8")
USE = record(nodes="i8", items="i8", choices="i8", places="i8")


class Counts(NamedTuple):
    """The analyses, and the counts that follow from them. A sweep only appends to the buffers."""

    text: Buffer
    nodes: Buffer
    items: Buffer
    urns: Buffer
    choices: Buffer
    places: Buffer
    buckets: Buffer  # the hash table of choices
    namespaces: Buffer
    prefixes: Buffer  # flags, by key: some longer string may begin with this one
    use: Buffer


def used_nodes(counts: Counts) -> int:
    """For Python, where reading a field by its name is slow."""
    return counts.use.item()[0]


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


@inline
def serve(counts: Counts, table: int, choice: int) -> None:
    """Give a new table its dish."""
    node, dish, places = counts.nodes[table], counts.choices[choice], counts.places
    if dish.places == dish.room:
        moved, dish.room = counts.use[0].places, max(2 * dish.room, 1)
        counts.use[0].places += dish.room
        clear(places, moved, moved + dish.room)
        for place in range(dish.places):
            places[moved + place] = places[dish.first_place + place]
        dish.first_place = moved
    node.dish, node.place = choice, dish.places
    places[dish.first_place + node.place].table = table
    dish.places += 1


@inline
def seat(counts: Counts, table: int, change: int) -> bool:
    """Add `change` customers to a table. Returns whether that opened or closed it."""
    node = counts.nodes[table]
    opened = int(node.customers == 0) - int(node.customers + change == 0)
    node.customers += change
    dish, place = counts.choices[node.dish], int(node.place)
    while True:
        sums = counts.places[dish.first_place + place]
        sums.customers += change
        sums.tables += opened
        if place == 0:
            break
        place &= place - 1
    urn = counts.urns[dish.urn]
    urn.count += change
    urn.tables += opened
    dish.count += change
    dish.prior = -urn.discount * counts.places[dish.first_place].tables
    counts.choices[urn.opening].prior = urn.prior + urn.discount * urn.tables
    return opened != 0


@inline
def table_at(counts: Counts, dish: Record, share: float) -> int:
    """The table that lies `share` of the way through the weight of a dish that has customers."""
    discount = counts.urns[dish.urn].discount
    first, rest, customers = int(dish.first_place), share * weight(dish), int(dish.count)
    half = dish.room >> 1
    while half:
        later = counts.places[first + half]
        its_weight = later.customers - discount * later.tables
        # No branch, as it could not be predicted. The second test keeps rounding errors from
        # leading into a half that has no customers.
        taken = (rest < its_weight) | (later.customers == customers)
        customers = later.customers if taken else customers - later.customers
        first, rest, half = first + half * taken, rest - its_weight * (not taken), half >> 1
    return counts.places[first].table
