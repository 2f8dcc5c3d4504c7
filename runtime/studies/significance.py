"""Welch's t-test between two rows of a table, column by column."""

import warnings
from typing import NamedTuple

from gramlet.runtime.files.grids import Grid
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.studies.tabulation import Cell, Labels, Table


class Difference(NamedTuple):
    """The first row's mean less the second's. The test needs two runs of each, and some spread."""

    column: str
    difference: float | None
    low: float | None = None  # of the 95% confidence interval
    high: float | None = None
    p: float | None = None  # two-sided


def differences(table: Table, first: str, second: str) -> list[Difference]:
    rows = [table.rows[find_row(table, wanted)] for wanted in (first, second)]
    if rows[0] is rows[1]:
        raise GramletError(f"{first} and {second} are the same row")
    return [_welch(*each) for each in zip(table.columns, *rows, strict=True)]


def find_row(table: Table, wanted: str) -> Labels:
    """By its labels with commas between, in any order: each alone, or as OPTION=LABEL."""
    exact = [labels for labels in table.rows if ",".join(labels) == wanted]
    parts = {part.strip() for part in wanted.split(",")}
    found = exact or [
        labels
        for labels in table.rows
        if parts <= {*labels, *map("=".join, zip(table.factors, labels, strict=True))}
    ]
    if len(found) != 1:
        listed = [",".join(labels) for labels in found or table.rows]
        fault = (
            f"{wanted} fits {len(found)} rows:" if found else f"no row is {wanted}; the rows are"
        )
        raise GramletError(f"{fault} {'; '.join(listed[:12])}{'; ...' * (len(listed) > 12)}")
    return found[0]


def comparison(table: Table, first: str, second: str) -> Grid:
    rows = [[table.across or "score", "difference", "95% interval", "p"]]
    cells = next(iter(table.rows.values()))
    for found, cell in zip(differences(table, first, second), cells, strict=True):
        difference, low, high = (_signed(number, cell.digits) for number in found[1:4])
        test = ["–", "–"] if found.p is None else [f"{low} to {high}", f"{found.p:.2g}"]
        rows.append([found.column, difference, *test])
    note = "Welch's t-test over seeds, two-sided, not corrected for several tests."
    if any(row[-1] == "–" for row in rows):
        note += " It needs two runs in each row, and scores that vary."
    title = f"{first} minus {second}"
    return Grid(f"{table.title}: {title}" if table.title else title, rows, 1, note)


def _signed(number: float | None, digits: int) -> str:
    return "–" if number is None else f"{number:+.{digits}f}"


def _welch(column: str, first: Cell, second: Cell) -> Difference:
    if not (first.values and second.values):
        return Difference(column, None)
    difference = first.mean - second.mean
    if (
        first.deviation is None
        or second.deviation is None
        or not first.deviation + second.deviation
    ):
        return Difference(column, difference)
    from scipy.stats import ttest_ind

    with warnings.catch_warnings(action="ignore", category=RuntimeWarning):  # one row may not vary
        test = ttest_ind(first.values, second.values, equal_var=False)
        return Difference(
            column, difference, *map(float, (*test.confidence_interval(), test.pvalue))
        )
