"""A grammar's statements in one list: imports read, params evaluated and loops unrolled."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TypeVar

from gramlet.dsl.diagnostics import Fault, Report, Source, Span
from gramlet.dsl.passes.imports import Files
from gramlet.dsl.passes.settings import Settings, apply_settings
from gramlet.dsl.passes.values import Params, Scalar, Scope, as_text
from gramlet.dsl.syntax import nodes

MOST_UNROLLED = 50_000  # statements that loops may make

Kind = TypeVar("Kind", bound=nodes.Node)
Scoped = tuple[nodes.Statement, Scope]

_NOT_IMPORTED = (nodes.Start, nodes.Segment, nodes.TestLine, nodes.Refuse)


@dataclass
class Unrolled:
    """The statements in force for one grammar, or for one member of a committee."""

    files: Files
    scope: Scope
    statements: list[Scoped]  # imported ones first
    given: dict[str, tuple[str, ...]]  # the items of each param that `--set` names
    broken: set[str]  # the names on lines that were given up
    skipped: set[str]  # the names under each `if` that does not hold
    report: Report

    @property
    def source(self) -> Source:
        return self.files.main

    def each(self, kind: type[Kind]) -> list[tuple[Kind, Scope]]:
        return [(node, scope) for node, scope in self.statements if isinstance(node, kind)]

    @cached_property
    def is_inventory(self) -> bool:
        return any(isinstance(node, nodes.CcgStatement) for node, _ in self.statements)

    @property
    def beginning(self) -> Span:
        return Span(self.source, 0, 0)


def unroll(files: Files, settings: Settings, report: Report, seat: int = 0) -> Unrolled:
    """`seat` says which member of the committee to make, if there is one."""
    written = [statement for file in files.statements.values() for statement in file]
    params = Params(_definitions(written, report), report, seat)
    given = apply_settings(params, settings, report) if files.complete else {}
    for name in params.definitions:
        with report:
            params.get(name)
    scope, unroller = Scope(params, {}), _Unroller(report)
    statements = [
        (statement, inner)
        for statement, inner in unroller.unroll(written, scope)
        if statement.span.source is files.main or not isinstance(statement, _NOT_IMPORTED)
    ]
    return Unrolled(files, scope, statements, given, unroller.broken, unroller.skipped, report)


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
        self.skipped: set[str] = set()
        self._report = report
        self._room = MOST_UNROLLED

    def unroll(
        self, statements: Iterable[nodes.Statement], scope: Scope, inside: str = ""
    ) -> Iterator[Scoped]:
        for statement in statements:
            if isinstance(statement, nodes.Block):
                expand = self._repeat if isinstance(statement, nodes.Loop) else self._choose
                try:
                    yield from list(expand(statement, scope))
                except Fault as fault:
                    if inside:
                        raise
                    self._report.add(fault.diagnostic)
                    self.broken.update(nodes.names(statement))
            elif isinstance(statement, nodes.Broken):
                self.broken.update(statement.names)
            elif inside and isinstance(statement, nodes.Param | nodes.Import):
                message = f"{inside} cannot hold a `param`, a `committee` or an `import`"
                raise Fault(statement.span, message, "move it out of the braces")
            else:
                yield statement, scope

    def _repeat(self, loop: nodes.Block, scope: Scope) -> Iterator[Scoped]:
        values = _values(loop, scope)
        self._room -= max(1, len(values) * max(1, len(loop.body)))
        if self._room < 0:
            message = f"loops make more than {MOST_UNROLLED:,} statements"
            raise Fault(loop.values.span, message, "loop over fewer values")
        for value in values:
            yield from self.unroll(loop.body, scope.binding(loop.variable.text, value), "a loop")

    def _choose(self, condition: nodes.Block, scope: Scope) -> Iterator[Scoped]:
        value, wanted = scope.text(condition.variable), scope.texts(condition.values)
        self._warn_of_strangers(condition, scope)
        if value in wanted:
            yield from self.unroll(condition.body, scope, "an `if`")
        else:
            self.skipped.update(nodes.names(condition.body))

    def _warn_of_strangers(self, condition: nodes.Block, scope: Scope) -> None:
        committee = scope.params.definitions.get(condition.variable.text)
        if (
            isinstance(committee, nodes.Committee)
            and committee.span.source is condition.span.source
        ):
            seats = [as_text(seat) for seat in scope.params.seats(committee)]
            for item in scope.items(condition.values):
                if isinstance(item, str) and item not in seats:
                    message = f"`{item}` is no member of the committee"
                    help = f"its members are {', '.join(seats)}"
                    self._report.warning(condition.values.span, message, help)


def _values(loop: nodes.Block, scope: Scope) -> tuple[Scalar, ...]:
    values = scope.value(loop.values)
    if not isinstance(values, tuple):
        help = 'write a range such as 1..3, or a list such as ["a", "b"]'
        raise Fault(loop.values.span, "a loop needs a range or a list", help)
    return values
