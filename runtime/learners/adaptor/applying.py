"""Applies one frozen chain to new text. Nothing is counted, so no line affects another."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.binding import bind, extend
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar, NamedClass
from gramlet.runtime.ir.grounding import class_operands, kind_of, own_alphabet, units_of
from gramlet.runtime.ir.named_classes import StandIns
from gramlet.runtime.ir.resolution import resolve
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import KnownCuts, Tables, Utterances
from gramlet.runtime.ir.tree import CLOSE, OPEN, GrowingTree, Tree
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.learners.adaptor.coverage import Reasons
from gramlet.runtime.learners.adaptor.generation import Generator
from gramlet.runtime.learners.segmenter import lines_with_others

# Stands for every unit that neither the corpus nor the grammar names. No text can spell it, and no
# named class holds it.
_UNSEEN = "<? ?>"
_PART = 10_000  # units whose trees are held at a time


class Parse(NamedTuple):
    tree: Tree
    log_probability: float


@dataclass(eq=False)
class Applier:
    """A line with a unit that is not `known` is parsed with classes that also hold such units."""

    grammar: Grammar
    tables: Tables
    kind: UnitKind
    known: frozenset[str]
    state: ChainState | None = None  # without one, the grammar has learned nothing

    @classmethod
    def for_parsing(cls, grammar: Grammar, corpus: Corpus) -> Self:
        """A class holds the units that it lists. An open `any` also holds those of `corpus`."""
        kind = corpus.cutting.kind
        grammar = resolve(grammar.members[0], corpus.alphabet, corpus.units, corpus.offsets)
        alphabet = list(dict.fromkeys([*corpus.alphabet, *class_units(grammar, kind)]))
        return cls(grammar, bind(grammar, alphabet, kind), kind, frozenset(corpus.alphabet))

    @classmethod
    def for_generating(cls, grammar: Grammar) -> Self:
        """An open `any` holds a to z."""
        alphabet, kind = own_alphabet(grammar), kind_of(grammar)
        return cls(grammar, bind(grammar, alphabet, kind), kind, frozenset(alphabet))

    def shares(self, corpus: Corpus, symbols: Sequence[str] = (), trees: int = 0) -> np.ndarray:
        """Per code point, the probability that a segment starts there; 0 without a tree.

        `symbols` stand in for the grammar's segments. It is exact, unless some `trees` are drawn.
        """
        level = [self.tables.symbols.index(name) for name in symbols] or self._segments
        shares = np.zeros(len(corpus.text.codes) + 1)
        for parser, lines, utterances in self._groups(corpus):
            if trees:
                found = parser.cut_probabilities(utterances, level, trees)
            else:
                found = parser.cut_shares(utterances, level)
            # A mark has no width, so a cut on either side of it falls in the same place.
            np.maximum.at(shares, corpus.positions(lines), found * ~_at_end(corpus, lines))
        return shares[:-1]

    def log_probabilities(self, corpus: Corpus) -> np.ndarray:
        """Per line, of the trees that `corpus.gaps` allows: minus infinity without one, and 0 if
        the line is blank."""
        totals = np.where(np.diff(corpus.offsets) > 0, -math.inf, 0.0)
        for parser, lines, utterances in self._groups(corpus):
            totals[lines] = parser.log_probabilities(utterances)
        return totals

    def parses(self, units: Sequence[str], count: int, seed: int | None = None) -> list[Parse]:
        """The best trees or, given a seed, trees drawn at random."""
        if count < 1:
            raise GramletError("the number of trees must be at least 1")
        if not 0 < len(units) <= LONGEST_STRING:
            return []
        usual = self.known.issuperset(units)
        reader = self._usual if usual else self._widened
        numbers = reader.numbered(units).tolist()
        if seed is None:
            found = reader.parser.best_trees(numbers, self._root, count)
        else:
            found = reader.parser.sample_trees(numbers, self._root, count, seed)
        return [Parse(tree if usual else _respelled(tree, units), weight) for tree, weight in found]

    def best_parses(self, corpus: Corpus) -> Iterator[list[Parse]]:
        """As `parses(units, 1)` for each line, and far faster."""
        free = replace(corpus, gaps=None, gold=None)
        firsts = np.flatnonzero(np.diff(corpus.offsets[:-1] // _PART, prepend=-1)).tolist()
        for first, end in pairwise([*firsts, len(corpus)]):
            part = free.take(np.arange(first, end))
            found: list[list[Parse]] = [[] for _ in range(len(part))]
            for parser, lines, utterances in self._groups(part):
                for line, best in zip(lines.tolist(), parser.best_of_each(utterances), strict=True):
                    if best and parser is self._usual.parser:
                        found[line].append(Parse(*best))
                    elif best:
                        found[line].append(Parse(_respelled(best[0], part.line(line)), best[1]))
            yield from found

    def random_trees(self, count: int, seed: int, longest: int) -> Iterator[Tree]:
        generator = Generator(self.tables, self.state, seed)
        return (generator.tree(longest=longest) for _ in range(count))

    def written(self, tree: Tree) -> str:
        """As a line of a corpus: spaces stand between tokens, or else between segments."""
        units, grammar, kind = tree.units(), self.grammar, self.kind
        if kind == "characters":
            symbols = grammar.segments or ("Word",)
            top = tree.only(symbols) if tree.symbol not in symbols else Tree(tree.symbol, (tree,))
            position = 0
            for child in top.children:
                if isinstance(child, Tree):
                    units[position] = f" {units[position]}"
                    position += len(child.units())
                    units[position - 1] += " "
                else:
                    position += 1
        if grammar.edges and (units[0].strip(), units[-1].strip()) == grammar.edges:
            units = units[1:-1]
        return " ".join(("" if kind == "characters" else " ").join(units).split())

    def why_not(self, units: Sequence[str]) -> str:
        """The likely reason that a line has no tree."""
        if len(units) > LONGEST_STRING:
            return f"it has {len(units):,} units, and the limit is {LONGEST_STRING:,}"
        tables = extend(self.tables, self.grammar, units, self.kind)
        return Reasons(tables, self._root).why_not(units)

    def _groups(self, corpus: Corpus) -> Iterator[tuple[Parser, np.ndarray, Utterances]]:
        lengths, unseen = np.diff(corpus.offsets), lines_with_others(corpus, self.known)
        parsable = (lengths > 0) & (lengths <= LONGEST_STRING)
        for widened in (False, True):
            if len(lines := np.flatnonzero((unseen == widened) & parsable)):
                reader = self._widened if widened else self._usual
                chosen, offsets = gather(corpus.offsets, lines)
                units = reader.numbered(corpus.alphabet)[corpus.units[chosen]]
                roots = np.full(len(lines), self._root, np.int32)
                known = None
                if corpus.gaps is not None:
                    marks = reader.numbered(corpus.cutting.all_marks).tolist()
                    known = KnownCuts(corpus.gaps[chosen], self._segments, marks)
                yield reader.parser, lines, Utterances(units, offsets, roots, known)

    @cached_property
    def _segments(self) -> list[int]:
        return [self.tables.symbols.index(name) for name in self.grammar.segments]

    @cached_property
    def _root(self) -> int:
        return self.tables.symbols.index(self.grammar.start)

    @cached_property
    def _usual(self) -> "_Reader":
        return _Reader(self.tables, self.state)

    @cached_property
    def _widened(self) -> "_Reader":
        listed = class_units(self.grammar, self.kind)
        operands = class_operands(self.grammar)
        names = tuple(part.text for part in operands if isinstance(part, NamedClass))
        stand_ins = StandIns(names, {*self.tables.units, *listed})
        units = [*listed, *stand_ins.units, _UNSEEN]
        return _Reader(extend(self.tables, self.grammar, units, self.kind), self.state, stand_ins)


class _Reader:
    """A parser, and the numbers by which it knows units."""

    def __init__(
        self, tables: Tables, state: ChainState | None, stand_ins: StandIns | None = None
    ) -> None:
        self._stand_ins = stand_ins or StandIns((), ())
        self.parser = Parser(tables, state)
        self._numbers = {unit: number for number, unit in enumerate(tables.units)}

    def numbered(self, units: Sequence[str]) -> np.ndarray:
        known = (u if u in self._numbers else self._stand_ins.of(u) or _UNSEEN for u in units)
        return np.array([self._numbers.get(unit, 0) for unit in known], np.int32)


def _at_end(corpus: Corpus, lines: np.ndarray) -> np.ndarray:
    """Per unit, whether it is a closing mark: a cut before it would fall in the next line."""
    ends = np.repeat(corpus.text.offsets[lines + 1], np.diff(corpus.offsets)[lines])
    return corpus.positions(lines) == ends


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
