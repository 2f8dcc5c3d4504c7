"""The rows of word tables: a word with its count, or a word with its morphs."""

import re
import unicodedata

_GAP = r"(?:\s*[,;]\s*|\s+)"
_COUNT = r"""(?:"[\d.,]+"|\d+(?:[.,'\s]\d{3})*(?:[.,]\d+)?)"""
_COUNTED = [
    re.compile(rf'"?(?P<word>\S.*?)"?{_GAP}{_COUNT}'),
    re.compile(rf'{_COUNT}{_GAP}"?(?P<word>\S.*?)"?'),
]
_WORD_COLUMN = "words?|forms?|types?|tokens?|lemma"
_OTHER_COLUMN = "counts?|freq|frequency|n|morphs|morphemes|segments|segmentation|analysis"
_HEADER = re.compile(
    rf"\W*(?:(?:{_WORD_COLUMN})\W+(?:{_OTHER_COLUMN})|(?:{_OTHER_COLUMN})\W+(?:{_WORD_COLUMN}))\W*",
    re.IGNORECASE,
)


def is_header(line: str) -> bool:
    return bool(_HEADER.fullmatch(line))


def counted_word(line: str) -> str | None:
    """The word of `word 12` or `12 word`, or None if the line has no count."""
    for pattern in _COUNTED:
        if match := pattern.fullmatch(line.strip()):
            return match["word"]
    return None


def analyses_of(line: str) -> tuple[str, list[list[str]]]:
    """A row's word, and those of its analyses that spell the word.

    Reads `word TAB morph morph, alternative`, where a morph may be `surface:label` and `~` is the
    null morph, and `word TAB ab @@solv @@ent`.
    """
    line = unicodedata.normalize("NFC", line).strip()
    word, *rest = line.split("\t" if "\t" in line else None, 1) or [""]
    word = "".join(word.split())
    # After the analyses may come a column of SIGMORPHON's categories.
    text = re.sub(r"\s[01]{3}$", "", rest[0]) if rest and not word[-1].isdigit() else "".join(rest)
    analyses = []
    for alternative in re.split(r",\s" if "," in word else ",", text):
        written = [morph.removeprefix("@@") for morph in alternative.split()]
        surfaces = [morph.partition(":")[0] for morph in written]
        for morphs in written, [morph for morph in surfaces if morph != "~"]:
            if word and "".join(morphs) == word:
                analyses.append([morph for morph in morphs if morph])
                break
    return word, analyses
