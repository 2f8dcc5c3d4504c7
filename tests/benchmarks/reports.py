"""Times `gramlet report`, and what `gramlet experiment` adds to its runs.

GRAMLET_CORPORA=... python tests/benchmarks/reports.py [UTTERANCES]

UTTERANCES is the size of the large corpus. Default: a million.
"""

import os
import sys
import tempfile
from pathlib import Path

from study import BRENT, brent_like, gramlet, run


def report(label, folder):
    gramlet(f"report: {label}", "report", folder)
    print(f"  the page has {Path(folder, 'report.html').stat().st_size / 1e6:.1f} MB", flush=True)


def main(utterances=1_000_000):
    run("run: Brent, 2 chains of 10 sweeps", "colloc3-syll", BRENT, "--sweeps", 10, "--chains", 2)
    report("Brent, colloc3-syll", "out")
    corpus = brent_like("large.txt", utterances)
    run(f"run: {utterances:,} utterances, 1 sweep", "unigram", corpus, "--sweeps", 1, "--chains", 1)
    report(f"{utterances:,} utterances, unigram", "out")
    plan = ["johnson-2008", "--corpus", BRENT, "-o", "grid", "-q"]
    plan += ["--with", "sweeps=2", "--with", "prefix=100"]
    gramlet("experiment: 48 tiny runs", "experiment", *plan)
    gramlet("experiment: 48 runs, all kept", "experiment", *plan)
    report("48 runs", "grid")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        main(*map(int, sys.argv[1:]))
