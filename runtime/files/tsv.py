"""Tab-separated tables whose cells stay text in a spreadsheet."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import IO

from gramlet.runtime.files.atomic import replacing

_FORMULA = re.compile(r"'*[=+\-@]")  # with apostrophes, so that reading undoes writing exactly


def write_rows(stream: IO[str], rows: Iterable[Sequence[object]]) -> None:
    """Text that would start a formula gets an apostrophe before it. Numbers stay as they are."""
    csv.writer(stream, delimiter="\t", lineterminator="\n").writerows(
        [f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell for cell in row]
        for row in rows
    )


def format_rows(rows: Iterable[Sequence[object]]) -> str:
    stream = io.StringIO()
    write_rows(stream, rows)
    return stream.getvalue()


def write_table(path: Path, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    with replacing(path) as stream:
        write_rows(stream, [header])
        write_rows(stream, rows)


def read_table(path: Path) -> Iterator[dict[str, str]]:
    """The rows of a table that `write_table` wrote."""
    with path.open(encoding="utf-8", newline="") as stream:
        for row in csv.DictReader(stream, delimiter="\t"):
            yield {column: unescape(cell or "") for column, cell in row.items() if column}


def unescape(cell: str) -> str:
    return cell.removeprefix("'") if _FORMULA.match(cell) else cell
