"""Makes one grammar of the members of a committee."""

from dataclasses import replace

from gramlet.dsl.diagnostics import Fault
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import as_text
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.grammar import Grammar

_SHARED = ("units", "marks", "edges", "threshold")  # there is one corpus, and one vote


def labels(unrolled: Unrolled) -> list[str]:
    """The members' labels. None without a committee, or if `--set` picks a member."""
    with unrolled.report:
        match _committees(unrolled):
            case [committee]:
                seats = unrolled.scope.params.seats(committee)
                return [f"{committee.name.text}={as_text(seat)}" for seat in seats]
            case [first, second, *_]:
                help = f"`{first.name.text}` has one; let an `if` on it choose what else differs"
                raise Fault(second.span, "a second committee", help)
    return []


def assemble(members: list[Grammar], labels: list[str], unrolled: Unrolled) -> Grammar:
    if not labels:
        return members[0]
    for name in _SHARED:
        if len({getattr(member, name) for member in members}) > 1 and not unrolled.report.failed:
            message = f"the members of this committee differ in their `{name}`"
            unrolled.report.error(_committees(unrolled)[0].span, message, "state it once for all")
    committee = (replace(m, label=label) for m, label in zip(members, labels, strict=True))
    return replace(members[0], committee=tuple(committee))


def _committees(unrolled: Unrolled) -> list[nodes.Committee]:
    params = unrolled.scope.params
    return [
        definition
        for name, definition in params.definitions.items()
        if isinstance(definition, nodes.Committee) and name not in unrolled.given
    ]
