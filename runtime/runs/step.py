"""The unit of work: some sweeps of one chain. It touches no file, so it can run anywhere."""

import math
import time
from collections.abc import Callable

import numpy as np

from gramlet.runtime.data.corpus import starts_of
from gramlet.runtime.data.scores import Scorer
from gramlet.runtime.engine.chain import Chain, Stop
from gramlet.runtime.runs.job import TRACED_SCORES, Checkpoint, Job, Step, Sweep


def advance(
    job: Job,
    number: int,
    checkpoint: Checkpoint | None,
    seconds: float,
    stop: Stop = None,
    observe: Callable[[Sweep], None] | None = None,
) -> Step:
    """Take chain `number` on from `checkpoint`, or from the start, for about `seconds`.

    How a chain's sweeps are divided into steps has no effect on the result. If `stop` turns true
    before a new chain has its first analyses, this raises InterruptedError.
    """
    settings = job.settings
    chain = _chain(job, number, checkpoint, stop)
    log_probability = checkpoint.log_probability if checkpoint else -math.inf
    votes, kept = np.zeros(len(job.text.codes), np.uint32), 0
    if checkpoint and chain.sweeps > settings.burn_in:  # an extended run may have moved it
        votes, kept = checkpoint.votes.astype(np.uint32), checkpoint.kept
    scorer = Scorer(job.text, job.gold) if job.gold else None
    sweeps, samples = [], {}
    deadline = time.monotonic() + seconds
    while chain.sweeps < settings.sweeps and not (stop and stop()):
        temperature = settings.temperature(chain.sweeps + 1)
        if (statistics := chain.sweep(temperature, stop)) is None:
            break
        log_probability, scores = statistics.log_probability, {}
        keeps = settings.keeps(chain.sweeps)
        if keeps or (scorer and settings.samples(chain.sweeps)):
            starts = _starts(job, chain)
            scores = {name: getattr(scorer, name)(starts).f for name in TRACED_SCORES if scorer}
        if keeps:
            votes += starts
            kept += 1
        if keeps and job.keep_samples:
            samples[chain.sweeps] = np.packbits(starts).tobytes()
        parameters = chain.discounts.tolist(), chain.concentrations.tolist()
        sweeps.append(Sweep(number, chain.sweeps, *statistics, temperature, *parameters, scores))
        if observe:
            observe(sweeps[-1])
        if time.monotonic() >= deadline:
            break
    reached = Checkpoint(chain.state(), log_probability, _starts(job, chain), votes, kept)
    return Step(reached, sweeps, samples)


def _chain(job: Job, number: int, checkpoint: Checkpoint | None, stop: Stop) -> Chain:
    settings = job.settings
    if checkpoint:
        return Chain.restore(job.tables, checkpoint.state, relabel=settings.relabel)
    seed = settings.chain_seed(number)
    return Chain.start(
        job.tables, job.utterances, seed, init=settings.init, relabel=settings.relabel, stop=stop
    )


def _starts(job: Job, chain: Chain) -> np.ndarray:
    return starts_of(job.text, job.positions.compress(chain.cuts(job.segments)))
