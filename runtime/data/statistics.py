"""Figures that describe a corpus."""

from collections import Counter

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.scores import Scorer


def statistics(corpus: Corpus) -> dict[str, int | float]:
    """Those of words describe the lines that have gold."""
    lengths = np.diff(corpus.offsets)[corpus.filled()]
    found: dict[str, int | float] = {
        "utterances": len(lengths),
        "distinct_utterances": len(set(corpus.text) - {""}),
        "units": len(corpus.units),
        "distinct_units": len(corpus.alphabet),
        "units_per_utterance": float(lengths.mean()),
        "longest_utterance": int(lengths.max()),
    }
    if corpus.gold:
        reference = Scorer(corpus.text, corpus.gold).reference
        words = reference.counts()
        found |= {
            "words": words.total(),
            "distinct_words": len(words),
            "words_seen_once": sum(count == 1 for count in words.values()),
            "words_per_utterance": words.total() / len(reference),
        }
    return found


def unit_counts(corpus: Corpus) -> Counter[str]:
    return Counter(dict(zip(corpus.alphabet, np.bincount(corpus.units).tolist(), strict=False)))
