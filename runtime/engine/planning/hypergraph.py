"""The slots, edges and plans of a grammar, in the form that kernels read."""

import threading
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.native.buffers import Buffer, buffer, record, zeros
from gramlet.runtime.engine.planning import order
from gramlet.runtime.engine.planning.screens import Screened, Screening
from gramlet.runtime.engine.planning.slots import (
    ADAPTED,
    BRANCHING,
    NONE,
    SPELLED,
    UNSCREENED,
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
    screen="i1",  # these three are as in `Slot`
    cut_at_start="i1",
    cut_after="i1",
)
EDGE = record(left="i4", right="i4", choice="i4", rule="i4")
SYMBOL = record(
    number="i4",  # in the grammar
    slot="i4",
    body="i4",
    adapted="?",
    screened="?",  # its plan obeys known cuts
    staged="?",  # some slots of its plan are filled row by row
    level="i4",  # how deeply adaptors nest in it
    implied="i4",  # the rule that leaves no item
    first_step="i4",  # the plan of its body
    end_step="i4",
    stop_rule="i4",  # if the body is a list
    more_rule="i4",
)
RULE = record(parent="i4", choice="i4", length="i4", first_child="i4", end_child="i4")
# A plan has a step for each slot under its root. Only the first step that needs a namespace names
# it, as one look-up serves all the slots of that namespace.
STEP = record(slot="i4", namespace="i4", margin="i4", all_starts="?")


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
    symbol with its cache, as the root of an utterance, and `screened_top(s)` is that root under
    known cuts. Urn 0 is certain, urn `1 + g` is group g, and the restaurants follow in the order of
    `adapted`. A `screening` only adds slots and symbols: the others keep their numbers.
    """

    def __init__(self, grammar: Tables, screening: Screening | None = None) -> None:
        self.grammar, self.screening = grammar, screening
        self.binarised = Binarised(grammar)
        self.adapted = self.binarised.adapted
        self.first_restaurant = 1 + len(grammar.group_fixed)
        self._roots = self.binarised.bodies + self.binarised.slots
        stages = order.stages(self.binarised.slots)
        self._namespaces = order.namespaces(stages)
        self.namespaces = 1 + max(self._namespaces.values(), default=0)
        self.first_screened = len(self._namespaces)  # the number of the first added slot
        self.screened_caches: list[Slot] = []
        self.sure_cuts = np.ones((len(grammar.symbols), 2), bool)  # at a symbol's start and end
        if screening:
            screened = Screened(self.binarised, screening)
            self.sure_cuts[list(screened.filler_first), 0] = False
            self.sure_cuts[list(screened.filler_last), 1] = False
            self._roots += [screened.roots.get(*root) for root in enumerate(self.binarised.slots)]
            stages += order.stages(list(screened.roots.values()), after=self._namespaces)
            self.screened_caches = [slot for slot in screened.caches if slot.number != NONE]
        self.slots = [slot for stage in stages for slot in stage.slots]
        levels, chain = order.heights(stages)
        self.levels = max(levels.values(), default=0)
        self.symbol_levels = [levels[slot] for slot in self.binarised.slots]
        self.widest_rule = int(np.diff(grammar.rule_offsets).max(initial=0))
        self.nodes_per_unit = 2 * (chain + 1)  # in any tree, at most
        self._steps: list[tuple[int, int, int, bool]] = []
        self._urns = {symbol: urn for urn, symbol in enumerate(self.adapted, self.first_restaurant)}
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

    def screened_top(self, symbols: np.ndarray) -> np.ndarray:
        return symbols + 2 * len(self.grammar.symbols)

    def graph(self, roots: Iterable[int]) -> Hypergraph:
        """The hypergraph, with plans for at least `roots`."""
        with self._lock:
            symbols = np.array(self._graph.symbols)
            wanted = np.unique(np.fromiter(roots, np.int32))
            missing = wanted[symbols["end_step"][wanted] == 0]
            if missing.size:
                plans = [self._plan(self._roots[root]) for root in missing.tolist()]
                fields = ("first_step", "end_step", "staged", "stop_rule", "more_rule")
                for name, values in zip(fields, zip(*plans, strict=True), strict=True):
                    symbols[name][missing] = values
                steps = buffer(self._steps, STEP)
                self._graph = self._graph._replace(symbols=buffer(symbols), steps=steps)
            return self._graph

    def _plan(self, root: Slot) -> tuple[int, ...]:
        first, walked = len(self._steps), {NONE}
        for slot, need in sorted(order.needs(root).items(), key=lambda pair: pair[0].number):
            namespace = NONE if slot.kind == BRANCHING else self._namespaces.get(slot, NONE)
            named = NONE if namespace in walked else namespace
            self._steps.append((slot.number, named, need.margin, need.all_starts))
            walked.add(namespace)
        staged = self._graph.slots["stage"][[step[0] for step in self._steps[first:]]].any()
        return first, len(self._steps), staged, *(order.list_rules(root) or (NONE, NONE))

    def _pack_slots(self, stages: list[order.Stage], levels: dict[Slot, int]) -> Buffer:
        settled = order.unambiguous(stages)
        rows, first_edge = [], 0
        for stage in stages:
            together = len(stage.slots) if stage.recursive and stage.by_rows else 0
            for group in stage.groups:
                cycle = len(group) if stage.recursive and order.left_recursive(group) else 0
                for slot in group:
                    edges = (first_edge, first_edge := first_edge + len(slot.edges))
                    relabelled = slot.kind == ADAPTED and slot.edges[0].left not in settled
                    level = levels[slot] if relabelled and slot.screen == UNSCREENED else 0
                    shape = (slot.kind, slot.symbol, *edges, slot.shortest, slot.longest)
                    screen = (slot.screen, slot.cut_at_start, slot.cut_after)
                    rows.append((*shape, *self._lookup(slot), level, together, cycle, *screen))
        return buffer(rows, SLOT)

    def _lookup(self, slot: Slot) -> tuple[int, int]:
        """Its urn and its namespace."""
        if slot.kind == ADAPTED:
            return self._urns[slot.symbol], self._namespaces[self.binarised.slots[slot.symbol]]
        if slot.kind == SPELLED:
            choice = self.grammar.rule_choice[slot.spellings[0]]
            return 1 + self.grammar.choice_group[choice], self._namespaces[slot]
        return 0, 0

    def _pack_edges(self) -> Buffer:
        edges = [
            (left.number, right.number if right else NONE, choice, rule)
            for slot in self.slots
            for left, right, choice, rule in slot.edges
        ]
        return buffer(edges, EDGE)

    def _pack_symbols(self) -> Buffer:
        symbols = zeros(len(self._roots), SYMBOL)
        count = len(self.grammar.symbols)
        symbols["number"][:] = numbers = np.arange(len(symbols)) % count
        symbols["slot"][:] = np.array([slot.number for slot in self.binarised.slots])[numbers]
        symbols["body"][:] = [slot.number for slot in self._roots]
        symbols["adapted"][self.adapted] = symbols["screened"][2 * count :] = True
        symbols["level"][:count] = self.symbol_levels
        symbols["implied"][:] = implied_rules(self.grammar)[numbers]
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
def planner_of(grammar: Tables, screening: Screening | None = None) -> Planner:
    """Chains and parsers over the same grammar share their plans."""
    return Planner(grammar, screening)
