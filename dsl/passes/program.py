"""A grammar's statements in one list: imports read, params evaluated and loops unrolled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from gramlet.dsl.diagnostics import Problem, Report, Source, Span
from gramlet.dsl.passes.imports import Files, Reader
from gramlet.dsl.passes.settings import Settings, apply_settings
from gramlet.dsl.passes.values import Params, Scalar, Scope
from gramlet.dsl.syntax import nodes

MOST_UNROLLED = 50_000  # statements that loops may make

Kind = TypeVar("Kind", bound=nodes.Node)
Scoped = tuple[nodes.Statement, Scope]

_NOT_IMPORTED = (nodes.Start, nodes.Segment, nodes.Example)


@dataclass
class Program:
    source: Source
    files: Files
    scope: Scope
    statements: list[Scoped]  # imported ones first
    broken: set[str]  # the names on lines that were given up
    report: Report

    def each(self, kind: type[Kind]) -> list[tuple[Kind, Scope]]:
        return [(node, scope) for node, scope in self.statements if isinstance(node, kind)]

    @cached_property
    def is_inventory(self) -> bool:
        return any(isinstance(node, nodes.CcgStatement) for node, _ in self.statements)

    @property
    def beginning(self) -> Span:
        return Span(self.source, 0, 0)


def read_program(
    source: Source, settings: Settings, report: Report, read: Reader = Source.read
) -> Program:
    files = Files(source, report, read)
    written = [statement for file in files.statements.values() for statement in file]
    scope = Scope(Params(_definitions(written, report), report), {})
    if files.complete:
        apply_settings(scope.params, settings, report)
    for name in scope.params.definitions:
        with report:
            scope.params.get(name)
    unroller = _Unroller(report)
    statements = [
        (statement, inner)
        for statement, inner in unroller.unroll(written, scope)
        if statement.span.source is source or not isinstance(statement, _NOT_IMPORTED)
    ]
    return Program(source, files, scope, statements, unroller.broken, report)


def _definitions(
    statements: list[nodes.Statement], report: Report
) -> dict[str, nodes.Param | None]:
    """A later file's param replaces an earlier one's."""
    found: dict[str, nodes.Param | None] = {}
    for statement in statements:
        if isinstance(statement, nodes.Param):
            name = statement.name
            earlier = found.get(name.text)
            if earlier and earlier.span.source is name.span.source:
                help = f"it is already defined on line {earlier.span.line}; keep one"
                report.error(name.span, f"param `{name.text}` is defined twice", help)
            found[name.text] = statement
        elif isinstance(statement, nodes.Broken) and statement.names[:1] == ("param",):
            found |= dict.fromkeys(statement.names[1:2])
    return found


class _Unroller:
    def __init__(self, report: Report) -> None:
        self.broken: set[str] = set()
        self._report = report
        self._room = MOST_UNROLLED

    def unroll(self, statements: Iterable[nodes.Statement], scope: Scope) -> Iterator[Scoped]:
        for statement in statements:
            if isinstance(statement, nodes.Loop):
                try:
                    yield from list(self._repeat(statement, scope))
                except Problem as problem:
                    if scope.variables:
                        raise
                    self._report.add(problem.diagnostic)
                    names = (n.text for n in nodes.walk(statement) if isinstance(n, nodes.Name))
                    self.broken.update(names)
            elif isinstance(statement, nodes.Broken):
                self.broken.update(statement.names)
            elif scope.variables and isinstance(statement, nodes.Param | nodes.Import):
                help = "move it out of the loop"
                raise Problem(statement.span, "a loop cannot hold a `param` or an `import`", help)
            else:
                yield statement, scope

    def _repeat(self, loop: nodes.Loop, scope: Scope) -> Iterator[Scoped]:
        values = _values(loop, scope)
        self._room -= max(1, len(values) * max(1, len(loop.body)))
        if self._room < 0:
            message = f"loops make more than {MOST_UNROLLED:,} statements"
            raise Problem(loop.values.span, message, "loop over fewer values")
        for value in values:
            yield from self.unroll(loop.body, scope.binding(loop.variable.text, value))


def _values(loop: nodes.Loop, scope: Scope) -> tuple[Scalar, ...]:
    values = scope.value(loop.values)
    if not isinstance(values, tuple):
        help = 'write a range such as 1..3, or a list such as ["a", "b"]'
        raise Problem(loop.values.span, "a loop needs a range or a list", help)
    return values
