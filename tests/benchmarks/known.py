"""What known analyses gain.

GRAMLET_CORPORA=... python tests/benchmarks/known.py morphs|words|speed [NAME...] [--sweeps N]

morphs: BPR on each test file, with the first 100 training rows known and with all, beside a CRF
    and semi-supervised Morfessor. Those that can use unlabelled words get both files' words.
words: token F on all but the known lines of each CHILDES corpus, with and without its first 200.
    With --runs DIR, the known lines are given to a copy of the finished run DIR/NAME.
speed: the CPU time of a sweep, with and without those 200 lines.
"""

import argparse
import os
import random
import tempfile
import time
import warnings
from collections import defaultdict
from itertools import groupby, pairwise
from pathlib import Path
from statistics import mean

import morfessor
import pycrfsuite

import gramlet

CORPORA = Path(os.environ["GRAMLET_CORPORA"])
LISTS = ["english", "turkish", "indonesian", "nahuatl", "wixarika"]
CHILDES = sorted(path.stem for path in (CORPORA / "childes").glob("*.txt"))


def lines_of(name):
    return [line for line in (CORPORA / name).read_text("utf-8").splitlines() if line.strip()]


def word_of(row):
    return "".join(row.split("\t")[0].split())


def analyses_of(rows):
    """By word, those that spell it."""
    found = {
        word_of(row): [each.split() for each in row.split("\t")[1].split(", ")] for row in rows
    }
    spelled = {word: [x for x in own if "".join(x) == word] for word, own in found.items()}
    return {word: own for word, own in spelled.items() if own}


def by_gramlet(words, known, test, options):
    return gramlet.fit("morphs", words, known=known, **options).segment(test)


def by_morfessor(words, known, test, _):
    random.seed(0)
    morfessor.utils.show_progress_bar = False
    model = morfessor.BaselineModel()
    model.load_data((1, word) for word in words)
    model.set_annotations(analyses_of(known), None)
    model.train_batch()
    return [model.viterbi_segment(word)[0] for word in test]


def by_crf(_, known, test, __):
    """An averaged perceptron tags each letter as a morph's beginning, middle, end or whole."""

    def features(word):
        text = f"<{word}>"
        return [
            ["bias"]
            + [f"left {text[at - size : at]}" for size in range(1, min(at, 5) + 1)]
            + [f"right {text[at : at + size]}" for size in range(1, min(len(text) - at, 5) + 1)]
            for at in range(1, len(word) + 1)
        ]

    trainer, tagger = pycrfsuite.Trainer("ap", verbose=False), pycrfsuite.Tagger()
    for word, (morphs, *_) in analyses_of(known).items():
        tags = "".join(f"B{'M' * (len(morph) - 2)}E" if morph[1:] else "S" for morph in morphs)
        trainer.append(features(word), list(tags))
    with tempfile.TemporaryDirectory() as folder:
        trainer.train(f"{folder}/model")
        tagger.open(f"{folder}/model")
    tagged = (zip(word, tagger.tag(features(word)), strict=True) for word in test)
    return ["".join(" " * (tag in "BS") + letter for letter, tag in x).split() for x in tagged]


def morphs(name, options):
    training, gold = (lines_of(f"morphs/{name}-{part}.tsv") for part in ("train", "test"))
    words, test = (list(dict.fromkeys(map(word_of, rows))) for rows in (training + gold, gold))
    for size, known in ("100", training[:100]), ("all", training):
        for learner in by_gramlet, by_crf, by_morfessor:
            found = learner(words, known, test, options)
            yield f"{learner.__name__[3:]}, {size}", gramlet.evaluate(found, gold)["bpr"].f


def words(name, options):
    lines, options = lines_of(f"childes/{name}.txt"), dict(options)
    if runs := options.pop("runs", None):
        before = gramlet.load(Path(runs, name))
        assert before.finished
        starts = before.cut_text.starts
        with tempfile.TemporaryDirectory() as folder:
            before.save(folder)
            after = gramlet.resume(folder, known=lines[:200], **options)
    else:
        starts = gramlet.fit("words", lines, **options).cut_text.starts
        after = gramlet.fit("words", lines, known=lines[:200], **options)
    yield "none known", after.scores_of(starts)["token"].f
    yield "200 known", after.scores["token"].f


def speed(name, options):
    lines = lines_of(f"childes/{name}.txt")
    for label, known in ("none known", None), ("200 known", lines[:200]):
        ends = []
        gramlet.fit(
            "words",
            lines,
            known=known,
            callback=lambda sweep, ends=ends: ends.append((sweep.chain, time.process_time())),
            **{"sweeps": 20} | options | {"jobs": 1},
        )
        stretches = (pairwise(own) for _, own in groupby(ends, lambda end: end[0]))
        yield label, mean(last[1] - first[1] for pairs in stretches for first, last in pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("task", choices=["morphs", "words", "speed"])
    parser.add_argument("names", nargs="*")
    parser.add_argument("--runs", default=argparse.SUPPRESS)
    for option in ("sweeps", "seed", "jobs"):
        parser.add_argument(f"--{option}", type=int, default=argparse.SUPPRESS)
    options, figures = vars(parser.parse_args()), defaultdict(list)
    task = globals()[options.pop("task")]
    warnings.simplefilter("ignore", UserWarning)
    for name in options.pop("names") or (LISTS if task is morphs else CHILDES):
        began = time.process_time()
        for label, figure in task(name, options):
            figures[label].append(figure)
            seconds, began = time.process_time() - began, time.process_time()
            print(f"{name:12}{label:16}{figure:.3f}{seconds:8.1f} s CPU", flush=True)
    for label, own in figures.items():
        print(f"{'mean':12}{label:16}{mean(own):.3f}")


if __name__ == "__main__":
    main()
