"""Token, type and boundary scores, and boundary precision and recall per word (BPR)."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from gramlet.runtime.data.segmentation import Segmentation, gather


@dataclass(frozen=True, eq=False)
class Score:
    """A figure that would be 0/0 is not a number: NaN here, and null in JSON."""

    precision: float
    recall: float
    f: float
    lines: int | None = None  # how many it covers, if it is of lines

    def __post_init__(self) -> None:
        for name in ("precision", "recall", "f"):
            value = getattr(self, name)
            object.__setattr__(self, name, math.nan if value is None else float(value))

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Score) and self.as_json() == other.as_json()

    def __hash__(self) -> int:
        return hash(tuple(self.as_json().values()))

    @classmethod
    def of(cls, precision: float, recall: float, lines: int | None = None) -> Self:
        total = precision + recall
        return cls(precision, recall, 2 * precision * recall / total if total else 0.0, lines)

    @classmethod
    def counted(cls, correct: int, predicted: int, gold: int, lines: int | None = None) -> Self:
        if predicted and gold:
            return cls.of(correct / predicted, correct / gold, lines)
        precision, recall, f = (
            0.0 if each else math.nan for each in (predicted, gold, predicted + gold)
        )
        return cls(precision, recall, f, lines)

    def as_json(self) -> dict[str, Any]:
        """What `Score(**...)` reads back."""
        given = {name: value for name, value in vars(self).items() if value is not None}
        return {name: number_or_none(value) for name, value in given.items()}


def number_or_none(value: float | None) -> float | None:
    return None if value is None or math.isnan(value) else value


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

    def scores(
        self, starts: np.ndarray, alternatives: Sequence[np.ndarray] = ()
    ) -> dict[str, Score]:
        """Only BPR looks at the `alternatives`, which are further ways to cut the text."""
        return {
            "token": self.token(starts),
            "type": self.type(starts),
            "boundary": self.boundary(starts),
            "boundary_with_edges": self.boundary(starts, edges=True),
            "bpr": self.bpr(starts, alternatives),
        }

    @cached_property
    def reference(self) -> Segmentation:
        """The lines that have gold, each cut by its main analysis."""
        return self._text.take(self._gold.lines[self._main]).cut_at(self._main_starts)

    @cached_property
    def gold_counts(self) -> Counter[str]:
        return self.reference.counts()

    def beside_reference(self, starts: np.ndarray) -> Segmentation:
        return self.reference.cut_at(starts[self._main_positions])

    def token(self, starts: np.ndarray) -> Score:
        predicted, gold = starts[self._main_positions], self._main_starts
        correct = _count(_right_tokens(predicted, gold))
        return Score.counted(correct, _count(predicted), _count(gold), len(self._main))

    def right_segments(self, starts: np.ndarray) -> np.ndarray:
        """For each segment of `beside_reference`, whether the gold has it there too."""
        predicted, gold = starts[self._main_positions], self._main_starts
        return _right_tokens(predicted, gold)[predicted[predicted | gold]]

    def type(self, starts: np.ndarray) -> Score:
        predicted, gold = set(self.beside_reference(starts).counts()), self.gold_counts.keys()
        return Score.counted(len(predicted & gold), len(predicted), len(gold), len(self._main))

    def boundary(self, starts: np.ndarray, *, edges: bool = False) -> Score:
        predicted, gold = starts[self._main_positions], self._main_starts
        lines = len(self._main)
        extra = lines if edges else -lines  # `starts` has one edge of each line
        correct, found, wanted = (_count(cuts) for cuts in (predicted & gold, predicted, gold))
        return Score.counted(correct + extra, found + extra, wanted + extra, lines)

    def bpr(self, starts: np.ndarray, alternatives: Sequence[np.ndarray] = ()) -> Score:
        """Each line's best precision and best recall over its analyses, averaged over lines."""
        precision, recall, lines = self._shares([starts, *alternatives]).sum(axis=1).tolist()
        if not lines:
            return Score(math.nan, math.nan, math.nan, 0)
        return Score.of(precision / lines, recall / lines, int(lines))

    def tallies(
        self, starts: np.ndarray, alternatives: Sequence[np.ndarray] = ()
    ) -> dict[str, np.ndarray]:
        """For each score that adds up over lines, a row a line: the numerator and denominator of
        precision, and those of recall."""
        predicted, gold = starts[self._main_positions], self._main_starts
        right = np.zeros_like(gold)
        right[predicted | gold] = _right_tokens(predicted, gold)
        tokens, shared, found, wanted = (
            np.add.reduceat(flags, self.reference.offsets[:-1], dtype=np.int32)
            for flags in (right, predicted & gold, predicted, gold)
        )
        cuts = np.column_stack([shared, found, shared, wanted])
        return {
            "token": np.column_stack([tokens, found, tokens, wanted]),
            "boundary": cuts - 1,
            "boundary_with_edges": cuts + 1,
            "bpr": self._shares([starts, *alternatives])[[0, 2, 1, 2]].T,
        }

    def adjusted_rand_index(self, starts: np.ndarray, units: np.ndarray) -> float:
        """Hubert and Arabie's, where a word is a cluster of the units that start in it.

        `units` is like `starts`, and true where each unit starts.
        """
        at = units[self._main_positions]
        predicted, gold = (
            np.cumsum(x)[at] for x in (starts[self._main_positions], self._main_starts)
        )
        both, found, wanted = (_pairs_in_runs(x) for x in (predicted + gold, predicted, gold))
        expected = found * wanted / max(math.comb(len(gold), 2), 1)
        most = (found + wanted) / 2
        return (both - expected) / (most - expected) if most > expected else math.nan

    def _shares(self, predictions: Sequence[np.ndarray]) -> np.ndarray:
        """Each line's precision and recall, and 1; or three zeros, if it has no gap to cut."""
        gold, best = self._gold.starts, np.zeros((3, len(self._main)))
        best[2] = 1
        for starts in predictions:
            predicted = starts[self._positions]
            correct = self._boundaries(predicted & gold)
            for row, totals in zip(best, map(self._boundaries, (predicted, gold)), strict=False):
                shares = np.where(totals > 0, correct / np.maximum(totals, 1), 1.0)
                np.maximum(row, np.maximum.reduceat(shares, self._main), out=row)
        return best * (np.diff(self._offsets)[self._main] >= 2)

    def _boundaries(self, starts: np.ndarray) -> np.ndarray:
        return np.add.reduceat(starts, self._offsets[:-1], dtype=np.int32) - 1


def _count(flags: np.ndarray) -> int:
    return int(np.count_nonzero(flags))


def _right_tokens(predicted: np.ndarray, gold: np.ndarray) -> np.ndarray:
    """At each cut that either makes: whether both make it, and the next one too."""
    agreed = (predicted & gold).compress(predicted | gold)
    return agreed & np.append(agreed[1:], True)


def _pairs_in_runs(labels: np.ndarray) -> int:
    """How many pairs share a label, of labels that ascend."""
    sizes = np.bincount(labels)
    return int((sizes * (sizes - 1) // 2).sum())
