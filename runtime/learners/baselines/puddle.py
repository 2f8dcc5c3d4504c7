"""PUDDLE (Monaghan and Christiansen 2010): remember utterances, and find them inside later ones.

A remembered word is cut out only if the units before it have ended some word, and those after it
have begun one. What stands before it becomes a word too, and what follows is searched in turn.
"""

from functools import cached_property
from itertools import pairwise
from typing import ClassVar, NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.engine.native.buffers import Buffer, buffer, record, zeros
from gramlet.runtime.engine.native.jit import entry, kernel
from gramlet.runtime.learners.baselines.learner import Baseline

# One trie of code points holds the words, and the strings that have begun or ended one. It is a
# hash table: a node is a slot, and its key is made of its parent and its code point.
_NODE = record(key="i8", count="i4", begins="?", ends="?")
_ABSENT, _ROOT = 0, 1  # slots that no key takes
_CODE_POINTS = 1 << 21
_MIXER = 0x2545F4914F6CDD1D


class _Memory(NamedTuple):
    nodes: Buffer  # a power of two of them
    room: Buffer  # one number: how many more may be added
    window: int
    by_frequency: bool


class _Text(NamedTuple):
    codes: Buffer
    bounds: Buffer  # unit u is codes[bounds[u] : bounds[u + 1]]
    offsets: Buffer  # per line, into the units
    cuts: Buffer  # per unit: whether a word starts there. This is the output


class Puddle(Baseline):
    """It does badly on the first lines that it hears. So the corpus is parted into `rotations`
    blocks, and each is cut by a pass that begins just after it and goes round."""

    name, title = "puddle", "the puddle baseline"
    defaults: ClassVar = {**Baseline.defaults, "window": 2, "by_frequency": None, "rotations": 5}
    cuts_repeats_alike = False

    def cuts(self, corpus: Corpus, seed: int) -> np.ndarray:
        text = _text_of(corpus)
        _hear(self._memory, text, buffer(corpus.filled(), np.int64), False)
        return text.cuts[:]

    def own_cuts(self) -> np.ndarray:
        lines, offsets = self.lines, self.corpus.offsets
        blocks = min(self.options.rotations or 1, len(lines))
        cuts = np.zeros(len(self.corpus.units), bool)
        for first, end in pairwise([*(len(lines) // blocks * np.arange(blocks)), len(lines)]):
            block = slice(offsets[lines[first]], offsets[lines[end - 1] + 1])
            cuts[block] = self._pass_over(np.roll(lines, -end))[1][block]
        return cuts

    @cached_property
    def _memory(self) -> _Memory:
        return self._pass_over(self.lines)[0]

    def _pass_over(self, lines: np.ndarray) -> tuple[_Memory, np.ndarray]:
        slots = 1 << min(len(self.corpus.text.codes).bit_length(), 20)
        while True:
            room = buffer([slots * 3 // 4 - _ROOT], np.int64)
            how = min(self.options.window or 1, len(self.corpus.units)), self.options.by_frequency
            memory, text = _Memory(zeros(slots, _NODE), room, *how), _text_of(self.corpus)
            if _hear(memory, text, buffer(lines, np.int64), True):
                return memory, text.cuts[:]
            slots *= 4


def _text_of(corpus: Corpus) -> _Text:
    codes = corpus.text.codes
    bounds = np.append(corpus.positions(corpus.filled()), len(codes))
    return _Text(
        buffer(codes, np.int32),
        buffer(bounds, np.int64),
        buffer(corpus.offsets, np.int64),
        zeros(len(corpus.units), bool),
    )


@entry
def _hear(memory: _Memory, text: _Text, lines: Buffer, learning: bool) -> bool:
    """Cut the lines in turn. Returns false if the memory is too small."""
    for turn in range(lines.size):
        start, end = text.offsets[lines[turn]], text.offsets[lines[turn] + 1]
        while start < end:
            first, last = _match(memory, text, start, end)
            text.cuts[start] = text.cuts[first] = True
            if learning:
                if first > start:
                    _remember(memory, text, start, first, start, end)
                _remember(memory, text, first, last, start, end)
            start = last
        if memory.room[0] <= 0:
            return False
    return True


@kernel
def _match(memory: _Memory, text: _Text, start: int, end: int) -> tuple[int, int]:
    """Of the words that may be cut out, the leftmost and then the shortest; or else the whole.

    A word that reaches the end never matches, as nothing begins after it.
    """
    nodes = memory.nodes
    for first in range(start, end):
        before = _window_start(memory, first, start, end)
        if first > start and not nodes[_node(memory, text, _ROOT, before, first, False)].ends:
            continue
        node, last = _ROOT, first
        while node != _ABSENT and last < end:
            node, last = _node(memory, text, node, last, last + 1, False), last + 1
            if nodes[node].count:
                if memory.by_frequency:
                    node, last = _commonest(memory, text, node, last, end)
                after = min(last + memory.window, end)
                if nodes[_node(memory, text, _ROOT, last, after, False)].begins:
                    return first, last
    return start, end


@kernel
def _commonest(memory: _Memory, text: _Text, node: int, last: int, end: int) -> tuple[int, int]:
    """Of a word and those that go on from it here, the most frequent; in a tie, the longest."""
    best, best_last = node, last
    while node != _ABSENT and last < end:
        node, last = _node(memory, text, node, last, last + 1, False), last + 1
        if memory.nodes[node].count >= memory.nodes[best].count:
            best, best_last = node, last
    return best, best_last


@kernel
def _remember(memory: _Memory, text: _Text, first: int, last: int, start: int, end: int) -> None:
    """The word from `first` to `last`, which was found between `start` and `end`."""
    nodes = memory.nodes
    nodes[_node(memory, text, _ROOT, first, last, True)].count += 1
    if last - first > 1:
        after, before = min(first + memory.window, end), _window_start(memory, last, start, end)
        nodes[_node(memory, text, _ROOT, first, after, True)].begins = True
        nodes[_node(memory, text, _ROOT, before, last, True)].ends = True


@kernel
def _window_start(memory: _Memory, place: int, start: int, end: int) -> int:
    """As in wordseg, a window that would reach back past `start` is counted from `end`, which
    mostly leaves it empty."""
    first = place - memory.window
    return first if first >= start else min(max(first + end - start, start), place)


@kernel
def _node(memory: _Memory, text: _Text, node: int, first: int, last: int, adding: bool) -> int:
    """Go down from `node` by the units from `first` to `last`."""
    nodes = memory.nodes
    for position in range(text.bounds[first], text.bounds[last]):
        key = node * _CODE_POINTS + text.codes[position]
        node = max((key * _MIXER >> 32) & (nodes.size - 1), _ROOT + 1)
        while nodes[node].key != key and nodes[node].key:
            node = max((node + 1) & (nodes.size - 1), _ROOT + 1)
        if not nodes[node].key:
            if not adding or memory.room[0] <= 0:
                return _ABSENT
            nodes[node].key = key
            memory.room[0] -= 1
    return node
