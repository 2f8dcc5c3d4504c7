"""Scoring a segmentation against gold."""

import os
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from typing import Any

import gramlet
from gramlet.runtime.data.corpus import Cutting
from gramlet.runtime.data.mistakes import Mistake, mistakes
from gramlet.runtime.data.reader import read_gold, segmentation_of, segmented
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Score, Scorer
from gramlet.runtime.data.sources import SEGMENTED, Input, Source, open_source
from gramlet.runtime.data.word_tables import analyses_of, is_header
from gramlet.runtime.files.grids import score_grid
from gramlet.runtime.files.results import format_of
from gramlet.runtime.learners.registry import Verdict, compare_results
from gramlet.runtime.messages import printable

Segmented = Source | Iterable[Sequence[str]]  # lines with spaces, or lists of segments


@dataclass(frozen=True)
class Evaluation:
    scores: dict[str, Score]  # token, type, boundary, boundary_with_edges and bpr
    mistakes: dict[str, list[Mistake]]  # oversegmented, undersegmented and crossing
    lines: int  # how many were scored

    def __getitem__(self, name: str) -> Score:
        return self.scores[name]

    def __str__(self) -> str:
        lines = [str(score_grid("Scores", self.scores))]
        for kind, found in self.mistakes.items():
            lines += [f"Most often {kind} (gold -> predicted)"] * bool(found)
            lines += [
                printable(f"{each.times:7,}  {each.gold} -> {each.predicted}") for each in found
            ]
        return "\n".join(lines)

    def as_json(self) -> dict[str, Any]:
        listed = {kind: [each._asdict() for each in found] for kind, found in self.mistakes.items()}
        scores = {name: score.as_json() for name, score in self.scores.items()}
        return {**scores, "lines": self.lines, "mistakes": listed}


def evaluate(
    predicted: Segmented,
    gold: Segmented,
    *,
    top: int = 10,
    **options: Any,
) -> Evaluation:
    """Compare two segmentations of one text, and list the `top` mistakes of each kind.

    `predicted` may be the folder of a run. Formats are recognised; the options say how to read
    `gold`, and apply to `predicted` where it is written likewise.
    """
    reading = Reading.of({**options, "units": "characters"})
    corpus = segmented(_opened(predicted, replace(reading, speakers=())), Cutting())
    starts = segmentation_of(corpus).starts
    scorer = Scorer(corpus.text, read_gold(_source(gold), corpus, reading))
    found = mistakes(scorer.beside_reference(starts), scorer.reference, top)
    return Evaluation(scorer.scores(starts), found, len(scorer.reference))


def judge(predicted: str, gold: str, *, top: int, **options: Any) -> Verdict:
    """What `gramlet eval` does: as `evaluate`, unless they are results of another kind."""
    verdict = compare_results(predicted, gold, Reading.of(options), gramlet.compile)
    return verdict or evaluate(predicted, gold, top=top, **options)


def _source(text: Segmented) -> Source:
    if isinstance(text, str | os.PathLike):
        return Path(text) / "segmentation.txt" if format_of(Path(text)) else text
    return (line if isinstance(line, str) else " ".join(line) for line in text)


def _opened(predicted: Segmented, reading: Reading) -> Input:
    source = _source(predicted)
    path = Path(source) if isinstance(source, str | os.PathLike) else None
    if path and path.name == "segmentation.txt" and format_of(path.parent):
        reading = Reading("plain", "characters")  # Gramlet's own output needs no options
    opened = open_source(source, reading, accept=SEGMENTED)
    if opened.reading.format != "morphs":
        return opened
    lines = [_first_analysis(row) for row in chain.from_iterable(opened.batches)]
    return replace(opened, reading=Reading("plain", "characters"), batches=iter([lines]))


def _first_analysis(row: str) -> str:
    word, analyses = analyses_of("" if is_header(row) else row)
    return " ".join(analyses[0]) if analyses else word
