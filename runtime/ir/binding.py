"""Binds a grammar to the units of a corpus."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import groupby

import numpy as np

from gramlet.runtime.ir.grammar import Grammar, Unit
from gramlet.runtime.ir.grounding import class_members, full_alphabet, ground_rules, kind_of
from gramlet.runtime.ir.listing import quoted
from gramlet.runtime.ir.tables import Tables, TablesBuilder
from gramlet.runtime.ir.units import UnitKind


def bind(grammar: Grammar, alphabet: Sequence[str], kind: UnitKind) -> Tables:
    """Symbol 0 is the start. Unit i is `alphabet[i]`; those that only the grammar names follow."""
    builder = TablesBuilder(full_alphabet(grammar, alphabet, kind))
    add_grammar(builder, grammar, kind)
    return builder.build()


def add_grammar(builder: TablesBuilder, grammar: Grammar, kind: UnitKind) -> None:
    """Adds the grammar's symbols and rules to a builder that has its `full_alphabet`."""
    rules = ground_rules(grammar, list(builder.units), kind)
    for name in rules:
        symbol = builder.symbol(name, hidden=name in grammar.hidden)
        if name in grammar.adaptors:
            builder.adapt(symbol, builder.family(grammar.adaptors[name]))
    runs: dict[tuple[str, ...], int] = {}
    for name, weights in rules.items():
        for children, weight in weights.items():
            choice = builder.choice(name, weight, fixed=name in grammar.fixed)
            units = [child.text for child in children if isinstance(child, Unit)]
            if len(units) == len(children):
                builder.spelling(builder.symbol(name), units, choice)
            else:
                builder.rule(builder.symbol(name), _symbols(children, builder, runs), choice)


def _symbols(
    children: Iterable[str | Unit], builder: TablesBuilder, runs: dict[tuple[str, ...], int]
) -> list[int]:
    """The children, with a hidden symbol in place of each run of units."""
    found = []
    for is_unit, group in groupby(children, key=lambda child: isinstance(child, Unit)):
        texts = tuple(child.text if isinstance(child, Unit) else child for child in group)
        if not is_unit:
            found += [builder.symbols[name] for name in texts]
            continue
        if texts not in runs:
            name = quoted(" ".join(texts))
            while name in builder.symbols:
                name += "'"
            runs[texts] = builder.symbol(name, hidden=True)
            builder.spelling(runs[texts], texts, builder.choice(name, fixed=True))
        found.append(runs[texts])
    return found


def extend(
    tables: Tables, grammar: Grammar, new_units: Iterable[str], kind: UnitKind | None = None
) -> Tables:
    """The tables with more units, each in the classes that take it. Every number stays as it is.

    `kind` is what the tables were bound with; by default, what the grammar declares.
    """
    known = set(tables.units)
    fresh = [unit for unit in dict.fromkeys(new_units) if unit not in known]
    numbers = {unit: number for number, unit in enumerate(fresh, len(tables.units))}
    parents, units, groups, fixed = [], [], [], list(tables.group_fixed)
    for name, members in class_members(grammar, fresh, kind or kind_of(grammar)).items():
        if not members:
            continue
        symbol = tables.symbols.index(name)
        rules = np.flatnonzero(tables.rule_parent == symbol)
        group = tables.choice_group[tables.rule_choice[rules[0]]] if len(rules) else len(fixed)
        fixed += [name in grammar.fixed] * (not len(rules))
        parents += [symbol] * len(members)
        groups += [group] * len(members)
        units += [numbers[unit] for unit in members]
    count = np.arange(len(units))
    return replace(
        tables,
        units=(*tables.units, *fresh),
        rule_parent=_appended(tables.rule_parent, parents),
        rule_spells=_appended(tables.rule_spells, [True] * len(units)),
        rule_choice=_appended(tables.rule_choice, len(tables.choice_group) + count),
        rule_offsets=_appended(tables.rule_offsets, tables.rule_offsets[-1] + 1 + count),
        rule_children=_appended(tables.rule_children, units),
        choice_group=_appended(tables.choice_group, groups),
        choice_weight=_appended(tables.choice_weight, [1.0] * len(units)),
        group_fixed=np.array(fixed, bool),
    )


def _appended(array: np.ndarray, more: Sequence[float] | np.ndarray) -> np.ndarray:
    return np.concatenate([array, np.asarray(more, array.dtype)])
