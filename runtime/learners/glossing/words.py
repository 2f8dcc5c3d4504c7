"""Glossed words as the CCG sampler sees them: letters, and a chain of constants.

A constant carries its separator on the side of the stem, so `IV-happen-PST` is `IV-`, `happen`
and `-PST`, and its meaning is `-PST(IV-(happen))`.
"""

import math
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache, reduce
from typing import NamedTuple, Self

import regex

from gramlet.runtime.data.cleaning import has_dotless_i, lowered
from gramlet.runtime.data.interlinear import SEPARATOR, is_punctuation

PREFIX, STEM, SUFFIX = "prefix", "stem", "suffix"
SILENT = "∅"

Chain = tuple[str, ...]  # the constants of a word, in the order in which they are spoken

# What logical forms and separators would take for their own is written in its small form.
_OWN, _SMALL = "()[],\\|-=", "﹙﹚﹝﹞﹐﹨￨﹣﹦"
_ESCAPED, _UNESCAPED = str.maketrans(_OWN, _SMALL), str.maketrans(_SMALL, _OWN)
_APOSTROPHES = "'’"
_MARK = regex.compile(r"\p{P}")
_INNER_MARK = regex.compile(r"(?<=[\p{L}\p{M}])\p{P}(?=\p{P}*\p{L})")
_LEXICAL = regex.compile(r"\p{L}*[\p{Ll}\p{Lo}]")  # as against ERG, 3sg and III


class Analysis(NamedTuple):
    forms: tuple[str, ...]  # they spell the word; a zero morph is empty
    chain: Chain


class Token(NamedTuple):
    """A word of a text. Punctuation that stands alone is a `word` too."""

    before: str
    written: str
    after: str
    word: str  # in small letters


class Orthography(NamedTuple):
    """Which marks are letters, as the apostrophe is in Mayan languages, and what I stands for."""

    letters: str
    dotless: bool

    @classmethod
    def of(cls, words: Iterable[str]) -> Self:
        """A mark is a letter if it often stands inside words."""
        distinct = [word for word in dict.fromkeys(words) if not is_punctuation(word)]
        text = " ".join(distinct)
        marks, inner = Counter(_MARK.findall(text)), Counter(_INNER_MARK.findall(text))
        letters = {mark for mark in inner if inner[mark] > marks[mark] / 5}
        letters |= set(_APOSTROPHES) - set("’" * ("‘" in text and "’" not in letters))
        return cls("".join(sorted(letters)), has_dotless_i(distinct))

    def token(self, text: str) -> Token:
        start, end = 0, len(text)
        if not is_punctuation(text):
            while self._is_mark(text[start]):
                start += 1
            while self._is_mark(text[end - 1]):
                end -= 1
        return Token(text[:start], text[start:end], text[end:], self.small(text[start:end]))

    def small(self, text: str) -> str:
        return unicodedata.normalize("NFC", lowered(text, self.dotless))

    def _is_mark(self, character: str) -> bool:
        return unicodedata.category(character)[0] == "P" and character not in self.letters


def pieces_of(token: str) -> list[str]:
    """The morphs of a word's \\m, or the glosses of its \\g."""
    return SEPARATOR.split(token)[::2]


def side_of(constant: str) -> str:
    return SUFFIX if constant[0] in "-=" else PREFIX if constant[-1] in "-=" else STEM


@lru_cache(maxsize=100_000)
def parts_of(chain: Chain) -> tuple[Chain, str, Chain]:
    """The prefixes, the stem and the suffixes."""
    stem = list(map(side_of, chain)).index(STEM)
    return chain[:stem], chain[stem], chain[stem + 1 :]


def constant_of(gloss: str) -> str:
    """For a stem."""
    return gloss.translate(_ESCAPED)


def gloss_of(chain: Sequence[str]) -> str:
    return "".join(chain).translate(_UNESCAPED)


def joined(forms: Sequence[str], chain: Chain) -> str:
    """The morphs as \\m has them, with the separators of their glosses and no others."""
    if len(chain) == 1 and is_punctuation(forms[0]):
        return forms[0]
    written = (form.strip("-=").replace("-", "‑").replace("=", "꞊") or SILENT for form in forms)
    return "".join(
        constant[0] * (side == SUFFIX) + form + constant[-1] * (side == PREFIX)
        for form, constant, side in zip(written, chain, map(side_of, chain), strict=True)
    )


def meaning_of(chain: Chain) -> str:
    """Prefixes apply first, and then suffixes."""
    before, stem, after = parts_of(chain)
    return reduce(lambda inner, affix: f"{affix}({inner})", (*before[::-1], *after), stem)


def chain_of(meaning: str) -> Chain:
    """The inverse of `meaning_of`."""
    constants = meaning.rstrip(")").split("(")
    suffixes = [constant for constant in constants if side_of(constant) == SUFFIX]
    return (*constants[len(suffixes) :], *reversed(suffixes))


def chains_of(glosses: Iterable[str]) -> dict[str, Chain]:
    """Nothing marks a word's stem. It is taken to be the gloss that combines with the fewest
    others, with a bonus for one that is a word in small letters, or that also stands alone."""
    split = {gloss: SEPARATOR.split(gloss) for gloss in glosses}
    partners: dict[str, set[str]] = defaultdict(set)
    for parts in split.values():
        for piece in parts[::2]:
            partners[piece].update(parts[::2])
    affixhood = {
        piece: math.log(len(others)) - 3 * bool(_LEXICAL.match(piece)) - (piece in split)
        for piece, others in partners.items()
    }
    chains = {}
    for gloss, parts in split.items():
        pieces, separators = list(map(constant_of, parts[::2])), parts[1::2]
        stem = min(range(len(pieces)), key=lambda place: affixhood[parts[2 * place]])
        prefixes = map(str.__add__, pieces[:stem], separators)
        suffixes = map(str.__add__, separators[stem:], pieces[stem + 1 :])
        chains[gloss] = (*prefixes, pieces[stem], *suffixes)
    return chains
