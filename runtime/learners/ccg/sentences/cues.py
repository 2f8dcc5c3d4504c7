"""Which constants a sentence calls for, judged from all its words, wherever they stand.

A derivation can hide a telling word among its fillers: `many`, in a reading that counts nothing.
One logistic regression for each constant objects to that.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Mapping, Sequence
from itertools import pairwise

import numpy as np
from scipy.optimize import minimize
from scipy.sparse import csr_array
from scipy.special import expit, logit

from gramlet.runtime.ir.tables import offsets_of
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.sentences.items import Words

_MOST_CONSTANTS, _MOST_CUES = 128, 8192  # the commonest; this bounds time and memory
_LETTERS = 4  # in the pieces of words that are cues, so that inflected forms help each other
_ITERATIONS = 30


class Cues:
    def __init__(self, sentences: Sequence[Words], meanings: Sequence[Term]) -> None:
        cues, uses = list(map(_cues_of, sentences)), list(map(_uses_of, meanings))
        self._cues, self._uses = _commonest(cues, _MOST_CUES), _commonest(uses, _MOST_CONSTANTS)
        given, wanted = _marked(cues, self._cues), _marked(uses, self._uses).toarray()
        self._biases = logit((wanted.sum(axis=0) + 0.5) / (len(meanings) + 1))
        self._rare = float(logit(0.5 / (len(meanings) + 1)))
        self._weights = _regressed(given, wanted, self._biases)

    def log_odds(self, sentence: Words, meanings: Iterable[Term]) -> list[float]:
        """For each meaning, the sum over its constants. Names are left to the lexicon."""
        rows = [self._cues[cue] for cue in _cues_of(sentence) if cue in self._cues]
        odds = dict(zip(self._uses, self._weights[rows].sum(axis=0) + self._biases, strict=True))
        return [sum(odds.get(use, self._rare) for use in _uses_of(each)) for each in meanings]


def _cues_of(sentence: Words) -> list[Hashable]:
    padded = [f" {word} " for word in sentence]
    pieces = (word[n : n + _LETTERS] for word in padded for n in range(len(word) - _LETTERS + 1))
    return list(dict.fromkeys(["", *padded, *pieces, *pairwise(["", *sentence, ""])]))


def _uses_of(meaning: Term) -> list[Hashable]:
    """A second use of a constant is predicted apart from the first."""
    counts = Counter(part.head for part in meaning.parts() if part.arguments)
    return [(constant, use) for constant, count in counts.items() for use in range(count)]


def _commonest(rows: Iterable[Iterable[Hashable]], most: int) -> dict[Hashable, int]:
    counts = Counter(key for row in rows for key in row)
    return {key: number for number, (key, _) in enumerate(counts.most_common(most))}


def _marked(rows: Sequence[Iterable[Hashable]], columns: Mapping[Hashable, int]) -> csr_array:
    numbers = [[columns[key] for key in row if key in columns] for row in rows]
    indices = np.array([number for row in numbers for number in row], np.int64)
    parts = np.ones(len(indices)), indices, offsets_of(map(len, numbers))
    return csr_array(parts, shape=(len(rows), len(columns)))


def _regressed(given: csr_array, wanted: np.ndarray, biases: np.ndarray) -> np.ndarray:
    """The most probable weights, cues by constants, under a standard normal prior."""
    weights = np.zeros((given.shape[1], wanted.shape[1]))

    def loss(flat: np.ndarray) -> tuple[float, np.ndarray]:
        odds = given @ flat.reshape(weights.shape) + biases
        value = (np.logaddexp(0, odds) - wanted * odds).sum() + flat @ flat / 2
        return value, (given.T @ (expit(odds) - wanted)).ravel() + flat

    if not weights.size:
        return weights
    limits = {"maxiter": _ITERATIONS, "maxcor": 3}
    found = minimize(loss, weights.ravel(), jac=True, method="L-BFGS-B", options=limits)
    return found.x.reshape(weights.shape)
