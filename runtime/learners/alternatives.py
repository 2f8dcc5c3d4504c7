"""The N most probable segmentations of a line. Many trees may give one, so it is no k-best search.

Candidates are listed as if the gaps were independent, and the model says exactly how probable each
is. What they leave over of each gap's probability guides the next round, and bounds all that are
still unlisted: the search ends when none of those can be among the best.
"""

import heapq
from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, REQUIRED, Corpus
from gramlet.runtime.data.segmentation import text_of
from gramlet.runtime.files.tsv import format_rows

Weigh = Callable[[Corpus], np.ndarray | None]  # as `Segmenter.chances_of_cuts`

_ROUNDS = 12  # so a long and doubtful line gets the best of some hundreds of candidates
_NEGLIGIBLE = 1e-9  # a gap's probability is known no better than this
_UNITS_WEIGHED = 500_000  # at a time


class Alternative(NamedTuple):
    segments: list[str]
    probability: float


def best_segmentations(
    corpus: Corpus, shares: np.ndarray, count: int, weigh: Weigh, given: np.ndarray | None
) -> list[list[Alternative]]:
    """Per line, best first. `shares` has, per code point, the probability of a start there.

    Lines that are `given` have only the cuts in `shares`. One with no analysis is whole, at
    probability 0.
    """
    text, found = corpus.text, []
    gaps = np.setdiff1d(corpus.positions(np.arange(len(corpus))), text.offsets)
    firsts = np.searchsorted(gaps, text.offsets)
    groups = np.flatnonzero(np.diff(corpus.offsets[:-1] * count // _UNITS_WEIGHED, prepend=-1))
    for group in map(range, groups, [*groups[1:], len(corpus)]):
        searches = [
            _Search(line, corpus, gaps[firsts[line] : firsts[line + 1]], shares) for line in group
        ]
        open_ones = [search for search in searches if search.total]
        if given is not None:
            _search([x for x in open_ones if given[x.line]], corpus, 1, lambda _: None)
            open_ones = [search for search in open_ones if not given[search.line]]
        _search(open_ones, corpus, count, weigh)
        found += [search.best(count) for search in searches]
    return found


def listed(lines: list[list[Alternative]], separator: str | None) -> str:
    """What `gramlet segment -n` prints."""
    join = (" " if separator is None else separator).join
    return "".join(
        format_rows((join(segments), f"{chance:.6g}") for segments, chance in line) + "\n"
        for line in lines
    )


class _Search:
    """One line's candidates. Each is a flag for every gap, as bytes."""

    def __init__(self, line: int, corpus: Corpus, gaps: np.ndarray, shares: np.ndarray) -> None:
        start, end = corpus.text.offsets[line : line + 2]
        self.line, self.text = line, text_of(corpus.text.codes[start:end])
        self.places, self.shares = gaps - start, shares[gaps]
        self.total = float(shares[start]) if start < end else 0.0  # of the voters with an analysis
        self.weighed: dict[bytes, float] = {}
        self._left = np.array(
            [self.total - self.shares, self.shares]
        )  # for no cut and a cut, by gap

    def candidates(self, count: int) -> np.ndarray:
        """A row for each."""
        listed = _likeliest(*np.log(self._left.clip(_NEGLIGIBLE)))
        new = list(islice((each for each in listed if each not in self.weighed), count))
        return np.frombuffer(b"".join(new), bool).reshape(len(new), len(self.places))

    def note(self, candidates: np.ndarray, probabilities: np.ndarray) -> None:
        self.weighed.update(zip(map(bytes, candidates), probabilities.tolist(), strict=True))
        self._left -= [probabilities @ ~candidates, probabilities @ candidates]

    def is_settled(self, count: int) -> bool:
        if len(self.weighed) == 2 ** len(self.places):
            return True
        best = heapq.nlargest(count, self.weighed.values())
        return bool(self._left.max(axis=0).min() <= max(best[-1], _NEGLIGIBLE))

    def best(self, count: int) -> list[Alternative]:
        ranked = heapq.nlargest(count, self.weighed.items(), key=lambda pair: pair[1])
        found = [
            Alternative(self._cut(flags), min(p / self.total, 1.0)) for flags, p in ranked if p > 0
        ]
        return found or [Alternative([self.text], 0.0)] * bool(self.text)

    def _cut(self, flags: bytes) -> list[str]:
        places = self.places[np.frombuffer(flags, bool)].tolist()
        return [self.text[start:end] for start, end in pairwise([0, *places, len(self.text)])]


def _search(searches: list[_Search], corpus: Corpus, count: int, weigh: Weigh) -> None:
    for done in range(_ROUNDS):
        if not searches:
            return
        candidates = [search.candidates(count + 2 * done + 1) for search in searches]
        if (probabilities := weigh(_constrained(corpus, searches, candidates))) is None:
            for search, rows in zip(searches, candidates, strict=True):
                search.note(rows, np.where(rows, search.shares, 1 - search.shares).prod(axis=1))
            return
        parts = np.split(probabilities, np.cumsum([len(rows) for rows in candidates])[:-1])
        for search, rows, part in zip(searches, candidates, parts, strict=True):
            search.note(rows, part)
        searches = [search for search in searches if not search.is_settled(count)]


def _constrained(corpus: Corpus, searches: list[_Search], candidates: list[np.ndarray]) -> Corpus:
    """A copy of a line for each of its candidates, with that one's cuts."""
    lines = np.repeat([search.line for search in searches], [len(rows) for rows in candidates])
    copies = replace(corpus, gold=None).take(lines)
    positions = copies.positions(np.arange(len(copies)))
    known = np.full(len(copies.text.codes) + 1, REQUIRED, np.int8)
    is_gap = np.zeros(len(known), bool)
    is_gap[positions], is_gap[copies.text.offsets] = True, False
    flags = np.concatenate([rows.ravel() for rows in candidates])
    known[is_gap] = np.where(flags, REQUIRED, FORBIDDEN)
    return replace(copies, gaps=known[positions], numbers=lines)


def _likeliest(log_no: np.ndarray, log_yes: np.ndarray) -> Iterator[bytes]:
    """Every choice of independent flags, the most probable first."""
    best, costs = (log_yes > log_no).tobytes(), np.abs(log_yes - log_no)
    yield best
    order = np.argsort(costs, kind="stable")
    gaps, prices = order.tolist(), costs[order].tolist()
    # A set of flips leads to two dearer ones: with the next flip added, or in place of its last.
    waiting: list[tuple[float, tuple[int, ...]]] = [(prices[0], (0,))] if gaps else []
    while waiting:
        cost, flips = heapq.heappop(waiting)
        flags = bytearray(best)
        for flip in flips:
            flags[gaps[flip]] ^= 1
        yield bytes(flags)
        if (following := flips[-1] + 1) < len(gaps):
            dearer = cost + prices[following]
            heapq.heappush(waiting, (dearer, (*flips, following)))
            heapq.heappush(waiting, (dearer - prices[flips[-1]], (*flips[:-1], following)))
