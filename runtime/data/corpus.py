"""A corpus as compact arrays."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import chain, count, islice, pairwise

import numpy as np

from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation, code_points, gather
from gramlet.runtime.data.syllables import Syllabifier
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.tables import Utterances, offsets_of
from gramlet.runtime.ir.units import UnitKind, cut

# The number of a line of the input, and its words. Where there is no gold, all is one word.
Row = tuple[int, list[str]]

FREE, REQUIRED, FORBIDDEN = range(3)  # what is known of a cut in one gap

_BLOCK = 20_000  # rows held as Python objects at a time


@dataclass(frozen=True)
class Cutting:
    """How a grammar wants text cut into units."""

    kind: UnitKind = "characters"
    marks: tuple[str, ...] = ()
    edges: tuple[str, str] | None = None
    syllabifier: Syllabifier | None = None  # joins phones or letters into tokens

    @classmethod
    def of(cls, reading: Reading, grammar: Grammar | None = None) -> "Cutting":
        """For a `reading` whose choices have been made."""
        marks, edges = (grammar.marks, grammar.edges) if grammar else ((), None)
        return cls(reading.kind, marks, edges, Syllabifier.of(reading))

    @property
    def written(self) -> "Cutting":
        """The units as they stand in the text, before any are joined into syllables."""
        if self.syllabifier is None:
            return self
        return replace(self, kind=self.syllabifier.phones, syllabifier=None)

    @property
    def all_marks(self) -> tuple[str, ...]:
        return self.marks + (self.edges or ())

    def units(self, text: str) -> list[str]:
        if self.syllabifier:
            return encode("", [(0, [text])], replace(self, edges=None)).line(0)
        return cut(text, self.kind, self.marks)


@dataclass(frozen=True, eq=False)
class Corpus:
    """Lines of units, blank ones included, so that output can follow the input line for line."""

    name: str
    cutting: Cutting
    alphabet: tuple[str, ...]
    units: np.ndarray  # int32, all lines end to end, with their marks and edges
    offsets: np.ndarray  # line n is units[offsets[n] : offsets[n + 1]]
    numbers: np.ndarray  # per line: where it stands in the input
    gold: Gold | None = None  # for scores: a learner gets the corpus without it
    gaps: np.ndarray | None = None  # int8, per unit: the gap before it. None if all are FREE
    meanings: tuple[str, ...] | None = None  # per line: its logical form, as text
    tiers: tuple[tuple[str, ...], ...] | None = None  # per line: what else the input says of it

    def __len__(self) -> int:
        return len(self.numbers)

    def filled(self) -> np.ndarray:
        """The lines that are not blank."""
        return np.flatnonzero(np.diff(self.offsets))

    def line(self, line: int) -> list[str]:
        return [self.alphabet[unit] for unit in self.units[slice(*self.offsets[line : line + 2])]]

    def place(self, line: int) -> str:
        return f"{self.name}:{self.numbers[line]}"

    def take(self, lines: np.ndarray) -> "Corpus":
        """Some lines, in ascending order, with all that is known of them and only their units."""
        chosen, offsets = gather(self.offsets, lines)
        gold = None
        if self.gold and (kept := np.flatnonzero(np.isin(self.gold.lines, lines))).size:
            _, analyses = gather(self.text.offsets, self.gold.lines)
            starts = self.gold.starts[gather(analyses, kept)[0]]
            gold = Gold(np.searchsorted(lines, self.gold.lines[kept]), starts)
        present, firsts, units = np.unique(self.units[chosen], True, True)
        as_met = np.argsort(firsts)
        return replace(
            self,
            alphabet=tuple(self.alphabet[unit] for unit in present[as_met].tolist()),
            units=np.argsort(as_met).astype(np.int32)[units],
            offsets=offsets,
            numbers=self.numbers[lines],
            gold=gold,
            gaps=None if self.gaps is None else self.gaps[chosen],
            meanings=self.meanings and tuple(self.meanings[line] for line in lines.tolist()),
            tiers=self.tiers and tuple(self.tiers[line] for line in lines.tolist()),
        )

    def utterances(self, lines: np.ndarray, root: int) -> Utterances:
        """Some lines as the learner sees them: without gold."""
        chosen, offsets = gather(self.offsets, lines)
        return Utterances(self.units[chosen], offsets, np.full(len(lines), root, np.int32))

    def positions(self, lines: np.ndarray) -> np.ndarray:
        """For each unit of these lines, the code point of `text` before which a cut there falls."""
        return self._positions[:-1][gather(self.offsets, lines)[0]]

    def ends(self, lines: np.ndarray) -> np.ndarray:
        """As `positions`, for a cut after each unit."""
        return self._positions[1:][gather(self.offsets, lines)[0]]

    def at_gaps(self, values: np.ndarray) -> list[list[float]]:
        """From a value per code point of `text`, each line's values between two units."""
        gaps = np.setdiff1d(self._positions, self.text.offsets)
        chosen = values[gaps].tolist()
        return [chosen[a:b] for a, b in pairwise(np.searchsorted(gaps, self.text.offsets).tolist())]

    @cached_property
    def text(self) -> Segmentation:
        """What output shows: the lines without their marks, uncut."""
        spellings = offsets_of(map(len, self._visible))
        codes = code_points("".join(self._visible))
        pieces = np.array_split(self.units, len(self.units) // 1_000_000 + 1)
        spelled = np.concatenate([codes[gather(spellings, piece)[0]] for piece in pieces])
        offsets = self._positions[self.offsets].astype(np.int64)
        starts = np.zeros(len(spelled) + 1, bool)
        starts[offsets] = True
        return Segmentation(spelled, offsets, starts[:-1])

    @cached_property
    def _visible(self) -> list[str]:
        marks = set(self.cutting.all_marks)
        return ["" if unit in marks else unit for unit in self.alphabet]

    @cached_property
    def _positions(self) -> np.ndarray:
        widths = np.array([len(unit) for unit in self._visible], np.uint32)
        positions = np.zeros(len(self.units) + 1, np.uint32)
        np.cumsum(widths[self.units], out=positions[1:])
        return positions


def starts_of(text: Segmentation, cuts: np.ndarray) -> np.ndarray:
    """The `starts` of `text` once it is cut at these positions."""
    starts = np.zeros(len(text.starts) + 1, bool)  # a closing mark stands past the last code point
    starts[cuts] = True
    return starts[:-1] | text.starts


def encode(name: str, rows: Iterable[Row], cutting: Cutting) -> Corpus:
    """Cut rows into units, numbered as first met. The words of the rows become the gold."""
    if cutting.syllabifier:
        phones = encode(name, rows, cutting.written)
        syllables, units, offsets = cutting.syllabifier.joined(
            phones.alphabet, phones.units, phones.offsets, cutting.all_marks
        )
        if cutting.syllabifier.phones == "tokens":
            syllabifier = replace(cutting.syllabifier, syllables=syllables)
            cutting = replace(cutting, syllabifier=syllabifier)
        syllables = tuple(each.replace(" ", "") for each in syllables)
        return Corpus(name, cutting, syllables, units, offsets, phones.numbers, phones.gold)
    alphabet = _Numbering()
    rows = iter(rows)
    blocks = [_encode_block([], cutting, alphabet)]
    while block := list(islice(rows, _BLOCK)):
        blocks.append(_encode_block(block, cutting, alphabet))
    units, word_starts, lengths, numbers = map(np.concatenate, zip(*blocks, strict=True))
    offsets = np.append(0, np.cumsum(lengths))
    corpus = Corpus(name, cutting, tuple(alphabet), units, offsets, numbers)
    starts = starts_of(corpus.text, corpus._positions[:-1][word_starts])
    return replace(corpus, gold=Gold.of(corpus.text.cut_at(starts)))


class _Numbering(dict[str, int]):
    def __missing__(self, key: str) -> int:
        self[key] = len(self)
        return self[key]


def _encode_block(rows: Sequence[Row], cutting: Cutting, alphabet: _Numbering) -> list[np.ndarray]:
    """Each distinct word is cut once."""
    words = list(chain.from_iterable(words for _, words in rows))
    distinct = dict(zip(dict.fromkeys(words), count()))
    spellings = [cutting.units(word) for word in distinct]
    spelled = np.fromiter(map(alphabet.__getitem__, chain.from_iterable(spellings)), np.int32)
    chosen, word_offsets = gather(
        offsets_of(map(len, spellings)), np.fromiter(map(distinct.__getitem__, words), np.int64)
    )
    units = spelled[chosen]
    word_starts = np.zeros(len(units) + 1, bool)
    word_starts[word_offsets] = True
    word_starts = word_starts[:-1]
    offsets = word_offsets[offsets_of(len(words) for _, words in rows)]
    lengths = np.diff(offsets)
    if cutting.edges:
        filled = np.flatnonzero(lengths)
        places = np.column_stack([offsets[filled], offsets[filled + 1]]).ravel()
        edges = np.tile([alphabet[edge] for edge in cutting.edges], len(filled))
        units, word_starts = np.insert(units, places, edges), np.insert(word_starts, places, False)
        lengths[filled] += 2
    return [units, word_starts, lengths, np.array([number for number, _ in rows], np.int32)]
