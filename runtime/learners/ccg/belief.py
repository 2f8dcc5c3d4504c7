"""Çöltekin and Bozşahin's Algorithm 1: believe a little more in the items of each best parse."""

import numpy as np

from gramlet.runtime.learners.ccg.task import Outcome, Task
from gramlet.runtime.learners.ccg.weighing.weigher import Weigher


def learn_by_belief(task: Task, rate: float, initial_weight: float, passes: int | None) -> Outcome:
    weigher = task.weigher(initial_weight)
    sizes = revise(weigher, task.order, rate, passes)
    trace: list[dict[str, float]] = [
        {"chain": 1, "sweep": n, "items": size} for n, size in enumerate(sizes, 1)
    ]
    parses = weigher.winners()
    undecided = int(weigher.ties()[task.order].sum())
    return Outcome(task.lexicon(weigher.items()), parses, trace, undecided)


def revise(weigher: Weigher, order: np.ndarray, rate: float, passes: int | None) -> list[int]:
    """Make so many passes, or go on until one adds no item. Returns the items after each."""
    sizes = [weigher.size()]
    while len(sizes) <= passes if passes else len(set(sizes)) == len(sizes):
        weigher.revise(order, rate)
        sizes.append(weigher.size())
    return sizes[1:]
