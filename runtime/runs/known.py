"""The analyses that a user already knows, and how they join a run's corpus.

A learner gets one corpus: the input, then the known lines that it lacks, with the known cuts in
`Corpus.gaps`. Output and scores are of the input alone, and scores leave its known lines out.
"""

import warnings
from collections.abc import Hashable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, FREE, REQUIRED, Corpus
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.ir.validation import require
from gramlet.runtime.runs import archives
from gramlet.runtime.runs.archives import Arrays


@dataclass(frozen=True, eq=False)
class Known:
    """Distinct lines, each with its right cuts, its meaning, or both. A *row* is one of them."""

    analyses: Corpus  # every line has gold, or none has
    files: tuple[str, ...]  # per row: where it was given

    @classmethod
    def of(cls, analyses: Corpus) -> Self:
        """From lines that may repeat."""
        lines = np.unique(analyses.gold.lines) if analyses.gold else analyses.filled()
        known = cls(analyses.take(lines), (analyses.name,) * len(lines))
        known._warn_of_contradiction()
        return known._distinct()

    def updated(self, later: Self) -> Self:
        """With the rows of `later`, which prevail. Earlier rows keep their numbers."""
        both = _joined(self.analyses, later.analyses)
        return replace(self, analyses=both, files=self.files + later.files)._distinct()

    def says_the_same(self, earlier: Self) -> bool:
        """Whether an update of `earlier` changed nothing."""
        one, other = self.analyses.gold, earlier.analyses.gold
        if one and other and not np.array_equal(one.starts, other.starts):
            return False
        return len(self) == len(earlier)

    def __len__(self) -> int:
        return len(self.analyses)

    def place(self, row: int) -> str:
        return f"{self.files[row]}:{self.analyses.numbers[row]}"

    def rows_of(self, corpus: Corpus) -> np.ndarray:
        """Per line of `corpus`, its row, or -1. Every occurrence of a known line is known."""
        return np.array([self._rows.get(key, -1) for key in _keys(corpus)], np.int64)

    def merged_into(self, corpus: Corpus) -> Corpus:
        """What a learner gets. It has no gold, and the lines of `corpus` keep their numbers."""
        absent = np.setdiff1d(np.arange(len(self)), self.rows_of(corpus))
        merged = replace(corpus, gold=None)
        if len(absent):
            merged = _joined(merged, self.analyses.take(absent))
        if not self.analyses.gold:
            return merged
        places = np.full(len(merged.text.codes) + 1, FREE, np.int8)
        own, rows = self._alignment(merged)
        places[own] = self.certain[rows]
        gaps = places[merged.positions(np.arange(len(merged)))]
        if merged.gaps is not None:
            gaps = np.where(gaps == FREE, merged.gaps, gaps)
        return replace(merged, gaps=gaps)

    def imposed_on(self, corpus: Corpus, values: np.ndarray) -> np.ndarray:
        """A value per code point of `corpus.text`, but on known lines 1 at each start, else 0."""
        if not self.analyses.gold:
            return values
        values, (own, rows) = values.copy(), self._alignment(corpus)
        values[own] = self.starts[rows]
        return values

    def gold_of_others(self, corpus: Corpus) -> Gold | None:
        """The gold of the lines that are not known."""
        if not (gold := corpus.gold):
            return None
        others = np.flatnonzero(self.rows_of(corpus)[gold.lines] < 0)
        return _chosen(corpus, others, gold.lines[others]) if len(others) else None

    @cached_property
    def starts(self) -> np.ndarray:
        """Per code point of `analyses.text`. Of alternatives, the first is the one given out."""
        assert self.analyses.gold
        firsts = np.flatnonzero(np.diff(self.analyses.gold.lines, prepend=-1))
        return _chosen(self.analyses, firsts, np.arange(len(self))).starts

    def arrays(self) -> Arrays:
        arrays = archives.corpus_arrays(self.analyses, np.arange(len(self)))
        return {**arrays, "files": archives.packed(self.files)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Self:
        files = archives.unpacked(arrays["files"], tuple[str, ...])
        analyses, _ = archives.corpus_from(arrays, files[-1])
        require(len(files) == len(analyses), "its files do not fit its lines")
        return cls(analyses, files)

    @cached_property
    def _rows(self) -> dict[Hashable, int]:
        """Of a line that repeats, the last."""
        return {key: row for row, key in enumerate(_keys(self.analyses))}

    @cached_property
    def certain(self) -> np.ndarray:
        """Per code point, what is known of a cut before it: nothing where alternatives differ."""
        text, gold = self.analyses.text, self.analyses.gold
        assert gold
        positions = np.arange(len(text.codes))[gather(text.offsets, gold.lines)[0]]
        for_it, against = (np.bincount(positions, side) > 0 for side in (gold.starts, ~gold.starts))
        is_free = text.starts | (for_it & against)
        return np.select([is_free, for_it], [FREE, REQUIRED], FORBIDDEN).astype(np.int8)

    def _alignment(self, corpus: Corpus) -> tuple[np.ndarray | slice, np.ndarray | slice]:
        """The code points of the known lines of `corpus`, and those of their rows."""
        rows = self.rows_of(corpus)
        lines = np.flatnonzero(rows >= 0)
        own, _ = gather(corpus.text.offsets, lines)
        return own, gather(self.analyses.text.offsets, rows[lines])[0]

    def _distinct(self) -> Self:
        """A line stands where it first stood, with the analysis that it was last given."""
        corpus, lasts = self.analyses, np.array(list(self._rows.values()))
        firsts = np.sort(np.unique(self.rows_of(corpus), return_index=True)[1])
        gold = None
        if corpus.gold:
            offsets = np.searchsorted(corpus.gold.lines, np.arange(len(corpus) + 1))
            chosen, counts = gather(offsets, lasts)
            lines = np.repeat(np.arange(len(lasts)), np.diff(counts))
            gold = _chosen(corpus, np.arange(offsets[-1])[chosen], lines)
        analyses = replace(corpus.take(firsts), gold=gold, numbers=corpus.numbers[lasts])
        return replace(self, analyses=analyses, files=tuple(self.files[row] for row in lasts))

    def _warn_of_contradiction(self) -> None:
        if not self.analyses.gold:
            return
        differs = self.imposed_on(self.analyses, self.starts) != self.starts
        if differs.any():
            row = int(np.searchsorted(self.analyses.text.offsets, differs.argmax(), "right")) - 1
            last = self.place(self.rows_of(self.analyses)[row])
            message = f"{self.place(row)} and {last} cut one line differently; the later one holds"
            warnings.warn(message, stacklevel=2)


def _keys(corpus: Corpus) -> list[Hashable]:
    """What makes two lines the same."""
    meanings = corpus.meanings or (None,) * len(corpus)
    return list(zip(corpus.text, meanings, strict=True))


def _chosen(corpus: Corpus, analyses: np.ndarray, lines: np.ndarray) -> Gold:
    """Some of the corpus's gold analyses, as those of `lines`."""
    assert corpus.gold
    _, offsets = gather(corpus.text.offsets, corpus.gold.lines)
    return Gold(lines, corpus.gold.starts[gather(offsets, analyses)[0]])


def _joined(first: Corpus, second: Corpus) -> Corpus:
    """The units of `first` keep their numbers. There is gold only if both have it."""
    alphabet = tuple(dict.fromkeys(first.alphabet + second.alphabet))
    numbers = {unit: number for number, unit in enumerate(alphabet)}
    renumbered = np.array([numbers[unit] for unit in second.alphabet], np.int32)[second.units]
    gold = gaps = None
    if first.gold and second.gold:
        lines = np.append(first.gold.lines, second.gold.lines + len(first))
        gold = Gold(lines, np.append(first.gold.starts, second.gold.starts))
    if first.gaps is not None or second.gaps is not None:
        gaps = np.concatenate([_gaps(first), _gaps(second)])
    return replace(
        first,
        alphabet=alphabet,
        units=np.append(first.units, renumbered),
        offsets=np.append(first.offsets, second.offsets[1:] + len(first.units)),
        numbers=np.append(first.numbers, second.numbers),
        gold=gold,
        gaps=gaps,
        meanings=first.meanings and first.meanings + (second.meanings or ()),
        tiers=first.tiers and first.tiers + (second.tiers or ((),) * len(second)),
    )


def _gaps(corpus: Corpus) -> np.ndarray:
    return np.full(len(corpus.units), FREE, np.int8) if corpus.gaps is None else corpus.gaps
