"""The slots, edges and plans of a grammar, in the form that kernels read."""

import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.native.buffers import Buffer, buffer, record, zeros
from gramlet.runtime.engine.planning import order
from gramlet.runtime.engine.planning.slots import (
    ADAPTED,
    BRANCHING,
    NONE,
    Binarised,
    Slot,
    implied_rules,
)
from gramlet.runtime.ir.tables import Tables

SLOT = record(
    kind="i4",
    symbol="i4",
    first_edge="i4",
    end_edge="i4",
    shortest="i4",
    longest="i4",
    urn="i4",  # of a spelled or an adapted slot
    namespace="i4",  # likewise
    level="i4",  # how deeply adaptors nest in it; 0 if relabelling could change nothing
    stage="i4",  # this many slots, from here on, need each other: they are filled row by row
    cycle="i4",  # this many slots, from here on, are left-recursive through each other
)
EDGE = record(left="i4", right="i4", choice="i4", rule="i4")
SYMBOL = record(
    slot="i4",
    body="i4",
    adapted="i4",
    implied="i4",  # the rule that leaves no item
    first_step="i4",  # the plan of its body
    end_step="i4",
    stop_rule="i4",  # if the body is a list
    more_rule="i4",
)
RULE = record(parent="i4", choice="i4", length="i4", first_child="i4", end_child="i4")
# A plan has a step for each slot under its root. Only the first step that needs a namespace names
# it, as one look-up serves all the slots of that namespace.
STEP = record(slot="i4", spans="i4", namespace="i4")


class Hypergraph(NamedTuple):
    """A binarised grammar: slots are its vertices, and edges lead to one or two children."""

    slots: Buffer
    edges: Buffer
    symbols: Buffer
    rules: Buffer  # `length` counts the units that a rule spells
    children: Buffer
    spelling_rules: Buffer  # per choice that is a spelling: its rule
    steps: Buffer


class Planner:
    """Analyses a grammar once, then adds a plan for each root that is asked for.

    Symbol `s` stands for its body, as the root of a table's label. Symbol `top(s)` is the same
    symbol with its cache, as the root of an utterance. Urn 0 is certain, urn `1 + g` is group g,
    and the restaurants follow in the order of `adapted`.
    """

    def __init__(self, grammar: Tables) -> None:
        self.grammar = grammar
        self.binarised = Binarised(grammar)
        self.adapted = self.binarised.adapted
        self.first_restaurant = 1 + len(grammar.group_fixed)
        stages = order.stages(self.binarised.slots)
        self.slots = [slot for stage in stages for slot in stage.slots]
        self._namespaces = order.namespaces(stages)
        self.namespaces = 1 + max(self._namespaces.values(), default=0)
        levels, chain = order.heights(stages)
        self.levels = max(levels.values(), default=0)
        self.symbol_levels = [levels[slot] for slot in self.binarised.slots]
        self.widest_rule = int(np.diff(grammar.rule_offsets).max(initial=0))
        self.nodes_per_unit = 2 * (chain + 1)  # in any tree, at most
        self._roots = self.binarised.bodies + self.binarised.slots
        self._steps: list[tuple[int, int, int]] = []
        self._lock = threading.Lock()
        self._graph = Hypergraph(
            self._pack_slots(stages, levels),
            self._pack_edges(),
            self._pack_symbols(),
            self._pack_rules(),
            buffer(grammar.rule_children, np.int32),
            self._pack_spelling_rules(),
            zeros(0, STEP),
        )

    def top(self, symbols: np.ndarray) -> np.ndarray:
        return symbols + len(self.grammar.symbols)

    def graph(self, roots: Iterable[int]) -> Hypergraph:
        """The hypergraph, with plans for at least `roots`."""
        with self._lock:
            symbols = np.array(self._graph.symbols)
            wanted = np.unique(np.fromiter(roots, np.int32))
            missing = wanted[symbols["end_step"][wanted] == 0]
            if missing.size:
                plans = [self._plan(self._roots[root]) for root in missing.tolist()]
                fields = ("first_step", "end_step", "stop_rule", "more_rule")
                for name, values in zip(fields, zip(*plans, strict=True), strict=True):
                    symbols[name][missing] = values
                steps = buffer(self._steps, STEP)
                self._graph = self._graph._replace(symbols=buffer(symbols), steps=steps)
            return self._graph

    def _plan(self, root: Slot) -> tuple[int, ...]:
        first, walked = len(self._steps), {NONE}
        for slot, spans in sorted(order.needs(root).items(), key=lambda need: need[0].number):
            namespace = NONE if slot.kind == BRANCHING else self._namespaces[slot]
            self._steps.append((slot.number, spans, NONE if namespace in walked else namespace))
            walked.add(namespace)
        return first, len(self._steps), *(order.list_rules(root) or (NONE, NONE))

    def _pack_slots(self, stages: list[order.Stage], levels: dict[Slot, int]) -> Buffer:
        urns = {symbol: urn for urn, symbol in enumerate(self.adapted, self.first_restaurant)}
        settled = order.unambiguous(stages)
        rows, first_edge = [], 0
        for stage in stages:
            together = len(stage.slots) if stage.recursive and stage.by_rows else 0
            for group in stage.groups:
                cycle = len(group) if stage.recursive and order.left_recursive(group) else 0
                for slot in group:
                    urn, level = 0, 0
                    if slot.kind == ADAPTED:
                        urn = urns[slot.symbol]
                        level = 0 if slot.edges[0].left in settled else levels[slot]
                    elif slot.spellings:
                        urn = (
                            1
                            + self.grammar.choice_group[self.grammar.rule_choice[slot.spellings[0]]]
                        )
                    edges = (first_edge, first_edge := first_edge + len(slot.edges))
                    bounds = (slot.shortest, slot.longest)
                    lookup = (urn, self._namespaces[slot])
                    rows.append(
                        (slot.kind, slot.symbol, *edges, *bounds, *lookup, level, together, cycle)
                    )
        return buffer(rows, SLOT)

    def _pack_edges(self) -> Buffer:
        edges = [
            (left.number, right.number if right else NONE, choice, rule)
            for slot in self.slots
            for left, right, choice, rule in slot.edges
        ]
        return buffer(edges, EDGE)

    def _pack_symbols(self) -> Buffer:
        symbols = zeros(len(self._roots), SYMBOL)
        symbols["slot"][:] = [slot.number for slot in self.binarised.slots] * 2
        symbols["body"][:] = [slot.number for slot in self._roots]
        symbols["adapted"][self.adapted] = True
        symbols["implied"][:] = np.tile(implied_rules(self.grammar), 2)
        return symbols

    def _pack_rules(self) -> Buffer:
        grammar = self.grammar
        rules = zeros(len(grammar.rule_parent), RULE)
        rules["parent"][:] = grammar.rule_parent
        rules["choice"][:] = grammar.rule_choice + 1
        rules["length"][:] = np.diff(grammar.rule_offsets) * grammar.rule_spells
        rules["first_child"][:] = grammar.rule_offsets[:-1]
        rules["end_child"][:] = grammar.rule_offsets[1:]
        return rules

    def _pack_spelling_rules(self) -> Buffer:
        rules = zeros(1 + len(self.grammar.choice_group), "i4")
        spelling = np.flatnonzero(self.grammar.rule_spells)
        rules[self.grammar.rule_choice[spelling] + 1] = spelling
        return rules


@lru_cache(maxsize=8)
def planner_of(grammar: Tables) -> Planner:
    """Chains and parsers over the same grammar share their plans."""
    return Planner(grammar)
