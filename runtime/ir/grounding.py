"""A grammar's literals and classes in terms of one corpus's units."""

from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain, islice
from string import ascii_lowercase

from gramlet.runtime.ir.grammar import Grammar, NamedClass, Text, Unit, UnitClass
from gramlet.runtime.ir.named_classes import FOUND, membership, units_in_class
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
    named = [unit for operand in class_operands(grammar) for unit in _some(operand, grammar, kind)]
    parts = (part for units in grammar.classes.values() for part in _parts(units))
    letters = ascii_lowercase if any(part.members is None for part in parts) else ""
    return full_alphabet(grammar, [*letters, *named], kind)


def _some(operand: Text | Unit | NamedClass, grammar: Grammar, kind: UnitKind) -> list[str]:
    """The operand's units or, of a named class, the first few."""
    if not isinstance(operand, NamedClass):
        return units_of(operand, grammar, kind)
    if operand.text in FOUND:
        return units_in_class(operand.text, ascii_lowercase)
    characters = chain(ascii_lowercase, map(chr, range(0x21, 0x20000)))
    members = filter(membership(operand.text), characters)
    return list(
        islice((unit for unit in members if cut(f"a{unit}", "characters")[1:] == [unit]), 10)
    )


def class_operands(grammar: Grammar) -> list[Text | Unit | NamedClass]:
    parts = (part for units in grammar.classes.values() for part in _parts(units))
    return list(dict.fromkeys(member for part in parts for member in part.members or ()))


def _parts(units: UnitClass) -> Iterator[UnitClass]:
    yield units
    for part in units.excluded:
        yield from _parts(part)


def class_members(
    grammar: Grammar, alphabet: Sequence[str], kind: UnitKind
) -> dict[str, list[str]]:
    """For each class, its units in the order of the alphabet."""

    def listed(member: Text | Unit | NamedClass, among: Collection[str]) -> list[str]:
        if isinstance(member, NamedClass):
            return units_in_class(member.text, among)
        return units_of(member, grammar, kind)

    def matching(units: UnitClass, among: Collection[str]) -> set[str]:
        found = set(among)
        if units.members is not None:
            found &= {unit for member in units.members for unit in listed(member, among)}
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
