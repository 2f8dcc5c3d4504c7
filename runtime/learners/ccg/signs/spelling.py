"""The spelling grammar, as the part of the sampler's tables that all lexical signs share."""

import re
from collections.abc import Sequence

from gramlet.runtime.ir.tables import Tables, TablesBuilder

# The engine cuts anywhere. To limit that, this unit is put before each piece of a word: an item
# must begin with one, and its spelling passes over the others. No letter is a space.
MARK = " "


class Speller:
    """Adds spelling rules for `words`, which are lists of units that may have marks in them."""

    def __init__(self, builder: TablesBuilder, words: Sequence[Sequence[str]]) -> None:
        self._builder = builder
        self.marked = any(word[0] == MARK for word in words)
        self._names = list(builder.units)
        self._text = "\0".join(map(self._coded, words)) if self.marked else ""

    def copy(self, tables: Tables, start: str) -> int:
        """Copy a bound grammar. Returns the symbol that spells a whole item."""
        builder = self._builder
        symbols = [builder.symbol(name, hidden=True) for name in tables.symbols]
        families = [builder.family(parameters) for parameters in tables.families]
        for symbol, family in zip(symbols, tables.symbol_family.tolist(), strict=True):
            if family >= 0:
                builder.adapt(symbol, families[family])
        for rule, parent in enumerate(tables.rule_parent.tolist()):
            choice, children = tables.rule_choice[rule], tables.children(rule)
            group, weight = int(tables.choice_group[choice]), float(tables.choice_weight[choice])
            fixed = bool(tables.group_fixed[group])
            if tables.rule_spells[rule]:
                for units in self.variants([tables.units[unit] for unit in children]):
                    builder.spelling(
                        symbols[parent], units, builder.choice(group, weight, fixed=fixed)
                    )
            else:
                numbers = [symbols[child] for child in children]
                builder.rule(symbols[parent], numbers, builder.choice(group, weight, fixed=fixed))
        return self._after_mark(builder.symbols[start]) if self.marked else builder.symbols[start]

    def variants(self, letters: Sequence[str], *, whole: bool = False) -> list[list[str]]:
        """The letters, with marks as the words have them. A `whole` item begins with one."""
        if not self.marked:
            return [list(letters)]
        mark = re.escape(self._coded([MARK]))
        pattern = f"{mark}?".join(re.escape(self._coded([letter])) for letter in letters)
        found = re.findall(f"(?=({mark}{'' if whole else '?'}{pattern}))", self._text)
        variants = [[self._names[ord(code) - 1] for code in text] for text in sorted(set(found))]
        return variants or [[MARK] * whole + list(letters)]

    def _coded(self, units: Sequence[str]) -> str:
        return "".join(chr(self._builder.units[unit] + 1) for unit in units)

    def _after_mark(self, spelling: int) -> int:
        builder = self._builder
        mark, marked = builder.symbol("the mark"), builder.symbol("marked spelling")
        builder.spelling(mark, [MARK], builder.choice("the mark"))
        builder.rule(marked, [mark, spelling], builder.choice("marked spelling"))
        return marked
