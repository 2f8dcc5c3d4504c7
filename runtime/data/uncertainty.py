"""How far scores would vary on other utterances, and whether two segmentations differ.

All works on `Scorer.tallies`. Lines with the same tally are drawn together, by how many there
are, which is the same in distribution as drawing each and takes a time that hardly grows.
"""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.reading import Resampling

_BLOCK = 200  # resamples held at a time


class Interval(NamedTuple):
    """The middle 95% of a figure's bootstrap distribution."""

    low: float
    high: float


class Difference(NamedTuple):
    """One segmentation's F less another's, on the same lines."""

    f: float
    low: float
    high: float
    p: float  # two-sided, by swapping the two on random lines


def intervals(tally: np.ndarray, options: Resampling) -> dict[str, Interval]:
    """Of precision, recall and F."""
    rows, times = _distinct(tally)
    totals = _bootstrap(rows, times, options.resamples, np.random.default_rng(options.seed))
    return dict(zip(("precision", "recall", "f"), map(_interval, _figures(totals)), strict=True))


def difference(one: np.ndarray, other: np.ndarray, options: Resampling) -> Difference:
    """A paired bootstrap for the interval, and a paired permutation test for p."""

    def gaps(totals: np.ndarray) -> np.ndarray:
        return _figures(totals[..., :4])[2] - _figures(totals[..., 4:])[2]

    random, resamples = np.random.default_rng(options.seed), options.resamples
    rows, times = _distinct(np.hstack([one, other]))
    observed = float(gaps(times @ rows))
    if math.isnan(observed):
        return Difference(*[math.nan] * 4)
    interval = _interval(gaps(_bootstrap(rows, times, resamples, random)))
    changes = np.roll(rows, 4, axis=1) - rows
    differs = changes.any(axis=1)
    swapped = _totals(
        lambda size: random.binomial(times[differs], 0.5, (size, differs.sum())),
        changes[differs],
        resamples,
    )
    as_far = np.count_nonzero(np.abs(gaps(times @ rows + swapped)) >= abs(observed) - 1e-12)
    return Difference(observed, *interval, (1 + int(as_far)) / (1 + resamples))


def _distinct(tally: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """As `np.unique` of rows with their counts, which is ten times slower."""
    rows = tally[np.lexsort(tally.T)].astype(float)
    firsts = np.flatnonzero(np.append(True, (rows[1:] != rows[:-1]).any(axis=1)))
    return rows[firsts], np.diff(firsts, append=len(rows))


def _bootstrap(
    rows: np.ndarray, times: np.ndarray, resamples: int, random: np.random.Generator
) -> np.ndarray:
    lines = times.sum()
    return _totals(lambda size: random.multinomial(lines, times / lines, size), rows, resamples)


def _totals(draw: Callable[[int], np.ndarray], rows: np.ndarray, resamples: int) -> np.ndarray:
    sizes = (min(_BLOCK, resamples - done) for done in range(0, resamples, _BLOCK))
    return np.concatenate([draw(size) @ rows for size in sizes])


def _figures(totals: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """Precision, recall and F, as `Score` has them."""
    with np.errstate(invalid="ignore"):
        precision, recall = totals[..., 0] / totals[..., 1], totals[..., 2] / totals[..., 3]
        f = np.nan_to_num(2 * precision * recall / (precision + recall))
    return precision, recall, np.where(np.isnan(precision) & np.isnan(recall), np.nan, f)


def _interval(values: np.ndarray) -> Interval:
    if not len(numbers := values[~np.isnan(values)]):
        return Interval(math.nan, math.nan)
    return Interval(*np.quantile(numbers, [0.025, 0.975]).tolist())
