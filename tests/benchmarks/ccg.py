"""Accuracy and speed of the CCG learners.

GRAMLET_CORPORA=... python tests/benchmarks/ccg.py [accuracy] [speed] [scaling] [nltk]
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

REFERENCE = Path(__file__).parent.parent / "reference"
LANGUAGES = runpy.run_path(str(REFERENCE / "languages.py"))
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


ENGLISH = r"""
atom S : t
atom NP : e
atom N : e
start S
for name in [she, he, john, mary] { entry name = NP : <name> }
for noun in [dog, cat, park, bone] { entry noun = N : <noun> }
for word in [the, every] { entry word = NP/N : \n. <word>(n) }
for word in [old, small] { entry word = N/N : \n. <word>(n) }
for verb in [sees, likes, buries] { entry verb = (S\NP)/NP : \y x. <verb>(x, y) }
entry "sleeps" = S\NP : \x. sleeps(x)
entry "thinks" = (S\NP)/S : \s x. thinks(x, s)
entry "that" = (N\N)/(S/NP) : \p n. that(n, p)
entry "near" = (NP\NP)/NP : \y x. near(x, y)
entry "near" = ((S\NP)\(S\NP))/NP : \y p x. near(p(x), y)
entry "and" = (S\S)/S : \p q. both(q, p)
entry "and" = ((S/NP)\(S/NP))/(S/NP) : \p q x. both(q(x), p(x))
"""
SENTENCES = [
    "she sees and he likes the old dog that mary thinks john sees near mary",
    "the old dog buries every small bone near the park and the small cat sleeps",
    "john thinks she likes the cat that the dog sees and he sees the park",
]


def beside_nltk():
    """CPU milliseconds for all the meanings of a sentence of 15 words."""
    from nltk.ccg import chart

    peer = runpy.run_path(str(REFERENCE / "nltk_ccg.py"))
    harmonic = [peer["COMPOSITIONS"][name] for name in (">B", "<B")]
    settings = {
        "application": ("", chart.ApplicationRuleSet),
        "composition and raising": (
            "combinators >B, <B, >T NP, <T NP",
            [*chart.ApplicationRuleSet, *chart.TypeRaiseRuleSet, *harmonic],
        ),
    }
    for name, (statement, rules) in settings.items():
        inventory = compile(ENGLISH + statement)
        ccg.known(inventory).parse("she sleeps")  # loads the kernels
        grammar, theirs = ccg.known(inventory), peer["parser_of"](inventory, rules)
        print(f"{name}: compiling the lexicon takes {timed(grammar.parse, 'she sleeps')[0]:.1f} ms")
        for sentence in SENTENCES:
            ours, found = min(timed(meanings_of, grammar, sentence) for _ in range(5))
            cost, derived = timed(peer["meanings"], theirs, sentence)
            print(
                f"  {len(found)} meanings in {ours:.2f} ms; NLTK: {len(set(derived))} in "
                f"{len(derived)} derivations, {cost:.0f} ms; {cost / ours:.0f} times",
                flush=True,
            )


def meanings_of(grammar, sentence):
    return [reading.lf for reading in grammar.parse(sentence)]


def timed(function, *arguments):
    began = time.process_time()
    result = function(*arguments)
    return 1000 * (time.process_time() - began), result


if __name__ == "__main__":
    for part in sys.argv[1:] or ("accuracy", "speed", "scaling", "nltk"):
        {"accuracy": accuracy, "speed": speed, "scaling": scaling, "nltk": beside_nltk}[part]()
