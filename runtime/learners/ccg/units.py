"""Where a word may be cut: the one difference between the paper's three models."""

import math
import random
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, FREE, REQUIRED, Corpus
from gramlet.runtime.data.examples import Cuts, Example
from gramlet.runtime.data.pairs import examples_in, gold_starts, spaces_of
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
        return cut_only_at(corpus, gold_starts(corpus))
    if units == "random":
        generator = random.Random(seed)
        cuts = [_random(row, generator) for row in examples_in(corpus)]
    elif rule is None:
        raise GramletError(
            '--units syllables needs a rule in the grammar, as in `syllables vowels "aeiou"`'
        )
    else:
        vowels = set(cut(rule.vowels, "characters"))
        syllables = cache(lambda letters, spaces: _syllables(letters, spaces, vowels, rule.onset))
        cuts = [syllables(row.letters, row.spaces) for row in examples_in(corpus)]
    free = np.zeros(len(corpus.units), bool)
    words = zip(corpus.offsets.tolist(), cuts, strict=False)
    free[[first + place for first, own in words for place in own[:-1]]] = True
    return cut_only_at(corpus, free)


def cut_only_at(corpus: Corpus, free: np.ndarray | bool) -> Corpus:
    """Before the units that are `free`, and at spaces."""
    gaps = np.where(spaces_of(corpus), REQUIRED, np.where(free, FREE, FORBIDDEN))
    return replace(corpus, gaps=gaps.astype(np.int8))


def _check_gold(corpus: Corpus) -> None:
    lacking = np.setdiff1d(corpus.filled(), corpus.gold.lines if corpus.gold else [])
    if len(lacking):
        cause = "this word has no morphemes" if corpus.gold else "no `morphemes` column"
        raise GramletError(
            f"{corpus.place(lacking[0])}: {cause}; --learner gold and --units morphemes need them "
            "for every word, written like `adam-lar-a`"
        )


def _syllables(letters: tuple[str, ...], spaces: Cuts, vowels: set[str], onset: int) -> Cuts:
    nuclei = [place for place, letter in enumerate(letters) if letter in vowels]
    inner = (
        max(earlier + 1, later - onset)
        for earlier, later in pairwise(nuclei)
        if not any(earlier < space <= later for space in spaces)
    )
    return (0, *inner, len(letters))


def _random(example: Example, generator: random.Random) -> Cuts:
    """Each gap is cut with probability 1/2, given that every constant gets a unit."""
    gaps = range(1, len(example.letters))
    sizes = range(min(len(example.meaning.constants()) - 1, len(gaps)), len(gaps) + 1)
    [size] = generator.choices(sizes, [math.comb(len(gaps), size) for size in sizes])
    return (0, *sorted(generator.sample(gaps, size)), len(example.letters))
