"""A grammar's literals and classes in terms of one corpus's units."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from string import ascii_lowercase

from gramlet.runtime.ir.grammar import Grammar, Text, Unit, UnitClass
from gramlet.runtime.ir.units import UnitKind, cut

GroundRules = dict[str, dict[tuple[str | Unit, ...], float]]  # weights by parent and children


def kind_of(grammar: Grammar) -> UnitKind:
    """Where no corpus says otherwise."""
    return grammar.units or "characters"


def units_of(literal: Text | Unit, grammar: Grammar, kind: UnitKind) -> list[str]:
    return [literal.text] if isinstance(literal, Unit) else cut(literal.text, kind, grammar.marks)


def full_alphabet(grammar: Grammar, alphabet: Iterable[str], kind: UnitKind) -> list[str]:
    """The alphabet, then the units that only the grammar's literals and marks name."""
    named = (unit for literal in grammar.literals() for unit in units_of(literal, grammar, kind))
    return list(dict.fromkeys([*alphabet, *named, *grammar.marks, *(grammar.edges or ())]))


def own_alphabet(grammar: Grammar, kind: UnitKind | None = None) -> list[str]:
    """Units for a grammar without a corpus: those that it names and, for an open `any`, a to z."""
    kind = kind or kind_of(grammar)
    parts = [part for units in grammar.classes.values() for part in _parts(units)]
    members = (member for part in parts for member in part.members or ())
    named = [unit for member in members for unit in units_of(member, grammar, kind)]
    letters = ascii_lowercase if any(part.members is None for part in parts) else ""
    return full_alphabet(grammar, [*letters, *named], kind)


def _parts(units: UnitClass) -> Iterator[UnitClass]:
    yield units
    for part in units.excluded:
        yield from _parts(part)


def class_members(
    grammar: Grammar, alphabet: Sequence[str], kind: UnitKind
) -> dict[str, list[str]]:
    """For each class, its units in the order of the alphabet."""

    def matching(units: UnitClass, among: Collection[str]) -> set[str]:
        found = set(among)
        if units.members is not None:
            found &= {unit for member in units.members for unit in units_of(member, grammar, kind)}
        return found.difference(*(matching(part, found) for part in units.excluded))

    order = {unit: number for number, unit in enumerate(alphabet)}
    plain = order.keys() - {*grammar.marks, *(grammar.edges or ())}
    return {
        symbol: sorted(matching(units, plain), key=order.__getitem__)
        for symbol, units in grammar.classes.items()
    }


def ground_rules(grammar: Grammar, alphabet: Sequence[str], kind: UnitKind) -> GroundRules:
    """Every symbol's rules over symbols and single units. Rules that come out equal merge."""
    pieces = {
        literal: tuple(map(Unit, units_of(literal, grammar, kind)))
        for literal in grammar.literals()
    }
    found: GroundRules = {symbol: {} for symbol in grammar.symbols()}
    for rule in grammar.rules:
        children: tuple[str | Unit, ...] = ()
        for child in rule.children:
            children += (child,) if isinstance(child, str) else pieces[child]
        weights = found[rule.parent]
        weights[children] = weights.get(children, 0.0) + rule.weight
    for symbol, units in class_members(grammar, alphabet, kind).items():
        found[symbol] = {(Unit(unit),): 1.0 for unit in units}
    return found
