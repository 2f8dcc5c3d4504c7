"""Telling formats apart, so that a file read as the wrong one is an error and not a result."""

import re
from collections.abc import Callable, Sequence

from gramlet.runtime.data.formats import SYLLABLE_TAG, WORD_TAG
from gramlet.runtime.data.reading import Format, Reading
from gramlet.runtime.data.word_tables import analyses_of, counted_word, is_header
from gramlet.runtime.ir.errors import GramletError

SAMPLE_LINES = 500

_DESCRIPTIONS = {
    "plain": "plain text, an utterance a line",
    "wordseg": f"wordseg's format, with {WORD_TAG} and {SYLLABLE_TAG}",
    "conllu": "CoNLL-U",
    "chat": "a CHAT transcript",
    "wordlist": "a word list",
    "morphs": "a table of words and their morphs",
}
_UNMISTAKABLE = ("conllu", "chat", "wordseg")  # plain text can resemble the other formats
_CONLLU = re.compile(r"\d+([-.]\d+)?((\t[^\t]*){9}|(\s+\S+){5}\s+(\d+|_)(\s+\S+){3})\s*$")
_CHAT = re.compile(r"@(UTF8|Begin)\s*$|@Participants:|\*[A-Z0-9]{3}:\s")
_MEANINGS = re.compile(r"(?=.*\bword\b)(?=.*\blf\b)", re.IGNORECASE)


def recognise(sample: Sequence[str], reading: Reading) -> Format:
    """The format that the first lines of a file suggest."""
    lines = [line for line in sample if line.strip() and not is_header(line)]

    def most(test: Callable[[str], object]) -> bool:
        return sum(bool(test(line)) for line in lines) > 0.7 * len(lines)

    if any(map(_CONLLU.match, lines)):
        return "conllu"
    if any(map(_CHAT.match, lines)):
        return "chat"
    unnamed = [tag for tag in (WORD_TAG, SYLLABLE_TAG) if tag not in "".join(reading.separators)]
    if any(tag in line for tag in unnamed for line in lines):
        return "wordseg"
    if most(lambda line: analyses_of(line)[1]) and any(map(_has_morphs, lines)):
        return "morphs"
    if sum(" @@" in line and "\t" in line for line in lines) > 0.3 * len(lines):
        return "morphs"  # SIGMORPHON's canonical analyses, of which few spell their word
    return "wordlist" if most(counted_word) else "plain"


def check_format(name: str, sample: Sequence[str], reading: Reading) -> None:
    """Refuse lines that are not in `reading.format`, or not plain if that is None."""
    lines = [line for line in sample if line.strip()]
    if not lines:
        return
    if any(_MEANINGS.match(line) and len(re.findall(r"\w+", line)) < 8 for line in lines[:5]):
        raise GramletError(
            f"{name} is a table of words and logical forms; "
            "it needs a CCG inventory, such as word-grammar"
        )
    found = recognise(lines, reading)
    if not _fits(found, lines, reading):
        read_as = _DESCRIPTIONS[reading.format or "plain"]
        insist = "" if reading.format or found in _UNMISTAKABLE else " (or --format plain)"
        raise GramletError(
            f"{name} looks like {_DESCRIPTIONS[found]}, but was read as {read_as}; "
            f"use --format {found}{insist}"
        )
    if reading.format is None and reading.units is None and _are_phones(lines):
        raise GramletError(
            f"{name} looks like phones with spaces between them; use --units tokens "
            "(and --boundary for its word separator), or --units characters if they are words"
        )


def _fits(found: Format, lines: Sequence[str], reading: Reading) -> bool:
    if found == (reading.format or "plain"):
        return True
    if found in _UNMISTAKABLE or reading.format is None:
        return found == "wordlist" and reading.units == "tokens"  # numbers may be tokens
    if reading.format == "wordlist" and found == "plain":
        several = sum(len(line.split()) > 1 for line in lines)
        counted = sum(counted_word(line) is not None or is_header(line) for line in lines)
        return reading.units == "tokens" or several <= len(lines) / 2 or counted > len(lines) / 2
    if reading.format == "morphs":
        return any(analyses_of(line)[1] for line in lines)
    if reading.format == "wordseg":
        return any(WORD_TAG in line for line in lines)
    return reading.format == "plain"


def _has_morphs(line: str) -> bool:
    return any(len(morphs) > 1 for morphs in analyses_of(line)[1])


def _are_phones(lines: Sequence[str]) -> bool:
    """Many tokens, all short, of about as many kinds as a language has phones."""
    tokens = [token for line in lines for token in line.split()]
    return (
        len(tokens) >= max(500, 4 * len(lines))
        and 20 <= len(set(tokens)) <= 120
        and sum(map(len, tokens)) < 1.9 * len(tokens)
        and not any(ord(token[0]) >= 0x2E80 for token in tokens)  # Chinese words are this short
    )
