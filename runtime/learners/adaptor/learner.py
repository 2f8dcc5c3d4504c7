"""The sampler over the analyses that an adaptor grammar gives a corpus."""

import math
import warnings
from collections.abc import Iterator, Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import cached_property, reduce
from itertools import cycle
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np

from gramlet.runtime.data.corpus import Corpus, starts_of
from gramlet.runtime.data.reader import corpus_of, read_analyses
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import open_source
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.ir import storage
from gramlet.runtime.ir.binding import bind, extend
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar, PitmanYor
from gramlet.runtime.ir.resolution import check_suited, resolve, unmatched_settings
from gramlet.runtime.ir.tables import Tables, Utterances
from gramlet.runtime.ir.validation import require
from gramlet.runtime.learners.adaptor import constraints
from gramlet.runtime.learners.adaptor.coverage import Reasons, derivable_lines
from gramlet.runtime.learners.adaptor.model import AdaptorModel
from gramlet.runtime.learners.adaptor.printing import TreePrinter
from gramlet.runtime.learners.chains import (
    SAMPLER_DEFAULTS,
    Problem,
    adaptor_names,
    state_arrays,
    state_from,
    sweep_of,
)
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.learner import Health, Learner, Printer, Stop
from gramlet.runtime.runs.options import Options
from gramlet.runtime.schema import options_of

SWEEPS, FEWEST_SWEEPS = 1000, 200
_MOST_SHOWN = 60  # of the units that were found for a class


class _State(NamedTuple):
    problem: Problem
    chain: Chain


class AdaptorLearner(Learner[_State]):
    """Chain n runs member (n - 1) mod the number of members."""

    name, title = "adaptor", "an adaptor grammar"
    takes_corrections = True
    defaults: ClassVar = {
        **dict.fromkeys([*options_of(Reading), "gold", "known", "segment", "skip_unparsable"]),
        **SAMPLER_DEFAULTS,
        "sweeps": SWEEPS,
        "threshold": 0.5,
    }

    @classmethod
    def read(cls, grammar: Grammar, source: Any, options: Options) -> tuple[Corpus, Reading]:
        if options.init == "belief":
            raise GramletError("--init is batch or incremental for an adaptor grammar")
        opened = open_source(
            source,
            Reading.among(vars(options)),
            units=grammar.units,
            of_words=grammar.start == "Word",
        )
        return corpus_of(opened, grammar, options.gold), opened.reading

    @classmethod
    def read_analyses(cls, grammar: Grammar, source: Any, options: Options, like: Corpus) -> Corpus:
        return read_analyses(source, like.cutting, Reading.among(vars(options)), like)

    @classmethod
    def settle(cls, grammar: Grammar, corpus: Corpus, options: Options) -> Options:
        if options.given().keys().isdisjoint({"sweeps", "burn_in", "thin", "anneal_sweeps"}):
            # A committee's vote evens out more than longer chains would.
            sweeps = FEWEST_SWEEPS if grammar.committee else default_sweeps(len(corpus.units))
            options = replace(options, sweeps=sweeps)
        seats = len(grammar.members)
        chains = math.ceil(cls.defaults["chains"] / seats) * seats  # an equal say for each
        stated = {"chains": chains, "threshold": grammar.threshold}
        if (options.chains or chains) < seats:  # its threshold is for the vote of all members
            stated["threshold"] = None
        return super().settle(grammar, corpus, Options.of(stated | options.given()))

    def prepared(self) -> Self:
        learner = self if self.parts else self._bound()
        if self.known:
            learner = learner._admitting_known()
            constraints.warn_of_misfits(self.known, learner.misfits())
        return learner

    def misfits(self) -> list[int]:
        """The rows of the known lines that no member derives with their cuts."""
        assert self.known
        refused = reduce(np.intersect1d, (failed for _, failed in self._constrained))
        rows = self.known.rows_of(self.corpus)[np.setdiff1d(self.lines, refused)]
        return np.setdiff1d(np.arange(len(self.known)), rows).tolist()

    def _bound(self) -> Self:
        corpus, options = self.corpus, self.options
        grammar = _fitted(_seated(self.grammar, self.schedule.chains), corpus)
        members = [_with_parameters(member, options) for member in grammar.members]
        grammar = grammar.with_members(_with_segments(members, options.segment))
        learner = replace(self, grammar=grammar, parts={})
        end = len(corpus) - self.added
        given = replace(corpus, offsets=corpus.offsets[: end + 1], numbers=corpus.numbers[:end])
        for number, member in enumerate(learner.members):
            tables = bind(member, corpus.alphabet, corpus.cutting.kind)
            lines = _lines_for(member, tables, given, skip=options.skip_unparsable)
            learner.lines = np.intersect1d(learner.lines, np.r_[lines, len(given) : len(corpus)])
            learner.parts[_tables_file(number)] = storage.tables_to_arrays(tables)
        if not (learner.lines < end).any():
            raise GramletError("there is no line that all members of the committee derive")
        return learner

    def _admitting_known(self) -> Self:
        """With any units that known lines have brought, and without those that have no tree."""
        corpus, parts = self.corpus, dict(self.parts)
        own, added = np.split(self.lines, [np.searchsorted(self.lines, len(corpus) - self.added)])
        for number, member in enumerate(self.members):
            tables = extend(self._tables(number), member, corpus.alphabet, corpus.cutting.kind)
            parts[_tables_file(number)] = storage.tables_to_arrays(tables)
            added = constraints.with_a_tree(tables, member.start, corpus, added)
        return replace(self, lines=np.append(own, added), parts=parts)

    def remarks(self) -> list[str]:
        found = [
            f"{name.removeprefix('corpus.').capitalize()} found in the corpus: "
            + printable(" ".join(units[:_MOST_SHOWN]) + " ..." * (len(units) > _MOST_SHOWN))
            for name, units in self.grammar.found.items()
            if units and name != "corpus.stress"  # those are among the signs
        ]
        if self.grammar.committee:
            seats = (
                f"{self.member_of(chains[0])[0].label} ({counted(len(chains), 'chain')})"
                for chains in self.peers()
            )
            found.append(f"Committee: {printable(', '.join(seats))}")
        return found

    def peers(self) -> list[list[int]]:
        groups: dict[str, list[int]] = {}
        for chain, member in zip(range(1, self.schedule.chains + 1), cycle(self.members)):
            groups.setdefault(member.label, []).append(chain)
        return list(groups.values())

    @property
    def members(self) -> Sequence[Grammar]:
        return self.grammar.members

    @cached_property
    def problems(self) -> list[Problem]:
        """Per member."""
        found = []
        for number, member in enumerate(self.members):
            tables = self._tables(number)
            utterances = constraints.utterances_for(tables, member.start, self.corpus, self.lines)
            found.append(
                Problem(tables, utterances, tuple(map(tables.symbols.index, member.segments)))
            )
        return found

    def member_of(self, chain: int) -> tuple[Grammar, Problem]:
        return self.members[self.seat_of(chain)], self.problems[self.seat_of(chain)]

    def seat_of(self, chain: int) -> int:
        """The number of its member, from 0."""
        return (chain - 1) % len(self.members)

    def warm_up(self) -> None:
        _ = self._constrained, self._positions

    def adaptors(self, chain: int) -> list[str]:
        return adaptor_names(self.member_of(chain)[1].tables)

    def init(self, chain: int, stop: Stop) -> _State:
        _, problem = self.member_of(chain)
        how: dict[str, Any] = {"init": self.options.init, "relabel": self.options.relabel}
        seed = self.schedule.chain_seed(chain)
        utterances = self._utterances_of(chain)
        return _State(problem, Chain.start(problem.tables, utterances, seed, stop=stop, **how))

    def step(self, state: _State, sweep: int, stop: Stop) -> tuple[_State, Health]:
        return state, sweep_of(state.chain, self.schedule.temperature(sweep), stop)

    def starts(self, state: _State) -> np.ndarray:
        cuts = state.chain.cuts(state.problem.segments)
        return starts_of(self.corpus.text, self._positions.compress(cuts))

    def store(self, state: _State) -> Arrays:
        return state_arrays(state.chain.state())

    def restore(self, chain: int, stored: Arrays) -> _State:
        problem, relabel = self.member_of(chain)[1], bool(self.options.relabel)
        state, utterances = state_from(stored), self._utterances_of(chain)
        return _State(problem, Chain.restore(problem.tables, state, utterances, relabel=relabel))

    def check(self, chain: int, stored: Arrays) -> None:
        _, problem = self.member_of(chain)
        spelled = Analyses(problem.tables, state_from(stored)).text
        sound = np.array_equal(spelled, problem.utterances.units)
        require(sound, "its analyses do not spell the corpus")

    @classmethod
    def finish(cls, run: Run) -> AdaptorModel:
        return AdaptorModel(run)

    @classmethod
    def printer(cls, grammar: Grammar) -> Printer:
        return TreePrinter(grammar)

    def _tables(self, member: int) -> Tables:
        name = _tables_file(member)
        tables = storage.tables_from_arrays(self.parts[name], f"model/{name}")
        if not {*self.members[member].symbols()} <= {*tables.symbols}:
            raise GramletError(f"model/{name} is damaged: it does not fit grammar.npz")
        return tables

    def _utterances_of(self, chain: int) -> Utterances:
        return self._constrained[self.seat_of(chain)][0]

    @cached_property
    def _constrained(self) -> list[tuple[Utterances, np.ndarray]]:
        return [constraints.constrained(each, self.corpus, self.lines) for each in self.problems]

    @cached_property
    def _positions(self) -> np.ndarray:
        return self.corpus.positions(self.lines)


def default_sweeps(units: int) -> int:
    """A sweep of a large corpus makes more moves, so it gets fewer: about the same work in all."""
    return min(max(round(SWEEPS * 100_000 // max(units, 1), -1), FEWEST_SWEEPS), SWEEPS)


def _tables_file(member: int) -> str:
    return f"tables-{member + 1}.npz" if member else "tables.npz"


def _seated(grammar: Grammar, chains: int) -> Grammar:
    """Without the members for which there is no chain."""
    if chains % (seats := len(grammar.members)):
        loss = "not all will vote" if chains < seats else "they vote unequally"
        warnings.warn(
            f"the committee has {seats} members and {counted(chains, 'chain')}, so {loss}; "
            f"make --chains a multiple of {seats}",
            stacklevel=2,
        )
    return grammar.with_members(grammar.members[:chains])


def _fitted(grammar: Grammar, corpus: Corpus) -> Grammar:
    """With the corpus's own vowels and signs, once it is known to suit the corpus."""
    check_suited(grammar, corpus.name, corpus.alphabet, corpus.units)
    for warning in unmatched_settings(grammar, corpus.alphabet, corpus.units, corpus.cutting.kind):
        warnings.warn(warning, stacklevel=2)
    return resolve(grammar, corpus.alphabet, corpus.units, corpus.offsets)


def _with_parameters(grammar: Grammar, options: Options) -> Grammar:
    """Fix the parameters that are given, for every adaptor."""
    adaptors = {
        name: PitmanYor(
            stated.discount if options.discount is None else options.discount,
            options.concentration or stated.concentration,
        )
        for name, stated in grammar.adaptors.items()
    }
    return replace(grammar, adaptors=adaptors)


def _with_segments(members: list[Grammar], patterns: Sequence[str]) -> Iterator[Grammar]:
    """Cut at the symbols that match `patterns`, else at each grammar's own, else at Word."""
    symbols = (name for member in members for name in member.symbols() if name not in member.hidden)
    names = list(dict.fromkeys(symbols))
    choices = f"the symbols are {', '.join(names[:30])}{', ...' * (len(names) > 30)}"
    chosen: list[str] = []
    for listed in patterns:
        for pattern in [listed] if listed in names else map(str.strip, listed.split(",")):
            matches = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
            if not matches:
                raise GramletError(f"--segment {pattern} matches no symbol; {choices}")
            chosen += matches
    for member in members:
        wanted = chosen or member.segments or ["Word"] * (member.start != "Word")
        own = set(member.symbols())
        if not (segments := tuple(name for name in dict.fromkeys(wanted) if name in own)):
            raise GramletError(
                f"{member.label or 'the grammar'} does not say where to cut: name symbols with "
                f"--segment, or add a `segment` line; {choices}"
            )
        yield replace(member, segments=segments)


def _lines_for(grammar: Grammar, tables: Tables, corpus: Corpus, *, skip: bool) -> np.ndarray:
    """The lines that the grammar derives."""
    root = tables.symbols.index(grammar.start)
    lines = derivable_lines(tables, root, corpus, skip=skip)
    segments = [tables.symbols.index(name) for name in grammar.segments]
    outside = Reasons(tables, root).units_outside(segments) - {*corpus.cutting.all_marks}
    if examples := sorted(outside.intersection(corpus.alphabet))[:3]:
        warnings.warn(
            f"units such as {', '.join(map(repr, examples))} can stand outside "
            f"{', '.join(grammar.segments)}; each run of them will be a segment",
            stacklevel=2,
        )
    return lines
