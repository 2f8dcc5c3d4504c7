"""What a page lists and searches: utterances with their cuts, and mistakes."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from gramlet.runtime.data.mistakes import mistakes
from gramlet.runtime.data.segmentation import Segmentation, text_of
from gramlet.runtime.data.word_counts import WordCount
from gramlet.runtime.files.grids import Grid
from gramlet.runtime.runs.model import Model, RuleCount, spread

MOST_LINES = 20_000
MOST_CHARACTERS = 1_000_000
MOST_ENTRIES = 200_000  # of all the lexicons together
MOST_ROWS = 30_000  # of the segments, and of the rules

_CUT, _GOLD = 1, 2  # the flags of a gap, as report.js reads them
_MISTAKES = {
    "oversegmented": "Cut too much",
    "undersegmented": "Cut too little",
    "crossing": "Cut in the wrong place",
}


def lines_to_show(lines: np.ndarray, text: Segmentation) -> np.ndarray:
    fitting = len(lines) * MOST_CHARACTERS // max(len(text.codes), 1)
    return spread(lines, min(max(fitting, 1), MOST_LINES))


def shaded(
    found: Segmentation, shares: np.ndarray, gold: np.ndarray, lines: np.ndarray
) -> Iterator[list[Any]]:
    """Each line as text, percentage, flags, text and so on. A gap that nothing cuts is left out.

    `shares` and `gold` are per code point, as `found.starts` is.
    """
    for line in lines.tolist():
        span = slice(*found.offsets[line : line + 2])
        flags = found.starts[span] * _CUT + gold[span] * _GOLD
        percentages = np.rint(shares[span] * 100).astype(int)
        gaps = (np.flatnonzero((flags | percentages)[1:]) + 1).tolist()
        text, parts = text_of(found.codes[span]), []
        for start, end in pairwise([0, *gaps, len(text)]):
            parts += [int(percentages[start]), int(flags[start]), text[start:end]]
        yield parts[2:]


def mistake_grids(predicted: Segmentation, gold: Segmentation) -> list[Grid]:
    return [
        Grid(
            _MISTAKES[kind],
            [["gold", "found", "times"], *([*each[:2], f"{each.times:,}"] for each in listed)],
            2,
            "" if listed else "None.",
        )
        for kind, listed in mistakes(predicted, gold, 15).items()
    ]


def entries(
    columns: Sequence[str], labels: int, groups: Mapping[str, Sequence[Sequence[Any]]], room: int
) -> dict[str, Any]:
    """Each group's first rows, `room` in all. Small groups leave their share to the large."""
    kept = {}
    for done, name in enumerate(sorted(groups, key=lambda name: len(groups[name]))):
        kept[name] = groups[name][: room // (len(groups) - done)]
        room -= len(kept[name])
    return {
        "columns": [column.replace("_", " ") for column in columns],
        "labels": labels,
        "groups": [{"name": x, "size": len(groups[x]), "rows": kept[x]} for x in groups],
    }


def words(model: Model) -> dict[str, Any]:
    rows = model.word_counts
    if not model.scorer:
        return entries(WordCount._fields[:2], 1, {"Found": [row[:2] for row in rows]}, MOST_ROWS)
    orders: dict[str, Callable[[Any], int]] = {
        "Found": lambda row: row.count,
        "False alarms": lambda row: row.false_alarms,
        "Missed": lambda row: row.gold_count - row.hits,
    }
    groups = {x: sorted(filter(key, rows), key=key, reverse=True) for x, key in orders.items()}
    return entries(WordCount._fields, 1, groups, MOST_ROWS)


def rules(model: Model) -> dict[str, Any]:
    def brief(figure: float | None) -> float | None:
        return figure and (round(figure) if figure >= 100 else float(f"{figure:.3g}"))

    groups = defaultdict(list)
    for rule in model.rule_counts():
        groups[rule.member or "All rules"].append((*rule[:2], *map(brief, rule[2:-1])))
    return entries(RuleCount._fields[:-1], 2, groups, MOST_ROWS)
