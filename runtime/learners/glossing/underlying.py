"""Where a word may be cut, given morphs that need not spell it: `žek’a` is `žek’u-a`."""

import unicodedata
from collections.abc import Sequence
from functools import cache
from itertools import accumulate

from gramlet.runtime.ir.units import cut

_ZEROS = ("∅", "ø", "0")


def cut_places(letters: Sequence[str], morphs: Sequence[str]) -> list[list[int]]:
    """For each boundary between morphs, the places that it has in the best alignments with the
    letters. There are several where letters were added, and the sampler chooses among them."""
    has_sound = set(letters).__contains__
    pieces = [[] if m in _ZEROS and not has_sound(m) else cut(m, "characters") for m in morphs]
    spelled = [letter for piece in pieces for letter in piece]
    boundaries = list(accumulate(map(len, pieces)))[:-1]
    if spelled == list(letters) or not boundaries:
        return [[boundary] for boundary in boundaries]
    before, after = _distances(spelled, letters), _distances(spelled[::-1], letters[::-1])
    return [
        [
            place
            for place in range(len(letters) + 1)
            if before[boundary][place] + after[-1 - boundary][-1 - place] == before[-1][-1]
        ]
        for boundary in boundaries
    ]


def _distances(one: Sequence[str], other: Sequence[str]) -> list[list[int]]:
    """The edit distance between any two beginnings. Changing only an accent or a tone is cheap."""
    rows, bases = [list(range(0, 2 * len(other) + 1, 2))], list(map(_base, other))
    for letter in one:
        above, row, base = rows[-1], [rows[-1][0] + 2], _base(letter)
        for place, heard in enumerate(other):
            change = 0 if heard == letter else 1 if bases[place] == base else 3
            row.append(min(above[place] + change, above[place + 1] + 2, row[-1] + 2))
        rows.append(row)
    return rows


@cache
def _base(letter: str) -> str:
    return unicodedata.normalize("NFD", letter)[0]
