"""The slots, terms and plans of some tables, in the form that kernels read."""

import threading
from collections.abc import Iterable
from functools import cached_property, lru_cache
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
    first_term="i4",
    end_term="i4",
    shortest="i4",
    longest="i4",
    urn="i4",  # of a spelled or an adapted slot
    catalogue="i4",  # likewise
    level="i4",  # adaptors nested in it; 0 if relabelling could change nothing
    stage="i4",  # so many slots from this one on are filled row by row, together
    cycle="i4",  # so many slots from this one on are left-recursive, together
)
TERM = record(left="i4", right="i4", choice="i4", rule="i4")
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
STEP = record(
    slot="i4", spans="i4", catalogue="i4"
)  # each catalogue of a plan is named by one step


class Program(NamedTuple):
    slots: Buffer
    terms: Buffer
    symbols: Buffer
    rules: Buffer  # `length` counts the units that a rule spells
    children: Buffer
    steps: Buffer


class Planner:
    """Analyses tables once, then adds a plan for each root that is asked for.

    Symbol `s` stands for its body, as the root of a table's label. Symbol `top(s)` is the same
    symbol with its cache, as the root of an utterance. Urn 0 is certain, urn `1 + g` is group g,
    and the restaurants follow in the order of `adapted`.
    """

    def __init__(self, tables: Tables) -> None:
        self.tables = tables
        self.binarised = Binarised(tables)
        self.adapted = self.binarised.adapted
        self.first_restaurant = 1 + len(tables.group_fixed)
        stages = order.stages(self.binarised.slots)
        self.slots = [slot for stage in stages for slot in stage.slots]
        self._catalogues = order.catalogues(stages)
        self.catalogues = 1 + max(self._catalogues.values(), default=0)
        levels, chain = order.heights(stages)
        self.levels = max(levels.values(), default=0)
        self.symbol_levels = [levels[slot] for slot in self.binarised.slots]
        self.widest_rule = int(np.diff(tables.rule_offsets).max(initial=0))
        self.growth = 2 * (chain + 1)  # a tree has at most so many nodes a unit
        self._roots = self.binarised.bodies + self.binarised.slots
        self._steps: list[tuple[int, int, int]] = []
        self._lock = threading.Lock()
        self._program = Program(
            self._pack_slots(stages, levels),
            self._pack_terms(),
            self._pack_symbols(),
            self._pack_rules(),
            buffer(tables.rule_children, np.int32),
            zeros(0, STEP),
        )

    def top(self, symbols: np.ndarray) -> np.ndarray:
        return symbols + len(self.tables.symbols)

    @cached_property
    def spellings(self) -> dict[tuple[int, tuple[int, ...]], int]:
        """The rule by which a symbol spells some units."""
        return {
            (slot.symbol, tuple(self.binarised.children(rule))): rule
            for slot in self.slots
            for rule in slot.spellings
        }

    def program(self, roots: Iterable[int]) -> Program:
        """A program that has plans for `roots`."""
        with self._lock:
            symbols = np.array(self._program.symbols)
            wanted = np.unique(np.fromiter(roots, np.int32))
            missing = wanted[symbols["end_step"][wanted] == 0]
            if missing.size:
                plans = [self._plan(self._roots[root]) for root in missing.tolist()]
                fields = ("first_step", "end_step", "stop_rule", "more_rule")
                for name, values in zip(fields, zip(*plans, strict=True), strict=True):
                    symbols[name][missing] = values
                steps = buffer(self._steps, STEP)
                self._program = self._program._replace(symbols=buffer(symbols), steps=steps)
            return self._program

    def _plan(self, root: Slot) -> tuple[int, ...]:
        first, walked = len(self._steps), {NONE}
        for slot, spans in sorted(order.needs(root).items(), key=lambda need: need[0].number):
            catalogue = NONE if slot.kind == BRANCHING else self._catalogues[slot]
            self._steps.append((slot.number, spans, NONE if catalogue in walked else catalogue))
            walked.add(catalogue)
        return first, len(self._steps), *(order.list_rules(root) or (NONE, NONE))

    def _pack_slots(self, stages: list[order.Stage], levels: dict[Slot, int]) -> Buffer:
        urns = {symbol: urn for urn, symbol in enumerate(self.adapted, self.first_restaurant)}
        settled = order.unambiguous(stages)
        rows, first_term = [], 0
        for stage in stages:
            together = len(stage.slots) if stage.recursive and stage.by_rows else 0
            for group in stage.groups:
                cycle = len(group) if stage.recursive and order.left_recursive(group) else 0
                for slot in group:
                    urn, level = 0, 0
                    if slot.kind == ADAPTED:
                        urn = urns[slot.symbol]
                        level = 0 if slot.terms[0].left in settled else levels[slot]
                    elif slot.spellings:
                        urn = (
                            1 + self.tables.choice_group[self.tables.rule_choice[slot.spellings[0]]]
                        )
                    terms = (first_term, first_term := first_term + len(slot.terms))
                    bounds = (slot.shortest, slot.longest)
                    lookup = (urn, self._catalogues[slot])
                    rows.append(
                        (slot.kind, slot.symbol, *terms, *bounds, *lookup, level, together, cycle)
                    )
        return buffer(rows, SLOT)

    def _pack_terms(self) -> Buffer:
        terms = [
            (left.number, right.number if right else NONE, choice, rule)
            for slot in self.slots
            for left, right, choice, rule in slot.terms
        ]
        return buffer(terms, TERM)

    def _pack_symbols(self) -> Buffer:
        symbols = zeros(len(self._roots), SYMBOL)
        symbols["slot"][:] = [slot.number for slot in self.binarised.slots] * 2
        symbols["body"][:] = [slot.number for slot in self._roots]
        symbols["adapted"][self.adapted] = True
        symbols["implied"][:] = np.tile(implied_rules(self.tables), 2)
        return symbols

    def _pack_rules(self) -> Buffer:
        tables = self.tables
        rules = zeros(len(tables.rule_parent), RULE)
        rules["parent"][:] = tables.rule_parent
        rules["choice"][:] = tables.rule_choice + 1
        rules["length"][:] = np.diff(tables.rule_offsets) * tables.rule_spells
        rules["first_child"][:] = tables.rule_offsets[:-1]
        rules["end_child"][:] = tables.rule_offsets[1:]
        return rules


@lru_cache(maxsize=2)
def planner_of(tables: Tables) -> Planner:
    """Chains and parsers over the same tables share their plans."""
    return Planner(tables)
