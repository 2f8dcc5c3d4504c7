"""A burn-in move that shifts one boundary in every use of an affix at once.

Resampling a word at a time cannot get from `-in-e` to `-i-ne`: the first word to go pays for a new
item, and the gain comes only when hundreds have followed. This search tries the whole step, and
takes it if the lexicon and the words are then cheaper to describe. It is greedy, so it has no place
after the burn-in.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator

import numpy as np

from gramlet.runtime.learners.ccg.sampling.corpus import Sample, SignCorpus

# In nats. An item costs the same whatever its length: if letters had their price, any ending that
# helps to predict a suffix's form (as a last vowel does under harmony) would move into the suffix.
ITEM_COST = 20.0
CONTEXT_COST = 3.0  # of an item's first use with some category

_ROUNDS = 20


def shifted(
    corpus: SignCorpus, sample: Sample, is_affix: np.ndarray, stop: Callable[[], bool]
) -> Sample | None:
    """`sample` after all the shifts that pay, or None if none does. `is_affix` is per symbol."""
    search = _Search(corpus, sample, is_affix)
    for _ in range(_ROUNDS):
        if stop() or not sum(search.improve(step) for step in (-1, 1)):
            break
    starts = np.array(search.starts[:-1])
    return None if np.array_equal(starts, sample.starts) else sample._replace(starts=starts)


class _Search:
    """Boundary `m` is the start of morph `m`."""

    def __init__(self, corpus: SignCorpus, sample: Sample, is_affix: np.ndarray) -> None:
        self._text = "".join(map(chr, corpus.letters.tolist()))
        self._may_start = [*corpus.may_start.tolist(), True]
        self.starts = [*sample.starts.tolist(), len(self._text)]
        self._leaves, self._signs = sample.leaves.tolist(), corpus.sign_of[sample.leaves].tolist()
        self._affixes = is_affix[sample.leaves].tolist()
        self._sign_of = corpus.sign_of.tolist()
        fixed = np.r_[corpus.word_starts, corpus.walls]
        self._inner = np.flatnonzero(~np.isin(sample.starts, fixed)).tolist()
        forms = list(map(self._form, range(len(self._leaves))))
        self._uses = Counter(zip(self._leaves, forms, strict=True))
        self._items = Counter(zip(self._signs, forms, strict=True))
        self._items.update((sign, "".join(map(chr, letters))) for sign, letters in corpus.known)

    def improve(self, step: int) -> int:
        """Try each group of boundaries in one direction, the most promising first."""
        gains = [(self._gain(self._targets(group, step)), group) for group in self._groups(step)]
        taken, moved = 0, set[int]()
        for _, group in sorted((pair for pair in gains if pair[0] > 1e-6), reverse=True):
            targets = self._targets(group, step)
            if moved.isdisjoint(group) and self._gain(targets) > 1e-6:
                self._move(targets)
                moved.update(group)
                taken += 1
        return taken

    def _form(self, morph: int) -> str:
        return self._text[self.starts[morph] : self.starts[morph + 1]]

    def _groups(self, step: int) -> set[tuple[int, ...]]:
        """Boundaries on one side of an affix: all, those of one form, or those of one letter."""
        groups: dict[Hashable, list[int]] = defaultdict(list)
        for boundary in self._inner:
            letter = self._text[self.starts[boundary] - (step < 0)]
            for side in (0, 1):
                if self._affixes[morph := boundary - side]:
                    sign, leaf, form = self._signs[morph], self._leaves[morph], self._form(morph)
                    for key in ((sign,), (sign, form), (~leaf, form), (sign, letter, 0)):
                        groups[side, key].append(boundary)
        return set(map(tuple, groups.values()))

    def _targets(self, group: tuple[int, ...], step: int) -> dict[int, int]:
        """Where each boundary would go: to the next place that is allowed and empties no morph."""
        targets: dict[int, int] = {}
        for boundary in group:
            place = self.starts[boundary] + step
            while not self._may_start[place]:
                place += step
            if self.starts[boundary - 1] < place < self.starts[boundary + 1]:
                targets[boundary] = place
        return targets

    def _changes(self, targets: dict[int, int]) -> tuple[Counter, Counter]:
        """In the counts of forms by leaf, and by sign."""
        text, starts, leaves = self._text, self.starts, self._leaves
        morphs = {*targets, *(boundary - 1 for boundary in targets)}
        uses = Counter(
            (leaves[m], text[targets.get(m, starts[m]) : targets.get(m + 1, starts[m + 1])])
            for m in morphs
        )
        uses.subtract(Counter((leaves[m], text[starts[m] : starts[m + 1]]) for m in morphs))
        items: Counter = Counter()
        for (leaf, form), change in uses.items():
            items[self._sign_of[leaf], form] += change
        return uses, items

    def _gain(self, targets: dict[int, int]) -> float:
        uses, items = self._changes(targets)
        seating = sum(_seating(new) - _seating(old) for old, new in _moves(self._uses, uses))
        saved = sum(bool(old) - bool(new) for old, new in _moves(self._items, items))
        return seating + ITEM_COST * saved

    def _move(self, targets: dict[int, int]) -> None:
        uses, items = self._changes(targets)
        self._uses.update(uses)
        self._items.update(items)
        for boundary, place in targets.items():
            self.starts[boundary] = place


def _moves(counts: Counter, changes: Counter) -> Iterator[tuple[int, int]]:
    for key, change in changes.items():
        before = counts.get(key, 0)
        yield before, before + change


def _seating(customers: int) -> float:
    """The log probability of so many at one table of a Chinese restaurant, up to a constant."""
    return math.lgamma(customers) - CONTEXT_COST if customers else 0.0
