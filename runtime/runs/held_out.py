"""The test: text with gold that a run is scored on, and never learns from."""

from typing import Any
from warnings import warn

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs.learner import Learner
from gramlet.runtime.runs.model import Model, Scores
from gramlet.runtime.runs.options import Options


def set_apart(
    method: type[Learner], grammar: Any, corpus: Corpus, options: Options
) -> tuple[Corpus, Corpus | None]:
    """The corpus to learn from, and the test if there is one."""
    if options.hold_out and options.test is not None:
        raise GramletError("--test and --hold-out both give the test; choose one")
    if options.hold_out:
        corpus, test = _parted(corpus, options.hold_out)
    elif options.test is not None:
        test = method.read_analyses(grammar, options.test, options, corpus)
        if np.array_equal(test.text.codes, corpus.text.codes):
            message = f"{test.name} has the corpus's own text, so it is not held out; see --gold"
            warn(message, stacklevel=2)
    else:
        return corpus, None
    if not (test.gold or test.meanings):
        raise GramletError(f"the test needs gold, and its lines in {test.name} have none")
    method.constrain(grammar, test, method.settle(grammar, corpus, options))  # to fail early
    return corpus, test


def scores_of(model: Model, test: Corpus) -> Scores:
    scores = model.held_out_scores(test)
    return {name.removeprefix("held_out_"): score for name, score in scores.items()}


def _parted(corpus: Corpus, count: int) -> tuple[Corpus, Corpus]:
    filled = corpus.filled()
    if count >= len(filled):
        raise GramletError(
            f"{corpus.name} has {len(filled):,} utterances, too few to hold out {count:,}"
        )
    return corpus.take(np.arange(filled[-count - 1] + 1)), corpus.take(filled[-count:])
