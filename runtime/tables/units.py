"""How text is cut into units. Corpora and the literals of a grammar are cut alike."""

import unicodedata
from typing import Literal

import regex

UnitKind = Literal["characters", "tokens"]

_GRAPHEME = regex.compile(r"\X")


def cut(text: str, kind: UnitKind) -> list[str]:
    """The units of `text`, in NFC. Whitespace is never a unit."""
    tokens = unicodedata.normalize("NFC", text).split()
    if kind == "tokens":
        return tokens
    return [unit for token in tokens for unit in _GRAPHEME.findall(token)]
