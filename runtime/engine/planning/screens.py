"""Slots for the part of a tree that lies above its segments, where known cuts apply.

Below a segment nothing is constrained, and one symbol may occur both there and above. So the upper
part gets copies of the slots. Its leaves are *gates*, which pass on the cells of an ordinary slot
for the spans that the known cuts allow: a SEGMENT, or a FILLER, which holds no segment. The copy of
an adapted symbol offers only the tables whose labels fit.

Two fillers make no cut where they meet. If a grammar lets them, each copy comes in up to four
variants: by whether it begins with a cut, and by whether what follows it does. A filler that is
followed by no cut can then refuse to end where one is required.
"""

from collections import defaultdict
from collections.abc import Collection, Iterable
from itertools import pairwise
from typing import NamedTuple

from gramlet.runtime.engine.planning.slots import (
    ADAPTED,
    FILLER,
    NONE,
    SCREENED_CACHE,
    SEGMENT,
    Binarised,
    Edge,
    Slot,
)


class Screening(NamedTuple):
    """What a planner must know to plan for known cuts."""

    segments: tuple[int, ...]
    roots: tuple[int, ...]


class Screened:
    """`roots` has a slot for each root, and `caches` has the variants of the adapted symbols."""

    def __init__(self, inner: Binarised, screening: Screening) -> None:
        self._inner, self._segments = inner, set(screening.segments)
        self._rules: dict[int, list[int]] = defaultdict(list)
        self._spellers: set[int] = set()
        grammar = inner.grammar
        for rule, parent in enumerate(grammar.rule_parent.tolist()):
            if grammar.rule_spells[rule]:
                self._spellers.add(parent)
            else:
                self._rules[parent].append(rule)
        self._upper = self._upper_symbols(screening.roots)
        self.filler_first: set[int]  # the symbols that can begin with a filler
        self.filler_last: set[int]
        self._bits = (0, 1) if self._fillers_meet() else (NONE,)
        self._slots: dict[tuple, Slot] = {}
        self._pending: list[tuple[Slot, int, int, int]] = []
        self.caches: list[Slot] = []
        self.roots = {root: self._root(root) for root in screening.roots}
        while self._pending:
            self._add_rules(*self._pending.pop())

    def _sides(self, symbol: int) -> list[list[int]]:
        return [self._inner.children(rule) for rule in self._rules[symbol]]

    def _upper_symbols(self, roots: Iterable[int]) -> set[int]:
        """Those that can stand between a root and an outermost segment."""
        reached, parents = list(roots), defaultdict(set)
        for symbol in reached:  # the list grows meanwhile
            for side in () if symbol in self._segments else self._sides(symbol):
                reached += [child for child in dict.fromkeys(side) if child not in parents]
                for child in side:
                    parents[child].add(symbol)
        return _closure(self._segments, parents) - self._segments

    def _fillers_meet(self) -> bool:
        sides = [(symbol, side) for symbol in self._upper for side in self._sides(symbol)]
        used = {child for _, side in sides for child in side}
        fillers = (used - self._upper - self._segments) | (self._upper & self._spellers)
        first_in, last_in = defaultdict(set), defaultdict(set)
        for symbol, side in sides:
            first_in[side[0]].add(symbol)
            last_in[side[-1]].add(symbol)
        begin_so, end_so = _closure(fillers, first_in), _closure(fillers, last_in)
        self.filler_first, self.filler_last = begin_so, end_so
        return any(
            left in end_so and right in begin_so
            for _, side in sides
            for left, right in pairwise(side)
        )

    def _root(self, symbol: int) -> Slot:
        options = [slot for bit in self._bits if (slot := self._symbol(symbol, bit, 1))]
        return options[0] if len(options) == 1 else Slot(edges=list(map(Edge, options)))

    def _symbol(self, symbol: int, at_start: int, after: int) -> Slot | None:
        """None if the symbol cannot begin so."""
        inner = self._inner.slots[symbol]
        if symbol not in self._upper:
            return self._gate(
                inner, SEGMENT if symbol in self._segments else FILLER, at_start, after
            )
        if self._inner.grammar.symbol_family[symbol] < 0:
            return self._body(symbol, at_start, after)
        if (key := ("cache", symbol, at_start, after)) not in self._slots:
            body = self._body(symbol, at_start, after) or Slot()
            cache = Slot(ADAPTED, symbol, [inner.edges[0]._replace(left=body)])
            cache.screen, cache.cut_at_start, cache.cut_after = SCREENED_CACHE, at_start, after
            self._slots[key] = cache
            self.caches.append(cache)
        return self._slots[key]

    def _gate(self, inner: Slot, screen: int, at_start: int, after: int) -> Slot | None:
        # A filler begins with a cut only if it is all marks, and a cut follows it.
        if (at_start == 0) if screen == SEGMENT else (at_start, after) == (1, 0):
            return None
        gate = Slot(edges=[Edge(inner)], screen=screen, cut_at_start=at_start, cut_after=after)
        return self._slots.setdefault((inner, screen, at_start, after), gate)

    def _body(self, symbol: int, at_start: int, after: int) -> Slot | None:
        implied = self._inner.implied[symbol]
        if implied != NONE and len(side := self._inner.children(implied)) == 1:
            return self._symbol(side[0], at_start, after)
        if (key := ("body", symbol, at_start, after)) not in self._slots:
            self._slots[key] = Slot()
            self._pending.append((self._slots[key], symbol, at_start, after))
        return self._slots[key]

    def _add_rules(self, slot: Slot, symbol: int, at_start: int, after: int) -> None:
        inner = self._inner
        for rule in self._rules[symbol]:
            for edge in self._edges(tuple(inner.children(rule)), at_start, after):
                counted = edge._replace(choice=inner.choices[rule], rule=rule)
                slot.edges.append(edge if rule == inner.implied[symbol] else counted)
        if symbol in self._spellers and (
            gate := self._gate(inner.spelled[symbol], FILLER, at_start, after)
        ):
            slot.edges.append(Edge(gate))

    def _edges(self, side: tuple[int, ...], at_start: int, after: int) -> list[Edge]:
        if len(side) == 1:
            only = self._symbol(side[0], at_start, after)
            return [Edge(only)] if only else []
        rests = {bit: self._symbol(side[-1], bit, after) for bit in self._bits}
        for first in range(len(side) - 2, 0, -1):
            rests = {
                bit: self._slots.setdefault(
                    (side[first:], bit, after), Slot(edges=self._joined(side[first], bit, rests))
                )
                for bit in self._bits
            }
        return self._joined(side[0], at_start, rests)

    def _joined(self, symbol: int, at_start: int, rests: dict[int, Slot | None]) -> list[Edge]:
        """The symbol before each variant of what follows it."""
        return [
            Edge(left, rest)
            for bit, rest in rests.items()
            if rest and (left := self._symbol(symbol, at_start, int(bit != 0)))
        ]


def _closure(symbols: Collection[int], parents: dict[int, set[int]]) -> set[int]:
    found, pending = set(symbols), list(symbols)
    while pending:
        new = parents[pending.pop()] - found
        found |= new
        pending += new
    return found
