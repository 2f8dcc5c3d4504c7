"""Parses new text under a grammar, or under what one chain learned. Nothing is counted."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine import parameters
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.engine.chain import check_lengths
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.decoding import Decoder, largest_tables, parse_all
from gramlet.runtime.engine.derivations import Derivations
from gramlet.runtime.engine.native.buffers import buffer, zeros
from gramlet.runtime.engine.native.random import seeded
from gramlet.runtime.engine.planning.program import planner_of
from gramlet.runtime.engine.reading import agenda_for, segment_flags
from gramlet.runtime.engine.rebuild import empty_counts, rebuilt
from gramlet.runtime.engine.snapshot import Snapshot
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables, Utterances
from gramlet.runtime.ir.tree import Tree


class _Parsed(NamedTuple):
    decoder: Decoder
    log_probabilities: np.ndarray
    votes: np.ndarray


class Parser:
    """Probabilities are the snapshot's: a string learns nothing from its own earlier words.

    `tables` may extend the tables that `state` was learned on. One thread at a time may use it.
    """

    def __init__(self, tables: Tables, state: ChainState | None = None) -> None:
        self.tables = tables
        self.analyses = analyses = Analyses(tables, state)
        self._planner = planner = planner_of(tables)
        families = parameters.families_of(planner, state)
        counts, program = empty_counts(planner, analyses.text), planner.program([])
        parameters.give_to_urns(families, counts.urns)
        self._agenda = agenda_for(planner, LONGEST_STRING)
        draft = len(self._agenda)
        self._counts = rebuilt(
            planner, program, counts, analyses.forest, analyses.utterances, draft
        )
        self._snapshot = Snapshot.of(program)
        self._largest = largest_tables(self._counts)

    def log_probabilities(self, utterances: Utterances) -> np.ndarray:
        """Of each utterance, over all its trees; minus infinity if it has none."""
        return self._parse(utterances).log_probabilities

    def derivable(self, utterances: Utterances) -> np.ndarray:
        return self.log_probabilities(utterances) > -math.inf

    def cuts(self, utterances: Utterances, symbols: Sequence[int]) -> np.ndarray:
        """As `Chain.cuts`, in the best trees. Without a tree, not even the first unit is cut."""
        return self._parse(utterances, symbols, samples=1, best=True).votes > 0

    def cut_probabilities(
        self, utterances: Utterances, symbols: Sequence[int], samples: int = 100, seed: int = 0
    ) -> np.ndarray:
        """For each unit, the share of sampled trees in which a segment starts there."""
        return self._parse(utterances, symbols, samples, seed).votes / samples

    def best_trees(
        self, units: Sequence[int], root: int, count: int = 1
    ) -> list[tuple[Tree, float]]:
        """The most probable trees, best first, with their log probabilities."""
        decoder, (weight,), _ = self._parse(Utterances.of([units], root), best=True)
        return Derivations(self.analyses, decoder).best(count) if weight > -math.inf else []

    def sample_trees(
        self, units: Sequence[int], root: int, count: int = 1, seed: int = 0
    ) -> list[tuple[Tree, float]]:
        decoder, (weight,), _ = self._parse(Utterances.of([units], root), seed=seed)
        return Derivations(self.analyses, decoder).sample(count) if weight > -math.inf else []

    def _parse(
        self,
        utterances: Utterances,
        symbols: Sequence[int] = (),
        samples: int = 0,
        seed: int = 0,
        best: bool | None = None,
    ) -> _Parsed:
        cuts = zeros(check_lengths(utterances) + 1, bool)
        decoder = Decoder(
            self._planner.program(np.unique(self._planner.top(utterances.roots))),
            self._counts._replace(text=buffer(utterances.units, np.int32)),
            self._snapshot,
            buffer(utterances.offsets, np.int64),
            buffer(utterances.roots, np.int32),
            self._largest,
            self._agenda,
            seeded(seed),
        )
        logarithms, votes = zeros(len(utterances), "f8"), zeros(len(utterances.units), "i4")
        outputs = (logarithms, samples, segment_flags(self.tables, symbols), cuts, votes)
        done = 0
        while (done := parse_all(decoder, done, *outputs, best)) < len(utterances):
            self._snapshot = self._snapshot.grown()
            decoder = decoder._replace(snapshot=self._snapshot)
        return _Parsed(decoder, logarithms[:], votes[:])
