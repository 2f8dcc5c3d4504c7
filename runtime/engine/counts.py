"""Dirichlet counts and Pitman-Yor restaurants, as one kind of thing: urns of choices.

A choice has the probability `(count + prior) / (count + prior of its urn)`.

| Urn          | Choice          | count                  | prior                             |
|--------------|-----------------|------------------------|-----------------------------------|
| a group      | a rule          | its uses               | its pseudo-count                  |
| a restaurant | a dish: a yield | customers that eat it  | -discount * tables that serve it  |
| a restaurant | its opening     | 0                      | concentration + discount * tables |

The tables of a dish form a digital search tree on their numbers, with sums over subtrees, so that
one of thousands is updated or drawn in logarithmic time.
"""

from typing import NamedTuple

from gramlet.runtime.engine.native.buffers import Buffer, Record, record
from gramlet.runtime.engine.native.jit import inline

URN = record(count="f8", prior="f8", discount="f8", tables="i4", opening="i4")
CHOICE = record(
    count="f8",
    prior="f8",
    key="u8",  # the fingerprint of its string, if it has one
    urn="i4",
    slot="i4",  # where the chart wants it, if it has a string
    next="i4",  # in its bucket
    item="i4",  # the rule that spells the string, or the top of the dish's tree of tables
)
# The analysis of an utterance, or a table with its label. Node 0 is never a table.
NODE = record(
    symbol="i4",
    start="i4",  # its yield is text[start : start + length]
    length="i4",
    first_item="i4",
    end_item="i4",
    dish="i4",
    customers="i4",
    customers_below="i4",  # in its part of the dish's tree, itself included
    tables_below="i4",
    left="i4",
    right="i4",
)
# Of a catalogue's strings: the longest, and a bit for the first six bits of each one's key.
CATALOGUE = record(longest="i8", sieve="u8")
USE = record(nodes="i8", items="i8", choices="i8")


class Counts(NamedTuple):
    """The analyses, and the counts that follow from them. A sweep only appends to the buffers."""

    text: Buffer
    nodes: Buffer
    items: Buffer
    urns: Buffer
    choices: Buffer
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
    node.first_item = node.end_item = node.dish = node.left = node.right = 0
    node.customers = node.customers_below = node.tables_below = 0
    return number


@inline
def seat(counts: Counts, table: int, change: int) -> bool:
    """Add `change` customers to a table. Returns whether that opened or closed it."""
    node = counts.nodes[table]
    opened = int(node.customers == 0) - int(node.customers + change == 0)
    node.customers += change
    dish = counts.choices[node.dish]
    dish.item = dish.item or table
    above, key = dish.item, table
    while True:
        branch = counts.nodes[above]
        branch.customers_below += change
        branch.tables_below += opened
        if above == table:
            break
        if key & 1:
            above = branch.right = branch.right or table
        else:
            above = branch.left = branch.left or table
        key >>= 1
    urn = counts.urns[dish.urn]
    urn.count += change
    urn.tables += opened
    dish.count += change
    dish.prior = -urn.discount * counts.nodes[dish.item].tables_below
    counts.choices[urn.opening].prior = urn.prior + urn.discount * urn.tables
    return opened != 0


@inline
def table_at(counts: Counts, dish: Record, share: float) -> int:
    """The table that lies `share` of the way through the weight of a dish that has customers."""
    discount = counts.urns[dish.urn].discount
    table, rest = dish.item, share * weight(dish)
    while True:
        node = counts.nodes[table]
        left, right = counts.nodes[node.left], counts.nodes[node.right]
        if node.customers:
            rest -= node.customers - discount
            if rest < 0 or node.customers == node.customers_below:
                return table
        on_left = left.customers_below - discount * left.tables_below
        if right.customers_below == 0 or (rest < on_left and left.customers_below):
            table = node.left
        else:
            table, rest = node.right, rest - on_left
