"""Reading a corpus, with its gold if it has any."""

import warnings
from dataclasses import replace
from itertools import chain

import numpy as np

from gramlet.runtime.data.corpus import Corpus, Cutting, encode
from gramlet.runtime.data.gold import gold_by_line, gold_by_word
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.sources import SEGMENTED, Input, Source, open_source
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar

# A few entries with spaces do not make a word list segmented text.
_GOLD_SHARE = 0.05


def read_corpus(
    source: Source,
    grammar: Grammar | None = None,
    reading: Reading | None = None,
    gold: Source | None = None,
) -> Corpus:
    """`source` cut into the units, marks and edges of `grammar`."""
    opened = open_source(source, reading or Reading(), units=grammar.units if grammar else None)
    return corpus_of(opened, grammar, gold)


def corpus_of(opened: Input, grammar: Grammar | None, gold: Source | None = None) -> Corpus:
    kind = opened.reading.kind
    cutting = Cutting(kind, grammar.marks, grammar.edges) if grammar else Cutting(kind)
    table = None
    if opened.reading.format == "morphs" and gold is None:
        table = list(opened.batches)
        opened = replace(opened, batches=iter(table))
    corpus = encode(opened.name, opened.rows(), cutting)
    if not len(corpus.text.codes):
        raise GramletError(_why_empty(opened))
    if gold is not None:
        return replace(corpus, gold=read_gold(gold, corpus, opened.reading))
    if table is not None:
        return replace(corpus, gold=gold_by_word(opened.name, chain.from_iterable(table), corpus))
    if _has_gold(corpus):
        return corpus
    if opened.reading.boundary is not None:
        message = f"{opened.name} has no gold: {opened.reading.boundary!r} separates no words in it"
        warnings.warn(message, stacklevel=2)
    return replace(corpus, gold=None)


def read_gold(source: Source, corpus: Corpus, reading: Reading) -> Gold:
    """Gold for `corpus` from a file in any format, by line or by word."""
    options = Reading(
        None, "characters", reading.encoding, reading.boundary, reading.ignore, reading.speakers
    )
    opened = open_source(source, options, accept=SEGMENTED)
    if opened.reading.format == "morphs":
        return gold_by_word(opened.name, chain.from_iterable(opened.batches), corpus)
    return gold_by_line(segmented(opened, corpus.cutting), corpus)


def segmented(opened: Input, cutting: Cutting) -> Corpus:
    """Segmented text: its words are cut by the boundary if that occurs, and else by spaces."""
    batches = list(opened.batches)
    boundary = opened.reading.boundary
    if boundary and not any(boundary in line for batch in batches for line in batch):
        opened = replace(opened, reading=replace(opened.reading, boundary=None))
    corpus = encode(opened.name, replace(opened, batches=iter(batches)).rows(), cutting)
    if not len(corpus.text.codes):
        raise GramletError(_why_empty(opened))
    return corpus


def segmentation_of(corpus: Corpus) -> Segmentation:
    """The text of a `segmented` corpus, cut as it was written."""
    assert corpus.gold is not None
    return corpus.text.cut_at(corpus.gold.starts)


def _has_gold(corpus: Corpus) -> bool:
    assert corpus.gold is not None
    words = np.add.reduceat(
        corpus.gold.starts, corpus.text.offsets[corpus.gold.lines], dtype=np.int32
    )
    return bool(np.mean(words > 1) > _GOLD_SHARE)


def _why_empty(opened: Input) -> str:
    if opened.reading.format != "chat":
        return f"{opened.name} is empty: it has no utterances"
    who = ", ".join(opened.reading.speakers) or "a speaker other than CHI"
    return f"{opened.name} has no utterances by {who}; name speakers by code, as in --speaker MOT"
