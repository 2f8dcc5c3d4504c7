"""How sweeps grow with the corpus and with the line, and what a run does between them.

GRAMLET_CORPORA=... python tests/benchmarks/scaling.py
"""

import resource
import tempfile
import time

from workloads import brent, distinct, joined

import gramlet
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.runs.chains import ChainFiles

BOUNDED = "Sentence -> Word+\n@Word -> Phoneme{1,8}\nPhoneme -> any"


def seconds_a_sweep(grammar, lines, sweeps):
    """The mean over the second half of a run, whose last sweep alone is scored and kept."""
    times = []
    gramlet.fit(
        grammar,
        lines,
        sweeps=sweeps,
        burn_in=0,
        thin=sweeps,
        chains=1,
        checkpoint_every=3600,
        callback=lambda _: times.append(time.process_time()),
    )
    half = times[sweeps // 2 : -1]
    return (half[-1] - half[0]) / (len(half) - 1)


def time_calls(owner, name):
    spent, method = [], getattr(owner, name)

    def timed(*arguments):
        began = time.thread_time()
        result = method(*arguments)
        spent.append(time.thread_time() - began)
        return result

    setattr(owner, name, timed)
    return spent


def main():
    votes, checkpoints = time_calls(Chain, "cuts"), time_calls(ChainFiles, "record")
    with tempfile.TemporaryDirectory() as folder:
        gramlet.fit("colloc3-syll", brent(), folder, sweeps=40, chains=1, checkpoint_every=0.2)
    for label, spent in ("cutting a sample for the vote", votes), ("a checkpoint", checkpoints):
        print(f"{label}: {1000 * sorted(spent)[len(spent) // 2]:.1f} ms", flush=True)
    for units in (400, 4000):
        lines = joined(units, lines=20)
        model = gramlet.fit(BOUNDED, lines, sweeps=4, chains=1)
        model.segment(lines)
        began = time.process_time()
        model.segment(lines)
        parse = time.process_time() - began
        sweep = seconds_a_sweep(BOUNDED, lines, 40)
        print(f"20 lines of {units}: sweep {1000 * sweep:.2f} ms, segment {1000 * parse:.1f} ms")
    lines = distinct(1_000_000)
    for count in (10_000, 100_000, 1_000_000):
        sweep = seconds_a_sweep("unigram", lines[:count], 14)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss // 1024
        print(f"{count:,} utterances: sweep {1000 * sweep:.0f} ms, peak {peak} MB", flush=True)


if __name__ == "__main__":
    main()
