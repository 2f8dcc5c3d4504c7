"""Applies frozen chains to new text. Nothing is counted, so no line affects another."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import Corpus, starts_of
from gramlet.runtime.data.segmentation import Segmentation, gather
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.binding import extend
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar, NamedClass
from gramlet.runtime.ir.grounding import class_operands, units_of
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables, Utterances
from gramlet.runtime.ir.tree import CLOSE, OPEN, GrowingTree, Tree
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.learners.adaptor.coverage import Reasons
from gramlet.runtime.runs.driver import available_cores

# Stands for every unit that neither the corpus nor the grammar names. No text can spell it.
_UNSEEN = "<unseen unit>"
_WORTH_THREADS = 2000  # units


class Parse(NamedTuple):
    tree: Tree
    log_probability: float


class Segmented(NamedTuple):
    segmentation: Segmentation
    failed: np.ndarray  # the lines without a tree, which are left uncut


class _Readers:
    """A parser for each chain, over one set of tables, made when first needed."""

    def __init__(self, tables: Tables, states: Sequence[ChainState | None]) -> None:
        self.tables, self._states = tables, states
        self.numbers = {unit: number for number, unit in enumerate(tables.units)}
        self._parsers: dict[int, Parser] = {}

    def parser(self, chain: int) -> Parser:
        if chain not in self._parsers:
            self._parsers[chain] = Parser(self.tables, self._states[chain])
        return self._parsers[chain]

    def each(self, ask: Callable[..., np.ndarray], text: Utterances, *more: object) -> np.ndarray:
        """A row for each chain: what `ask(parser, text, *more)` gives."""
        parsers = [self.parser(chain) for chain in range(len(self._states))]
        if len(text.units) < _WORTH_THREADS:
            return np.array([ask(parser, text, *more) for parser in parsers])
        with ThreadPoolExecutor(available_cores()) as threads:
            return np.array(list(threads.map(lambda each: ask(each, text, *more), parsers)))


class Applier:
    """`states` are the chains to consult, best first; [None] is the grammar before learning.

    A line with a unit that `corpus` lacks is parsed with classes that also hold such units.
    """

    def __init__(
        self,
        grammar: Grammar,
        tables: Tables,
        corpus: Corpus,
        states: Sequence[ChainState | None],
    ) -> None:
        self._grammar, self._kind, self._states = grammar, corpus.cutting.kind, states
        self.tables = tables
        self._root = tables.symbols.index(grammar.start)
        self._segments = [tables.symbols.index(name) for name in grammar.segments]
        self._usual = _Readers(tables, states)
        self.known = frozenset(corpus.alphabet)

    def segment(self, corpus: Corpus) -> Segmented:
        """Cut where the best trees of most chains do. The best chain breaks a tie."""
        cuts, parsed = [np.zeros(0, int)], np.diff(corpus.offsets) == 0
        for readers, lines, utterances in self._groups(corpus):
            ballots = readers.each(Parser.cuts, utterances, self._segments)
            parsed[lines] = ballots[0, utterances.offsets[:-1]]
            positions = corpus.positions(lines)
            # Chains may cut on either side of a mark, so they vote on the text and not on units.
            votes = np.array([starts_of(corpus.text, positions[ballot]) for ballot in ballots])
            cuts.append(np.flatnonzero(2 * votes.sum(0) + votes[0] > len(votes)))
        starts = starts_of(corpus.text, np.concatenate(cuts))
        return Segmented(corpus.text.cut_at(starts), np.flatnonzero(~parsed))

    def boundaries(self, corpus: Corpus, samples: int = 100, seed: int = 0) -> list[list[float]]:
        """For each line, the probability of a cut in each gap between two units of the output."""
        if samples < 1:
            raise GramletError("the number of samples must be at least 1")
        shares = np.zeros(len(corpus.text.codes) + 1)
        for readers, lines, utterances in self._groups(corpus):
            found = readers.each(
                Parser.cut_probabilities, utterances, self._segments, samples, seed
            )
            np.maximum.at(shares, corpus.positions(lines), found.mean(0))
        return corpus.at_gaps(shares)

    def log_probabilities(self, corpus: Corpus) -> np.ndarray:
        """Per line, the log of the chains' mean probability: 0 if blank, -inf without a tree."""
        totals = np.where(np.diff(corpus.offsets) > 0, -math.inf, 0.0)
        for readers, lines, utterances in self._groups(corpus):
            found = readers.each(Parser.log_probabilities, utterances)
            totals[lines] = np.logaddexp.reduce(found) - math.log(len(found))
        return totals

    def parses(self, units: Sequence[str], count: int, seed: int | None = None) -> list[Parse]:
        """The best chain's best trees or, given a seed, trees drawn from it."""
        if count < 1:
            raise GramletError("the number of trees must be at least 1")
        if not 0 < len(units) <= LONGEST_STRING:
            return []
        readers = self._usual if self.known.issuperset(units) else self._widened
        numbers, parser = self._numbers(readers, units).tolist(), readers.parser(0)
        if seed is None:
            found = parser.best_trees(numbers, self._root, count)
        else:
            found = parser.sample_trees(numbers, self._root, count, seed)
        if readers is not self._usual:
            found = [(_respelled(tree, units), logarithm) for tree, logarithm in found]
        return list(map(Parse._make, found))

    def why_not(self, units: Sequence[str]) -> str:
        """The likely reason that a line has no tree."""
        if len(units) > LONGEST_STRING:
            return f"it has {len(units):,} units, and the limit is {LONGEST_STRING:,}"
        return Reasons(extend(self.tables, self._grammar, units, self._kind), self._root).why_not(
            units
        )

    def has_unseen(self, corpus: Corpus) -> np.ndarray:
        """Per line."""
        unseen = np.array([unit not in self.known for unit in corpus.alphabet], bool)
        return np.diff(np.append(0, np.cumsum(unseen[corpus.units]))[corpus.offsets]) > 0

    def _groups(self, corpus: Corpus) -> Iterator[tuple[_Readers, np.ndarray, Utterances]]:
        lengths, unseen = np.diff(corpus.offsets), self.has_unseen(corpus)
        for widened in (False, True):
            lines = np.flatnonzero(
                (unseen == widened) & (lengths > 0) & (lengths <= LONGEST_STRING)
            )
            if len(lines):
                readers = self._widened if widened else self._usual
                chosen, offsets = gather(corpus.offsets, lines)
                units = self._numbers(readers, corpus.alphabet)[corpus.units[chosen]]
                roots = np.full(len(lines), self._root, np.int32)
                yield readers, lines, Utterances(units, offsets, roots)

    def _numbers(self, readers: _Readers, units: Sequence[str]) -> np.ndarray:
        unseen = readers.numbers.get(_UNSEEN, 0)
        return np.array([readers.numbers.get(unit, unseen) for unit in units], np.int32)

    @cached_property
    def _widened(self) -> _Readers:
        grammar, kind = self._grammar, self._kind
        tables = extend(self.tables, grammar, [*class_units(grammar, kind), _UNSEEN], kind)
        return _Readers(tables, self._states)


def class_units(grammar: Grammar, kind: UnitKind) -> list[str]:
    """The units that the grammar's classes name, to include or to exclude."""
    listed = (part for part in class_operands(grammar) if not isinstance(part, NamedClass))
    return [unit for part in listed for unit in units_of(part, grammar, kind)]


def _respelled(tree: Tree, units: Sequence[str]) -> Tree:
    """`tree` with the text's own units in place of those that stood in for them."""
    growing, leaves = GrowingTree(), iter(units)
    for event, symbol in tree.events():
        if event == OPEN:
            growing.open()
        elif event == CLOSE:
            growing.close(symbol)
        else:
            growing.children.append(next(leaves))
    return growing.tree()
