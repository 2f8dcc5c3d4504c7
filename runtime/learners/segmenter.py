"""What the models that cut raw text share: reading new text, and cutting it as the run did."""

import math
import warnings
from abc import abstractmethod
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise
from typing import Any, NamedTuple, TypeVar, overload

import numpy as np

from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.data.corpus import Corpus, encode
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Scorer
from gramlet.runtime.data.segmentation import Segmentation, gather
from gramlet.runtime.data.sources import Input, Source, open_like, utterances
from gramlet.runtime.data.writer import formatted
from gramlet.runtime.files.text import read_batches
from gramlet.runtime.files.tsv import format_rows
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.learners import alternatives
from gramlet.runtime.learners.alternatives import Alternative
from gramlet.runtime.runs.learner import Note
from gramlet.runtime.runs.model import Model, Scores
from gramlet.runtime.runs.options import Segmenting
from gramlet.runtime.runs.running_text import WordSegmenter
from gramlet.runtime.runs.step import Checkpoint

T = TypeVar("T")


class Segmented(NamedTuple):
    segmentation: Segmentation
    failed: np.ndarray  # the lines without an analysis, which are left uncut


class Segmenter(Model):
    """A line of the training corpus gets the run's own vote. On any other, the chains vote from
    their last states. Either is cut at the run's threshold."""

    pickled = (*Model.pickled, "consulted")
    consulted: int | None = None

    def consult(self, chains: int | None) -> None:
        self.consulted = chains

    @abstractmethod
    def vote_on(self, corpus: Corpus, seed: int) -> np.ndarray:
        """Per code point of new text, the share of the vote for a segment to start there.
        A line that has no analysis has 0 throughout."""

    def log_probabilities(self, corpus: Corpus) -> np.ndarray:
        """Per line: 0 if it is blank, and minus infinity if it has no analysis."""
        raise GramletError(f"{self.run.method.title} gives no probability to a line")

    def chances_of_cuts(self, corpus: Corpus) -> np.ndarray | None:
        """Per line, the share of `vote_on` for exactly the cuts in `corpus.gaps`; lines with one
        number are copies. None if the gaps are independent."""
        return None

    def why_not(self, units: Sequence[str]) -> str:
        """The likely reason that a line has no analysis."""
        return "it has no analysis"

    @property
    def units(self) -> UnitKind:
        return self.run.reading.kind

    @cached_property
    def alphabet(self) -> frozenset[str]:
        """The units that it has seen."""
        return frozenset(self.run.learner.corpus.alphabet)

    @cached_property
    def ranked(self) -> list[tuple[int, Checkpoint]]:
        """The chains that are asked about new text, by number, the most probable first."""
        chains = sorted(self.run.checkpoints.items(), key=lambda pair: -pair[1].log_probability)
        return chains[: self.consulted]

    @overload
    def segment(self, text: str, *, threshold: float | None = ...) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def segment(
        self, text: Iterable[str], *, threshold: float | None = ..., column: Any = ...
    ) -> list[list[str]]: ...
    def segment(self, text: Any, *, threshold: float | None = None, column: Any = ()) -> Any:
        """The segments of one utterance, or of each of many. One without a tree stays whole."""
        found, failures, style = [], 0, Segmenting(threshold=threshold)
        for corpus in self.batches(text, column):
            segmentation, failed = self.cut(corpus, style.threshold)
            found += [line.split() for line in segmentation]
            failures += len(failed)
        if failures:
            warnings.warn(f"{failures:,} lines could not be parsed and stay whole", stacklevel=2)
        return _as_asked(text, found)

    def segmentations(self, text: Any, n: int = 5) -> Any:
        """The `n` most probable segmentations of one utterance, or of each of many, with their
        probabilities."""
        count = Segmenting(count=n).count or 1
        found = (self._alternatives(corpus, count) for corpus in self.batches(text))
        return _as_asked(text, [line for batch in found for line in batch])

    def segment_words(self, text: str, separator: str | None = None) -> str:
        """Running text with `separator` at the cuts inside each word, and all else as it was."""
        return self._word_segmenter(separator, None).segment([text])[0]

    @overload
    def boundaries(self, text: str, *, samples: int = ..., seed: int = ...) -> list[float]: ...  # type: ignore[overload-overlap]
    @overload
    def boundaries(
        self, text: Iterable[str], *, samples: int = ..., seed: int = ...
    ) -> list[list[float]]: ...
    def boundaries(self, text: Any, *, samples: int = 100, seed: int = 0) -> Any:
        """The probability of a cut in each gap between units. It is exact, so `samples` has no
        effect, and `seed` matters only to the random baseline."""
        if samples < 1:
            raise GramletError("the number of samples must be at least 1")
        found = (each.at_gaps(self.shares_of(each, seed)) for each in self.batches(text))
        return _as_asked(text, [line for batch in found for line in batch])

    @overload
    def log_probability(self, text: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def log_probability(self, text: Iterable[str]) -> list[float]: ...
    def log_probability(self, text: Any) -> Any:
        """The natural logarithm of each utterance's probability, summed over its trees."""
        batches = (self.log_probabilities(each).tolist() for each in self.batches(text))
        return _as_asked(text, [line for batch in batches for line in batch])

    def held_out_scores(self, corpus: Corpus) -> Scores:
        if not (gold := self.run.known.gold_of_others(corpus) if self.run.known else corpus.gold):
            return {}
        starts = self.cut(replace(corpus, gold=None)).segmentation.starts
        scores = Scorer(corpus.text, gold).scores(starts)
        return {f"held_out_{name}": score for name, score in scores.items()}

    def cut(self, corpus: Corpus, threshold: float | None = None) -> Segmented:
        return self._cut_by(corpus, self.shares_of(corpus), threshold)

    def shares_of(self, corpus: Corpus, seed: int = 0) -> np.ndarray:
        """As `vote_on`, with the run's own vote for the lines that it learned from."""
        shares, filled = np.zeros(len(corpus.text.codes)), corpus.filled()
        found = self._training_vote.find(corpus)[filled]
        seen, new = filled[found >= 0], filled[found < 0]
        shares[gather(corpus.text.offsets, seen)[0]] = self._training_vote.of(found[found >= 0])
        if len(new):
            unseen = replace(corpus, gold=None).take(new)
            shares[gather(corpus.text.offsets, new)[0]] = self.vote_on(unseen, seed)
        return self.as_known(corpus, shares)

    def segmented_lines(
        self, text: Source, reading: Reading, style: Segmenting, note: Note
    ) -> Iterator[str]:
        if style.each_word:
            yield from self._segmented_words(str(text), reading, style, note)
            return
        if style.count:
            style.allow_only(("count", "separator"), "-n")
            for corpus in self.read(text, reading):
                yield alternatives.listed(self._alternatives(corpus, style.count), style.separator)
            return
        if style.keep_format:
            style.allow_only(("keep_format", "threshold", "seed"), "--keep-format")
        tally, opened = _Tally(), open_like(text, self.run.reading, reading)
        for corpus in self._corpora(opened):
            shares = self.shares_of(corpus, seed=style.seed)
            segmentation, failed = self._cut_by(corpus, shares, style.threshold)
            separator = " " if style.separator is None else style.separator
            columns: list[list] = [[line.replace(" ", separator) for line in segmentation]]
            if style.keep_format:
                columns = [list(formatted(corpus, segmentation.starts, opened.reading))]
            if style.probabilities:
                gaps = corpus.at_gaps(shares)
                columns.append([" ".join(f"{share:.3f}" for share in line) for line in gaps])
            if style.log_probability:
                logarithms = self.log_probabilities(corpus)
                columns.append([round(logarithm, 6) for logarithm in logarithms.tolist()])
                tally.weigh(corpus, logarithms)
            tally.count(self, corpus, failed)
            rows = zip(*columns, strict=True)
            yield format_rows(rows) if columns[1:] else "\n".join([*columns[0], ""])
        tally.report(note)

    def read(self, source: Source, reading: Reading | None = None) -> Iterator[Corpus]:
        """New text in batches, cut into units as the training corpus was."""
        return self._corpora(open_like(source, self.run.reading, reading))

    def _corpora(self, opened: Input) -> Iterator[Corpus]:
        for rows in opened.row_batches():
            yield encode(opened.name, rows, self.run.corpus.cutting)

    def batches(self, text: Any, column: Any = ()) -> Iterator[Corpus]:
        """A string, or each item of a list, series or data frame, is one utterance."""
        for rows in utterances(text, self.run.reading, column):
            yield encode("the input", rows, self.run.corpus.cutting)

    def _alternatives(self, corpus: Corpus, count: int) -> list[list[Alternative]]:
        shares = self.as_known(corpus, self.vote_on(corpus, 0))
        given = self.run.known.rows_of(corpus) >= 0 if self.run.known else None
        return alternatives.best_segmentations(corpus, shares, count, self.chances_of_cuts, given)

    def _cut_by(self, corpus: Corpus, shares: np.ndarray, threshold: float | None) -> Segmented:
        starts = shares > (self.threshold if threshold is None else threshold)
        filled, text = corpus.filled(), corpus.text
        spelled = filled[np.diff(text.offsets)[filled] > 0]  # a line may hold marks alone
        failed = spelled[shares[text.offsets[spelled]] == 0]
        return Segmented(text.cut_at(starts | text.starts), failed)

    def _word_segmenter(self, separator: str | None, threshold: float | None) -> WordSegmenter:
        cut = partial(self.cut, threshold=threshold)
        return WordSegmenter(cut, self.run.corpus, self.run.reading, separator)

    def _segmented_words(
        self, text: str, reading: Reading, style: Segmenting, note: Note
    ) -> Iterator[str]:
        style.allow_only(("each_word", "separator", "threshold"), "--each-word")
        reading.allow_only(("encoding",), "--each-word, which takes running text")
        segmenter = self._word_segmenter(style.separator, style.threshold)
        source = text if text == "-" else locate(text)
        for lines in read_batches(source, reading.encoding, ends=True):
            yield "".join(segmenter.segment(lines))
        if segmenter.failures:
            note(f"{segmenter.failures:,} of {segmenter.words:,} words have no tree: unchanged")

    @cached_property
    def _training_vote(self) -> "_TrainingVote":
        shares = self.estimates(chain for chain, _ in self.ranked)
        return _TrainingVote(self.run.corpus, self.run.lines, shares)


class _TrainingVote:
    """The run's vote on each distinct line that it learned from, pooled over its occurrences."""

    def __init__(self, corpus: Corpus, lines: np.ndarray, shares: np.ndarray) -> None:
        self._numbers = {unit: number for number, unit in enumerate(corpus.alphabet)}
        self._offsets = corpus.text.offsets
        self._lines: dict[bytes, int] = {}
        keys = self._keys(corpus)
        firsts = np.array([self._lines.setdefault(keys[line], line) for line in lines.tolist()])
        own, pooled = (
            np.arange(len(shares))[gather(self._offsets, each)[0]] for each in (lines, firsts)
        )
        occurrences = np.bincount(pooled, minlength=len(shares)).clip(1)
        self._shares = np.bincount(pooled, shares[own], len(shares)) / occurrences

    def find(self, corpus: Corpus) -> np.ndarray:
        """Per line, an equal line of the training corpus, or -1."""
        return np.array([self._lines.get(key, -1) for key in self._keys(corpus)], np.int64)

    def of(self, lines: np.ndarray) -> np.ndarray:
        return self._shares[gather(self._offsets, lines)[0]]

    def _keys(self, corpus: Corpus) -> list[bytes]:
        numbers = np.array([self._numbers.get(unit, -1) for unit in corpus.alphabet], np.int32)
        packed = numbers[corpus.units].tobytes()
        return [packed[start:end] for start, end in pairwise((4 * corpus.offsets).tolist())]


@dataclass
class _Tally:
    """What `gramlet segment` says of all its input at the end."""

    lines: int = 0
    unseen: int = 0
    failures: int = 0
    first_failure: str = ""
    log_probability: float = 0.0
    units: int = 0  # of the lines that have a probability

    def count(self, model: Segmenter, corpus: Corpus, failed: np.ndarray) -> None:
        if len(failed) and not self.failures:
            self.first_failure = (
                f"{corpus.place(failed[0])}: {model.why_not(corpus.line(failed[0]))}"
            )
        self.lines += len(corpus.filled())
        self.failures += len(failed)
        self.unseen += int(lines_with_others(corpus, model.alphabet).sum())

    def weigh(self, corpus: Corpus, logarithms: np.ndarray) -> None:
        self.log_probability += logarithms[logarithms > -math.inf].sum()
        self.units += np.diff(corpus.offsets)[logarithms > -math.inf].sum()

    def report(self, note: Note) -> None:
        if self.unseen:
            note(f"{self.unseen:,} of {self.lines:,} lines have units that the model never saw")
        if self.failures:
            note(
                f"{self.failures:,} of {self.lines:,} lines could not be parsed and passed "
                f"through uncut; {self.first_failure}"
            )
        if self.units:
            note(
                f"log probability {self.log_probability:,.3f} over {self.lines - self.failures:,} "
                f"lines: {-self.log_probability / self.units / math.log(2):.4f} bits a unit"
            )


def lines_with_others(corpus: Corpus, units: frozenset[str]) -> np.ndarray:
    """Per line, whether it has a unit that is not among `units`."""
    other = np.array([unit not in units for unit in corpus.alphabet], bool)
    return np.diff(np.append(0, np.cumsum(other[corpus.units]))[corpus.offsets]) > 0


def _as_asked(text: str | Iterable[str], answers: list[T]) -> T | list[T]:
    return answers[0] if isinstance(text, str) else answers
