"""Whether a corpus is a table, and which of its columns hold the text and the gold."""

import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import permutations
from statistics import mean
from typing import NamedTuple

from gramlet.runtime.data.analyses import analyses_of
from gramlet.runtime.data.dialects import NUMBER, Cells, Lines, Numbered, Objects
from gramlet.runtime.data.reading import Format, Reading, column_texts, columns_by_role
from gramlet.runtime.data.sheets import Sheet, one_column, sheets_of, without_title
from gramlet.runtime.ir.errors import GramletError

_WORDS = {"word", "words", "form", "forms", "wordform", "word_form", "token", "tokens"}
_UTTERANCES = {"text", "utterance", "utterances", "sentence", "sentences", "transcript"}
_ENTRIES = {"type", "types", "lemma", "term", "item", "entry"}  # the text, if nothing above is
_MORPHS = {"morphemes", "morphs", "segments", "segmentation", "segmented", "analysis", "gold"}
_OTHERS = {"count", "counts", "freq", "frequency", "n", "rank", "id", "pos", "tag", "speaker", "lf"}
_NAMES = _WORDS | _UTTERANCES | _ENTRIES | _MORPHS | _OTHERS
_MOST_COLUMNS = 12  # that are searched for words and their morphs


class Analysed(NamedTuple):
    """A row of a gold table."""

    number: int
    word: str
    analyses: list[list[str]]  # those that spell the word
    has_cell: bool  # if it has none, the gold is partial and not wrong


@dataclass(frozen=True)
class Table:
    sheet: Sheet
    text: int
    morphs: int | None = None
    spread: bool = False  # the analyses take all the cells from `morphs` on

    @property
    def format(self) -> Format:
        if self.morphs is not None:
            return "morphs"
        of_utterances = _UTTERANCES & {*self.sheet.header[self.text : self.text + 1]}
        is_list = self.sheet.numeric and not of_utterances and not self.has_phrases
        return "wordlist" if is_list else "plain"

    @property
    def has_phrases(self) -> bool:
        return sum(" " in cell for cell in self.sample) > len(self.sample) / 2

    @property
    def sample(self) -> list[str]:
        return self.sheet.column(self.text)

    def texts(self, lines: Lines) -> Iterator[tuple[int, str]]:
        """Each row's text. A title, a header and a comment are blank, to keep output in line."""
        width = self.sheet.width
        checks = self.sheet.dialect.separator in (",", ";") and self.morphs is None
        for number, cells in self.sheet.rows(lines):
            # Extra cells are of a number such as 12,345, or else of a text that lacks its quotes.
            if checks and any(cells[width:]) and not all(map(NUMBER.fullmatch, cells[width - 1 :])):
                raise self.sheet.too_many(number, cells)
            yield number, cells[self.text].replace("\n", " ") if self.text < len(cells) else ""

    def analysed(self, lines: Lines, *, tokens: bool = False) -> Iterator[Analysed]:
        for number, cells in self.sheet.rows(lines):
            if self.text < len(cells) and cells[self.text]:
                yield self.row(number, cells, tokens=tokens)

    def row(self, number: int, cells: list[str], *, tokens: bool = False) -> Analysed:
        assert self.morphs is not None
        joiner = "," if self.sheet.dialect.separator == "," else " "
        cell = joiner.join(cells[self.morphs : None if self.spread else self.morphs + 1])
        word = unicodedata.normalize("NFC", "".join(cells[self.text : self.text + 1]))
        found = analyses_of(word, unicodedata.normalize("NFC", cell), tokens=tokens)
        return Analysed(number, word, found, bool(cell.strip(", ")))


@dataclass(frozen=True)
class Purpose:
    """What is known of a file, apart from its lines and the user's options."""

    suffix: str = ""
    is_table: bool = False  # a data frame
    segmented: bool = False  # gold or a prediction, whose numbers are words and not counts
    secondary: bool = False  # --column was meant for another file, and holds only where it fits


def find_table(
    name: str, sample: Sequence[str], reading: Reading, purpose: Purpose
) -> Table | None:
    """None for text. A table whose text could be in several columns is refused."""
    named = columns_by_role(reading.column)
    if purpose.secondary and named:
        return _secondary_table(name, sample, reading, purpose)
    insists = bool(named) or purpose.is_table or reading.format in ("wordlist", "morphs")
    if reading.format and not insists:
        return None
    wanted = [each.lower() for each in named.values() if not each.isdecimal()]
    sheets = [
        sheet
        for sheet in sheets_of(name, sample, _NAMES, wanted)
        if sheet.dialect.separator not in {each[0] for each in reading.separators} - {" "}
        or len(_NAMES.intersection(sheet.header)) > 1
    ]
    sheets = [sheet for sheet in sheets if _has_header(sheet, set(wanted))] or sheets
    if "word" not in named:
        for sheet in sheets:
            if table := _with_morphs(sheet, None, named, reading):
                return _checked(
                    replace(table, sheet=without_title(sheet, sample)), reading, purpose
                )
    found = _likeliest(sheets, reading, purpose, insists) or _single(name, sample, wanted, purpose)
    if found is None and not insists:
        return None
    sheet = without_title(found or one_column(name, sample, wanted), sample)
    text = sheet.place(named["word"]) if "word" in named else _text_column(sheet, reading)
    table = _with_morphs(sheet, text, named, reading) or Table(sheet, text)
    return _checked(table, reading, purpose)


def _secondary_table(
    name: str, sample: Sequence[str], reading: Reading, purpose: Purpose
) -> Table | None:
    """Names hold where the header has them, and numbers where the table is ambiguous without."""
    named, own = columns_by_role(reading.column), replace(purpose, secondary=False)
    names = {role: each.lower() for role, each in named.items() if not each.isdecimal()}
    headers = [sheet.header for sheet in sheets_of(name, sample, {*_NAMES, *names.values()})]
    fitting = {role: each for role, each in names.items() if any(each in h for h in headers)}
    try:
        return find_table(name, sample, replace(reading, column=column_texts(fitting)), own)
    except GramletError:
        if len(names) == len(named):
            raise
    fitting |= {role: each for role, each in named.items() if role not in names}
    return find_table(name, sample, replace(reading, column=column_texts(fitting)), own)


def _likeliest(
    sheets: list[Sheet], reading: Reading, purpose: Purpose, insists: bool
) -> Sheet | None:
    wanted = {each.lower() for each in columns_by_role(reading.column).values()}
    tokens = reading.kind == "tokens"
    for test in (
        lambda sheet: isinstance(sheet.dialect, Objects) or _has_header(sheet, wanted),
        lambda sheet: _is_table(sheet, purpose, tokens, insists),
        lambda sheet: insists and _may_be_table(sheet, tokens and not wanted, bool(wanted)),
    ):
        if found := next(filter(test, sheets), None):
            return found
    return None


def _has_header(sheet: Sheet, wanted: set[str]) -> bool:
    if sheet.dialect.separator == " " and sheet.regularity < 0.9:
        return False  # prose may well hold `word` and `form`
    has_wanted = bool(wanted.intersection(sheet.header)) and len(sheet.header) > 1
    known = len(_NAMES.intersection(sheet.header))
    return has_wanted or known > (len(sheet.header) / 2 if sheet.dialect.separator == " " else 1)


def _is_table(sheet: Sheet, purpose: Purpose, tokens: bool, insists: bool) -> bool:
    """Whether the separator makes columns. In text, it stands here and there."""
    rows, separator = [cells for _, cells in sheet.sample], sheet.dialect.separator
    if sheet.width < 2 or sum(len(cells) > 1 for cells in rows) < 0.6 * len(rows):
        return False
    has_numbers = 0 < len(sheet.numeric) < sheet.width
    if _has_tags(sheet) and not tokens:
        return True
    if separator == " ":  # where numbers may be words or tokens
        is_even = sheet.regularity > 0.8 and not sheet.numeric.isdisjoint({0, sheet.width - 1})
        may_count = insists or (len(rows) > 1 and not tokens and not purpose.segmented)
        return has_numbers and is_even and may_count
    if has_numbers or (sheet.header and sheet.regularity > 0.9):
        return True
    if separator == "\t":
        is_even = sum(n for _, n in sheet.widths.most_common(1 + (len(rows) > 7))) > 0.8 * len(rows)
        has_spaces = sum(" " in "".join(cells) for cells in rows) > len(rows) / 2
        return len(rows) > 1 and (is_even or has_spaces)
    if separator == "|":
        return False
    has_spaces = any(" " in "".join(cells) for cells in rows)
    enough = 1 if purpose.suffix == ".csv" else 5 if has_spaces else 2
    return sheet.regularity > 0.9 and len(rows) >= enough


def _has_tags(sheet: Sheet) -> bool:
    """Whether one column is in capitals, as parts of speech are, and another is not."""
    if sheet.regularity < 0.9 or len(sheet.sample) < 3:
        return False
    columns = map(sheet.column, range(min(sheet.width, _MOST_COLUMNS)))
    shares = [mean(len(cell) > 1 and cell.isupper() for cell in cells) for cells in columns]
    return max(shares) > 0.9 and min(shares) < 0.5


def _may_be_table(sheet: Sheet, tokens: bool, has_column: bool) -> bool:
    if sheet.width < 2:
        return False
    return sheet.dialect.separator != " " or has_column or (sheet.regularity > 0.8 and not tokens)


def _single(name: str, sample: Sequence[str], wanted: list[str], purpose: Purpose) -> Sheet | None:
    """A spreadsheet of one column."""
    if purpose.suffix not in (".csv", ".tsv"):
        return None
    sheet = one_column(name, sample, {*_NAMES, *wanted}, quoting=purpose.suffix == ".csv")
    return sheet if sheet.header or purpose.suffix == ".csv" else None


def _text_column(sheet: Sheet, reading: Reading) -> int:
    """The one that the header names so, or else the only one that has words."""
    names = [*sheet.header, *[""] * sheet.width]
    places = [place for place in range(sheet.width) if place not in sheet.numeric]
    choices = [
        [place for place in places if names[place] in _WORDS | _UTTERANCES],
        [place for place in places if names[place] in _ENTRIES and _lists(sheet.column(place))],
        [
            place
            for place in places
            if names[place] not in _OTHERS
            and sum(map(bool, sheet.column(place))) >= len(sheet.sample) / 2
        ],
    ]
    places = next(filter(None, choices), [])
    is_numbered_text = isinstance(sheet.dialect, Numbered) and any(
        Table(sheet, place).has_phrases for place in places
    )
    if sheet.width == 1 or (len(places) == 1 and (reading.format or not is_numbered_text)):
        return places[0] if places else 0
    how = "" if sheet.header else " NUMBER (or NAME, if the first row is a header)"
    as_text = "" if reading.format else ", or read whole lines with --format plain"
    raise GramletError(
        f"{sheet.name} is a table with the columns {sheet.listing()}; "
        f"name the one that holds the text with --column{how}{as_text}"
    )


def _lists(cells: list[str]) -> bool:
    """Whether a `type` or an `item` is an entry of a list, and not a label that rows share."""
    return len(set(cells)) > 0.8 * len(cells)


def _with_morphs(
    sheet: Sheet, text: int | None, named: dict[str, str], reading: Reading
) -> Table | None:
    """The table of words and analyses, if some column's cells spell another's."""
    places = range(min(max([sheet.width, *sheet.widths]), _MOST_COLUMNS))
    pairs = [pair for pair in permutations(places, 2) if text in (None, pair[0])]
    if "morphemes" in named and text is not None:
        pairs = [(text, sheet.place(named["morphemes"]))]
    elif "morphemes" in named:
        pairs = [pair for pair in pairs if pair[1] == sheet.find(named["morphemes"])]
    elif sheet.dialect.separator == " ":
        pairs = [pair for pair in pairs if pair == (0, 1)]
    tables = [Table(sheet, *pair) for pair in pairs]
    tables += [Table(sheet, word, morphs, spread=True) for word, morphs in pairs if word < morphs]
    needs_cuts = reading.format != "morphs" and "morphemes" not in named
    fits = [_fit(table, needs_cuts) for table in tables]
    if any(fits) or ("morphemes" in named and text is not None):
        return tables[fits.index(max(fits))]
    return None


def _fit(table: Table, needs_cuts: bool) -> float:
    """How well one column analyses another, by the morphs that it gives; 0 if it does not."""
    assert table.morphs is not None
    sheet = table.sheet
    filled = [row for row in sheet.sample if any(row[1][table.morphs : table.morphs + 1])][:100]
    rows = [table.row(*row) for row in filled]
    sizes = [len(morphs) for row in rows for morphs in row.analyses]
    spelled = sum(bool(row.analyses) for row in rows)
    is_named = bool(_MORPHS.intersection(sheet.header[table.morphs : table.morphs + 1]))
    # SIGMORPHON's canonical analyses seldom spell their word.
    is_marked = sum(" @@" in cells[table.morphs] for _, cells in filled) > 0.3 * len(rows)
    if sheet.dialect.separator == " ":  # where one `byebye bye bye` may be a line of text
        is_likely = spelled > 0.7 * len(sheet.sample[:100])
    else:  # gold may be partial, but in text a comma stands between two like words by chance
        is_partial = sheet.dialect.separator == "\t" and table.text == 0
        least = 0 if is_named else 0.3 * len(rows if is_partial else sheet.sample[:100])
        is_likely = spelled > least or (is_marked and table.text == 0)
    has_cuts = is_named or is_marked or (is_likely and _count_cut(table, filled) > 0.1 * spelled)
    return sum(sizes) + 1 + is_named if is_likely and (has_cuts or not needs_cuts) else 0


def _count_cut(table: Table, rows: Sequence[Cells]) -> int:
    """A column of lemmas repeats many a word, spaces and all, but that cuts nothing."""
    assert table.morphs is not None
    cut = 0
    for number, cells in rows:
        row = table.row(number, cells, tokens=True)
        pieces, written = len(row.word.split()), len(cells[table.morphs].split())
        cut += any(len(each) > 1 and {len(each), written} != {pieces} for each in row.analyses)
    return cut


def _checked(table: Table, reading: Reading, purpose: Purpose) -> Table:
    sheet = table.sheet
    is_chosen = reading.column or reading.format or purpose.segmented or purpose.secondary
    if {"word", "lf"} <= set(sheet.header) and not is_chosen:
        raise GramletError(
            f"{sheet.name} is a table of words and logical forms; it needs a CCG inventory, "
            "such as word-grammar, or --column word to read the words alone"
        )
    if reading.format == "morphs" and table.morphs is None:
        raise GramletError(
            f"{sheet.name} has no column of morphs that spell its words, as in `walked<TAB>walk ed`"
        )
    words = sum(len(cell.split()) for cell in table.sample)
    is_prose = sheet.width == 1 and words > 2.5 * len(table.sample) and reading.kind == "characters"
    if reading.format == "wordlist" and is_prose and reading.boundary is None:
        raise GramletError(
            f"{sheet.name} has several words on most lines; take its distinct words with "
            "--format plain --word-types, or name a column with --column"
        )
    return table
