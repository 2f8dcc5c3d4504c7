"""A lexicon: forms with their signs and weights, and its table `lexicon.tsv`."""

import math
import re
import unicodedata
from collections.abc import Collection, Iterator, Mapping
from html import escape
from itertools import islice
from pathlib import Path
from typing import NamedTuple, Self

from gramlet.runtime.data.examples import text_of
from gramlet.runtime.data.sheets import read_sheet
from gramlet.runtime.files.text import Location, name_of
from gramlet.runtime.files.tsv import write_table
from gramlet.runtime.ir.categories import FORWARD, Atom, Functor, parse_category
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Sign

COLUMNS = ("form", "category", "lf", "weight")
SPACING = "spacing"  # a further column, if the examples had spaces
SILENT = "∅"  # how the empty form is written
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
        return f"{self.form or SILENT} := {self.category} : {self.lf}"


class Lexicon(Mapping[Item, float]):
    """Items with their weights, heaviest first.

    If `bound` is given, items are words, with spaces between them, but for those, which attach to
    their argument.
    """

    def __init__(
        self, weights: Mapping[Item, float], bound: Collection[Item] | None = None
    ) -> None:
        self._weights = dict(sorted(weights.items(), key=lambda pair: (-pair[1], pair[0])))
        self.bound = None if bound is None else frozenset(bound)

    @classmethod
    def read(cls, location: Location, encoding: str | None = None) -> Self:
        """Without a `weight` column, every item weighs 1."""
        weights, spacings = {}, {}
        for line, cells in read_sheet(location, COLUMNS[:3], (*COLUMNS[3:], SPACING), encoding):
            form, category, lf, weight, spacing = (unicodedata.normalize("NFC", c) for c in cells)
            try:
                form = "" if form == SILENT else text_of(form).form()
                item = Item(form, *map(str, Sign.parse(category, lf)))
                weights[item], spacings[item] = _weight_of(weight), _spacing_of(spacing)
            except GramletError as error:
                raise GramletError(f"{name_of(location)}:{line}: {error}") from None
        bound = [item for item in spacings if spacings[item] == "affix"]
        return cls(weights, bound if any(spacings.values()) else None)

    def write(self, path: Location) -> None:
        rows = ((item.form or SILENT, *item[1:], weight) for item, weight in self.items())
        if self.bound is None:
            return write_table(Path(path), COLUMNS, rows)
        kinds = ("affix" if item in self.bound else "word" for item in self)
        write_table(Path(path), (*COLUMNS, SPACING), ((*row, next(kinds)) for row in rows))

    def margins(self, item: Item) -> tuple[bool, bool]:
        """Whether a space may stand before the item, and after it."""
        if self.bound is None:
            return False, False
        if item in self.bound and isinstance(category := parse_category(item.category), Functor):
            return category.slash == FORWARD, category.slash != FORWARD
        return True, True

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


def _spacing_of(text: str) -> str:
    if text.lower() not in ("", "word", "affix"):
        raise GramletError(f"the spacing `{text}` is neither `word` nor `affix`")
    return text.lower()


def _weight_of(text: str) -> float:
    try:
        weight = float(re.sub(r"^0,|(?<=\d),(?=\d+[eE])", ".", text) or 1)  # or a decimal comma
    except ValueError:
        weight = math.nan
    if not 0 < weight < math.inf:
        raise GramletError(f"the weight `{text}` is not a positive number such as 0.25")
    return weight
