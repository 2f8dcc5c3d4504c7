"""The one reader of tables. A file's dialect and header are settled once, from its first lines."""

import re
import warnings
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, islice

from gramlet.runtime.data.dialects import (
    FIGURE,
    MISSING,
    NUMBER,
    Cells,
    Dialect,
    Lines,
    Numbered,
    Objects,
    Quoting,
    Verbatim,
    dialects_of,
)
from gramlet.runtime.files.text import Location, name_of, read_lines
from gramlet.runtime.files.tsv import unescape
from gramlet.runtime.ir.errors import GramletError

SAMPLE_LINES = 500
_LINES_ABOVE_HEADER = 50
_TOTALS = frozenset(
    case(label) + colon
    for label in ("total", "totals", "grand total", "sum", "summe", "gesamt", "итого", "合计")
    for case in (str.lower, str.capitalize, str.title, str.upper)
    for colon in ("", ":")
)
_RULE = re.compile(r"[-=|:+ ]{5,}")  # under a header in Markdown or in a program's output


@dataclass(frozen=True)
class Sheet:
    name: str
    dialect: Dialect
    sample: Sequence[Cells]  # the first filled rows under the header
    header: tuple[str, ...] = ()  # in small letters
    first: int = 1  # the lines before this one are a title and the header

    @cached_property
    def widths(self) -> Counter[int]:
        return Counter(len(cells) for _, cells in self.sample)

    @cached_property
    def width(self) -> int:
        return len(self.header) or max(self.widths, key=lambda n: (self.widths[n], n), default=1)

    @property
    def regularity(self) -> float:
        """The share of rows that have the usual number of cells."""
        return self.widths[self.width] / len(self.sample) if self.sample else 1.0

    @cached_property
    def numeric(self) -> set[int]:
        """The columns of counts, ranks and other numbers."""
        columns = (self.column(place) for place in range(min(self.width, 100)))
        known = ([cell for cell in cells if not MISSING.fullmatch(cell)] for cells in columns)
        return {
            place
            for place, cells in enumerate(known)
            if sum(bool(FIGURE.fullmatch(cell)) for cell in cells) > 0.6 * len(cells)
        }

    def column(self, place: int) -> list[str]:
        return [cells[place] if place < len(cells) else "" for _, cells in self.sample]

    def find(self, column: str) -> int | None:
        """A column by its name or, failing that, by its number from 1."""
        if (name := column.strip().lower()) in self.header:
            if self.header.count(name) > 1:
                raise GramletError(f"{self.name}:{self.first - 1}: two columns are named `{name}`")
            return self.header.index(name)
        widest = max([self.width, *self.widths])
        return int(name) - 1 if name.isdecimal() and 0 < int(name) <= widest else None

    def place(self, column: str) -> int:
        if (place := self.find(column)) is None:
            raise GramletError(f"{self.name} has no column {column}; it has {self.listing()}")
        return place

    def listing(self) -> str:
        """The columns as --column names them, for a message."""
        first = [*(self.sample[0][1] if self.sample else ()), *[""] * self.width]
        names = [*self.header, *[""] * self.width]
        shown = [names[n] or f"{n + 1} ({first[n][:20]!r})" for n in range(self.width)]
        return ", ".join(shown[:12]) + ", ..." * (len(shown) > 12)

    def rows(self, lines: Lines) -> Iterator[Cells]:
        """Titles, headers, comments, totals and empty rows have no cells; others have `width`."""
        header, width, first = list(self.header), self.width, self.first
        lines = ((n, "" if n < first or _is_comment(line) else line) for n, line in lines)
        for number, cells in self.dialect.rows(self.name, lines):
            if len(cells) < width:
                cells += [""] * (width - len(cells))
            is_header = header and cells[-1].lower() == header[-1] and self._is_repeat(cells)
            if not _TOTALS.isdisjoint(cells) and self._is_total(number, cells):
                warnings.warn(f"{self.name}:{number}: this row is read as a total", stacklevel=2)
                cells = []
            yield number, cells if any(cells) and not is_header else []

    def too_many(self, number: int, cells: list[str]) -> GramletError:
        separator = self.dialect.separator
        advice = f"put a cell that contains {separator!r} in double quotes"
        return GramletError(
            f"{self.name}:{number}: this row has {len(cells)} cells and the table {self.width}; "
            + ("is a separator too many?" if separator.isspace() else advice)
        )

    def _is_total(self, number: int, cells: list[str]) -> bool:
        """`total` is also a word, but then its count is not the sum of the others."""
        for place in self.numeric:
            above = [row[place] for n, row in self.sample if n < number and place < len(row)]
            *counts, own = map(_amount, [*above, cells[place]])
            is_rank = len(counts) > 20 and counts[-1] - counts[0] == len(counts) - 1
            if len(counts) > 1 and not is_rank and 0 < 0.999 * sum(counts) <= own:
                return own < 1.001 * sum(counts) or number > SAMPLE_LINES
        return False

    def _is_repeat(self, cells: list[str]) -> bool:
        """Files that were joined repeat their header."""
        return not isinstance(self.dialect, Objects) and _names(cells) == self.header


def sheets_of(
    name: str, sample: Sequence[str], names: Collection[str], wanted: Collection[str] = ()
) -> Iterator[Sheet]:
    """The readings of a file's first lines as a table, one for each separator that they have.

    `names` are what columns may be called. A row that has all of `wanted` is the header.
    """
    numbered = [(n, "" if _is_comment(line) else line) for n, line in enumerate(sample, 1)]
    for dialects in dialects_of([line for _, line in numbered if line.strip()] or [""]):
        found = [_sheet(name, each, numbered, names, wanted) for each in dialects]
        yield max(found, key=_evenness)


def one_column(
    name: str, sample: Sequence[str], names: Collection[str], *, quoting: bool = False
) -> Sheet:
    """Each line as one cell, under a header if the first is among `names`."""
    dialect: Dialect = Quoting(",") if quoting else Verbatim("\n")
    rows = _filled(
        name, dialect, [each for each in enumerate(sample, 1) if not _is_comment(each[1])]
    )
    if (above := _lone_header(rows, names)) is None:
        return Sheet(name, dialect, rows)
    return Sheet(name, dialect, rows[above + 1 :], _names(rows[above][1]), rows[above][0] + 1)


def read_sheet(
    location: Location,
    required: Sequence[str],
    optional: Sequence[str] = (),
    encoding: str | None = None,
    columns: Mapping[str, str] | None = None,
) -> Iterator[Cells]:
    """Each filled row's line, and its cells in the columns asked for. A missing cell is empty.

    `columns` gives the names or numbers of those that the file calls otherwise.
    """
    lines = read_lines(location, encoding)
    return named_cells(name_of(location), lines, required, optional, columns)


def named_cells(
    name: str,
    lines: Iterator[str],
    required: Sequence[str],
    optional: Sequence[str] = (),
    columns: Mapping[str, str] | None = None,
) -> Iterator[Cells]:
    """As `read_sheet`, from the lines of a file."""
    sample, columns = list(islice(lines, SAMPLE_LINES)), columns or {}
    sheet = _sheet_with(name, sample, [columns.get(each, each) for each in required], optional)
    places = [
        sheet.place(columns[each]) if each in columns else sheet.find(each)
        for each in (*required, *optional)
    ]
    for number, row in sheet.rows(enumerate(chain(sample, lines), 1)):
        if not row:
            continue
        if any(row[sheet.width :]):
            raise sheet.too_many(number, row)
        cells = ["" if at is None or at >= len(row) else unescape(row[at]) for at in places]
        if any("\n" in cell for cell in cells):
            raise GramletError(f'{name}:{number}: a cell runs over several lines; is a " unclosed?')
        yield number, cells


def has_columns(location: Location, columns: Sequence[str], encoding: str | None = None) -> bool:
    try:
        _sheet_with("", list(islice(read_lines(location, encoding), _LINES_ABOVE_HEADER)), columns)
    except GramletError:
        return False
    return True


def _sheet_with(
    name: str, sample: list[str], required: Sequence[str], optional: Sequence[str] = ()
) -> Sheet:
    if not any(line.strip() for line in sample):
        raise GramletError(f"{name} is empty")
    named = [each.lower() for each in required if not each.isdecimal()]
    sheets = list(sheets_of(name, sample, {*named, *optional, "word", "lf"}, named))
    sheet = max(sheets, key=lambda each: sum(each.find(one) is not None for one in required))
    if missing := [column for column in required if sheet.find(column) is None]:
        hint = "; `gramlet data nouns` makes one from a treebank" * (".conllu" in name)
        raise GramletError(
            f"{name}:{max(sheet.first - 1, 1)}: the column `{missing[0]}` is missing. The table "
            f"needs a header with {', '.join(required)}, separated by tabs, commas or semicolons, "
            f"or --column NAME=COLUMN for each that has another name{hint}"
        )
    return sheet


def _sheet(
    name: str, dialect: Dialect, lines: Lines, names: Collection[str], wanted: Collection[str]
) -> Sheet:
    rows = _filled(name, dialect, lines)
    if isinstance(dialect, Objects):
        return Sheet(name, dialect, rows, _names(dialect.keys))
    top = rows[:_LINES_ABOVE_HEADER]
    if isinstance(dialect, Numbered):  # whose header has no numbers to be cut at
        top = [(number, " ".join(cells).split()) for number, cells in top]
    above = _header_row(top, names, wanted)
    if dialect.separator != " " and all(sum(map(bool, cells)) == 1 for _, cells in rows):
        above = _lone_header(top, names) if above is None else above
    if above is None:
        return Sheet(name, dialect, rows)
    sheet = Sheet(name, dialect, rows[above + 1 :], first=rows[above][0] + 1)
    header = _names(top[above][1])
    if isinstance(dialect, Numbered) and len(header) != sheet.width:
        return Sheet(name, dialect, rows)
    if sheet.width == len(header) + 1 and 0 in sheet.numeric and sheet.regularity == 1:
        header = ("", *header)  # R does not name its row numbers
    return replace(sheet, header=header)


def _header_row(rows: list[Cells], names: Collection[str], wanted: Collection[str]) -> int | None:
    """A header has the names that are wanted, or two usual ones, or is a first row that differs."""
    filled = [[name for name in _names(cells) if name] for _, cells in rows]
    for place, found in enumerate(filled):
        if wanted and set(wanted) <= set(found):
            return place
    candidates = [place for place, found in enumerate(filled) if len(found) > 1][:5]
    for place in candidates:
        found = filled[place]
        spellings = {re.sub(r"\W", "", name) for name in found}  # `words, word s` is no header
        if len(spellings) < len(found) or any(map(NUMBER.fullmatch, found)):
            continue
        if sum(name in names for name in found) > 1:
            return place
        if place == candidates[0] and _heads(rows[place][1], rows[place + 1 :], names):
            return place
    return None


def _lone_header(rows: list[Cells], names: Collection[str]) -> int | None:
    """A usual name heads a single column if it is first, or follows a title that stands apart."""
    for place, (number, cells) in enumerate(rows[:4]):
        above = rows[place - 1]
        is_first = not place or above[0] < number - 1 or above[1][0].startswith("sep=")
        if is_first and _names(cells)[0] in names:
            return place
    return None


def _heads(cells: list[str], below: list[Cells], names: Collection[str]) -> bool:
    """Whether a row with one usual name, or none, is a header. Short names are tags too."""
    known = [name for name in _names(cells) if name in names]
    has_capitals = all(cell[0].isupper() and not MISSING.fullmatch(cell) for cell in cells if cell)
    if any(name in _names(row) and len(name) < 4 for name in known for _, row in below):
        return False
    is_over_numbers = len(below) > 0 and all(
        len(row) >= len(cells) and any(map(NUMBER.fullmatch, row)) for _, row in below[:5]
    )
    return any(len(name) > 3 for name in known) or (
        is_over_numbers and (bool(known) or has_capitals)
    )


def without_title(sheet: Sheet, sample: Sequence[str]) -> Sheet:
    """Above a table without a header, a lone cell is a title if it has spaces or stands apart.

    A row that has words over the columns of numbers is a header, or the second row of one.
    """
    titles = 0
    is_wide = any(sum(map(bool, cells)) > 1 for _, cells in sheet.sample)
    for number, cells in sheet.sample[:-1] if sheet.width > 1 and is_wide else ():
        text, *others = filter(None, cells)
        apart = not sample[number].strip(' \t;,"') or text.startswith("sep=")
        is_title = not (sheet.header or others) and (apart or " " in text)
        if not (is_title or _labels_numbers(sheet, cells)):
            break
        if not (is_title and apart):
            kind = "title" if is_title else "header"
            warnings.warn(f"{sheet.name}:{number}: this line is read as a {kind}", stacklevel=2)
        titles += 1
    if not titles:
        return sheet
    return replace(sheet, sample=sheet.sample[titles:], first=sheet.sample[titles][0])


def _labels_numbers(sheet: Sheet, cells: list[str]) -> bool:
    """`#REF!` and `about 12` stand for a count, and label nothing."""
    over = [cells[place] for place in sheet.numeric if any(cells[place : place + 1])]
    return bool(over) and not any(
        MISSING.fullmatch(cell) or re.search(r"^#.|\d", re.sub(r"per .*", "", cell))
        for cell in over
    )


def _amount(cell: str) -> float:
    """A count, whatever parts its thousands. One or two digits after a sign are decimals."""
    found = re.fullmatch(r"(\d[\d.,'’\s]{0,30}?)(?:[.,](\d\d?))?%?", cell)
    return float(re.sub(r"\D", "", found[1]) + "." + (found[2] or "")) if found else 0


def _filled(name: str, dialect: Dialect, lines: Lines) -> list[Cells]:
    """The rows that have a cell, as far as the dialect can read them."""
    rows = []
    with suppress(GramletError):
        for number, cells in dialect.rows(name, lines):
            if any(cells):
                rows.append((number, cells))
    return rows


def _evenness(sheet: Sheet) -> tuple[int, float]:
    return sheet.widths[sheet.width], sheet.regularity if sheet.sample or sheet.header else 0


def _names(cells: Sequence[str]) -> tuple[str, ...]:
    return tuple(cell.lower().removeprefix("#").strip() or cell for cell in cells)


def _is_comment(line: str) -> bool:
    """`#` is also a letter, so a row may begin with it."""
    is_comment = line.startswith(("# ", '"# ', "##", "```")) and "\t" not in line.strip()
    return is_comment or ("---" in line and bool(_RULE.fullmatch(line)))
