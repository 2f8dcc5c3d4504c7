"""The readings of one word: those that it had in training, and those that its morphs allow.

A constant's weight depends on its neighbours, which no cell of a chart knows. But a gloss is a
chain, so the runs of affixes are searched from both ends of the word, and words share the search.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from heapq import heappop, heappush
from itertools import count
from operator import itemgetter
from typing import NamedTuple

from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.allomorphs import LEFT, RIGHT, Allomorphs, Use
from gramlet.runtime.learners.ccg.meanings import TOP, Meanings, Path
from gramlet.runtime.learners.ccg.new_forms import UNKNOWN
from gramlet.runtime.learners.glossing.stems import KNOWN, Stem, Stems
from gramlet.runtime.learners.glossing.words import (
    PREFIX,
    STEM,
    SUFFIX,
    Analysis,
    Chain,
    parts_of,
    side_of,
)

_HOSTS = {PREFIX: RIGHT, STEM: None, SUFFIX: LEFT}
_BEAM, _KEPT = 6, 10  # runs of affixes for one text, and readings for one word
_FAINT_RUN, _FAINT = 1e-3, 1e-4  # of the best, under which a run, and a reading, is dropped
_FAMILIAR = 3  # a word that was seen so often has shown its readings
_UNLIKELY = 1e-4  # about the most that a guessed stem weighs
_SOUNDS = 0.5  # neighbouring morphs tell of each other, and would count twice
_SHORTEST_SECOND = 3  # letters in the second stem of a compound
_ANY_SUFFIX = f"-{UNKNOWN}"
_TINY = 1e-300
_CACHED = 100_000

_Items = Sequence[tuple[str, float]]  # for one form: each constant, and the form's share of it


class Candidate(NamedTuple):
    analysis: Analysis
    stem: str  # its kind
    prior: float  # among the word's readings, before its neighbours have a say
    times: int = 0  # that the word had it
    factors: tuple[float, ...] = (1.0,) * 4  # for its affixes, stem, forms and sounds


class Settings(NamedTuple):
    """What the inventory says of the model, and what the corpus says of its letters."""

    order: int
    neighbours: float
    sounds: Mapping[str, Collection[str]]  # by side
    unknown: bool
    vowels: Collection[str]


class _Run(NamedTuple):
    """Affixes side by side, from the word's edge inwards."""

    weight: float
    forms: tuple[str, ...]
    chain: Chain
    path: Path
    shares: float  # the part of `weight` that is for the forms


_EDGE = _Run(1.0, (), (), (TOP,), 1.0)
_Split = tuple[list[_Run], str, list[_Run]]  # a stem's letters, between the runs that may be there


class _Shortlist:
    """The heaviest ways to put affixes round a stem."""

    def __init__(self, size: int) -> None:
        self.heap: list[tuple[float, int, tuple[_Run, Stem, _Run]]] = []
        self.least = -1.0  # what a newcomer must beat
        self._size, self._order = size, count(0, -1)

    def offer(self, befores: Sequence[_Run], stem: Stem, afters: Sequence[_Run]) -> None:
        """The runs come heaviest first."""
        for before in befores:
            for after in afters:
                weight = before.weight * stem.prior * stem.share * after.weight
                if weight <= self.least:
                    break
                heappush(self.heap, (weight, next(self._order), (before, stem, after)))
                self.least = max(self.least, weight * _FAINT)
                if len(self.heap) > self._size:
                    self.least = max(self.least, heappop(self.heap)[0])

    def __iter__(self) -> Iterator[tuple[_Run, Stem, _Run]]:
        return (parts for weight, _, parts in self.heap if weight >= self.least)


class WordReader:
    """P(reading) = P(affixes) P(stem | affixes beside it) P(forms | constants, sounds).

    It counts each distinct word once, as new words are like rare ones. `edits` has, by form and
    constant, the factor by which a user changed an item's weight: 0 if it was deleted.
    """

    def __init__(
        self,
        counts: Mapping[Analysis, int],
        settings: Settings,
        edits: Mapping[tuple[str, str], float] | None = None,
    ) -> None:
        self._settings, self._edits = settings, edits or {}
        self.seen: dict[str, dict[Analysis, int]] = {}
        for analysis, times in counts.items():
            self.seen.setdefault("".join(analysis.forms), {})[analysis] = times
        cached = lru_cache(_CACHED)
        self._use: Callable[[str, str], Use] = cached(self._find_use)
        self._allomorphs = Allomorphs((list(map(self._use, *a)) for a in counts), settings.vowels)
        self._step: Callable[..., float] = cached(self._find_step)
        self._runs: Callable[[str, str], list[_Run]] = cached(self._find_runs)
        self._affixes: Callable[[Chain, Chain], float] = cached(self._affix_probability)
        items = self._index(counts)
        stems = ((form, *item) for form, own in items.pop(STEM).items() for item in own)
        self.stems, self._items = Stems(list(counts), stems), items
        self._known = {UNKNOWN, *(constant for each in counts for constant in each.chain)}
        compounds = list(filter(None, map(self._as_compound, counts)))
        chains = [each.chain for each in counts] + compounds
        self._meanings = Meanings.of((_skeleton(*parts_of(c)[::2]) for c in chains), settings.order)
        if compounds:
            self._add_second_stems()
        self._longest = {side: max(map(len, own), default=0) for side, own in items.items()}

    def _index(self, analyses: Collection[Analysis]) -> dict[str, dict[str, _Items]]:
        items = dict.fromkeys(item for each in analyses for item in zip(*each, strict=True))
        found: dict[str, dict] = {side: defaultdict(list) for side in _HOSTS}
        for (form, constant), edit in (dict.fromkeys(items, 1.0) | dict(self._edits)).items():
            if edit:
                share = self._allomorphs.share(constant, form) * edit
                found[side_of(constant)][form].append((constant, share))
        return {
            side: {
                form: sorted(own, key=itemgetter(1), reverse=True) for form, own in forms.items()
            }
            for side, forms in found.items()
        }

    def _as_compound(self, analysis: Analysis) -> Chain:
        """Its chain with `-?` for each suffix that is also a stem. Empty if none is."""
        chain, known = analysis.chain, self.stems.known
        seconds = {
            f"-{stem.constant}"
            for form in analysis.forms[1:]
            for stem in known.get(form, ())
            if len(form) >= _SHORTEST_SECOND
        }
        if seconds.isdisjoint(chain):
            return ()
        return tuple(_ANY_SUFFIX if constant in seconds else constant for constant in chain)

    def _add_second_stems(self) -> None:
        suffixes = self._items[SUFFIX]
        for form, stems in self.stems.known.items():
            new = [(f"-{each.constant}", each.prior * each.share) for each in stems]
            new = [item for item in new if item[0] not in self._known]
            if new and len(form) >= _SHORTEST_SECOND:
                suffixes[form] = sorted([*suffixes.get(form, ()), *new], key=lambda i: -i[1])

    def _find_step(self, constant: str, arguments: int, path: Path) -> float:
        return self._meanings.step(self._or_any(constant), arguments, path)

    def _or_any(self, constant: str) -> str:
        return constant if constant in self._known or constant[0] != "-" else _ANY_SUFFIX

    def readings(self, word: str, cuts: Sequence[str] = ()) -> list[Candidate]:
        """Likeliest first. With `cuts`, only those that have these morphs."""
        seen = {
            analysis: times
            for analysis, times in self.seen.get(word, {}).items()
            if (not cuts or analysis.forms == cuts) and self._edit(analysis)
        }
        total = sum(seen.values())
        built = [] if total >= _FAMILIAR else self._built(word, cuts, not seen)
        found = {each.analysis.chain: each for each in built}  # the best cuts for each gloss
        whole = sum(each.prior for each in found.values()) * (1 + total)
        weights = {chain: each.prior / whole for chain, each in found.items()}
        for analysis, times in sorted(seen.items(), key=itemgetter(1)):
            chain = analysis.chain
            weights[chain] = weights.get(chain, 0.0) + times * self._edit(analysis)
            earlier = found[chain].times if chain in found else 0
            found[chain] = Candidate(analysis, KNOWN, 0.0, earlier + times)
        whole = sum(weights.values())
        kept = [
            Candidate(analysis, stem, weight / whole, times, factors)
            for (analysis, stem, _, times, factors), weight in zip(
                found.values(), weights.values(), strict=True
            )
            if weight > whole * _FAINT or times
        ]
        return sorted(kept, key=itemgetter(2), reverse=True)

    def _built(self, word: str, cuts: Sequence[str], is_new: bool) -> list[Candidate]:
        """Lightest first. A rough weight picks a few, and the whole model then weighs those."""
        splits = self._given_splits(cuts) if cuts else self._splits(word)
        shortlist, known = _Shortlist(_KEPT if is_new else _KEPT // 2), self.stems.known
        for befores, form, afters in splits:
            for stem in known.get(form, ()):
                shortlist.offer(befores, stem, afters)
        for befores, form, afters in splits if is_new and self._settings.unknown else ():
            if befores[0].weight * afters[0].weight * _UNLIKELY > shortlist.least:
                for guess in self.stems.guesses(form):
                    if (form, guess.constant) not in self._edits:
                        shortlist.offer(befores[:2], guess, afters[:2])
        return sorted((self._candidate(*parts) for parts in shortlist), key=itemgetter(2))

    def _candidate(self, before: _Run, stem: Stem, after: _Run) -> Candidate:
        forms = (*before.forms, stem.form, *after.forms[::-1])
        chain = (*before.chain, stem.constant, *after.chain[::-1])
        own = stem.prior * stem.share
        if self._settings.order:
            own *= self.stems.fit(stem, before.chain, after.chain[-1:])
        sounds = self._allomorphs.fit(list(map(self._use, forms, chain))) ** _SOUNDS
        affixes, shares = self._affixes(before.chain, after.chain), before.shares * after.shares
        factors = affixes or _TINY, own or _TINY, shares or _TINY, sounds or _TINY
        return Candidate(Analysis(forms, chain), stem.kind, math.prod(factors) or _TINY, 0, factors)

    def _splits(self, word: str) -> list[_Split]:
        runs = self._runs
        starts = [(n, own) for n in range(len(word)) if (own := runs(PREFIX, word[:n]))]
        ends = [(n, own) for n in range(len(word), 0, -1) if (own := runs(SUFFIX, word[n:]))]
        return [(a, word[start:end], z) for start, a in starts for end, z in ends if end > start]

    def _given_splits(self, forms: Sequence[str]) -> list[_Split]:
        """Where the morphs are given, an affix too may be unknown."""
        runs = {PREFIX: [[_EDGE]], SUFFIX: [[_EDGE]]}
        for side, unknown, inwards in (PREFIX, "?-", forms), (SUFFIX, _ANY_SUFFIX, forms[::-1]):
            for form in inwards[:-1]:
                new = unknown, _FAINT * self.stems.spelling.probability(form)
                items = self._items[side].get(form) or [new]
                runs[side].append(self._extended([(runs[side][-1], form, items)]))
        return list(zip(runs[PREFIX], forms, reversed(runs[SUFFIX]), strict=True))

    def _find_runs(self, side: str, text: str) -> list[_Run]:
        """The likeliest runs of affixes that spell `text`. No two zero morphs stand together."""
        items, ways = self._items[side], []
        for n in range(1, min(len(text), self._longest[side]) + 1):
            form, rest = (text[:n], text[n:]) if side == SUFFIX else (text[-n:], text[:-n])
            if form in items and (outer := self._runs(side, rest)):
                ways.append((outer, form, items[form]))
        runs = self._extended(ways) if text else [_EDGE]
        if runs and "" in items:
            runs = sorted([*runs, *self._extended([(runs[:2], "", items[""])])], reverse=True)
        return runs[:_BEAM]

    def _extended(self, ways: Sequence[tuple[Sequence[_Run], str, _Items]]) -> list[_Run]:
        """The best that come of adding one affix on the inside of a run."""
        step, depth = self._step, max(self._settings.order - 1, 0)
        found, least = [], 0.0
        for runs, form, items in ways:
            for run in runs:
                for constant, share in items:
                    if run.weight * share < least:
                        break
                    weight = run.weight * share * step(constant, 1, run.path)
                    if weight >= least:
                        found.append((weight, run, form, constant, share))
                        least = max(least, weight * _FAINT_RUN)
        found.sort(key=itemgetter(0), reverse=True)
        return [
            _Run(
                weight,
                (*run.forms, form),
                (*run.chain, constant),
                ((self._or_any(constant), 0), *run.path[:depth]),
                run.shares * share,
            )
            for weight, run, form, constant, share in found[:_BEAM]
            if weight >= least
        ]

    def _affix_probability(self, before: Chain, after: Chain) -> float:
        """`after` runs from the end of the word inwards, as a meaning does."""
        probability, depth = 1.0, max(self._settings.order - 1, 0)
        path: Path = (TOP,)
        for constant in (*after, *before):
            probability *= self._step(constant, 1, path)
            path = ((self._or_any(constant), 0), *path[:depth])
        return probability * self._step(UNKNOWN, 0, path)

    def _find_use(self, form: str, constant: str) -> Use:
        side = side_of(constant)
        return Use(constant, form, _HOSTS[side], self._settings.sounds[side])

    def _edit(self, analysis: Analysis) -> float:
        if not self._edits:
            return 1.0
        return math.prod(self._edits.get(item, 1.0) for item in zip(*analysis, strict=True))


@lru_cache(_CACHED)
def _skeleton(before: Chain, after: Chain) -> Term:
    """A word's meaning with any stem."""
    affixes = (*before[::-1], *after)
    return reduce(lambda inner, affix: Term(affix, (inner,)), affixes, Term(UNKNOWN))
