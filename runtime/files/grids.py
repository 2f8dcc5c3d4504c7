"""A table as text: for a terminal, in Markdown or in LaTeX. Labels stay text in each."""

import math
import re
from collections.abc import Callable, Iterable, Mapping
from typing import Any, Literal, NamedTuple

from gramlet.runtime.messages import counted, printable

Style = Literal["terminal", "markdown", "latex"]

_MARKDOWN = re.compile(r"[\\`*_\[\]<>|~&$#!]")
_LATEX = str.maketrans(
    {sign: f"\\{sign}" for sign in "&%$#_{}"}
    | {sign: f"{{{sign}}}" for sign in "[]*"}  # after \\, they would be its arguments
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}"}
    | {"±": r"$\pm$", "–": "--"}
)


class Grid(NamedTuple):
    title: str
    rows: list[list[str]]  # the first is the header
    labels: int = 1  # how many columns, from the left, hold text and not numbers
    note: str = ""

    def __str__(self) -> str:
        return render([self], "terminal").rstrip("\n")


def score_grid(title: str, scores: Mapping[str, Any], total: int = 0) -> Grid:
    """Each score has a precision, a recall, an F, and the number of lines that it covers,
    which may be fewer than the `total`."""
    rows = [
        [name.replace("_", " "), *map(decimals, (score.precision, score.recall, score.f))]
        for name, score in scores.items()
    ]
    covered = max((score.lines or 0 for score in scores.values()), default=0)
    part = f"{covered:,} of " * (covered < total)
    over = f" over {part}{counted(max(covered, total), 'line')}" if covered else ""
    return Grid(title + over, [["", "precision", "recall", "F"], *rows])


def render(grids: Iterable[Grid], style: Style) -> str:
    write = {"terminal": _terminal, "markdown": _markdown, "latex": _latex}[style]
    return "\n\n".join("\n".join(write(grid)).strip("\n") for grid in grids) + "\n"


def decimals(number: float) -> str:
    return "–" if math.isnan(number) else f"{number:.3f}"


def _escaped(grid: Grid, layout: str, escape: Callable[[str], str]) -> tuple[str, str, str]:
    """The title, the table and the note."""
    from tabulate import tabulate

    def clean(text: str) -> str:
        return escape(printable(text))

    header, *rows = (list(map(clean, row)) for row in grid.rows)
    sides = ["left" if column < grid.labels else "right" for column in range(len(header))]
    table = tabulate(rows, header, layout, disable_numparse=True, colalign=sides if rows else None)
    return clean(grid.title), table, clean(grid.note)


def _terminal(grid: Grid) -> list[str]:
    return list(_escaped(grid, "simple", str))


def _markdown(grid: Grid) -> list[str]:
    title, table, note = _escaped(grid, "pipe", lambda text: _MARKDOWN.sub(r"\\\g<0>", text))
    return [title.strip() and f"**{title.strip()}**", "", table, "", note]


def _latex(grid: Grid) -> list[str]:
    title, table, note = _escaped(grid, "latex_raw", lambda text: text.translate(_LATEX))
    caption = f"{title.rstrip('.')}. {note}" if title else note
    return [r"\begin{table}", r"\centering", rf"\caption{{{caption}}}", table, r"\end{table}"]
