"""Reads the list of `--set NAME=@FILE`: an item a line, a spreadsheet's column, or a section."""

import csv
import re
import unicodedata
from pathlib import Path

from gramlet.dsl.diagnostics import read_text
from gramlet.runtime.ir.errors import GramletError

_SECTION = re.compile(r"###\s*(\w+)\s*###")  # as MorphAGram heads its prefixes and suffixes

Rows = list[list[str]]


def read_list(path: Path, name: str) -> tuple[str, ...]:
    """The items for the param `name`."""
    text = unicodedata.normalize("NFC", read_text(path))
    lines = [line for line in text.splitlines() if line.strip()]
    rows = [row for row in _cells(lines, path) if any(row)]
    return tuple(_section(_column(rows, name, path), name, path))


def _cells(lines: list[str], path: Path) -> Rows:
    """A comma or a quote is an item like any other, unless the file is plainly a table."""
    if lines and (stated := re.fullmatch("sep=(.)", lines[0])):
        lines, separators = lines[1:], [stated[1]]
    elif any("\t" in line.strip() for line in lines):
        separators = ["\t"]
    else:
        separators = [
            mark for mark in ";," if all(mark in line[1:] or line == mark for line in lines)
        ]
        separators = separators if any(len(line) > 1 for line in lines) else []
    if not separators and path.suffix.lower() == ".csv":
        separators = [max(",;", key="".join(lines).count)]
    if not separators and not all(re.fullmatch('".*"', line) for line in lines):
        return [[line.strip()] for line in lines]
    try:
        rows = csv.reader(lines, delimiter=[*separators, ","][0], strict=True)
        return [[cell.strip() for cell in row] for row in rows]
    except csv.Error as error:
        raise GramletError(f"{path}: a quoted cell is broken ({error})") from None


def _column(rows: Rows, name: str, path: Path) -> list[str]:
    """The column that is headed with the name, or else the only one that is not numbers."""
    for number, row in enumerate(rows[:5]):
        for place, cell in enumerate(row):
            if _is_heading(cell, name):
                return [row[place] for row in rows[number + 1 :] if any(row[place : place + 1])]
    cells = [(place, cell) for row in rows for place, cell in enumerate(row) if cell]
    worded = {place for place, cell in cells if not re.fullmatch(r"[\d.,]+", cell)}
    if len(worded) > 1 and len(rows) > 1:
        raise GramletError(f"{path} has several columns; head the right one `{name}`")
    return [cell for place, cell in cells if place in (worded or {0})]


def _section(items: list[str], name: str, path: Path) -> list[str]:
    sections: dict[str, list[str]] = {}
    current: list[str] = []
    for item in items:
        if heading := _SECTION.fullmatch(item):
            current = sections.setdefault(heading[1], [])
        else:
            current.append(item)
    for title, found in sections.items():
        if _is_heading(title, name) or (len(sections) == 1 and not name.endswith("fixes")):
            return found
    if sections:
        raise GramletError(
            f"{path} has no section ###{name.upper()}###, only {', '.join(sections)}"
        )
    return items


def _is_heading(cell: str, name: str) -> bool:
    plurals = [cell.casefold() + ending for ending in ("", "s", "es")]
    return name.casefold() in plurals and len(cell) > 3
