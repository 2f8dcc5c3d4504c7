"""Choosing among readings by their surroundings: conditional logistic regression."""

import csv
from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import chain, islice, repeat
from pathlib import Path
from typing import NamedTuple, Self

import numpy as np

from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.files.tsv import unescape, write_table
from gramlet.runtime.ir.tables import offsets_of
from gramlet.runtime.ir.validation import require
from gramlet.runtime.runs.archives import blaming

MEASURE = ""  # in place of a trait, for the weights of measures

_PENALTY = 3.0  # on the square of a weight: a pair must recur before it counts for much
_ROUNDS = 60
_SLIGHT = 0.01  # a weight that is not worth keeping


class Choice(NamedTuple):
    """One word in its sentence."""

    priors: Sequence[float]  # per reading: a log probability, which the weights correct
    measures: Sequence[Mapping[str, float]]  # per reading
    traits: Mapping[str, Sequence[int]]  # the readings that have each; none that all have
    cues: Sequence[str]  # what is around the word


class Chooser:
    """A weight for each measure, and for each pair of a reading's trait and a cue."""

    def __init__(self, weights: Mapping[str, Mapping[str, float]]) -> None:
        self.weights = weights

    def scores(self, choice: Choice, say: float = 1.0) -> list[float]:
        """Log probabilities, but for a constant. `say` multiplies the weights of the cues."""
        weight = self.weights.get(MEASURE, {}).get
        scores = [
            prior + sum(weight(name, 0.0) * value for name, value in measures.items())
            for prior, measures in zip(choice.priors, choice.measures, strict=True)
        ]
        for trait, readings in choice.traits.items():
            if weights := self.weights.get(trait):
                pull = say * sum(map(weights.get, choice.cues, repeat(0.0)))
                for reading in readings:
                    scores[reading] += pull
        return scores

    @classmethod
    def read(cls, path: Path) -> Self:
        weights: dict[str, dict[str, float]] = {}
        with blaming(path), path.open(encoding="utf-8", newline="") as stream:
            for trait, cue, weight in islice(csv.reader(stream, delimiter="\t"), 1, None):
                weights.setdefault(trait, {})[cue] = float(weight)
            require(
                all(abs(w) < 1e3 for own in weights.values() for w in own.values()),
                "a weight is out of range",
            )
        return cls({unescape(trait): own for trait, own in weights.items()})

    def write(self, path: Path) -> None:
        rows = ((trait, *pair) for trait, own in self.weights.items() for pair in own.items())
        write_table(path, ("gloss", "cue", "weight"), rows)

    @classmethod
    def trained(cls, answered: Sequence[tuple[Choice, int]]) -> Self:
        """The most probable weights, under a normal prior."""
        from scipy.optimize import minimize

        if not answered:
            return cls({})
        design = _Design(*zip(*answered, strict=True))
        found = minimize(
            design.loss, np.zeros(len(design.scales)), method="L-BFGS-B", jac=True,
            options={"maxiter": _ROUNDS, "maxcor": 5, "ftol": 1e-5},
        )  # fmt: skip
        values = found.x * design.scales
        weights: dict[str, dict[str, float]] = defaultdict(dict)
        for column in np.flatnonzero(abs(values) > _SLIGHT).tolist():
            trait, cue = design.name(column)
            weights[trait][cue] = round(float(values[column]), 3)
        return cls(dict(weights))


class _Numbers(dict[str, int]):
    def __missing__(self, key: str) -> int:
        return self.setdefault(key, len(self))


class _Design:
    """The choices as sparse matrices. A slot is one trait in one choice."""

    def __init__(self, choices: Sequence[Choice], answers: Sequence[int]) -> None:
        from scipy.sparse import csr_array

        offsets = offsets_of(len(each.priors) for each in choices)
        self._firsts, self._sizes = offsets[:-1], np.diff(offsets)
        self._right = self._firsts + np.array(answers)
        self._priors = np.fromiter(chain.from_iterable(each.priors for each in choices), float)
        measures = [own for each in choices for own in each.measures]
        names, traits, cues = _Numbers(), _Numbers(), _Numbers()
        values = np.fromiter(chain.from_iterable(each.values() for each in measures), float)
        columns = np.fromiter(map(names.__getitem__, chain.from_iterable(measures)), np.int32)
        shape = len(measures), len(names)
        self._measures = csr_array((values, columns, offsets_of(map(len, measures))), shape)

        owners = np.repeat(np.arange(len(choices)), [len(each.traits) for each in choices])
        members = [readings for each in choices for readings in each.traits.values()]
        rows = np.fromiter(chain.from_iterable(members), np.int64)
        rows += np.repeat(self._firsts[owners], list(map(len, members)))
        shape = len(members), len(measures)
        self._slots = csr_array((np.ones(len(rows)), rows, offsets_of(map(len, members))), shape)

        trait = np.array([traits[name] for each in choices for name in each.traits], np.int64)
        cue = np.array([cues[name] for each in choices for name in each.cues], np.int64)
        chosen, starts = gather(offsets_of(len(each.cues) for each in choices), owners)
        pairs = np.repeat(trait, np.diff(starts)) * len(cues) + cue[chosen]
        # Only pairs that were right at least once get a weight: the others are legion.
        is_right = self._slots @ np.bincount(self._right, minlength=len(measures)) > 0
        self._keys = np.unique(pairs[np.repeat(is_right, np.diff(starts))])
        places = np.searchsorted(self._keys, pairs)
        kept = np.append(self._keys, -1)[places] == pairs
        shape = len(members), len(self._keys)
        self._pairs = csr_array(
            (np.ones(kept.sum()), places[kept], offsets_of(kept)[starts]), shape
        )

        self._names, self._traits, self._cues = list(names), list(traits), list(cues)
        # The search converges sooner if frequent columns take smaller steps.
        spread = np.r_[self._measures.power(2).sum(axis=0), self._pairs.sum(axis=0)]
        self.scales = (_PENALTY + 0.05 * spread) ** -0.5

    def name(self, column: int) -> tuple[str, str]:
        if column < len(self._names):
            return MEASURE, self._names[column]
        trait, cue = divmod(int(self._keys[column - len(self._names)]), len(self._cues))
        return self._traits[trait], self._cues[cue]

    def loss(self, scaled: np.ndarray) -> tuple[float, np.ndarray]:
        weights, first = scaled * self.scales, len(self._names)
        scores = self._priors + self._measures @ weights[:first]
        scores += (self._pairs @ weights[first:]) @ self._slots
        scores -= np.repeat(np.maximum.reduceat(scores, self._firsts), self._sizes)
        errors = np.exp(scores)
        totals = np.add.reduceat(errors, self._firsts)
        errors /= np.repeat(totals, self._sizes)
        errors[self._right] -= 1
        pull = _PENALTY * weights
        loss = np.log(totals).sum() - scores[self._right].sum() + (pull * weights).sum() / 2
        slope = np.r_[errors @ self._measures, (self._slots @ errors) @ self._pairs] + pull
        return float(loss), slope * self.scales
