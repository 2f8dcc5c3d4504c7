"""A lexicon in use: the readings of words, and the forms of meanings."""

from collections.abc import Iterable
from functools import cached_property

from gramlet.runtime.data.examples import LONGEST_WORD, letters_of, meaning_of
from gramlet.runtime.ir.categories import Category
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.generation import Realizer
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.lexicons.recognition import Recognizer

MOST_LISTED = 1000


class WordGrammar:
    """A lexicon, and the category of a whole word. Using it never changes it."""

    def __init__(self, lexicon: Lexicon, start: Category) -> None:
        self.lexicon, self.start = lexicon, start

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {self.lexicon!r}>"

    def spelled(self, word: str) -> str:
        """As the words that it learned from were spelled."""
        return word

    def parse(self, word: str, count: int = MOST_LISTED) -> list[Derivation]:
        """The word's readings, heaviest first: all of them, or the first `count`."""
        return self._recognizer.readings(letters_of(self.spelled(word)), _checked(count))

    def count_readings(self, word: str) -> int:
        return int(self._recognizer.count([letters_of(self.spelled(word))])[0])

    def generate(self, lf: str, count: int = MOST_LISTED) -> list[Derivation]:
        """The derivations of a logical form, heaviest first. Each has a `form`."""
        return self._realizer.forms(meaning_of(lf), _checked(count))

    def unknown_constants(self, lf: str) -> list[str]:
        return self._realizer.unknown(meaning_of(lf))

    def segment(self, word: str) -> list[str]:
        """The morphs of the heaviest reading. A word that has none stays whole."""
        return self.segment_all([word])[0] or [word]

    def segment_all(self, words: Iterable[str]) -> list[list[str]]:
        """As `segment`, but a word without a reading gives an empty list."""
        spelled = [tuple(cut(self.spelled(word), "characters")) for word in words]
        distinct = [word for word in dict.fromkeys(spelled) if 0 < len(word) <= LONGEST_WORD]
        parses = dict(zip(distinct, self._recognizer.best(distinct), strict=True))
        return [
            ["".join(word[start:end]) for _, start, end in parses.get(word, ())] for word in spelled
        ]

    @cached_property
    def _recognizer(self) -> Recognizer:
        return Recognizer(self.lexicon, self.start)

    @cached_property
    def _realizer(self) -> Realizer:
        return Realizer(self.lexicon, self.start)


def _checked(count: int) -> int:
    if count < 1:
        raise GramletError("the number to list must be at least 1")
    return count
