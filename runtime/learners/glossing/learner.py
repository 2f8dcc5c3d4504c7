"""The CCG sampler on interlinear text."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, ClassVar
from warnings import warn

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.interlinear import read_interlinear
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.underlying import align
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.terms import parse_term
from gramlet.runtime.learners.ccg.sampler import SignSampler
from gramlet.runtime.learners.ccg.training import Findings
from gramlet.runtime.learners.ccg.weighing.weigher import Morph, Parse
from gramlet.runtime.learners.chains import SAMPLER_DEFAULTS
from gramlet.runtime.learners.glossing.corpus import corpus_of, tiers_of, with_known_cuts
from gramlet.runtime.learners.glossing.model import GlossModel
from gramlet.runtime.learners.glossing.words import chain_of, parts_of, pieces_of
from gramlet.runtime.messages import printable
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.options import Options

_OUTCOMES = {
    "gloss": "the sentence is passed over",
    "morphs": "its morphs are passed over",
    "pairs": "these morphs are passed over",
}


class GlossSampler(SignSampler):
    name, title = "glosser", "the glosser"
    # A gloss leaves little doubt about the cuts, so more chains or sweeps gain nothing.
    defaults: ClassVar = {
        **SAMPLER_DEFAULTS,
        "markers": (),
        "chains": 1,
        "sweeps": 30,
        "init": "belief",
    }

    @classmethod
    def read(cls, grammar: Inventory, source: Any, options: Options) -> tuple[Corpus, Reading]:
        reading = Reading.among(vars(options))
        text = read_interlinear(source, reading)
        corpus = corpus_of(text)
        for tier, complaint in text.complaints(_OUTCOMES):
            warn(printable(f"{complaint}; {_OUTCOMES[tier]}"), stacklevel=2)
        return corpus, reading

    @classmethod
    def settle(cls, grammar: Inventory, corpus: Corpus, options: Options) -> Options:
        return Options.of({"seed": 0, **cls.defaults, **options.given()})

    @classmethod
    def constrain(cls, grammar: Inventory, corpus: Corpus, options: Options) -> Corpus:
        return with_known_cuts(corpus)

    def findings(self, states: Sequence[Arrays]) -> Findings:
        """A word with too few letters for its glosses has zero morphs."""
        parses, tiers = super().findings(states).parses, tiers_of(self.corpus)
        lines = {pair: line for line, pair in enumerate(self.training.order.tolist())}
        for pair, line in lines.items():
            parses[pair] = parses[pair] or self._with_zeros(line, tiers[line].morphs)
        return Findings(self.training.counted(parses), parses)

    def _with_zeros(self, line: int, morphs: str) -> Parse:
        """Its morphs say where they are. Without them, the stem takes all the letters."""
        graph, pair = self.training.graph, self.training.pairs[self.training.order[line]]
        if len(pair.cuts) > pair.meaning.shape.constants or not pair.meaning.roots:
            return ()  # the inventory rules the word out
        chain, size = chain_of((self.corpus.meanings or ())[line]), len(pair.letters)
        before, _, after = parts_of(chain)
        inner = [0] * len(before) + [size] * len(after)
        if morphs:
            inner = list(map(min, align(pair.letters, pieces_of(morphs)).places))
        lexical = filter(graph.is_lexical, pair.meaning.signs)
        signs = {parse_term(graph.labels[sign].lf).head: sign for sign in lexical}
        spans = zip(chain, pairwise([0, *inner, size]), strict=True)
        return tuple(Morph(signs[constant], *span) for constant, span in spans if constant in signs)

    @classmethod
    def finish(cls, run: Run) -> GlossModel:
        return GlossModel(run)
