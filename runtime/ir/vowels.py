"""Finds a corpus's vowels, from how its units are spelt and from the company that they keep.

Vowels and consonants tend to alternate. That alone splits most alphabets nearly rightly, by the
spectral method of Thaine and Penn (2017). Spelling says which side is which, and settles the rare
units. It is trusted less in ASCII, where a phonetic code may use any sign for any sound.
"""

from collections.abc import Collection, Sequence
from string import ascii_lowercase, digits
from typing import NamedTuple

import numpy as np
import regex

from gramlet.runtime.ir.named_classes import is_consonant, is_vowel

VOWEL, CONSONANT, EDGE = 1, -1, 0  # as a guess, 0 means "unknown"
DOUBTFUL, EITHER, LIKELY, SURE, CERTAIN = range(5)  # how far a guess is trusted

_MOST_SPLIT = 300  # units in the spectral split; rarer ones follow their neighbours
_ENOUGH_PAIRS = 1_000  # to believe the neighbours against all of the spelling
_ROUNDS = 5

# Each character of these scripts holds a vowel, unless a virama takes it away.
_SYLLABLE = regex.compile(
    r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Ethiopic}\p{Cherokee}\p{Yi}\p{Canadian_Aboriginal}"
    r"\p{hst=LV}\p{hst=LVT}\p{hst=V}\p{InSC=Consonant}\p{InSC=Vowel_Independent}]"
    r"(?!.*\p{InSC=Virama}$)"
)
_NOT_SPOKEN = regex.compile(r"(?![@&{}])[\p{P}\p{Nd}]+")  # those four are vowels in many codes


_BORROWED = {*ascii_lowercase, *digits, "ъ"}  # vowels in some code or language


class _Pairs(NamedTuple):
    """How often each unit follows each other one. The last unit stands for the edge of a line."""

    left: np.ndarray
    right: np.ndarray
    times: np.ndarray
    size: int

    def totals(self) -> np.ndarray:
        return np.bincount(self.left, self.times, self.size)

    def neighbours(self, sides: np.ndarray) -> np.ndarray:
        """[unit, before or after, side + 1]: how many neighbours of that side the unit has."""
        return np.stack(
            [
                np.bincount(3 * own + sides[other] + 1, self.times, 3 * self.size).reshape(-1, 3)
                for own, other in ((self.right, self.left), (self.left, self.right))
            ],
            axis=1,
        )

    def alternation(self, sides: np.ndarray) -> float:
        """The share of changes of side, among the pairs in which both sides are known."""
        products = sides[self.left] * sides[self.right]
        return self.times[products < 0].sum() / max(1, self.times[products != 0].sum())


def find_vowels(
    alphabet: Sequence[str], units: np.ndarray, offsets: np.ndarray, ignored: Collection[str] = ()
) -> list[str]:
    """The vowels, in the alphabet's order. Line n is `units[offsets[n] : offsets[n + 1]]`.

    The `ignored` units, such as marks and tone signs, are read past as if they were not there.
    """
    kept = np.array([unit not in ignored for unit in alphabet] + [True])
    pairs = _count_pairs(units, offsets, kept)
    guess, trust = _read_spelling(alphabet, pairs.totals())
    split = _spectral_split(pairs)
    if _is_cipher(pairs, np.where((trust == LIKELY) | (trust == SURE), guess, 0), split):
        guess, trust = np.where(trust == CERTAIN, [guess, trust], 0)
    sides = np.where(guess != 0, guess, split * _orientation(pairs, split, guess))
    for _ in range(_ROUNDS):
        sides = _reconsider(pairs, sides, guess, trust)
    return [alphabet[unit] for unit in np.flatnonzero((sides == VOWEL) & kept).tolist()]


def _count_pairs(units: np.ndarray, offsets: np.ndarray, kept: np.ndarray) -> _Pairs:
    size = len(kept)
    text = np.insert(units.astype(np.int64), offsets, size - 1)
    text = text[kept[text]]
    codes, count = np.unique(text[:-1] * size + text[1:], return_counts=True)
    left, right = np.divmod(codes, size)
    differ = left != right  # a doubled letter is on its own side, whichever that is
    return _Pairs(left[differ], right[differ], count[differ], size)


def _read_spelling(alphabet: Sequence[str], totals: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """For each unit, a guess at its side and the trust that the guess deserves."""
    capitals = sum(n for unit, n in zip(alphabet, totals, strict=False) if unit.isupper())
    in_code = 0.12 < capitals / max(1, totals[:-1].sum()) < 0.7  # too many for ordinary writing
    guesses = [_guess(unit, in_code) for unit in alphabet]
    guess, trust = np.array([*guesses, (EDGE, CERTAIN)]).T
    return guess, trust


def _guess(unit: str, in_code: bool) -> tuple[int, int]:
    if _SYLLABLE.match(unit):
        return VOWEL, CERTAIN
    side = VOWEL if is_vowel(unit) else CONSONANT if is_consonant(unit) else 0
    if unit.lower() == "y" or (side == CONSONANT and "y" in unit.lower()):
        return side, EITHER
    if in_code and unit.isascii() and not unit.islower():
        return side or VOWEL, DOUBTFUL  # ASCII is short of vowel letters, so codes borrow for them
    if _NOT_SPOKEN.fullmatch(unit):
        side = CONSONANT
    if not side:
        return side, DOUBTFUL
    return side, LIKELY if unit in _BORROWED else SURE


def _spectral_split(pairs: _Pairs) -> np.ndarray:
    """The signs of the lowest eigenvector of the normalised adjacency matrix: 0 for rare units."""
    totals = pairs.totals()[:-1]
    common = np.argsort(-totals, kind="stable")[: min(_MOST_SPLIT, np.count_nonzero(totals))]
    rank = np.full(pairs.size, len(common))
    rank[common] = np.arange(len(common))
    adjacent = np.zeros((len(common) + 1,) * 2)
    np.add.at(adjacent, (rank[pairs.left], rank[pairs.right]), pairs.times)
    adjacent = (adjacent + adjacent.T)[:-1, :-1]
    split = np.zeros(pairs.size, np.int64)
    if adjacent.any():
        # Added to each degree, this keeps two rare units that only meet each other from winning.
        degree = adjacent.sum(axis=1) + 0.02 * adjacent.sum() / len(common)
        _, vectors = np.linalg.eigh(adjacent / np.sqrt(np.outer(degree, degree)))
        split[common] = np.sign(vectors[:, 0].round(9))
    return split


def _is_cipher(pairs: _Pairs, guess: np.ndarray, split: np.ndarray) -> bool:
    """Whether the letters plainly do not stand for their usual sounds."""
    known = (guess[pairs.left] != 0) & (guess[pairs.right] != 0)
    gain = pairs.alternation(split * (guess != 0)) - pairs.alternation(guess)
    return pairs.times[known].sum() >= _ENOUGH_PAIRS and gain > 0.2


def _orientation(pairs: _Pairs, split: np.ndarray, guess: np.ndarray) -> int:
    """1 if the split's positive side is the vowels, else -1."""
    totals = pairs.totals()
    agreement = totals @ (split * guess)
    if abs(agreement) > 0.1 * totals[:-1].sum():
        return 1 if agreement > 0 else -1
    # Consonants begin more lines than they end, and more often stand side by side.
    ends, starts = pairs.neighbours(split)[-1] @ [-1, 0, 1] / max(1, totals[-1])
    excess = totals @ split / max(1, totals[:-1].sum())
    return 1 if ends - starts - 4 * excess >= 0 else -1


def _reconsider(
    pairs: _Pairs, sides: np.ndarray, guess: np.ndarray, trust: np.ndarray
) -> np.ndarray:
    """Each unit's side, given the sides of its neighbours."""
    neighbours = pairs.neighbours(sides)
    odds = guess + (neighbours * _evidence(neighbours, sides)).sum(axis=(1, 2))
    found = np.where(trust == DOUBTFUL, np.where(odds > 0, VOWEL, CONSONANT), guess)
    # As a consonant, `y` would leave "my" without a syllable; as a vowel, it does "yes" no harm.
    alone = (1 - neighbours[:, :, -1] / np.maximum(1, neighbours.sum(axis=2))).prod(axis=1)
    found = np.where(trust == EITHER, np.where(alone > 0.12, VOWEL, CONSONANT), found)
    # A consonant letter that hardly ever touches a vowel stands for one, as `x` may for schwa.
    consonants, _, vowels = neighbours.sum(axis=1).T
    found[(trust == LIKELY) & (consonants > 6 * vowels + 40)] = VOWEL
    return found


def _evidence(neighbours: np.ndarray, sides: np.ndarray) -> np.ndarray:
    """[before or after, side + 1]: the log odds that such a neighbour gives for a vowel."""
    usual = np.array([16.0, 2.0, 2.0])  # a vowel's neighbours; this decides in a tiny corpus
    of_vowels = neighbours[sides == VOWEL].sum(axis=0) + usual
    of_consonants = neighbours[sides == CONSONANT].sum(axis=0) + usual[::-1]
    shares = [counts / counts.sum(axis=1, keepdims=True) for counts in (of_vowels, of_consonants)]
    return np.log(shares[0] / shares[1])
