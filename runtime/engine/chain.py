"""One Markov chain over the analyses of a corpus."""

from collections.abc import Callable, Sequence
from itertools import pairwise
from typing import Literal, NamedTuple, Self

import numpy as np

from gramlet.runtime.engine import parameters
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.counts import NODE, PLACES_PER_NODE, Counts, used_nodes
from gramlet.runtime.engine.cuts import BOUNDARY, mark_all_cuts, segment_flags
from gramlet.runtime.engine.known_cuts import Screen, pin_tables, plans_for, violated
from gramlet.runtime.engine.lookup import rehashed
from gramlet.runtime.engine.native.buffers import buffer, with_room, zeros
from gramlet.runtime.engine.native.random import seeded
from gramlet.runtime.engine.planning.hypergraph import planner_of
from gramlet.runtime.engine.proposal import Workspace
from gramlet.runtime.engine.rebuild import NodeStore, empty_counts, rebuilt
from gramlet.runtime.engine.restoring import extended, store_of
from gramlet.runtime.engine.sampler import CONTROL, WINDOW, Sampler, resample_queue
from gramlet.runtime.engine.schedule import queue_nodes, queue_size
from gramlet.runtime.engine.snapshot import Snapshot
from gramlet.runtime.engine.stack import stack_for
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables, Utterances

Stop = Callable[[], bool] | None

# Kernels hold positions and the numbers of nodes and items in 32 bits.
MOST_UNITS, _MOST_ITEMS = 250_000_000, 2**31 - 1
_FROM_PRIOR = 1_000_000  # units; see _draw_first_analyses


class SweepStatistics(NamedTuple):
    log_probability: float  # of the analyses and their seating, given the parameters
    acceptance: float
    relabel_acceptance: float  # 1 if there was nothing to relabel
    tables: int


class UnderivableError(GramletError):
    """Some utterances have no analysis."""

    def __init__(self, utterances: np.ndarray) -> None:
        super().__init__(f"the grammar cannot derive utterance {utterances[0] + 1}")
        self.utterances = utterances


def check_lengths(utterances: Utterances) -> int:
    """The greatest length, once all are known to be within the limits."""
    if len(utterances.units) > MOST_UNITS:
        raise GramletError(
            f"the text has {len(utterances.units):,} units; the limit is {MOST_UNITS:,}"
        )
    lengths = np.diff(utterances.offsets)
    if (wrong := np.flatnonzero((lengths < 1) | (lengths > LONGEST_STRING))).size:
        raise GramletError(
            f"utterance {wrong[0] + 1} has {lengths[wrong[0]]:,} units; "
            f"it must have from 1 to {LONGEST_STRING:,}"
        )
    return int(lengths.max(initial=0))


class Chain:
    """Made by `start` or `restore`. One thread at a time may use it."""

    def __init__(
        self, grammar: Tables, utterances: Utterances, store: NodeStore, relabel: bool
    ) -> None:
        """`store` has a node for each utterance, perhaps without items, and then the tables."""
        self.tables = grammar
        self.sweeps = 0
        self._utterances, text = len(utterances), utterances.units
        self._planner, tops, gaps = plans_for(grammar, utterances)
        planner, nodes = self._planner, store.nodes[: len(utterances)]
        nodes["symbol"], nodes["start"] = tops, utterances.offsets[:-1]
        nodes["length"] = np.diff(utterances.offsets)
        graph = planner.graph(np.r_[np.unique(tops), planner.adapted].astype(int))
        self._levels = sorted(set(graph.slots["level"].tolist()) - {0}, reverse=True) * relabel
        longest = int(nodes["length"].max())
        self._stack = stack_for(planner, longest)
        control = zeros(1, CONTROL)
        control[0] = (planner.nodes_per_unit, WINDOW, False, 0, 0)
        counts, workspace = empty_counts(planner, text), Workspace.of(len(self._stack))
        snapshot = Snapshot.of(graph)
        self._gaps, self._screen = gaps, Screen.of(planner) if planner.screening else None
        self._sampler = Sampler(graph, counts, snapshot, workspace, seeded(0), control)
        self._families = parameters.families_of(planner, None)
        self._symbol_family = buffer(grammar.symbol_family, np.int32)
        self._sizes = zeros(len(text) + 1, parameters.SIZE)
        self._queue, self._next_table = zeros(0, "i4"), zeros(0, "i4")
        self._boundaries, self._pinned = zeros(longest + 1, BOUNDARY), zeros(0, bool)
        self._is_screened = graph.symbols["screened"][tops]
        self._store = store  # what the counts were last built from

    @classmethod
    def start(
        cls,
        grammar: Tables,
        utterances: Utterances,
        seed: int,
        *,
        init: Literal["batch", "incremental"] = "batch",
        relabel: bool = True,
        stop: Stop = None,
    ) -> Self:
        """Draw first analyses: each from the prior (batch), or given those before it.

        Raises InterruptedError if `stop()` turns true on the way.
        """
        check_lengths(utterances)
        store = NodeStore(zeros(len(utterances), NODE), zeros(0, "i4"), len(utterances), 0)
        chain = cls(grammar, utterances, store, relabel)
        chain._sampler.random[:] = seeded(seed)
        chain._rebuild()
        chain._draw_first_analyses(init == "batch", stop)
        return chain

    @classmethod
    def restore(
        cls,
        grammar: Tables,
        state: ChainState,
        utterances: Utterances | None = None,
        *,
        relabel: bool = True,
    ) -> Self:
        """Go on from `state` exactly as the chain that made it would.

        A state holds no known cuts, so a chain that has any needs its `utterances` again. They may
        have other known cuts than before, and go on past the state's. Each utterance that is new,
        or whose analysis disagrees with what is now known, gets an analysis given all the others.
        """
        store, text = store_of(planner_of(grammar), state)
        if utterances is None:
            offsets = np.r_[store.nodes["start"][: state.utterances], len(text)]
            utterances = Utterances(text, offsets, state.node_symbol[: state.utterances])
        else:
            check_lengths(utterances)
            store = extended(store, text, state, utterances)
        chain = cls(grammar, utterances, store, relabel)
        chain.sweeps = state.sweeps
        chain._sampler.random[0] = state.random_state
        chain._families = parameters.families_of(chain._planner, state)
        chain._rebuild()
        chain._store = store._replace(items=buffer(store.items.copy()))  # it will be written to
        stale = np.arange(len(utterances)) >= state.utterances
        if utterances.known and chain._planner.screening:
            cuts = chain.cuts(utterances.known.segments)
            stale |= violated(utterances, chain._gaps, cuts)
        if stale.any():
            chain._redraw(np.flatnonzero(stale))
        return chain

    @property
    def discounts(self) -> np.ndarray:
        return self._families["discount"].copy()

    @property
    def concentrations(self) -> np.ndarray:
        return self._families["concentration"].copy()

    def sweep(self, temperature: float = 1.0, stop: Stop = None) -> SweepStatistics | None:
        """Resample every analysis, then every label, then the parameters.

        If `stop()` turns true on the way, the chain is left as it was and None is returned.
        """
        random_state = self._sampler.random[0]
        self._sampler.snapshot.power[0] = 1 / temperature
        control, tallies = self._sampler.control, []
        control[0] = (self._planner.nodes_per_unit, self._window(), False, 0, 0)
        for level in [0, *self._levels]:
            if not self._resample(0, self._enqueue(level), stop):
                self._sampler.random[0] = random_state
                self._rebuild()
                return None
            tallies.append(control.item()[-2:])
        log_probability = self._update_parameters()
        self._compact()
        self.sweeps += 1
        tables = used_nodes(self._counts) - self._utterances
        (proposed, accepted), (all_proposed, all_accepted) = tallies[0], tallies[-1]
        relabelling = _rate(all_accepted - accepted, all_proposed - proposed)
        return SweepStatistics(log_probability, _rate(accepted, proposed), relabelling, tables)

    def state(self) -> ChainState:
        store = self._current_store()
        nodes = store.nodes[: store.used_nodes]
        offsets = np.r_[nodes["first_item"], store.used_items].astype(np.int64)
        return ChainState(
            utterances=self._utterances,
            node_symbol=nodes["symbol"] % len(self.tables.symbols),
            item_offsets=offsets - offsets[0],
            items=store.items[offsets[0] : offsets[-1]].copy(),
            discounts=self.discounts,
            concentrations=self.concentrations,
            random_state=int(self._sampler.random[0]),
            sweeps=self.sweeps,
        )

    def cuts(self, symbols: Sequence[int]) -> np.ndarray:
        """For each unit, whether a segment starts there: an outermost node of `symbols`, or a run
        of units under none."""
        segments = segment_flags(self.tables, symbols)
        cuts = zeros(len(self._counts.text), bool)
        graph, counts, *_ = self._sampler
        mark_all_cuts(
            graph, counts, self._utterances, self._stack, segments, self._boundaries, cuts
        )
        return cuts[:]

    @property
    def _counts(self) -> Counts:
        return self._sampler.counts

    def _window(self) -> int:
        """Each level of adaptors doubles the length of what the prior draws, and a cut moves only
        in a window that holds the elements on both sides of it. So the first windows are wider."""
        sweeps, levels = self.sweeps, self._planner.levels
        return WINDOW << ((levels > 1 and sweeps < 12) + (levels > 2 and sweeps < 3))

    def _current_store(self) -> NodeStore:
        nodes, items, *_ = self._counts.use.item()
        return NodeStore(self._counts.nodes, self._counts.items, nodes, items)

    def _redraw(self, utterances: np.ndarray) -> None:
        """Drop the analyses of these utterances, and draw others with no acceptance test."""
        self._counts.nodes["end_item"][utterances] = self._counts.nodes["first_item"][utterances]
        self._compact()
        self._draw_first_analyses(from_prior=False, stop=None)

    def _draw_first_analyses(self, from_prior: bool, stop: Stop) -> None:
        """Analyse the utterances that have no analysis.

        From the prior, every adapted node opens a table. A large corpus would fill the memory with
        them, so past the first part its utterances are drawn from what that part opened.
        """
        self._sampler.control["from_prior"][0] = from_prior
        count = self._enqueue(0)
        waiting = self._queue[:count][self._unanalysed()[self._queue[:count]]]
        count = len(waiting)
        self._queue[:count] = waiting
        units = np.cumsum(self._counts.nodes["length"][self._queue[:count]])
        for first, end in pairwise(sorted({0, int(np.searchsorted(units, _FROM_PRIOR)), count})):
            if not self._resample(first, end, stop):
                raise InterruptedError
            self._compact()
        self._sampler.control["from_prior"][0] = False
        if (failed := np.flatnonzero(self._unanalysed())).size:
            raise UnderivableError(failed)

    def _unanalysed(self) -> np.ndarray:
        nodes = self._counts.nodes[: self._utterances]
        return nodes["first_item"] == nodes["end_item"]

    def _enqueue(self, level: int) -> int:
        graph, counts, _, _, random, control = self._sampler
        nodes = used_nodes(counts)
        if self._screen and self._planner.screened_caches and level and level == self._levels[0]:
            self._pinned = zeros(nodes, bool)
            pin_tables(graph, counts, self._screen, self._utterances, self._pinned)
        self._queue = with_room(self._queue, queue_size(nodes))
        _, window, *_ = control.item()
        return queue_nodes(
            graph, counts, random, self._queue, self._utterances, level, self._pinned, window
        )

    def _resample(self, done: int, end: int, stop: Stop) -> bool:
        """Resample a part of the queue. Returns whether it got through."""
        if self._screen is None or done == end or self._queue[done] >= self._utterances:
            return self._resample_with(None, done, end, stop)
        # The kernel for known cuts is slower, so only the utterances that need it go there, last.
        part = self._queue[done:end]
        screened = self._is_screened[part]
        self._queue[done:end] = np.r_[part[~screened], part[screened]]
        middle = end - int(screened.sum())
        return self._resample_with(None, done, middle, stop) and self._resample_with(
            self._screen, middle, end, stop
        )

    def _resample_with(self, screen: Screen | None, done: int, end: int, stop: Stop) -> bool:
        while done < end:
            sampler = self._sampler
            if screen:
                sampler = sampler._replace(snapshot=sampler.snapshot.knowing(self._gaps, screen))
            if (done := resample_queue(sampler, self._queue, done, end)) == end:
                break
            if stop and stop():
                return False
            self._make_room(int(self._counts.nodes["length"][self._queue[done]]))
        return True

    def _make_room(self, length: int) -> None:
        counts, more = self._counts, 2 * self._planner.nodes_per_unit * length
        nodes, items, choices, places = counts.use.item()
        if max(items + 2 * more, PLACES_PER_NODE * (nodes + more)) > _MOST_ITEMS:
            raise GramletError("the corpus is too large for this grammar; learn from a part of it")
        counts = counts._replace(
            nodes=with_room(counts.nodes, nodes + more, nodes),
            items=with_room(counts.items, items + 2 * more, items),
            choices=with_room(counts.choices, choices + more, choices),
            places=with_room(counts.places, PLACES_PER_NODE * (nodes + more), places),
        )
        if choices + more > len(counts.buckets) // 2:
            counts = rehashed(counts, choices + more)
        self._sampler = self._sampler._replace(
            counts=counts, snapshot=self._sampler.snapshot.grown()
        )

    def _update_parameters(self) -> float:
        counts, random = self._counts, self._sampler.random
        self._next_table = with_room(self._next_table, used_nodes(counts))
        seating = parameters.update_parameters(
            counts, self._families, self._symbol_family, self._sizes, self._next_table, random
        )
        groups, choices = self._planner.first_restaurant, 1 + len(self.tables.choice_group)
        return seating + parameters.log_probability_of_rules(counts, groups, choices)

    def _compact(self) -> None:
        """Rebuild from the current analyses, into the buffers that the last rebuild read."""
        spare, self._store = self._store, self._current_store()
        self._rebuild(self._counts._replace(nodes=spare.nodes, items=spare.items))

    def _rebuild(self, into: Counts | None = None) -> None:
        counts = into or self._counts
        parameters.give_to_urns(self._families, counts.urns)
        graph, draft = self._sampler.graph, len(self._stack)
        counts = rebuilt(self._planner, graph, counts, self._store, self._utterances, draft)
        self._sampler = self._sampler._replace(counts=counts)


def _rate(accepted: int, proposed: int) -> float:
    return accepted / proposed if proposed else 1.0
