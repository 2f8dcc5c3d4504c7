"""The adaptor grammar sampler as a learner of lexicons. Each word takes its commonest analysis."""

import hashlib
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from itertools import pairwise
from typing import Any, ClassVar, NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import starts_of
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.ir.categories import Functor, parse_category
from gramlet.runtime.ir.storage import tables_to_arrays
from gramlet.runtime.ir.tables import offsets_of
from gramlet.runtime.learners.ccg.learner import LexiconLearner
from gramlet.runtime.learners.ccg.model import LexiconModel
from gramlet.runtime.learners.ccg.ranking import RankedModel
from gramlet.runtime.learners.ccg.sampling.corpus import SignCorpus, parse_of
from gramlet.runtime.learners.ccg.sampling.shifts import shifted
from gramlet.runtime.learners.ccg.sampling.start import first_parses
from gramlet.runtime.learners.ccg.training import Findings
from gramlet.runtime.learners.ccg.weighing.weigher import Parse
from gramlet.runtime.learners.chains import SAMPLER_DEFAULTS, state_arrays, state_from, sweep_of
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Health, Stop

_SHIFTS_AT = (0.3, 0.5, 0.7)  # of the settling sweeps: the rest lets the chain settle again
_SETTLING = 30  # sweeps, or the burn-in if that is shorter

Ballots = Counter[tuple[int, bytes]]  # how often each word had each analysis


class _State(NamedTuple):
    chain: Chain
    seed: int
    ballots: Ballots  # of the kept sweeps


class SignSampler(LexiconLearner[_State]):
    name, title = "sampler", "the CCG sampler"
    defaults: ClassVar = {
        **LexiconLearner.defaults,
        **SAMPLER_DEFAULTS,
        "sweeps": 60,
        "init": "belief",
    }
    extends_afresh = True

    def derives_any(self) -> bool:
        return any(word.meaning.roots for word in self.training.pairs) and bool(self._words.pairs)

    def warm_up(self) -> None:
        _ = self._words, self._start, self._letters

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256(repr(self._shifts).encode())
        for array in tables_to_arrays(self._words.tables).values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def adaptors(self, chain: int) -> list[str]:
        return self._words.family_names

    def init(self, chain: int, stop: Stop) -> _State:
        words, seed = self._words, self.schedule.chain_seed(chain)
        init: Any = "batch" if self.options.init == "belief" else self.options.init
        relabel = bool(self.options.relabel)
        begun = Chain.start(
            words.tables, words.utterances, seed, init=init, relabel=relabel, stop=stop
        )
        if self._start:
            drawn = words.sample(begun)
            begun = self._chain(words.state_of(words.sample_of(self._start, drawn), drawn, seed))
        return _State(begun, seed, Counter())

    def step(self, state: _State, sweep: int, stop: Stop) -> tuple[_State, Health]:
        if sweep - 1 in self._shifts:
            state = state._replace(chain=self._shift(state.chain, state.seed ^ (sweep - 1), stop))
        health = sweep_of(state.chain, self.schedule.temperature(sweep), stop)
        if self.schedule.keeps(sweep):
            state.ballots.update(enumerate(self._words.ballots(state.chain)))
        return state, health

    def starts(self, state: _State) -> np.ndarray:
        positions, letters = self._letters
        is_start = np.zeros(len(self._words.letters), bool)
        is_start[self._words.sample(state.chain).starts] = True
        return starts_of(self.corpus.text, positions[is_start[letters]])

    def store(self, state: _State) -> Arrays:
        tally = [(word, count) for (word, _), count in state.ballots.items()]
        return {
            **state_arrays(state.chain.state()),
            "ballot_counts": np.array(tally, np.int64).reshape(-1, 2),
            "ballots": np.frombuffer(b"".join(ballot for _, ballot in state.ballots), np.int32),
        }

    def restore(self, chain: int, stored: Arrays) -> _State:
        seed = self.schedule.chain_seed(chain)
        return _State(self._chain(state_from(stored)), seed, self._ballots(stored))

    def findings(self, states: Sequence[Arrays]) -> Findings:
        """A run that was stopped in its burn-in has only its last analyses."""
        ballots = sum(map(self._ballots, states), Counter[tuple[int, bytes]]())
        for stored in () if ballots else states:
            ballots.update(enumerate(self._words.ballots(self._chain(state_from(stored)))))
        winners = dict(ballot for ballot, _ in reversed(ballots.most_common()))
        parses: list[Parse] = [()] * len(self.training.pairs)
        for word, pair in enumerate(self._words.pairs):
            parses[pair] = self.training.with_silent(pair, parse_of(winners[word]))
        return Findings(self.training.counted(parses), parses)

    @classmethod
    def finish(cls, run: Run) -> LexiconModel:
        return RankedModel(run)

    def _chain(self, state: Any) -> Chain:
        words = self._words
        constrained = words.utterances if words.utterances.known else None
        return Chain.restore(words.tables, state, constrained, relabel=bool(self.options.relabel))

    def _ballots(self, stored: Arrays) -> Ballots:
        if stored["sweeps"] <= self.schedule.burn_in:  # an extension may have moved it
            return Counter()
        words, counts = stored["ballot_counts"].T
        ends = 4 * offsets_of(np.diff(self._words.word_starts)[words])
        packed = stored["ballots"].tobytes()
        ballots = (packed[start:end] for start, end in pairwise(ends.tolist()))
        return Counter(
            dict(zip(zip(words.tolist(), ballots, strict=True), counts.tolist(), strict=True))
        )

    def _shift(self, chain: Chain, seed: int, stop: Stop) -> Chain:
        words, before = self._words, self._words.sample(chain)
        functors = [
            isinstance(parse_category(label[0]), Functor) for label in self.training.graph.labels
        ]
        after = shifted(words, before, np.array([*functors, False])[words.sign_of], stop)
        if stop():  # half a search would make the result depend on when it was stopped
            raise InterruptedError
        if not after:
            return chain
        state = words.state_of(after, before, seed)
        return self._chain(
            replace(state, discounts=chain.discounts, concentrations=chain.concentrations)
        )

    @cached_property
    def _shifts(self) -> list[int]:
        """The sweeps after which boundaries are shifted."""
        settling = min(self.schedule.burn_in, _SETTLING)
        return sorted({math.ceil(share * settling) for share in _SHIFTS_AT} - {0})

    @cached_property
    def _words(self) -> SignCorpus:
        return SignCorpus(self.training, self.options.discount, self.options.concentration)

    @cached_property
    def _start(self) -> list[Parse]:
        return first_parses(self.training) if self.options.init == "belief" else []

    @cached_property
    def _letters(self) -> tuple[np.ndarray, np.ndarray]:
        """For each letter of the lines that are sampled: its place in the corpus's text, and
        among the letters of the distinct words."""
        sampled = np.full(len(self.training.pairs), -1)
        sampled[self._words.pairs] = np.arange(len(self._words.pairs))
        words = sampled[self.training.order]
        letters = np.arange(len(self._words.letters))
        return (
            self.corpus.positions(np.flatnonzero(words >= 0)),
            letters[gather(self._words.word_starts, words[words >= 0])[0]],
        )
