"""Errors and warnings as values, and the one way in which they are shown."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, islice
from pathlib import Path
from typing import Literal, NamedTuple, Self

from gramlet.runtime.files.text import read_batches
from gramlet.runtime.ir.errors import GramletError

MOST_SHOWN = 100  # diagnostics; the rest are counted
_WIDEST = 100  # characters of a source line


def read_text(path: Path) -> str:
    """A grammar: UTF-8, or what its byte-order mark says."""
    advice = (
        "save it as UTF-8. A grammar in another encoding can also be compiled first, "
        "with `gramlet compile --encoding NAME`"
    )
    return "".join(chain.from_iterable(read_batches(path, ends=True, advice=advice)))


@dataclass(eq=False)
class Source:
    name: str
    text: str
    path: Path | None = None

    @classmethod
    def read(cls, path: Path) -> Self:
        return cls(str(path), read_text(path), path)

    @cached_property
    def line_starts(self) -> list[int]:
        return [0, *(match.end() for match in re.finditer(r"\r\n?|\n", self.text))]

    def position(self, offset: int) -> tuple[int, int]:
        """Line and column, from 0."""
        line = bisect_right(self.line_starts, offset) - 1
        return line, offset - self.line_starts[line]

    def line(self, number: int) -> str:
        start, end, *_ = *self.line_starts[number : number + 2], len(self.text)
        return self.text[start:end].rstrip("\r\n")


class Span(NamedTuple):
    source: Source
    start: int
    end: int

    @property
    def text(self) -> str:
        return self.source.text[self.start : self.end]

    @property
    def line(self) -> int:
        """The first line, counted from 1."""
        return self.source.position(self.start)[0] + 1

    def to(self, last: "Span") -> "Span":
        return Span(self.source, self.start, last.end)

    def __str__(self) -> str:
        line, column = self.source.position(self.start)
        return f"{self.source.name}:{line + 1}:{column + 1}"


NOWHERE = Span(Source("", ""), 0, 0)  # of what no file says, such as a `--set` option


@dataclass(frozen=True)
class Diagnostic:
    severity: Literal["error", "warning"]
    span: Span
    message: str
    help: str

    def __str__(self) -> str:
        margin = " " * len(str(self.span.line))
        lines = [f"{self.severity}: {self.message}"]
        if self.span.source.name:
            text, carets = _excerpt(self.span)
            lines += [f"{margin}--> {self.span}", f"{margin} |"]
            lines += [f"{self.span.line} | {text}".rstrip(), f"{margin} | {carets}"]
        if self.help:
            lines.append(f"{margin} = help: {self.help}")
        return "\n".join(map(_printable, lines))


def _excerpt(span: Span) -> tuple[str, str]:
    """The span's first line, shortened if need be, and the carets to put under it."""
    from rich.cells import cell_len

    number, column = span.source.position(span.start)
    line = span.source.line(number).replace("\t", " ")
    if len(line) > _WIDEST and column > _WIDEST // 2:
        line, column = "..." + line[column - _WIDEST // 2 :], _WIDEST // 2 + 3
    if len(line) > _WIDEST + 3:
        line = line[:_WIDEST] + "..."
    marked = line[column : column + span.end - span.start]
    return line, " " * cell_len(line[:column]) + "^" * max(1, cell_len(marked))


def _printable(line: str) -> str:
    """Control characters in a grammar must not drive the terminal."""
    return re.sub("[\0-\x1f\x7f-\x9f\ud800-\udfff]", "\ufffd", line)


def render(diagnostics: list[Diagnostic]) -> str:
    blocks = [str(diagnostic) for diagnostic in diagnostics[:MOST_SHOWN]]
    if len(diagnostics) > MOST_SHOWN:
        blocks.append(f"... and {len(diagnostics) - MOST_SHOWN:,} more")
    return "\n\n".join(blocks)


class GrammarError(GramletError):
    """A grammar that does not compile, with all that is wrong with it."""

    def __init__(self, diagnostics: list[Diagnostic]) -> None:
        super().__init__(diagnostics)
        self.diagnostics = diagnostics

    def __str__(self) -> str:
        return render(self.diagnostics)

    def report(self) -> str:
        return str(self)


class Fault(Exception):
    """Gives up on one statement. `with report:` records it and goes on."""

    def __init__(self, span: Span, message: str, help: str) -> None:
        self.diagnostic = Diagnostic("error", span, message, help)


class AlreadyReported(Fault):
    """Gives up on a statement because of an error elsewhere."""

    def __init__(self) -> None:
        super().__init__(NOWHERE, "", "")


class Report:
    """Collects diagnostics: one for each place, however often a loop passes through it."""

    def __init__(self) -> None:
        self._found: dict[object, Diagnostic] = {}
        self._guesses = 0
        self.failed = False

    def add(self, diagnostic: Diagnostic) -> None:
        place = diagnostic.message if diagnostic.span is NOWHERE else diagnostic.span
        if diagnostic.message:
            self._found.setdefault((diagnostic.severity, place), diagnostic)
        self.failed |= diagnostic.severity == "error"

    def error(self, span: Span, message: str, help: str) -> None:
        self.add(Diagnostic("error", span, message, help))

    def warning(self, span: Span, message: str, help: str) -> None:
        self.add(Diagnostic("warning", span, message, help))

    def did_you_mean(self, name: str, known: Iterable[str]) -> str:
        """A suggestion or "". Guessing is slow, so a flood of errors soon gets none."""
        self._guesses += 1
        return did_you_mean(name, known) if self._guesses <= 30 else ""

    @property
    def diagnostics(self) -> list[Diagnostic]:
        """In the order of the files. A flood of warnings never hides an error."""
        found = sorted(self._found.values(), key=lambda d: (d.span.source.name, d.span.start))
        if len(found) > MOST_SHOWN:
            found.sort(key=lambda diagnostic: diagnostic.severity)
        return found

    def raise_errors(self) -> None:
        if self.failed:
            raise GrammarError(self.diagnostics)

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, trace: object) -> bool:
        if isinstance(error, Fault):
            self.add(error.diagnostic)
        return isinstance(error, Fault)


def did_you_mean(name: str, known: Iterable[str]) -> str:
    from difflib import get_close_matches

    spellings = {other.lower()[:60]: other for other in islice(known, 2000) if other != name}
    close = get_close_matches(name.lower()[:60], spellings, n=1, cutoff=0.7)
    return f"did you mean `{spellings[close[0]]}`?" if close else ""
