"""The forms of a lexicon, as tries in one hash table. The trie of key k has the root `~k`."""

from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.native.buffers import Buffer, Record, record, with_room, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel

EDGE = record(parent="i4", letter="i4", prefix="i4")  # prefixes count from 1; 0 is none

_BUCKETS_PER_EDGE = 3


class Trie(NamedTuple):
    edges: Buffer
    weights: Buffer  # per prefix: its weight as an item, or 0
    used: Buffer  # one number: the prefixes so far

    @classmethod
    def empty(cls) -> "Trie":
        return cls(zeros(1, EDGE), zeros(1, "f8"), zeros(1, "i8"))

    def with_room(self, more: int) -> "Trie":
        needed = _BUCKETS_PER_EDGE * (int(self.used[0]) + more)
        if needed < len(self.edges):
            return self
        edges = zeros(1 << needed.bit_length(), EDGE)
        weights = with_room(self.weights, len(edges) // _BUCKETS_PER_EDGE + 1, len(self.weights))
        _copy_edges(self, larger := Trie(edges, weights, self.used))
        return larger

    def items(self, letters: list[str]) -> dict[tuple[int, str], float]:
        """The weight of each key and form."""
        edges, weights = self.edges[self.edges["prefix"] > 0], self.weights[:].tolist()
        prefixes: dict[int, tuple[int, str]] = {}
        for parent, letter, prefix in edges[np.argsort(edges["prefix"])].tolist():
            key, form = prefixes[parent] if parent > 0 else (~parent, "")
            prefixes[prefix] = key, form + letters[letter]
        return {item: weights[prefix] for prefix, item in prefixes.items() if weights[prefix]}


@inline
def has_room(trie: Trie, more: int) -> bool:
    return _BUCKETS_PER_EDGE * (trie.used[0] + more) < trie.edges.size


@inline
def edge_from(trie: Trie, parent: int, letter: int) -> Record:
    """The edge for `letter` after the prefix `parent`, or the vacant bucket where it belongs."""
    bucket = (np.int64(parent) * 0x2545F4914F6CDD1D + letter * 0x1E3779B97F4A7C15) >> 32
    while True:
        edge = trie.edges[bucket & (trie.edges.size - 1)]
        if edge.prefix == 0 or (edge.parent == parent and edge.letter == letter):
            return edge
        bucket += 1


@kernel
def item_of(trie: Trie, key: int, text: Buffer, start: int, end: int) -> int:
    """The prefix that is `text[start:end]`, which is added if it is new."""
    prefix = ~key
    for position in range(start, end):
        edge = edge_from(trie, prefix, text[position])
        if edge.prefix == 0:
            trie.used[0] += 1
            edge.parent, edge.letter, edge.prefix = prefix, text[position], trie.used[0]
        prefix = edge.prefix
    return prefix


@entry
def store_items(trie: Trie, keys: Buffer, text: Buffer, ends: Buffer, weights: Buffer) -> None:
    for number in range(keys.size):
        item = item_of(trie, keys[number], text, ends[number], ends[number + 1])
        trie.weights[item] = weights[number]


@entry
def _copy_edges(source: Trie, target: Trie) -> None:
    for bucket in range(source.edges.size):
        old = source.edges[bucket]
        if old.prefix:
            new = edge_from(target, old.parent, old.letter)
            new.parent, new.letter, new.prefix = old.parent, old.letter, old.prefix
