"""Interlinear text as a corpus: a line for each glossed word, with its meaning and its tiers."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cache
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, FREE, Corpus, Cutting, encode
from gramlet.runtime.data.examples import LONGEST_WORD, MOST_CONSTANTS
from gramlet.runtime.data.flextext import UNGLOSSED
from gramlet.runtime.data.interlinear import Interlinear, Sentence
from gramlet.runtime.data.underlying import align
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.glossing.words import Orthography, chains_of, meaning_of, pieces_of


class Tiers(NamedTuple):
    """What the text says of one word."""

    written: str
    morphs: str  # empty if there are none that fit the gloss
    gloss: str  # empty for punctuation that has none
    translation: str = ""  # only for the first word of a sentence, and then with a space before it


def corpus_of(text: Interlinear) -> Corpus:
    found = [(each.line, tiers) for each in text.sentences for tiers in _glossed_words(each)]
    if not found:
        raise GramletError(_why_empty(text))
    token = cache(Orthography.of(tiers.written for _, tiers in found).token)
    chains = chains_of(tiers.gloss or tiers.written for _, tiers in found)
    meanings = {gloss: meaning_of(chain) for gloss, chain in chains.items()}
    corpus = encode(text.name, ((n, [token(each.written).word]) for n, each in found), Cutting())
    return replace(
        corpus,
        gold=None,
        meanings=tuple(meanings[tiers.gloss or tiers.written] for _, tiers in found),
        tiers=tuple(tiers for _, tiers in found),
    )


def tiers_of(corpus: Corpus) -> list[Tiers]:
    return [Tiers(*tiers) for tiers in corpus.tiers or ()]


def sentences_of(corpus: Corpus) -> list[Sentence]:
    """The inverse of `corpus_of`, for the words that it kept."""
    groups: list[tuple[int, list[Tiers]]] = []
    for line, tiers in zip(corpus.numbers.tolist(), tiers_of(corpus), strict=True):
        if tiers.translation or not groups or groups[-1][0] != line:
            groups.append((line, []))
        groups[-1][1].append(tiers)
    sentences = []
    for line, group in groups:
        words, morphs, glosses, translations = zip(*group, strict=True)
        sentences.append(Sentence(line, [], words, morphs, glosses, translations[0].strip()))
    return sentences


def orthography_of(corpus: Corpus) -> Orthography:
    return Orthography.of(tiers[0] for tiers in corpus.tiers or ())


def with_known_cuts(corpus: Corpus) -> Corpus:
    """Forbid the cuts that a word's morphs rule out."""
    if not any(tiers.morphs for tiers in tiers_of(corpus)):
        return corpus
    gaps, small = np.full(len(corpus.units), FREE, np.int8), orthography_of(corpus).small
    known: dict[tuple[str, str], np.ndarray] = {}
    for line, (written, morphs, *_) in enumerate(tiers_of(corpus)):
        if morphs:
            own = gaps[corpus.offsets[line] : corpus.offsets[line + 1]]
            if (written, morphs) not in known:
                places = align(corpus.line(line), pieces_of(small(morphs))).places
                own[1:] = FORBIDDEN
                own[[place for each in places for place in each if place < len(own)]] = FREE
            own[:] = known.setdefault((written, morphs), own)
    return replace(corpus, gaps=gaps)


def _glossed_words(sentence: Sentence) -> Iterator[Tiers]:
    translation = f" {sentence.translation}"
    morphs = sentence.morphs or [""] * len(sentence.words)
    for written, cut, gloss in zip(sentence.words, morphs, sentence.glosses, strict=False):
        size = len(pieces_of(gloss))
        if len(written) <= LONGEST_WORD and size <= MOST_CONSTANTS and UNGLOSSED not in gloss:
            fits = len(pieces_of(cut)) == size and len(cut) <= 2 * LONGEST_WORD
            yield Tiers(written, cut * fits, gloss, translation)
            translation = ""


def _why_empty(text: Interlinear) -> str:
    if text.is_plain:
        return (
            f"{text.name} is not interlinear text: no line begins with a marker such as \\t or \\g"
        )
    if complaint := next(text.complaints(["gloss"]), None):
        return f"{complaint[1]}, and no other sentence has a gloss for each word"
    return (
        f"{text.name} has no glosses under \\{text.markers['gloss']}; "
        "if they have another marker, name it as in --marker gloss=gn"
    )
