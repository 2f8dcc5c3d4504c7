"""A training set as the engine sees it, and the way from a chain's state to morphs."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from itertools import combinations, pairwise
from typing import Any, NamedTuple

import numpy as np

from gramlet.runtime.data.examples import Text
from gramlet.runtime.engine.chain import Chain, UnderivableError
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import FREE, REQUIRED, KnownCuts, Tables, Utterances, offsets_of
from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.sampling.trees import Trees
from gramlet.runtime.learners.ccg.signs.spelling import MARK
from gramlet.runtime.learners.ccg.signs.tables import SignTables
from gramlet.runtime.learners.ccg.training import Pair, Training
from gramlet.runtime.learners.ccg.weighing.weigher import Morph, Parse

_Analysis = tuple[Sequence[int], Sequence[int]]  # one word's items and starts


class Sample(NamedTuple):
    """An analysis of every word, without the seating."""

    items: np.ndarray  # the words' trees end to end: rules, and `~symbol` for each morph
    offsets: np.ndarray  # per word, into `items`
    starts: np.ndarray  # per morph, its first letter

    @property
    def leaves(self) -> np.ndarray:
        return ~self.items[self.items < 0]


class SignCorpus:
    """The pairs that the tables can derive, each once however often it occurs: meeting a word
    again tells nothing more about how words are built."""

    def __init__(
        self, training: Training, discount: float | None, concentration: float | None
    ) -> None:
        pairs = training.pairs
        marked = any(len(pair.cuts) <= len(pair.letters) for pair in pairs)
        numbers = [number for number, pair in enumerate(pairs) if pair.meaning.roots]
        words = [_marked(pairs[n]) if marked else pairs[n].letters for n in numbers]
        signs = SignTables(training.graph, words, [pairs[n].meaning.roots for n in numbers])
        fixed: dict[str, Any] = {"discount": discount, "concentration": concentration}
        fixed = {name: value for name, value in fixed.items() if value is not None}
        families = tuple(replace(family, **fixed) for family in signs.tables.families)
        self.tables = replace(signs.tables, families=families)
        self.family_names = signs.family_names
        self.sign_of = np.full(len(self.tables.symbols), -1, np.int32)
        self.sign_of[list(signs.leaves)] = list(signs.leaves.values())
        units = {unit: number for number, unit in enumerate(self.tables.units)}
        strings = [[units[unit] for unit in word] for word in words]
        spaced = {form for _, form in training.entries() if " " in form}
        walls = [_walls(pairs[number], spaced) for number in numbers]

        def utterances(chosen: Sequence[int]) -> Utterances:
            found = Utterances.of([strings[n] for n in chosen], [signs.roots[n] for n in chosen])
            return self._walled(found, [walls[n] for n in chosen], units[MARK] if marked else -1)

        kept = _derivable(self.tables, utterances(range(len(numbers))))
        self.pairs, self.utterances = [numbers[n] for n in kept], utterances(kept)
        self.known = [
            (sign, [units[letter] for letter in cut(form, "characters")])
            for sign, form in training.entries()
            if form
        ]
        self._locate_letters(units.get(MARK, -1), marked)

    def _walled(self, words: Utterances, walls: Sequence[Sequence[int]], mark: int) -> Utterances:
        """With a cut required before each of those letters, or before its mark."""
        if not any(walls):
            return words
        letters = np.flatnonzero(words.units != mark)
        firsts = np.searchsorted(letters, words.offsets).tolist()
        places = [first + place for first, own in zip(firsts, walls, strict=False) for place in own]
        gaps = np.full(len(words.units), FREE, np.int8)
        gaps[letters[places] - (mark >= 0)] = REQUIRED
        return replace(words, known=KnownCuts(gaps, np.flatnonzero(self.sign_of >= 0).tolist()))

    def _locate_letters(self, mark: int, marked: bool) -> None:
        is_letter = self.utterances.units != mark
        self.letters = self.utterances.units[is_letter]
        self._letters_before = offsets_of(is_letter)
        self.word_starts = self._letters_before[self.utterances.offsets]
        # The unit at which a morph that starts with each letter would start: its mark, if any.
        self._first_units = np.r_[np.flatnonzero(is_letter) - marked, len(is_letter)]
        self.may_start = ~is_letter[self._first_units[:-1]] if marked else is_letter
        known = self.utterances.known
        gaps = np.zeros(len(is_letter), np.int8) if known is None else known.gaps
        self.walls = np.flatnonzero(gaps[self._first_units[:-1]] == REQUIRED)

    def sample(self, chain: Chain) -> Sample:
        state = chain.state()
        offsets = state.item_offsets[: state.utterances + 1]
        items = state.items[: offsets[-1]].copy()
        items[items < 0] = ~state.node_symbol[~items[items < 0]]
        cuts = chain.cuts(np.flatnonzero(self.sign_of >= 0).tolist())
        return Sample(items, offsets, self._letters_before[:-1][cuts])

    def sample_of(self, parses: Sequence[Parse], other: Sample) -> Sample:
        """From a parse for each pair. A word without one is analysed as in `other`."""
        trees, analyses = Trees(self.tables, self.sign_of.tolist()), self._by_word(other)
        roots, firsts = self.utterances.roots.tolist(), self.word_starts.tolist()
        for word, pair in enumerate(self.pairs):
            if parse := [morph for morph in parses[pair] if morph.start < morph.end]:
                items = trees.items(roots[word], tuple(morph.key for morph in parse))
                analyses[word] = items, [firsts[word] + morph.start for morph in parse]
        return _joined(analyses)

    def state_of(self, sample: Sample, other: Sample, seed: int) -> ChainState:
        """With the analyses of `sample`, or of `other` where a morph cannot be spelled so."""
        try:
            return self._seated(sample, seed)
        except UnderivableError as error:
            morphs = sample.starts[error.utterances]
        analyses, others = self._by_word(sample), self._by_word(other)
        for word in np.searchsorted(self.word_starts, morphs, "right") - 1:
            analyses[word] = others[word]
        return self._seated(_joined(analyses), seed)

    def _by_word(self, sample: Sample) -> list[_Analysis]:
        items, starts = sample.items.tolist(), sample.starts.tolist()
        morphs = np.searchsorted(sample.starts, self.word_starts).tolist()
        spans = zip(pairwise(sample.offsets.tolist()), pairwise(morphs), strict=True)
        return [(items[slice(*tree)], starts[slice(*cuts)]) for tree, cuts in spans]

    def _seated(self, sample: Sample, seed: int) -> ChainState:
        """The engine seats the morphs as if they were utterances; the words take their tables."""
        offsets = self._first_units[np.r_[sample.starts, len(self.letters)]]
        morphs = Utterances(self.utterances.units, offsets, sample.leaves)
        state = Chain.start(self.tables, morphs, seed, init="incremental", relabel=False).state()
        words, count = len(self.utterances), len(morphs)
        renumbered = np.where(state.items < 0, state.items + count - words, state.items)
        items = sample.items.copy()
        items[items < 0] = renumbered[:count]
        return replace(
            state,
            utterances=words,
            node_symbol=np.r_[self.utterances.roots, state.node_symbol[count:]],
            item_offsets=np.r_[
                sample.offsets[:-1], state.item_offsets[count:] - count + len(items)
            ],
            items=np.r_[items, renumbered[count:]].astype(np.int32),
        )

    def ballots(self, chain: Chain) -> list[bytes]:
        """Per word, its analysis in a form that can be counted."""
        sample = self.sample(chain)
        signs = np.full(len(self.letters), -1, np.int32)
        signs[sample.starts] = self.sign_of[sample.leaves]
        packed = signs.tobytes()
        return [packed[start:end] for start, end in pairwise((4 * self.word_starts).tolist())]


def parse_of(ballot: bytes) -> Parse:
    signs = memoryview(ballot).cast("i").tolist()
    starts = [place for place, sign in enumerate(signs) if sign >= 0]
    return tuple(Morph(signs[start], start, end) for start, end in pairwise([*starts, len(signs)]))


def _joined(analyses: Sequence[_Analysis]) -> Sample:
    trees, cuts = zip(*analyses, strict=True)
    items = np.array([item for tree in trees for item in tree], np.int32)
    return Sample(items, offsets_of(map(len, trees)), np.array([n for word in cuts for n in word]))


def _walls(pair: Pair, spaced: Collection[str]) -> list[int]:
    """The engine's known cuts bind entries too, so those are left out that an entry may span."""
    text, ends = Text(pair.letters, pair.spaces), range(len(pair.letters) + 1)
    present = [form for form in spaced if form in text.form()]
    spans = (
        [(a, b) for a, b in combinations(ends, 2) if text.form(a, b) in present] if present else []
    )
    return [wall for wall in pair.walls if not any(a < wall < b for a, b in spans)]


def _marked(pair: Pair) -> list[str]:
    pieces = (pair.letters[start:end] for start, end in pairwise(pair.cuts))
    return [unit for piece in pieces for unit in (MARK, *piece)]


def _derivable(tables: Tables, utterances: Utterances) -> list[int]:
    failed: set[int] = set()
    try:
        if len(utterances):
            Chain.start(tables, utterances, 0)
    except UnderivableError as error:
        failed = set(error.utterances.tolist())
    return [number for number in range(len(utterances)) if number not in failed]
