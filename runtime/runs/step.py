"""The unit of work: some sweeps of one chain. It touches no file, so it can run anywhere."""

import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.scores import Gold, Scorer
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.learner import Health, Learner, Stop

TRACED_SCORES = ("token", "boundary", "bpr")


@dataclass(frozen=True, eq=False)
class Job:
    """All that the chains of a run share."""

    learner: Learner
    gold: Gold | None  # for the trace alone
    keep_samples: bool


@dataclass(frozen=True, eq=False)
class Checkpoint:
    """A chain between sweeps, with its share of the vote."""

    sweeps: int
    state: Arrays  # as its learner stores it
    log_probability: float  # 0 if the learner has none
    starts: np.ndarray  # how the state cuts the text
    votes: np.ndarray  # per code point of the text: the kept samples that start a segment there
    kept: int


class Sweep(NamedTuple):
    """What one sweep of one chain did. Both count from 1."""

    chain: int
    sweep: int
    log_probability: float
    acceptance: float
    relabel_acceptance: float
    tables: int
    temperature: float
    discounts: list[float]  # per adaptor
    concentrations: list[float]
    scores: dict[str, float]  # F for each of TRACED_SCORES: at thinned sweeps, given gold


Observer = Callable[[Sweep], object]


class Stretch(NamedTuple):
    """What some sweeps of one chain gave."""

    checkpoint: Checkpoint
    sweeps: list[Sweep]
    samples: dict[int, bytes]  # by sweep, the kept `starts` as packed bits, if the job wants them


def advance(
    job: Job,
    chain: int,
    checkpoint: Checkpoint | None,
    seconds: float,
    stop: Stop = bool,
    observe: Observer | None = None,
) -> Stretch:
    """Take a chain on from `checkpoint`, or from the start, for about `seconds`.

    How a chain's sweeps are divided into stretches has no effect on the result. If `stop` turns
    true before one sweep is complete, this raises InterruptedError.
    """
    walk = _Walk(job, chain, checkpoint, stop)
    first, deadline = walk.done, time.monotonic() + seconds
    with suppress(InterruptedError):
        while walk.done < job.learner.schedule.sweeps and not stop():
            if (sweep := walk.sweep(stop)) and observe:
                observe(sweep)
            if time.monotonic() >= deadline:
                break
    if walk.done == first:
        raise InterruptedError
    return walk.stretch()


class _Walk:
    """A chain under way."""

    def __init__(self, job: Job, chain: int, checkpoint: Checkpoint | None, stop: Stop) -> None:
        self._job, self._learner, self._chain = job, job.learner, chain
        learner, text = job.learner, job.learner.corpus.text
        self._state = (
            learner.restore(chain, checkpoint.state) if checkpoint else learner.init(chain, stop)
        )
        self.done = checkpoint.sweeps if checkpoint else 0
        self._votes, self._kept = np.zeros(len(text.codes), np.uint32), 0
        if checkpoint and self.done > learner.schedule.burn_in:  # an extension may have moved it
            self._votes, self._kept = checkpoint.votes.astype(np.uint32), checkpoint.kept
        self._scorer = Scorer(text, job.gold) if job.gold else None
        self._sweeps: list[Sweep] = []
        self._samples: dict[int, bytes] = {}

    def sweep(self, stop: Stop) -> Sweep | None:
        schedule, scores = self._learner.schedule, {}
        self._state, health = self._learner.step(self._state, self.done + 1, stop)
        self.done += 1
        scorer = self._scorer if health and schedule.samples(self.done) else None
        if scorer or schedule.keeps(self.done):
            starts = self._learner.starts(self._state)
            scores = {name: getattr(scorer, name)(starts).f for name in TRACED_SCORES if scorer}
            if schedule.keeps(self.done):
                self._keep(starts)
        return self._traced(health, scores) if health else None

    def stretch(self) -> Stretch:
        reached = Checkpoint(
            self.done,
            {**self._learner.store(self._state), "sweeps": self.done},
            self._sweeps[-1].log_probability if self._sweeps else 0.0,
            self._learner.starts(self._state),
            self._votes,
            self._kept,
        )
        return Stretch(reached, self._sweeps, self._samples)

    def _keep(self, starts: np.ndarray) -> None:
        self._votes += starts
        self._kept += 1
        if self._job.keep_samples:
            self._samples[self.done] = np.packbits(starts).tobytes()

    def _traced(self, health: Health, scores: dict[str, float]) -> Sweep:
        temperature = self._learner.schedule.temperature(self.done)
        self._sweeps.append(
            Sweep(
                self._chain, self.done, temperature=temperature, scores=scores, **health._asdict()
            )
        )
        return self._sweeps[-1]
