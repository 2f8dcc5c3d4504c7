"""Matching a gold file to a corpus: line by line, or word by word."""

import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import islice, zip_longest

import numpy as np

from gramlet.runtime.data.analyses import morphs_of
from gramlet.runtime.data.cleaning import cleaner
from gramlet.runtime.data.columns import Analysed
from gramlet.runtime.data.corpus import Corpus, Cutting
from gramlet.runtime.data.recognition import cutting_sign
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.sources import Input
from gramlet.runtime.ir.errors import GramletError


def gold_by_line(gold: Corpus, corpus: Corpus) -> Gold:
    """The two must spell the same lines, blank ones aside."""
    assert gold.gold is not None
    same_lines = np.array_equal(*(x.text.offsets[x.text.filled()] for x in (gold, corpus)))
    if not (same_lines and np.array_equal(gold.text.codes, corpus.text.codes)):
        raise GramletError(_first_disagreement(gold, corpus) + _boundary_advice(corpus))
    return Gold(corpus.text.filled(), gold.gold.starts)


def analysed_rows(opened: Input, cutting: Cutting) -> Iterator[Analysed]:
    """The rows of a table of morphs, spelled as `opened.reading` spells a corpus."""
    assert opened.table is not None
    rows = opened.table.analysed(opened.lines(), tokens=cutting.written.kind == "tokens")
    clean = cleaner(opened.reading)
    # Whether a hyphen is punctuation depends on the whole word, which the morphs then follow.
    unspelled = (*opened.reading.ignore, *cutting.marks)
    respell = cleaner(replace(opened.reading, drop_punctuation=False, ignore=unspelled))
    for row in rows:
        if clean or respell:
            word = clean(row.word) if clean else row.word
            letters = "".join((respell(word) if respell else word).split())
            texts = (" ".join(map(respell or str, morphs)) for morphs in row.analyses)
            found = [morphs for text in texts if (morphs := morphs_of(letters, text))]
            row = row._replace(word=word, analyses=found)
        if row.word.strip():
            yield row


def gold_by_word(
    name: str, rows: Sequence[Analysed], corpus: Corpus, *, of_tokens: bool = False
) -> Gold:
    """Each gold word is scored once, at the first line of the corpus that is that word.

    In a table `of_tokens` whose words are the corpus's lines, each row is scored at its own.
    """
    filled = [(line, word) for line, word in enumerate(corpus.text) if word]
    lines = {word: line for line, word in reversed(filled)}
    by_row = of_tokens and ["".join(x.word.split()) for x in rows] == [word for _, word in filled]
    found: list[tuple[int, str]] = []
    misspelled, absent = [], []
    for place, row in enumerate(rows):
        if not row.analyses:
            misspelled += [row] * row.has_cell
        elif (line := filled[place][0] if by_row else lines.get("".join(row.analyses[0]))) is None:
            absent.append(row)
        else:
            found += [(line, " ".join(morphs)) for morphs in row.analyses]
    notes = [
        f"{name}:{left[0].number}: {left[0].word} {fault}; {len(left):,} such rows are not scored"
        for left, fault in [
            (absent, f"is not a line of {corpus.name}"),
            (misspelled, "is not spelled by its morphs"),
        ]
        if left
    ]
    if not found:
        cause = f"{notes[0]}, which leaves none" if notes else f"{name} has no analyses"
        raise GramletError(cause + _boundary_advice(corpus))
    for note in notes:
        warnings.warn(note, stacklevel=2)
    found.sort(key=lambda pair: pair[0])
    starts = Segmentation.of(analysis for _, analysis in found).starts
    return Gold(np.array([line for line, _ in found]), starts)


def _boundary_advice(corpus: Corpus) -> str:
    sign = cutting_sign(list(islice(corpus.text, 500)))
    return f"\nIf {sign} marks the cuts in {corpus.name}, add --boundary='{sign}'" if sign else ""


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
