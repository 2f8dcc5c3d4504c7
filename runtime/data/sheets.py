"""Tables as spreadsheets save them: any of three separators, quoted cells, a title on top."""

import csv
from collections.abc import Iterator, Sequence
from itertools import chain, islice

from gramlet.runtime.files.text import Location, name_of, read_lines
from gramlet.runtime.files.tsv import unescape
from gramlet.runtime.ir.errors import GramletError

SEPARATORS = "\t,;"
_LINES_ABOVE_HEADER = 50


def read_sheet(
    location: Location,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str | None = None,
) -> Iterator[tuple[int, list[str]]]:
    """Each filled row's line, and its cells in the columns asked for. A missing cell is empty."""
    name, lines = name_of(location), read_lines(location, encoding)
    top = list(islice(lines, _LINES_ABOVE_HEADER))
    above, separator, header = _find_header(name, top, required)
    wanted = [*required, *optional]
    if repeated := [column for column in wanted if header.count(column) > 1]:
        raise GramletError(f"{name}:{above}: two columns are named `{repeated[0]}`")
    places = [header.index(column) if column in header else None for column in wanted]
    for line, row in _rows(name, chain(top[above:], lines), separator, above):
        if any(row[len(header) :]):
            raise GramletError(
                f"{name}:{line}: this row has {len(row)} cells and the header {len(header)}; "
                f"put a cell that contains {separator!r} in double quotes"
            )
        row += [""] * (len(header) - len(row))
        cells = ["" if place is None else unescape(row[place]) for place in places]
        if any("\n" in cell for cell in cells):
            raise GramletError(f'{name}:{line}: a cell runs over several lines; is a " unclosed?')
        if any(row) and [cell.lower() for cell in row] != header:  # joined files repeat it
            yield line, cells


def has_columns(location: Location, columns: Sequence[str], encoding: str | None = None) -> bool:
    try:
        _find_header("", list(islice(read_lines(location, encoding), _LINES_ABOVE_HEADER)), columns)
    except GramletError:
        return False
    return True


def _find_header(name: str, top: list[str], required: Sequence[str]) -> tuple[int, str, list[str]]:
    """The line, separator and column names of the first row that names every required column."""
    if not any(line.strip() for line in top):
        raise GramletError(f"{name} is empty")
    candidates = [
        (number, separator, [cell.strip().lower() for cell in _cells(line[:10_000], separator)])
        for number, line in enumerate(top, 1)
        if line.strip()
        for separator in SEPARATORS
    ]
    number, separator, header = max(candidates, key=lambda row: len({*required} & {*row[2]}))
    if missing := [column for column in required if column not in header]:
        hint = "; `gramlet data nouns` makes one from a treebank" * (".conllu" in name)
        raise GramletError(
            f"{name}:{number}: the column `{missing[0]}` is missing. The table needs a header "
            f"with {', '.join(required)}, separated by tabs, commas or semicolons{hint}"
        )
    return number, separator, header


def _cells(line: str, separator: str) -> list[str]:
    return next(csv.reader([line], delimiter=separator, skipinitialspace=True))


def _rows(
    name: str, lines: Iterator[str], separator: str, above: int
) -> Iterator[tuple[int, list[str]]]:
    ended = (f"{line.rstrip(' ')}\n" for line in lines)
    reader = csv.reader(ended, delimiter=separator, skipinitialspace=True, strict=True)
    line = above + 1
    try:
        for row in reader:
            yield line, [cell.strip() for cell in row]
            line = above + reader.line_num + 1
    except csv.Error as error:
        raise GramletError(f"{name}:{line}: cannot read this row's quotes ({error})") from None
