"""A logistic model of each gap, fitted to the known lines, that has the last word on the cuts.

It reads each member's share of the vote, and the units round the gap. Only known lines train it,
so no number of other lines can outvote them. With all weights at 0 it gives the plain vote.
"""

import zlib
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Self

import numpy as np

from gramlet.runtime.data.corpus import FREE, REQUIRED, Corpus
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.ir.validation import require
from gramlet.runtime.runs.archives import Arrays

# Each context is so many units before the gap and so many after it.
_WINDOWS = [
    *((size, 0) for size in range(1, 6)),
    *((0, size) for size in range(1, 6)),
    *((1, 1), (2, 1), (1, 2), (2, 2)),
]
_LONG_PIECE = 6  # units; longer pieces count as this long
_FLOOR = 0.02  # a unanimous vote is taken as this far from certain

# The weights' standard deviations before any line is known.
_OF_BIAS, _OF_VOTE, _OF_MEMBER, _OF_WINDOW, _OF_PIECE = 2.0, 0.5, 0.25, 1.0, 0.5

# A chain that has forgotten a known line still profits from what that line taught the rest of the
# corpus, so its vote there looks too good. Each gap therefore also counts without its vote, by this
# weight, and the contexts must learn what the vote only seems to know.
_BLIND = 0.3

# A handful of lines can mislead about all others. With fewer than this many, the gaps without their
# vote count for less, and the weights that bear on every gap are held nearer to 0.
_ENOUGH_LINES, _LEAST_SPREAD = 100, 0.3

_BLOCK = 20_000  # lines at a time
_BASE = 0x9E3779B97F4A7C15  # odd, so it has an inverse modulo 2^64


@dataclass(frozen=True, eq=False)
class Calibration:
    """*Votes* have a row for each member, with its share for a start at each code point."""

    usual: float  # the threshold that the grammar would have had
    bias: float
    members: np.ndarray  # the weight of the whole vote's log odds, less 1; then each member's
    contexts: np.ndarray  # hashes, ascending
    weights: np.ndarray  # per context
    threshold: float  # at which the plain vote would make as many cuts as the known lines have

    @classmethod
    def fit(cls, corpus: Corpus, votes: np.ndarray, right: np.ndarray, usual: float) -> Self:
        """`right` has what is known of each code point. The votes must not have seen it."""
        from scipy import sparse

        gaps = _Gaps(corpus, votes, usual)
        asked = np.flatnonzero(right[gaps.positions] != FREE)
        cuts = right[gaps.positions[asked]] == REQUIRED
        hashes = np.array([context[asked] for context in gaps.contexts()])
        kinds, rows = np.nonzero(hashes)
        contexts, columns = np.unique(hashes[kinds, rows], return_inverse=True)
        spreads = np.full(len(contexts), _OF_PIECE)
        spreads[columns[kinds < len(_WINDOWS)]] = _OF_WINDOW
        found = sparse.csr_array((np.ones(len(rows)), (rows, columns)), (len(asked), len(contexts)))
        odds, ones = gaps.odds[:, asked].T, np.ones((len(asked), 1))
        # The columns: the bias, the odds, the contexts, and a bias for the gaps without their vote.
        design = sparse.bmat([[ones, odds, found, None], [ones, None, found, ones]], "csr")
        of_odds = [_OF_VOTE, *[_OF_MEMBER] * len(votes)]
        trust = min(len(corpus) / _ENOUGH_LINES, 1)
        general = np.r_[_OF_BIAS, of_odds] * max(trust, _LEAST_SPREAD)
        spreads = np.r_[general, spreads, _OF_BIAS]
        counts = _counts(corpus, gaps.positions[asked], cuts)
        fitted = spreads * _regression(
            design @ sparse.diags(spreads),
            offsets=np.r_[odds[:, 0] - _log_odds(usual), np.zeros(len(asked))],
            outcomes=np.tile(cuts, 2),
            counts=np.r_[counts, counts * _BLIND * trust],
        )
        members, weights = np.split(fitted[1:-1], [len(of_odds)])
        shares = votes[:, gaps.positions[asked]].mean(axis=0)
        threshold = np.quantile(shares, 1 - cuts.mean()) if cuts.any() else usual
        return cls(usual, float(fitted[0]), members, contexts, weights, float(threshold))

    def shares(self, corpus: Corpus, votes: np.ndarray) -> np.ndarray:
        """Per code point, the probability of a start. A line without a vote keeps 0 throughout."""
        text, shares = corpus.text, np.zeros(votes.shape[1])
        spelled = text.filled()
        voted = spelled[votes[:, text.offsets[spelled]].any(axis=0)]
        for first in range(0, len(voted), _BLOCK):
            lines = voted[first : first + _BLOCK]
            span, _ = gather(text.offsets, lines)
            shares[span] = self._block(corpus.take(lines), votes[:, span])
        return shares

    @property
    def says(self) -> np.ndarray:
        """Each member's part in the vote, where members hardly differ. They add up to 1."""
        slopes = np.maximum(self.members[1:] + (1 + self.members[0]) / len(self.members[1:]), 1e-9)
        return slopes / slopes.sum()

    def arrays(self) -> Arrays:
        return vars(self)

    @classmethod
    def from_arrays(cls, arrays: Arrays, members: int) -> Self:
        usual, bias, threshold = (float(arrays[name]) for name in ("usual", "bias", "threshold"))
        own, weights = (arrays[name].astype(float) for name in ("members", "weights"))
        contexts = arrays["contexts"].astype(np.uint64).ravel()
        require(own.shape == (members + 1,) and weights.shape == contexts.shape, "it does not fit")
        return cls(usual, bias, own, contexts, weights, threshold)

    def _block(self, corpus: Corpus, votes: np.ndarray) -> np.ndarray:
        gaps = _Gaps(corpus, votes, self.usual)
        total = gaps.odds[0] - _log_odds(self.usual) + self.bias + self.members @ gaps.odds
        for hashes in gaps.contexts() if len(self.contexts) else ():
            places = np.searchsorted(self.contexts[:-1], hashes)
            total += self.weights[places] * (self.contexts[places] == hashes)
        shares = np.zeros(votes.shape[1])
        shares[gaps.positions] = _probability(total)
        return np.maximum(shares, corpus.text.starts)


class _Gaps:
    """The place before each unit of a corpus. Marks are not seen, as output has none."""

    def __init__(self, corpus: Corpus, votes: np.ndarray, usual: float) -> None:
        lines = np.arange(len(corpus))
        visible = corpus.ends(lines) > (positions := corpus.positions(lines))
        self.positions = positions[visible]
        votes = votes[:, self.positions]
        self.odds = _log_odds(np.vstack([votes.mean(axis=0), votes]))
        self._index = np.arange(len(self.positions))
        self._begins = corpus.text.starts[self.positions]
        self._cuts = self._begins | (votes.mean(axis=0) > usual)
        # A polynomial hash of any run of units comes from two of these sums.
        codes = np.array([zlib.crc32(unit.encode()) + 1 for unit in corpus.alphabet], np.uint64)
        powers, self._inverses = (
            np.cumprod(np.full(len(self._index) + 1, base, np.uint64))
            for base in (_BASE, pow(_BASE, -1, 2**64))
        )
        self._sums = np.zeros(len(powers), np.uint64)
        np.cumsum(codes[corpus.units[visible]] * powers[:-1], out=self._sums[1:])

    def contexts(self) -> Iterator[np.ndarray]:
        """For each kind of context, a hash per gap; 0 where there is none."""
        for kind, hashes in enumerate(self._plain_contexts()):
            yield (hashes * np.uint64(64) + np.uint64(kind)) * (hashes > 0)

    def _plain_contexts(self) -> Iterator[np.ndarray]:
        here, (first, end) = self._index, self._around(self._begins)
        for before, after in _WINDOWS:
            # A window may pass an end of its line by one unit, and then says so.
            early, late = first - (here - before), here + after - end
            hashes = self._hashes(np.maximum(here - before, first), np.minimum(here + after, end))
            edges = ((early > 0) + 2 * (late > 0)).astype(np.uint64)
            yield (hashes * np.uint64(4) + edges) * ((early <= 1) & (late <= 1))
        # The pieces that a cut here would leave, between the plain vote's nearest cuts.
        left, right = self._around(self._cuts)
        for start, stop in (left, here), (here, right):
            yield self._hashes(start, stop)
            yield np.minimum(stop - start, _LONG_PIECE).astype(np.uint64)

    def _around(self, flags: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Per gap, the nearest flagged gap before it, and the nearest after it or the end."""
        flagged, passed = np.r_[0, np.flatnonzero(flags), len(flags)], np.cumsum(flags)
        return flagged[passed - flags], flagged[passed + 1]

    def _hashes(self, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        return (self._sums[ends] - self._sums[starts]) * self._inverses[starts]


def _counts(corpus: Corpus, positions: np.ndarray, cuts: np.ndarray) -> np.ndarray:
    """How much each gap counts. Uncut lines together weigh no more than the others, so that a
    dictionary of whole words does not teach that nothing is ever cut."""
    lines = np.searchsorted(corpus.text.offsets, positions, "right")
    is_whole = ~np.isin(lines, lines[cuts])
    return np.where(is_whole, min(1, (~is_whole).sum() / max(is_whole.sum(), 1)), 1.0)


def _regression(
    design: np.ndarray, offsets: np.ndarray, outcomes: np.ndarray, counts: np.ndarray
) -> np.ndarray:
    """The most probable weights of a logistic regression, under a standard normal prior."""
    from scipy.optimize import minimize

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        odds = design @ weights + offsets
        misfit = counts @ (np.logaddexp(0, odds) - outcomes * odds)
        slope = design.T @ (counts * (_probability(odds) - outcomes))
        return misfit + weights @ weights / 2, slope + weights

    start, limits = np.zeros(design.shape[1]), {"maxiter": 200, "ftol": 1e-7}
    return minimize(loss, start, jac=True, method="L-BFGS-B", options=limits).x


def _log_odds(share: np.ndarray | float) -> np.ndarray:
    softened = _FLOOR + (1 - 2 * _FLOOR) * share
    return np.log(softened / (1 - softened))


def _probability(log_odds: np.ndarray) -> np.ndarray:
    return (1 + np.tanh(log_odds / 2)) / 2
