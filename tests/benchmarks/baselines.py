"""The baselines beside wordseg's on Brent: CPU time of the algorithm, and of the whole command.

GRAMLET_CORPORA=... WORDSEG=CHECKOUT python tests/benchmarks/baselines.py

WORDSEG is put on the path, so it may also list folders that have wordseg's own dependencies.
Each algorithm starts from the text as its program holds it in memory, and ends with the cuts.
"""

import os
import random
import subprocess
import sys
import tempfile
import time
from dataclasses import replace
from importlib import import_module
from pathlib import Path

import gramlet

BRENT = Path(os.environ["GRAMLET_CORPORA"]) / "brent/br-phono.txt"
LINES = BRENT.read_text().splitlines()
PREPARED = [" ".join(line.replace(" ", "")) for line in LINES]
TAGGED = [" ".join(" ".join(word) + " ;eword" for word in line.split()) for line in LINES]
MODULES = {"tp": "tp", "dibs": "dibs", "puddle": "puddle", "random": "baseline"}


def least(action, repeats=5):
    """CPU seconds, with those of child processes."""

    def now():
        return time.process_time() + sum(os.times()[2:4])

    def once():
        start = now()
        action()
        return now() - start

    return min(once() for _ in range(repeats))


def their_algorithm(name):
    module = import_module(f"wordseg.algos.{MODULES[name]}")
    random.seed(0)
    if name == "dibs":
        return list(module.segment(PREPARED, module.CorpusSummary(TAGGED), pwb=0.5))
    return list(module.segment(PREPARED))


def run(*arguments):
    path = os.pathsep.join([os.environ["WORDSEG"], os.environ.get("PYTHONPATH", "")])
    environment = os.environ | {"PYTHONPATH": path}
    subprocess.run([sys.executable, "-m", *arguments], env=environment, check=True)


def row(name, folder):
    model = gramlet.fit(name, BRENT)
    same = [line.split() for line in their_algorithm(name)] == model.segmentation
    ours = least(lambda: replace(model.run.learner).starts(None), 20)  # a copy has learned nothing
    theirs = least(lambda: their_algorithm(name), 3)
    for stem, lines in {"prepared": PREPARED, "tagged": TAGGED}.items():
        (folder / stem).write_text("\n".join(lines) + "\n")
    peer = [f"wordseg.algos.{MODULES[name]}", "-q", folder / "prepared", "-o", folder / "output"]
    peer += ["--train-file", folder / "tagged", "--pboundary", "0.5"] * (name == "dibs")
    own = ["gramlet", "run", name, BRENT, "-qo", folder / name, "--force"]
    their_command, our_command = least(lambda: run(*peer), 3), least(lambda: run(*own), 3)
    fit = least(lambda: gramlet.fit(name, BRENT), 3)
    return (
        f"{name}\t{same}\t{model.scores['token'].f:.3f}\t{ours * 1000:.2f}\t{theirs * 1000:.1f}\t"
        f"{theirs / ours:.0f}\t{fit:.2f}\t{our_command:.2f}\t{their_command:.2f}"
    )


if __name__ == "__main__":
    sys.path += os.environ["WORDSEG"].split(os.pathsep)
    print("baseline\tequal\ttoken F\tms\twordseg ms\ttimes\tfit s\tcommand s\twordseg command s")
    with tempfile.TemporaryDirectory() as scratch:
        for baseline in MODULES:
            print(row(baseline, Path(scratch)), flush=True)
