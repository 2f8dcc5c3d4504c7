"""Whether a grammar derives a text."""

from collections.abc import Sequence

from gramlet.api.grammars import Compilable, compiled
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.grounding import kind_of
from gramlet.runtime.ir.tables import Utterances
from gramlet.runtime.ir.units import UnitKind, cut


def accepts(grammar: Compilable, text: str, *, units: UnitKind | None = None) -> bool:
    """Whether the grammar derives `text`, read as a line of a corpus is. All members must.

    For a CCG inventory, whether its entries do.
    """
    if not isinstance(grammar := compiled(grammar), Grammar):
        from gramlet.api import ccg

        return ccg.derives(grammar, text)
    kind = units or kind_of(grammar)
    return all(derives(member, units_in(text, grammar, kind), kind) for member in grammar.members)


def derives(grammar: Grammar, units: Sequence[str], kind: UnitKind) -> bool:
    if not units:
        return False
    alphabet = {unit: number for number, unit in enumerate(dict.fromkeys(units))}
    parser = Parser(bind(grammar, list(alphabet), kind))
    return bool(parser.derivable(Utterances.of([[alphabet[unit] for unit in units]], 0))[0])


def units_in(text: str, grammar: Grammar, kind: UnitKind) -> list[str]:
    """The units of a line, between the grammar's edges if it is not blank."""
    units = cut(text, kind, grammar.marks)
    return [grammar.edges[0], *units, grammar.edges[1]] if grammar.edges and units else units


def text_of(units: Sequence[str], grammar: Grammar, kind: UnitKind) -> str:
    """The line that has these units: the inverse of `units_in`."""
    if grammar.edges and (units[0], units[-1]) == grammar.edges:
        units = units[1:-1]
    return (" " if kind == "tokens" else "").join(units)
