"""Figures that describe a corpus."""

import math
from collections import Counter

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.scores import Scorer
from gramlet.runtime.data.segmentation import Segmentation

_WINDOW = 10  # words


def statistics(corpus: Corpus) -> dict[str, int | float]:
    """Those of words describe the lines that have gold."""
    lengths = np.diff(corpus.offsets)[corpus.filled()]
    found: dict[str, int | float] = {
        "utterances": len(lengths),
        "distinct_utterances": len(set(corpus.text) - {""}),
        "units": len(corpus.units),
        "distinct_units": len(corpus.alphabet),
        "units_seen_once": int(np.count_nonzero(np.bincount(corpus.units) == 1)),
        "units_per_utterance": float(lengths.mean()),
        "longest_utterance": int(lengths.max()),
    }
    if corpus.gold:
        reference = Scorer(corpus.text, corpus.gold).reference
        words = reference.counts()
        sizes = np.add.reduceat(reference.starts, reference.offsets[:-1], dtype=np.int32)
        units = int(np.diff(corpus.offsets)[np.flatnonzero(np.bincount(corpus.gold.lines))].sum())
        found |= {
            "words": words.total(),
            "distinct_words": len(words),
            "words_seen_once": sum(count == 1 for count in words.values()),
            "words_per_utterance": words.total() / len(reference),
            "one_word_utterances": int(np.count_nonzero(sizes == 1)),
            "mattr": _moving_type_token_ratio(reference),
            "segmentation_entropy": _segmentation_entropy(words, units),
        }
    return found


def unit_counts(corpus: Corpus) -> Counter[str]:
    return Counter(dict(zip(corpus.alphabet, np.bincount(corpus.units).tolist(), strict=False)))


def _moving_type_token_ratio(text: Segmentation) -> float:
    """The mean share of distinct words in a window. As in wordseg, the last window is left out."""
    numbers: dict[str, int] = {}
    words = np.array(
        [numbers.setdefault(x, len(numbers)) for b in text.blocks() for x in b.split()]
    )
    if (windows := len(words) - _WINDOW) <= 0:
        return math.nan
    distinct = 0
    is_new = np.ones(len(words), bool)  # unlike the `place` words before it
    for place in range(_WINDOW):
        if place:
            is_new[place:] &= words[place:] != words[:-place]
        distinct += int(np.count_nonzero(is_new[place : place + windows]))
    return distinct / windows / _WINDOW


def _segmentation_entropy(words: Counter[str], units: int) -> float:
    """wordseg's normalised segmentation entropy: -p log2 p over word tokens, for each gap."""
    counts = np.array(list(words.values()))
    shares = counts / counts.sum()
    return (
        float(-(counts * shares * np.log2(shares)).sum()) / (units - 1) if units > 1 else math.nan
    )
