"""Lays a file out: spaces, indentation and aligned arrows. Comments and line breaks stay."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import groupby, pairwise

from gramlet.dsl.diagnostics import Report, Source, Span
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.parser import parse
from gramlet.dsl.syntax.printer import INDENT, show, show_block_head, show_head
from gramlet.dsl.syntax.tokens import scan
from gramlet.runtime.ir.collector import collector_paused

WIDTH = 100
_WIDEST_CELL = 24  # a longer one would push its neighbours' arrows too far


@dataclass
class _Row:
    """A line of output, from these lines of the source. Its cells come before its text."""

    text: str
    depth: int
    first: int
    last: int
    cells: tuple[str, ...] = ()
    comment: str = ""


@collector_paused()
def format_source(source: Source) -> str:
    """Raises GrammarError if the file does not parse."""
    report = Report()
    statements = parse(source, report)
    report.raise_errors()
    comments = [token.span for token in scan(source) if token.type == "COMMENT"]
    layout = _Layout(comments)
    layout.block(statements, 0)
    layout.comments_before(len(source.text), 0)
    newline = "\r\n" if "\r\n" in source.text else "\n"
    paragraphs = ("\n".join(_aligned(rows)) + "\n" for rows in _paragraphs(layout.rows))
    return "\n".join(paragraphs).replace("\n", newline)


def _last_line(span: Span) -> int:
    return span.source.position(span.end)[0] + 1


class _Layout:
    def __init__(self, comments: list[Span]) -> None:
        self.rows: list[_Row] = []
        self._comments = comments
        self._next = 0

    def block(self, statements: Iterable[nodes.Statement], depth: int) -> None:
        for statement in statements:
            span = statement.span
            self.comments_before(span.start, depth)
            if isinstance(statement, nodes.Block):
                self._braced(statement, depth)
            elif isinstance(statement, nodes.Rule) and _breaks_only_at_bars(statement):
                self._rule(statement, depth)
            elif isinstance(statement, nodes.LexicalType) and span.line == _last_line(span):
                cells = (f"type {statement.name.text}", f"= {show(statement.category)}")
                self._add(show(statement)[len(" ".join(cells)) + 1 :], span, depth, cells)
            else:
                self._add(show(statement), span, depth)

    def comments_before(self, offset: int, depth: int) -> None:
        for comment in self._take_comments(offset):
            if self.rows and self.rows[-1].last == comment.line:
                self.rows[-1].comment = comment.text.rstrip()
            else:
                self.rows.append(
                    _Row("", depth, comment.line, comment.line, (), comment.text.rstrip())
                )

    def _take_comments(self, offset: int) -> list[Span]:
        first = self._next
        self._next = bisect_left(self._comments, offset, first, key=lambda span: span.start)
        return self._comments[first : self._next]

    def _add(self, text: str, span: Span, depth: int, cells: tuple[str, ...] = ()) -> None:
        """What is spread over lines inside brackets stays as it is written."""
        if span.line != _last_line(span):
            self._take_comments(span.end)
            text = "\n".join(line.rstrip() for line in re.split(r"\r\n?|\n", span.text))
        self.rows.append(_Row(text, depth, span.line, _last_line(span), cells))

    def _braced(self, block: nodes.Block, depth: int) -> None:
        span, head = block.span, block.span.to(block.values.span)
        inner = block.body[0] if len(block.body) == 1 else None
        if inner and not isinstance(inner, nodes.Block) and span.line == _last_line(span):
            self._add(f"{show_block_head(block)} {show(inner)} }}", span, depth)
            return
        self._add(show_block_head(block).removesuffix(" {"), head, depth)
        self.rows[-1].text += " {"
        self.block(block.body, depth + 1)
        self.comments_before(span.end, depth + 1)
        self._add("}", span._replace(start=span.end - 1), depth)

    def _rule(self, rule: nodes.Rule, depth: int) -> None:
        lines = [list(on_line) for _, on_line in groupby(rule.alternatives, lambda a: a.span.line)]
        for number, alternatives in enumerate(lines):
            span = alternatives[0].span.to(alternatives[-1].span)
            self.comments_before(span.start, depth + bool(number))
            text = " | ".join(map(show, alternatives))
            head, sign = ("", " |") if number else (show_head(rule), "->")
            self._add(f"{sign} {text}", span, depth, (head,))


def _breaks_only_at_bars(rule: nodes.Rule) -> bool:
    if rule.span.line == _last_line(rule.span):
        return True
    spans = [rule.span.to(rule.alternatives[0].span), *(a.span for a in rule.alternatives)]
    return all(span.line == _last_line(span) for span in spans)


def _paragraphs(rows: list[_Row]) -> Iterator[list[_Row]]:
    start = 0
    for end, (above, below) in enumerate(pairwise(rows), 1):
        if below.first > above.last + 1:
            yield rows[start:end]
            start = end
    if rows:
        yield rows[start:]


def _aligned(rows: list[_Row]) -> Iterator[str]:
    """Cells line up among neighbouring statements of a kind, and comments among lines."""
    lines = [line for run in _runs(rows) for line in _padded(run)]
    pairs = zip(rows, lines, strict=True)
    for trailing, group in groupby(pairs, lambda pair: bool(pair[0].text and pair[0].comment)):
        commented = list(group)
        column = max((len(line) for _, line in commented if len(line) < WIDTH * 0.7), default=0)
        for row, line in commented:
            yield f"{line:{column}}  {row.comment}" if trailing else line + row.comment


def _runs(rows: list[_Row]) -> list[list[_Row]]:
    """Neighbours with as many cells at the same depth, and the comments among them."""
    runs: list[list[_Row]] = []
    shape = None
    for row in rows:
        if not runs or (row.text and shape != (len(row.cells), row.depth)):
            runs.append([])
            shape = (len(row.cells), row.depth)
        runs[-1].append(row)
    return runs


def _padded(run: list[_Row]) -> Iterator[str]:
    columns = zip(*(row.cells for row in run if row.text), strict=True)
    widths = [max(len(c) if len(c) <= _WIDEST_CELL else 2 for c in cells) for cells in columns]
    for row in run:
        cells = (cell.ljust(width) for cell, width in zip(row.cells, widths, strict=False))
        yield INDENT * row.depth + " ".join([*cells, row.text])
