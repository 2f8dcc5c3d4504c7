"""The probability of a whole tree under frozen counts, which is what ranks parses.

An adapted node has two ways to its subtree: from any table that has it as a label, and afresh. A
tree's probability is the sum of both. It does not depend on where the subtree stands, so it is
worked out once for every table. A Viterbi chart that gives each dish the probability of its best
label then finds the most probable tree exactly.
"""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from gramlet.runtime.engine.analyses import Analyses, Rules, Trees, written_out
from gramlet.runtime.engine.chart import ROOT
from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.lookup import choice_for
from gramlet.runtime.engine.native.buffers import Buffer, buffer, zeros
from gramlet.runtime.engine.planning.hypergraph import planner_of
from gramlet.runtime.ir.tables import offsets_of


class Labels:
    """`counts` are rebuilt from `analyses`. Tables go by their numbers in `counts`."""

    def __init__(self, analyses: Analyses, counts: Counts) -> None:
        self._analyses, self._counts = analyses, counts
        self._planner = planner_of(analyses.tables)
        self._graph = self._planner.graph([])
        nodes, _, choices, _ = counts.use[0].item()
        self._nodes, choices = counts.nodes[:nodes], counts.choices[:choices]
        self.trees = Trees(analyses.tables, self._nodes, counts.items[:])
        self._log_urns = np.log(counts.urns["count"] + counts.urns["prior"])
        self._log_choices = np.log(choices["count"] + choices["prior"])
        self._log_choices -= self._log_urns[choices["urn"]]
        self._log_trees = np.zeros(nodes)  # per table: the log probability of its label
        self._fingerprints = np.zeros(nodes, np.uint64)  # equal for tables with equal labels
        tables = np.arange(analyses.utterances, nodes)
        levels = np.array(self._planner.symbol_levels)[self._nodes["symbol"][tables]]
        for level in np.unique(levels):
            self._weigh(tables[levels == level])
        self._ranked = tables[np.lexsort((-self._log_trees[tables], self._nodes["dish"][tables]))]
        self._dishes = self._nodes["dish"][self._ranked]

    @cached_property
    def weights(self) -> Buffer:
        """Per table: the probability of its label, as a Viterbi chart holds it."""
        return buffer(np.exp(self._log_trees / ROOT))

    @cached_property
    def best_tables(self) -> Buffer:
        """Per dish: a table that has its most probable label."""
        dishes, first = np.unique(self._dishes, return_index=True)
        best = zeros(len(self._log_choices), "i4")
        best[dishes] = self._ranked[first]
        return best

    @cached_property
    def viterbi_counts(self) -> Counts:
        """Counts under which each choice has the weight that a Viterbi chart needs of it."""
        urns = buffer(self._counts.urns[:].copy())
        choices = buffer(self._counts.choices[: len(self._log_choices)].copy())
        urns["count"][:], urns["prior"][:], choices["prior"][:] = 1, 0, 0
        choices["count"][:] = np.exp(self._log_choices / ROOT)
        choices["count"][self._dishes] = self.weights[self.best_tables[self._dishes]]
        return self._counts._replace(urns=urns, choices=choices)

    def tables_of(self, dish: int) -> list[int]:
        """A table for each label of a dish, the most probable label first."""
        tables = self._ranked[slice(*np.searchsorted(self._dishes, [dish, dish + 1]))]
        return tables[np.sort(np.unique(self._fingerprints[tables], True)[1])].tolist()

    def rules(self, items: Sequence[int]) -> Rules:
        """The tree of some items, with the labels of its tables written out."""
        return written_out(self._nodes, self._counts.items, items)

    def log_probability(self, root: int, rules: Rules) -> float:
        grammar, units = self._analyses.tables, list[int]()
        begun: list[tuple[int, int]] = []
        logarithms = [0.0]
        for symbol, rule, begins, read in self._analyses.events(root, rules):
            if begins:
                begun.append((read, len(units)))
                logarithms.append(self._log_choices[grammar.rule_choice[rule] + 1])
                units += grammar.children(rule) if grammar.rule_spells[rule] else []
                continue
            (first, start), logarithm = begun.pop(), logarithms.pop()
            if grammar.symbol_family[symbol] >= 0:
                logarithm = self._log_adapted(symbol, units[start:], rules[first:read], logarithm)
            logarithms[-1] += logarithm
        return float(logarithms[0])

    def _log_adapted(self, symbol: int, units: list[int], label: Rules, log_body: float) -> float:
        slot = self._planner.binarised.slots[symbol]
        dish = choice_for(self._graph.slots, self._counts, slot.number, buffer(units, np.int32))
        for table in self.tables_of(dish):
            if self.rules([~table]) == label:
                return self._log_trees[table]
        return log_body + self._log_choices[slot.edges[0].choice]

    def _weigh(self, tables: np.ndarray) -> None:
        """The tables within their labels must have been weighed."""
        nodes = self._nodes[tables]
        sizes = nodes["end_item"] - nodes["first_item"]
        firsts = offsets_of(sizes)[:-1]
        within = np.arange(sizes.sum()) - np.repeat(firsts, sizes)
        items = self._counts.items[np.repeat(nodes["first_item"], sizes) + within]
        rules, inner = np.maximum(items, 0), np.maximum(~items, 0)
        log_rules = self._log_choices[self._graph.rules["choice"][rules]]
        log_bodies = np.add.reduceat(np.where(items < 0, self._log_trees[inner], log_rules), firsts)
        names = np.where(items < 0, self._fingerprints[inner], rules.astype(np.uint64))
        hashes = np.add.reduceat(_mixed(_mixed(names) + within.astype(np.uint64)), firsts)
        self._fingerprints[tables] = _mixed(hashes + nodes["symbol"].astype(np.uint64))
        labels = np.unique(self._fingerprints[tables], return_inverse=True)[1]
        urns = self._counts.choices["urn"][nodes["dish"]]
        seated = np.bincount(labels, nodes["customers"] - self._counts.urns["discount"][urns])
        log_fresh = self._log_choices[self._counts.urns["opening"][urns]] + log_bodies
        log_cached = np.log(seated[labels]) - self._log_urns[urns]
        self._log_trees[tables] = np.logaddexp(log_cached, log_fresh)


def _mixed(bits: np.ndarray) -> np.ndarray:
    """A hash of each 64-bit number."""
    for _ in range(3):
        bits = (bits ^ (bits >> np.uint64(31))) * np.uint64(0xBF58476D1CE4E5B9) + np.uint64(1)
    return bits
