"""Reads `[weight [a [b]]] Parent --> child ...` with py-cfg's meaning, warning of surprises."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import NamedTuple

from gramlet.dsl.diagnostics import Fault, Report, Source, Span
from gramlet.dsl.passes import checks
from gramlet.dsl.passes.draft import Draft
from gramlet.runtime.ir.grammar import Beta, Gamma, Grammar, PitmanYor, Unit
from gramlet.runtime.ir.units import cut

# A value equal to py-cfg's default does not replace one from an earlier line.
DEFAULT_DISCOUNT = 0.1
DEFAULT_CONCENTRATION = 1000.0

_WORD = re.compile(r"\S+")
_NUMBER = re.compile(r"[+-]?([0-9]+\.?[0-9]*|\.[0-9]+)([eE][+-]?[0-9]+)?")
_PARENT = re.compile(r"([^\s\\'%()0-9+.-]|\\.)([^\s\\'%()]|\\.)*|'([^'\\]|\\.)+'")
_ARROW = re.compile(r"(?<=\s)-->")


class Line(NamedTuple):
    numbers: list[float]  # weight, a, b
    parent: str
    children: list[str]
    span: Span
    head: Span  # the parent

    def place_of(self, child: str) -> Span:
        source, _, start = self.head
        start = source.text.index("-->", start) + 3
        words = list(_WORD.finditer(source.text, start, self.span.end))
        return Span(source, *words[self.children.index(child)].span())


def read_lt(source: Source, report: Report) -> Grammar:
    lines = list(_lines(source, report))
    if not lines and not report.failed:
        report.error(Span(source, 0, 0), "the grammar has no rules", "write `Parent --> child ...`")
    report.raise_errors()
    draft, start = _draft(lines, report), lines[0].parent
    _warn_of_terminals(lines, draft, report)
    checks.warn_unreachable(draft, draft.reachable([start]), start, source, report)
    checks.check_cycles(draft, [start], report)
    checks.check_productive(draft, [start], (), report)
    grammar = draft.grammar(start)
    long = any(len(cut(literal.text, "characters")) > 1 for literal in grammar.literals())
    return replace(grammar, units="tokens") if long else grammar


def _lines(source: Source, report: Report) -> Iterator[Line]:
    for match in re.finditer(r"\S[^\r\n]*", source.text):
        with report:
            yield _line(Span(source, match.start(), match.start() + len(match[0].rstrip())))


def _line(span: Span) -> Line:
    source, start, end = span
    arrow = _ARROW.search(source.text, start, end)
    words = list(_WORD.finditer(source.text, start, arrow.start())) if arrow else []
    if not (arrow and words and _PARENT.fullmatch(words[-1][0])):
        raise _unreadable(span)
    *numbers, parent = words
    if len(numbers) > 3 or not all(_NUMBER.fullmatch(number[0]) for number in numbers):
        raise _unreadable(span)
    children = unicodedata.normalize("NFC", source.text[arrow.end() : end]).split()
    if not children:
        raise Fault(span, f"`{parent[0]}` can be empty", "give the rule a child, or remove it")
    values = [float(number[0]) for number in numbers]
    _check_ranges(values, [Span(source, *number.span()) for number in numbers])
    name = re.sub(r"\\(.)", r"\1", parent[0][1:-1] if parent[0][0] == "'" else parent[0])
    head = Span(source, *parent.span())
    return Line(values, unicodedata.normalize("NFC", name), children, span, head)


def _unreadable(span: Span) -> Fault:
    help = "a rule is `[weight [a [b]]] Parent --> child ...`, with a space before `-->`"
    if span.text.startswith(("#", "//", "%")):
        help = ".lt has no comments; remove the line"
    return Fault(span, "this is no rule, and py-cfg would silently stop reading here", help)


def _check_ranges(numbers: list[float], spans: list[Span]) -> None:
    if numbers and not (numbers[0] <= 0 or 1e-100 <= numbers[0] <= 1e100):
        raise Fault(spans[0], "the weight is out of range", "keep it from 1e-100 to 1e100")
    if len(numbers) > 1 and not 0 <= numbers[1] <= 1:
        raise Fault(spans[1], "the discount is out of range", "a is from 0 to 1 (unadapted)")
    if len(numbers) > 2 and not 1e-100 <= numbers[2] <= 1e100:
        raise Fault(spans[2], "the concentration is out of range", "b is positive, up to 1e100")


def _draft(lines: list[Line], report: Report) -> Draft:
    draft = Draft()
    by_parent: dict[str, list[Line]] = {}
    for line in lines:
        draft.define(line.parent, line.head)
        by_parent.setdefault(line.parent, []).append(line)
    for line in lines:
        children = tuple([word if word in by_parent else Unit(word) for word in line.children])
        weight = line.numbers[0] if line.numbers else 1.0
        if weight < 0 or (weight == 0 and len(line.numbers) == 1):
            help = "remove the rule if it should never be used"
            report.warning(line.span, "a weight of 0 or less means 1", help)
        if children in draft.rules[line.parent]:
            first = draft.places[line.parent, children].line
            help = f"remove it, unless it should add to line {first}"
            report.warning(line.span, "this rule is repeated, so its weights add up", help)
        draft.add(line.parent, children, weight if weight > 0 else 1.0, line.span)
    for parent, own in by_parent.items():
        if adaptor := _adaptor(own, report):
            draft.adaptors[parent] = adaptor
    return draft


def _adaptor(lines: list[Line], report: Report) -> PitmanYor | None:
    """Stated parameters are fixed, and unstated ones are learned."""
    discount = _winner(lines, 1, DEFAULT_DISCOUNT)
    concentration = _winner(lines, 2, DEFAULT_CONCENTRATION)
    parent = lines[0].parent
    if discount and discount.numbers[1] == 1:
        if adapted := next((line for line in lines if line.numbers[1:2] != [1]), None):
            first = next(line for line in lines if line.numbers[1:2] == [1])
            message = (
                f"this leaves all of `{parent}` unadapted, its rule on line {adapted.span.line} too"
            )
            report.warning(
                first.span, message, f"to adapt `{parent}`, give none of its rules a = 1"
            )
        return None
    for column, name, winner in ((1, "a", discount), (2, "b", concentration)):
        stated = {line.numbers[column] for line in lines if len(line.numbers) > column}
        if winner and len(stated) > 1:
            message = f"the rules of `{parent}` disagree on {name}, and this line wins for them all"
            report.warning(winner.span, message, f"state one {name} for `{parent}`")
    return PitmanYor(
        discount.numbers[1] if discount else Beta(),
        concentration.numbers[2] if concentration else Gamma(),
    )


def _winner(lines: list[Line], column: int, default: float) -> Line | None:
    stating = [line for line in reversed(lines) if len(line.numbers) > column]
    return min(stating, key=lambda line: line.numbers[column] == default, default=None)


def _warn_of_terminals(lines: list[Line], draft: Draft, report: Report) -> None:
    """A symbol without rules is a terminal, even if it is a typo."""
    places = {word: line for line in reversed(lines) for word in line.children}
    terminals = [word for word in places if word not in draft.defined]
    # A word that is a rule's only child, among others like it, is a plain entry of a lexicon.
    alone = [
        line for line in lines if len(line.children) == 1 and line.children[0] not in draft.defined
    ]
    sizes = Counter(line.parent for line in alone)
    entries = {line.children[0] for line in alone if sizes[line.parent] > 1}
    for word in terminals:
        if word.startswith("-->") or (word == "#" and word not in entries):
            message = f"`{word}` and all that follows it on this line are children"
            help = ".lt has one rule a line, and no comments"
            report.warning(places[word].place_of(word), message, help)
        if word in entries or len(word) < 3 or not word[0].isalpha():
            continue
        guess = report.did_you_mean(word, draft.defined)
        if guess or word.istitle():
            help = f"{guess} If not, add" if guess else "if it is a symbol, add"
            message = f"`{word}` has no rules, so it is a terminal"
            report.warning(places[word].place_of(word), message, f"{help} a rule for it")
