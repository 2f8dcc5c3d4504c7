"""From the signs of a word's morphs back to the tree above them, as a chain stores it."""

from collections import defaultdict
from collections.abc import Sequence

from gramlet.runtime.engine.planning.slots import implied_rules
from gramlet.runtime.ir.tables import Tables

Items = tuple[int, ...]  # rules in preorder, and `~symbol` for each morph


class Trees:
    def __init__(self, tables: Tables, sign_of: Sequence[int]) -> None:
        """`sign_of` has the sign of each symbol that stands for a morph, and -1 for others."""
        self._sign_of = sign_of
        self._rules: dict[int, list[tuple[Items, list[int]]]] = defaultdict(list)
        implied = implied_rules(tables).tolist()
        for rule, parent in enumerate(tables.rule_parent.tolist()):
            if sign_of[parent] < 0 and not tables.hidden[parent]:
                self._rules[parent].append(
                    ((rule,) * (implied[parent] != rule), tables.children(rule))
                )
        self._found: dict[tuple[int, tuple[int, ...]], Items] = {}

    def items(self, symbol: int, signs: tuple[int, ...]) -> Items:
        """Empty if `symbol` has no tree over these signs."""
        if self._sign_of[symbol] >= 0:
            return (~symbol,) * (signs == (self._sign_of[symbol],))
        if (symbol, signs) not in self._found:
            self._found[symbol, signs] = self._search(symbol, signs)
        return self._found[symbol, signs]

    def _search(self, symbol: int, signs: tuple[int, ...]) -> Items:
        for rule, (left, *right) in self._rules[symbol]:
            if not right and (only := self.items(left, signs)):
                return rule + only
            for middle in range(1, len(signs) if right else 0):
                first = self.items(left, signs[:middle])
                if first and (second := self.items(right[0], signs[middle:])):
                    return rule + first + second
        return ()
