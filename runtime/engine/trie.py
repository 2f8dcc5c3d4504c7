"""The strings that have a choice: the spellings of rules and the yields of restaurant tables."""

from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.native.buffers import Buffer, Record, record, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel

# An edge leads from a prefix to a longer one, which lists its choices. 0 is no prefix, no choice.
EDGE = record(parent="i4", unit="i4", prefix="i4", first_choice="i4")
USE = record(prefixes="i8")

SPARSENESS = 3  # buckets per edge, at least


class Trie(NamedTuple):
    """The edges of all the tries in one hash table. Trie t has the root `~t`."""

    edges: Buffer
    use: Buffer

    @classmethod
    def empty(cls, prefixes: int) -> "Trie":
        return cls(zeros(1 << int(SPARSENESS * prefixes).bit_length(), EDGE), zeros(1, USE))

    @property
    def prefixes(self) -> int:
        return int(self.use["prefixes"][0])

    def with_room(self, more: int) -> "Trie":
        if SPARSENESS * (self.prefixes + more) <= len(self.edges):
            return self
        larger = Trie.empty(self.prefixes + more)
        _copy_edges(self, larger)
        return larger


@inline
def has_room(trie: Trie, more: int) -> bool:
    return SPARSENESS * (trie.use[0].prefixes + more) <= trie.edges.size


@inline
def edge_from(trie: Trie, parent: int, unit: int) -> Record:
    """The edge for `unit` after the prefix `parent`, or the vacant bucket where it belongs."""
    mask = trie.edges.size - 1
    bucket = ((np.int64(parent) * 0x2545F4914F6CDD1D + unit * 0x1E3779B97F4A7C15) >> 32) & mask
    while True:
        edge = trie.edges[bucket]
        if (edge.parent == parent and edge.unit == unit) or edge.prefix == 0:
            return edge
        bucket = (bucket + 1) & mask


@kernel
def last_edge(trie: Trie, root: int, text: Buffer, start: int, end: int) -> Record:
    """The edge that completes `text[start:end]`, which is added if it is new."""
    parent = ~root
    while True:
        edge = edge_from(trie, parent, text[start])
        if edge.prefix == 0:
            trie.use[0].prefixes += 1
            edge.parent, edge.unit, edge.prefix = parent, text[start], trie.use[0].prefixes
        parent = edge.prefix
        start += 1
        if start == end:
            return edge


@entry
def _copy_edges(source: Trie, target: Trie) -> None:
    for bucket in range(source.edges.size):
        old = source.edges[bucket]
        if old.prefix:
            new = edge_from(target, old.parent, old.unit)
            new.parent, new.unit = old.parent, old.unit
            new.prefix, new.first_choice = old.prefix, old.first_choice
    target.use[0].prefixes = source.use[0].prefixes
