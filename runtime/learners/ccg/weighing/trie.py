"""The forms of a lexicon, as tries in one hash table. The trie of key k has the root `~k`."""

from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.native.buffers import Buffer, Record, record, with_room, zeros
from gramlet.runtime.engine.native.jit import entry, inline, kernel

ARC = record(parent="i4", letter="i4", prefix="i4")  # prefixes count from 1; 0 is none

_BUCKETS_PER_ARC = 3


class Trie(NamedTuple):
    arcs: Buffer
    weights: Buffer  # per prefix: its weight as a morpheme, or 0
    used: Buffer  # one number: the prefixes so far

    @classmethod
    def empty(cls) -> "Trie":
        return cls(zeros(1, ARC), zeros(1, "f8"), zeros(1, "i8"))

    def with_room(self, more: int) -> "Trie":
        needed = _BUCKETS_PER_ARC * (int(self.used[0]) + more)
        if needed < len(self.arcs):
            return self
        arcs = zeros(1 << needed.bit_length(), ARC)
        weights = with_room(self.weights, len(arcs) // _BUCKETS_PER_ARC + 1, len(self.weights))
        _copy_arcs(self, larger := Trie(arcs, weights, self.used))
        return larger

    def items(self, letters: list[str]) -> dict[tuple[int, str], float]:
        """The weight of each key and form."""
        arcs, weights = self.arcs[self.arcs["prefix"] > 0], self.weights[:].tolist()
        prefixes: dict[int, tuple[int, str]] = {}
        for parent, letter, prefix in arcs[np.argsort(arcs["prefix"])].tolist():
            key, form = prefixes[parent] if parent > 0 else (~parent, "")
            prefixes[prefix] = key, form + letters[letter]
        return {
            morpheme: weights[prefix] for prefix, morpheme in prefixes.items() if weights[prefix]
        }


@inline
def has_room(trie: Trie, more: int) -> bool:
    return _BUCKETS_PER_ARC * (trie.used[0] + more) < trie.arcs.size


@inline
def arc_from(trie: Trie, parent: int, letter: int) -> Record:
    """The arc for `letter` after the prefix `parent`, or the vacant bucket where it belongs."""
    bucket = (np.int64(parent) * 0x2545F4914F6CDD1D + letter * 0x1E3779B97F4A7C15) >> 32
    while True:
        arc = trie.arcs[bucket & (trie.arcs.size - 1)]
        if arc.prefix == 0 or (arc.parent == parent and arc.letter == letter):
            return arc
        bucket += 1


@kernel
def extended(trie: Trie, prefix: int, letter: int) -> int:
    """The prefix that is one letter longer, which is added if it is new."""
    arc = arc_from(trie, prefix, letter)
    if arc.prefix == 0:
        trie.used[0] += 1
        arc.parent, arc.letter, arc.prefix = prefix, letter, trie.used[0]
    return arc.prefix


@entry
def store_morphemes(trie: Trie, keys: Buffer, text: Buffer, ends: Buffer, weights: Buffer) -> None:
    for number in range(keys.size):
        prefix = ~keys[number]
        for place in range(ends[number], ends[number + 1]):
            prefix = extended(trie, prefix, text[place])
        trie.weights[prefix] = weights[number]


@entry
def _copy_arcs(source: Trie, target: Trie) -> None:
    for bucket in range(source.arcs.size):
        old = source.arcs[bucket]
        if old.prefix:
            new = arc_from(target, old.parent, old.letter)
            new.parent, new.letter, new.prefix = old.parent, old.letter, old.prefix
