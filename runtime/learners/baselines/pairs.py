"""Pairs of neighbouring units, which the transitional and the diphone segmenters both count."""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from gramlet.runtime.data.corpus import Corpus

_LARGEST_TABLE = 1 << 22  # cells; with more possible pairs, those that occur are searched


class Pairs(NamedTuple):
    """A number for each pair that occurs, of units numbered under `size`."""

    size: int
    keys: np.ndarray  # ascending: the first unit times `size`, plus the second
    values: np.ndarray

    @classmethod
    def counted(cls, size: int, firsts: np.ndarray, seconds: np.ndarray) -> Self:
        return cls(size, *np.unique(_keys(size, firsts, seconds), return_counts=True))

    def units(self) -> tuple[np.ndarray, np.ndarray]:
        """The first and the second of each pair."""
        return np.divmod(self.keys, self.size)

    def of(self, firsts: np.ndarray, seconds: np.ndarray, otherwise: float) -> np.ndarray:
        wanted = _keys(self.size, firsts, seconds)
        if self.size**2 <= _LARGEST_TABLE:
            table = np.full(self.size**2, otherwise, float)
            table[self.keys] = self.values
            return table.take(wanted)
        places = np.searchsorted(self.keys, wanted)
        found = np.append(self.keys, -1)[places] == wanted
        return np.where(found, np.append(self.values, 0)[places], otherwise)


def numbered_as(alphabet: Sequence[str], corpus: Corpus) -> np.ndarray:
    """The units of `corpus` by their places in `alphabet`. All others share the next number."""
    numbers = {unit: number for number, unit in enumerate(alphabet)}
    own = [numbers.get(unit, len(alphabet)) for unit in corpus.alphabet]
    return np.array(own, np.int32).take(corpus.units)


def _keys(size: int, firsts: np.ndarray, seconds: np.ndarray) -> np.ndarray:
    return firsts.astype(np.int32 if size**2 < 2**31 else np.int64) * size + seconds
