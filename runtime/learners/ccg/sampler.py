"""The adaptor grammar sampler as a learner of lexicons: chains, then a vote for each word."""

import math
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from dataclasses import dataclass, field, replace

import numpy as np

from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.ir.categories import Functor
from gramlet.runtime.learners.ccg.lexicons.lexicon import category_of
from gramlet.runtime.learners.ccg.sampling.corpus import SignCorpus, parse_of
from gramlet.runtime.learners.ccg.sampling.shifts import shifted
from gramlet.runtime.learners.ccg.task import Outcome, Task, Watchers
from gramlet.runtime.learners.ccg.weighing.weigher import Parse
from gramlet.runtime.runs.driver import available_cores
from gramlet.runtime.runs.job import Sweep
from gramlet.runtime.runs.settings import Settings

SHIFTS_AT = (0.3, 0.5, 0.7)  # of the burn-in: what is left of it lets the chain settle again
_FIRST_SHIFT = 9  # the latest sweep for it, so that a long run is good even if it is stopped early
_SCORED_SWEEPS = 20  # at most, in a chain's trace


@dataclass
class _Record:
    """What one chain has done so far."""

    chain: int
    sweeps: list[Sweep] = field(default_factory=list)
    votes: Counter[tuple[int, bytes]] = field(default_factory=Counter)
    last: list[bytes] = field(default_factory=list)


class Sampling:
    """Chains over `corpus`. They begin with the parses of `start`, where it has any."""

    def __init__(
        self,
        task: Task,
        corpus: SignCorpus,
        settings: Settings,
        start: list[Parse],
        watchers: Watchers,
    ) -> None:
        self._task, self._corpus, self._settings = task, corpus, settings
        self._start, self._watchers = start, watchers
        functors = [isinstance(category_of(label[0]), Functor) for label in task.graph.labels]
        self._is_affix = np.array([*functors, False])[corpus.sign_of]
        self._stop, self._one_observer = threading.Event(), threading.Lock()

    def run(self, jobs: int | None = None) -> Outcome:
        numbers = range(1, self._settings.chains + 1) if self._corpus.problems else ()
        with ThreadPoolExecutor(jobs or available_cores()) as threads:
            futures = [threads.submit(self._run_chain, number) for number in numbers]
            try:
                with suppress(KeyboardInterrupt):
                    wait(futures, return_when="FIRST_EXCEPTION")
            finally:
                self._stop.set()
        records = [record for future in futures if (record := future.result()).last]
        parses = self._parses(_winners(records))
        sweeps = [sweep for record in records for sweep in record.sweeps]
        return Outcome(
            self._task.counted(parses),
            parses,
            [_row(sweep, self._corpus.family_names) for sweep in sweeps],
            finished=len(sweeps) == len(numbers) * self._settings.sweeps,
            chains={record.chain: self._parses(record.last) for record in records},
        )

    def _run_chain(self, number: int) -> _Record:
        corpus, settings, record = self._corpus, self._settings, _Record(number)
        if number > 1 and self._stop.is_set():
            return record
        seed = settings.chain_seed(number)
        chain = self._first_chain(seed)
        shifts = {math.ceil(share * settings.burn_in) for share in SHIFTS_AT}
        shifts.add(min(*shifts, _FIRST_SHIFT))
        for sweep in range(1, settings.sweeps + 1):
            if self._stop.is_set() or not (made := self._sweep(chain, number, sweep)):
                break
            record.sweeps.append(made)
            if settings.keeps(sweep):
                record.votes.update(enumerate(corpus.ballots(chain)))
            self._tell(made)
            if sweep in shifts:
                chain = self._shift(chain, seed ^ sweep)
        record.last = corpus.ballots(chain)
        return record

    def _first_chain(self, seed: int) -> Chain:
        corpus, init, relabel = self._corpus, self._settings.init, self._settings.relabel
        chain = Chain.start(corpus.tables, corpus.utterances, seed, init=init, relabel=relabel)
        if not self._start:
            return chain
        drawn = corpus.sample(chain)
        state = corpus.state_of(corpus.sample_of(self._start, drawn), drawn, seed)
        return Chain.restore(corpus.tables, state, relabel=relabel)

    def _sweep(self, chain: Chain, number: int, sweep: int) -> Sweep | None:
        temperature, score = self._settings.temperature(sweep), self._watchers.score
        if not (statistics := chain.sweep(temperature, self._stop.is_set)):
            return None
        parameters = chain.discounts.tolist(), chain.concentrations.tolist()
        scores = {}
        if score and sweep % max(self._settings.sweeps // _SCORED_SWEEPS, 10) == 0:
            scores = score(self._parses(self._corpus.ballots(chain)))
        return Sweep(number, sweep, *statistics, temperature, *parameters, scores)

    def _shift(self, chain: Chain, seed: int) -> Chain:
        corpus = self._corpus
        before = corpus.sample(chain)
        if not (after := shifted(corpus, before, self._is_affix, self._stop.is_set)):
            return chain
        state = corpus.state_of(after, before, seed)
        state = replace(state, discounts=chain.discounts, concentrations=chain.concentrations)
        return Chain.restore(corpus.tables, state, relabel=self._settings.relabel)

    def _tell(self, sweep: Sweep) -> None:
        with self._one_observer:
            try:
                if self._watchers.observe:
                    self._watchers.observe(sweep)
            except (StopIteration, KeyboardInterrupt):
                self._stop.set()

    def _parses(self, ballots: list[bytes]) -> list[Parse]:
        parses: list[Parse] = [()] * len(self._task.problems)
        for problem, ballot in zip(self._corpus.problems, ballots, strict=True):
            parses[problem] = parse_of(ballot)
        return parses


def _winners(records: list[_Record]) -> list[bytes]:
    """Each word's most frequent analysis. A run stopped in its burn-in has only its last ones."""
    votes = sum((record.votes for record in records), Counter[tuple[int, bytes]]())
    if not votes:
        votes.update(ballot for record in records for ballot in enumerate(record.last))
    winners = dict(ballot for ballot, _ in reversed(votes.most_common()))
    return [winners[word] for word in range(len(winners))]


def _row(sweep: Sweep, families: list[str]) -> dict[str, float]:
    row = {name: value for name, value in sweep._asdict().items() if isinstance(value, int | float)}
    for parameter, values in ("discount", sweep.discounts), ("concentration", sweep.concentrations):
        row |= {f"{parameter}:{name}": value for name, value in zip(families, values, strict=True)}
    return row | {f"{name}_f": value for name, value in sweep.scores.items()}
