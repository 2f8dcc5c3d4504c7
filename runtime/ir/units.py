"""How text is cut into units. Corpora and the literals of a grammar are cut alike."""

import unicodedata
from functools import lru_cache
from typing import Literal

import regex

UnitKind = Literal["characters", "tokens"]

_CHARACTER = r"\X(?:(?<=[\u035c\u0361]\p{M}*)\X)*"  # a tie bar joins two letters, as in t͡ʃ


def cut(text: str, kind: UnitKind, marks: tuple[str, ...] = ()) -> list[str]:
    """The units of `text`, in NFC. Whitespace is never a unit, and a mark is always one."""
    tokens = unicodedata.normalize("NFC", text).split()
    if kind == "tokens":
        return tokens
    find = _unit_pattern(tuple(marks)).findall
    return [unit for token in tokens for unit in find(token)]


def spaced(text: str) -> str:
    """In NFC, with one space for each run of whitespace inside it."""
    return " ".join(cut(text, "tokens"))


@lru_cache(maxsize=16)
def _unit_pattern(marks: tuple[str, ...]) -> regex.Pattern:
    longest_first = sorted(marks, key=len, reverse=True)
    return regex.compile("|".join([*map(regex.escape, longest_first), _CHARACTER]))
