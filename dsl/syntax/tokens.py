"""Cuts text into tokens and groups them into logical lines. Any text can be cut."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from gramlet.dsl.diagnostics import Source, Span

RESERVED = frozenset(["any", "of", "except", "for", "in"])
CCG_KEYWORDS = frozenset(["atom", "type", "entry", "syllables", "spelling"])
_COMMON_WORDS = ("committee", "if", "threshold", "refuse")  # these may well be items of a list
STATEMENT_KEYWORDS = CCG_KEYWORDS | {
    *("param", "import", "start", "segment", "fixed", "marks", "edges", "units", "test"),
    *_COMMON_WORDS,
}

INDEX = r"< *(\w+) *(?:([+-]) *([0-9]{1,9}) *)?>"
PATTERNS = {
    "NAME": rf"(?![0-9])(?:\w++|{INDEX})++",
    "STRING": r'"(?:[^"\\\r\n]|\\[^\r\n])*+"',
    "ARROW": r"->|→",
    "NEWLINE": r"\r\n?|\n",
    "COMMENT": r"#[^\r\n]*",
    "NUMBER": r"(?:[0-9]+(?:\.[0-9]+)?|\.[0-9]+)(?:[eE][+-]?[0-9]+)?",
    # What people type for an arrow or a string, cut whole so that the message can say so.
    "FOREIGN_ARROW": r"--+>|::=|=>|[–—]>|⟶",
    "FOREIGN_STRING": r"""[“”„«][^“”"»\r\n]{0,200}[“”"»]|"[^"“”\r\n]*[“”]"""
    r"|['‘’][^'‘’\r\n]{0,200}['‘’]",
    "OPEN_STRING": r'"[^\r\n]*',
    "SIGN": r"\.\.|\S",
}
_TOKEN = regex.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in PATTERNS.items()))
_LINE_END = regex.compile(r"[ \t]*[#|\r\n]")


class Token(NamedTuple):
    type: str  # a key of PATTERNS, or the very text of a keyword or a sign
    text: str
    span: Span


def scan(source: Source) -> Iterator[Token]:
    """Every token, comments included."""
    previous = "NEWLINE"
    for match in _TOKEN.finditer(source.text):
        kind, text = match.lastgroup or "", match[0]
        heads = text in STATEMENT_KEYWORDS and previous in ("NEWLINE", "{")
        if kind == "SIGN" or text in RESERVED or (heads and not _is_name(match)):
            kind = text
        previous = kind
        yield Token(kind, text, Span(source, *match.span()))


def _is_name(keyword: regex.Match) -> bool:
    """`start -> A` is a rule, and `A{units}` a count. In a list, `if` may stand alone."""
    if keyword[0] in _COMMON_WORDS and _LINE_END.match(keyword.string, keyword.end()):
        return True
    return bool(regex.match(r"[ \t]*(->|→|[],)}+-])", keyword.string, pos=keyword.end()))


def logical_lines(tokens: list[Token]) -> list[list[Token]]:
    """Lines without comments, joined where brackets are open or the next begins with `|`."""
    lines: list[list[Token]] = []
    depth = 0
    for line in _physical_lines(tokens):
        # A bracket left open by mistake must not swallow the statements after it.
        if lines and (line[0].type == "|" or (depth > 0 and not _begins_statement(line))):
            lines[-1] += line
        else:
            lines.append(line)
            depth = 0
        kinds = [token.type for token in line]
        depth += kinds.count("(") + kinds.count("[") - kinds.count(")") - kinds.count("]")
    return lines


def _physical_lines(tokens: list[Token]) -> Iterator[list[Token]]:
    line: list[Token] = []
    for token in tokens:
        if token.type == "NEWLINE":
            if line:
                yield line
            line = []
        elif token.type != "COMMENT":
            line.append(token)
    if line:
        yield line


def _begins_statement(line: list[Token]) -> bool:
    kinds = [token.type for token in line]
    if kinds[0] in STATEMENT_KEYWORDS or kinds[0] in ("for", "@", "}"):
        return True
    return kinds[0] == "NAME" and kinds[1:2] in (["ARROW"], ["("]) and "ARROW" in kinds
