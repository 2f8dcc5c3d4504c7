"""Where a word may be cut, given morphs that need not spell it: `žek’a` is `žek’u-a`."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import accumulate
from typing import NamedTuple

from gramlet.runtime.ir.units import cut

_ZEROS = ("∅", "ø", "0")
_LONGEST = 2000  # letters in all the morphs
_ACCENT, _GAP, _OTHER = 1, 2, 3  # the cost of another accent or tone, of no letter, and of another


class Alignment(NamedTuple):
    places: list[list[int]]  # per boundary between morphs; several where letters were added
    change: float  # about the share of the letters that differ


def align(letters: Sequence[str], morphs: Sequence[str]) -> Alignment:
    """By the fewest changes, whatever the case."""
    heard = [letter.casefold() for letter in letters]
    small = (morph.casefold() for morph in morphs)
    pieces = [[] if m in _ZEROS and m not in heard else cut(m, "characters") for m in small]
    spelled = [letter for piece in pieces for letter in piece]
    boundaries = list(accumulate(map(len, pieces)))[:-1]
    if spelled == heard:
        return Alignment([[boundary] for boundary in boundaries], 0.0)
    if not boundaries or len(spelled) > _LONGEST:
        return Alignment([], 1.0)
    before, after = _distances(spelled, heard), _distances(spelled[::-1], heard[::-1])
    least, gaps = before[-1][-1], range(len(heard) + 1)
    places = [
        [n for n in gaps if before[at][n] + after[-1 - at][-1 - n] == least] for at in boundaries
    ]
    return Alignment(places, least / (_OTHER * max(len(spelled), len(heard))))


def _distances(one: Sequence[str], other: Sequence[str]) -> list[list[int]]:
    """The edit distance between any two beginnings."""
    rows, bases = [list(range(0, _GAP * len(other) + 1, _GAP))], list(map(_base, other))
    for letter in one:
        above, row, base = rows[-1], [rows[-1][0] + _GAP], _base(letter)
        for place, heard in enumerate(other):
            change = 0 if heard == letter else _ACCENT if bases[place] == base else _OTHER
            row.append(min(above[place] + change, above[place + 1] + _GAP, row[-1] + _GAP))
        rows.append(row)
    return rows


@cache
def _base(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]
