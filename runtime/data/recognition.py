"""Settling a file's format and units from its first lines. What the user names is final."""

import re
import warnings
from collections.abc import Sequence
from dataclasses import replace
from statistics import mean

from gramlet.runtime.data.cleaning import has_dotless_i
from gramlet.runtime.data.columns import Purpose, Table, find_table
from gramlet.runtime.data.formats import FORMATS, SYLLABLE_TAG, WORD_TAG
from gramlet.runtime.data.reading import Format, Reading, Units
from gramlet.runtime.ir.errors import GramletError

CUTTING_SIGNS = "-+/|·="
_TOKEN_SUFFIXES = (".yld", ".ylt")
_FOREIGN = {
    "JSON, and not JSON Lines": re.compile(r'\[\s*[{\[]\s*"|\[\s*"[^"]*",|\{\s*\n\s*"'),
    "interlinear glossed text": re.compile(r"\\[a-z_]+ .*\n\\[a-z_]+ "),
    "XML": re.compile(r"<\?xml "),
    "a Praat TextGrid": re.compile(r'File type = "ooTextFile'),
}


def settle(
    name: str, sample: Sequence[str], reading: Reading, units: Units | None, purpose: Purpose
) -> tuple[Reading, Table | None]:
    """`reading` with its format and units, and the file's columns if it is a table.

    `units` is what the grammar asks for.
    """
    if named := reading.format:
        _warn_of_other(name, sample, reading)
    units = reading.units or ("tokens" if purpose.suffix in _TOKEN_SUFFIXES else units)
    by_name = next((key for key, each in FORMATS.items() if purpose.suffix in each.suffixes), None)
    found, table = named or by_name or _by_signs(sample, reading, by_line=False), None
    if found is None or FORMATS[found].by_line:
        is_tagged = _by_signs(sample, reading, by_line=True) is not None
        tags = (WORD_TAG,) if is_tagged else ()  # whose semicolons part no cells
        if not named:
            _refuse_foreign(name, sample)
        for_table = replace(reading, units=units, ignore=(*reading.ignore, *tags))
        table = find_table(name, sample, for_table, purpose)
    elif reading.column and not purpose.secondary:
        raise GramletError(f"{name} is {FORMATS[found].about}, to which --column does not apply")
    texts = table.sample if table else sample
    found = found or _by_signs(texts, reading, by_line=True) or (table.format if table else "plain")
    if not (named or units or purpose.segmented) and found == "plain" and _are_phones(texts):
        raise GramletError(
            f"{name} looks like phones with spaces between them; use --units tokens "
            "(and --boundary for its word separator), or --units characters if they are words"
        )
    reading = replace(reading, format=found, units=units or FORMATS[found].units)
    if table and found not in ("wordlist", "morphs"):  # so that it reads the same file again
        reading = replace(reading, column=reading.column or (str(table.text + 1),))
    if reading.lowercase and reading.dotless is None:
        reading = replace(reading, dotless=has_dotless_i(" ".join(texts).split()))
    if reading.units == "syllables" and not (reading.phones or purpose.secondary):
        reading = _with_phones(reading, texts, purpose)
    return reading, table


def is_running_text(sample: Sequence[str]) -> bool:
    """Whether spaces part the words of sentences, and not the morphs of listed words.

    Morphs after the first are short, and a word has few. A list does not repeat itself, and what
    ends one of its words seldom begins another.
    """
    lines = [tuple(pieces) for line in sample if (pieces := line.split())]
    if not lines or (size := mean(map(len, lines))) < 1.5:
        return False
    later = mean(len(piece) for pieces in lines for piece in pieces[1:])
    repeats = len(set(lines)) < 0.97 * len(lines) and mean(len(each) > 5 for each in lines) > 0.02
    firsts = {pieces[0] for pieces in lines}
    free = mean(pieces[-1] in firsts for pieces in lines if len(pieces) > 1)
    return (
        mean(pieces[-1][-1] in ".?!。" for pieces in lines) > 0.3
        or mean(len("".join(pieces)) for pieces in lines) > 25
        or (later > 3.3 and size >= 2.8)
        or (repeats and (later > 2.7 or free > 0.1))
    )


def cutting_sign(sample: Sequence[str]) -> str | None:
    """The sign that stands inside most lines, as in `walk-ed`, if one does."""
    lines = [line.strip()[1:-1] for line in sample if line.strip()]
    return next(
        (x for x in CUTTING_SIGNS if 2 * sum(x in each for each in lines) > len(lines)), None
    )


def _by_signs(sample: Sequence[str], reading: Reading, *, by_line: bool) -> Format | None:
    for text in sorted(reading.separators, key=len, reverse=True) if by_line else ():
        if len(text) > 1:  # tags that the user has explained are no sign
            sample = [line.replace(text, "") for line in sample]
    formats = ((key, each.signs) for key, each in FORMATS.items() if each.by_line == by_line)
    return next((key for key, signs in formats if signs and signs(enumerate(sample))), None)


def _warn_of_other(name: str, sample: Sequence[str], reading: Reading) -> None:
    found = _by_signs(sample, reading, by_line=False) or _by_signs(sample, reading, by_line=True)
    if found and found != reading.format:
        warnings.warn(
            f"{name} is read with --format {reading.format}, but looks like "
            f"{FORMATS[found].about} (--format {found})",
            stacklevel=2,
        )


def _refuse_foreign(name: str, sample: Sequence[str]) -> None:
    start = "\n".join(sample[:5]).lstrip()
    for about, signs in _FOREIGN.items():
        if signs.match(start):
            other = "learn from it with `gramlet run glosses`, " * ("glossed" in about)
            raise GramletError(
                f"{name} looks like {about}; {other}export its text, an utterance a line, "
                "or read it as it is with --format plain"
            )


def _with_phones(reading: Reading, sample: Sequence[str], purpose: Purpose) -> Reading:
    """What syllables are to be made of, unless the text marks its own."""
    if reading.format == "wordseg" and not reading.vowels and SYLLABLE_TAG in "".join(sample):
        return reading
    words = [word for line in sample for word in line.split(reading.boundary or "\n")]
    has_spaces = sum(" " in word.strip() for word in words) > len(words) / 3
    spaced = has_spaces and (reading.boundary or reading.format in ("wordlist", "morphs"))
    is_tokens = reading.format == "wordseg" or purpose.suffix in _TOKEN_SUFFIXES or spaced
    return replace(reading, phones="tokens" if is_tokens or _are_phones(sample) else "characters")


def _are_phones(sample: Sequence[str]) -> bool:
    """Many tokens, all short, of about as many kinds as a language has phones."""
    tokens = [token for line in sample for token in line.split()]
    return (
        len(tokens) >= max(500, 4 * sum(bool(line.strip()) for line in sample))
        and 20 <= len(set(tokens)) <= 120
        and sum(map(len, tokens)) < 1.9 * len(tokens)
        and not any(ord(token[0]) >= 0x2E80 for token in tokens)  # Chinese words are this short
    )
