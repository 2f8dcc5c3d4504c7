"""What the chains of an adaptor grammar have learned: a lexicon, trees, and votes on new text."""

import math
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.files.tsv import write_table
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.tree import Tree
from gramlet.runtime.learners.adaptor.applying import Applier, Parse
from gramlet.runtime.learners.adaptor.choosing import Choice, by_member, choose
from gramlet.runtime.learners.adaptor.generation import LONGEST
from gramlet.runtime.learners.adaptor.lexicon import Entry, lexicon
from gramlet.runtime.learners.adaptor.printing import TreePrinter
from gramlet.runtime.learners.adaptor.rule_counts import rule_counts
from gramlet.runtime.learners.chains import state_from
from gramlet.runtime.learners.segmenter import Segmenter
from gramlet.runtime.runs.archives import Arrays, blaming
from gramlet.runtime.runs.driver import available_cores
from gramlet.runtime.runs.folder import DECIDED
from gramlet.runtime.runs.learner import Printer
from gramlet.runtime.runs.model import Exhibit, RuleCount, spread
from gramlet.runtime.runs.step import Checkpoint

if TYPE_CHECKING:
    from gramlet.runtime.learners.adaptor.learner import AdaptorLearner

_WORTH_THREADS = 2000  # units
_TREES = 60
_PAGE_UNITS = 22  # so many fit side by side on a page
_LONGEST_TREE = 300


class AdaptorModel(Segmenter):
    """Lexicon, trees and strings are those of the best chain: the most probable last sample."""

    def check(self) -> None:
        super().check()
        self.run.check_states()

    def lexicon(self, symbol: str | None = None) -> list[Entry]:
        """The forms of one adapted symbol or of all, with their counts."""
        adapted = self.best.grammar.adaptors
        if symbol is not None and symbol not in adapted:
            listed = ", ".join(adapted) or "none"
            raise GramletError(f"{symbol} is not an adapted symbol; those are: {listed}")
        return [entry for entry in self._entries if symbol in (None, entry.symbol)]

    def parse(self, text: str) -> Tree:
        """The most probable tree of an utterance."""
        if not (parses := self.parses(text)):
            raise GramletError(f"the model has no tree for {text[:60]!r}")
        return parses[0].tree

    def parses(self, text: str, n: int = 1, *, sample: bool = False, seed: int = 0) -> list[Parse]:
        """The `n` most probable trees of an utterance, or `n` random ones."""
        [corpus] = self.batches(text)
        return self.best.parses(corpus.line(0), n, seed if sample else None)

    def trees(self) -> Iterator[Tree | None]:
        """The last analysis of each training line; None for a blank or skipped one."""
        analyses = Analyses(self.best.tables, self.best.state)
        nodes = {line: node for node, line in enumerate(self.run.lines.tolist())}
        for line in range(len(self.run.corpus)):
            yield analyses.tree(nodes[line]) if line in nodes else None

    def generate(self, n: int = 10, *, seed: int = 0, longest: int = LONGEST) -> list[str]:
        """Random utterances."""
        return list(map(self.best.written, self.random_trees(n, seed=seed, longest=longest)))

    def random_trees(self, n: int, *, seed: int = 0, longest: int = LONGEST) -> Iterator[Tree]:
        """As `generate`, but their trees."""
        return self.best.random_trees(n, seed, longest)

    @property
    def best(self) -> Applier:
        return self._appliers[0]

    @cached_property
    def ranked(self) -> list[tuple[int, Checkpoint]]:
        """Each member's best chain comes before any second best, so that a few speak for all."""
        chains = sorted(self.run.checkpoints.items(), key=lambda pair: -pair[1].log_probability)
        places = {
            chain: place
            for peers in self.run.learner.peers()
            for place, chain in enumerate(chain for chain, _ in chains if chain in peers)
        }
        return sorted(chains, key=lambda pair: places[pair[0]])[: self.consulted]

    def facts(self) -> dict[str, Any]:
        facts = super().facts()
        for chain in facts["chains"] if self.grammar.committee else ():
            chain["member"] = self._learner.member_of(chain["chain"])[0].label
        if self.choice:
            facts["choice"] = self.choice.facts(self.grammar.members)
        if self.run.known and (misfits := self._learner.misfits()):
            facts["underivable_known"] = list(map(self.run.known.place, misfits))
        return facts | ({"found": self.grammar.found} if self.grammar.found else {})

    def vote_on(self, corpus: Corpus, seed: int) -> np.ndarray:
        if not (choice := self.choice):
            return self._of_each(lambda chain: chain.shares(corpus), corpus).mean(0)
        seats = {self._by_chain[chain]: self._learner.seat_of(chain) for chain, _ in self.ranked}
        found = self._of_each(
            lambda chain: chain.shares(corpus, choice.levels[seats[chain]]), corpus
        )
        answers = dict(zip(dict(self.ranked), found, strict=True))
        return choice.calibration.shares(corpus, by_member(self._learner, answers))

    def estimates(self, chains: Iterable[int]) -> np.ndarray:
        if not (choice := self.choice):
            return super().estimates(chains)
        corpus, answers = self.run.corpus, {}
        for chain in chains:
            level = choice.levels[self._learner.seat_of(chain)]
            if level == self._learner.member_of(chain)[0].segments:
                answers[chain] = super().estimates([chain])
            else:  # no samples were kept at that level
                answers[chain] = self._by_chain[chain].shares(corpus, level)
        shares = choice.calibration.shares(corpus, by_member(self._learner, answers))
        skipped = np.setdiff1d(np.arange(len(corpus)), self.run.lines)
        span = gather(corpus.text.offsets, skipped)[0]
        shares[span] = corpus.text.starts[span]
        return shares

    @cached_property
    def choice(self) -> Choice | None:
        """What the known lines chose, if there are any."""
        if not self.run.known:
            return None
        if not (stored := self.run.conclusions):
            chains = sorted(self.run.checkpoints.items(), key=lambda pair: -pair[1].log_probability)
            return choose(self._learner, {chain: self._by_chain[chain] for chain, _ in chains})
        with blaming(self.path / "model" / DECIDED):
            return Choice.from_arrays(stored, self.grammar.members)

    def conclusions(self) -> Arrays:
        return self.choice.arrays() if self.choice else {}

    def decisions(self) -> list[str]:
        known = len(self.run.known or ())
        return list(self.choice.described(self.grammar.members, known)) if self.choice else []

    def log_probabilities(self, corpus: Corpus) -> np.ndarray:
        """Of the chains' mean probability."""
        found = self._of_each(lambda chain: chain.log_probabilities(corpus), corpus)
        return np.logaddexp.reduce(found) - math.log(len(found))

    def chances_of_cuts(self, corpus: Corpus) -> np.ndarray | None:
        if self.choice:
            return None  # the calibration judges each gap by itself
        firsts = np.flatnonzero(np.diff(corpus.numbers, prepend=-1))
        free, copies = replace(corpus, gaps=None).take(firsts), np.diff(firsts, append=len(corpus))

        def chances(chain: Applier) -> np.ndarray:
            totals = np.nan_to_num(chain.log_probabilities(free))
            return np.exp(chain.log_probabilities(corpus) - np.repeat(totals, copies))

        return self._of_each(chances, corpus).mean(0)

    def why_not(self, units: Sequence[str]) -> str:
        return self.best.why_not(units)

    def rule_counts(self) -> Iterator[RuleCount]:
        checkpoints = self.run.checkpoints
        for peers in self._learner.peers():
            if states := [state_from(checkpoints[n].state) for n in peers if n in checkpoints]:
                grammar, problem = self._learner.member_of(peers[0])
                yield from rule_counts(grammar, problem.tables, states)

    def printer(self) -> Printer:
        return TreePrinter(self.best.grammar, self)

    def write_results(self, folder: Path) -> None:
        super().write_results(folder)
        write_table(folder / "lexicon.tsv", Entry._fields, self._entries)

    def exhibit(self) -> Exhibit:
        groups = defaultdict(list)
        for symbol, form, count in self._entries:
            groups[symbol].append((form, count))
        cut_first = sorted(groups, key=lambda name: name not in self.best.grammar.segments)
        return Exhibit(
            ["form", "count"],
            {name: groups[name] for name in cut_first},
            "How often each form stands in the last sample of the most probable chain.",
            facts=[*self._learner.remarks(), *map(str.strip, self.decisions())],
            drawings=self._drawings(),
        )

    def _drawings(self) -> list[dict[str, Any]]:
        corpus, lines, grammar = self.run.corpus, self.run.lines, self.best.grammar
        lengths = np.diff(corpus.offsets)[lines]
        # The corpus's longer lines have the most structure, but its very longest are untypical.
        usual = np.minimum(np.quantile(lengths, [0.5, 0.9]), (_PAGE_UNITS / 2, _PAGE_UNITS))
        misfit = np.abs(lengths - lengths.clip(*usual))
        fitting = (misfit <= np.sort(misfit)[:_TREES][-1]) & (lengths <= _LONGEST_TREE)
        analyses, found = Analyses(self.best.tables, self.best.state), []
        for node in spread(np.flatnonzero(fitting), _TREES).tolist():
            tree = analyses.tree(node)
            brief = tree.only({*grammar.adaptors, *grammar.segments})
            line, text = corpus.numbers[lines[node]], self.best.written(tree)
            found.append({"line": line, "text": text, "brief": brief.svg(), "full": tree.svg()})
        return found

    def _of_each(self, ask: Callable[[Applier], np.ndarray], corpus: Corpus) -> np.ndarray:
        """A row for each chain."""
        if len(corpus.units) < _WORTH_THREADS:
            return np.array(list(map(ask, self._appliers)))
        with ThreadPoolExecutor(available_cores()) as threads:
            return np.array(list(threads.map(ask, self._appliers)))

    @property
    def _learner(self) -> "AdaptorLearner":
        return cast("AdaptorLearner", self.run.learner)

    @cached_property
    def _appliers(self) -> list[Applier]:
        return [self._by_chain[chain] for chain, _ in self.ranked]

    @cached_property
    def _by_chain(self) -> dict[int, Applier]:
        found = {}
        for chain, checkpoint in self.run.checkpoints.items():
            grammar, problem = self._learner.member_of(chain)
            state = state_from(checkpoint.state)
            found[chain] = Applier(grammar, problem.tables, self.units, self.alphabet, state)
        return found

    @cached_property
    def _entries(self) -> list[Entry]:
        assert self.best.state
        return lexicon(self.best.tables, self.best.state, self.run.corpus.cutting)
