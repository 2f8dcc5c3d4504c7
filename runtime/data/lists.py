"""Reads the list of `--set NAME=@FILE`: an item a line, a table's column, or a section."""

import re
import unicodedata
from collections.abc import Collection
from itertools import chain
from pathlib import Path

from gramlet.runtime.data.dialects import Objects
from gramlet.runtime.data.sheets import SAMPLE_LINES, Sheet, one_column, sheets_of, without_title
from gramlet.runtime.files.text import read_batches
from gramlet.runtime.ir.errors import GramletError

_SECTION = re.compile(r'"?###\s*(\w+)\s*###[",;]*')  # as MorphAGram heads prefixes and suffixes


def read_list(path: Path, name: str) -> tuple[str, ...]:
    """The items for the param `name`."""
    read = chain.from_iterable(read_batches(path, advice="save it as UTF-8"))
    trimmed = (line.rstrip(" ") for line in read)  # or the item `#` would be a comment
    lines = _section([unicodedata.normalize("NFC", line) for line in trimmed], name, path)
    sheet = _sheet(path, lines[:SAMPLE_LINES], _headings(name))
    rows = [cells for _, cells in sheet.rows(enumerate(lines, 1)) if cells]
    worded = [n for n in range(sheet.width) if n not in sheet.numeric and any(sheet.column(n))]
    places = [n for n, heading in enumerate(sheet.header) if heading in _headings(name)] or worded
    if len(places) > 1 and len(rows) + bool(sheet.header) > 1:
        raise GramletError(f"{path} has several columns; head the right one `{name}`")
    return tuple(row[place] for row in rows for place in places or [0] if row[place])


def _sheet(path: Path, sample: list[str], headings: Collection[str]) -> Sheet:
    """A comma, a space or a quote is an item like any other, unless the file is plainly a table."""
    names = {*headings, "count", "frequency"}
    for sheet in sorted(sheets_of(str(path), sample, names), key=lambda each: not each.header):
        is_headed = len(sheet.header) > 1 and not names.isdisjoint(sheet.header)
        is_even = sheet.width > 1 and sheet.regularity > 0.6
        if sheet.dialect.separator == " ":
            is_table = is_even and 0 < len(sheet.numeric) < sheet.width
        else:
            is_table = is_headed or is_even or sheet.dialect.separator == "\t"
        if is_table or isinstance(sheet.dialect, Objects):
            return without_title(sheet, sample)
    all_quoted = all(re.fullmatch('".*"', line.strip()) for line in sample if line.strip())
    quoting = all_quoted or path.suffix.lower() == ".csv"
    return one_column(str(path), sample, headings, quoting=quoting)


def _section(lines: list[str], name: str, path: Path) -> list[str]:
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for line in lines:
        if heading := _SECTION.fullmatch(line.strip()):
            current = sections.setdefault(heading[1], [])
        else:
            current.append(line)
    for title, found in sections.items():
        if title.lower() in _headings(name) or (len(sections) == 1 and not name.endswith("fixes")):
            return found
    if sections:
        raise GramletError(
            f"{path} has no section ###{name.upper()}###, only {', '.join(sections)}"
        )
    return lines


def _headings(name: str) -> set[str]:
    """The name and its singular. A shorter word could be an item."""
    forms = (name.lower().removesuffix(ending) for ending in ("", "s", "es"))
    return {form for form in forms if len(form) > 3}
