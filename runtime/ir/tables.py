"""A grammar bound to data, as flat arrays: all that the chart and the sampler know of it."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Self

import numpy as np

from gramlet.runtime.ir.grammar import PitmanYor


@dataclass(frozen=True, eq=False)
class Tables:
    """Symbols, rules and adaptors, numbered from 0.

    A rule either has symbols for children or *spells* units. It makes a *choice*, which is
    counted, and the choices of a *group* share one Dirichlet distribution. Usually a symbol has
    one group and each rule its own choice; rules that make the same choice share their counts.
    """

    units: tuple[str, ...]
    symbols: tuple[str, ...]
    hidden: np.ndarray  # per symbol: trees splice it out
    symbol_family: np.ndarray  # per symbol: its Pitman-Yor parameters, or -1 if it is not adapted
    families: tuple[PitmanYor, ...]
    rule_parent: np.ndarray
    rule_spells: np.ndarray
    rule_choice: np.ndarray
    rule_offsets: np.ndarray  # rule r has rule_children[rule_offsets[r] : rule_offsets[r + 1]]
    rule_children: np.ndarray
    choice_group: np.ndarray
    choice_weight: np.ndarray  # the Dirichlet pseudo-count
    group_fixed: np.ndarray  # per group: its probabilities stay at the normalised weights

    def children(self, rule: int) -> list[int]:
        return self.rule_children[self.rule_offsets[rule] : self.rule_offsets[rule + 1]].tolist()


class TablesBuilder:
    """Collects rules by name and numbers them in the order given."""

    def __init__(self, units: Iterable[str]) -> None:
        self.units = {unit: number for number, unit in enumerate(units)}
        self.symbols: dict[str, int] = {}
        self._hidden: set[int] = set()
        self._adapted: dict[int, int] = {}
        self._families: list[PitmanYor] = []
        self._rules: list[tuple[int, bool, int, Sequence[int]]] = []
        self._choices: list[tuple[int, float]] = []
        self._groups: dict[Hashable, int] = {}
        self._fixed: set[Hashable] = set()

    def symbol(self, name: str, *, hidden: bool = False) -> int:
        number = self.symbols.setdefault(name, len(self.symbols))
        if hidden:
            self._hidden.add(number)
        return number

    def family(self, parameters: PitmanYor) -> int:
        """New Pitman-Yor parameters, for one adapted symbol or for several to share."""
        self._families.append(parameters)
        return len(self._families) - 1

    def adapt(self, symbol: int, family: int) -> None:
        self._adapted[symbol] = family

    def choice(self, group: Hashable, weight: float = 1.0, *, fixed: bool = False) -> int:
        """A new choice in the group of that name."""
        if fixed:
            self._fixed.add(group)
        self._choices.append((self._groups.setdefault(group, len(self._groups)), weight))
        return len(self._choices) - 1

    def rule(self, parent: int, children: Sequence[int], choice: int) -> int:
        """A rule whose children are symbols. Returns its number."""
        self._rules.append((parent, False, choice, children))
        return len(self._rules) - 1

    def spelling(self, parent: int, units: Sequence[str], choice: int) -> None:
        """A rule that spells `units`. Its choice is its own, in one group with its parent's other
        spellings, which must all differ."""
        self._rules.append((parent, True, choice, [self.units[unit] for unit in units]))

    def build(self) -> Tables:
        numbers = range(len(self.symbols))
        children = [rule[3] for rule in self._rules]
        return Tables(
            units=tuple(self.units),
            symbols=tuple(self.symbols),
            hidden=np.array([symbol in self._hidden for symbol in numbers], bool),
            symbol_family=np.array([self._adapted.get(symbol, -1) for symbol in numbers], np.int32),
            families=tuple(self._families),
            rule_parent=np.array([rule[0] for rule in self._rules], np.int32),
            rule_spells=np.array([rule[1] for rule in self._rules], bool),
            rule_choice=np.array([rule[2] for rule in self._rules], np.int32),
            rule_offsets=offsets_of(map(len, children)),
            rule_children=np.fromiter(chain.from_iterable(children), np.int32),
            choice_group=np.array([group for group, _ in self._choices], np.int32),
            choice_weight=np.array([weight for _, weight in self._choices], np.float64),
            group_fixed=np.array([group in self._fixed for group in self._groups], bool),
        )


FREE, REQUIRED, FORBIDDEN = range(3)  # what may be known about a cut


@dataclass(frozen=True, eq=False)
class KnownCuts:
    """Where the analyses of some utterances must be cut, and where they must not.

    A cut is an end of an outermost node of `segments`. The gaps on both sides of a mark are one
    place in the output: a cut in any of them meets a requirement on any, and a requirement beats a
    prohibition. Nothing is asked of the places at an utterance's two ends.
    """

    gaps: np.ndarray  # int8, per unit, for the gap before it: FREE, REQUIRED or FORBIDDEN
    segments: Sequence[int]  # symbols
    marks: Sequence[int] = ()  # the units that have no width in the output, edges among them


@dataclass(frozen=True, eq=False)
class Utterances:
    """Strings of units, none empty, each with the symbol that must derive it."""

    units: np.ndarray  # int32, all utterances end to end
    offsets: np.ndarray  # utterance u is units[offsets[u] : offsets[u + 1]]
    roots: np.ndarray  # int32, per utterance
    known: KnownCuts | None = None

    @classmethod
    def of(
        cls,
        strings: Sequence[Sequence[int]],
        roots: int | Sequence[int],
        known: KnownCuts | None = None,
    ) -> Self:
        return cls(
            np.fromiter(chain.from_iterable(strings), np.int32),
            offsets_of(map(len, strings)),
            np.full(len(strings), roots, np.int32),
            known,
        )

    def __len__(self) -> int:
        return len(self.roots)


def offsets_of(lengths: Iterable[int]) -> np.ndarray:
    """Where each of a run of pieces starts, and where the last one ends."""
    return np.cumsum(np.fromiter(chain([0], lengths), np.int64))
