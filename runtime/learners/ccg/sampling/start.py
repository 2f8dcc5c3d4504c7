"""Where the chains start: at what belief revision finds.

Random first cuts leave common endings of stems in the affixes, and there they stay. The belief
learner pays nothing for a stem's length, so it finds few and short affixes. Its own mistakes are
in single words, which is the kind that sampling mends.
"""

from collections import defaultdict
from difflib import SequenceMatcher
from functools import reduce

import numpy as np

from gramlet.runtime.ir.categories import Atom, parse_category
from gramlet.runtime.learners.ccg.belief import INITIAL_WEIGHT, RATE, revise
from gramlet.runtime.learners.ccg.training import Filed, Training
from gramlet.runtime.learners.ccg.weighing.weigher import Parse

_MOST_PASSES = 5


def first_parses(training: Training) -> list[Parse]:
    """Per pair; empty where belief cannot decide."""
    weigher = training.weigher(INITIAL_WEIGHT)
    order = np.arange(len(training.pairs))
    # Belief builds on bare stems. A language may have few, and with silence any word looks bare.
    if not (needs_stems := training.graph.has_silence):
        revise(weigher, order, RATE, _MOST_PASSES)
        needs_stems = bool(weigher.ties().mean() > 0.5)
    if needs_stems:
        weigher.store(dict.fromkeys(_shared_stems(training), INITIAL_WEIGHT * (1 + RATE)))
        revise(weigher, order, RATE, _MOST_PASSES)
    parses = weigher.winners()
    return [() if tied else parse for parse, tied in zip(parses, weigher.ties(), strict=True)]


def _shared_stems(training: Training) -> list[Filed]:
    """For each stem that occurs in several words, a long stretch that they all have."""
    graph = training.graph
    words: dict[int, list[tuple[str, ...]]] = defaultdict(list)
    for letters, _, meaning, *_ in training.pairs:
        for sign in meaning.signs:
            if graph.types[sign] and isinstance(parse_category(graph.labels[sign].category), Atom):
                words[sign].append(letters)
    shared = {sign: reduce(_common, forms) for sign, forms in words.items() if len({*forms}) > 1}
    return [(sign, "".join(letters)) for sign, letters in shared.items() if letters]


def _common(one: tuple[str, ...], other: tuple[str, ...]) -> tuple[str, ...]:
    start, _, size = SequenceMatcher(None, one, other, autojunk=False).find_longest_match()
    return one[start : start + size]
