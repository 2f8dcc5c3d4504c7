"""Draws derivations of a new sentence from the engine's chart, and sorts them by meaning."""

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from gramlet.runtime.engine.decoding import decode
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.ir.tables import Utterances
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.meanings import TOP, Path
from gramlet.runtime.learners.ccg.sentences.expectations import Expectations
from gramlet.runtime.learners.ccg.sentences.items import Words
from gramlet.runtime.learners.ccg.sentences.network import head_of, path_to_argument
from gramlet.runtime.learners.ccg.sentences.rules import Move, ReadingRules
from gramlet.runtime.learners.ccg.signs.combinators import Step

_DRAWS = 300
_IDENTITY = Term(0, lambdas=1)


class Guess(NamedTuple):
    """A meaning that was drawn."""

    meaning: Term
    log_likelihood: float  # of the words given the meaning, but for a term that all guesses share
    trees: list[np.ndarray]  # the rules of each draw, in preorder


class Proposal(Parser):
    def __init__(self, rules: ReadingRules, expected: Expectations) -> None:
        super().__init__(rules.tables)
        self._rules, self._expected = rules, expected
        self._units = {unit: number for number, unit in enumerate(rules.tables.units)}
        self._adds_meaning = np.zeros(len(rules.tables.rule_parent), bool)
        for rule, move in rules.moves.items():
            self._adds_meaning[rule] = not move.sign or move.sign.term != _IDENTITY

    def guesses(self, words: Words) -> list[Guess]:
        """Each word is one of the lexicon's, or NEW. The same words give the same guesses."""
        alike = defaultdict(list)
        for tree in self._draws(words):
            alike[tuple(tree[self._adds_meaning[tree]].tolist())].append(tree)
        weights: dict[Term, float] = defaultdict(float)
        drawn: dict[Term, list[np.ndarray]] = defaultdict(list)
        for rules, trees in alike.items():
            meaning, prior = self._meaning([self._rules.moves[rule] for rule in rules])
            weights[meaning] += len(trees) / prior
            drawn[meaning] += trees
        return [Guess(meaning, math.log(weights[meaning]), drawn[meaning]) for meaning in drawn]

    def preorder(self, guess: Guess) -> Iterator[Step | tuple[Sign, int]]:
        """Of its commonest derivation: the steps, and each item's sign and number of words."""
        tables, known = self.tables, self._rules.moves
        tellings = (
            tuple(rule for rule in tree.tolist() if rule in known or tables.rule_spells[rule])
            for tree in guess.trees
        )
        ((rules, _),) = Counter(tellings).most_common(1)
        moves = (known[rule] for rule in rules if rule in known)
        lengths = (len(tables.children(rule)) for rule in rules if rule not in known)

        def subtree() -> Iterator[Step | tuple[Sign, int]]:
            move = next(moves)
            if move.rule:
                yield Step(move.rule, (0, 1))
            for part in range(2 if move.rule else 1):
                if move.sign and part == move.place:
                    yield move.sign, 0 if move.is_silent else next(lengths)
                else:
                    yield from subtree()

        return subtree()

    def _draws(self, words: Words) -> Iterator[np.ndarray]:
        sentence = Utterances.of([[self._units[word] for word in words]], self._rules.root)
        decoder, (log_total,), *_ = self._parse(sentence)
        for _ in range(_DRAWS if log_total > -math.inf else 0):
            yield decoder.counts.items[: decode(decoder, 0)].copy()

    def _meaning(self, moves: Sequence[Move]) -> tuple[Term, float]:
        """With its probability as the chart had it."""
        done: list[Term] = []
        prior = 1.0
        for move in reversed(moves):
            parts = [
                move.sign.term if move.sign and part == move.place else done.pop()
                for part in range(2 if move.rule else 1)
            ]
            if not move.rule:
                done += parts
                continue
            functor, argument = parts if move.rule == ">" else reversed(parts)
            term, path = _applied(functor, argument)
            prior *= 1.0 if path is None else self._expected.probability(head_of(argument), path)
            done.append(term)
        return done[0].shortened(), prior * self._expected.probability(head_of(done[0]), (TOP,))


@lru_cache(maxsize=1 << 14)
def _applied(functor: Term, argument: Term) -> tuple[Term, Path | None]:
    """A filler has no path."""
    return functor.applied_to(argument), path_to_argument(functor) if functor.constants() else None
