"""The learners' input: words, each with its logical form and perhaps its morphemes."""

import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import accumulate, chain, pairwise
from typing import Any, NamedTuple, Self

from gramlet.runtime.data.analyses import analyses_of
from gramlet.runtime.data.dialects import cell_of
from gramlet.runtime.data.frames import lines_of, records_of
from gramlet.runtime.data.reading import columns_by_role
from gramlet.runtime.data.sheets import named_cells, read_sheet
from gramlet.runtime.data.underlying import align
from gramlet.runtime.files.text import Location, name_of
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.terms import Term, parse_term
from gramlet.runtime.ir.units import cut

COLUMNS = ("word", "lf", "morphemes")
LONGEST_WORD, LONGEST_SENTENCE = 200, 1000  # in characters
MOST_CONSTANTS, MOST_CANDIDATES = 24, 20

_BAR = re.compile(r"(?<=\))\s*\|\s*|\s+\|\s+")  # between candidates; a constant may have a bar

Cuts = tuple[int, ...]  # places between letters, ascending, from 0 to the word's length


class Text(NamedTuple):
    """A word or a sentence."""

    letters: tuple[str, ...]
    spaces: tuple[int, ...] = ()  # the letters that have one before them

    def form(self, start: int = 0, end: int | None = None) -> str:
        """Of some letters, with the spaces between them."""
        if not self.spaces:
            return "".join(self.letters[start:end])
        end = len(self.letters) if end is None else end
        places = [start, *(place for place in self.spaces if start < place < end), end]
        return " ".join("".join(self.letters[first:last]) for first, last in pairwise(places))


class Example(NamedTuple):
    letters: tuple[str, ...]
    meaning: Term
    morphemes: Cuts | None = None  # the gold: for scores, `gold` and `--units morphemes` only
    spaces: tuple[int, ...] = ()
    rivals: tuple[Term, ...] = ()  # further candidates, if it is not known which meaning is right

    @property
    def word(self) -> str:
        return Text(self.letters, self.spaces).form()

    @property
    def meanings(self) -> tuple[Term, ...]:
        return (self.meaning, *self.rivals)

    @property
    def lf(self) -> str:
        return " | ".join(map(str, self.meanings))

    def pieces(self, cuts: Sequence[int]) -> list[str]:
        return ["".join(self.letters[start:end]) for start, end in pairwise(cuts)]


@dataclass(frozen=True)
class Examples:
    """The rows of a table, in order."""

    name: str
    rows: Sequence[Example]
    lines: Sequence[int]

    @classmethod
    def read(cls, location: Location, encoding: str | None = None, column: Any = ()) -> Self:
        """`column` is as the option of that name."""
        rows = read_sheet(location, COLUMNS[:2], COLUMNS[2:], encoding, columns_by_role(column))
        return cls.of(rows, name_of(location))

    @classmethod
    def given(cls, table: Any, column: Any = ()) -> Self:
        """From a data frame, or from rows that are mappings or are in the order of `COLUMNS`."""
        rows = list(records_of(table))
        if rows and isinstance(rows[0], Mapping):
            lines, columns = lines_of(rows)[0], columns_by_role(column)
            return cls.of(
                named_cells("examples", lines, COLUMNS[:2], COLUMNS[2:], columns), "examples"
            )
        for number, row in enumerate(rows, 1):
            if isinstance(row, str) or len(row) not in (2, 3):
                raise GramletError(
                    f"examples:{number}: a row is a word, its lf and perhaps its morphemes"
                )
        return cls.of(enumerate((list(map(cell_of, row)) for row in rows), 1), "examples")

    @classmethod
    def of(cls, numbered: Iterable[tuple[int, Sequence[str]]], name: str) -> Self:
        """From lines, each with its word, logical form and perhaps morphemes."""
        example = cache(example_of)  # frequent words are read once, and share their memory
        rows, lines = [], []
        for line, cells in numbered:
            try:
                rows.append(example(*cells))
            except GramletError as error:
                raise GramletError(f"{name}:{line}: {error}") from None
            lines.append(line)
        if not rows:
            raise GramletError(f"{name} has no examples")
        return cls(name, rows, lines)

    def __len__(self) -> int:
        return len(self.rows)

    def take(self, numbers: Iterable[int]) -> "Examples":
        kept = list(numbers)
        return Examples(self.name, [self.rows[n] for n in kept], [self.lines[n] for n in kept])

    def place(self, number: int) -> str:
        return f"{self.name}:{self.lines[number]}"

    def with_gold(self) -> list[int]:
        return [number for number, row in enumerate(self.rows) if row.morphemes]

    def cells(self) -> Iterator[tuple[str, str, str]]:
        """The rows as text, in the order of `COLUMNS`."""
        distinct = {id(row): row for row in self.rows}
        texts = {
            key: (row.word, row.lf, " ".join(row.pieces(row.morphemes or ())))
            for key, row in distinct.items()
        }
        return (texts[id(row)] for row in self.rows)


def example_of(word: str, lf: str, morphemes: str = "") -> Example:
    letters, spaces = text_of(word)
    cuts = _cuts(letters, morphemes) if morphemes else None
    meanings = meanings_of(lf)
    return Example(letters, meanings[0], cuts, spaces, meanings[1:])


def text_of(written: str) -> Text:
    words = [cut(word, "characters") for word in written.split()]
    if not words:
        raise GramletError("the word is missing")
    *spaces, length = accumulate(map(len, words))
    if (longest := max(map(len, words))) > LONGEST_WORD:
        raise GramletError(f"the word has {longest} characters; the limit is {LONGEST_WORD}")
    if length > LONGEST_SENTENCE:
        raise GramletError(f"the sentence has {length} characters; the limit is {LONGEST_SENTENCE}")
    return Text(tuple(chain.from_iterable(words)), tuple(spaces))


@lru_cache(maxsize=1 << 16)  # a corpus keeps meanings as text, and is read more than once
def meanings_of(lf: str) -> tuple[Term, ...]:
    """The candidates of `a(b) | c(d)`."""
    candidates = _BAR.split(lf) if "|" in lf else [lf]
    if len(candidates) > MOST_CANDIDATES:
        raise GramletError(f"it has {len(candidates)} meanings; the limit is {MOST_CANDIDATES}")
    return tuple(dict.fromkeys(map(meaning_of, candidates)))


@lru_cache(maxsize=1 << 16)
def meaning_of(lf: str) -> Term:
    if not lf.strip():
        raise GramletError("the logical form is missing")
    meaning = parse_term(unicodedata.normalize("NFC", lf))
    if (size := len(meaning.constants())) > MOST_CONSTANTS:
        raise GramletError(f"the logical form has {size} constants; the limit is {MOST_CONSTANTS}")
    return meaning.normal().shortened() if "\\" in lf else meaning


def _cuts(letters: tuple[str, ...], morphemes: str) -> Cuts:
    """By the first analysis, in any notation of gold, or else by underlying forms."""
    word, morphemes = "".join(letters), unicodedata.normalize("NFC", morphemes)
    places = {place: n for n, place in enumerate(accumulate(map(len, letters), initial=0))}
    for morphs in analyses_of(word, morphemes):
        cuts = list(accumulate(map(len, morphs), initial=0))
        if places.keys() >= set(cuts):
            return tuple(places[cut] for cut in cuts)
    places_of, change = align(letters, re.split(r"[-=+~\s]+", morphemes))
    if places_of and change < 0.5:  # a letter that is in neither morph goes with the later one
        return tuple(sorted({0, *map(min, places_of), len(letters)}))
    raise GramletError(f"the morphemes `{morphemes}` do not spell `{word}`, nor come near it")
