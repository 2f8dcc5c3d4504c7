"""The paper's experiment on any table with gold morphemes: its Tables 1 to 4."""

from dataclasses import dataclass, replace

from gramlet.runtime.data.examples import Examples
from gramlet.runtime.learners.ccg.comparison import compare
from gramlet.runtime.learners.ccg.folds import Folds, check_folds, cross_validate
from gramlet.runtime.learners.ccg.learning import lexicon_of
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.studies.rendering import Grid

MODELS = {
    "gold": Options("gold"),
    "morphemes": Options("belief", "morphemes"),
    "syllables": Options("belief", "syllables"),
    "random": Options("belief", "random"),
    "characters": Options("belief"),
    "sampler": Options("sampler"),
}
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
        return "\n".join([self.title, "", *Grid("", [self.header, *cells], 1, "").piped()])

    def _repr_markdown_(self) -> str:
        return str(self)


def paper_tables(
    graph: SignGraph, examples: Examples, folds: int, seed: int, sampler: bool, jobs: int | None
) -> list[Table]:
    """Every row but `gold` and `sampler` is the belief learner, on those units."""
    check_folds(examples, folds)
    models = {
        name: replace(options, seed=seed, folds=folds)
        for name, options in MODELS.items()
        if sampler or name != "sampler"
    }
    lexicons = {name: lexicon_of(graph, examples, each, jobs) for name, each in models.items()}
    tests = {name: cross_validate(graph, examples, each, jobs) for name, each in models.items()}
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
        rows.append(
            [
                name,
                len(lexicon),
                *(100 * value for value in (score.precision, score.recall, score.f)),
            ]
        )
    return Table(
        "Table 1: lexicons against gold", ["lexicon", "items", "precision", "recall", "F"], rows
    )


def _test_table(title: str, test: str, tests: dict[str, dict[str, Folds]]) -> Table:
    rows: list[list[str | int | float]] = []
    for name, results in tests.items():
        both = (results[test].mean, results[test].deviation)
        pairs = zip(*((each.precision, each.recall, each.f) for each in both), strict=True)
        rows.append([name, *(100 * value for pair in pairs for value in pair)])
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
