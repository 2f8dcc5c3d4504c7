"""Glossing the SIGMORPHON 2023 corpora, and generating held-out Turkish nouns.

GRAMLET_CORPORA=... python tests/benchmarks/glossing.py [--split dev|test] [--morphs]
    [--sentences N] [--repeats N] [tsez lezgi uspanteko turkish]
"""

import argparse
import csv
import os
import tempfile
import time
from pathlib import Path

import gramlet

CORPORA = Path(os.environ["GRAMLET_CORPORA"])
LANGUAGES = ["tsez", "lezgi", "uspanteko"]


def lines_of(name, without=()):
    lines = (CORPORA / name).read_text("utf-8").splitlines()
    return [line for line in lines if line[1:2] not in without]


def timed(function, *arguments, **options):
    start = time.process_time()
    return function(*arguments, **options), time.process_time() - start


def glossed_afresh(folder, lines):
    """By a model that has read no word yet."""
    model, loading = timed(gramlet.load, folder)
    loading += timed(model.gloss, "a")[1]
    glossed, seconds = timed(lambda: str(model.gloss(lines)))
    return seconds, loading, glossed, model


def glossing(language, split, morphs, sentences, repeats):
    blocks = "\n".join(lines_of(f"glossed/{language}-train{'-morphs' * morphs}.txt")).split("\n\n")
    training = ["\n\n".join(blocks[:sentences])]
    gold = f"glossed/{language}-{split}-morphs.txt"
    inputs = {"text and translation": "mg", "text alone": "mgl"} | {"with morphs": "g"}
    with tempfile.TemporaryDirectory() as folder:
        _, seconds = timed(gramlet.fit, "glosses", training, folder, jobs=1)
        print(f"{language}: trained in {seconds:.1f} s")
        for name, without in inputs.items():
            tries = (glossed_afresh(folder, lines_of(gold, set(without))) for _ in range(repeats))
            seconds, loading, glossed, model = min(tries, key=lambda each: each[0])
            found = gramlet.evaluate_glosses([glossed], lines_of(gold), model=model)
            print(
                f"  {name:21} words {found.accuracy():.3f} "
                f"(seen {found.accuracy('word', 'seen'):.3f}, "
                f"new {found.accuracy('word', 'new'):.3f})  "
                f"morphemes {found.accuracy('morpheme'):.3f}  morph F {found.morphs.f:.3f}  "
                f"{found.total['word', 'all'] / seconds:,.0f} words/s after {loading:.1f} s",
                flush=True,
            )


def generation():
    """Every tenth distinct pair of word and meaning is held out."""
    table = csv.DictReader(lines_of("turkish/nouns-ud.tsv"), delimiter="\t")
    rows = [(row["word"], row["lf"]) for row in table]
    held_out = list(dict.fromkeys(rows))[9::10]
    apart = set(held_out)
    model = gramlet.fit("turkish-nouns", [row for row in rows if row not in apart], jobs=1)
    known = [(word, lf) for word, lf in held_out if not model.unknown_constants(lf)]
    forms = [(word, model.generate(lf, 1)) for word, lf in known]
    right = sum(bool(found) and found[0].form == word for word, found in forms)
    print(f"turkish: the first form is right for {right / len(known):.3f} of {len(known)} words")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=[*LANGUAGES, "turkish"])
    parser.add_argument("--split", default="dev", choices=["dev", "test"])
    parser.add_argument("--morphs", action="store_true", help="train with the \\m lines")
    parser.add_argument("--sentences", type=int, help="train on only the first so many")
    parser.add_argument("--repeats", type=int, default=1, help="keep the fastest glossing of these")
    given = parser.parse_args()
    gramlet.fit("glosses", ["\\t ab a", "\\g x-Y x"])  # loads the kernels
    for name in given.names:
        if name == "turkish":
            generation()
        else:
            glossing(name, given.split, given.morphs, given.sentences, given.repeats)
