"""Where a corpus comes from, and its rows."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, count, islice
from pathlib import Path
from typing import Any

from gramlet.runtime.data import catalogue
from gramlet.runtime.data.corpus import Row
from gramlet.runtime.data.formats import READERS
from gramlet.runtime.data.reading import Format, Reading, Units
from gramlet.runtime.data.recognition import SAMPLE_LINES, check_format, recognise
from gramlet.runtime.files.text import Location, name_of, read_batches
from gramlet.runtime.ir.errors import GramletError

# A path, "-", the name of a corpus in the catalogue, or the lines themselves.
Source = Location | Iterable[str]

# Text that is known to be segmented may be in any format, but its numbers are words, not counts.
SEGMENTED = {name: name for name in READERS} | {"wordlist": "plain"}

_SUFFIXES: dict[str, Format] = {".conllu": "conllu", ".cha": "chat"}
_TOKEN_SUFFIXES = (".yld", ".ylt")


@dataclass(frozen=True)
class Input:
    """A source that has been opened, with every choice about reading it made."""

    name: str
    path: Path | None
    reading: Reading
    batches: Iterator[list[str]]

    def rows(self) -> Iterator[Row]:
        read = READERS[self.reading.format or "plain"]
        if not (self.path and self.path.is_dir()):
            return read(self.name, enumerate(chain.from_iterable(self.batches), 1), self.reading)
        rows = chain.from_iterable(
            open_source(path, self.reading).rows() for path in _transcripts(self.path)
        )
        return ((number, words) for number, (_, words) in enumerate(rows, 1))

    def row_batches(self) -> Iterator[list[Row]]:
        """Rows as soon as their lines have arrived, where a row is a line."""
        if self.reading.format in ("conllu", "chat"):
            yield from batched(self.rows(), 5000)
            return
        read, numbers = READERS[self.reading.format or "plain"], count(1)
        for batch in self.batches:
            yield list(read(self.name, [(next(numbers), line) for line in batch], self.reading))


def open_source(
    source: Source,
    reading: Reading,
    *,
    units: Units | None = None,
    accept: Mapping[Any, Any] | None = None,
    streaming: bool = False,
) -> Input:
    """Open `source` and check its format.

    `units` is what the grammar asks for. `accept` says how to read a file that looks like a format,
    where none is named. A `streaming` source is judged by the lines that have arrived.
    """
    name, path, reading, batches = _open(source, reading)
    head: list[str] = []
    for batch in batches:
        head += batch
        if streaming or len(head) >= SAMPLE_LINES:
            break
    if not head and not (path and path.is_dir()):
        raise GramletError(f"{name} is empty: it has no utterances")
    sample = head[:SAMPLE_LINES]
    if reading.format is None and accept:
        reading = replace(reading, format=accept.get(recognise(sample, reading)))
    if units == "syllables" and reading.format != "wordseg":
        units = "tokens"
    reading = replace(reading, units=reading.units or units)
    check_format(name, sample, reading)
    reading = replace(
        reading,
        format=reading.format or "plain",
        units=reading.units or ("tokens" if reading.format == "wordseg" else "characters"),
    )
    _check_options(name, reading)
    return Input(name, path, reading, chain([head] if head else [], batches))


def batched(items: Iterable[object], size: int) -> Iterator[list]:
    items = iter(items)
    return iter(lambda: list(islice(items, size)), [])


def _open(
    source: Source, reading: Reading
) -> tuple[str, Path | None, Reading, Iterator[list[str]]]:
    if not isinstance(source, str | os.PathLike):
        return "the input", None, reading, batched(map(one_line, source, count(1)), 5000)
    if source == "-":
        return name_of("-"), None, reading, read_batches("-", reading.encoding)
    name, path = os.fspath(source), catalogue.locate(source)
    if path.is_dir():
        if not _transcripts(path):
            raise GramletError(f"{name} is a folder without CHAT files (.cha); name a file")
        return name, path, replace(reading, format=reading.format or "chat"), iter(())
    suffix = Path(path.name.lower().removesuffix(".gz")).suffix
    listed = catalogue.entry_at(path)
    reading = replace(
        reading,
        format=reading.format or _SUFFIXES.get(suffix) or (listed.format if listed else None),
        units=reading.units or ("tokens" if suffix in _TOKEN_SUFFIXES else None),
    )
    return name, path, reading, read_batches(path, reading.encoding)


def _transcripts(folder: Path) -> list[Path]:
    return sorted(path for path in folder.rglob("*.cha") if not path.name.startswith("."))


def one_line(line: object, number: int) -> str:
    if not isinstance(line, str):
        raise GramletError(f"item {number} of the input is {type(line).__name__}, not a string")
    line = line.rstrip("\r\n")
    if "\n" in line:
        raise GramletError(f"item {number} of the input holds several lines; split it")
    return line.removeprefix("\ufeff")  # from a file that the caller opened as plain UTF-8


def _check_options(name: str, reading: Reading) -> None:
    if reading.units in ("morphemes", "random"):
        raise GramletError(f"--units {reading.units} is for CCG inventories")
    if reading.units == "syllables" and reading.format != "wordseg":
        raise GramletError(
            f"{name}: --units syllables needs --format wordseg; "
            "for syllables with spaces between them, use --units tokens"
        )
    if reading.speakers and reading.format != "chat":
        raise GramletError(f"{name}: --speaker needs a CHAT transcript (--format chat)")
