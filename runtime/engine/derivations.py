"""Lists the trees of one string, with their probabilities."""

import heapq
import itertools
import math
from collections.abc import Iterator

import numpy as np

from gramlet.runtime.engine.analyses import Analyses, Rules
from gramlet.runtime.engine.decoding import OPTION, Decoder, decode, list_splits
from gramlet.runtime.engine.native.buffers import zeros
from gramlet.runtime.engine.planning.program import planner_of
from gramlet.runtime.engine.planning.slots import ADAPTED, NONE, SPELLED, Slot
from gramlet.runtime.ir.tree import Tree

Span = tuple[Slot, int, int]
Option = tuple[float, Rules, tuple[Span, ...]]  # its log weight, its rules, and what remains to do


class Stacks:
    """Immutable stacks that share their tails and are compared by number. 0 is the empty one."""

    def __init__(self) -> None:
        self._numbers: dict[tuple[object, int], int] = {}
        self.cells: list[tuple] = [()]

    def pushed(self, stack: int, values: tuple) -> int:
        for value in values:
            if (value, stack) not in self._numbers:
                self._numbers[value, stack] = len(self.cells)
                self.cells.append((value, stack))
            stack = self._numbers[value, stack]
        return stack

    def bottom_up(self, stack: int) -> tuple:
        values = []
        while stack:
            value, stack = self.cells[stack]
            values.append(value)
        return tuple(values[::-1])


class Derivations:
    """Reads the filled chart of a decoder that has one utterance, which has a tree."""

    def __init__(self, analyses: Analyses, decoder: Decoder) -> None:
        self._analyses, self._decoder = analyses, decoder
        self._tables = analyses.tables
        self._planner = planner_of(self._tables)
        self._root, self._units = int(decoder.roots[0]), decoder.counts.text.tolist()
        self._options = zeros(len(self._units), OPTION)

    def sample(self, count: int) -> list[tuple[Tree, float]]:
        items = self._decoder.counts.items
        drawn = (items[: decode(self._decoder, 0, None)].tolist() for _ in range(count))
        return [self._weighed_tree(self._analyses.rules(tree)) for tree in drawn]

    def best(self, count: int) -> list[tuple[Tree, float]]:
        trees = map(self._weighed_tree, itertools.islice(self._best_first(), count))
        return sorted(trees, key=lambda tree: -tree[1])

    def _best_first(self) -> Iterator[Rules]:
        """A* search, which the chart of best weights guides perfectly. A cached tree can also be
        built afresh; the two ways meet in the same search state, so no tree is listed twice."""
        stacks, seen, newest = Stacks(), set(), itertools.count(0, -1)
        whole = (self._planner.binarised.slots[self._root], 0, len(self._units))
        frontier = [(0.0, next(newest), 0, stacks.pushed(0, (whole,)))]
        while frontier:
            loss, _, rules, agenda = heapq.heappop(frontier)
            if (rules, agenda) in seen:
                continue
            seen.add((rules, agenda))
            if not agenda:
                yield stacks.bottom_up(rules)
                continue
            span, rest = stacks.cells[agenda]
            options = list(self._options_of(*span))
            highest = max(weight for weight, _, _ in options)
            for weight, more, spans in options:
                state = (stacks.pushed(rules, more), stacks.pushed(rest, spans[::-1]))
                heapq.heappush(frontier, (loss + (highest - weight), next(newest), *state))

    def _options_of(self, slot: Slot, start: int, end: int) -> Iterator[Option]:
        units = self._units[start:end]
        if slot.kind == SPELLED:
            yield 0.0, (self._planner.spellings[slot.symbol, tuple(units)],), ()
        if slot.kind == ADAPTED and (labels := self._analyses.labels(slot.symbol, units)):
            # The chart holds a dish as a whole, so its commonest label stands for all of it.
            dish = self._log_share(slot, labels.total() / max(labels.values()))
            dish += self._log_scale(start, end)
            yield from ((dish + math.log(weight), label, ()) for label, weight in labels.items())
        first_term = self._decoder.program.slots["first_term"][slot.number]
        for number, term in enumerate(slot.terms, first_term):
            rules = () if term.rule == NONE else (term.rule,)
            found = list_splits(self._decoder, number, start, end, self._options)
            for middle, weight in self._options[:found].tolist():
                if weight:
                    rest = ((term.right, middle, end),) if term.right else ()
                    yield math.log(weight), rules, ((term.left, start, middle), *rest)

    def _weighed_tree(self, rules: Rules) -> tuple[Tree, float]:
        """An adapted node is the sum of two ways to its subtree: from the cache, and afresh."""
        tables, position = self._tables, 0
        begun: list[tuple[int, int]] = []
        logarithms = [0.0]
        for symbol, rule, begins, read in self._analyses.events(self._root, rules):
            if begins:
                begun.append((read, position))
                logarithms.append(self._log_choice(tables.rule_choice[rule] + 1))
                position += len(tables.children(rule)) if tables.rule_spells[rule] else 0
                continue
            (first, start), logarithm = begun.pop(), logarithms.pop()
            slot = self._planner.binarised.slots[symbol]
            if tables.symbol_family[symbol] >= 0:
                logarithm += self._log_choice(slot.terms[0].choice)
                labels = self._analyses.labels(symbol, self._units[start:position])
                if cached := labels[rules[first:read]]:
                    logarithm = np.logaddexp(logarithm, self._log_share(slot, cached))
            logarithms[-1] += logarithm
        return self._analyses.tree_of(self._root, rules), float(logarithms[0])

    def _log_choice(self, number: int) -> float:
        choice = self._decoder.counts.choices[number]
        return math.log(choice["count"] + choice["prior"]) - self._log_total(choice["urn"])

    def _log_share(self, slot: Slot, weight: float) -> float:
        return math.log(weight) - self._log_total(self._decoder.program.slots["urn"][slot.number])

    def _log_total(self, number: int) -> float:
        urn = self._decoder.counts.urns[number]
        return math.log(urn["count"] + urn["prior"])

    def _log_scale(self, start: int, end: int) -> float:
        chart = self._decoder.snapshot.chart
        exponent = chart.exponents[start] - chart.exponents[end]
        return exponent * math.log(2) if chart.extent["scaled"][0] else 0.0
