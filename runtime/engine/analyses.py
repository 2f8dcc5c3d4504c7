"""A chain's state as trees, yields and dishes."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.counts import NODE
from gramlet.runtime.engine.cuts import OPENED
from gramlet.runtime.engine.native.buffers import zeros
from gramlet.runtime.engine.planning.hypergraph import planner_of
from gramlet.runtime.engine.planning.slots import NONE, implied_rules
from gramlet.runtime.engine.rebuild import NodeStore
from gramlet.runtime.engine.restoring import store_of
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.ir.tree import GrowingTree, Tree

Rules = tuple[int, ...]  # a whole tree in preorder, with the labels of its tables written out


class Dish(NamedTuple):
    symbol: int
    units: tuple[int, ...]
    customers: int
    tables: int


class Event(NamedTuple):
    """A symbol begins, or is complete, when so many of a tree's rules have been read."""

    symbol: int
    rule: int
    begins: bool
    read: int


def written_out(nodes: np.ndarray, labels: np.ndarray, items: Iterable[int]) -> Rules:
    """`items`, with each table replaced by its label. `labels` holds the items of all `nodes`."""
    found, pending = [], list(items)[::-1]
    while pending:
        item = pending.pop()
        if item < 0:
            node = nodes[~item]
            pending += labels[node["first_item"] : node["end_item"]].tolist()[::-1]
        elif item != OPENED:
            found.append(item)
    return tuple(found)


class Trees:
    """Reads items as trees without hidden symbols. `labels` holds the items of all `nodes`."""

    def __init__(self, grammar: Tables, nodes: np.ndarray, labels: np.ndarray) -> None:
        self._grammar, self._nodes, self._labels = grammar, nodes, labels
        self._implied = implied_rules(grammar).tolist()
        self._adapted, self._hidden = (grammar.symbol_family >= 0).tolist(), grammar.hidden.tolist()
        self._tables: dict[int, Tree] = {}  # all trees that use a table share its subtree
        self._right_sides: dict[int, tuple[list[str], list[int]]] = {}

    def of_node(self, number: int) -> Tree:
        node, count = self._nodes[number], len(self._grammar.symbols)
        items = self._labels[node["first_item"] : node["end_item"]].tolist()
        is_table = node["symbol"] < count
        return self.of(int(node["symbol"]) % count, [OPENED, *items] if is_table else items)

    def of(self, root: int, items: Sequence[int]) -> Tree:
        """An adapted symbol has a table, or else its label follows, perhaps after OPENED."""
        names, growing = self._grammar.symbols, GrowingTree()
        pending, unread = [root], [0, *items[::-1]]
        while pending:
            symbol = pending.pop()
            if symbol < 0:
                growing.close(names[~symbol], hidden=self._hidden[~symbol])
            elif self._adapted[symbol] and unread[-1] < 0:
                tree = self._of_table(~unread.pop())
                growing.children += tree.children if self._hidden[symbol] and pending else [tree]
            else:
                if self._adapted[symbol] and unread[-1] == OPENED:
                    unread.pop()
                rule = unread.pop() if self._implied[symbol] == NONE else self._implied[symbol]
                units, symbols = self._right_sides.get(rule) or self._right_side(rule)
                growing.open()
                growing.children += units
                pending += [~symbol, *symbols]
        return growing.tree()

    def _of_table(self, table: int) -> Tree:
        if table not in self._tables:
            self._tables[table] = self.of_node(table)
        return self._tables[table]

    def _right_side(self, rule: int) -> tuple[list[str], list[int]]:
        """Its units, or else its symbols from right to left."""
        children, units = self._grammar.children(rule), self._grammar.units
        spells = self._grammar.rule_spells[rule]
        found = ([units[unit] for unit in children], []) if spells else ([], children[::-1])
        return self._right_sides.setdefault(rule, found)


class Analyses:
    """Node u is the analysis of utterance u; the tables follow. Without a state there are none."""

    def __init__(self, grammar: Tables, state: ChainState | None) -> None:
        self.tables = grammar
        self.utterances = state.utterances if state else 0
        self.store, self.text = (
            NodeStore(zeros(0, NODE), zeros(0, "i4"), 0, 0),
            np.zeros(0, np.int32),
        )
        if state:
            self.store, self.text = store_of(planner_of(grammar), state)
        self.nodes = self.store.nodes[: self.store.used_nodes]

    @cached_property
    def customers(self) -> np.ndarray:
        """Per node."""
        items = self.store.items[:]
        return np.bincount(~items[items < 0], minlength=self.store.used_nodes)

    def units(self, node: int) -> tuple[int, ...]:
        start, length = self.nodes["start"][node], self.nodes["length"][node]
        return tuple(self.text[start : start + length].tolist())

    def tree(self, node: int) -> Tree:
        return self._trees.of_node(node)

    def dishes(self) -> list[Dish]:
        """Each yield of each adapted symbol, the most eaten first."""
        dishes = [
            Dish(symbol, units, int(self.customers[tables].sum()), len(tables))
            for (symbol, units), tables in self._tables_of.items()
        ]
        return sorted(dishes, key=lambda dish: (-dish.customers, dish.symbol, dish.units))

    def events(self, root: int, rules: Rules) -> Iterator[Event]:
        pending, read = [(root, NONE)], 0
        while pending:
            symbol, rule = pending.pop()
            if rule != NONE:
                yield Event(symbol, rule, False, read)
                continue
            implied = self._implied[symbol]
            rule = rules[read] if implied == NONE else implied
            yield Event(symbol, rule, True, read)
            read += implied == NONE
            pending.append((symbol, rule))
            if not self.tables.rule_spells[rule]:
                pending += [(child, NONE) for child in reversed(self.tables.children(rule))]

    @cached_property
    def _trees(self) -> Trees:
        return Trees(self.tables, self.nodes, self.store.items[:])

    @cached_property
    def _implied(self) -> list[int]:
        return implied_rules(self.tables).tolist()

    @cached_property
    def _tables_of(self) -> dict[tuple[int, tuple[int, ...]], list[int]]:
        found = defaultdict(list)
        for table in range(self.utterances, self.store.used_nodes):
            found[int(self.nodes["symbol"][table]), self.units(table)].append(table)
        return dict(found)
