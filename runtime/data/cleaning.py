"""What --ignore, --lowercase, --drop-punctuation and --word-types do to words, in any format."""

import unicodedata
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import lru_cache

import regex

from gramlet.runtime.data.corpus import Row
from gramlet.runtime.data.reading import Reading

_INSIDE_WORDS = r"(?<=[\p{L}\p{M}\p{N}])['’\-‐·](?=[\p{L}\p{N}])|(?<=\d)[.,:](?=\d)"
_PUNCTUATION = regex.compile(rf"(?!{_INSIDE_WORDS})\p{{P}}")


def cleaner(reading: Reading) -> Callable[[str], str] | None:
    """None if the text stays as it is."""
    if not (reading.ignore or reading.lowercase or reading.drop_punctuation):
        return None
    ignored = [unicodedata.normalize("NFC", text) for text in reading.ignore]
    ignored.sort(key=len, reverse=True)  # one may hold another
    accents = [text for text in ignored if unicodedata.category(text[0]).startswith("M")]

    @lru_cache(maxsize=100_000)
    def clean(word: str) -> str:
        word = _without(unicodedata.normalize("NFC", word), ignored)
        if accents:  # in NFC most are one with their letter
            word = _without(unicodedata.normalize("NFD", word), accents)
        if reading.drop_punctuation:
            word = _PUNCTUATION.sub("", word)
        word = unicodedata.normalize("NFC", word)
        return lowered(word, bool(reading.dotless)) if reading.lowercase else word

    return clean


def cleaned(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    if (clean := cleaner(reading)) is None:
        return iter(rows)
    return ((number, list(map(clean, words))) for number, words in rows)


def word_types(rows: Iterable[Row], reading: Reading) -> Iterator[Row]:
    """A row for each distinct word that has a letter, without the punctuation round it."""
    met: set[str] = set()
    given: set[str] = set()
    for number, words in rows:
        for word in words:
            if word in met:
                continue
            met.add(word)
            for piece in [word] if reading.written == "tokens" else _PUNCTUATION.split(word):
                piece = " ".join(unicodedata.normalize("NFC", piece).split())
                if piece not in given and any(map(str.isalpha, piece)):
                    given.add(piece)
                    yield number, [piece]


def has_dotless_i(words: Sequence[str]) -> bool:
    """In Turkish and its neighbours, the capitals of ı and i are I and İ."""
    return 100 * sum("ı" in word or "İ" in word for word in words) > len(words)


def lowered(text: str, dotless: bool) -> str:
    return (text.replace("I", "ı") if dotless else text).replace("İ", "i").lower()


def _without(text: str, pieces: Iterable[str]) -> str:
    for piece in pieces:
        text = text.replace(piece, "")
    return text
