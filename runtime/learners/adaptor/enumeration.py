"""Every string of a grammar up to a length, with its probability before any learning."""

import math
from collections import defaultdict
from collections.abc import Collection
from heapq import heapify, heappop, heappush

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.graphs import components
from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.learners.adaptor.generation import rule_probabilities

MOST_STEPS = 5_000_000

Strings = dict[tuple[int, ...], float]


def shortest_yields(tables: Tables) -> tuple[list[float], list[float]]:
    """The fewest units that each symbol, and each rule, derives (Knuth 1977)."""
    parents = tables.rule_parent.tolist()
    lengths, waiting, ready = [0.0] * len(parents), [0] * len(parents), []
    users = defaultdict(list)
    for rule, parent in enumerate(parents):
        children = tables.children(rule)
        if tables.rule_spells[rule]:
            lengths[rule] = len(children)
            ready.append((lengths[rule], parent))
            continue
        waiting[rule] = len(children)
        for child in children:
            users[child].append(rule)
    shortest = [math.inf] * len(tables.symbols)
    heapify(ready)
    while ready:
        length, symbol = heappop(ready)
        if length < shortest[symbol]:
            shortest[symbol] = length
            for rule in users[symbol]:
                lengths[rule] += length
                waiting[rule] -= 1
                if not waiting[rule]:
                    heappush(ready, (lengths[rule], parents[rule]))
    return shortest, [math.inf if left else n for n, left in zip(lengths, waiting, strict=True)]


def strings_up_to(tables: Tables, root: int, longest: int, units: Collection[int]) -> Strings:
    """Of the strings over these units only."""
    enumeration = _Enumeration(tables, units)
    for length in range(1, longest + 1):
        enumeration.add_length(length)
    return {s: p for strings in enumeration.found[root].values() for s, p in strings.items()}


class _Enumeration:
    def __init__(self, tables: Tables, units: Collection[int]) -> None:
        self.found: dict[int, dict[int, Strings]] = defaultdict(dict)  # by symbol and length
        self._rules: dict[int, list[tuple[list[int], float]]] = defaultdict(list)
        self._spellings: dict[tuple[int, int], Strings] = defaultdict(dict)
        self._steps = 0
        probabilities = rule_probabilities(tables).tolist()
        for rule, parent in enumerate(tables.rule_parent.tolist()):
            children = tables.children(rule)
            if not tables.rule_spells[rule]:
                self._rules[parent].append((children, probabilities[rule]))
            elif all(unit in units for unit in children):
                self._spellings[parent, len(children)][tuple(children)] = probabilities[rule]
        groups = components(range(len(tables.symbols)), self._unary_children)
        self._order = [symbol for (symbol,) in groups]

    def _unary_children(self, symbol: int) -> list[int]:
        return [children[0] for children, _ in self._rules[symbol] if len(children) == 1]

    def add_length(self, length: int) -> None:
        for symbol in self._order:
            strings = defaultdict(float, self._spellings.get((symbol, length), {}))
            for children, probability in self._rules[symbol]:
                for string, weight in self._sequences(children, length).items():
                    strings[string] += probability * weight
            if strings:
                self.found[symbol][length] = strings

    def _sequences(self, children: list[int], length: int) -> Strings:
        prefixes: Strings = {(): 1.0}
        for place, child in enumerate(children):
            later = len(children) - 1 - place
            longer: Strings = defaultdict(float)
            for prefix, weight in prefixes.items():
                room = length - len(prefix) - later
                for size in range(1 if later else room, room + 1):
                    strings = self.found[child].get(size, {})
                    self._spend(1 + len(strings))
                    for string, probability in strings.items():
                        longer[prefix + string] += weight * probability
            prefixes = longer
        return prefixes

    def _spend(self, steps: int) -> None:
        self._steps += steps
        if self._steps > MOST_STEPS:
            raise GramletError("too many strings to list; lower the length, or give fewer units")
