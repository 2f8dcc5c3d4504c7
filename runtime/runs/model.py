"""What every learned model offers. Each kind of learner adds what is particular to it."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from itertools import islice
from pathlib import Path
from textwrap import shorten
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Score, Scorer
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.sources import Source
from gramlet.runtime.data.word_counts import WordCount, word_counts
from gramlet.runtime.data.writer import formatted
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.files.grids import Grid, score_grid
from gramlet.runtime.files.results import FORMATTED, RULES, WORDS
from gramlet.runtime.files.text import Location, read_lines
from gramlet.runtime.files.tsv import format_rows, write_table
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs import doubts
from gramlet.runtime.runs.archives import Arrays, blaming
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Note, Printer
from gramlet.runtime.runs.options import Glossing, Options, Segmenting
from gramlet.runtime.runs.step import Checkpoint

Scores = dict[str, Score]

TEST = "test"  # among the scores in run.json: those of the held-out text


@dataclass
class Exhibit:
    """What a report shows of a model, beyond what all models have."""

    lexicon_columns: Sequence[str]
    lexicons: Mapping[str, Sequence[Sequence[Any]]]  # rows by heading; the last cell is a number
    lexicon_note: str
    unit: str = "utterance"  # what a line of the corpus is
    headlines: Sequence[str] = ("token", "boundary", "type")  # the scores that matter most
    facts: Sequence[str] = ()
    drawings_title: str = "Trees"
    drawings_note: str = ""
    drawings: Sequence[
        Mapping[str, str]
    ] = ()  # each has a line, its text, and markup: brief, maybe full
    grids: Sequence[Grid] = field(default_factory=list)


class RuleCount(NamedTuple):
    """A row of rules.tsv: means over the chains' last samples, and standard deviations."""

    symbol: str
    expansion: str
    count: float  # type: ignore[assignment]  # the column's name hides tuple.count
    count_sd: float | None
    probability: float
    probability_sd: float | None
    member: str | None  # of a committee; each has its own rules and chains


class Model(ABC):
    """Made by `fit`, `resume` and `load`. Using it never changes it, and it can be pickled."""

    pickled: ClassVar[tuple[str, ...]] = ("run",)  # all else is made again when needed

    def __init__(self, run: Run) -> None:
        self.run = run

    def __getstate__(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in self.pickled}

    def __fspath__(self) -> str:
        """A model stands for its folder, as in `resume(model)`."""
        return str(self.path)

    def __repr__(self) -> str:
        scored = f", token F {self.scores['token'].f:.3f}" if self.scores else ""
        return f"<Model of {len(self.run.lines):,} utterances by {self.run.method.title}{scored}>"

    def check(self) -> None:
        """Refuse a folder that is damaged, or that has nothing to show."""
        if not self.run.checkpoints and self.run.decided is None:
            raise GramletError(
                f"{self.path} has learned nothing yet; run `gramlet resume {self.path}`"
            )
        self.run.chains.check_logs()

    def consult(self, chains: int | None) -> None:
        """Put new text to so many of the best chains, in place of all."""
        if chains is not None:
            raise GramletError(f"--chains does not apply to a model of {self.run.method.title}")

    def basis(self) -> str:
        """What the output rests on, in words."""
        if not self.options.sweeps:
            return self.run.method.title
        kept = self.kept_samples
        return f"a vote over {counted(kept, 'sample')}" if kept else "each chain's latest state"

    @property
    def path(self) -> Path:
        """Its folder, which is temporary if `fit` was given no `output`."""
        return self.run.path

    @property
    def grammar(self) -> Any:
        """As it was run, with what it found in the corpus."""
        return self.run.grammar

    @property
    def options(self) -> Options:
        """What was run, with the defaults filled in."""
        return self.run.options

    settings = options

    @property
    def record(self) -> dict[str, Any]:
        """The contents of run.json."""
        return self.run.record

    @property
    def finished(self) -> bool:
        """False if the run was stopped early."""
        return self.run.finished

    @property
    def sweeps(self) -> list[int]:
        """How far each chain has come."""
        made = {each["chain"]: each["sweeps"] for each in self.record.get("chains", ())}
        made |= {chain: checkpoint.sweeps for chain, checkpoint in self.run.checkpoints.items()}
        return [made.get(chain, 0) for chain in range(1, self.run.schedule.chains + 1)]

    @cached_property
    def segmentation(self) -> list[list[str]]:
        """The segments of each line of the training corpus."""
        return [line.split() for line in self.cut_text]

    def votes(self) -> list[list[float]]:
        """For each training line, the share of the vote for a cut in each gap between units."""
        return self.run.corpus.at_gaps(self.shares())

    @cached_property
    def scores(self) -> Scores | None:
        """Of the training corpus's segmentation. None without gold."""
        return self.scores_of(self.cut_text.starts) or None

    @property
    def test_scores(self) -> Scores | None:
        """Of the text that `test` or `hold_out` gave, once the run has finished."""
        stored = self.record.get("scores", {}).get(TEST, {})
        return {name: Score(**score) for name, score in stored.items()} or None

    def words(self) -> list[dict[str, Any]]:
        """The rows of words.tsv: each segment's count and, with gold, its hits and false alarms."""
        columns = WordCount._fields if self.scorer else WordCount._fields[:2]
        return [dict(zip(columns, row, strict=False)) for row in self.word_counts]

    def rules(self) -> list[dict[str, Any]]:
        """The rows of rules.tsv: each rule's count and probability, and their spread."""
        return [row._asdict() for row in self.rule_counts()]

    def trace(self) -> list[dict[str, float]]:
        """The rows of trace.tsv, each without its empty cells."""
        with blaming(self.path / "trace.tsv"):
            header, *rows = (line.split("\t") for line in self.trace_lines())
            cells = (zip(header, row, strict=True) for row in rows)
            return [{name: float(cell) for name, cell in row if cell} for row in cells]

    def doubts(self, n: int = 20) -> list[str]:
        """The `n` lines most worth checking, as a list to edit and give to `resume` as `known`."""
        run, count = self.run, Segmenting(count=n).count or 1
        if "known" not in run.method.option_names() or run.corpus.meanings:
            raise GramletError(f"{run.method.title} takes no corrections of its cuts")
        lines = doubts.most_doubtful(run.corpus.text, self.shares(), run.lines, count)
        return doubts.listed(self.cut_text, lines)

    def save(self, folder: Location, *, overwrite: bool = False) -> None:
        """Copy the model, with its results and checkpoints, to `folder`."""
        if Path(folder).resolve() != self.path.resolve():
            self.run.copy_to(Path(folder), overwrite)

    @abstractmethod
    def segment(self, text: Any) -> Any:
        """The segments of one utterance, or of each of many."""

    @abstractmethod
    def segmented_lines(
        self, text: Source, reading: Reading, style: Segmenting, note: Note
    ) -> Iterator[str]:
        """What `gramlet segment` prints, in blocks of whole lines."""

    @abstractmethod
    def held_out_scores(self, corpus: Corpus) -> Scores:
        """Of lines that it has not learned from."""

    @abstractmethod
    def exhibit(self) -> Exhibit: ...

    def gloss(self, text: Any, count: int = 1, **options: Any) -> Any:
        """The glossed sentences of a text, of its lines, or of a `Path`."""
        raise self._no_glosses()

    def glossed_lines(self, text: Source, reading: Reading, style: Glossing) -> Iterator[str]:
        """What `gramlet gloss` prints, in blocks of whole lines."""
        raise self._no_glosses()

    def _no_glosses(self) -> GramletError:
        return GramletError(f"{self.path} has no glosses: `gramlet run glosses` learns them")

    def printer(self) -> Printer:
        return self.run.method.printer(self.grammar)

    @cached_property
    def cut_text(self) -> Segmentation:
        decided = self.run.decided
        return self.run.corpus.text.cut_at(self.decide() if decided is None else decided)

    @cached_property
    def word_counts(self) -> list[WordCount]:
        return word_counts(self.cut_text, self.scorer)

    def rule_counts(self) -> Iterable[RuleCount]:
        """None, unless the grammar is one of weighted rules."""
        return ()

    def decide(self) -> np.ndarray:
        """Per code point of the corpus's text, whether a segment of the output starts there."""
        return self.shares() > self.threshold

    @property
    def threshold(self) -> float:
        return 0.5 if self.options.threshold is None else self.options.threshold

    @property
    def kept_samples(self) -> int:
        return sum(chain.kept for chain in self._past_burn_in(self.run.checkpoints.values()))

    def shares(self) -> np.ndarray:
        """Per code point of the input's text, how likely it is that a segment starts there."""
        return self.as_known(self.run.corpus, self.estimates(self.run.checkpoints))

    def estimates(self, chains: Iterable[int]) -> np.ndarray:
        """As `shares`, by some chains, and before the known lines are set as given."""
        vote = self.vote(self.run.checkpoints[chain] for chain in chains)
        return vote[: len(self.run.corpus.text.codes)]

    def as_known(self, corpus: Corpus, shares: np.ndarray) -> np.ndarray:
        """`shares`, with the known lines of `corpus` as they were given."""
        return self.run.known.imposed_on(corpus, shares) if self.run.known else shares

    def vote(self, chains: Iterable[Checkpoint] | None = None) -> np.ndarray:
        """Per code point of the learner's text, the share of kept samples with a start there.

        A run that stopped before it kept a sample has only the last state of each chain to show.
        """
        chains = list(self.run.checkpoints.values() if chains is None else chains)
        if not chains:  # a CCG model of format version 1
            return self.cut_text.starts.astype(float)
        voters = [chain for chain in self._past_burn_in(chains) if chain.kept]
        total = np.zeros(len(chains[0].starts))
        for chain in voters or chains:
            total += chain.votes if voters else chain.starts
        total /= sum(chain.kept for chain in voters) or len(chains)
        return total

    @cached_property
    def scorer(self) -> Scorer | None:
        return Scorer(self.run.corpus.text, self.run.gold) if self.run.gold else None

    def scores_of(self, starts: np.ndarray) -> Scores:
        return self.scorer.scores(starts) if self.scorer else {}

    def trace_lines(self) -> list[str]:
        """From the chains' logs if they have any: a run that was killed has no trace.tsv."""
        if self.run.checkpoints and (rows := b"".join(self.run.chains.trace())):
            return (format_rows([self.run.trace_format.header()]) + rows.decode()).splitlines()
        written = self.path / "trace.tsv"
        return list(read_lines(written)) if self.run.decided is not None else ["chain\tsweep"]

    def facts(self) -> dict[str, Any]:
        """What run.json says of the outcome."""
        chains = [
            {"chain": number, "sweeps": chain.sweeps, "log_probability": chain.log_probability}
            | _if_any(scores=self.scores_of(chain.starts))
            for number, chain in self.run.checkpoints.items()
            if self.options.sweeps
        ]
        peers = self.run.learner.peers()
        some = _if_any(scores=self.scores, peers=peers[1:] and peers)
        return {"kept_samples": self.kept_samples, **some, "chains": chains}

    def conclusions(self) -> Arrays:
        """What it works out once the chains have ended. It is stored, as `run.conclusions`."""
        return {}

    def decisions(self) -> list[str]:
        """The same, in words."""
        return []

    def write_results(self, folder: Path) -> None:
        """The files that users read."""
        with replacing(folder / "segmentation.txt") as stream:
            stream.writelines(self.cut_text.blocks())
        if self.options.keep_format:
            lines = formatted(self.run.corpus, self.cut_text.starts, self.run.reading)
            with replacing(folder / FORMATTED) as stream:
                stream.writelines(f"{line}\n" for line in lines)
        with replacing(folder / "trace.tsv") as stream:
            stream.writelines(f"{line}\n" for line in self.trace_lines())
        words = self.words()
        write_table(folder / WORDS, list(words[0]), (list(row.values()) for row in words))
        write_table(folder / RULES, RuleCount._fields, self.rule_counts())

    def summary(self) -> Iterator[str]:
        """What `gramlet run` prints at the end."""
        lines = self.cut_text.filled()
        yield "Segmented lines"
        for line in islice(self.cut_text.take(lines[:: max(len(lines) // 5, 1)]), 5):
            yield f"  {printable(line if len(line) < 95 else line[:90] + ' ...')}"
        frequent = (f"{row.form} {row.count}" for row in self.word_counts[:12] if row.count)
        yield "Most frequent segments"
        yield f"  {printable(shorten(', '.join(frequent), 200, placeholder=' ...'))}"
        yield from self.decisions()
        yield from map(str, self.score_grids())

    def score_grids(self) -> list[Grid]:
        total = len(self.cut_text.filled())
        title = "Scores, known lines left out" if self.run.known else "Scores"
        grids = [score_grid(title, self.scores, total)] if self.scores else []
        if self.run.test and self.test_scores:
            total = len(self.run.test.filled())
            grids.append(score_grid("Scores of the test", self.test_scores, total))
        if folds := self.record.get("folds"):
            for statistic in ("mean", "deviation"):
                title = f"Held-out text: {statistic} over {self.options.folds} folds"
                scores = {name: Score(**each[statistic]) for name, each in folds.items()}
                grids.append(score_grid(title, scores))
        return grids

    def cautions(self) -> list[str]:
        """What the user should know of the result, even under --quiet."""
        return []

    def _past_burn_in(self, chains: Iterable[Checkpoint]) -> list[Checkpoint]:
        return [chain for chain in chains if chain.sweeps > self.run.schedule.burn_in]


def spread(lines: np.ndarray, count: int) -> np.ndarray:
    """At most `count` of them, evenly spaced."""
    return lines[np.unique(np.linspace(0, len(lines) - 1, min(count, len(lines))).astype(int))]


def _if_any(**entries: Any) -> dict[str, Any]:
    return {name: value for name, value in entries.items() if value}
