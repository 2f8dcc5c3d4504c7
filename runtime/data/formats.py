"""The corpus formats: for each, how it is read, recognised and written.

A new one is a row of `FORMATS`, and its name in `Reading`'s `Format`.
"""

import re
import unicodedata
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from itertools import groupby

from gramlet.runtime.data.chat import chat, looks_like_chat
from gramlet.runtime.data.corpus import Row
from gramlet.runtime.data.dialects import Lines
from gramlet.runtime.data.reading import Format, Reading, Units
from gramlet.runtime.ir.errors import GramletError

WORD_TAG, SYLLABLE_TAG = ";eword", ";esyll"

_MORFESSOR_ROW = re.compile(r"\d+ (\S+(?: \+ \S+)*)")

Words = Sequence[Sequence[str]]  # a line's words, each as its units


def plain(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """Spaces part gold words, unless they part tokens or a boundary is named."""
    if reading.boundary is not None or reading.written != "characters":
        return entries(name, lines, reading)
    if reading.ignore:
        lines = ((number, words[0]) for number, words in entries(name, lines, reading))
    return ((number, line.split()) for number, line in lines)


def entries(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """Each line is one word, unless a boundary is named."""
    boundary = unicodedata.normalize("NFC", reading.boundary or "\n")
    # Other ignored text is deleted later, word by word.
    early = [text for text in reading.ignore if boundary in text or text.split() != [text]]
    for number, line in lines:
        if early or reading.boundary:
            line = unicodedata.normalize("NFC", line)
            for text in early:
                line = line.replace(unicodedata.normalize("NFC", text), "")
        yield number, line.split(boundary)


def wordseg(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    for number, line in lines:
        words = line.split(WORD_TAG)
        if not reading.has_tagged_syllables:
            yield number, [word.replace(SYLLABLE_TAG, " ") for word in words]
        elif SYLLABLE_TAG in line or not line.strip():
            yield number, ["".join(word.split()).replace(SYLLABLE_TAG, " ") for word in words]
        else:
            raise GramletError(
                f"{name}:{number}: these syllables need {SYLLABLE_TAG} after each, as elsewhere"
            )


def conllu(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """A sentence a row, in its written tokens: a contraction counts as one word."""
    from conllu.exceptions import ParseException
    from conllu.parser import parse_line

    for filled, block in groupby(lines, lambda line: bool(line[1].strip())):
        rows = [(number, line) for number, line in block if not line.startswith("#")]
        if not filled or not rows:
            continue
        words, covered = [], 0
        for number, line in rows:
            try:
                token = parse_line(line, ("id", "form"))
                identifier = token["id"]
                if identifier is None or "form" not in token:
                    raise ParseException("a token needs a number and a form")
            except ParseException as error:
                raise GramletError(f"{name}:{number}: this is not CoNLL-U: {error}") from None
            if isinstance(identifier, int) and identifier > covered:
                words.append(token["form"])
            elif isinstance(identifier, tuple) and identifier[1] == "-":
                words.append(token["form"])
                covered = identifier[2]
        yield rows[0][0], words


def morfessor(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """Its segmentation files: a count, then a word with ` + ` between its morphs."""
    for number, line in lines:
        if row := _MORFESSOR_ROW.fullmatch(line.strip()):
            yield number, row[1].split(" + ")
        elif line.strip() and not line.startswith("#"):
            raise GramletError(f"{name}:{number}: a row of Morfessor's is like `1 walk + ed`")


def _looks_like_morfessor(lines: Lines) -> bool:
    rows = [line.strip() for _, line in lines if line.strip() and not line.startswith("#")]
    return all(map(_MORFESSOR_ROW.fullmatch, rows)) and any(" + " in row for row in rows)


def _looks_like_conllu(lines: Lines) -> bool:
    rows = [line for _, line in lines if line.strip() and not line.startswith("#")]
    token = re.compile(r"\d+([-.]\d+)?((\t[^\t]*){9}|(\s+\S+){5}\s+(\d+|_)(\s+\S+){3})\s*$")
    tokens = [row for row in rows if token.match(row)]
    return len(tokens) > 0.8 * len(rows) and any("_" in row.split() for row in tokens)


def _has_tags(lines: Lines) -> bool:
    return any(WORD_TAG in line or SYLLABLE_TAG in line for _, line in lines)


def _write_plain(words: Words, reading: Reading) -> str:
    if reading.written == "characters":
        return (reading.boundary or " ").join(map("".join, words))
    if reading.boundary is None or reading.has_tagged_syllables:
        return _write_wordseg(words, reading)  # plain tokens have no way to show such a cut
    return f" {reading.boundary} ".join(map(" ".join, words))


def _write_wordseg(words: Words, reading: Reading) -> str:
    end = f" {SYLLABLE_TAG}" if reading.has_tagged_syllables else ""
    return " ".join(f"{' '.join(unit + end for unit in word)} {WORD_TAG}" for word in words)


def _write_morphs(words: Words, reading: Reading) -> str:
    joiner = " " if reading.written == "tokens" else ""
    word = joiner.join(unit for morph in words for unit in morph)
    return f"{word}\t{(' + ' if joiner else ' ').join(map(joiner.join, words))}"


def _write_morfessor(words: Words, reading: Reading) -> str:
    return f"1 {' + '.join(map(''.join, words))}"


def _write_conllu(words: Words, reading: Reading) -> str:
    joiner = " " if reading.written == "tokens" else ""
    return "".join(
        f"{n}\t{joiner.join(word)}" + "\t_" * 8 + "\n" for n, word in enumerate(words, 1)
    )


@dataclass(frozen=True)
class FileFormat:
    about: str
    read: Callable[[str, Lines, Reading], Iterator[Row]]  # of a table, it gets the text's column
    write: Callable[[Words, Reading], str]  # one utterance that is not blank
    suffixes: tuple[str, ...] = ()
    signs: Callable[[Lines], bool] | None = None  # whether a file's first lines leave no doubt
    units: Units = "characters"
    by_line: bool = True  # each line is an utterance, so it may also stand in a table's column


FORMATS: dict[Format, FileFormat] = {
    "plain": FileFormat("plain text", plain, _write_plain),
    "wordlist": FileFormat("a word list", entries, _write_morphs),
    "morphs": FileFormat("a table of words and their morphs", entries, _write_morphs),
    "wordseg": FileFormat("wordseg's format", wordseg, _write_wordseg, (), _has_tags, "tokens"),
    "morfessor": FileFormat(
        "Morfessor's output", morfessor, _write_morfessor, (), _looks_like_morfessor, by_line=False
    ),
    "conllu": FileFormat(
        "CoNLL-U", conllu, _write_conllu, (".conllu",), _looks_like_conllu, by_line=False
    ),
    "chat": FileFormat(
        "a CHAT transcript", chat, _write_plain, (".cha",), looks_like_chat, by_line=False
    ),
}
