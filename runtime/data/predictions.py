"""Reading a segmentation that is to be scored, and its gold."""

import warnings
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import Corpus, Cutting, encode, starts_of
from gramlet.runtime.data.gold import analysed_rows
from gramlet.runtime.data.reader import gold_of, segmentation_of, segmented
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.sources import Input, Source, open_segmented


class Prediction(NamedTuple):
    corpus: Corpus  # in characters
    alternatives: list[np.ndarray]  # the `starts` of each word's second analysis, third...

    @property
    def starts(self) -> np.ndarray:
        return segmentation_of(self.corpus).starts


def read_prediction(opened: Input) -> Prediction:
    """In a table, a word that none of its analyses spells counts as uncut."""
    if opened.reading.format != "morphs":
        return Prediction(segmented(opened, Cutting()), [])
    rows = list(analysed_rows(opened, Cutting()))
    if wrong := [row for row in rows if row.has_cell and not row.analyses]:
        warnings.warn(
            f"{opened.name}:{wrong[0].number}: {wrong[0].word} is not spelled by its morphs; "
            f"{len(wrong):,} such rows are scored as uncut",
            stacklevel=2,
        )
    choices = [row.analyses or [["".join(row.word.split())]] for row in rows]
    firsts = ((row.number, each[0]) for row, each in zip(rows, choices, strict=True))
    alternatives = [
        Segmentation.of(" ".join(each[rank % len(each)]) for each in choices).starts
        for rank in range(1, max(map(len, choices), default=1))
    ]
    return Prediction(encode(opened.name, firsts, Cutting()), alternatives)


def gold_and_units(source: Source, corpus: Corpus, reading: Reading) -> tuple[Gold, np.ndarray]:
    """Also where units start: the gold's phones or syllables if it shows them, else characters."""
    copies = open_segmented(source, reading, reading.format).held()
    gold, opened = gold_of(next(copies), corpus), next(copies)
    has_tokens = reading.written == "tokens" and opened.reading.boundary is not None
    if opened.reading.format == "wordseg" or (has_tokens and opened.reading.format == "plain"):
        as_units = replace(
            opened.reading, units="syllables" if reading.has_tagged_syllables else "tokens"
        )
        corpus = segmented(replace(opened, reading=as_units), Cutting("tokens"))
    return gold, starts_of(corpus.text, corpus.positions(np.arange(len(corpus))))
