"""A lexicon: forms with their signs and weights, and its table `lexicon.tsv`."""

import math
import unicodedata
from collections.abc import Iterator, Mapping
from html import escape
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from gramlet.runtime.data.examples import letters_of
from gramlet.runtime.data.sheets import read_sheet
from gramlet.runtime.files.text import Location, name_of
from gramlet.runtime.files.tsv import write_table
from gramlet.runtime.ir.categories import Atom, parse_category
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Sign

COLUMNS = ("form", "category", "lf", "weight")
_ROWS_SHOWN = 20


class Item(NamedTuple):
    """A lexical item. Equal signs have equal text, so items compare as they should."""

    form: str
    category: str
    lf: str

    @property
    def sign(self) -> Sign:
        return Sign.parse(self.category, self.lf)

    @property
    def is_stem(self) -> bool:
        """Stems have an atomic category; all functors count as affixes."""
        return isinstance(parse_category(self.category), Atom)

    def __str__(self) -> str:
        return f"{self.form} := {self.category} : {self.lf}"


class Lexicon(Mapping[Item, float]):
    """Items with their weights, heaviest first."""

    def __init__(self, weights: Mapping[Item, float]) -> None:
        self._weights = dict(sorted(weights.items(), key=lambda pair: (-pair[1], pair[0])))

    @classmethod
    def read(cls, location: Location, encoding: str | None = None) -> Self:
        """Without a `weight` column, every item weighs 1."""
        weights = {}
        for line, cells in read_sheet(location, COLUMNS[:3], COLUMNS[3:], encoding):
            form, category, lf, weight = (unicodedata.normalize("NFC", cell) for cell in cells)
            try:
                item = Item("".join(letters_of(form)), *map(str, Sign.parse(category, lf)))
                weights[item] = _weight_of(weight)
            except GramletError as error:
                raise GramletError(f"{name_of(location)}:{line}: {error}") from None
        return cls(weights)

    def write(self, path: Path) -> None:
        write_table(path, COLUMNS, ((*item, weight) for item, weight in self.items()))

    def __getitem__(self, item: Item) -> float:
        return self._weights[item]

    def __iter__(self) -> Iterator[Item]:
        return iter(self._weights)

    def __len__(self) -> int:
        return len(self._weights)

    def __repr__(self) -> str:
        stems = sum(item.is_stem for item in self)
        return f"Lexicon({stems} stems, {len(self) - stems} affixes)"

    def _repr_html_(self) -> str:
        shown = ((*item, f"{weight:.6g}") for item, weight in islice(self.items(), _ROWS_SHOWN))
        head = "".join(f"<th>{column}</th>" for column in COLUMNS)
        body = "".join(
            f"<tr>{''.join(f'<td>{escape(cell)}</td>' for cell in row)}</tr>" for row in shown
        )
        return f"<table><caption>{self!r}</caption><tr>{head}</tr>{body}</table>"


def _weight_of(text: str) -> float:
    try:
        weight = float(text or 1)
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise GramletError(f"the weight `{text}` is not a positive number such as 0.25")
    return weight
