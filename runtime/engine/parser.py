"""Parses new text under a grammar, or under what one chain learned. Nothing is counted."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine import parameters
from gramlet.runtime.engine.analyses import Analyses, Rules
from gramlet.runtime.engine.chain import check_lengths
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.cuts import segment_flags
from gramlet.runtime.engine.decoding import Decoder, Tally, decode, parse_all
from gramlet.runtime.engine.forest import Forest
from gramlet.runtime.engine.kbest import Branch
from gramlet.runtime.engine.labels import Labels
from gramlet.runtime.engine.native.buffers import buffer, zeros
from gramlet.runtime.engine.native.random import seeded
from gramlet.runtime.engine.planning.hypergraph import planner_of
from gramlet.runtime.engine.planning.slots import SPELLED
from gramlet.runtime.engine.rebuild import empty_counts, rebuilt
from gramlet.runtime.engine.snapshot import Snapshot
from gramlet.runtime.engine.stack import stack_for
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables, Utterances
from gramlet.runtime.ir.tree import Tree


class _Parsed(NamedTuple):
    decoder: Decoder
    log_probabilities: np.ndarray
    votes: np.ndarray


class Parser:
    """Probabilities are the snapshot's: a string learns nothing from its own earlier words.

    `grammar` may extend the one that `state` was learned on. One thread at a time may use it.
    """

    def __init__(self, grammar: Tables, state: ChainState | None = None) -> None:
        self.tables = grammar
        self.analyses = analyses = Analyses(grammar, state)
        self._planner = planner = planner_of(grammar)
        families = parameters.families_of(planner, state)
        counts, graph = empty_counts(planner, analyses.text), planner.graph([])
        parameters.give_to_urns(families, counts.urns)
        self._stack = stack_for(planner, LONGEST_STRING)
        draft = len(self._stack)
        self._counts = rebuilt(planner, graph, counts, analyses.store, analyses.utterances, draft)
        self._snapshot = Snapshot.of(graph)

    def log_probabilities(self, utterances: Utterances) -> np.ndarray:
        """Of each utterance, over all its trees; minus infinity if it has none."""
        return self._parse(utterances).log_probabilities

    def derivable(self, utterances: Utterances) -> np.ndarray:
        return self.log_probabilities(utterances) > -math.inf

    def cuts(self, utterances: Utterances, symbols: Sequence[int]) -> np.ndarray:
        """As `Chain.cuts`, in the best trees. Without a tree, not even the first unit is cut."""
        return self._parse(utterances, symbols, trees=1, viterbi=True).votes > 0

    def cut_probabilities(
        self, utterances: Utterances, symbols: Sequence[int], samples: int = 100, seed: int = 0
    ) -> np.ndarray:
        """For each unit, the share of sampled trees in which a segment starts there."""
        return self._parse(utterances, symbols, samples, seed).votes / samples

    def best_trees(
        self, units: Sequence[int], root: int, count: int = 1
    ) -> list[tuple[Tree, float]]:
        """The most probable trees, best first, with their log probabilities."""
        decoder, (log_best,), _ = self._parse(Utterances.of([units], root), viterbi=True)
        if log_best == -math.inf:
            return []
        forest = Forest(decoder.graph, decoder.snapshot.chart, partial(self._leaves, decoder))
        trees = forest.best_trees(self._planner.binarised.slots[root].number)
        return [self._weighed(root, rules) for rules in islice(trees, count)]

    def sample_trees(
        self, units: Sequence[int], root: int, count: int = 1, seed: int = 0
    ) -> list[tuple[Tree, float]]:
        """Trees drawn by their probabilities, with the logarithms of those."""
        decoder, (log_total,), _ = self._parse(Utterances.of([units], root), seed=seed)
        if log_total == -math.inf:
            return []
        drawn = (decoder.counts.items[: decode(decoder, 0)].tolist() for _ in range(count))
        return [self._weighed(root, self._labels.rules(items)) for items in drawn]

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.analyses, self._counts)

    def _weighed(self, root: int, rules: Rules) -> tuple[Tree, float]:
        return self.analyses.tree_of(root, rules), self._labels.log_probability(root, rules)

    def _leaves(self, decoder: Decoder, slot: int, start: int, end: int) -> Iterator[Branch]:
        """The spelling of a span, or the labels of its dish."""
        labels = self._labels
        choice = labels.choice_for(slot, decoder.counts.text[start:end])
        if decoder.graph.slots["kind"][slot] == SPELLED:
            yield Branch(1.0, (int(decoder.graph.spelling_rules[choice]),))
        else:
            for table in labels.tables_of(choice):
                yield Branch(labels.weights[table], labels.rules([~table]))

    def _parse(
        self,
        utterances: Utterances,
        symbols: Sequence[int] = (),
        trees: int = 0,
        seed: int = 0,
        viterbi: bool = False,
    ) -> _Parsed:
        counts = self._labels.viterbi_counts if viterbi else self._counts
        decoder = Decoder(
            self._planner.graph(np.unique(self._planner.top(utterances.roots))),
            counts._replace(text=buffer(utterances.units, np.int32)),
            self._snapshot,
            buffer(utterances.offsets, np.int64),
            buffer(utterances.roots, np.int32),
            viterbi,
            self._labels.best_tables if viterbi else zeros(0, "i4"),
            self._stack,
            seeded(seed),
        )
        tally = Tally(
            zeros(len(utterances), "f8"),
            zeros(len(utterances.units), "i4"),
            trees,
            segment_flags(self.tables, symbols),
            zeros(check_lengths(utterances) + 1, bool),
        )
        done = 0
        while (done := parse_all(decoder, done, tally)) < len(utterances):
            self._snapshot = self._snapshot.grown()
            decoder = decoder._replace(snapshot=self._snapshot)
        return _Parsed(decoder, tally.log_probabilities[:], tally.votes[:])
