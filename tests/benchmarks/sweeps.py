"""Times sweeps beside py-cfg: one core each, the same grammar, data, settings and sweeps.

    GRAMLET_CORPORA=... PYCFG=... python tests/benchmarks/sweeps.py [WORKLOAD...] [--sweeps N]

Without PYCFG only Gramlet runs. Times are CPU seconds, the mean over every sweep but the first and
the last. Every figure is a mean over runs with the seeds 1, 2 and so on. py-cfg's side takes over
an hour a seed, so `--keep FOLDER` stores its runs, and uses those that are stored there.
"""

import argparse
import json
import os
import re
import resource
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from workloads import WORKLOADS

import gramlet
from gramlet.runtime.data.reader import read_corpus, segmentation_of
from gramlet.runtime.data.reading import Reading

# What Gramlet does by default: batch start, learned rule weights, relabelling, learned parameters.
PY_CFG_OPTIONS = "-D -E -R -1 -a 0.0001 -b 10000 -e 1 -f 1 -g 100 -h 0.01 -C"
COLUMNS = ["Workload", "Sweeps", "Gramlet, ms", "py-cfg, ms", "Ratio"]
COLUMNS += ["Log probability", "Token F", "Acceptance", "MB"]


def learn(sweeps, seed):
    """Gramlet's side, in a process of its own."""
    seen = []
    model = gramlet.fit(
        "grammar.npz",
        "corpus.txt",
        sweeps=sweeps,
        burn_in=0,
        thin=sweeps,
        chains=1,
        seed=seed,
        callback=lambda sweep: seen.append((time.process_time(), sweep)),
    )
    figures = {
        "seconds": (seen[-2][0] - seen[0][0]) / (sweeps - 2),  # the last one also scores and votes
        "log probability": seen[-1][1].log_probability,
        "acceptance": statistics.mean(sweep.acceptance for _, sweep in seen),
        "f": model.scores["token"].f if model.scores else None,
        "MB": resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    }
    Path("figures.json").write_text(json.dumps(figures))


def ours(folder, sweeps, seed):
    command = [sys.executable, __file__, "--learn", str(seed), "--sweeps", str(sweeps)]
    subprocess.run(command, cwd=folder, check=True)
    return json.loads((folder / "figures.json").read_text())


def theirs(folder, sweeps, seed):
    grammar = gramlet.compile(folder / "grammar.npz")
    corpus = read_corpus(folder / "corpus.txt", grammar, Reading())
    yields = "".join(" ".join(corpus.line(line)) + "\n" for line in corpus.filled())
    (folder / "corpus.yld").write_text(yields, encoding="utf-8")
    run_gramlet(folder, "compile grammar.npz --emit lt --corpus corpus.txt -o grammar.lt")
    options = f"{PY_CFG_OPTIONS} -n {sweeps} -r {seed} -F trace -A parses grammar.lt".split()
    with (folder / "corpus.yld").open() as stream:
        command = [os.environ["PYCFG"], *options]
        finished = subprocess.run(command, cwd=folder, stdin=stream, stderr=subprocess.DEVNULL)
    if finished.returncode:
        return None
    rows = [row.split() for row in (folder / "trace").read_text().splitlines() if row[0] != "#"]
    parses = (folder / "parses").read_text(encoding="utf-8").splitlines()[: len(corpus.filled())]
    return {
        "seconds": (float(rows[-2][2]) - float(rows[1][2])) / (sweeps - 2),
        "log probability": -float(rows[-1][4]),
        "f": token_f(parses, corpus, grammar),
    }


def token_f(parses, corpus, grammar):
    """Of py-cfg's trees. A line's segments begin where the grammar's segment symbols open."""
    if corpus.gold is None:
        return None
    marks, segments = corpus.cutting.all_marks, grammar.segments or ("Word",)
    lines = []
    for parse in parses:
        pieces = re.findall(r"\((\S+)(?= )|((?:\\.|[^\s()])+)", parse)
        lines.append(
            "".join(
                " " * (symbol in segments)
                if symbol
                else unit.replace("\\", "") * (unit not in marks)
                for symbol, unit in pieces
            )
        )
    return gramlet.evaluate(lines, segmentation_of(corpus))["token"].f


def run_gramlet(folder, arguments):
    subprocess.run(
        [sys.executable, "-m", "gramlet", *arguments.split()],
        cwd=folder,
        check=True,
        capture_output=True,
    )


def prepare(folder, workload):
    source = workload.grammar
    (folder / "corpus.txt").write_text("\n".join(workload.lines()) + "\n", encoding="utf-8")
    if "\n" in source:
        (folder / "grammar.ag").write_text(source)
        source = "grammar.ag"
    run_gramlet(folder, f"compile {source} -o grammar.npz")


def kept_run(store, name, folder, sweeps, seed):
    kept = store / f"{name}-{sweeps}-{seed}.json"
    if not kept.exists():
        store.mkdir(parents=True, exist_ok=True)
        kept.write_text(json.dumps(theirs(folder, sweeps, seed)))
    return json.loads(kept.read_text())


def mean(runs, key):
    return statistics.mean(run[key] for run in runs)


def quality(we, they, key, form):
    """Our mean and standard deviation, then py-cfg's mean."""
    if we[0][key] is None:
        return ""
    spread = f" ± {statistics.stdev(run[key] for run in we):{form}}" if we[1:] else ""
    return f"{mean(we, key):{form}}{spread}" + (f" / {mean(they, key):{form}}" if they else "")


def compare(name, arguments, beside):
    sweeps = arguments.sweeps or WORKLOADS[name].sweeps
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        prepare(folder, WORKLOADS[name])
        we = [ours(folder, sweeps, seed + 1) for seed in range(arguments.seeds)]
        tried = [
            kept_run(arguments.keep or folder, name, folder, sweeps, seed + 1)
            for seed in range(arguments.peer_seeds * beside)
        ]
    they = [run for run in tried if run]
    ratio = mean(they, "seconds") / mean(we, "seconds") if they else None
    cells = [name, str(sweeps), f"{mean(we, 'seconds') * 1000:,.2f}"]
    if ratio:
        cells += [f"{mean(they, 'seconds') * 1000:,.0f}", f"{ratio:,.0f}"]
    else:
        cells += ["fails" if tried else "", ""]
    cells += [quality(we, they, "log probability", ",.0f"), quality(we, they, "f", ".3f")]
    cells += [f"{mean(we, 'acceptance'):.1%}", f"{mean(we, 'MB'):,.0f}"]
    print(f"| {' | '.join(cells)} |", flush=True)
    return ratio


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("workloads", nargs="*", help=", ".join(WORKLOADS))
    parser.add_argument("--sweeps", type=int)
    parser.add_argument("--seeds", type=int, default=5, help="runs of Gramlet")
    parser.add_argument("--peer-seeds", type=int, default=1, help="runs of py-cfg")
    parser.add_argument("--keep", type=Path)
    parser.add_argument("--learn", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    if arguments.learn:
        return learn(arguments.sweeps, arguments.learn)
    print(f"| {' | '.join(COLUMNS)} |\n{'|---' * len(COLUMNS)}|")
    ratios = []
    for name in arguments.workloads or WORKLOADS:
        counts = WORKLOADS[name].in_mean
        beside = "PYCFG" in os.environ and bool(counts or arguments.workloads)
        if (ratio := compare(name, arguments, beside)) and counts:
            ratios.append(ratio)
    if ratios:
        print(f"\nGeometric mean {statistics.geometric_mean(ratios):.0f}, lowest {min(ratios):.0f}")


if __name__ == "__main__":
    main()
