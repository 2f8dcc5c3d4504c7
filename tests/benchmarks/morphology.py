"""BPR of `morphs` beside Morfessor Baseline, each trained on a word list that has the gold words.

GRAMLET_CORPORA=... python tests/benchmarks/morphology.py [--sweeps N] [--jobs J] [ROW...]
"""

import argparse
import os
import random
import time
from pathlib import Path

import morfessor

import gramlet

CORPORA = Path(os.environ["GRAMLET_CORPORA"])
SMALL = ["english", "turkish", "indonesian", "wixarika", "nahuatl"]
WORDS = {name: [f"morphs/{name}-train.tsv", f"morphs/{name}-test.tsv"] for name in SMALL} | {
    "japanese": ["morphs/japanese.traindev"],
    "georgian": ["georgian/georgian.traindev"],
    "czech": ["czech/ces.word.train.tsv", "czech/ces.word.dev.tsv"],
}
GOLD = WORDS | {
    "japanese": ["morphs/japanese.dev.gold"],
    "georgian": ["georgian/georgian.dev.gold"],
    "czech": ["czech/ces.word.dev.tsv"],
}
ROWS = [f"{name}/{learner}" for learner in ("morphs", "morfessor") for name in WORDS]
ROWS.append("georgian/expert")


def lines_of(names):
    lines = [line for name in names for line in (CORPORA / name).read_text("utf-8").splitlines()]
    return [line for line in lines if line.strip()]


def words_of(language):
    words = ("".join(line.split("\t")[0].split()) for line in lines_of(WORDS[language]))
    return list(dict.fromkeys(words))


def expert_affixes():
    text = (CORPORA / "georgian/georgian.elk.txt").read_text(encoding="utf-8")
    prefixes, suffixes = text.removeprefix("###PREFIXES###").split("###SUFFIXES###")
    return {"prefixes": prefixes.split(), "suffixes": suffixes.split()}


def by_morfessor(words):
    random.seed(0)
    morfessor.utils.show_progress_bar = False
    model = morfessor.BaselineModel()
    model.load_data((1, word) for word in words)
    model.train_batch()
    return [model.segment(word) for word in words]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rows", nargs="*", default=ROWS, help=" ".join(ROWS))
    for option in ("sweeps", "chains", "seed", "jobs"):
        parser.add_argument(f"--{option}", type=int, default=argparse.SUPPRESS)
    options = vars(parser.parse_args())
    for row in options.pop("rows"):
        language, learner = row.split("/")
        words, began = words_of(language), time.process_time()
        if learner == "morfessor":
            found = by_morfessor(words)
        else:
            affixes = expert_affixes() if learner == "expert" else None
            model = gramlet.fit("morphs", words, set=affixes, **options)
            if not model.finished:
                raise SystemExit(130)
            found = model.segmentation
        bpr = gramlet.evaluate(found, lines_of(GOLD[language]))["bpr"]
        print(
            f"{row:20} precision {bpr.precision:.3f}  recall {bpr.recall:.3f}  F {bpr.f:.3f}"
            f"{time.process_time() - began:7.0f} s CPU",
            flush=True,
        )


if __name__ == "__main__":
    main()
