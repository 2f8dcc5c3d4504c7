"""Syllables by the maximal onset: each vowel takes as many consonants as can begin an utterance.

Gold boundaries play no part, so new text is cut as the training text was.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from itertools import pairwise

import numpy as np

from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.segmentation import text_of
from gramlet.runtime.ir.units import UnitKind, cut

_LINES_FOR_ONE = 2000  # an onset must begin one line in so many; rarer ones are slips and loans
_FIRST_CODE = 0x10000  # unit n is matched as this code point plus n


@dataclass(frozen=True)
class Syllabifier:
    phones: UnitKind
    vowels: tuple[str, ...]
    onsets: tuple[str, ...]  # each with spaces between its phones
    # Likewise, the syllables of tokens in the corpus that it cut, so that they can be parted again.
    syllables: tuple[str, ...] = field(default=(), compare=False)

    @classmethod
    def of(cls, reading: Reading) -> "Syllabifier | None":
        if reading.units != "syllables" or reading.phones is None:
            return None
        return cls(reading.phones, reading.vowels, reading.onsets)

    def joined(
        self,
        alphabet: Sequence[str],
        units: np.ndarray,
        offsets: np.ndarray,
        marks: Collection[str],
    ) -> tuple[tuple[str, ...], np.ndarray, np.ndarray]:
        """The alphabet, units and offsets of these lines as syllables. A mark stays a unit.

        The alphabet has spaces between phones.
        """
        codes = {unit: chr(_FIRST_CODE + number) for number, unit in enumerate(alphabet)}
        text = text_of(np.insert(units + _FIRST_CODE, offsets[1:], ord("\n")))
        found = self._pattern(codes, marks).findall(text)
        spelling = {ord(code): f" {unit}" for unit, code in codes.items()}
        firsts: dict[str, tuple[int, str]] = {}  # `t s a` and `ts a` are one syllable
        numbers = {"\n": -1}
        for each in dict.fromkeys(filter("\n".__ne__, found)):
            phones = each.translate(spelling).strip()
            numbers[each], _ = firsts.setdefault(phones.replace(" ", ""), (len(firsts), phones))
        joined = np.fromiter(map(numbers.__getitem__, found), np.int32)
        ends = np.flatnonzero(joined < 0)
        syllables = tuple(phones for _, phones in firsts.values())
        return syllables, joined[joined >= 0], np.append(0, ends - np.arange(len(ends)))

    def _pattern(self, codes: dict[str, str], marks: Collection[str]) -> re.Pattern[str]:
        def coded(units: Iterable[str]) -> str:
            return "".join(codes.get(unit, "\0") for unit in units)

        vowel, consonant = f"[\0{coded(self.vowels)}]", f"[^\n{coded([*self.vowels, *marks])}]"
        onsets = "|".join(coded(onset.split()) for onset in self.onsets)
        shortest_coda = f"{consonant}*?(?=(?:{onsets})?{vowel})"
        return re.compile(
            f"(?s){consonant}*+{vowel}(?:{shortest_coda}|{consonant}*)|{consonant}+|."
        )


def listed_vowels(texts: Iterable[str], kind: UnitKind) -> tuple[str, ...]:
    """From what a user typed: `aeiou`, `aa ae` or `a,e`."""
    return tuple(unit for text in texts for unit in cut(text.replace(",", " "), kind))


def find_onsets(
    alphabet: Sequence[str], units: np.ndarray, offsets: np.ndarray, vowels: Collection[str]
) -> tuple[str, ...]:
    """The runs of consonants that stand before the first vowel of a line, commonest first."""
    places = np.flatnonzero(np.array([unit in vowels for unit in alphabet], bool)[units])
    first_vowels = np.append(places, len(units))[np.searchsorted(places, offsets[:-1])]
    counts = Counter(
        tuple(units[start:vowel].tolist())
        for (start, end), vowel in zip(pairwise(offsets.tolist()), first_vowels, strict=True)
        if start < vowel < end
    )
    least = np.count_nonzero(np.diff(offsets)) / _LINES_FOR_ONE
    return tuple(
        " ".join(alphabet[unit] for unit in onset)
        for onset, times in counts.most_common()
        if times >= least
    )
