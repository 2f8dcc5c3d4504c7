"""Where a word may be cut: the one difference between the paper's three models."""

import math
import random
from itertools import pairwise
from typing import Literal, get_args

from gramlet.runtime.data.examples import Cuts, Example, Examples
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import SyllableRule
from gramlet.runtime.ir.units import cut

Units = Literal["characters", "syllables", "morphemes", "random"]
UNITS: tuple[Units, ...] = get_args(Units)


def allowed_cuts(
    examples: Examples, units: Units, rule: SyllableRule | None, seed: int = 0
) -> list[Cuts]:
    """Per example. Only `morphemes` looks at the gold."""
    if units == "morphemes":
        return [_morphemes(examples, number) for number in range(len(examples))]
    if units == "random":
        generator = random.Random(seed)
        return [_random(row, generator) for row in examples.rows]
    words = {row.letters for row in examples.rows}
    if units == "characters":
        cuts = {letters: tuple(range(len(letters) + 1)) for letters in words}
    elif rule is None:
        raise GramletError(
            '--units syllables needs a rule in the grammar, as in `syllables vowels "aeiou"`'
        )
    else:
        vowels = set(cut(rule.vowels, "characters"))
        cuts = {letters: _syllables(letters, vowels, rule.onset) for letters in words}
    return [cuts[row.letters] for row in examples.rows]


def _morphemes(examples: Examples, number: int) -> Cuts:
    if cuts := examples.rows[number].morphemes:
        return cuts
    cause = "this word has no morphemes" if examples.with_gold() else "no `morphemes` column"
    raise GramletError(
        f"{examples.place(number)}: {cause}; --learner gold and --units morphemes need them "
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
