"""Which form a sign takes, given the sounds beside it. This is where vowel harmony is learned."""

from collections import Counter
from collections.abc import Callable, Collection, Hashable, Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import starmap
from math import prod
from typing import NamedTuple

from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.meanings import Backoff, Context, Event

LEFT, RIGHT = "left", "right"

_CACHED = 200_000


class Use(NamedTuple):
    """A morph in a word."""

    sign: Hashable
    form: str
    host: str | None  # the side on which an affix finds its argument; None for a stem
    sounds: Collection[str]  # what the inventory lets its form depend on: letter, vowel


# What a morph has on one side: the next letter, the nearest vowel, and the affix that is there.
_Side = tuple[str, str, Hashable]
_EDGE: _Side = ("", "", None)


class Allomorphs:
    """Each thing beside a morph makes its form so many times more or less likely.

    An affix looks towards its host: at the nearest vowel, and at the next letter with the affix
    that it belongs to. Every morph also minds whether a vowel, a consonant or nothing is beside it.
    Rare signs lean on what all show together: which vowels follow which, and what may stand beside
    a stem's first or last letter.
    """

    def __init__(self, words: Iterable[Sequence[Use]], vowels: Collection[str]) -> None:
        self._vowels = frozenset(vowels)
        self._ends: Callable[[str], tuple[str, ...]] = lru_cache(_CACHED)(self._find_ends)
        self._ratio: Callable[..., float] = lru_cache(_CACHED)(self._find_ratio)
        self._forms, self._totals = Counter[tuple[Hashable, str]](), Counter[Hashable]()
        beside, joints = Counter[Event](), Counter[Event]()
        sides = Counter(each for word in words for each in self._sides(word))
        for (use, side, heard), count in sides.items():
            if side == LEFT:
                self._forms[use.sign, use.form] += count
                self._totals[use.sign] += count
            for context in self._contexts(use, side, heard):
                beside[use.form, context] += count
            if joint := self._joint(use, side, heard):
                joints[joint] += 1
        self._beside, self._joints = Backoff(beside), Backoff(joints)

    def share(self, sign: Hashable, form: str) -> float:
        """Of the sign's uses, those with this form. One that was never seen counts as a half."""
        return (self._forms[sign, form] or 0.5) / (self._totals[sign] + 0.5)

    def fit(self, word: Sequence[Use]) -> float:
        """How many times likelier these forms are in this order than each is by itself."""
        return prod(starmap(self._ratio, self._sides(word)))

    def _find_ratio(self, use: Use, side: str, heard: _Side) -> float:
        share, ratio, pooled = self.share(use.sign, use.form), 1.0, 1.0
        if joint := self._joint(use, side, heard):
            sound, context = joint
            usual = self._joints.probability(sound, context[:1])
            pooled = self._joints.refined(usual, sound, context, first=2) / usual
        for context in self._contexts(use, side, heard):  # the joint bears on the first
            ratio *= self._beside.refined(share * pooled, use.form, context, first=1) / share
            pooled = 1.0
        return ratio

    def _sides(self, word: Sequence[Use]) -> Iterator[tuple[Use, str, _Side]]:
        """Away from its host, a morph hears only whether there is a vowel."""
        for side, order, near in (LEFT, word, 2), (RIGHT, word[::-1], 0):
            heard = away = _EDGE
            for use in order:
                yield use, side, heard if side == use.host else away
                letter, vowel = self._ends(use.form)[near : near + 2]
                heard = letter or heard[0], vowel or heard[1], use.host and use.sign
                away = (self._kind(letter), "", None) if letter else away

    def _contexts(self, use: Use, side: str, heard: _Side) -> Iterator[Context]:
        """Each begins with the sign, so that no two signs mix."""
        letter, vowel, affix = heard
        if side == use.host and "vowel" in use.sounds:
            yield ((use.sign, vowel),)
        if side != use.host and "letter" in use.sounds:
            yield ((use.sign, side, letter),)
        if side == use.host and "letter" in use.sounds:
            yield (use.sign, side, self._kind(letter)), affix, letter

    def _joint(self, use: Use, side: str, heard: _Side) -> Event | None:
        """What all signs learn together."""
        near = 0 if side == LEFT else 2
        letter, vowel = self._ends(use.form)[near : near + 2]
        if side == use.host and vowel and "vowel" in use.sounds:
            return vowel, (("vowel", side), heard[1])
        if not use.host and "letter" in use.sounds:
            return heard[0], (("letter", side), letter)
        return None

    def _kind(self, letter: str) -> str:
        return letter and ("vowel" if letter in self._vowels else "consonant")

    def _find_ends(self, form: str) -> tuple[str, ...]:
        """Its first letter and vowel, then its last letter and vowel."""
        letters = cut(form, "characters") or [""]
        vowels = [letter for letter in letters if letter in self._vowels] or [""]
        return letters[0], vowels[0], letters[-1], vowels[-1]
