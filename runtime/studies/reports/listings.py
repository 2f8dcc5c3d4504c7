"""What a page lists and searches: utterances with their cuts, and mistakes."""

from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np

from gramlet.runtime.data.mistakes import mistakes
from gramlet.runtime.data.segmentation import Segmentation, text_of
from gramlet.runtime.files.grids import Grid
from gramlet.runtime.runs.model import spread

MOST_LINES = 20_000
MOST_CHARACTERS = 1_000_000
MOST_ENTRIES = 200_000  # of all the lexicons together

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


def lexicons(groups: Mapping[str, Sequence[Sequence[Any]]]) -> list[dict[str, Any]]:
    """Each group's first entries. Small groups leave their share of the limit to the large."""
    room, kept = MOST_ENTRIES, {}
    for done, name in enumerate(sorted(groups, key=lambda name: len(groups[name]))):
        kept[name] = groups[name][: room // (len(groups) - done)]
        room -= len(kept[name])
    return [{"name": name, "size": len(groups[name]), "rows": kept[name]} for name in groups]
