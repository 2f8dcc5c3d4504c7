"""Matching a gold file to a corpus: line by line, or word by word."""

import warnings
from collections.abc import Iterable
from itertools import zip_longest

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.word_tables import analyses_of, is_header
from gramlet.runtime.ir.errors import GramletError


def gold_by_line(gold: Corpus, corpus: Corpus) -> Gold:
    """The two must spell the same lines, blank ones aside."""
    assert gold.gold is not None
    same_lines = np.array_equal(np.unique(gold.text.offsets), np.unique(corpus.text.offsets))
    if not (same_lines and np.array_equal(gold.text.codes, corpus.text.codes)):
        raise GramletError(_first_disagreement(gold, corpus))
    return Gold(corpus.text.filled(), gold.gold.starts)


def gold_by_word(name: str, rows: Iterable[str], corpus: Corpus) -> Gold:
    """Each gold word is scored once, at the first line of the corpus that is that word."""
    lines: dict[str, int] = {}
    for line, word in enumerate(corpus.text):
        lines.setdefault(word, line)
    found: list[tuple[int, str]] = []
    misspelled, absent = [], []
    for number, row in enumerate(rows, 1):
        word, analyses = analyses_of(row)
        if not word or is_header(row):
            continue
        if not analyses:
            misspelled.append((number, word))
        elif word not in lines:
            absent.append((number, word))
        else:
            found += [(lines[word], " ".join(morphs)) for morphs in analyses]
    notes = [
        f"{name}:{left[0][0]}: {left[0][1]} {fault}; {len(left):,} such rows are not scored"
        for left, fault in [
            (absent, f"is not a line of {corpus.name}"),
            (misspelled, "is not spelled by its morphs"),
        ]
        if left
    ]
    if not found:
        raise GramletError(f"{notes[0]}, which leaves none" if notes else f"{name} is empty")
    for note in notes:
        warnings.warn(note, stacklevel=2)
    found.sort(key=lambda pair: pair[0])
    starts = Segmentation.of(analysis for _, analysis in found).starts
    return Gold(np.array([line for line, _ in found]), starts)


def _first_disagreement(gold: Corpus, corpus: Corpus) -> str:
    ours, theirs = (
        ((line, text) for line, text in enumerate(side.text) if text) for side in (corpus, gold)
    )
    one, other = next(
        (one, other)
        for one, other in zip_longest(ours, theirs)
        if not (one and other and one[1] == other[1])
    )
    if one is None:
        return f"{corpus.name} ends early: it has nothing to match {gold.place(other[0])}"
    if other is None:
        return f"{gold.name} ends early: it has nothing to match {corpus.place(one[0])}"
    same = next(n for n, (a, b) in enumerate(zip_longest(one[1], other[1])) if a != b)
    start = max(same - 30, 0)
    return (
        f"{corpus.place(one[0])} and {gold.place(other[0])} differ in their text, spaces aside:\n"
        f"  {one[1][start : start + 70]}\n  {other[1][start : start + 70]}"
    )
