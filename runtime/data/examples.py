"""The learners' input: words, each with its logical form and perhaps its morphemes."""

import unicodedata
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from typing import NamedTuple, Self

from gramlet.runtime.data.sheets import read_sheet
from gramlet.runtime.files.text import Location, name_of
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.terms import Term, parse_term
from gramlet.runtime.ir.units import cut

COLUMNS = ("word", "lf", "morphemes")
LONGEST_WORD = 200
MOST_CONSTANTS = 24

Cuts = tuple[int, ...]  # places between letters, ascending, from 0 to the word's length


class Example(NamedTuple):
    letters: tuple[str, ...]
    meaning: Term
    morphemes: Cuts | None = None  # the gold: for scores, `gold` and `--units morphemes` only

    @property
    def word(self) -> str:
        return "".join(self.letters)

    def pieces(self, cuts: Cuts) -> list[str]:
        return ["".join(self.letters[start:end]) for start, end in pairwise(cuts)]


@dataclass(frozen=True)
class Examples:
    """The rows of a table, in order."""

    name: str
    rows: Sequence[Example]
    lines: Sequence[int]

    @classmethod
    def read(cls, location: Location, encoding: str | None = None) -> Self:
        return cls.of(read_sheet(location, COLUMNS[:2], COLUMNS[2:], encoding), name_of(location))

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
            key: (row.word, str(row.meaning), " ".join(row.pieces(row.morphemes or ())))
            for key, row in distinct.items()
        }
        return (texts[id(row)] for row in self.rows)


def example_of(word: str, lf: str, morphemes: str = "") -> Example:
    letters = letters_of(word)
    cuts = _cuts(letters, morphemes) if morphemes else None
    return Example(letters, meaning_of(lf), cuts)


def letters_of(word: str) -> tuple[str, ...]:
    letters = tuple(cut(word, "characters"))
    if not letters:
        raise GramletError("the word is missing")
    if len(letters) > LONGEST_WORD:
        raise GramletError(f"the word has {len(letters)} characters; the limit is {LONGEST_WORD}")
    return letters


def meaning_of(lf: str) -> Term:
    if not lf.strip():
        raise GramletError("the logical form is missing")
    meaning = parse_term(unicodedata.normalize("NFC", lf))
    if "\\" in lf:
        raise GramletError(f"malformed logical form `{lf}`: a whole word's meaning has no lambda")
    if (size := len(meaning.constants())) > MOST_CONSTANTS:
        raise GramletError(f"the logical form has {size} constants; the limit is {MOST_CONSTANTS}")
    return meaning


def _cuts(letters: tuple[str, ...], morphemes: str) -> Cuts:
    """Spaces cut, and so do hyphens, but for those that the word itself has."""
    cuts, position, spelled = {0}, 0, True
    for piece in morphemes.split():
        for letter in cut(piece, "characters"):
            if letters[position : position + 1] == (letter,):
                position += 1
            elif letter == "-":
                cuts.add(position)
            else:
                spelled = False
        cuts.add(position)
    if not spelled or position < len(letters):
        raise GramletError(f"the morphemes `{morphemes}` do not spell `{''.join(letters)}`")
    return tuple(sorted(cuts))
