"""Where a word may be cut: the one difference between the paper's three models."""

import math
import random
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, FREE, Corpus
from gramlet.runtime.data.examples import Cuts, Example
from gramlet.runtime.data.pairs import examples_in, gold_starts
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import SyllableRule
from gramlet.runtime.ir.units import cut


def limit_cuts(
    corpus: Corpus, units: str | None, rule: SyllableRule | None = None, seed: int = 0
) -> Corpus:
    """Forbid the cuts inside units. Only `morphemes` looks at the gold."""
    if units in (None, "characters"):
        return corpus
    if units == "morphemes":
        _check_gold(corpus)
        return replace(corpus, gaps=np.where(gold_starts(corpus), FREE, FORBIDDEN).astype(np.int8))
    if units == "random":
        generator = random.Random(seed)
        cuts = [_random(row, generator) for row in examples_in(corpus)]
    elif rule is None:
        raise GramletError(
            '--units syllables needs a rule in the grammar, as in `syllables vowels "aeiou"`'
        )
    else:
        vowels = set(cut(rule.vowels, "characters"))
        syllables = cache(lambda letters: _syllables(letters, vowels, rule.onset))
        cuts = [syllables(row.letters) for row in examples_in(corpus)]
    gaps = np.full(len(corpus.units), FORBIDDEN, np.int8)
    words = zip(corpus.offsets.tolist(), cuts, strict=False)
    gaps[[first + place for first, own in words for place in own[:-1]]] = FREE
    return replace(corpus, gaps=gaps)


def _check_gold(corpus: Corpus) -> None:
    lacking = np.setdiff1d(corpus.filled(), corpus.gold.lines if corpus.gold else [])
    if len(lacking):
        cause = "this word has no morphemes" if corpus.gold else "no `morphemes` column"
        raise GramletError(
            f"{corpus.place(lacking[0])}: {cause}; --learner gold and --units morphemes need them "
            "for every word, written like `adam-lar-a`"
        )


def _syllables(letters: tuple[str, ...], vowels: set[str], onset: int) -> Cuts:
    nuclei = [place for place, letter in enumerate(letters) if letter in vowels]
    inner = (max(earlier + 1, later - onset) for earlier, later in pairwise(nuclei))
    return (0, *inner, len(letters))


def _random(example: Example, generator: random.Random) -> Cuts:
    """Each gap is cut with probability 1/2, given that every constant gets a unit."""
    gaps = range(1, len(example.letters))
    sizes = range(min(len(example.meaning.constants()) - 1, len(gaps)), len(gaps) + 1)
    [size] = generator.choices(sizes, [math.comb(len(gaps), size) for size in sizes])
    return (0, *sorted(generator.sample(gaps, size)), len(example.letters))
