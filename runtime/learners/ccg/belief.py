"""Çöltekin and Bozşahin's Algorithm 1: believe a little more in the items of each best parse."""

import numpy as np

from gramlet.runtime.learners.ccg.weighing.weigher import Weigher
from gramlet.runtime.runs.learner import Stop

RATE, INITIAL_WEIGHT = 0.01, 0.1


def revise(
    weigher: Weigher, order: np.ndarray, rate: float, passes: int | None, stop: Stop = bool
) -> list[int]:
    """Make so many passes, or go on until one adds no item. Returns the items after each."""
    sizes = [weigher.size()]
    while len(sizes) <= passes if passes else len(set(sizes)) == len(sizes):
        if stop():
            raise InterruptedError
        weigher.revise(order, rate)
        sizes.append(weigher.size())
    return sizes[1:]
