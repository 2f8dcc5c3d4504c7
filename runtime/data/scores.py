"""Token, type and boundary scores, and boundary precision and recall per word (BPR)."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from gramlet.runtime.data.segmentation import Segmentation, gather


@dataclass(frozen=True)
class Score:
    precision: float
    recall: float
    f: float

    @classmethod
    def of(cls, precision: float, recall: float) -> Self:
        total = precision + recall
        f = 2 * precision * recall / total if total else 0.0
        return cls(float(precision), float(recall), float(f))

    @classmethod
    def counted(cls, correct: int, predicted: int, gold: int) -> Self:
        """Finding nothing is perfect if there is nothing to find, and otherwise scores 0."""
        if not predicted and not gold:
            return cls.of(1, 1)
        return cls.of(correct / max(predicted, 1), correct / max(gold, 1))


@dataclass(frozen=True, eq=False)
class Gold:
    """Right ways to cut some lines of a text. A line may have several, the main one first."""

    lines: np.ndarray  # per analysis, ascending; none is an empty line
    starts: np.ndarray  # per code point of the analyses, end to end

    @classmethod
    def of(cls, segmentation: Segmentation) -> Self:
        return cls(segmentation.filled(), segmentation.starts)


class Scorer:
    """Scores any number of ways to cut one text, each given as its `Segmentation.starts`."""

    def __init__(self, text: Segmentation, gold: Gold) -> None:
        self._text, self._gold = text, gold
        self._positions, self._offsets = gather(text.offsets, gold.lines)
        self._main = np.flatnonzero(np.diff(gold.lines, prepend=-1))
        self._main_positions, _ = gather(text.offsets, gold.lines[self._main])
        self._main_starts = gold.starts[gather(self._offsets, self._main)[0]]

    def scores(self, starts: np.ndarray) -> dict[str, Score]:
        return {
            "token": self.token(starts),
            "type": self.type(starts),
            "boundary": self.boundary(starts),
            "boundary_with_edges": self.boundary(starts, edges=True),
            "bpr": self.bpr(starts),
        }

    @cached_property
    def reference(self) -> Segmentation:
        """The lines that have gold, each cut by its main analysis."""
        return self._text.take(self._gold.lines[self._main]).cut_at(self._main_starts)

    def beside_reference(self, starts: np.ndarray) -> Segmentation:
        return self.reference.cut_at(starts[self._main_positions])

    def token(self, starts: np.ndarray) -> Score:
        predicted, gold = starts[self._main_positions], self._main_starts
        # A token is right if the two agree on its start and on the next cut that either makes.
        agreed = (predicted & gold).compress(predicted | gold)
        correct = _count(agreed[:-1] & agreed[1:]) + _count(agreed[-1:])
        return Score.counted(correct, _count(predicted), _count(gold))

    def type(self, starts: np.ndarray) -> Score:
        predicted, gold = set(self.beside_reference(starts).counts()), self._gold_types
        return Score.counted(len(predicted & gold), len(predicted), len(gold))

    def boundary(self, starts: np.ndarray, *, edges: bool = False) -> Score:
        predicted, gold = starts[self._main_positions], self._main_starts
        extra = len(self._main) if edges else -len(self._main)  # `starts` has one edge of each line
        correct, found, wanted = (_count(cuts) for cuts in (predicted & gold, predicted, gold))
        return Score.counted(correct + extra, found + extra, wanted + extra)

    def bpr(self, starts: np.ndarray) -> Score:
        """Each line's best precision and best recall over its analyses, averaged over lines."""
        predicted, gold = starts[self._positions], self._gold.starts
        correct = self._boundaries(predicted & gold)
        counted = np.diff(self._offsets)[self._main] >= 2

        def mean_best(totals: np.ndarray) -> float:
            shares = np.where(totals > 0, correct / np.maximum(totals, 1), 1.0)
            return np.maximum.reduceat(shares, self._main)[counted].mean() if counted.any() else 1

        return Score.of(mean_best(self._boundaries(predicted)), mean_best(self._boundaries(gold)))

    def _boundaries(self, starts: np.ndarray) -> np.ndarray:
        return np.add.reduceat(starts, self._offsets[:-1], dtype=np.int32) - 1

    @cached_property
    def _gold_types(self) -> set[str]:
        return set(self.reference.counts())


def _count(flags: np.ndarray) -> int:
    return int(np.count_nonzero(flags))
