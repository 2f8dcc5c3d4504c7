"""Which lines of a corpus a grammar cannot derive, and the likely reason."""

import math
import warnings
from collections import defaultdict
from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.tables import Tables

_SHOWN = 5
_SKIP = "leave such lines out with --skip-unparsable"


def short_lines(corpus: Corpus, *, skip: bool) -> np.ndarray:
    """The lines that are neither blank nor too long. Unless `skip`, a long one is an error."""
    lengths = np.diff(corpus.offsets)
    if (long := np.flatnonzero(lengths > LONGEST_STRING)).size:
        problem = (
            f"{corpus.place(long[0])}: this line has {lengths[long[0]]:,} units, and the limit is "
            f"{LONGEST_STRING:,} (lines over it: {len(long):,})"
        )
        if not skip or len(long) == np.count_nonzero(lengths):
            raise GramletError(f"{problem}; split it into utterances, or {_SKIP}")
        warnings.warn(f"{problem}; they pass through uncut", stacklevel=2)
    return np.flatnonzero((lengths > 0) & (lengths <= LONGEST_STRING))


def derivable_lines(tables: Tables, root: int, corpus: Corpus, *, skip: bool) -> np.ndarray:
    """The lines to learn from. Unless `skip`, one without a tree is an error."""
    lines = short_lines(corpus, skip=skip)
    derivable = Parser(tables).derivable(corpus.utterances(lines, root))
    if derivable.all():
        return lines
    failed, reasons = lines[~derivable], Reasons(tables, root)
    report = f"the grammar cannot derive {len(failed):,} of {len(lines):,} utterances"
    for line in failed[:_SHOWN]:
        units = corpus.line(line)
        shown = ("" if corpus.cutting.kind == "characters" else " ").join(units[:50])
        report += f"\n  {corpus.place(line)}: {_revealed(shown)}\n    {reasons.why_not(units)}"
    if not derivable.any():
        raise GramletError(f"{report}\nCheck --units, and the grammar's params (--set)")
    if not skip:
        raise GramletError(f"{report}\nChange the grammar or its params (--set), or {_SKIP}")
    warnings.warn(f"{report}\nThey pass through uncut", stacklevel=2)
    return lines[derivable]


class Reasons:
    """Simple facts about a grammar that explain most failures."""

    def __init__(self, tables: Tables, root: int) -> None:
        self._tables, self._root = tables, root
        self._expansions: dict[int, list[list[int]]] = defaultdict(list)
        self._spellings: dict[int, list[list[str]]] = defaultdict(list)
        for rule, parent in enumerate(tables.rule_parent.tolist()):
            children = tables.children(rule)
            if tables.rule_spells[rule]:
                self._spellings[parent].append([tables.units[unit] for unit in children])
            else:
                self._expansions[parent].append(children)

    def why_not(self, units: Sequence[str]) -> str:
        covered = self.units_outside(())
        for unit in units:
            if unit not in covered:
                points = " ".join(f"U+{ord(letter):04X}" for letter in unit[:4])
                return f"no rule covers the unit {unit!r} ({points})"
        for symbol in sorted(self._unavoidable - self._expansions.keys()):
            if not any(set(spelling) <= set(units) for spelling in self._spellings[symbol]):
                return f"every tree needs {self._name(symbol)}, and no unit of this line is one"
        if len(units) < self._shortest < math.inf:
            return f"it has {len(units)} units, and the grammar needs {self._shortest:.0f} or more"
        return "the rules cover each of its units, but not in this order or number"

    def units_outside(self, symbols: Collection[int]) -> set[str]:
        """The units that some tree spells under none of `symbols`."""
        return {
            unit
            for symbol in self._reachable(symbols)
            for spelling in self._spellings[symbol]
            for unit in spelling
        }

    def _reachable(self, avoided: Collection[int]) -> list[int]:
        reached = [self._root] if self._root not in avoided else []
        seen = {*reached, *avoided}
        for symbol in reached:
            children = {child for rule in self._expansions.get(symbol, ()) for child in rule}
            reached += sorted(children - seen)
            seen |= children
        return reached

    def _name(self, symbol: int) -> str:
        """A class is known to the user by the symbol that stands for it."""
        names = [parent for parent, rules in self._expansions.items() if rules == [[symbol]]]
        return self._tables.symbols[names[0] if names and self._tables.hidden[symbol] else symbol]

    @cached_property
    def _unavoidable(self) -> set[int]:
        symbols = self._reachable(())[::-1]
        needs = dict.fromkeys(symbols, frozenset(symbols))
        changed = True
        while changed:
            changed = False
            for symbol in symbols:
                rules = [] if self._spellings[symbol] else self._expansions.get(symbol, [])
                each = [frozenset().union(*(needs[child] for child in rule)) for rule in rules]
                found = (frozenset.intersection(*each) if each else frozenset()) | {symbol}
                changed |= found != needs[symbol]
                needs[symbol] = found
        return set(needs[self._root])

    @cached_property
    def _shortest(self) -> float:
        symbols = self._reachable(())[::-1]
        least = {key: min(map(len, self._spellings[key]), default=math.inf) for key in symbols}
        before = None
        while least != before:
            before = dict(least)
            for symbol in symbols:
                for rule in self._expansions.get(symbol, ()):
                    least[symbol] = min(least[symbol], sum(least[child] for child in rule))
        return least[self._root]


def _revealed(text: str) -> str:
    """An invisible unit may be the very reason."""
    return text if text.isprintable() else repr(text)
