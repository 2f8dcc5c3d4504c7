"""Checks tables that come from a file: the kernels trust every number in them."""

import numpy as np

from gramlet.runtime.ir.grammar import Beta, Gamma, PitmanYor
from gramlet.runtime.ir.graphs import components
from gramlet.runtime.ir.tables import Tables

ARRAYS = {
    "hidden": "bool",
    "symbol_family": "int32",
    "rule_parent": "int32",
    "rule_spells": "bool",
    "rule_choice": "int32",
    "rule_offsets": "int64",
    "rule_children": "int32",
    "choice_group": "int32",
    "choice_weight": "float64",
    "group_fixed": "bool",
}


def require(holds: object, fault: str) -> None:
    if not holds:
        raise ValueError(fault)


def within(numbers: np.ndarray, count: int, lowest: int = 0) -> bool:
    return bool(np.all((lowest <= numbers) & (numbers < count)))


def require_offsets(offsets: np.ndarray, pieces: int, total: int) -> None:
    require(len(offsets) == pieces + 1 and offsets[0] == 0 and offsets[-1] == total, "bad offsets")
    require(np.all(offsets[1:] > offsets[:-1]), "a rule is empty")


def validate(tables: Tables) -> None:
    """Raises ValueError, naming the fault, unless the tables are as their class describes."""
    for name, dtype in ARRAYS.items():
        array = getattr(tables, name)
        require(array.dtype == dtype and array.ndim == 1, f"{name} is not a row of {dtype}")
    for names in (tables.units, tables.symbols):
        require(all(isinstance(name, str) and name for name in names), "a name is not text")
        require(len(set(names)) == len(names), "a name occurs twice")
    for family in tables.families:
        _check_family(family)
    _check_numbers(tables)
    _check_spellings(tables)
    _check_cycles(tables)


def _check_family(family: PitmanYor) -> None:
    discount, concentration = family.discount, family.concentration
    positive = (
        [concentration.shape, concentration.scale]
        if isinstance(concentration, Gamma)
        else [concentration]
    )
    if isinstance(discount, Beta):
        positive += [discount.a, discount.b]
    else:
        require(0 <= discount < 1, "a discount is out of range")
    require(all(0 < number < np.inf for number in positive), "a parameter is out of range")


def _check_numbers(tables: Tables) -> None:
    symbols, rules, choices = len(tables.symbols), len(tables.rule_parent), len(tables.choice_group)
    require(
        len(tables.hidden) == len(tables.symbol_family) == symbols > 0, "symbols differ in number"
    )
    require(len(tables.rule_spells) == len(tables.rule_choice) == rules, "rules differ in number")
    require(len(tables.choice_weight) == choices, "choices differ in number")
    require_offsets(tables.rule_offsets, rules, len(tables.rule_children))
    spelled = np.repeat(tables.rule_spells, np.diff(tables.rule_offsets))
    require(within(tables.rule_children[spelled], len(tables.units)), "no such unit")
    require(within(tables.rule_children[~spelled], symbols), "no such child")
    require(within(tables.rule_parent, symbols), "no such parent")
    require(within(tables.symbol_family, len(tables.families), -1), "no such adaptor")
    require(within(tables.rule_choice, choices), "no such choice")
    require(within(tables.choice_group, len(tables.group_fixed)), "no such group")
    require(np.all((tables.choice_weight > 0) & (tables.choice_weight < 1e200)), "bad weight")


def _check_spellings(tables: Tables) -> None:
    rules = np.flatnonzero(tables.rule_spells)
    choices, parents = tables.rule_choice[rules], tables.rule_parent[rules].tolist()
    require(np.all(np.bincount(tables.rule_choice)[choices] == 1), "a spelling shares its choice")
    groups = set(zip(parents, tables.choice_group[choices].tolist(), strict=True))
    require(len(groups) == len(set(parents)), "a symbol's spellings are in several groups")
    spellings = {
        (parent, *tables.children(r)) for parent, r in zip(parents, rules.tolist(), strict=True)
    }
    require(len(spellings) == len(rules), "a spelling occurs twice")


def _check_cycles(tables: Tables) -> None:
    below: list[list[int]] = [[] for _ in tables.symbols]
    unary: list[list[int]] = [[] for _ in tables.symbols]
    for rule in np.flatnonzero(~tables.rule_spells).tolist():
        parent, children = tables.rule_parent[rule], tables.children(rule)
        below[parent] += children
        unary[parent] += children if len(children) == 1 else []
    require(not _recursive(unary), "unary rules form a cycle")
    require(np.all(tables.symbol_family[_recursive(below)] < 0), "an adaptor derives itself")


def _recursive(edges: list[list[int]]) -> list[int]:
    groups = components(range(len(edges)), edges.__getitem__)
    return [node for group in groups for node in group if len(group) > 1 or node in edges[node]]
