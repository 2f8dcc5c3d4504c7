"""DiBS (Daland and Pierrehumbert 2011): how likely is a word edge between these two units?"""

from functools import cached_property
from itertools import pairwise
from typing import ClassVar, Self

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.baselines.learner import Baseline
from gramlet.runtime.learners.baselines.pairs import Pairs, numbered_as

_EVEN = 0.5  # the cut rate, where nothing says what it is


class Diphones(Baseline):
    """All its counts come from the known lines, if they have cuts. Otherwise they come from the
    corpus, and known lines are a list of words."""

    name, title = "dibs", "the dibs baseline"
    defaults: ClassVar = {
        **Baseline.defaults,
        **dict.fromkeys(["known", "variant", "cut_rate"]),
        "threshold": 0.5,
    }

    def prepared(self) -> Self:
        if self.variant == "gold" and not self._is_taught:
            raise GramletError("--variant gold counts cuts, so it needs --known lines with some")
        if self.variant == "lexical" and not self.known:
            raise GramletError("--variant lexical takes its words from --known")
        if self.variant == "gold" and self.options.cut_rate is not None:
            raise GramletError("--cut-rate is for --variant phrasal or lexical, and this is gold")
        return self

    def remarks(self) -> list[str]:
        rate = f", with a cut rate of {self._rate:.3g}" * (self.variant != "gold")
        return [f"Variant: {self.variant}{rate}"]

    @property
    def variant(self) -> str:
        usual = "gold" if self._is_taught else "lexical" if self.known else "phrasal"
        return self.options.variant or usual

    def cuts(self, corpus: Corpus, seed: int) -> np.ndarray:
        """A pair that it never heard inside an utterance is sure to be cut."""
        units = numbered_as(self.corpus.alphabet, corpus)
        return self._chances.of(np.roll(units, 1), units, 1.0)

    @cached_property
    def _chances(self) -> Pairs:
        text = self._teacher
        units, inside = numbered_as(self.corpus.alphabet, text), _inside(text)
        heard = self._counted(units, inside)
        firsts, seconds = heard.units()
        if self.variant == "gold":
            cut = self._counted(units, inside & self._known_cuts)
            return heard._replace(values=cut.of(firsts, seconds, 0) / heard.values)
        if self.variant == "lexical":
            edges = self._word_edges()
        else:
            edges = units[~inside], units[np.roll(~inside, -1)]
        begins, ends = (np.bincount(each, minlength=heard.size) / len(each) for each in edges)
        # By Bayes's rule, if a word's last unit says nothing of the next word's first.
        chances = ends[firsts] * self._rate * begins[seconds] / (heard.values / heard.values.sum())
        return heard._replace(values=chances.clip(max=1))

    def _counted(self, units: np.ndarray, seconds: np.ndarray) -> Pairs:
        return Pairs.counted(len(self.corpus.alphabet) + 1, units[:-1][seconds[1:]], units[seconds])

    def _word_edges(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and the last unit of each distinct known word."""
        assert self.known
        units = numbered_as(self.corpus.alphabet, self.known.analyses).tolist()
        bounds = [*np.flatnonzero(self._known_cuts).tolist(), len(units)]
        words = {tuple(units[start:end]) for start, end in pairwise(bounds)}
        return np.array([word[0] for word in words]), np.array([word[-1] for word in words])

    @property
    def _rate(self) -> float:
        if self.options.cut_rate is not None:
            return self.options.cut_rate
        return float(self._known_cuts[_inside(self._teacher)].mean()) if self._is_taught else _EVEN

    @property
    def _teacher(self) -> Corpus:
        return self.known.analyses if self.known and self._is_taught else self.corpus

    @property
    def _is_taught(self) -> bool:
        return self.known is not None and int(self._known_cuts.sum()) > len(self.known)

    @cached_property
    def _known_cuts(self) -> np.ndarray:
        """Per unit of the known lines, whether a word starts there."""
        assert self.known
        return self.known.starts[self.known.analyses.positions(np.arange(len(self.known)))]


def _inside(corpus: Corpus) -> np.ndarray:
    """Per unit, whether it is not the first of its line."""
    inside = np.ones(len(corpus.units), bool)
    inside[corpus.offsets[corpus.filled()]] = False
    return inside
