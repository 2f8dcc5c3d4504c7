"""Highlighting with Pygments, from the compiler's own tokens."""

from collections.abc import Iterator
from typing import Any, ClassVar

from pygments import token as styles
from pygments.lexer import Lexer

from gramlet.dsl.diagnostics import Source
from gramlet.dsl.syntax.tokens import RESERVED, STATEMENT_KEYWORDS, Token, scan

_STYLES = {
    "NAME": styles.Name,
    "STRING": styles.String,
    "NUMBER": styles.Number,
    "COMMENT": styles.Comment.Single,
    "NEWLINE": styles.Whitespace,
    "@": styles.Name.Decorator,
    **dict.fromkeys(["ARROW", "..", *"|?+*-=~/\\<>"], styles.Operator),
    **dict.fromkeys("()[]{},:.", styles.Punctuation),
    **dict.fromkeys(RESERVED | STATEMENT_KEYWORDS, styles.Keyword),
}


class GramletLexer(Lexer):
    name = "Gramlet"
    aliases: ClassVar = ["gramlet", "ag"]
    filenames: ClassVar = ["*.ag"]

    def get_tokens_unprocessed(self, text: str) -> Iterator[tuple[int, Any, str]]:
        end, previous = 0, ""
        for token in scan(Source("", text)):
            if token.span.start > end:
                yield end, styles.Whitespace, text[end : token.span.start]
            yield token.span.start, _style(token, previous), token.text
            end, previous = token.span.end, token.type
        if end < len(text):
            yield end, styles.Whitespace, text[end:]


def _style(token: Token, previous: str) -> Any:
    if token.type == "NAME" and previous in ("@", "test", "units", "reads", "cache", "<", ">"):
        return styles.Name.Decorator if previous == "@" else styles.Keyword
    return _STYLES.get(token.type, styles.Error)
