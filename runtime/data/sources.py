"""Where a corpus comes from, and its rows."""

import json
import os
import warnings
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from pathlib import Path, PurePath
from typing import Any

from gramlet.runtime.data import catalogue
from gramlet.runtime.data.cleaning import cleaned, word_types
from gramlet.runtime.data.columns import Purpose, Table
from gramlet.runtime.data.corpus import Cutting, Row, encode
from gramlet.runtime.data.dialects import Lines, Quoting
from gramlet.runtime.data.formats import FORMATS, WORD_TAG
from gramlet.runtime.data.frames import lines_of
from gramlet.runtime.data.reading import SPELLING, Format, Reading, Units, column_texts
from gramlet.runtime.data.recognition import cutting_sign, is_running_text, settle
from gramlet.runtime.data.sheets import SAMPLE_LINES
from gramlet.runtime.data.syllables import find_onsets, listed_vowels
from gramlet.runtime.files.text import Location, Member, members, name_of, read_batches, read_lines
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.vowels import find_vowels

# A path, "-", the name of a corpus in the catalogue, the lines themselves, or a data frame.
Source = Location | Iterable[str]

_BATCH = 5000
_IN_MEMORY = "the input"
_COMPRESSED = (".gz", ".bz2", ".xz", ".zip")


@dataclass(frozen=True)
class Input:
    """A source that has been opened, with every choice about reading it made."""

    name: str
    path: Path | None
    reading: Reading
    batches: Iterator[list[str]]
    table: Table | None = None
    transcripts: Sequence[Member] = ()  # of a folder or an archive, which has no batches

    def lines(self) -> Lines:
        return enumerate(chain.from_iterable(self.batches), 1)

    def rows(self) -> Iterator[Row]:
        if self.transcripts:
            read, encoding = FORMATS["chat"].read, self.reading.encoding
            found = chain.from_iterable(
                read(name_of(each), enumerate(read_lines(each, encoding), 1), self.reading)
                for each in self.transcripts
            )
            rows = cleaned(((n, words) for n, (_, words) in enumerate(found, 1)), self.reading)
        else:
            rows = self._rows(self.lines())
        return word_types(rows, self.reading) if self.reading.word_types else rows

    def row_batches(self) -> Iterator[list[Row]]:
        """Rows as soon as their lines have arrived, where a row is a line."""
        may_span_lines = self.table and isinstance(self.table.sheet.dialect, Quoting)
        by_line = FORMATS[self.reading.format or "plain"].by_line
        if may_span_lines or not by_line or self.reading.word_types:
            yield from batched(self.rows(), _BATCH)
            return
        numbers = count(1)
        for batch in self.batches:
            yield list(self._rows([(next(numbers), line) for line in batch]))

    def held(self) -> Iterator["Input"]:
        """Itself, time after time, for those who must read it more than once."""
        batches = list(self.batches)
        while True:
            yield replace(self, batches=iter(batches))

    def _rows(self, lines: Lines) -> Iterator[Row]:
        texts = self.table.texts(lines) if self.table else lines
        read = FORMATS[self.reading.format or "plain"].read
        return cleaned(read(self.name, texts, self.reading), self.reading)


def open_source(
    source: Source,
    reading: Reading,
    *,
    units: Units | None = None,
    of_words: bool = False,
) -> Input:
    """Open a corpus to learn from.

    `units` is what the grammar asks for. If the grammar is `of_words`, running text is read as
    the list of its words.
    """
    opened, sample = _open(source, reading, units, Purpose())
    _check_options(opened.name, opened.reading)
    if of_words and not opened.reading.word_types:
        opened = _as_words(opened, reading, sample)
    return _with_syllables(opened) if opened.reading.phones else opened


def open_like(source: Source, trained: Reading, reading: Reading | None = None) -> Input:
    """Open new text for a model. It is judged by the lines that have arrived."""
    reading = _inherited(trained, reading or Reading())
    opened, sample = _open(source, reading, None, Purpose(secondary=True), streaming=True)
    if trained.word_types and _needs_word_types(opened, reading, sample):
        message = f"each line of {opened.name} is taken as one word; running text needs --each-word"
        warnings.warn(message, stacklevel=2)
    return replace(opened, reading=_for_format(opened.reading, trained))


def open_segmented(source: Source, reading: Reading, format: Format | None = None) -> Input:
    """Open gold or a prediction, in any format, for a corpus that was read with `reading`.

    Its words are cut by the boundary if that occurs, and else by spaces.
    """
    kept = {name: getattr(reading, name) for name in (*SPELLING, "encoding", "speakers", "tier")}
    purpose = Purpose(segmented=True, secondary=True)
    copies = _open(source, Reading(format, "characters", **kept), None, purpose)[0].held()
    opened = next(copies)
    if reading.boundary and any(reading.boundary in line for _, line in next(copies).lines()):
        return opened
    return replace(opened, reading=replace(opened.reading, boundary=None))


def utterances(text: Any, trained: Reading, column: Any = ()) -> Iterator[list[Row]]:
    """A row for a string, or for each item of a list, series or data frame, in batches.

    Strings are utterances, whatever they look like: plain, or tagged as in training.
    """
    lines, is_table = lines_of([text] if isinstance(text, str) else text)
    if is_table:
        yield from open_like(map(json.loads, lines), trained, Reading(column=column)).row_batches()
        return
    if column_texts(column):
        raise GramletError("`column` is for a data frame, and this is text")
    numbers = count(1)
    for batch in batched(lines, 20_000):
        tagged = trained.format == "wordseg" and any(WORD_TAG in line for line in batch)
        read = FORMATS["wordseg" if tagged else "plain"].read
        yield list(cleaned(read(_IN_MEMORY, [(next(numbers), x) for x in batch], trained), trained))


def batched(items: Iterable[object], size: int) -> Iterator[list]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def _open(
    source: Source, reading: Reading, units: Units | None, purpose: Purpose, streaming: bool = False
) -> tuple[Input, list[str]]:
    """The opened source, and its first lines."""
    opened, purpose = _located(source, reading, purpose)
    head: list[str] = []
    for batch in opened.batches:
        head += batch
        if streaming or len(head) >= SAMPLE_LINES:
            break
    if opened.transcripts:
        sample = list(islice(read_lines(opened.transcripts[0], reading.encoding), SAMPLE_LINES))
    elif not (sample := head[:SAMPLE_LINES]):
        raise GramletError(f"{opened.name} is empty: it has no utterances")
    reading, table = settle(opened.name, sample, opened.reading, units, purpose)
    batches = chain([head] if head else [], opened.batches)
    return replace(opened, reading=reading, batches=batches, table=table), sample


def _located(source: Source, reading: Reading, purpose: Purpose) -> tuple[Input, Purpose]:
    if not isinstance(source, str | os.PathLike):
        lines, is_table = lines_of(source)
        opened = Input(_IN_MEMORY, None, reading, batched(lines, _BATCH))
        return opened, replace(purpose, is_table=is_table)
    if source == "-":
        return Input(name_of("-"), None, reading, read_batches("-", reading.encoding)), purpose
    name, path = os.fspath(source), catalogue.locate(source)
    inside = members(path)
    if transcripts := [each for each in inside if each.name.lower().endswith(".cha")]:
        if reading.format not in (None, "chat"):
            raise GramletError(f"{name} holds CHAT files; --format {reading.format} needs one file")
        return Input(
            name, path, replace(reading, format="chat"), iter(()), None, transcripts
        ), purpose
    if path.is_dir():
        raise GramletError(f"{name} is a folder without CHAT files (.cha); name a file")
    file = PurePath((inside[0] if inside else path).name.lower())
    suffix = PurePath(file.stem).suffix if file.suffix in _COMPRESSED else file.suffix
    listed = catalogue.entry_at(path)
    reading = replace(reading, format=reading.format or (listed.format if listed else None))
    opened = Input(name, path, reading, read_batches(path, reading.encoding))
    return opened, replace(purpose, suffix=suffix)


def _inherited(trained: Reading, reading: Reading) -> Reading:
    if reading.units and reading.kind != trained.kind:
        raise GramletError(f"the units of this model are {trained.units}, not {reading.units}")
    spelling = {name: getattr(trained, name) for name in SPELLING} | reading.given()
    if reading.units and reading.units != trained.units:  # the user's tokens are the syllables
        return replace(reading, **spelling)
    syllables = {name: getattr(trained, name) for name in ("units", "phones", "vowels", "onsets")}
    return replace(reading, **(spelling | syllables))


def _for_format(reading: Reading, trained: Reading) -> Reading:
    if reading.format != "chat":
        return reading
    speakers, tier = reading.speakers or trained.speakers, reading.tier or trained.tier
    return replace(reading, speakers=speakers, tier=tier)


def _as_words(opened: Input, asked: Reading, sample: Sequence[str]) -> Input:
    """For a grammar of words. Lines of several words are never silently taken for one."""
    name, reading = opened.name, opened.reading
    lines = _spaced_words(opened, sample)
    is_listed = reading.format in ("wordlist", "morphs") or asked.format == "plain"
    if _needs_word_types(opened, asked, sample):
        message = f"{name} is running text, so its distinct words are learned (--word-types)"
        if FORMATS[reading.format or "plain"].by_line:
            message += f"; if each line is one word with its cuts, add --format {reading.format}"
        opened = replace(opened, reading=replace(reading, word_types=True))
    elif is_listed or ((asked.format or reading.boundary) and not is_running_text(lines)):
        return opened
    elif sum(" " in line for line in lines) > 0.05 * len(lines):
        message = (
            f"each line of {name} is learned as one word, with gold cuts between its pieces; "
            "if it is running text, add --word-types"
        )
    elif sign := cutting_sign(lines):
        message = f"{sign} is a letter in {name}; if it marks gold cuts, add --boundary='{sign}'"
    else:
        return opened
    warnings.warn(message, stacklevel=3)
    return opened


def _needs_word_types(opened: Input, asked: Reading, sample: Sequence[str]) -> bool:
    reading = opened.reading
    if reading.word_types or (reading.boundary and reading.written == "characters"):
        return False
    if not FORMATS[reading.format or "plain"].by_line:
        return True
    return asked.format is None and is_running_text(_spaced_words(opened, sample))


def _spaced_words(opened: Input, sample: Sequence[str]) -> list[str]:
    """The first utterances, with a space between gold words and none inside them."""
    format = FORMATS[opened.reading.format or "plain"]
    texts = opened.table.sample if opened.table else sample if format.by_line else ()
    rows = format.read(opened.name, enumerate(texts, 1), opened.reading) if texts else ()
    lines = (" ".join("".join(word.split()) for word in words).strip() for _, words in rows)
    return list(filter(None, lines))


def _with_syllables(opened: Input) -> Input:
    """Find the vowels and onsets of the whole text, and keep them in its `reading`."""
    reading, copies = opened.reading, opened.held()
    corpus = encode(opened.name, next(copies).rows(), Cutting(reading.written))
    text = (corpus.alphabet, corpus.units, corpus.offsets)
    vowels = listed_vowels(reading.vowels, reading.written) or tuple(find_vowels(*text))
    if corpus.alphabet and set(vowels).isdisjoint(corpus.alphabet):
        raise GramletError(f"{opened.name} has no vowels to make syllables of; list its --vowels")
    reading = replace(reading, vowels=vowels, onsets=reading.onsets or find_onsets(*text, vowels))
    return replace(next(copies), reading=reading)


def _check_options(name: str, reading: Reading) -> None:
    if reading.units in ("morphemes", "random"):
        raise GramletError(f"--units {reading.units} is for CCG inventories")
    if reading.markers:
        raise GramletError("--marker is for interlinear text, which `glosses` reads")
    if reading.vowels and reading.units != "syllables":
        raise GramletError("--vowels is for --units syllables; a grammar takes --set vowels=...")
    for flag, value in [("--speaker", reading.speakers), ("--tier", reading.tier)]:
        if value and reading.format != "chat":
            raise GramletError(f"{name}: {flag} needs a CHAT transcript (--format chat)")
