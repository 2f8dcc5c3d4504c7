"""Parses a file. A line that does not parse is reported, and the rest is still read."""

from collections.abc import Iterable, Iterator
from functools import cache
from pathlib import Path
from typing import Any

from lark import Lark, UnexpectedToken

from gramlet.dsl.diagnostics import Fault, Report, Source, Span
from gramlet.dsl.syntax import mistakes
from gramlet.dsl.syntax.builder import Builder
from gramlet.dsl.syntax.nodes import Statement
from gramlet.dsl.syntax.tokens import Token, logical_lines, scan

Line = list[Token]


def parse(source: Source, report: Report) -> tuple[Statement, ...]:
    lines = logical_lines(mistakes.mend(scan(source), report))
    try:
        return _parse_lines(lines)
    except Fault:
        lines = list(_sound_lines(lines, report))
    with report:
        return _parse_lines(lines)
    return _parse_lines([_broken([token for line in lines for token in line])])


@cache
def _lark() -> Lark:
    return Lark(
        Path(__file__).with_name("ag.lark").read_text(encoding="utf-8"),
        start="block",
        parser="lalr",
        lexer="basic",
        keep_all_tokens=True,
        transformer=Builder(),
    )


@cache
def _terminals() -> dict[str, str]:
    """Lark's name for each keyword and sign."""
    return {terminal.pattern.value: terminal.name for terminal in _lark().terminals}


def _parse_lines(lines: list[Line]) -> tuple[Statement, ...]:
    mistakes.check_nesting(lines)
    parser: Any = _lark().parse_interactive("")
    names = _terminals()
    for line in lines:
        for token in (*line, _after(line, "NEWLINE")):
            kind, text, span = token
            try:
                parser.feed_token(Token(names[kind], text, span) if kind in names else token)
            except UnexpectedToken as error:
                texts = {name: text for text, name in names.items()}
                expected = {texts.get(name, name) for name in error.expected - {"$END", "BROKEN"}}
                raise mistakes.explain(line, token, expected) from None
    try:
        return tuple(parser.feed_eof())
    except UnexpectedToken:
        raise mistakes.unclosed_loop(lines) from None


def _sound_lines(lines: list[Line], report: Report) -> Iterator[Line]:
    """The lines, with a stand-in for each that does not parse by itself."""
    depth = 0
    pending = iter(lines)
    for line in pending:
        opened = _loops_opened(line, depth)
        try:
            _parse_lines(_balanced(line, opened))
        except Fault as fault:
            report.add(fault.diagnostic)
            line = _broken(line + _body(pending, opened))
        else:
            depth += opened
        yield line


def _loops_opened(line: Line, depth: int) -> int:
    """How many loops the line leaves open or, if negative, closes."""
    kinds = [token.type for token in line]
    opened = kinds.count("{") - kinds.count("}")
    heads = kinds.count("for") + kinds.count("if")
    return max(min(opened, heads if kinds[-1] != "{" else opened), -depth)


def _balanced(line: Line, opened: int) -> list[Line]:
    """The line, within as many loop heads and closing braces as it lacks."""
    head = [Token(kind, "n", line[0].span) for kind in ("for", "NAME", "in", "NAME", "{")]
    return [head] * -opened + [line] + [[_after(line, "}")]] * opened


def _body(lines: Iterator[Line], depth: int) -> Line:
    """Skips the body of a loop whose head is broken."""
    skipped: Line = []
    while depth > 0 and (line := next(lines, None)):
        skipped += line
        depth += _loops_opened(line, depth)
    return skipped


def _broken(tokens: Iterable[Token]) -> Line:
    first, *_ = tokens = list(tokens)
    names = " ".join(token.text for token in tokens if token.type not in ("STRING", "NUMBER"))
    return [Token("BROKEN", names, first.span.to(tokens[-1].span))]


def _after(line: Line, kind: str) -> Token:
    source, _, end = line[-1].span
    return Token(kind, "", Span(source, end, end))
