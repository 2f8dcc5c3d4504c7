"""The sampler as a learner of sentences. Its lexicon is the mean count of each item."""

import hashlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property
from typing import ClassVar, NamedTuple, Self
from warnings import warn

import numpy as np

from gramlet.runtime.data.corpus import Corpus, starts_of
from gramlet.runtime.data.examples import meanings_of
from gramlet.runtime.data.pairs import spaces_of, written
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import PitmanYor
from gramlet.runtime.ir.inventory import Inventory, Sign
from gramlet.runtime.ir.storage import tables_to_arrays
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.learner import LexiconLearner
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.sentences.items import Words, role_of, words_of
from gramlet.runtime.learners.ccg.sentences.model import Choice, SentenceModel
from gramlet.runtime.learners.ccg.sentences.tables import (
    CONCENTRATIONS,
    Sentence,
    SentenceTables,
    Tally,
)
from gramlet.runtime.learners.ccg.signs.forest import instances
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Findings
from gramlet.runtime.learners.chains import SAMPLER_DEFAULTS, state_arrays, state_from, sweep_of
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Health, Stop
from gramlet.runtime.runs.options import Options

_RAREST = 0.25  # an item with fewer uses in the mean sample is left out of the lexicon


class _State(NamedTuple):
    chain: Chain
    tally: Tally  # of the kept sweeps


class SentenceSampler(LexiconLearner[_State]):
    """A chain soon settles on one way to share words out among constants, and stays near it. So
    there are many short ones."""

    name, title = "sentences", "the sampler of sentences"
    defaults: ClassVar = {
        **{name: value for name, value in LexiconLearner.defaults.items() if name != "units"},
        **{name: value for name, value in SAMPLER_DEFAULTS.items() if name != "init"},
        "known": None,
        "sweeps": 60,
        "chains": 16,
        "anneal": 3.0,
    }
    extends_afresh = True

    @classmethod
    def settle(cls, grammar: Inventory, corpus: Corpus, options: Options) -> Options:
        if grammar.combinators:
            raise GramletError(
                "an inventory with `units tokens` learns by application alone; "
                "leave out that statement, or `combinators`"
            )
        return Options.of({"seed": 0, **cls.defaults, **options.given(), "learner": "sampler"})

    @classmethod
    def constrain(cls, grammar: Inventory, corpus: Corpus, options: Options) -> Corpus:
        for line in range(len(corpus)):
            try:
                words_of(written(corpus, line))
            except GramletError as error:
                raise GramletError(f"{corpus.place(line)}: {error}") from None
        return corpus

    @classmethod
    def finish(cls, run: Run) -> SentenceModel:
        return SentenceModel(run)

    def prepared(self) -> Self:
        if not self._tables.sampled:
            raise GramletError(
                f"{self.corpus.place(0)}: no derivation fits this sentence or any other: "
                f"{self.why_not(0)}"
            )
        unused = [line for line in self.underived() if self._is_added(line)]
        if unused:
            message = f"{self._place(unused[0])}: {self.why_not(unused[0])}"
            warn(f"{message}; known lines left out: {len(unused):,}", stacklevel=2)
        return self

    def warm_up(self) -> None:
        _ = self._tables, self._positions

    @cached_property
    def fingerprint(self) -> str:
        digest = hashlib.sha256()
        for array in tables_to_arrays(self._tables.tables).values():
            digest.update(array.tobytes())
        return digest.hexdigest()

    def adaptors(self, chain: int) -> list[str]:
        return list(CONCENTRATIONS)

    def init(self, chain: int, stop: Stop) -> _State:
        tables, seed, relabel = self._tables, self.schedule.chain_seed(chain), self._relabel
        begun = Chain.start(tables.tables, tables.utterances, seed, relabel=relabel, stop=stop)
        return _State(begun, Counter())

    def step(self, state: _State, sweep: int, stop: Stop) -> tuple[_State, Health]:
        health = sweep_of(state.chain, self.schedule.temperature(sweep), stop)
        if self.schedule.keeps(sweep):
            state.tally.update(self._tables.tally(state.chain))
        return state, health

    def starts(self, state: _State) -> np.ndarray:
        return starts_of(self.corpus.text, self._positions[self._tables.starts(state.chain)])

    def store(self, state: _State) -> Arrays:
        rows = [(*key, count) for key, count in state.tally.items()]
        return {**state_arrays(state.chain.state()), "tally": np.array(rows, int).reshape(-1, 4)}

    def restore(self, chain: int, stored: Arrays) -> _State:
        return _State(self._chain(stored), self._tally(stored))

    def findings(self, states: Sequence[Arrays]) -> Findings:
        tables, counts = self._tables, Counter[tuple[Words, Sign]]()
        for (rule, start, end), share in self._shares(states).items():
            if rule in tables.signs:
                counts[tables.words(start, end), tables.signs[rule]] += share  # type: ignore[assignment]
        counts = Counter({key: count for key, count in counts.items() if count >= _RAREST})
        spoken = (sign for (words, sign), _ in reversed(counts.most_common()) if words)
        usual = {role_of(sign).owner: sign for sign in spoken if not role_of(sign).is_filler}
        counts.update((words, usual.get(role_of(sign).owner, sign)) for words, sign in self._names)
        counts.update(self._entries)
        weights = {
            Item(" ".join(words), *map(str, sign)): round(count, 3)
            for (words, sign), count in counts.items()
        }
        return Findings(Lexicon(weights, bound=()), [])

    def choices(self, states: Sequence[Arrays]) -> list[Choice]:
        """For each sentence that has a derivation, the meaning that most samples gave it."""
        tables, shares = self._tables, Counter[tuple[int, Term]]()
        for (rule, start, _), share in self._shares(states).items():
            if rule in tables.meanings:
                shares[start, tables.meanings[rule]] += share  # type: ignore[assignment]
        best = {start: (term, share) for (start, term), share in reversed(shares.most_common())}
        sentences = list(self._sentences.values())
        firsts = zip(tables.sampled, tables.utterances.offsets.tolist(), strict=False)
        return [Choice(sentences[number].words, *best[start]) for number, start in firsts]

    def underived(self) -> list[int]:
        """The lines of the corpus that teach nothing."""
        sampled = set(self._tables.sampled)
        return [line for number, line in enumerate(self._sentences) if number not in sampled]

    def why_not(self, line: int) -> str:
        if any(self._graph.add(meaning).roots for meaning in self._sentences[line].meanings):
            return "the types and entries cannot share its words out among its constants"
        meaning, start = (self.corpus.meanings or ())[line], self.grammar.start
        return f"the types and entries cannot build {meaning} as {start}"

    def _shares(self, states: Sequence[Arrays]) -> dict[tuple[int, int, int], float]:
        """The mean tally. A run that was stopped in its burn-in has only its last analyses."""
        tally = sum(map(self._tally, states), Tally())
        for stored in () if tally else states:
            tally.update(self._tables.tally(self._chain(stored)))
        picks = sum(count for key, count in tally.items() if key[0] in self._tables.meanings)
        samples = picks / len(self._tables.sampled)
        return {key: count / samples for key, count in sorted(tally.items())}

    def _tally(self, stored: Arrays) -> Tally:
        if stored["sweeps"] <= self.schedule.burn_in:  # an extension may have moved it
            return Counter()
        return Counter({(rule, *span): count for rule, *span, count in stored["tally"].tolist()})

    def _chain(self, stored: Arrays) -> Chain:
        return Chain.restore(self._tables.tables, state_from(stored), relabel=self._relabel)

    @property
    def _relabel(self) -> bool:
        return bool(self.options.relabel)

    @cached_property
    def _graph(self) -> SignGraph:
        return SignGraph(self.grammar)

    @cached_property
    def _tables(self) -> SentenceTables:
        for line, sentence in self._sentences.items():
            try:
                for meaning in sentence.meanings:
                    self._graph.add(meaning)
            except GramletError as error:
                raise GramletError(f"{self._place(line)}: {error}") from None
        fixed = self.options.discount or 0.0, self.options.concentration
        parameters = [PitmanYor(fixed[0], fixed[1] or each) for each in CONCENTRATIONS.values()]
        known = self._names + [(words, sign) for words, sign in self._entries if words]
        return SentenceTables(self._graph, list(self._sentences.values()), known, parameters)

    @cached_property
    def _rows(self) -> dict[int, Sentence]:
        meanings = self.corpus.meanings or ()
        return {
            line: Sentence(words_of(written(self.corpus, line)), meanings_of(meanings[line]))
            for line in self.lines.tolist()
        }

    @cached_property
    def _sentences(self) -> dict[int, Sentence]:
        """By line."""
        return {line: row for line, row in self._rows.items() if not self._name_in(line)}

    @cached_property
    def _names(self) -> list[tuple[Words, Sign]]:
        found = ((row.words, self._name_in(line)) for line, row in self._rows.items())
        return [(words, sign) for words, sign in found if sign]

    def _name_in(self, line: int) -> Sign | None:
        """A known line that means a single constant is one item, whatever its category."""
        name, *rivals = self._rows[line].meanings
        if rivals or name.arguments or not self._is_added(line):
            return None
        signs = (sign for pattern in self.grammar.types for sign in instances(pattern, name))
        return next((sign for sign in signs if sign.term == name), None)

    @property
    def _entries(self) -> list[tuple[Words, Sign]]:
        return [(tuple(entry.form.split()), entry.sign) for entry in self.grammar.entries]

    def _is_added(self, line: int) -> bool:
        return line >= len(self.corpus) - self.added

    def _place(self, line: int) -> str:
        if self.known and self._is_added(line):
            return self.known.place(self.known.rows_of(self.corpus)[line])
        return self.corpus.place(line)

    @cached_property
    def _positions(self) -> np.ndarray:
        """Of each word of the sampled sentences, in the corpus's text."""
        corpus, lines = self.corpus, np.array(list(self._sentences))[self._tables.sampled]
        is_first = spaces_of(corpus)
        is_first[corpus.offsets[:-1]] = True
        return corpus.positions(lines)[is_first[gather(corpus.offsets, lines)[0]]]
