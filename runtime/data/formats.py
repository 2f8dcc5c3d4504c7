"""One reader for each corpus format: numbered lines in, rows of words out."""

import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, groupby, islice

from gramlet.runtime.data.corpus import Row
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.word_tables import analyses_of, counted_word, is_header
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import missing_extra

Lines = Iterable[tuple[int, str]]

WORD_TAG, SYLLABLE_TAG = ";eword", ";esyll"
_UNTRANSCRIBED = re.compile(r"\b(xxx|yyy|www)\b")
_CHAT_SIGNS = re.compile(r"[+_:^ˈˌ↑↓]")  # compounds, lengthening, pauses, stress and pitch


def plain(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    spaces_are_gold = reading.boundary is None and reading.units == "characters"
    separators = [unicodedata.normalize("NFC", text) for text in reading.separators]
    boundary = separators[0] if reading.boundary is not None else None
    separators.sort(key=len, reverse=True)  # one may hold another
    for number, line in lines:
        if separators:
            line = unicodedata.normalize("NFC", line)
            for text in separators:
                line = line.replace(text, "\n" if text == boundary else "")
        yield number, line.split() if spaces_are_gold else line.split("\n")


def wordseg(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    for number, line in lines:
        words = line.split(WORD_TAG)
        if reading.units != "syllables":
            yield number, [word.replace(SYLLABLE_TAG, " ") for word in words]
        elif SYLLABLE_TAG in line or not line.strip():
            yield number, ["".join(word.split()).replace(SYLLABLE_TAG, " ") for word in words]
        else:
            raise GramletError(
                f"{name}:{number}: --units syllables needs {SYLLABLE_TAG} after each syllable"
            )


def wordlist(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """If the list has counts, every row must have one."""
    counted, rows = _table(lines, counted_word)
    for number, line in rows:
        word = counted_word(line) if counted and line else line
        if word is None:
            raise GramletError(f"{name}:{number}: this row has no count, unlike those above it")
        yield number, [word]


def morphs(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """The words alone. Their analyses are read as gold, apart."""
    _, rows = _table(lines, lambda line: "\t" in line.strip() or analyses_of(line)[1])
    for number, line in rows:
        yield number, [analyses_of(line)[0]]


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


def chat(name: str, lines: Lines, reading: Reading) -> Iterator[Row]:
    """The words of the chosen speakers, or of all but the child, where all were transcribed."""
    try:
        from pylangacq import CHAT
    except ImportError:
        raise missing_extra("reading CHAT needs pylangacq", "chat") from None

    numbered = list(lines)
    text = "\n".join(re.sub(r"^(\*\w+:|[@%][^:]+:|)\s+", r"\1\t", line) for _, line in numbered)
    try:
        transcript = CHAT.from_strs(
            [text], parallel=False, strict=False, mor_tier=None, gra_tier=None
        )
    except ValueError as error:
        raise GramletError(f"{name}: this is not CHAT: {error}") from None
    utterances = [utterance for utterance in transcript.utterances() if utterance.participant]
    numbers = [number for number, line in numbered if line.startswith("*")]
    if len(numbers) != len(utterances):
        damaged = [n for n, line in numbered if re.match(r"\*(?!\w+:)", line)] or numbers[:1]
        raise GramletError(f"{name}:{damaged[0]}: a CHAT utterance starts like `*MOT:` and a tab")
    wanted = {speaker.upper() for speaker in reading.speakers}
    for number, utterance in zip(numbers, utterances, strict=True):
        speaker = str(utterance.participant).upper()
        chosen = speaker in wanted if wanted else speaker != "CHI"
        if chosen and not _UNTRANSCRIBED.search(utterance.audible or ""):
            words = [_CHAT_SIGNS.sub("", token.word) for token in utterance.tokens or ()]
            if spoken := [word for word in words if any(map(str.isalnum, word))]:
                yield number, spoken


def _table(lines: Lines, is_row: Callable[[str], object]) -> tuple[bool, Lines]:
    """Whether most lines are rows, and the lines with a title, a header and empty rows blanked."""
    lines = ((n, "" if is_header(line) or not line.strip(' \t;,"') else line) for n, line in lines)
    head = list(islice(lines, 30))
    rows = [number for number, line in head if is_row(line)]
    if len(rows) <= sum(bool(line) for _, line in head) / 2:
        return False, chain(head, lines)
    title_end = rows[0] if head[0][0] == 1 else 0  # a later batch has no title
    return True, chain(((n, line if n >= title_end else "") for n, line in head), lines)


READERS: dict[str, Callable[[str, Lines, Reading], Iterator[Row]]] = {
    reader.__name__: reader for reader in (plain, wordseg, wordlist, morphs, conllu, chat)
}
