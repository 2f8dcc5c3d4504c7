"""Compares two grammars on every string up to a length."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable
from typing import NamedTuple

from gramlet.api.grammars import GrammarSource, adaptor_grammar
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.grounding import full_alphabet, own_alphabet
from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.learners.adaptor.enumeration import strings_up_to
from gramlet.runtime.learners.adaptor.generation import rule_probabilities


class Disagreement(NamedTuple):
    """A string, with its probability under each grammar: 0 if it is not derived."""

    units: tuple[str, ...]
    first: float
    second: float


def disagreement(
    first: Grammar | GrammarSource,
    second: Grammar | GrammarSource,
    length: int,
    *,
    alphabet: Iterable[str] | None = None,
    probabilities: bool = False,
) -> Disagreement | None:
    """A shortest string of at most `length` units that only one grammar derives, or None.

    With `probabilities`, a string also counts if they give it different ones before learning.
    """
    grammars = [adaptor_grammar(first), adaptor_grammar(second)]
    kind = grammars[0].units or grammars[1].units or "characters"
    units = [] if alphabet is None else list(alphabet)
    for grammar in grammars:
        named = own_alphabet(grammar, kind) if alphabet is None else []
        units = full_alphabet(grammar, [*units, *named], kind)
    both = [bind(grammar, units, kind) for grammar in grammars]
    distinct = _distinct_units(both)
    left, right = (strings_up_to(tables, 0, length, distinct) for tables in both)
    different = left.keys() ^ right.keys()
    if probabilities:
        different |= {s for s in left if not math.isclose(left[s], right.get(s, 0), rel_tol=1e-9)}
    if not different:
        return None
    string = min(different, key=lambda string: (len(string), string))
    return Disagreement(tuple(units[n] for n in string), left.get(string, 0), right.get(string, 0))


def assert_agree(
    first: Grammar | GrammarSource,
    second: Grammar | GrammarSource,
    length: int,
    *,
    alphabet: Iterable[str] | None = None,
    probabilities: bool = False,
) -> None:
    """Fails, naming the string, if there is a `disagreement`."""
    found = disagreement(first, second, length, alphabet=alphabet, probabilities=probabilities)
    if found:
        raise AssertionError(
            f"the grammars disagree on {' '.join(found.units)!r}: "
            f"the first gives it probability {found.first:.6g} and the second {found.second:.6g}"
        )


def _distinct_units(both: list[Tables]) -> set[int]:
    """One of each set of units that neither grammar tells apart. So a large alphabet is cheap."""
    roles: dict[int, set[Hashable]] = defaultdict(set)
    for side, tables in enumerate(both):
        for rule, probability in enumerate(rule_probabilities(tables).tolist()):
            units = tables.children(rule) if tables.rule_spells[rule] else []
            for unit in units:
                alone = (side, int(tables.rule_parent[rule]), probability)
                roles[unit].add(alone if len(units) == 1 else unit)
    return set({frozenset(roles[unit]): unit for unit in sorted(roles, reverse=True)}.values())
