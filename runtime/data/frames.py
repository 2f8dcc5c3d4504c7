"""A corpus that Python holds: strings, a series, a data frame or records."""

import json
from collections.abc import Iterable, Iterator, Mapping, Sized
from itertools import chain, count, islice
from typing import Any

from gramlet.runtime.data.dialects import cell_of, is_missing
from gramlet.runtime.ir.errors import GramletError


def lines_of(items: Any) -> tuple[Iterator[str], bool]:
    """Strings as lines, or a table as JSON Lines, with a line a row; and whether it is a table."""
    items = iter(records_of(items))
    first = list(islice(items, 1))
    is_table = any(isinstance(item, Mapping) for item in first)
    return map(_json_line if is_table else one_line, chain(first, items), count(1)), is_table


def records_of(items: Any) -> Iterable[Any]:
    """The rows of a data frame or of a mapping of columns. Iterating those gives only names."""
    if not isinstance(items, Iterable):
        raise GramletError(f"the input is {type(items).__name__}: not a path, lines or a table")
    is_frame = hasattr(type(items), "columns")  # a series may have a label of that name
    names = list(items.columns if is_frame else items if isinstance(items, Mapping) else ())  # type: ignore[attr-defined]
    if len(set(names)) < len(names):
        raise GramletError("two columns of the input have the same name")
    columns = [items[name] for name in names]  # type: ignore[index]
    if not columns or any(isinstance(x, str) or not isinstance(x, Sized) for x in columns):
        return items  # which may be words with their counts
    if len(set(map(len, columns))) > 1:
        raise GramletError("the columns of the input differ in length")
    return (dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True))


def one_line(line: object, number: int) -> str:
    if not isinstance(line, str):
        if is_missing(line):
            return ""
        raise GramletError(f"item {number} of the input is {type(line).__name__}, not a string")
    line = line.rstrip("\r\n")
    if "\n" in line:
        raise GramletError(f"item {number} of the input holds several lines; split it")
    return line.removeprefix("\ufeff")  # from a file that the caller opened as plain UTF-8


def _json_line(row: object, number: int) -> str:
    if not isinstance(row, Mapping):
        raise GramletError(f"item {number} of the input is {type(row).__name__}, not a row")
    return json.dumps({str(name): cell_of(value) for name, value in row.items()})
