"""Token F of `words` and `character-words` on many languages, through the command line.

GRAMLET_CORPORA=... [GRAMLET_BAKEOFF=...] python tests/benchmarks/languages.py [ROW...] [OPTION...]

GRAMLET_BAKEOFF is the gold folder of the 2005 Chinese bakeoff. Other options go to `gramlet run`.
"""

import argparse
import json
import os
import resource
import subprocess
import sys
import tempfile
from pathlib import Path
from statistics import mean

CORPORA = Path(os.environ["GRAMLET_CORPORA"])

# The best of DYMULTI, PHOCUS and MULTICUE (Goriely, Caines and Buttery 2023).
PEERS = {
    "croatian": 0.544,
    "english": 0.805,
    "french": 0.602,
    "german": 0.774,
    "hungarian": 0.538,
    "indonesian": 0.641,
    "irish": 0.680,
    "japanese": 0.539,
    "korean": 0.316,
    "mandarin": 0.568,
    "spanish": 0.608,
    "swedish": 0.697,
    "turkish": 0.449,
}
HELD_OUT = {"hungarian", "indonesian", "irish"}


def rows():
    """For each row, the arguments of `gramlet run`."""
    found = {
        name: ["words", CORPORA / f"childes/{name}.txt", "--format", "wordseg"] for name in PEERS
    }
    found["brent"] = ["words", CORPORA / "brent/br-phono.txt"]
    found["ud-chinese"] = ["character-words", CORPORA / "chinese/zh-dev.txt"]
    if bakeoff := os.environ.get("GRAMLET_BAKEOFF"):
        for name in ("pku", "cityu"):
            found[name] = ["character-words", Path(bakeoff, f"{name}_test_gold.utf8")]
    return found


def run(arguments, folder):
    """The run's token scores, and its CPU seconds."""
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    command = [sys.executable, "-m", "gramlet", "run", *arguments, "-o", folder]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode:
        raise SystemExit(done.stderr)
    seconds = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before
    return json.loads((folder / "run.json").read_text("utf-8"))["scores"]["token"], seconds


def main():
    known = rows()
    parser = argparse.ArgumentParser(description=__doc__, allow_abbrev=False)
    parser.add_argument("--keep", type=Path, help="a folder in which to keep the runs")
    options, rest = parser.parse_known_args()
    names = [word for word in rest if word in known] or list(known)
    passed = [word for word in rest if word not in known]
    scores = {}
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            token, seconds = run([*known[name], *passed], Path(options.keep or scratch, name))
            scores[name] = token["f"]
            print(
                f"{name:12} precision {token['precision']:.3f}  recall {token['recall']:.3f}  "
                f"F {token['f']:.3f}  peers {PEERS.get(name, '-'):<5}{seconds:6.0f} s CPU",
                flush=True,
            )
    groups = {"development": PEERS.keys() - HELD_OUT, "held out": HELD_OUT, "all": PEERS.keys()}
    for title, group in groups.items():
        if group <= scores.keys():
            ours, theirs = (mean(side[name] for name in group) for side in (scores, PEERS))
            print(f"{title:12} mean F {ours:.3f}  peers {theirs:.3f}")


if __name__ == "__main__":
    main()
