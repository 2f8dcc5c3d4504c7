"""The cuts of the examples against their gold morphemes."""

from collections.abc import Sequence

import numpy as np

from gramlet.runtime.data.examples import Cuts, Examples
from gramlet.runtime.data.scores import Gold, Score, Scorer
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.learners.ccg.weighing.weigher import Parse
from gramlet.runtime.runs.job import TRACED_SCORES


def cuts_of(parse: Parse, length: int) -> Cuts:
    """A word without a parse stays whole."""
    return (0, *(morph.end for morph in parse[:-1]), length)


class CutScorer:
    """Over the examples that have gold. `order` gives each example's place among the parses."""

    def __init__(self, examples: Examples, order: np.ndarray) -> None:
        numbers = examples.with_gold()
        self._rows, self._order = [examples.rows[n] for n in numbers], order[numbers].tolist()
        self._gold = Segmentation.of(
            [" ".join(row.pieces(row.morphemes or ())) for row in self._rows]
        )
        self._scorer = Scorer(self._gold, Gold.of(self._gold))

    def scores(self, parses: Sequence[Parse]) -> dict[str, Score]:
        """Those of any segmentation, and `word`: the share of words that are cut exactly right."""
        starts = self._starts(parses)
        wrong = np.logical_or.reduceat(starts != self._gold.starts, self._gold.offsets[:-1])
        right = 1 - float(wrong.mean())
        return {"word": Score.of(right, right), **self._scorer.scores(starts)}

    def traced(self, parses: Sequence[Parse]) -> dict[str, float]:
        starts = self._starts(parses)
        return {name: getattr(self._scorer, name)(starts).f for name in TRACED_SCORES}

    def _starts(self, parses: Sequence[Parse]) -> np.ndarray:
        lines = {
            place: " ".join(row.pieces(cuts_of(parses[place], len(row.letters))))
            for place, row in dict(zip(self._order, self._rows, strict=True)).items()
        }
        return Segmentation.of([lines[place] for place in self._order]).starts
