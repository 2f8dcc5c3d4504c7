"""Accuracy and speed of the CCG learners.

GRAMLET_CORPORA=... python tests/benchmarks/ccg.py [accuracy] [speed] [scaling]
"""

import os
import runpy
import subprocess
import sys
import tempfile
import time
from pathlib import Path
from statistics import mean

from gramlet import ccg, compile
from gramlet.runtime.files.tsv import write_table

LANGUAGES = runpy.run_path(str(Path(__file__).parent.parent / "reference" / "languages.py"))
SEEDS = (1, 2, 3)


def turkish(name):
    return Path(os.environ["GRAMLET_CORPORA"], "turkish", f"nouns-{name}.tsv")


def accuracy():
    """Lexicon F, and the share of words that are cut exactly right."""
    harmonic = LANGUAGES["harmonic"](4000, seed=11)
    tables = {
        "nouns-ud": turkish("ud"),
        "nouns-childes": turkish("childes"),
        "harmonic": harmonic,
        "harmonic, no bare stems": [row for row in harmonic if "(" in row[1]],
        "prefixing": LANGUAGES["prefixing"](4000, seed=11),
    }
    learners = {
        "belief": [{"learner": "belief"}],
        "sampler": [{"seed": seed} for seed in SEEDS],
        "--init batch": [{"init": "batch", "chains": 1}],
    }
    for name, table in tables.items():
        for learner, runs in learners.items():
            scores = [ccg.fit("word-grammar", table, jobs=1, **options).scores for options in runs]
            f, right = (mean(score[key].f for score in scores) for key in ("lexicon", "word"))
            print(f"{name:25}{learner:14}F {f:.3f}  words {right:.3f}", flush=True)


def command(*arguments):
    """CPU seconds and megabytes of a whole process."""
    line = [sys.executable, "-m", "gramlet", *map(str, arguments)]
    process = subprocess.Popen(line, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    _, status, usage = os.wait4(process.pid, 0)
    assert status == 0, line
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def show(label, seconds, megabytes):
    print(f"{label:42}{seconds:7.2f} s {megabytes:6.0f} MB", flush=True)


def speed():
    with tempfile.TemporaryDirectory() as folder:
        run = ["run", "turkish-nouns", "-o", folder, "--force", "--jobs", 1]
        command(*run, "turkish-sample", "--sweeps", 4)  # compiles the kernels if need be
        for units in ("morphemes", "syllables", "characters", "random"):
            cost = command(*run, turkish("ud"), "--learner", "belief", "--units", units)
            show(f"nouns-ud, belief, {units}", *cost)
        show("nouns-ud, sampler", *command(*run, turkish("ud")))
        show("parse one word", *command("parse", folder, "evlerimizde"))
        show("generate one meaning", *command("generate", folder, "--lf", "loc(p1p(plu(ev)))"))
    inventory, long_word = compile("word-grammar"), [("abcdefghij" * 3, "a(b(c(d(e(f(g(h)))))))")]
    for options in ({"learner": "belief"}, {"sweeps": 2, "chains": 1}):
        ccg.fit(inventory, [("a", "c")], **options)
        began = time.process_time()
        ccg.fit(inventory, long_word, **options)
        print(f"30 letters, 8 constants, {options}: {1000 * (time.process_time() - began):.1f} ms")


def scaling():
    with tempfile.TemporaryDirectory() as folder:
        table = Path(folder, "words.tsv")
        run = ["run", "word-grammar", table, "-o", Path(folder, "out"), "--force"]
        for size in (5000, 50_000):
            rows = list(dict.fromkeys(LANGUAGES["harmonic"](2 * size, seed=1)))[:size]
            write_table(table, ("word", "lf", "morphemes"), rows)
            show(f"{size:,} distinct words, belief", *command(*run, "--learner", "belief"))
            show(f"{size:,} distinct words, sampler", *command(*run, "--jobs", 1))


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "speed", "scaling"):
        {"accuracy": accuracy, "speed": speed, "scaling": scaling}[part]()
