"""Finds the choices that have a string: the spellings of rules, and the dishes.

A string is known by a 64-bit fingerprint, and a hash table chains the choices by it. Slots that are
always looked up together share a *namespace*, whose number seeds the fingerprint, so one look-up
finds a string for all of them and for no others.
"""

import numpy as np

from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.native.buffers import Buffer, clear, zeros
from gramlet.runtime.engine.native.jit import entry, inline

STRIDE = 6  # units; a look-up stops at a multiple of this if no known string goes on
_SPARSENESS = 6  # buckets per string, at least: most look-ups should end at an empty one


@inline
def empty_key(namespace: int) -> np.uint64:
    return np.uint64(namespace + 1) * np.uint64(0xD6E8FEB86659FD93)


@inline
def longer_key(key: np.uint64, unit: int) -> np.uint64:
    turned = (key << np.uint64(29)) | (key >> np.uint64(35))
    return (turned + np.uint64(unit)) * np.uint64(0x9E3779B97F4A7C15)


@inline
def key_of(namespace: int, text: Buffer, start: int, end: int) -> np.uint64:
    key = empty_key(namespace)
    for position in range(start, end):
        key = longer_key(key, text[position])
    return key


@inline
def bucket_of(buckets: Buffer, key: np.uint64) -> int:
    return int(np.int64(key >> np.uint64(36))) & (buckets.size - 1)


@inline
def register_string(
    counts: Counts, namespace: int, text: Buffer, start: int, end: int
) -> np.uint64:
    """Let look-ups in a namespace reach `text[start:end]`. Returns its key."""
    listed, key = counts.namespaces[namespace], empty_key(namespace)
    for position in range(start, end):
        if position > start and (position - start) % STRIDE == 0:
            counts.prefixes[bucket_of(counts.prefixes, key)] = True
        key = longer_key(key, text[position])
    listed.longest = max(listed.longest, end - start)
    listed.sieve |= np.uint64(1) << (key >> np.uint64(58))
    return key


@inline
def may_go_on(counts: Counts, key: np.uint64) -> bool:
    """False if no longer string begins with this one, whose length is a multiple of STRIDE."""
    return counts.prefixes[bucket_of(counts.prefixes, key)]


@inline
def sifted_bucket(buckets: Buffer, sieve: np.uint64, key: np.uint64) -> int:
    """The bucket of `key`, or bucket 0 if the sieve rules it out. That
    saves a cache miss in most look-ups in a small namespace, and CCG has thousands of those."""
    return bucket_of(buckets, key) & -int(np.int64(sieve >> (key >> np.uint64(58))) & 1)


@inline
def known_choice(counts: Counts, slot: int, key: np.uint64) -> int:
    """The choice of `slot` for a string, or 0."""
    choice = counts.buckets[bucket_of(counts.buckets, key)]
    while choice and (counts.choices[choice].slot != slot or counts.choices[choice].key != key):
        choice = counts.choices[choice].next
    return choice


@entry
def choice_for(slots: Buffer, counts: Counts, slot: int, units: Buffer) -> int:
    """`known_choice`, for Python."""
    return known_choice(counts, slot, key_of(slots[slot].namespace, units, 0, units.size))


@inline
def find_choice(counts: Counts, slots: Buffer, slot: int, start: int, end: int) -> int:
    """The spelling or dish of `slot` for `text[start:end]`; an unknown dish is added, empty."""
    namespace = slots[slot].namespace
    key = key_of(namespace, counts.text, start, end)
    choice = known_choice(counts, slot, key)
    if choice == 0:
        choice = counts.use[0].choices
        counts.use[0].choices += 1
        dish = counts.choices[choice]
        dish.count = dish.prior = 0
        dish.first_place = dish.places = dish.room = 0
        dish.urn, dish.slot, dish.key = slots[slot].urn, slot, key
        _link(counts, choice)
        register_string(counts, namespace, counts.text, start, end)
    return choice


@inline
def _link(counts: Counts, choice: int) -> None:
    bucket = bucket_of(counts.buckets, counts.choices[choice].key)
    counts.choices[choice].next, counts.buckets[bucket] = counts.buckets[bucket], choice


def rehashed(counts: Counts, strings: int) -> Counts:
    """`counts`, with a hash table fit for so many strings."""
    size = 1 << (_SPARSENESS * strings).bit_length()
    if not size <= len(counts.buckets) <= 2 * size:
        counts = counts._replace(buckets=zeros(size, "i4"))
    _link_all(counts)
    return counts


@entry
def _link_all(counts: Counts) -> None:
    clear(counts.buckets, 0, counts.buckets.size)
    for choice in range(counts.use[0].choices):
        if counts.choices[choice].key:
            _link(counts, choice)
