"""Binarises the rules into slots, the quantities that the chart holds for every span."""

from collections import defaultdict
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from gramlet.runtime.ir.tables import Tables

BRANCHING, SPELLED, ADAPTED = range(3)
NONE = -1
CERTAIN = 0  # the choice of probability 1; the choices of the grammar follow it, from 1
UNBOUNDED = 1 << 28

# What known cuts ask of a slot's spans; see `screens.py`.
UNSCREENED, SEGMENT, FILLER, SCREENED_CACHE = range(4)


class Edge(NamedTuple):
    """One way to derive a slot: the probability of `choice`, times `left`, times `right` if any."""

    left: "Slot"
    right: "Slot | None" = None
    choice: int = CERTAIN
    rule: int = NONE  # the item that it leaves in an analysis


@dataclass(eq=False, slots=True)
class Slot:
    """A sum of edges, or the rules that spell units, or an adaptor's cache plus one edge."""

    kind: int = BRANCHING
    symbol: int = NONE  # for a spelled or an adapted slot
    edges: list[Edge] = field(default_factory=list)
    spellings: list[int] = field(default_factory=list)
    shortest: int = UNBOUNDED
    longest: int = 0
    number: int = NONE  # in the order of evaluation
    screen: int = UNSCREENED
    cut_at_start: int = NONE  # of a screened slot: 1 or 0, or NONE for either
    cut_after: int = 1  # of a screened slot: whether what follows it begins with a cut

    def children(self) -> list["Slot"]:
        return [child for edge in self.edges for child in edge[:2] if child is not None]


def implied_rules(grammar: Tables) -> np.ndarray:
    """For each symbol, its only rule if that is certain and spells nothing, or else NONE."""
    rules = np.bincount(grammar.rule_parent, minlength=len(grammar.symbols))
    group = grammar.choice_group[grammar.rule_choice]
    certain = np.bincount(grammar.choice_group)[group] == 1
    implied = np.flatnonzero(certain & (rules[grammar.rule_parent] == 1) & ~grammar.rule_spells)
    found = np.full(len(grammar.symbols), NONE, np.int32)
    found[grammar.rule_parent[implied]] = implied
    return found


class Binarised:
    """The slot of each symbol, and of its body: what lies under the cache of an adapted one."""

    def __init__(self, grammar: Tables) -> None:
        self.grammar = grammar
        self._offsets = grammar.rule_offsets.tolist()
        self._children = grammar.rule_children.tolist()
        self.choices = (grammar.rule_choice + 1).tolist()
        self._pairs: dict[tuple[Slot, Slot], Slot] = {}
        self.implied = implied_rules(grammar).tolist()
        self.adapted = np.flatnonzero(grammar.symbol_family >= 0).tolist()
        self.adapted.sort(key=grammar.symbol_family.tolist().__getitem__)
        self.bodies = [Slot(symbol=symbol) for symbol in range(len(grammar.symbols))]
        self.slots = list(self.bodies)
        self.spelled: dict[int, Slot] = {}  # by symbol
        for symbol in self.adapted:
            self.slots[symbol] = Slot(ADAPTED, symbol)
        aliases = self._share_slots()
        self._add_rules(aliases)
        for opening, symbol in enumerate(self.adapted, start=1 + len(grammar.choice_group)):
            self.slots[symbol].edges.append(Edge(self.bodies[symbol], choice=opening))

    def children(self, rule: int) -> list[int]:
        return self._children[self._offsets[rule] : self._offsets[rule + 1]]

    def _share_slots(self) -> dict[int, int]:
        """A body that can only be one other symbol needs no slot of its own."""
        aliases = {
            symbol: self.children(rule)[0]
            for symbol, rule in enumerate(self.implied)
            if rule != NONE and len(self.children(rule)) == 1
        }
        for symbol, target in aliases.items():
            for _ in aliases:  # bounded, in case a damaged grammar holds a unary cycle
                if target not in aliases or self.slots[target].kind == ADAPTED:
                    break
                target = aliases[target]
            self.bodies[symbol] = self.slots[target]
            if self.slots[symbol].kind != ADAPTED:
                self.slots[symbol] = self.slots[target]
        return aliases

    def _add_rules(self, aliases: dict[int, int]) -> None:
        spellings = defaultdict(list)
        rules = zip(
            self.grammar.rule_parent.tolist(), self.grammar.rule_spells.tolist(), strict=True
        )
        for rule, (parent, spells) in enumerate(rules):
            if spells:
                spellings[parent].append(rule)
            elif parent not in aliases:
                self.bodies[parent].edges.append(self._edge(rule, rule == self.implied[parent]))
        for parent, spelling_rules in spellings.items():
            slot = self.bodies[parent]
            if slot.edges:
                slot = Slot(symbol=parent)
                self.bodies[parent].edges.append(Edge(slot))
            self.spelled[parent] = slot
            lengths = [len(self.children(rule)) for rule in spelling_rules]
            slot.kind, slot.spellings = SPELLED, spelling_rules
            slot.shortest, slot.longest = min(lengths), max(lengths)

    def _edge(self, rule: int, implied: bool) -> Edge:
        """`A -> B C D` is B times a slot for `C D`, which every rule that ends so shares."""
        first, *rest = (self.slots[child] for child in self.children(rule))
        right = rest.pop() if rest else None
        while right and rest:
            pair = (rest.pop(), right)
            right = self._pairs.setdefault(pair, Slot(edges=[Edge(*pair)]))
        return Edge(first, right) if implied else Edge(first, right, self.choices[rule], rule)
