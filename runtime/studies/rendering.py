"""A table as text: for a terminal, in Markdown or in LaTeX. Labels stay text in each."""

import re
from collections.abc import Callable, Iterable, Sequence
from typing import Literal, NamedTuple

from rich.cells import cell_len

from gramlet.runtime.messages import printable
from gramlet.runtime.studies.tabulation import Table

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
    labels: int  # how many columns, from the left, hold text and not numbers
    note: str

    @classmethod
    def of(cls, table: Table) -> "Grid":
        rows = [[*labels, *map(str, cells)] for labels, cells in table.rows.items()]
        return cls(
            table.title, [table.factors + table.columns, *rows], len(table.factors), table.note
        )

    def escaped(self, escape: Callable[[str], str]) -> "Grid":
        def clean(text: str) -> str:
            return escape(printable(text))

        rows = [list(map(clean, row)) for row in self.rows]
        return Grid(clean(self.title), rows, self.labels, clean(self.note))

    def aligned(self) -> list[list[str]]:
        widths = [max(3, *map(cell_len, column)) for column in zip(*self.rows, strict=True)]
        return [
            [self._padded(cell, widths[column], column) for column, cell in enumerate(row)]
            for row in self.rows
        ]

    def piped(self) -> list[str]:
        """The rows as those of a Markdown table."""
        header, *rows = self.aligned()
        rule = [
            "-" * (cell_len(cell) - 1) + ("-" if column < self.labels else ":")
            for column, cell in enumerate(header)
        ]
        return [f"| {' | '.join(row)} |" for row in (header, rule, *rows)]

    def _padded(self, cell: str, width: int, column: int) -> str:
        padding = " " * (width - cell_len(cell))
        return cell + padding if column < self.labels else padding + cell


def render(grids: Iterable[Grid], style: Style) -> str:
    write = {"terminal": _terminal, "markdown": _markdown, "latex": _latex}[style]
    return "\n\n".join("\n".join(write(grid)).strip("\n") for grid in grids) + "\n"


def _terminal(grid: Grid) -> Sequence[str]:
    grid = grid.escaped(str)
    header, *rows = grid.aligned()
    rule = ["-" * cell_len(cell) for cell in header]
    return [grid.title, *("  ".join(row).rstrip() for row in (header, rule, *rows)), grid.note]


def _markdown(grid: Grid) -> Sequence[str]:
    grid = grid.escaped(lambda text: _MARKDOWN.sub(r"\\\g<0>", text))
    return [grid.title.strip() and f"**{grid.title.strip()}**", "", *grid.piped(), "", grid.note]


def _latex(grid: Grid) -> Sequence[str]:
    grid = grid.escaped(lambda text: text.translate(_LATEX))
    header, *rows = (f"    {' & '.join(row)} \\\\" for row in grid.aligned())
    caption = f"{grid.title.rstrip('.')}. {grid.note}" if grid.title else grid.note
    columns = "l" * grid.labels + "r" * (len(grid.rows[0]) - grid.labels)
    return [
        r"\begin{table}",
        r"  \centering",
        rf"  \caption{{{caption}}}",
        rf"  \begin{{tabular}}{{{columns}}}",
        r"    \hline",
        header,
        r"    \hline",
        *rows,
        r"    \hline",
        r"  \end{tabular}",
        r"\end{table}",
    ]
