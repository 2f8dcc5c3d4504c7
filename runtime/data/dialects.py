"""The ways in which a table's lines are cut into cells."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Any, Protocol

from gramlet.runtime.ir.errors import GramletError

Lines = Iterable[tuple[int, str]]  # each with its number
Cells = tuple[int, list[str]]  # the number of a row's first line, and its cells

NUMBER = re.compile(r"[-+]?(\d+([.,'’\s]\d+)*|[.,]\d+)([eE][-+]?\d+)?%?")
MISSING = re.compile(
    r"|[-–—?.]+|#?n/?a|nan|inf|null|none|unknown", re.IGNORECASE
)  # in place of a number

# Also `(12)`, `12.` and an identifier such as `talk_0012`: what counts or numbers a row.
_DRESSED = r"\(\d[\d.,]*\)|\d+\.|[A-Za-z\d_.:-]{0,40}\d{3}[A-Za-z\d_.:-]{0,40}"
FIGURE = re.compile(f"{NUMBER.pattern}|{_DRESSED}")

_QUOTED = re.compile(r'"((?:[^"]|"")*)"')


class Dialect(Protocol):
    @property
    def separator(self) -> str: ...

    def rows(self, name: str, lines: Lines) -> Iterator[Cells]: ...


@dataclass(frozen=True)
class Quoting:
    """CSV: a cell in double quotes may hold separators and line ends."""

    separator: str

    def rows(self, name: str, lines: Lines) -> Iterator[Cells]:
        lines = iter(lines)
        if (first := next(lines, None)) is None:
            return
        ended = (f"{line.rstrip(' ')}\n" for _, line in chain([first], lines))
        reader = csv.reader(ended, delimiter=self.separator, skipinitialspace=True, strict=True)
        number = first[0]
        try:
            for row in reader:
                yield number, [cell.strip() for cell in row]
                number = first[0] + reader.line_num
        except csv.Error as error:
            message = f"{name}:{number}: cannot read this row's quotes ({error})"
            raise GramletError(message) from None


@dataclass(frozen=True)
class Verbatim:
    """Each separator ends a cell, and a quote is text, but where a spreadsheet put it."""

    separator: str  # a space stands for any run of whitespace
    all_quoted: bool = False

    def rows(self, name: str, lines: Lines) -> Iterator[Cells]:
        separator = None if self.separator == " " else self.separator
        for number, line in lines:
            cells = [cell.strip() for cell in line.split(separator)]
            yield number, list(map(self._unquoted, cells)) if '"' in line else cells

    def _unquoted(self, cell: str) -> str:
        quoted = _QUOTED.fullmatch(cell)
        if quoted and (self.all_quoted or re.search('[",;]', quoted[1])):
            return quoted[1].replace('""', '"').strip()
        return cell


@dataclass(frozen=True)
class Numbered:
    """Spaces part so many numbers before and after a text, which may hold spaces itself."""

    before: int
    after: int
    separator = " "

    def rows(self, name: str, lines: Lines) -> Iterator[Cells]:
        plain = r"\d{1,3}(?:\s\d{3})+|(?=[-+.,]?\d)\S*[\d%]"
        number = f"({plain}|{_DRESSED}|(?i:{MISSING.pattern[1:]}))"
        parts = [*[number] * self.before, r"(\S.*?)", *[number] * self.after]
        row = re.compile(r"\s*" + r"\s+".join(parts) + r"\s*")
        for place, line in lines:
            if found := row.fullmatch(line):
                yield place, list(found.groups())
            else:
                yield place, [*[""] * self.before, line.strip(), *[""] * self.after]


@dataclass(frozen=True)
class Objects:
    """JSON Lines: an object a line, whose keys name the columns."""

    keys: tuple[str, ...]
    separator = ""

    def rows(self, name: str, lines: Lines) -> Iterator[Cells]:
        for number, line in lines:
            found = object_of(line.rstrip(", ")) if line.strip() else {}
            if found is None:
                raise GramletError(f"{name}:{number}: this line is not a JSON object")
            yield number, [cell_of(found.get(key)) for key in self.keys]


def object_of(line: str) -> dict[str, Any] | None:
    try:
        found = _decode(line)
    except (ValueError, RecursionError):
        return None
    return found if isinstance(found, dict) else None


def _flat(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """The keys of an inner object are columns too, named as in `translation.en`."""
    found: dict[str, Any] = {}
    for key, value in pairs:
        if isinstance(value, dict):
            found |= {f"{key}.{inner}": each for inner, each in value.items()}
        else:
            found[key] = value
    return found


_decode = json.JSONDecoder(object_pairs_hook=_flat).decode


def cell_of(value: Any) -> str:
    """A value of JSON or of a data frame as text. A list is of words; a missing value is empty."""
    if isinstance(value, str):
        return value.strip().encode(errors="replace").decode()  # JSON can hold half a character
    value = value.tolist() if hasattr(value, "tolist") else value
    if isinstance(value, list | tuple):
        return " ".join(map(str, value))
    return "" if is_missing(value) else str(value)


def is_missing(value: Any) -> bool:
    return value is None or (not isinstance(value, str) and str(value) in ("nan", "<NA>", "NaT"))


def dialects_of(lines: Sequence[str]) -> Iterator[list[Dialect]]:
    """For each separator that these filled lines have, the likeliest first: its dialects."""
    if sum(bool(re.match(r'\s*\{\s*"[^"]*"\s*:', line)) for line in lines) > len(lines) / 2:
        objects = (object_of(line.rstrip(", ")) or () for line in lines)
        yield [Objects(tuple(dict.fromkeys(chain.from_iterable(objects))))]
        return
    if any("\t" in line.strip() for line in lines):
        quoted = [any(map(_QUOTED.fullmatch, line.strip().split("\t"))) for line in lines]
        all_quoted = sum(quoted) > len(lines) / 2 or lines[0].count('"\t"') > 0
        yield [Verbatim("\t", all_quoted), Quoting("\t")]
    # The comma of `walked 12,345` separates nothing.
    words = " ".join(each for line in lines for each in line.split() if not NUMBER.fullmatch(each))
    for separator in ";,|":
        if separator in words:
            has_quoting = re.search(rf'(^|[ {separator}])"[^"\s][^"]*"($|[ {separator}])', words)
            yield [Quoting(separator), *([] if has_quoting else [Verbatim(separator)])]
    if sum(bool(re.match(r"\S+: +\S", line)) for line in lines) > 0.8 * len(lines):
        yield [Verbatim(": ")]
    yield [_spaced([line.split() for line in lines if not line.startswith("# ")])]


def _spaced(rows: list[list[str]]) -> Dialect:
    def numbers(side: list[list[str]]) -> int:
        """How many begin most rows. A header or a missing count may be among a few."""
        runs = [next((n for n, x in enumerate(row) if not FIGURE.fullmatch(x)), 0) for row in side]
        worded = [run for run, row in zip(runs, side, strict=True) if run or _has_word(row)]
        return sorted(worded)[int(0.34 * len(worded))] if worded else 0

    before, after = numbers(rows), numbers([row[::-1] for row in rows])
    widths = [len(row) - before - after for row in rows]
    if not before + after or any(widths.count(each) > 0.8 * len(rows) for each in {*widths} - {1}):
        return Verbatim(" ")
    return Numbered(before, after)


def _has_word(row: list[str]) -> bool:
    return not all(map(FIGURE.fullmatch, row))
