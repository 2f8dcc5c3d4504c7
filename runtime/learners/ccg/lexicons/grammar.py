"""A lexicon in use: the readings of words, and the forms of meanings."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from functools import cached_property

from gramlet.runtime.data.examples import Cuts, Text, meaning_of, text_of
from gramlet.runtime.ir.categories import Category
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Combinator
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.generation import Realizer
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.lexicons.recognition import Recognizer

MOST_LISTED = 1000


class WordGrammar:
    """A lexicon, with what the inventory says of combining items. Using it never changes it."""

    def __init__(
        self,
        lexicon: Lexicon,
        start: Category,
        combinators: Sequence[Combinator] = (),
        units: UnitKind = "characters",
    ) -> None:
        self.lexicon, self.start, self.combinators, self.units = lexicon, start, combinators, units

    def __repr__(self) -> str:
        return f"<{type(self).__name__} with {self.lexicon!r}>"

    def spelled(self, word: str) -> str:
        """As the words that it learned from were spelled."""
        return word

    def parse(self, word: str, count: int = MOST_LISTED) -> list[Derivation]:
        """The word's readings, heaviest first: all of them, or the first `count`."""
        text = text_of(self.spelled(word))
        return self._recognizer.readings(text, checked(count), self._cuts(text))

    def count_readings(self, word: str) -> int:
        """With combinators, a count above MOST_LISTED may include some readings twice."""
        text = text_of(self.spelled(word))
        total = int(self._recognizer.count([text], [self._cuts(text)])[0])
        if self.combinators and 1 < total <= MOST_LISTED:
            return len(self._recognizer.readings(text, total, self._cuts(text)))
        return total

    def generate(self, lf: str, count: int = MOST_LISTED) -> list[Derivation]:
        """The derivations of a logical form, heaviest first. Each has a `form`."""
        return self._realizer.forms(meaning_of(lf), checked(count))

    def unknown_constants(self, lf: str) -> list[str]:
        return self._realizer.unknown(meaning_of(lf))

    def segment(self, word: str) -> list[str]:
        """The morphs of the heaviest reading. A word that has none stays whole."""
        return self.segment_all([word])[0] or [word]

    def segment_all(self, words: Iterable[str]) -> list[list[str]]:
        """As `segment`, but a word without a reading gives an empty list."""
        words, texts = list(words), {}
        for word in dict.fromkeys(words):
            with suppress(GramletError):  # it is empty, or too long
                texts[word] = text_of(self.spelled(word))
        parses = self._recognizer.best(list(texts.values()), list(map(self._cuts, texts.values())))
        found = {
            word: [text.form(start, end) for _, start, end in parse if start < end]
            for (word, text), parse in zip(texts.items(), parses, strict=True)
        }
        return [list(found.get(word, ())) for word in words]

    def _cuts(self, text: Text) -> Cuts:
        """Empty if it may be cut anywhere."""
        return (0, *text.spaces, len(text.letters)) if self.units == "tokens" else ()

    @cached_property
    def _recognizer(self) -> Recognizer:
        return Recognizer(self.lexicon, self.start, self.combinators)

    @cached_property
    def _realizer(self) -> Realizer:
        return Realizer(self.lexicon, self.start, self.combinators)


def checked(count: int) -> int:
    if count < 1:
        raise GramletError("the number to list must be at least 1")
    return count
