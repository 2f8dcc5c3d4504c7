"""The grammars and corpora on which sweeps are timed. Real data come from GRAMLET_CORPORA."""

import os
import random
from collections.abc import Callable
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

LEFT_RECURSIVE = """
Words    -> Word | Words Word
@Word    -> Phonemes
Phonemes -> Phoneme | Phonemes Phoneme
Phoneme  -> any
"""
TOPICS = [f"_t{number}" for number in range(340)]
TOPICAL = f'import "topical.ag"\nparam topics = {TOPICS}\nstart Sentence\nsegment Word\n'.replace(
    "'", '"'
)
TOPICAL += "for topic in topics { segment Word<topic> }\n"


class Workload(NamedTuple):
    grammar: str  # a library name, or the grammar's text
    lines: Callable[[], list[str]]
    sweeps: int = 100
    in_mean: bool = True  # py-cfg is run on it by default, and it counts in the geometric mean


def read(name):
    path = Path(os.environ["GRAMLET_CORPORA"], name)
    return path.read_text(encoding="utf-8-sig").splitlines()


def brent():
    return read("brent/br-phono.txt")


def georgian(count=None):
    words = [word for word in read("georgian/georgian.traindev") if word.strip()]
    return random.Random(0).sample(words, count or len(words))


def joined(units, lines=None):
    """Brent's words, in lines of at least so many units."""
    found, line = [], []
    for word in " ".join(brent()).split():
        line.append(word)
        if sum(map(len, line)) >= units:
            found.append(" ".join(line))
            line = []
    return found[:lines]


def tagged(count):
    return [
        f"{TOPICS[number * len(TOPICS) // count]} {line}"
        for number, line in enumerate(brent()[:count])
    ]


def distinct(count):
    """Different utterances of about Brent's length: chains of word pairs that occur in it."""
    following = {}
    for line in brent():
        words = ["", *line.split(), ""]
        for word, after in pairwise(words):
            following.setdefault(word, []).append(after)
    draw, found = random.Random(0), {}
    vocabulary = sorted(following)[1:]
    while len(found) < count:
        words, size = [draw.choice(following[""])], draw.randint(6, 11)
        while sum(map(len, words)) < size:
            common = draw.choice(following[words[-1]])
            words.append(common if common and draw.random() < 0.8 else draw.choice(vocabulary))
        found.setdefault("".join(words), " ".join(words))
    return list(found.values())


def chinese(longest=None):
    lines = read("chinese/zh-dev.txt")
    return [line for line in lines if not longest or len(line.replace(" ", "")) <= longest]


WORKLOADS = {
    "unigram": Workload("unigram", brent),
    "unigram-morph": Workload("unigram-morph", brent),
    "unigram-syll": Workload("unigram-syll", brent),
    "colloc": Workload("colloc", brent),
    "colloc-morph": Workload("colloc-morph", brent),
    "colloc-syll": Workload("colloc-syll", brent),
    "colloc3-syll": Workload("colloc3-syll", brent),
    "function-words": Workload("function-words", brent),
    "georgian-5000": Workload("prefix-stem-suffix", lambda: georgian(5000)),
    "left-recursive": Workload(LEFT_RECURSIVE, brent),
    "chinese-short": Workload("colloc", lambda: chinese(longest=60)),
    "lines-of-100": Workload("unigram", lambda: joined(100, lines=200)),
    "200-lines": Workload("colloc", lambda: brent()[:200], 1000),
    # py-cfg underflows on these, or is so slow that it would flatter the mean.
    "topical": Workload(TOPICAL, lambda: tagged(340), 3, in_mean=False),
    "chinese": Workload("colloc", chinese, 20, in_mean=False),
    "lines-of-300": Workload("unigram", lambda: joined(300), 50, in_mean=False),
    "lines-of-1000": Workload("unigram", lambda: joined(1000), 50, in_mean=False),
    "georgian-50000": Workload("prefix-stem-suffix", georgian, 10, in_mean=False),
    "million": Workload("unigram", lambda: distinct(1_000_000), 3, in_mean=False),
}
