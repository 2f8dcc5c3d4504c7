"""Applies frozen chains to new text. Nothing is counted, so no line affects another."""

import math
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from typing import NamedTuple

import numpy as np

from gramlet.runtime.corpora.corpus import Corpus, starts_of
from gramlet.runtime.corpora.segmentation import Segmentation, gather
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.tables.binding import extend
from gramlet.runtime.tables.grammar import Grammar, Text, UnitClass
from gramlet.runtime.tables.state import ChainState
from gramlet.runtime.tables.tables import Tables, Utterances
from gramlet.runtime.tables.tree import Tree
from gramlet.runtime.tables.units import cut
from gramlet.runtime.training.driver import available_cores

# Stands for every unit that neither the corpus nor the grammar names. No text can spell it.
_UNSEEN = "<unseen unit>"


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

    def each(self, ask: Callable[[Parser], np.ndarray], size: int) -> np.ndarray:
        parsers = [self.parser(chain) for chain in range(len(self._states))]
        if size < 2000:
            return np.array([ask(parser) for parser in parsers])
        with ThreadPoolExecutor(available_cores()) as threads:
            return np.array(list(threads.map(ask, parsers)))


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
        self._root = tables.symbols.index(grammar.start)
        self._segments = [tables.symbols.index(name) for name in grammar.segments]
        self._usual = _Readers(tables, states)
        self.known = frozenset(corpus.alphabet)

    def segment(self, corpus: Corpus) -> Segmented:
        """Cut where the best trees of most chains do. The best chain breaks a tie."""
        cuts, parsed = [np.zeros(0, int)], np.diff(corpus.offsets) == 0
        for readers, lines, utterances in self._groups(corpus):
            ballots = readers.each(
                lambda parser: parser.cuts(utterances, self._segments),  # noqa: B023
                len(utterances.units),
            )
            parsed[lines] = ballots[0, utterances.offsets[:-1]]
            positions = corpus.positions(lines)
            # Chains may cut on either side of a mark, so they vote on the text and not on units.
            votes = np.array([starts_of(corpus.text, positions[ballot]) for ballot in ballots])
            cuts.append(np.flatnonzero(2 * votes.sum(0) + votes[0] > len(votes)))
        starts = starts_of(corpus.text, np.concatenate(cuts))
        return Segmented(corpus.text.cut_at(starts), np.flatnonzero(~parsed))

    def boundaries(self, corpus: Corpus, samples: int = 100, seed: int = 0) -> list[list[float]]:
        """For each line, the probability of a cut in each gap between two units of the output."""
        shares = np.zeros(len(corpus.text.codes) + 1)
        for readers, lines, utterances in self._groups(corpus):
            found = readers.each(
                lambda parser: parser.cut_probabilities(utterances, self._segments, samples, seed),  # noqa: B023
                len(utterances.units),
            )
            np.maximum.at(shares, corpus.positions(lines), found.mean(0))
        return corpus.at_gaps(shares)

    def log_probabilities(self, corpus: Corpus) -> np.ndarray:
        """Per line, the log of the chains' mean probability: 0 if blank, -inf without a tree."""
        totals = np.where(np.diff(corpus.offsets) > 0, -math.inf, 0.0)
        for readers, lines, utterances in self._groups(corpus):
            found = readers.each(
                lambda parser: parser.log_probabilities(utterances),  # noqa: B023
                len(utterances.units),
            )
            totals[lines] = np.logaddexp.reduce(found) - math.log(len(found))
        return totals

    def parses(self, units: Sequence[str], count: int, seed: int | None = None) -> list[Parse]:
        """The best chain's best trees or, given a seed, trees drawn from it."""
        if not 0 < len(units) <= LONGEST_STRING:
            return []
        readers = self._usual if self.known.issuperset(units) else self._widened
        numbers, parser = self._numbers(readers, units).tolist(), readers.parser(0)
        if seed is None:
            found = parser.best_trees(numbers, self._root, count)
        else:
            found = parser.sample_trees(numbers, self._root, count, seed)
        return [Parse(_respelled(tree, units), logarithm) for tree, logarithm in found]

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
        named = {unit for each in self._grammar.classes.values() for unit in self._members(each)}
        new = [*sorted(named - self._usual.numbers.keys()), _UNSEEN]
        return _Readers(extend(self._usual.tables, self._grammar, new, self._kind), self._states)

    def _members(self, unit_class: UnitClass) -> Iterator[str]:
        for member in unit_class.members or ():
            yield from cut(member.text, self._kind) if isinstance(member, Text) else [member.text]
        for excluded in unit_class.excluded:
            yield from self._members(excluded)


def _respelled(tree: Tree, units: Sequence[str]) -> Tree:
    """`tree` with the text's own units in place of those that stood in for them."""
    if tree.units() == list(units):
        return tree
    leaves = iter(units)
    open_nodes: list[tuple[Tree, list[Tree | str]]] = [(tree, [])]
    while True:
        node, children = open_nodes[-1]
        if len(children) < len(node.children):
            child = node.children[len(children)]
            if isinstance(child, Tree):
                open_nodes.append((child, []))
            else:
                children.append(next(leaves))
            continue
        open_nodes.pop()
        if not open_nodes:
            return Tree(node.symbol, tuple(children))
        open_nodes[-1][1].append(Tree(node.symbol, tuple(children)))
