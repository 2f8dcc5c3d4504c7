"""Strategies for the trees and strings of one grammar. They shrink towards the shortest."""

import math
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterable

from hypothesis import strategies as st

from gramlet.api.grammars import Compilable, GrammarSource, adaptor_grammar, compiled
from gramlet.api.membership import text_of
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.grounding import kind_of, own_alphabet
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.tree import Tree
from gramlet.runtime.learners.adaptor.enumeration import shortest_yields
from gramlet.runtime.learners.adaptor.generation import derive
from gramlet.testing.inventories import derivations

_SLACK = 30  # by default, units past the shortest string's


def trees(
    grammar: Grammar | GrammarSource,
    *,
    alphabet: Iterable[str] | None = None,
    symbol: str | None = None,
    longest: int | None = None,
) -> st.SearchStrategy[Tree]:
    """Trees of `symbol` (the start), of at most `longest` units, whatever their probability.

    `alphabet` fills the classes. By default it has the units that the grammar names, and a to z.
    """
    grammar = adaptor_grammar(grammar)
    units = own_alphabet(grammar) if alphabet is None else list(alphabet)
    tables = bind(grammar, units, kind_of(grammar))
    name = symbol or grammar.start
    if name not in tables.symbols:
        raise GramletError(f"the grammar has no symbol `{name}`")
    root = tables.symbols.index(name)
    shortest, rule_lengths = shortest_yields(tables)
    allowed = _SLACK if longest is None else longest - shortest[root]
    if allowed < 0 or shortest[root] == math.inf:
        raise GramletError(f"`{name}` derives no string of this alphabet and length")
    options = defaultdict(list)  # each rule, by how much longer it must be than its parent
    for rule, parent in enumerate(tables.rule_parent.tolist()):
        if rule_lengths[rule] < math.inf:
            options[parent].append((rule_lengths[rule] - shortest[parent], rule))
    for own in options.values():
        own.sort()

    @st.composite
    def tree(draw: st.DrawFn) -> Tree:
        slack = allowed

        def choose(parent: int) -> int:
            nonlocal slack
            fitting = bisect_right(options[parent], (slack, math.inf))
            excess, rule = options[parent][draw(st.integers(0, fitting - 1)) if fitting > 1 else 0]
            slack -= excess
            return rule

        found = derive(tables, root, choose)
        assert found is not None
        return found

    return tree()


def strings(
    grammar: Compilable,
    *,
    alphabet: Iterable[str] | None = None,
    symbol: str | None = None,
    longest: int | None = None,
) -> st.SearchStrategy[str]:
    """The text of `trees`, as it would stand in a corpus; for an inventory, of `derivations`."""
    grammar = compiled(grammar)
    if isinstance(grammar, Inventory):
        if alphabet or symbol:
            raise GramletError("`alphabet` and `symbol` do not apply to a CCG inventory")
        return derivations(grammar, longest=longest).map(lambda derivation: derivation.form)
    found = trees(grammar, alphabet=alphabet, symbol=symbol, longest=longest)
    return found.map(lambda tree: text_of(tree.units(), grammar, kind_of(grammar)))
