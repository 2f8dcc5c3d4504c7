"""The paper's experiment on any table with gold morphemes: its Tables 1 to 4."""

import math
from dataclasses import dataclass, replace
from typing import Any

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.files.grids import Grid, render
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.comparison import compare
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.registry import learner_for
from gramlet.runtime.runs.options import Options, Running
from gramlet.runtime.runs.pipeline import learn_apart

_MODELS: dict[str, dict[str, Any]] = {
    "gold": {"learner": "gold"},
    **{
        units: {"learner": "belief", "units": units}
        for units in ("morphemes", "syllables", "random", "characters")
    },
    "sampler": {"learner": "sampler"},
}
_PARTS = ("precision", "recall", "f")
_PAIRS = [
    ("gold", "morphemes"),
    ("morphemes", "syllables"),
    ("gold", "characters"),
    ("gold", "sampler"),
]


@dataclass(frozen=True)
class Table:
    title: str
    header: list[str]
    rows: list[list[str | int | float]]

    def __str__(self) -> str:
        """As Markdown, in aligned columns."""
        cells = [[f"{c:.2f}" if isinstance(c, float) else str(c) for c in row] for row in self.rows]
        return self.title + "\n\n" + render([Grid("", [self.header, *cells])], "markdown").rstrip()

    def _repr_markdown_(self) -> str:
        return str(self)


def paper_tables(
    inventory: Inventory, corpus: Corpus, options: Options, running: Running, sampler: bool
) -> list[Table]:
    """Every row but `gold` and `sampler` is the belief learner, on those units."""
    models: dict[str, Any] = {}
    for name, changes in _MODELS.items():
        if sampler or name != "sampler":
            own = replace(options, **changes)
            models[name] = learn_apart(learner_for(inventory, own), inventory, corpus, own, running)
    lexicons = {name: model.lexicon for name, model in models.items()}
    tests, folds = {name: model.record["folds"] for name, model in models.items()}, options.folds
    return [
        _lexicon_table(lexicons),
        _test_table(f"Table 2: recognition, {folds} folds", "recognition", tests),
        _test_table(f"Table 3: generation, {folds} folds", "generation", tests),
        _match_table(lexicons),
    ]


def _lexicon_table(lexicons: dict[str, Lexicon]) -> Table:
    rows: list[list[str | int | float]] = []
    for name, lexicon in lexicons.items():
        score = compare(lexicon, lexicons["gold"]).score
        rows.append([name, len(lexicon), *(100 * getattr(score, part) for part in _PARTS)])
    return Table(
        "Table 1: lexicons against gold", ["lexicon", "items", "precision", "recall", "F"], rows
    )


def _test_table(title: str, test: str, tests: dict[str, dict[str, Any]]) -> Table:
    rows: list[list[str | int | float]] = []
    for name, results in tests.items():
        figures = (results[test][kind][part] for part in _PARTS for kind in ("mean", "deviation"))
        rows.append([name, *(math.nan if value is None else 100 * value for value in figures)])
    return Table(title, ["lexicon", "precision", "sd", "recall", "sd", "F", "sd"], rows)


def _match_table(lexicons: dict[str, Lexicon]) -> Table:
    def row(label: str, measure: str, predicted: str, gold: str) -> list[str | int | float]:
        parts = vars(compare(lexicons[predicted], lexicons[gold])).values()
        return [label, *(getattr(part, measure) for part in parts)]

    rows = [row(f"items in {name}", "predicted", name, name) for name in lexicons]
    rows += [
        row(f"{kind}: {predicted} in {gold}", kind.lower(), predicted, gold)
        for kind in ("exact", "near", "LF")
        for gold, predicted in _PAIRS
        if predicted in lexicons
    ]
    return Table("Table 4: items and matches", ["", "stems", "affixes", "total"], rows)
