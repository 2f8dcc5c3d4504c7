"""Cuts where one unit predicts its neighbour badly: transitional probabilities."""

import math
from functools import cached_property
from typing import ClassVar

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.learners.baselines.learner import Baseline
from gramlet.runtime.learners.baselines.pairs import Pairs, numbered_as


class Transitions(Baseline):
    """The pause between two utterances counts as a unit."""

    name, title = "tp", "the tp baseline"
    defaults: ClassVar = {**Baseline.defaults, "measure": "forward", "cutoff": "relative"}

    def cuts(self, corpus: Corpus, seed: int) -> np.ndarray:
        return self._dips(self._stream(corpus))

    def own_cuts(self) -> np.ndarray:
        # No pause is heard at the corpus's two ends, so its outermost gaps lack a neighbour.
        return self._dips(self._own_stream, bare_ends=True)

    def _dips(self, stream: np.ndarray, *, bare_ends: bool = False) -> np.ndarray:
        never_heard = -math.inf if self.options.measure == "mutual" else 0.0
        bonds = self._strengths.of(stream[:-1], stream[1:], never_heard)
        if self.options.cutoff == "absolute":
            values = self._strengths.values.tolist()
            weak = bonds[:-1] <= math.fsum(values) / max(len(values), 1)
        else:
            if bare_ends:
                bonds[[0, -1]] = -math.inf
            weak = bonds[:-1] < bonds[1:]
            weak[1:] &= bonds[1:-1] < bonds[:-2]
        return weak[stream[1:-1] != self._pause]

    @cached_property
    def _strengths(self) -> Pairs:
        stream = self._own_stream[1:-1]
        pairs = Pairs.counted(self._pause + 1, stream[:-1], stream[1:])
        counts = np.bincount(stream)
        first, second = (counts[units] for units in pairs.units())
        if self.options.measure == "mutual":
            return pairs._replace(values=np.log2(pairs.values / (first * second)))
        given = first if self.options.measure == "forward" else second
        return pairs._replace(values=pairs.values / given)

    @cached_property
    def _own_stream(self) -> np.ndarray:
        return self._stream(self.corpus)

    def _stream(self, corpus: Corpus) -> np.ndarray:
        """The units, with a pause before each utterance and after the last."""
        places = np.append(corpus.offsets[corpus.filled()], len(corpus.units))
        return np.insert(numbered_as(self.corpus.alphabet, corpus), places, self._pause)

    @property
    def _pause(self) -> int:
        return len(self.corpus.alphabet) + 1  # after the number that unseen units share
