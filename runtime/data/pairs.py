"""Words paired with meanings: from the rows of a table to a corpus, and back."""

import os
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.data.cleaning import cleaner
from gramlet.runtime.data.corpus import FREE, REQUIRED, Corpus, Cutting, encode
from gramlet.runtime.data.examples import Cuts, Example, Examples, Text, meanings_of
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.files.text import name_of


def read_pairs(table: Any, reading: Reading | None = None) -> Corpus:
    """From a file, the name of a corpus, a data frame, or rows as tuples or dictionaries."""
    reading = reading or Reading()
    if isinstance(table, str | os.PathLike):
        path = table if table == "-" else locate(table)
        read = replace(Examples.read(path, reading.encoding, reading.column), name=name_of(table))
    else:
        read = Examples.given(table, reading.column)
    return corpus_of_pairs(read.name, _respelled(read, reading), read.lines)


def settled_for(table: Corpus, reading: Reading) -> Reading:
    """With the choice that --lowercase made for this table."""
    return replace(reading, dotless="ı" in table.alphabet) if reading.lowercase else reading


def _respelled(examples: Examples, reading: Reading) -> Sequence[Example]:
    dotless = reading.lowercase and any("ı" in row.word for row in examples.rows)
    if (clean := cleaner(replace(reading, dotless=dotless))) is None:
        return examples.rows
    in_morphs = cleaner(replace(reading, dotless=dotless, drop_punctuation=False)) or str
    cells = ((clean(word), lf, in_morphs(morphs)) for word, lf, morphs in examples.cells())
    return Examples.of(zip(examples.lines, cells, strict=True), examples.name).rows


def corpus_of_pairs(name: str, examples: Sequence[Example], numbers: Sequence[int]) -> Corpus:
    """The morphemes become its gold, and each space a required cut."""
    cells = cache(
        lambda row: (
            row.pieces(sorted({0, *(row.morphemes or ()), *row.spaces, len(row.letters)})),
            row.lf,
        )
    )
    pieces, meanings = zip(*map(cells, examples), strict=True)
    corpus = encode(name, zip(numbers, pieces, strict=True), Cutting())
    with_gold = np.flatnonzero([row.morphemes is not None for row in examples])
    gold = corpus.take(with_gold).gold if len(with_gold) else None
    gaps = np.full(len(corpus.units), FREE, np.int8)
    firsts = zip(corpus.offsets.tolist(), examples, strict=False)
    gaps[[first + place for first, row in firsts for place in row.spaces]] = REQUIRED
    return replace(
        corpus,
        gold=gold and replace(gold, lines=with_gold),
        gaps=gaps if REQUIRED in gaps else None,
        meanings=meanings,
    )


def examples_in(corpus: Corpus) -> list[Example]:
    """Each line's letters, spaces and meanings, without its gold."""
    assert corpus.meanings is not None
    letters = [corpus.alphabet[unit] for unit in corpus.units.tolist()]
    spans, spaces = pairwise(corpus.offsets.tolist()), cuts_of_lines(corpus, spaces_of(corpus))
    return [
        Example(tuple(letters[start:end]), terms[0], None, own[:-1], terms[1:])
        for (start, end), terms, own in zip(
            spans, map(meanings_of, corpus.meanings), spaces, strict=True
        )
    ]


def spaces_of(corpus: Corpus) -> np.ndarray:
    """Per unit, whether a space stands before it."""
    return np.zeros(len(corpus.units), bool) if corpus.gaps is None else corpus.gaps == REQUIRED


def written(corpus: Corpus, line: int) -> str:
    """A line with its spaces."""
    gaps = () if corpus.gaps is None else corpus.gaps[slice(*corpus.offsets[line : line + 2])]
    spaces = np.flatnonzero(np.equal(gaps, REQUIRED)).tolist()
    return Text(tuple(corpus.line(line)), tuple(spaces)).form()


def gold_starts(corpus: Corpus) -> np.ndarray:
    """Per unit, whether a gold morph starts there. Each line must have one gold analysis."""
    assert corpus.gold is not None
    return corpus.gold.starts[corpus.positions(np.arange(len(corpus)))]


def cuts_of_lines(corpus: Corpus, starts: np.ndarray) -> list[Cuts]:
    """From a flag for each unit to each line's cuts."""
    places = np.flatnonzero(starts)
    firsts = np.searchsorted(places, corpus.offsets)
    inner = (places - np.repeat(corpus.offsets[:-1], np.diff(firsts))).tolist()
    spans, lengths = pairwise(firsts.tolist()), np.diff(corpus.offsets).tolist()
    return [(*inner[a:b], length) for (a, b), length in zip(spans, lengths, strict=True)]
