"""Says what a syntax error most likely is, and how to mend it."""

import unicodedata
from collections.abc import Collection, Iterable

import regex

from gramlet.dsl.diagnostics import Fault, Report, Span, did_you_mean
from gramlet.dsl.syntax.tokens import CATEGORY_KEYWORDS, RESERVED, STATEMENT_KEYWORDS, Token

DEEPEST = 50

_FORMS = {
    "param": 'param vowels = "aeiou"',
    "import": 'import "syllables.ag"',
    "for": "for n in 1..3 { A<n> -> B<n>+ }",
    "if": 'if shape in ["long", "short"] { A -> B+ }',
    "committee": 'committee shape in ["long", "short"]',
    "threshold": "threshold 0.6",
    "refuse": 'refuse script.Han, script.Hangul "use character-words"',
    "start": "start Sentence",
    "segment": "segment Stem, Suffix",
    "fixed": "fixed Word, Phoneme+",
    "marks": 'marks "*", "|"',
    "edges": 'edges "^^^" "$$$"',
    "units": "units tokens",
    "test": 'test accepts "text"',
    "atom": "atom N : e",
    "type": r"type suffix = N[f]\N : \x. f(x)",
    "entry": r'entry "ler" = N[plu]\N : \x. plu(x)',
    "affix": r'affix "s" = N[plu]\N : \x. plu(x)',
    "combinators": "combinators >B, <Bx, >T NP",
    "silent": "silent suffix, prefix",
    "unknown": "unknown stem",
    "sounds": "sounds of suffix, prefix = [letter, vowel]",
    "cache": "cache forms of suffix, prefix (discount=0, concentration=1)",
    "meanings": "meanings 2",
    "neighbours": "neighbours 0.7",
    "reads": "reads interlinear",
    "syllables": 'syllables vowels "aeiou" onset 1',
    "spelling": "spelling Letter+",
}
_RULE_FORM = '@Word -> Stem Suffix? | "the" [2.5]'
_WORDS = {
    "NAME": "a name",
    "STRING": "a string",
    "NUMBER": "a number",
    "ARROW": "`->`",
    "NEWLINE": "the end of the line",
}


def mend(tokens: Iterable[Token], report: Report) -> list[Token]:
    """Reports the tokens whose intent is plain, and puts the intended ones in their place."""
    mended = []
    for token in tokens:
        if token.type in _MENDERS:
            token = _MENDERS[token.type](token, report)
        mended.append(token)
    return mended


def _mend_arrow(token: Token, report: Report) -> Token:
    if token.text == "-->":
        help = "write `->`; a whole py-cfg grammar loads as it is if its name ends in .lt"
        report.error(token.span, "`-->` is py-cfg's arrow", help)
    else:
        report.error(token.span, f"`{token.text}` is not an arrow here", "write `->`")
    return token._replace(type="ARROW")


def _mend_quotes(token: Token, report: Report) -> Token:
    straight = f'"{token.text[1:-1]}"'
    kind = "single" if token.text[0] == "'" else "curly"
    help = f"use straight double quotes: {straight}"
    report.error(token.span, f"{kind} quotes do not make a string", help)
    return token._replace(type="STRING", text=straight)


def _check_escapes(token: Token, report: Report) -> Token:
    if "\\" in token.text:
        for escape in regex.finditer(r'\\["\\](*SKIP)(*FAIL)|\\.', token.text):
            source, start, _ = token.span
            span = Span(source, start + escape.start(), start + escape.end())
            help = r"write `\\` for a backslash and `\"` for a quote; type all else as it is"
            report.error(span, f"unknown escape `{escape[0]}`", help)
    return token


_MENDERS = {"FOREIGN_ARROW": _mend_arrow, "FOREIGN_STRING": _mend_quotes, "STRING": _check_escapes}


def check_nesting(lines: list[list[Token]]) -> None:
    """Later passes recurse, so depth is limited before there is a tree."""
    depth = 0
    for line in lines:
        if (
            depth + len(line) < DEEPEST
            and line[0].type not in ("for", "if")
            and line[-1].type != "}"
        ):
            continue
        chained = 0  # categories and terms also nest without brackets: N/N/N, f(x)(y)
        chains = any(token.type in CATEGORY_KEYWORDS for token in line)
        for token in line:
            depth += (token.type in ("(", "[", "{")) - (token.type in (")", "]", "}"))
            chained += chains and token.type in ("/", "\\", "(", "ARROW")
            if max(depth, chained) > DEEPEST:
                message = f"this nests more than {DEEPEST} deep"
                raise Fault(token.span, message, "give the inner parts names of their own")


def unclosed_loop(lines: list[list[Token]]) -> Fault:
    opened = []
    for token in (token for line in lines for token in line):
        if token.type == "{":
            opened.append(token)
        elif token.type == "}":
            opened.pop()
    return Fault(opened[-1].span, "this `{` is never closed", "end the loop with `}`")


def explain(line: list[Token], token: Token, expected: Collection[str]) -> Fault:
    """Why `token` cannot come where it does in `line`."""
    before = [other for other in line if other.span.start < token.span.start]
    known = _bad_token(token) or _bad_head(line, before, token) or _bad_rule(before, token)
    if known:
        return known
    heads = [other.type for other in [*before, token] if other.type in _FORMS]
    in_rule = not heads or (heads[-1] in ("for", "if") and "{" in [other.type for other in before])
    form = _RULE_FORM if in_rule else _FORMS[heads[-1]]
    found = _WORDS["NEWLINE"] if token.type == "NEWLINE" else f"`{token.text[:40]}`"
    wanted = sorted(_WORDS.get(kind, f"`{kind}`") for kind in expected if not kind.islower())
    message = f"expected {' or '.join(wanted)}, found {found}"
    if not 0 < len(wanted) <= 4:
        message = f"did not expect {found} here"
    return Fault(token.span, message, f"an example of this statement: {form}")


def _bad_token(token: Token) -> Fault | None:
    if token.type == "OPEN_STRING":
        help = r'end it with `"` on the same line; a quote inside it is `\"`'
        return Fault(token.span, "this string is never closed", help)
    if len(token.text) == 1 and not token.text.isprintable():
        name = f"U+{ord(token.text):04X} {unicodedata.name(token.text, '')}".strip()
        return Fault(token.span, f"invisible character {name}", "delete it")
    return None


def _bad_head(line: list[Token], before: list[Token], token: Token) -> Fault | None:
    """Mistakes at the start of a statement."""
    kinds = [other.type for other in line]
    if token.type in RESERVED and kinds[len(before) + 1 :][:1] == ["ARROW"]:
        return Fault(token.span, f"`{token.text}` is a keyword", "give the symbol another name")
    if not before and token.type == "NUMBER" and "ARROW" in kinds:
        help = "write `Parent -> Child [2.5]`, and `@Parent` to adapt it"
        return Fault(token.span, "a weight goes after its alternative", help)
    if not before and token.type in ("/", "%", ";"):
        return Fault(token.span, f"`{token.text}` does not start a comment", "use `#`")
    if not before and token.type == "}":
        return Fault(token.span, "this `}` closes no loop", "delete it")
    if len(before) == 1 and kinds[0] == "NAME":
        guess = did_you_mean(line[0].text, sorted(STATEMENT_KEYWORDS | {"for"}))
        if guess and "ARROW" not in kinds:
            return Fault(line[0].span, f"unknown statement `{line[0].text}`", guess)
        if token.type in ("=", ":"):
            help = "write `->` for a rule, or put `param` first for a value"
            return Fault(token.span, f"expected `->`, found `{token.text}`", help)
        help = "a rule is `Parent -> Child`; a line that continues one starts with `|`"
        return Fault(token.span, f"expected `->` after `{line[0].text[:40]}`", help)
    return None


def _bad_rule(before: list[Token], token: Token) -> Fault | None:
    """Mistakes to the right of the arrow."""
    kinds = [other.type for other in before]
    if token.type == "NEWLINE" and (bracket := _unclosed(before)):
        closing = {"(": ")", "[": "]"}[bracket.type]
        return Fault(bracket.span, f"this `{bracket.type}` is never closed", f"add `{closing}`")
    if "ARROW" not in kinds or kinds[0] == "atom":
        return None
    if kinds[-1] in ("ARROW", "|", "(") and token.type in ("NEWLINE", "|", ")"):
        help = "mark an optional part with `?` where it is used; to continue a rule, put `|` first"
        return Fault(before[-1].span, f"nothing follows this `{before[-1].text}`", help)
    if token.type == "ARROW":
        return Fault(token.span, "a second arrow in one rule", "give each rule its own line")
    if kinds[-1] in ("?", "+", "*", "}") and token.type in ("?", "+", "*", "{"):
        help = "use one operator, or parentheses as in `(A{2})+`"
        return Fault(token.span, "two operators in a row", help)
    if kinds.count("[") > kinds.count("]") or "{" in kinds[kinds.index("ARROW") :]:
        return None
    if token.type == "<" and before[-1].type == "NAME" and before[-1].span.end == token.span.start:
        help = "an index is a variable, a param or a number; for one symbol, write its whole name"
        return Fault(token.span, "this is no index", help)
    if token.type == "." and before[-1].text in ("corpus", "ipa", "script", "unicode"):
        help = f"write `any of {before[-1].text}.NAME`"
        return Fault(before[-1].span.to(token.span), "a named class is an operand of `any`", help)
    if token.type == "@":
        help = 'put `@` on the symbol\'s own rule; for the character, write "@"'
        return Fault(token.span, "`@` belongs to the left of the arrow", help)
    if token.type not in (*RESERVED, *"(){}[],", "NEWLINE"):
        quoted = token.text[:40].replace("\\", "\\\\")
        return Fault(token.span, f"unquoted terminal `{token.text[:40]}`", f'write "{quoted}"')
    return None


def _unclosed(tokens: list[Token]) -> Token | None:
    opened = []
    for token in tokens:
        if token.type in ("(", "["):
            opened.append(token)
        elif token.type in (")", "]"):
            opened.pop()
    return opened[-1] if opened else None
