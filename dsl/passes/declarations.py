"""The statements that are not rules: start, segment, units, marks, edges and test."""

from dataclasses import replace
from itertools import pairwise
from typing import NamedTuple, TypeVar, get_args

from gramlet.dsl.diagnostics import Fault, Span
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.printer import show
from gramlet.runtime.ir.grammar import Grammar, Refusal
from gramlet.runtime.ir.units import UnitKind

Once = TypeVar("Once", nodes.Start, nodes.Units, nodes.Edges, nodes.Threshold)


class InlineTest(NamedTuple):
    """A `test` statement."""

    accepts: bool
    text: str
    span: Span
    meaning: str | None = None  # as a table would have it
    seats: tuple[int, ...] = (0,)  # the members of a committee that it is for


def declared_start(unrolled: Unrolled) -> tuple[str, Span] | None:
    with unrolled.report:
        for statement, scope in _last(unrolled, nodes.Start):
            category = statement.category
            if not isinstance(category, nodes.AtomicCategory) or category.features:
                help = "name one symbol; categories belong in files with `atom` and `type`"
                raise Fault(category.span, "the start of a grammar is a symbol", help)
            return scope.symbol(category.name), category.span
    return None


def with_units(grammar: Grammar, unrolled: Unrolled) -> Grammar:
    """The grammar with its kind of units, its marks and its edges."""
    marks: list[str] = []
    for statement, scope in unrolled.each(nodes.Marks):
        for value in statement.values:
            with unrolled.report:
                marks += [_mark(text, value) for text in scope.texts(value)]
    for edges, scope in _last(unrolled, nodes.Edges):
        with unrolled.report:
            left, right = (_mark(scope.text(node), node) for node in (edges.left, edges.right))
            grammar = replace(grammar, edges=(left, right))
            marks += [left, right]
            _check_edges_are_used(grammar, edges, unrolled)
    grammar = replace(grammar, units=declared_units(unrolled) or grammar.units)
    return replace(grammar, marks=tuple(dict.fromkeys(marks)))


def declared_units(unrolled: Unrolled) -> UnitKind | None:
    for units, _ in _last(unrolled, nodes.Units):
        if units.kind.text in get_args(UnitKind):
            return units.kind.text  # type: ignore[return-value]
        help = "write `units characters` or `units tokens`"
        unrolled.report.error(units.kind.span, f"unknown units `{units.kind.text}`", help)
    return None


def with_threshold(grammar: Grammar, unrolled: Unrolled) -> Grammar:
    with unrolled.report:
        for statement, scope in _last(unrolled, nodes.Threshold):
            threshold = float(scope.number(statement.value))
            if not 0 <= threshold < 1:
                help = "it is the share of samples that a cut must exceed: at least 0 and under 1"
                raise Fault(statement.value.span, "this threshold is out of range", help)
            return replace(grammar, threshold=threshold)
    return grammar


def with_refusals(grammar: Grammar, unrolled: Unrolled) -> Grammar:
    refusals = []
    for statement, scope in unrolled.each(nodes.Refuse):
        with unrolled.report:
            classes = tuple(scope.named_class(node).text for node in statement.classes)
            refusals.append(Refusal(classes, statement.reason.text))
    return replace(grammar, refusals=tuple(refusals))


def _mark(text: str, node: nodes.Node) -> str:
    if text.split() != [text]:
        message = f'the mark "{text}" is empty or has a space in it'
        raise Fault(node.span, message, 'write each mark by itself: "*", "|"')
    return text


def _check_edges_are_used(grammar: Grammar, edges: nodes.Edges, unrolled: Unrolled) -> None:
    left, right = grammar.edges or ("", "")
    literals = grammar.literals()
    for mark, node in ((left, edges.left), (right, edges.right)):
        if not unrolled.report.failed and not any(mark in literal.text for literal in literals):
            help = f'every utterance has them, so write {grammar.start} -> "{left}" ... "{right}"'
            raise Fault(node.span, f'no rule derives the edge "{mark}"', help)


def examples_of(members: list[Unrolled]) -> list[InlineTest]:
    """Each `test` once, with the members for which it is in force."""
    found: dict[tuple[Span, str], InlineTest] = {}
    for seat, unrolled in enumerate(members):
        for example in _examples(unrolled):
            earlier = found.get((example.span, example.text))
            seats = tuple({*(earlier.seats if earlier else ()), seat})
            found[example.span, example.text] = example._replace(seats=seats)
    return list(found.values())


def _examples(unrolled: Unrolled) -> list[InlineTest]:
    found = []
    for example, scope in unrolled.each(nodes.TestLine):
        with unrolled.report:
            verdict = example.verdict
            if verdict.text not in ("accepts", "rejects"):
                help = "write `test accepts` or `test rejects`"
                raise Fault(verdict.span, f"unknown test `{verdict.text}`", help)
            if example.meaning and not unrolled.is_inventory:
                help = "remove it; only a CCG inventory has logical forms"
                raise Fault(example.meaning.span, "this test has a logical form", help)
            meaning = show(_unquoted(example.meaning, scope)) if example.meaning else None
            for text in scope.texts(example.text):
                found.append(InlineTest(verdict.text == "accepts", text, example.span, meaning))
    return found


def _unquoted(term: nodes.Term, scope: Scope) -> nodes.Term:
    match term:
        case nodes.Lambda(variables, body):
            return nodes.Lambda(variables, _unquoted(body, scope))
        case nodes.Call(function, arguments):
            parts = tuple(_unquoted(argument, scope) for argument in arguments)
            return nodes.Call(_unquoted(function, scope), parts)
    return nodes.Name(term.text if isinstance(term, nodes.String) else scope.symbol(term))


def _last(unrolled: Unrolled, kind: type[Once]) -> list[tuple[Once, Scope]]:
    """The statement in force, if any. A file may replace an import's, but not its own."""
    statements = unrolled.each(kind)
    for (earlier, _), (later, _) in pairwise(statements):
        if earlier.span.source is later.span.source and (earlier != later or earlier is later):
            help = f"it is already declared on line {earlier.span.line}; keep one"
            unrolled.report.error(later.span, f"a second `{kind.__name__.lower()}`", help)
    return statements[-1:]
