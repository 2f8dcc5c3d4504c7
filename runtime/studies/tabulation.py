"""From runs to tables: a cell holds one score of the runs that differ only in their seeds."""

import warnings
from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass, field
from difflib import get_close_matches
from statistics import fmean, stdev

from gramlet.runtime.files.grids import Grid
from gramlet.runtime.runs.model import TEST
from gramlet.runtime.studies.plan import Layout
from gramlet.runtime.studies.record import Record, Trial, shown

_USUAL = ("lexicon_f", "token_f", "type_f", "boundary_f")
_COUNTS = ("log_probability", "utterances", "items")  # shown without decimals

Labels = tuple[str, ...]


@dataclass
class Cell:
    values: list[float] = field(default_factory=list)
    planned: int = 0
    digits: int = 3

    @property
    def mean(self) -> float:
        return fmean(self.values)

    @property
    def deviation(self) -> float | None:
        """The sample standard deviation. One value has none."""
        return stdev(self.values) if len(self.values) > 1 else None

    def __str__(self) -> str:
        if not self.values:
            return "–" if self.planned else ""
        numbers = [number for number in (self.mean, self.deviation) if number is not None]
        text = " ± ".join(f"{number:.{self.digits}f}" for number in numbers)
        short = len(self.values) < self.planned
        return f"{text} ({len(self.values)} of {self.planned})" if short else text


@dataclass(frozen=True)
class Table:
    title: str
    factors: list[str]  # the headings of the rows' labels
    columns: list[str]
    rows: dict[Labels, list[Cell]]
    across: str | None = None  # the option whose values are the columns; else they are scores

    def grid(self) -> Grid:
        rows = [[*labels, *map(str, cells)] for labels, cells in self.rows.items()]
        return Grid(self.title, [self.factors + self.columns, *rows], len(self.factors), self.note)

    @property
    def note(self) -> str:
        sizes = sorted({len(cell.values) for row in self.rows.values() for cell in row} - {0})
        if not sizes or sizes == [1]:
            return "One run a cell." if sizes else "No run has these scores yet."
        count = f"{sizes[0]} to {sizes[-1]}" if len(sizes) > 1 else sizes[0]
        return f"Mean ± standard deviation of {count} runs."


def tables_of(record: Record) -> list[Table]:
    """With `columns`, a layout gives a table for each score. Else its scores are the columns."""
    tables = []
    for layout in record.layouts:
        scores = _scores(record, layout)
        if layout.columns:
            tables += [_by_option(record, layout, layout.columns, score) for score in scores]
        else:
            tables.append(_by_score(record, layout, scores))
    return tables


def row_factors(record: Record, across: str | None = None) -> list[str]:
    """What tells the rows apart. A `name` stands for the options that follow from it."""
    factors = [name for name in record.factors() if name not in ("seed", across)]
    if "name" in factors:
        named = grouped(record.runs, ["name"]).values()
        free = [name for name in factors if any(len(grouped(runs, [name])) > 1 for runs in named)]
        factors = ["name", *free]
    return factors or ["corpus" if across == "grammar" else "grammar"]


def grouped(runs: list[Trial], factors: list[str]) -> dict[Labels, list[Trial]]:
    groups = defaultdict(list)
    for run in runs:
        groups[tuple(shown(run.options.get(name)) for name in factors)].append(run)
    return groups


def cell_of(runs: list[Trial], score: str, digits: int) -> Cell:
    values = [run.scores[score] for run in runs if score in run.scores]
    return Cell(values, len(runs), 0 if score.endswith(_COUNTS) else digits)


def usual_scores(known: Collection[str]) -> list[str]:
    """Those to show if none is asked for, the chief one first. A test's displace the others."""
    tested = [name for name in known if name.startswith(f"{TEST}_") and name.endswith("_f")]
    usual_tested = [name for score in _USUAL if (name := f"{TEST}_{score}") in known]
    return usual_tested or tested or [score for score in _USUAL if score in known]


def heading(score: str) -> str:
    words = [word.upper() if word in ("f", "bpr", "lf") else word for word in score.split("_")]
    if words[-1] == "sd":
        return f"{words[-2]} sd"
    return " ".join(words[1:]) + ", last sample" if words[0] == "last" else " ".join(words)


def _by_score(record: Record, layout: Layout, scores: list[str]) -> Table:
    factors = row_factors(record)
    rows = {
        labels: [cell_of(runs, score, layout.digits) for score in scores]
        for labels, runs in grouped(record.runs, factors).items()
    }
    return Table(layout.title or record.title, factors, list(map(heading, scores)), rows)


def _by_option(record: Record, layout: Layout, across: str, score: str) -> Table:
    factors, columns = row_factors(record, across), list(grouped(record.runs, [across]))
    rows = {}
    for labels, runs in grouped(record.runs, factors).items():
        cells = grouped(runs, [across])
        rows[labels] = [cell_of(cells.get(column, []), score, layout.digits) for column in columns]
    about = f"{heading(score)}, by {across}"
    title = f"{layout.title}: {about}" if layout.title else about[0].upper() + about[1:]
    return Table(title, factors, [label or "unset" for (label,) in columns], rows, across)


def _scores(record: Record, layout: Layout) -> list[str]:
    known = record.score_names()
    for score in layout.scores:
        if known and score not in known:
            close = get_close_matches(score, known, 1)
            help = f"did you mean {close[0]}?" if close else f"they have {', '.join(known)}"
            warnings.warn(f"no run has the score {score}; {help}", stacklevel=2)
    usual = usual_scores(known) or ["log_probability"]
    return list(layout.scores) or usual[: 1 if layout.columns else None]
