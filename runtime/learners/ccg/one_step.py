"""The learners that draw nothing at random: belief, and gold."""

from abc import abstractmethod
from collections.abc import Sequence
from typing import ClassVar

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.belief import INITIAL_WEIGHT, RATE, revise
from gramlet.runtime.learners.ccg.gold import read_off
from gramlet.runtime.learners.ccg.learner import LexiconLearner
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item
from gramlet.runtime.learners.ccg.training import Findings
from gramlet.runtime.learners.ccg.weighing.weigher import Morph
from gramlet.runtime.runs.archives import Arrays, packed, unpacked
from gramlet.runtime.runs.learner import Stop
from gramlet.runtime.runs.options import Options


class OneStepLearner(LexiconLearner[Findings | None]):
    """It draws nothing at random and takes seconds, so one chain makes a single step."""

    @abstractmethod
    def learn(self, stop: Stop) -> Findings: ...

    def init(self, chain: int, stop: Stop) -> None:
        return None

    def step(self, state: Findings | None, sweep: int, stop: Stop) -> tuple[Findings, None]:
        return self.learn(stop), None

    def starts(self, state: Findings | None) -> np.ndarray:
        assert state
        return self.starts_of(state.parses)

    def store(self, state: Findings | None) -> Arrays:
        assert state
        return {"findings": packed((list(state.lexicon.items()), *state[1:]))}

    def restore(self, chain: int, stored: Arrays) -> Findings:
        kind = tuple[list[tuple[Item, float]], list[tuple[Morph, ...]], list[int], list[int]]
        weights, *rest = unpacked(stored["findings"], kind)
        return Findings(self.training.spaced(dict(weights), rest[0]), *rest)

    def findings(self, states: Sequence[Arrays]) -> Findings:
        return self.restore(1, states[0])


class BeliefLearner(OneStepLearner):
    name, title = "belief", "--learner belief"
    defaults: ClassVar = {
        **OneStepLearner.defaults,
        "rate": RATE,
        "initial_weight": INITIAL_WEIGHT,
        "passes": None,
    }

    def learn(self, stop: Stop) -> Findings:
        training, options = self.training, self.options
        weigher = training.weigher(options.initial_weight or INITIAL_WEIGHT)
        sizes = revise(weigher, training.order, options.rate or RATE, options.passes, stop)
        parses = weigher.winners()
        tied = np.flatnonzero(weigher.ties()).tolist()
        return Findings(training.lexicon(weigher.items()), parses, tied, sizes)


class GoldLearner(OneStepLearner):
    name, title = "gold", "--learner gold"
    defaults: ClassVar = {**OneStepLearner.defaults, "units": "morphemes"}

    @classmethod
    def constrain(cls, grammar: Inventory, corpus: Corpus, options: Options) -> Corpus:
        if options.units != "morphemes":
            raise GramletError(f"--units {options.units} does not apply to {cls.title}")
        return super().constrain(grammar, corpus, options)

    def learn(self, stop: Stop) -> Findings:
        return read_off(self.training)
