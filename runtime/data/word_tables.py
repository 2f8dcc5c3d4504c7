"""The rows of word tables: a word with its count, or a word with its morphs."""

import csv
import re
import unicodedata

_NUMBER = re.compile(r"[-+]?\d+([.,'\s]\d+)*([eE][-+]?\d+)?")
_WORD_COLUMN = "words?|forms?|types?|tokens?|lemma"
_OTHER_COLUMN = "counts?|freq|frequency|n|morphs|morphemes|segments|segmentation|analysis"
_HEADER = re.compile(
    rf"\W*(({_WORD_COLUMN})\W+({_OTHER_COLUMN})|({_OTHER_COLUMN})\W+({_WORD_COLUMN}))"
    r"(\W*|\"?[\t;,].*)",
    re.IGNORECASE,
)


def is_header(line: str) -> bool:
    return bool(_HEADER.fullmatch(line))


def counted_word(line: str) -> str | None:
    """The word of `word 12` or `12 word`, or None if the line has no count."""
    for separator in "\t;,":
        if separator in line:
            cells = _cells(line, separator)
            words = [cell for cell in cells if not _NUMBER.fullmatch(cell)]
            if 2 <= len(cells) > len(words) and (len(words) == 1 or separator == "\t"):
                return (words or cells)[0]
    tokens = line.split()
    if len(tokens) > 1 and _NUMBER.fullmatch(tokens[-1]):
        return " ".join(tokens[:-1])
    return " ".join(tokens[1:]) if len(tokens) > 1 and _NUMBER.fullmatch(tokens[0]) else None


def analyses_of(line: str) -> tuple[str, list[list[str]]]:
    """A row's word, and those of its analyses that spell the word.

    Reads `word TAB morph morph, alternative`, where a morph may be `surface:label` and `~` is the
    null morph, and `word TAB ab @@solv @@ent`. Further columns are passed over.
    """
    line = unicodedata.normalize("NFC", line).strip()
    separator = "\t" if "\t" in line else (re.findall(r"^[^\s;,]+([;,])", line) or [" "])[0]
    word, *rest = _cells(line, separator) or [""]
    if rest and " " in word and rest[0] == word.replace(" ", ""):  # the columns are swapped
        word, rest = rest[0], [word]
    word = "".join(word.split())
    # The analyses are one cell, unless the separator of cells also stands inside them.
    whole = ("," if separator == "," else " ").join(rest)
    return word, _analyses(word, whole) or _analyses(word, "".join(rest[:1]))


def _analyses(word: str, text: str) -> list[list[str]]:
    analyses = []
    for alternative in re.split(r",\s" if "," in word else ",", text):
        written = [morph.removeprefix("@@") for morph in alternative.split()]
        surfaces = [morph.partition(":")[0] for morph in written]
        for morphs in written, [morph for morph in surfaces if morph != "~"]:
            if word and "".join(morphs) == word:
                analyses.append([morph for morph in morphs if morph])
                break
    return analyses


def _cells(line: str, separator: str) -> list[str]:
    """Those that are not empty. A lone quotation mark is a letter, as in some transcriptions."""
    try:
        cells = next(csv.reader([line], delimiter=separator, strict=True))
    except csv.Error:
        cells = line.split(separator)
    return [cell.strip() for cell in cells if cell.strip()]
