"""What the three CCG learners share: their input, and the way from parses to a model."""

import hashlib
from abc import abstractmethod
from collections.abc import Sequence
from dataclasses import replace
from functools import cached_property
from typing import Any, ClassVar, Self

import numpy as np

from gramlet.runtime.data.corpus import Corpus, starts_of
from gramlet.runtime.data.pairs import read_pairs, settled_for
from gramlet.runtime.data.reading import SPELLING, Reading
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.model import LexiconModel
from gramlet.runtime.learners.ccg.printing import DerivationPrinter, known_words
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Findings, Training
from gramlet.runtime.learners.ccg.units import limit_cuts
from gramlet.runtime.learners.ccg.weighing.weigher import Parse
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Learner, Printer, State
from gramlet.runtime.runs.options import Options


class LexiconLearner(Learner[State]):
    defaults: ClassVar[dict[str, Any]] = {"units": "characters"} | dict.fromkeys(
        ["learner", *(name for name in SPELLING if name != "boundary")]
    )

    @classmethod
    def read(cls, grammar: Inventory, source: Any, options: Options) -> tuple[Corpus, Reading]:
        if options.units == "tokens":
            raise GramletError(
                "for CCG, --units must be one of characters, syllables, morphemes, random"
            )
        reading = Reading.among(vars(options))
        table = read_pairs(source, reading)
        return table, settled_for(table, reading)

    @classmethod
    def settle(cls, grammar: Inventory, corpus: Corpus, options: Options) -> Options:
        return super().settle(grammar, corpus, replace(options, learner=cls.name))  # type: ignore[arg-type]

    @classmethod
    def constrain(cls, grammar: Inventory, corpus: Corpus, options: Options) -> Corpus:
        return limit_cuts(corpus, options.units, grammar.syllables, options.seed or 0)

    @cached_property
    def training(self) -> Training:
        return Training(SignGraph(self.grammar), self.corpus)

    def prepared(self) -> Self:
        if not self.derives_any():
            raise GramletError(
                f"{self.corpus.place(0)}: no derivation fits this word or any other: "
                f"{self.training.why_not(0)}"
            )
        return self

    def derives_any(self) -> bool:
        return bool(self.training.weigher(unseen=1.0).totals().any())

    def warm_up(self) -> None:
        _ = self.training

    @cached_property
    def fingerprint(self) -> str:
        """States know signs by their numbers."""
        return hashlib.sha256(repr(self.training.graph.labels).encode()).hexdigest()

    @abstractmethod
    def findings(self, states: Sequence[Arrays]) -> Findings:
        """From the stored state of each chain."""

    def starts_of(self, parses: Sequence[Parse]) -> np.ndarray:
        """As `starts`, from a parse for each word of the training set."""
        inner = [[start for _, start, end in parse if 0 < start < end] for parse in parses]
        words = zip(self.corpus.offsets.tolist(), self.training.order.tolist(), strict=False)
        units = [first + start for first, word in words for start in inner[word]]
        return starts_of(self.corpus.text, self.corpus.positions(self.lines)[units])

    @classmethod
    def finish(cls, run: Run) -> LexiconModel:
        return LexiconModel(run)

    @classmethod
    def printer(cls, grammar: Inventory) -> Printer:
        if not grammar.entries:
            raise GramletError(
                "this inventory has no entries, so it knows no words yet; "
                "learn a lexicon with `gramlet run GRAMMAR TABLE -o DIR`, and name DIR here"
            )
        return DerivationPrinter(known_words(grammar))
