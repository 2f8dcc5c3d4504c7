"""How often each segment was found and, against gold, how often rightly."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.scores import Scorer
from gramlet.runtime.data.segmentation import Segmentation


class WordCount(NamedTuple):
    """The last three are of the lines that are scored, and None without gold."""

    form: str
    count: int  # type: ignore[assignment]  # the column's name hides tuple.count
    gold_count: int | None = None
    hits: int | None = None
    false_alarms: int | None = None


def word_counts(found: Segmentation, scorer: Scorer | None) -> list[WordCount]:
    """The most often found first. Gold words that were never found come last."""
    counts = found.counts()
    if not scorer:
        return [WordCount(*entry) for entry in sorted(counts.items(), key=_commonest_first)]
    scored, gold = scorer.beside_reference(found.starts), scorer.gold_counts
    hits = _counts_of(scored, scorer.right_segments(found.starts))
    claims = counts if len(scored.codes) == len(found.codes) else scored.counts()
    forms = sorted(counts.keys() | gold.keys(), key=lambda x: (-counts[x], -gold[x], x))
    return [WordCount(x, counts[x], gold[x], hits[x], claims[x] - hits[x]) for x in forms]


def _commonest_first(entry: tuple[str, int]) -> tuple[int, str]:
    return -entry[1], entry[0]


def _counts_of(text: Segmentation, chosen: np.ndarray) -> Counter[str]:
    """`chosen` has a flag for each segment."""
    kept = np.repeat(chosen, np.diff(np.flatnonzero(text.starts), append=len(text.starts)))
    offsets = np.append(0, np.add.reduceat(kept, text.offsets[:-1], dtype=np.int64).cumsum())
    return Segmentation(text.codes[kept], offsets, text.starts[kept]).counts()
