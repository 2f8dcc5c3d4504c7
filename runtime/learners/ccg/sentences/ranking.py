"""The readings of a new sentence, likeliest first.

The chart proposes meanings. Each is then scored by three things: how likely the lexicon makes the
words, how likely the model of meanings finds it, and whether the words call for its constants.
"""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from difflib import get_close_matches
from functools import cached_property, lru_cache

import numpy as np
from scipy.special import softmax

from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation, derivation_of
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.sentences.cues import Cues
from gramlet.runtime.learners.ccg.sentences.expectations import Expectations
from gramlet.runtime.learners.ccg.sentences.items import NEW, Expression, Words
from gramlet.runtime.learners.ccg.sentences.network import Network, head_of
from gramlet.runtime.learners.ccg.sentences.proposal import Guess, Proposal
from gramlet.runtime.learners.ccg.sentences.rules import ReadingRules
from gramlet.runtime.learners.ccg.signs.combinators import Step

# Of the words, the meaning, the cues and the number of constants. They were fitted by
# cross-validation, once for four languages. The last makes up for counting a constant's rarity
# both in the meaning and in the cues.
WEIGHTS = np.array([0.6, 0.8, 0.7, 1.2])
_UNLIKELY = 0.001  # a meaning that is less probable is no reading
_ALIKE = 0.75  # the share of letters by which a new word is taken for a known one


class Ranker:
    """`sentences` and `meanings` are the examples that the lexicon was learned from."""

    def __init__(
        self,
        inventory: Inventory,
        lexicon: Lexicon,
        sentences: Sequence[Words],
        meanings: Sequence[Term],
    ) -> None:
        self._inventory, self._lexicon, self._examples = inventory, lexicon, (sentences, meanings)
        terms = [*meanings, *dict.fromkeys(item.sign.term for item in lexicon)]
        parts = (part for term in terms for part in term.parts() if isinstance(part.head, str))
        self._heads = sorted(set(map(head_of, parts)))
        self._expression = Expression(lexicon, dict(self._heads))
        self._words = dict.fromkeys(self._expression.words)
        self._met = {word for sentence in sentences for word in sentence}
        self.guesses = lru_cache(maxsize=1)(self._guesses)  # they are counted, and then listed

    def readings(self, words: Words, count: int) -> list[Derivation]:
        """One derivation for each meaning."""
        heard = tuple(map(self._heard, words))
        return [
            replace(self._derivation(guess, words, heard), probability=probability)
            for guess, probability in self.guesses(words)[:count]
        ]

    def _guesses(self, words: Words) -> list[tuple[Guess, float]]:
        """With their probabilities."""
        if not (guesses := self._proposal.guesses(tuple(map(self._heard, words)))):
            return []
        probabilities = softmax(self.evidence(words, guesses) @ WEIGHTS).tolist()
        ranked = sorted(zip(guesses, probabilities, strict=True), key=lambda pair: -pair[1])
        return [pair for pair in ranked if pair[1] >= _UNLIKELY]

    def evidence(self, words: Words, guesses: Sequence[Guess]) -> np.ndarray:
        """A row for each guess, and a column for each of WEIGHTS."""
        meanings = [guess.meaning for guess in guesses]
        return np.column_stack(
            [
                [guess.log_likelihood for guess in guesses],
                list(map(self._expected.log_probability, meanings)),
                self._cues.log_odds(words, meanings),
                [len(meaning.constants()) for meaning in meanings],
            ]
        )

    def probabilities(self) -> Lexicon:
        """The lexicon, with each item's probability given its owner."""
        given = self._expression.probability
        weights = {item: given(item.sign, tuple(item.form.split())) for item in self._lexicon}
        return Lexicon(weights, self._lexicon.bound)

    def _heard(self, word: str) -> str:
        """A word that was never met is often another form of a known one."""
        if word in self._words or word in self._met:
            return word if word in self._words else NEW
        if word.lower() in self._words:
            return word.lower()
        return next(iter(get_close_matches(word, self._words, 1, _ALIKE)), NEW)

    def _derivation(self, guess: Guess, words: Words, heard: Words) -> Derivation:
        def preorder() -> Iterator[Step | tuple[Item, float]]:
            start = 0
            for step in self._proposal.preorder(guess):
                if isinstance(step, Step):
                    yield step
                    continue
                sign, span = step[0], slice(start, start := start + step[1])
                item = Item(" ".join(words[span]), *map(str, sign))
                yield item, self._expression.probability(sign, heard[span])

        return derivation_of(list(preorder()), self._lexicon)

    @cached_property
    def _expected(self) -> Expectations:
        names = sum(not arguments for _, arguments in self._heads)
        return Expectations(self._examples[1], names, self._inventory.meanings)

    @cached_property
    def _cues(self) -> Cues:
        return Cues(*self._examples)

    @cached_property
    def _proposal(self) -> Proposal:
        network = Network(self._inventory, self._lexicon, self._heads)
        rules = ReadingRules(network, self._inventory.start, self._expression, self._expected)
        return Proposal(rules, self._expected)
