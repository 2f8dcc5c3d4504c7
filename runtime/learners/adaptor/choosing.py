"""What the known lines choose: each member's level, and how the members' votes become cuts.

A chain is held to the known cuts, so it always has them right. It is therefore asked about each
known line as if it had never met that line.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from gramlet.runtime.data.corpus import FREE, REQUIRED, Corpus
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.validation import require
from gramlet.runtime.learners.adaptor.applying import Applier
from gramlet.runtime.learners.calibration import Calibration
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs import archives
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.known import Known
from gramlet.runtime.runs.model import spread

if TYPE_CHECKING:
    from gramlet.runtime.learners.adaptor.learner import AdaptorLearner

Level = tuple[str, ...]  # the symbols at which a member's trees are cut

_FOLDS = 5
# Another level must beat the grammar's own by this much boundary F, on so many lines at least.
_MARGIN, _FEWEST_JUDGES, _MOST_JUDGES = 0.05, 5, 100
_TREES = 5  # for each line, when levels are compared


@dataclass(frozen=True, eq=False)
class Choice:
    levels: tuple[Level, ...]  # per member
    calibration: Calibration

    def arrays(self) -> Arrays:
        return {**self.calibration.arrays(), "levels": archives.packed(self.levels)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, members: Sequence[Grammar]) -> Self:
        levels = archives.unpacked(arrays["levels"], tuple[Level, ...])
        pairs = zip(levels, members, strict=True)
        require(all({*level} <= {*member.symbols()} for level, member in pairs), "it does not fit")
        return cls(levels, Calibration.from_arrays(arrays, len(members)))

    def facts(self, members: Sequence[Grammar]) -> dict[str, Any]:
        """For run.json."""
        says = self.calibration.says.round(3).tolist()
        return {
            "threshold": round(self.calibration.threshold, 3),
            "members": [
                {"member": member.label or None, "weight": say, "segment": level}
                for member, say, level in zip(members, says, self.levels, strict=True)
            ],
            "contexts": len(self.calibration.contexts),
        }

    def described(self, members: Sequence[Grammar], known: int) -> Iterator[str]:
        yield f"Chosen by {counted(known, 'known line')}"
        for member, say, level in zip(members, self.calibration.says, self.levels, strict=True):
            weight = f"{member.label}: weight {say:.2f}, " * (len(members) > 1)
            moved = f" in place of {', '.join(member.segments)}" * (level != member.segments)
            yield printable(f"  {weight}cut at {', '.join(level)}{moved}")
        yield (
            f"  threshold about {self.calibration.threshold:.2f}, higher or lower by the units "
            "round each gap"
        )


def choose(learner: "AdaptorLearner", chains: Mapping[int, Applier]) -> Choice:
    """`chains` are by number, the most probable first."""
    assert learner.known
    judge = _Judge(learner.known, learner.known.rows_of(learner.corpus)[learner.lines])
    levels = [member.segments for member in learner.members]
    if not learner.options.segment:
        best = {learner.seat_of(number): chains[number] for number in reversed(list(chains))}
        for seat, chain in best.items():
            levels[seat] = judge.level(chain)
    answers = {n: judge.held_out(chain, levels[learner.seat_of(n)]) for n, chain in chains.items()}
    usual = 0.5 if learner.grammar.threshold is None else learner.grammar.threshold
    return Choice(tuple(levels), judge.calibration(by_member(learner, answers), usual))


def by_member(learner: "AdaptorLearner", answers: Mapping[int, np.ndarray]) -> np.ndarray:
    """A row for each member: the mean answer of its chains, or of all chains if it has none."""
    rows = []
    for seat in range(len(learner.members)):
        own = [answer for chain, answer in answers.items() if learner.seat_of(chain) == seat]
        rows.append(np.mean(own or list(answers.values()), axis=0, dtype=np.float32))
    return np.array(rows)


class _Judge:
    """Puts the known lines to chains. `rows` has the known row, or -1, of each utterance."""

    def __init__(self, known: Known, rows: np.ndarray) -> None:
        self._known, self._rows = known, rows
        self._judges = np.unique(rows[rows >= 0])  # the others have no tree

    def calibration(self, votes: np.ndarray, usual: float) -> Calibration:
        corpus, span = self._lines(self._judges)
        return Calibration.fit(corpus, votes[:, span], self._known.certain[span], usual)

    def level(self, chain: Applier) -> Level:
        own = chain.grammar.segments
        if len(self._judges) < _FEWEST_JUDGES:
            return own
        rows = spread(self._judges, _MOST_JUDGES)
        corpus, span = self._lines(rows)
        right, unaware = self._known.certain[span], self._without(chain, rows)

        def merit(level: Level) -> float:
            found = (unaware.shares(corpus, level, _TREES) > 0.5) & (right != FREE)
            hits, total = found[right == REQUIRED].sum(), found.sum() + (right == REQUIRED).sum()
            return (2 * hits + 1) / (total + 1) + _MARGIN * (level == own)

        return max([own, *((symbol,) for symbol in chain.grammar.adaptors)], key=merit)

    def held_out(self, chain: Applier, level: Level) -> np.ndarray:
        shares = np.zeros(len(self._known.certain))
        for fold in range(min(_FOLDS, len(self._judges))):
            corpus, span = self._lines(rows := self._judges[fold::_FOLDS])
            shares[span] = self._without(chain, rows).shares(corpus, level)
        return shares

    def _lines(self, rows: np.ndarray) -> tuple[Corpus, np.ndarray | slice]:
        """Some known lines without their cuts, and their code points among all."""
        analyses = self._known.analyses
        return replace(analyses.take(rows), gaps=None), gather(analyses.text.offsets, rows)[0]

    def _without(self, chain: Applier, rows: np.ndarray) -> Applier:
        assert chain.state
        forgotten = np.isin(self._rows, rows)
        state = None if forgotten.all() else without(chain.state, np.flatnonzero(forgotten))
        return replace(chain, state=state)


def without(state: ChainState, utterances: np.ndarray) -> ChainState:
    """Their analyses go, and so do the tables at which nobody else sits."""
    kept = np.zeros(len(state.node_symbol), bool)
    reached = np.setdiff1d(np.arange(state.utterances), utterances)
    while len(reached):
        kept[reached] = True
        items = state.items[gather(state.item_offsets, reached)[0]]
        seated = np.zeros_like(kept)
        seated[~items[items < 0]] = True
        reached = np.flatnonzero(seated & ~kept)
    chosen, offsets = gather(state.item_offsets, np.flatnonzero(kept))
    items, numbers = state.items[chosen].copy(), np.cumsum(kept) - 1
    items[items < 0] = ~numbers[~items[items < 0]]
    return replace(
        state,
        utterances=int(kept[: state.utterances].sum()),
        node_symbol=state.node_symbol[kept],
        item_offsets=offsets,
        items=items,
    )
