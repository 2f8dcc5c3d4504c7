"""Scoring a segmentation against gold."""

import json
import math
import os
from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any
from warnings import warn

import gramlet
from gramlet.runtime.data import uncertainty
from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.frames import records_of
from gramlet.runtime.data.gold import gold_by_line
from gramlet.runtime.data.mistakes import Mistake, mistakes
from gramlet.runtime.data.predictions import Prediction, gold_and_units, read_prediction
from gramlet.runtime.data.reading import SPELLING, Reading, Resampling
from gramlet.runtime.data.scores import Gold, Score, Scorer, number_or_none
from gramlet.runtime.data.sources import Source, open_segmented
from gramlet.runtime.data.uncertainty import Difference, Interval
from gramlet.runtime.files.grids import Grid, decimals, score_grid
from gramlet.runtime.files.results import MANIFEST, format_of
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.registry import Verdict, compare_results, open_run
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.schema import options_of

Segmented = Source | Iterable[Sequence[str]]  # lines with spaces, or lists of segments


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, Score]  # token, type, boundary, boundary_with_edges and bpr
    mistakes: dict[str, list[Mistake]]  # oversegmented, undersegmented and crossing
    lines: int  # how many were scored
    total_lines: int  # how many were predicted
    adjusted_rand_index: float
    intervals: dict[str, dict[str, Interval]] = field(default_factory=dict)  # by score and figure
    differences: dict[str, Difference] = field(default_factory=dict)  # from the one `against`

    def __getitem__(self, name: str) -> Score:
        return self.scores[name]

    def __str__(self) -> str:
        lines = [str(score_grid("Scores", self.scores, self.total_lines))]
        lines.append(f"Adjusted Rand index: {decimals(self.adjusted_rand_index)}")
        lines += map(str, self._uncertainty())
        for kind, found in self.mistakes.items():
            lines += [f"Most often {kind} (gold -> predicted)"] * bool(found)
            lines += [
                printable(f"{each.times:7,}  {each.gold} -> {each.predicted}") for each in found
            ]
        return "\n".join(lines)

    def as_json(self) -> dict[str, Any]:
        listed = {kind: [each._asdict() for each in found] for kind, found in self.mistakes.items()}
        intervals = {
            name: {figure: _numbers(each) for figure, each in found.items()}
            for name, found in self.intervals.items()
        }
        differences = {name: _numbers(each) for name, each in self.differences.items()}
        return {
            **{name: score.as_json() for name, score in self.scores.items()},
            "adjusted_rand_index": number_or_none(self.adjusted_rand_index),
            "lines": self.lines,
            "total_lines": self.total_lines,
            **({"intervals": intervals} if intervals else {}),
            **({"differences": differences} if differences else {}),
            "mistakes": listed,
        }

    def _uncertainty(self) -> list[Grid]:
        spans = [
            [name.replace("_", " "), *(_span(*each) for each in found.values())]
            for name, found in self.intervals.items()
        ]
        tests = [
            [name.replace("_", " "), decimals(f), _span(low, high), _chance(p)]
            for name, (f, low, high, p) in self.differences.items()
        ]
        grids = [
            Grid("95% intervals, by resampling lines", [["", "precision", "recall", "F"], *spans]),
            Grid("Against the other, paired by line", [["", "gain in F", "95%", "p"], *tests]),
        ]
        return [grid for grid in grids if grid.rows[1:]]


def evaluate(
    predicted: Segmented,
    gold: Segmented,
    *,
    top: int = 10,
    against: Segmented | None = None,
    **options: Any,
) -> Evaluation:
    """Compare two segmentations of one text, and list the `top` mistakes of each kind.

    `predicted` may be the folder of a run. Formats are recognised; the options say how to read
    `gold`, and apply to `predicted` where it is written likewise. `intervals=True` adds bootstrap
    intervals, and `against` a paired test of `predicted` and that segmentation.
    """
    resampling, reading = _schemas(options)
    prediction = _prediction(predicted, reading)
    corpus, starts = prediction.corpus, prediction.starts
    found, units = gold_and_units(_source(gold), corpus, _as_in_run(predicted, reading))
    for run in filter(None, map(_folder_of, [predicted, () if against is None else against])):
        found = _without_known(run, replace(corpus, gold=found))
    scorer = Scorer(corpus.text, found)
    intervals, differences = {}, {}
    if resampling.intervals or against is not None:
        tallies = scorer.tallies(starts, prediction.alternatives)
    if resampling.intervals:
        intervals = {name: uncertainty.intervals(x, resampling) for name, x in tallies.items()}
    if against is not None:
        other = _prediction(against, reading)
        gold_by_line(other.corpus, corpus)  # which names the first line that differs
        for name, tally in scorer.tallies(other.starts, other.alternatives).items():
            differences[name] = uncertainty.difference(tallies[name], tally, resampling)
    return Evaluation(
        scorer.scores(starts, prediction.alternatives),
        mistakes(scorer.beside_reference(starts), scorer.reference, top),
        len(scorer.reference),
        len(corpus.text.filled()),
        scorer.adjusted_rand_index(starts, units),
        intervals,
        differences,
    )


def judge(
    predicted: str,
    gold: str,
    *,
    top: int,
    against: str | None,
    model: str | None = None,
    **options: Any,
) -> Verdict:
    """What `gramlet eval` does: as `evaluate`, unless they are results of another kind."""
    resampling, reading = _schemas(options)
    if [predicted, gold, against].count("-") > 1:
        raise GramletError("only one of them can come from standard input")
    by_line = resampling.intervals or against is not None
    verdict = compare_results(predicted, gold, reading, lambda name: gramlet.compile(name), model)
    if verdict and by_line and not _folder_of(predicted):
        raise GramletError(
            "--intervals and --against are for segmentations, not for lexicons or glosses"
        )
    if verdict and not by_line:
        return verdict
    return evaluate(predicted, gold, top=top, against=against, **options)


def _schemas(options: dict[str, Any]) -> tuple[Resampling, Reading]:
    reading = Reading.of(
        {x: value for x, value in options.items() if x not in options_of(Resampling)}
    )
    reading.allow_only(options_of(Reading).keys() - {"word_types", "vowels"}, "evaluation")
    return Resampling.among(options), reading


def _source(text: Segmented) -> Source:
    if isinstance(text, str | os.PathLike):
        return Path(text) / "segmentation.txt" if format_of(Path(text)) else text
    return (" ".join(x) if isinstance(x, list | tuple) else x for x in records_of(text))


def _folder_of(text: Segmented) -> Path | None:
    """The run that wrote it, if one did."""
    source = _source(text) if isinstance(text, str | os.PathLike) else None
    path = Path(source) if isinstance(source, str | os.PathLike) else Path()
    return path.parent if path.name == "segmentation.txt" and format_of(path.parent) else None


def _without_known(folder: Path, corpus: Corpus) -> Gold:
    """The gold of the lines whose cuts the run was not given."""
    assert corpus.gold
    if "known" not in json.loads((folder / MANIFEST).read_bytes()):  # spares opening the run
        return corpus.gold
    known = open_run(folder).known
    others = known.gold_of_others(corpus) if known else corpus.gold
    if others is None:
        warn(f"{folder} was given every line of the gold as known", stacklevel=3)
    elif left := len(set(corpus.gold.lines.tolist()) - set(others.lines.tolist())):
        warn(f"the scores leave out {counted(left, 'line')} that {folder} knew", stacklevel=3)
    return others or corpus.gold


def _prediction(predicted: Segmented, reading: Reading) -> Prediction:
    if _folder_of(predicted):  # Gramlet's own output needs no options
        own = Reading(lowercase=reading.lowercase)
        return read_prediction(open_segmented(_source(predicted), own, "plain"))
    named = reading.format if reading.format == "plain" else None  # any other is the gold's alone
    return read_prediction(open_segmented(_source(predicted), reading, named))


def _as_in_run(predicted: Segmented, reading: Reading) -> Reading:
    """Gold is spelled as the run spelled its corpus, where the options leave that open."""
    stated: dict[str, Any] = {}
    if folder := _folder_of(predicted):
        with suppress(ValueError, LookupError):
            stated = json.loads((folder / MANIFEST).read_bytes())["reading"]
    kept = {name: stated.get(name) for name in (*SPELLING, "speakers", "tier", "units", "phones")}
    return Reading.of(kept | reading.given())


def _numbers(figures: Interval | Difference) -> dict[str, float | None]:
    return {name: number_or_none(value) for name, value in figures._asdict().items()}


def _span(low: float, high: float) -> str:
    return decimals(low) if math.isnan(low) else f"{low:.3f} to {high:.3f}"


def _chance(p: float) -> str:
    return decimals(p) if math.isnan(p) else f"{p:.2g}"
