"""Settles what a grammar leaves to its corpus: the classes such as `corpus.vowels`."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import replace

import numpy as np

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar, NamedClass, Text, Unit, UnitClass
from gramlet.runtime.ir.graphs import components
from gramlet.runtime.ir.grounding import class_operands, units_of
from gramlet.runtime.ir.named_classes import FOUND, units_in_class
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.ir.vowels import find_vowels

_MOST_NAMED = 10  # items in a warning

Found = dict[str, tuple[str, ...]]


def resolve(
    grammar: Grammar, alphabet: Sequence[str], units: np.ndarray, offsets: np.ndarray
) -> Grammar:
    """The grammar with the units of this corpus in place of each `corpus` class.

    Line n of the corpus is `units[offsets[n] : offsets[n + 1]]`, as numbers into `alphabet`.
    """
    operands = {part for member in grammar.members for part in class_operands(member)}
    wanted = [name for name in FOUND if NamedClass(name) in operands]
    if not wanted:
        return grammar
    signs = [u for u in alphabet if u == ":"] + units_in_class("ipa.signs", alphabet)
    signs = [sign for sign in signs if sign not in grammar.marks]
    starts = offsets[:-1][np.diff(offsets) > 0] + bool(grammar.edges)
    first = {alphabet[unit] for unit in np.unique(units[starts])}
    found: dict[str, Collection[str]] = {
        "corpus.signs": signs,
        # A sign that begins a line must belong to what follows, as stress does.
        "corpus.stress": {*units_in_class("ipa.stress", signs), *first.intersection(signs)},
    }
    if "corpus.vowels" in wanted:
        found["corpus.vowels"] = find_vowels(alphabet, units, offsets, {*signs, *grammar.marks})
    settled = {name: tuple(sorted(found[name])) for name in wanted}
    return grammar.with_members(_with_found(member, settled) for member in grammar.members)


def _with_found(grammar: Grammar, found: Found) -> Grammar:
    classes = {symbol: _filled(units, found) for symbol, units in grammar.classes.items()}
    emptied = {
        s for s, units in classes.items() if units.members == () != grammar.classes[s].members
    }
    filled = replace(grammar, classes=classes, found=found)
    return _without(filled, emptied) if emptied else filled


def _filled(units: UnitClass, found: Found) -> UnitClass:
    members: list[Text | Unit | NamedClass] = []
    for member in units.members or ():
        is_found = isinstance(member, NamedClass) and member.text in found
        members += map(Unit, found[member.text]) if is_found else [member]
    excluded = (_filled(part, found) for part in units.excluded)
    return UnitClass(
        None if units.members is None else tuple(members),
        tuple(part for part in excluded if part.members != ()),
    )


def _without(grammar: Grammar, emptied: set[str]) -> Grammar:
    """Drops the rules that need an empty class, so that they cost neither time nor probability."""
    needs = [{child for child in rule.children if isinstance(child, str)} for rule in grammar.rules]
    alive = grammar.classes.keys() - emptied
    rows = list(zip(grammar.rules, needs, strict=True))
    while more := {rule.parent for rule, needed in rows if needed <= alive} - alive:
        alive |= more
    if grammar.start not in alive:
        return grammar  # it derives nothing, and the lines that fail will say why
    rows = [(rule, needed) for rule, needed in rows if needed <= alive]
    below: dict[str, set[str]] = {symbol: set() for symbol in alive}
    for rule, needed in rows:
        below[rule.parent] |= needed
    kept = {symbol for group in components([grammar.start], below.__getitem__) for symbol in group}
    return replace(
        grammar,
        rules=tuple(rule for rule, _ in rows if rule.parent in kept),
        classes={symbol: units for symbol, units in grammar.classes.items() if symbol in kept},
        adaptors={symbol: values for symbol, values in grammar.adaptors.items() if symbol in kept},
        fixed=grammar.fixed & kept,
        hidden=grammar.hidden & kept,
        segments=tuple(symbol for symbol in grammar.segments if symbol in kept),
    )


def check_suited(grammar: Grammar, name: str, alphabet: Sequence[str], units: np.ndarray) -> None:
    """Raises if a `refuse` statement applies to the corpus called `name`."""
    for refusal in dict.fromkeys(r for member in grammar.members for r in member.refusals):
        counts = dict(zip(alphabet, np.bincount(units, minlength=len(alphabet)), strict=True))
        total = sum(count for unit, count in counts.items() if unit not in grammar.marks)
        refused = {unit for named in refusal.classes for unit in units_in_class(named, alphabet)}
        if sum(counts[unit] for unit in refused) > total / 2:
            raise GramletError(f"this grammar does not suit {name}: {refusal.reason}")


def unmatched_settings(
    grammar: Grammar, alphabet: Sequence[str], units: np.ndarray, kind: UnitKind
) -> Iterator[str]:
    """A warning for each param to which `--set` gave items that the corpus does not have."""
    if not grammar.given:
        return
    operands = {part for member in grammar.members for part in class_operands(member)}
    literals = {literal for member in grammar.members for literal in member.literals()}
    codes = {unit: chr(number) for number, unit in enumerate(alphabet)}
    text = units.astype("<u4").tobytes().decode("utf-32-le", "surrogatepass")
    for name, items in grammar.given.items():
        missing = []
        for item in map(Text, items):
            pieces = units_of(item, grammar, kind)
            if item in operands:
                missing += [piece for piece in pieces if piece not in codes]
            elif (
                item in literals and "".join(codes.get(p, "\U0010ffff") for p in pieces) not in text
            ):
                missing.append(item.text)
            if len(missing) > _MOST_NAMED:
                break
        if missing:
            named = ", ".join(f"`{item}`" for item in missing[:_MOST_NAMED])
            more = " and more" * (len(missing) > _MOST_NAMED)
            yield f"--set {name}: nothing in the corpus matches {named}{more}"
