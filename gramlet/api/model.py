"""A learned model: its results on the training corpus, and its use on new text."""

import shutil
import warnings
from collections.abc import Iterable, Iterator
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TypeVar, overload

from gramlet.runtime.data.corpus import Corpus, encode
from gramlet.runtime.data.formats import READERS, WORD_TAG
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import Source, batched, one_line, open_source
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.files import results
from gramlet.runtime.files.atomic import PARTIAL
from gramlet.runtime.files.text import Location
from gramlet.runtime.files.tsv import read_table
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.tree import Tree
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.learners.adaptor.applying import Applier, Parse
from gramlet.runtime.learners.adaptor.generation import LONGEST, Generator
from gramlet.runtime.learners.adaptor.lexicon import Entry
from gramlet.runtime.learners.adaptor.writing import written
from gramlet.runtime.runs.folder import ModelFolder
from gramlet.runtime.runs.outcome import Outcome, Scores
from gramlet.runtime.runs.running_text import WordSegmenter
from gramlet.runtime.runs.scratch import scratch_at
from gramlet.runtime.runs.settings import Settings

T = TypeVar("T")


def load(folder: Location, *, chains: int | None = None) -> "Model":
    """The model that a run left in `folder`. New text is put to its `chains` best chains."""
    if results.format_of(Path(folder)) == "gramlet-ccg":
        raise GramletError(f"{folder} holds a CCG lexicon, which gramlet.ccg.load reads")
    stored = ModelFolder.open(Path(folder))
    checkpoints = stored.checked_checkpoints()
    if not checkpoints:
        raise GramletError(f"{folder} has learned nothing yet; run `gramlet resume {folder}`")
    if chains is not None and chains < 1:
        raise GramletError("--chains must be at least 1")
    model = Model(Outcome(stored, checkpoints), consulted=chains)
    if not model.finished:
        message = f"the run in {folder} is not finished; `gramlet resume {folder}` goes on with it"
        warnings.warn(message, stacklevel=2)
    return model


class Model:
    """Made by `fit`, `resume` and `load`. Using it never changes it."""

    def __init__(self, outcome: Outcome, consulted: int | None = None) -> None:
        self.outcome = outcome
        self._folder, self._consulted = outcome.folder, consulted
        self._scratch = scratch_at(self.path)

    def __fspath__(self) -> str:
        """A model stands for its folder, as in `resume(model)`."""
        return str(self.path)

    def __repr__(self) -> str:
        made = f"{self.settings.chains} chains of {min(self.outcome.sweeps):,} sweeps"
        scored = f", token F {self.scores['token'].f:.3f}" if self.scores else ""
        return f"<Model of {len(self._folder.lines):,} utterances: {made}{scored}>"

    @property
    def path(self) -> Path:
        return self._folder.path

    @property
    def grammar(self) -> Grammar:
        return self._folder.grammar

    @property
    def settings(self) -> Settings:
        return self._folder.settings

    @property
    def units(self) -> UnitKind:
        return self._folder.reading.kind

    @property
    def finished(self) -> bool:
        return self.outcome.finished

    @property
    def scores(self) -> Scores | None:
        """Of the vote: token, type, boundary, boundary_with_edges and bpr. None without gold."""
        return self.outcome.scores

    @cached_property
    def segmentation(self) -> list[list[str]]:
        """The segments of each line of the training corpus, by vote."""
        return [line.split() for line in self.outcome.segmentation]

    def votes(self) -> list[list[float]]:
        """For each training line, the share of the vote for a cut in each gap between units."""
        return self._folder.corpus.at_gaps(self.outcome.shares())

    def lexicon(self, symbol: str | None = None) -> list[Entry]:
        """The forms of one adapted symbol or of all, with their counts in the best chain."""
        if symbol is not None and symbol not in self.grammar.adaptors:
            adapted = ", ".join(self.grammar.adaptors) or "none"
            raise GramletError(f"{symbol} is not an adapted symbol; those are: {adapted}")
        return [entry for entry in self.outcome.lexicon if symbol in (None, entry.symbol)]

    def trace(self) -> list[dict[str, float]]:
        """The rows of trace.tsv, each without its empty cells."""
        rows = read_table(self.path / "trace.tsv")
        return [{name: float(cell) for name, cell in row.items() if cell} for row in rows]

    @overload
    def segment(self, text: str) -> list[str]: ...  # type: ignore[overload-overlap]
    @overload
    def segment(self, text: Iterable[str]) -> list[list[str]]: ...
    def segment(self, text: str | Iterable[str]) -> list[str] | list[list[str]]:
        """The segments of one utterance, or of each of many. One without a tree stays whole."""
        found, failures = [], 0
        for corpus in self._batches(text):
            segmentation, failed = self.applier.segment(corpus)
            found += [line.split() for line in segmentation]
            failures += len(failed)
        if failures:
            warnings.warn(f"{failures:,} lines could not be parsed and stay whole", stacklevel=2)
        return _as_asked(text, found)

    def segment_words(self, text: str, separator: str = "+") -> str:
        """Running text with `separator` at the cuts inside each word, and all else as it was."""
        return self.word_segmenter(separator).segment([text])[0]

    def word_segmenter(self, separator: str) -> WordSegmenter:
        return WordSegmenter(self.applier, self._folder.corpus.cutting, separator)

    @overload
    def boundaries(self, text: str, *, samples: int = ..., seed: int = ...) -> list[float]: ...  # type: ignore[overload-overlap]
    @overload
    def boundaries(
        self, text: Iterable[str], *, samples: int = ..., seed: int = ...
    ) -> list[list[float]]: ...
    def boundaries(
        self, text: str | Iterable[str], *, samples: int = 100, seed: int = 0
    ) -> list[float] | list[list[float]]:
        """The probability of a cut in each gap between units, from `samples` trees a chain."""
        batches = (self.applier.boundaries(each, samples, seed) for each in self._batches(text))
        found: list[list[float]] = [line for batch in batches for line in batch]
        return found[0] if isinstance(text, str) else found

    @overload
    def log_probability(self, text: str) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def log_probability(self, text: Iterable[str]) -> list[float]: ...
    def log_probability(self, text: str | Iterable[str]) -> float | list[float]:
        """The natural logarithm of each utterance's probability, summed over its trees."""
        batches = (self.applier.log_probabilities(each).tolist() for each in self._batches(text))
        return _as_asked(text, [line for batch in batches for line in batch])

    def parse(self, text: str) -> Tree:
        """The most probable tree of an utterance."""
        if not (parses := self.parses(text)):
            raise GramletError(f"the model has no tree for {text[:60]!r}")
        return parses[0].tree

    def parses(self, text: str, n: int = 1, *, sample: bool = False, seed: int = 0) -> list[Parse]:
        """The `n` most probable trees of an utterance, or `n` random ones."""
        [corpus] = self._batches(text)
        return self.applier.parses(corpus.line(0), n, seed if sample else None)

    def trees(self) -> Iterator[Tree | None]:
        """The best chain's last analysis of each training line; None for a blank or skipped one."""
        analyses = Analyses(self._folder.tables, self.outcome.ranked[0].state)
        nodes = {line: node for node, line in enumerate(self._folder.lines.tolist())}
        for line in range(len(self._folder.corpus)):
            yield analyses.tree(nodes[line]) if line in nodes else None

    def generate(self, n: int = 10, *, seed: int = 0, longest: int = LONGEST) -> list[str]:
        """Random utterances from what the best chain learned."""
        trees = self.random_trees(n, seed=seed, longest=longest)
        return [written(tree, self.grammar, self.units) for tree in trees]

    def random_trees(self, n: int, *, seed: int = 0, longest: int = LONGEST) -> Iterator[Tree]:
        generator = Generator(self._folder.tables, self.outcome.ranked[0].state, seed)
        return (generator.tree(longest=longest) for _ in range(n))

    def save(self, folder: Location, *, overwrite: bool = False) -> None:
        """Copy the model, with its results and checkpoints, to `folder`."""
        if Path(folder).resolve() == self.path.resolve():
            return
        with results.locked(self.path):
            self._folder.check_unchanged()
            with results.new_result(Path(folder), overwrite=overwrite) as staging:
                leftovers = shutil.ignore_patterns(f"*{PARTIAL}")
                shutil.copytree(self.path / "model", staging / "model", ignore=leftovers)
                for name in results.ENTRIES:
                    if (self.path / name).is_file():
                        shutil.copyfile(self.path / name, staging / name)

    @cached_property
    def applier(self) -> Applier:
        folder = self._folder
        states = [chain.state for chain in self.outcome.ranked[: self._consulted]]
        return Applier(folder.grammar, folder.tables, folder.corpus, states)

    def read(self, source: Source, reading: Reading | None = None) -> Iterator[Corpus]:
        """New text in batches, cut into units as the training corpus was."""
        trained, reading = self._folder.reading, reading or Reading()
        if reading.units and reading.kind != trained.kind:
            raise GramletError(f"the units of this model are {trained.units}, not {reading.units}")
        reading = replace(
            reading,
            boundary=reading.boundary or trained.boundary,
            ignore=reading.ignore or trained.ignore,
        )
        opened = open_source(
            source,
            reading,
            units=trained.units,
            accept={trained.format: trained.format},
            streaming=True,
        )
        for rows in opened.row_batches():
            yield encode(opened.name, rows, self._folder.corpus.cutting)

    def _batches(self, text: str | Iterable[str]) -> Iterator[Corpus]:
        """Strings are utterances, whatever they look like: plain, or tagged as in training."""
        trained = self._folder.reading
        lines = enumerate([text] if isinstance(text, str) else text, 1)
        for batch in batched(((number, one_line(line, number)) for number, line in lines), 20_000):
            tagged = trained.format == "wordseg" and any(WORD_TAG in line for _, line in batch)
            rows = READERS["wordseg" if tagged else "plain"]("the input", batch, trained)
            yield encode("the input", rows, self._folder.corpus.cutting)


def _as_asked(text: str | Iterable[str], answers: list[T]) -> T | list[T]:
    return answers[0] if isinstance(text, str) else answers
