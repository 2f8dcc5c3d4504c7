"""What the baselines share. Each says only where it would cut."""

from abc import abstractmethod
from collections.abc import Iterable
from functools import cached_property
from pathlib import Path
from typing import Any, ClassVar, cast

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.reader import corpus_of, read_analyses
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import open_source
from gramlet.runtime.files.tsv import write_table
from gramlet.runtime.learners.segmenter import Segmenter
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Learner, Stop
from gramlet.runtime.runs.model import Exhibit
from gramlet.runtime.runs.options import Options
from gramlet.runtime.runs.step import Checkpoint
from gramlet.runtime.schema import options_of


class Baseline(Learner[None]):
    """What it learns is counted again from the stored corpus, which is as quick as reading it."""

    defaults: ClassVar[dict[str, Any]] = dict.fromkeys([*options_of(Reading), "gold"])
    cuts_repeats_alike: ClassVar[bool] = True  # so the run's cuts of a line hold for new text too

    @abstractmethod
    def cuts(self, corpus: Corpus, seed: int) -> np.ndarray:
        """Per unit of new text, whether a cut falls before it, or how likely that is."""

    def own_cuts(self) -> np.ndarray:
        """As `cuts`, for the corpus that it learns from."""
        return self.cuts(self.corpus, self.schedule.seed)

    @classmethod
    def read(cls, grammar: None, source: Any, options: Options) -> tuple[Corpus, Reading]:
        opened = open_source(source, Reading.among(vars(options)))
        return corpus_of(opened, None, options.gold), opened.reading

    @classmethod
    def read_analyses(cls, grammar: None, source: Any, options: Options, like: Corpus) -> Corpus:
        return read_analyses(source, like.cutting, Reading.among(vars(options)), like)

    @cached_property
    def shares(self) -> np.ndarray:
        return by_code_point(self.corpus, self.own_cuts())

    def init(self, chain: int, stop: Stop) -> None:
        return None

    def step(self, state: None, sweep: int, stop: Stop) -> tuple[None, None]:
        _ = self.shares
        return None, None

    def starts(self, state: None) -> np.ndarray:
        return self.shares > (0.5 if self.options.threshold is None else self.options.threshold)

    def store(self, state: None) -> Arrays:
        return {}

    def restore(self, chain: int, stored: Arrays) -> None:
        return None

    @classmethod
    def finish(cls, run: Run) -> "BaselineModel":
        return BaselineModel(run)


class BaselineModel(Segmenter):
    """New text teaches it nothing."""

    def vote(self, chains: Iterable[Checkpoint] | None = None) -> np.ndarray:
        return self._learner.shares.astype(float)

    def shares_of(self, corpus: Corpus, seed: int = 0) -> np.ndarray:
        if self._learner.cuts_repeats_alike:
            return super().shares_of(corpus, seed)
        return self.vote_on(corpus, seed)

    def vote_on(self, corpus: Corpus, seed: int) -> np.ndarray:
        return by_code_point(corpus, self._learner.cuts(corpus, seed)).astype(float)

    def write_results(self, folder: Path) -> None:
        super().write_results(folder)
        rows = (("Word", row.form, row.count) for row in self.word_counts if row.count)
        write_table(folder / "lexicon.tsv", ("symbol", "form", "count"), rows)

    def exhibit(self) -> Exhibit:
        """Its lexicon is only the segments, which every report lists."""
        return Exhibit([], {}, "", facts=[self.run.method.title, *self._learner.remarks()])

    @property
    def _learner(self) -> Baseline:
        return cast(Baseline, self.run.learner)


def by_code_point(corpus: Corpus, cuts: np.ndarray) -> np.ndarray:
    """From a value per unit to one per code point of the text, with 1 where a line starts."""
    text, values = corpus.text, cuts
    if len(text.codes) > len(cuts):
        values = np.zeros(len(text.codes), cuts.dtype)
        values[corpus.positions(corpus.filled())] = cuts
    return np.maximum(values, text.starts)
