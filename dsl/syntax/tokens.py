"""Cuts text into tokens and groups them into logical lines. Any text can be cut."""

from collections.abc import Iterator
from typing import NamedTuple

import regex

from gramlet.dsl.diagnostics import Source, Span

RESERVED = frozenset(["any", "of", "except", "for", "in"])
CATEGORY_KEYWORDS = frozenset(["atom", "type", "entry", "affix", "combinators", "start", "test"])
_COMMON_WORDS = (  # these may well be items of a list
    *("committee", "if", "threshold", "refuse", "affix", "combinators"),
    *("silent", "unknown", "sounds", "cache", "meanings", "neighbours", "reads"),
)
STATEMENT_KEYWORDS = CATEGORY_KEYWORDS | {
    *("param", "import", "segment", "fixed", "marks", "edges", "units", "syllables", "spelling"),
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


def _scanner(**changed: str) -> regex.Pattern:
    patterns = PATTERNS | changed
    return regex.compile("|".join(f"(?P<{kind}>{pattern})" for kind, pattern in patterns.items()))


# What a name may be depends on the place, so that a gloss such as 3SG.POSS needs no quotes.
_GLOSS = r"\w++(?:[.:=-]\w++)*+(?!<)"
_LISTED_GLOSS = rf"(?=(?!{PATTERNS['NUMBER']}\b)[0-9]|\p{{Lu}}\w*\.\w){_GLOSS}"
_SCANNERS = {
    "statement": _scanner(),
    "brackets": _scanner(NAME=f"{_LISTED_GLOSS}|{PATTERNS['NAME']}"),
    "term": _scanner(NAME=f"{_GLOSS}|{PATTERNS['NAME']}"),
    "lambda": _scanner(NUMBER="(*FAIL)"),
}
_NEXT_PLACE = {
    ("statement", "["): "brackets",
    ("brackets", "]"): "statement",
    ("term", "\\"): "lambda",
    ("lambda", "."): "term",
    **{("term", kind): "statement" for kind in ("in", "except", "}")},
}
_LINE_END = regex.compile(r"[ \t]*[#|\r\n]")


class Token(NamedTuple):
    type: str  # a key of PATTERNS, or the very text of a keyword or a sign
    text: str
    span: Span


def scan(source: Source) -> Iterator[Token]:
    """Every token, comments included."""
    previous, head, place, position, depth = "NEWLINE", "", "statement", 0, 0
    while match := _SCANNERS[place].search(source.text, position):
        kind, text, position = match.lastgroup or "", match[0], match.end()
        heads = text in STATEMENT_KEYWORDS and previous in ("NEWLINE", "{")
        is_constant = place == "term" and (previous in (":", ".", "(") or depth > 0)  # as in(x, y)
        is_reserved = text in RESERVED and not is_constant
        if kind == "SIGN" or is_reserved or (heads and not _is_name(match)):
            kind = text
        if kind in STATEMENT_KEYWORDS or kind == "ARROW":
            head, place, depth = kind, "statement", 0
        elif kind == ":" and head in ("type", "entry", "affix", "test"):
            place = "term"
        elif place in ("term", "lambda") and kind in ("(", ")", "NEWLINE"):
            depth += (kind == "(") - (kind == ")")
            place = "statement" if kind == "NEWLINE" and depth <= 0 else place
        previous, place = kind, _NEXT_PLACE.get((place, kind), place)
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
