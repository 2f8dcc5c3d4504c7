"""The vote on each boundary, over the kept samples of all chains."""

from collections.abc import Sequence

import numpy as np

from gramlet.runtime.runs.job import Checkpoint
from gramlet.runtime.runs.settings import Settings


def kept_samples(checkpoints: Sequence[Checkpoint], settings: Settings) -> int:
    return sum(chain.kept for chain in _past_burn_in(checkpoints, settings))


def shares(checkpoints: Sequence[Checkpoint], settings: Settings) -> np.ndarray:
    """Per code point, the share of samples in which a segment starts there.

    A run that stopped before it kept a sample has only the last state of each chain to show.
    """
    total = np.zeros(len(checkpoints[0].starts))
    if kept := kept_samples(checkpoints, settings):
        for chain in _past_burn_in(checkpoints, settings):
            total += chain.votes
    else:
        for chain in checkpoints:
            total += chain.starts
    total /= kept or len(checkpoints)
    return total


def _past_burn_in(checkpoints: Sequence[Checkpoint], settings: Settings) -> list[Checkpoint]:
    return [chain for chain in checkpoints if chain.state.sweeps > settings.burn_in]
