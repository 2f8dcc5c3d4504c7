"""Parses new text under a grammar, or under what one chain learned. Nothing is counted."""

import math
from collections.abc import Iterator, Sequence
from functools import cached_property, partial
from itertools import islice, pairwise
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine import parameters
from gramlet.runtime.engine.analyses import Analyses, Rules
from gramlet.runtime.engine.chain import check_lengths
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.cuts import BOUNDARY, segment_flags
from gramlet.runtime.engine.decoding import Decoder, Tally, decode, parse_all
from gramlet.runtime.engine.flow import Flow
from gramlet.runtime.engine.forest import Forest
from gramlet.runtime.engine.kbest import Branch
from gramlet.runtime.engine.known_cuts import Screen, fits, plans_for
from gramlet.runtime.engine.labels import Labels
from gramlet.runtime.engine.native.buffers import Buffer, buffer, with_room, zeros
from gramlet.runtime.engine.native.random import seeded
from gramlet.runtime.engine.planning.hypergraph import Planner, planner_of
from gramlet.runtime.engine.planning.slots import SCREENED_CACHE, SPELLED
from gramlet.runtime.engine.rebuild import empty_counts, rebuilt
from gramlet.runtime.engine.snapshot import Snapshot, choice_at
from gramlet.runtime.engine.stack import stack_for
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import KnownCuts, Tables, Utterances
from gramlet.runtime.ir.tree import Tree

_KEPT_CELLS = 1 << 20  # a larger chart is freed after each call, as a model has many parsers


class _Parsed(NamedTuple):
    decoder: Decoder
    log_probabilities: np.ndarray
    tally: Tally


class Parser:
    """Probabilities are the snapshot's: a string learns nothing from its own earlier words.

    `grammar` may extend the one that `state` was learned on. Known cuts rule trees out, and leave
    the probabilities of the others as they are. One thread at a time may use it.
    """

    def __init__(self, grammar: Tables, state: ChainState | None = None) -> None:
        self.tables = grammar
        self.analyses = analyses = Analyses(grammar, state)
        planner = planner_of(grammar)
        families = parameters.families_of(planner, state)
        counts, graph = empty_counts(planner, analyses.text), planner.graph([])
        parameters.give_to_urns(families, counts.urns)
        self._stack = stack_for(planner, LONGEST_STRING)
        draft = len(self._stack)
        self._counts = rebuilt(planner, graph, counts, analyses.store, analyses.utterances, draft)
        self._snapshot: tuple[Planner | None, Snapshot] = (
            None,
            Snapshot.of(graph),
        )  # the last one used, with its planner

    def log_probabilities(self, utterances: Utterances) -> np.ndarray:
        """Of each utterance, over all its trees; minus infinity if it has none."""
        return self._parse(utterances).log_probabilities

    def derivable(self, utterances: Utterances) -> np.ndarray:
        return self.log_probabilities(utterances) > -math.inf

    def cuts(self, utterances: Utterances, symbols: Sequence[int]) -> np.ndarray:
        """As `Chain.cuts`, in the best trees. Without a tree, not even the first unit is cut."""
        return self._parse(utterances, symbols, trees=1, viterbi=True).tally.votes[:] > 0

    def cut_probabilities(
        self, utterances: Utterances, symbols: Sequence[int], samples: int = 100, seed: int = 0
    ) -> np.ndarray:
        """For each unit, the share of sampled trees in which a segment starts there."""
        return self._parse(utterances, symbols, samples, seed).tally.votes[:] / samples

    def cut_shares(self, utterances: Utterances, symbols: Sequence[int]) -> np.ndarray:
        """For each unit, the probability that a segment starts there: what `cut_probabilities`
        tends to. It is 0 at the first unit of an utterance that has no tree, and else 1."""
        return np.minimum(self._parse(utterances, symbols, shares=True).tally.flow.shares[:-1], 1.0)

    def best_of_each(self, utterances: Utterances) -> Iterator[tuple[Tree, float] | None]:
        """The first of `best_trees` for each utterance, or None, without a search."""
        _, logarithms, tally = self._parse(utterances, viterbi=True, items=True)
        spans, trees = pairwise(tally.item_offsets.tolist()), self._labels.trees
        items = tally.items[:]
        for root, logarithm, (first, end) in zip(
            utterances.roots.tolist(), logarithms.tolist(), spans, strict=True
        ):
            has_tree = logarithm > -math.inf
            yield (trees.of(root, items[first:end].tolist()), logarithm) if has_tree else None

    def best_trees(
        self, units: Sequence[int], root: int, count: int = 1, known: KnownCuts | None = None
    ) -> list[tuple[Tree, float]]:
        """The most probable trees, best first, with their log probabilities."""
        utterances = Utterances.of([units], root, known)
        if count == 1:
            return list(filter(None, self.best_of_each(utterances)))
        decoder, (log_best,), _ = self._parse(utterances, viterbi=True)
        if log_best == -math.inf:
            return []
        forest = Forest(decoder.graph, decoder.snapshot.chart, partial(self._leaves, decoder))
        trees = forest.best_trees(int(decoder.graph.symbols["body"][decoder.plans[0]]))
        return [self._weighed(root, rules) for rules in islice(trees, count)]

    def sample_trees(
        self,
        units: Sequence[int],
        root: int,
        count: int = 1,
        seed: int = 0,
        known: KnownCuts | None = None,
    ) -> list[tuple[Tree, float]]:
        """Trees drawn by their probabilities, with the logarithms of those."""
        decoder, (log_total,), *_ = self._parse(Utterances.of([units], root, known), seed=seed)
        if log_total == -math.inf:
            return []
        drawn = (decoder.counts.items[: decode(decoder, 0)].tolist() for _ in range(count))
        return [self._weighed(root, self._labels.rules(items)) for items in drawn]

    @cached_property
    def _labels(self) -> Labels:
        return Labels(self.analyses, self._counts)

    def _weighed(self, root: int, rules: Rules) -> tuple[Tree, float]:
        return self._labels.trees.of(root, rules), self._labels.log_probability(root, rules)

    def _leaves(self, decoder: Decoder, slot: int, start: int, end: int) -> Iterator[Branch]:
        """The spelling of a span, or the labels of its dish."""
        labels, (graph, counts, snapshot, *_) = self._labels, decoder
        choice = choice_at(graph, counts, snapshot.chart, slot, start, end)
        if graph.slots["kind"][slot] == SPELLED:
            yield Branch(1.0, (int(graph.spelling_rules[choice]),))
            return
        screened = graph.slots["screen"][slot] == SCREENED_CACHE
        for table in labels.tables_of(choice):
            if not screened or fits(
                graph, counts, snapshot.chart, snapshot.screen, slot, table, start
            ):
                yield Branch(labels.weights[table], labels.rules([~table]))

    def _parse(
        self,
        utterances: Utterances,
        symbols: Sequence[int] = (),
        trees: int = 0,
        seed: int = 0,
        viterbi: bool = False,
        shares: bool = False,
        items: bool = False,
    ) -> _Parsed:
        longest, units = check_lengths(utterances), len(utterances.units)
        planner, plans, gaps = plans_for(self.tables, utterances, symbols if shares else None)
        decoder = self._decoder(planner, plans, gaps, utterances, viterbi)._replace(
            random=seeded(seed)
        )
        flow = Flow(
            zeros((units + 1) * shares, "f8"),
            zeros(0, "f8"),
            zeros(longest, "i4"),
            planner.first_screened,
        )
        tally = Tally(
            zeros(len(utterances), "f8"),
            zeros(units, "i4"),
            trees,
            segment_flags(self.tables, symbols),
            zeros(longest + 1, BOUNDARY),
            flow,
            zeros(2 * planner.nodes_per_unit * units * items, "i4"),
            zeros(len(utterances) + 1, "i8"),
        )
        done = 0
        while done < len(utterances):
            cells = with_room(tally.flow.cells, len(decoder.snapshot.chart.cells) * shares)
            tally = tally._replace(flow=flow._replace(cells=cells))
            if (done := parse_all(decoder, done, tally)) < len(utterances):
                decoder = decoder._replace(snapshot=decoder.snapshot.grown())
        if len(decoder.snapshot.chart.cells) <= _KEPT_CELLS:
            self._snapshot = planner, decoder.snapshot
        return _Parsed(decoder, tally.log_probabilities[:], tally)

    def _decoder(
        self,
        planner: Planner,
        plans: np.ndarray,
        gaps: Buffer,
        utterances: Utterances,
        viterbi: bool,
    ) -> Decoder:
        graph, (last_planner, snapshot) = planner.graph(np.unique(plans)), self._snapshot
        if last_planner is not planner:
            snapshot = Snapshot.of(graph)
        counts, weights, best_tables = self._counts, zeros(0, "f8"), zeros(0, "i4")
        if viterbi:
            labels = self._labels
            counts, weights, best_tables = labels.viterbi_counts, labels.weights, labels.best_tables
        if planner.screening:
            screen = snapshot.screen or Screen.of(planner)
            snapshot = snapshot.knowing(gaps, screen._replace(label_weights=weights))
        return Decoder(
            graph,
            counts._replace(text=buffer(utterances.units, np.int32)),
            snapshot,
            buffer(utterances.offsets, np.int64),
            buffer(plans, np.int32),
            viterbi,
            best_tables,
            self._stack,
            seeded(0),
        )
