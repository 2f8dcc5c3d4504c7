"""How the signs of a lexical type get their forms: what `cache`, `sounds` and `unknown` state."""

from dataclasses import dataclass, field
from typing import Literal, Self

from gramlet.runtime.ir.categories import Category, Functor
from gramlet.runtime.ir.grammar import Gamma, PitmanYor

Sound = Literal["letter", "vowel"]  # the letter beside a morph; the nearest vowel


@dataclass(frozen=True)
class Cache:
    parameters: PitmanYor = field(default_factory=PitmanYor)
    shrink: float = 0.0  # a fixed concentration is multiplied by (distinct words) ** -shrink


@dataclass(frozen=True)
class FormModel:
    cache: Cache  # of a sign's whole forms
    core: Cache | None = None  # of the beginning that a sign's forms share
    ending: Cache | None = None  # of what follows a core, for all signs together
    context: Cache | None = None  # of a functor's forms, for each category of argument
    sounds: tuple[Sound, ...] = ("letter", "vowel")  # what the choice of a form depends on
    unknown: bool = False  # a word may be read with a new form, whose constant is `?`

    @classmethod
    def usual(cls, category: Category) -> Self:
        """What holds unless the inventory says otherwise.

        A stem has one form until the words show more. Every word is a chance for the end of a stem
        to creep into an affix, so more words need a stricter prior on an affix's forms; a learned
        one would loosen with each such form and so let more of them in.
        """
        if isinstance(category, Functor):
            return cls(Cache(PitmanYor(0.0, 1.0), shrink=1.5), context=Cache())
        one_form = Cache(PitmanYor(0.0, Gamma(1.0, 0.05)))
        return cls(one_form, core=one_form, ending=Cache())
