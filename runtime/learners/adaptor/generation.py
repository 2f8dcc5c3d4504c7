"""Random trees from a grammar, or from what a chain has learned."""

from collections import defaultdict
from collections.abc import Callable
from functools import cache
from itertools import accumulate
from random import Random

import numpy as np

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.ir.tree import GrowingTree, Tree

LONGEST = 1_000  # units, by default
_ATTEMPTS = 2_000


def rule_probabilities(tables: Tables, state: ChainState | None = None) -> np.ndarray:
    """Each rule's probability under its prior and, with a state, the counts."""
    weights = tables.choice_weight
    if state is not None:
        counts = np.bincount(tables.rule_choice[state.items[state.items >= 0]], None, len(weights))
        weights = weights + np.where(tables.group_fixed[tables.choice_group], 0, counts)
    totals = np.bincount(tables.choice_group, weights)
    return (weights / totals[tables.choice_group])[tables.rule_choice]


def derive(
    tables: Tables, root: int, choose: Callable[[int], int | Tree | None], longest: float = np.inf
) -> Tree | None:
    """The tree in which each symbol takes the rule, or the whole subtree, that `choose` gives it.

    None if `choose` gives None, or as soon as the tree is bound to have over `longest` units.
    """
    growing = GrowingTree()
    pending = [root]  # a symbol to expand, or ~symbol to close
    length = 1  # the units so far, and one for each symbol to expand
    while pending and length <= longest:
        symbol = pending.pop()
        if symbol < 0:
            growing.close(tables.symbols[~symbol], hidden=tables.hidden[~symbol])
            continue
        choice = choose(symbol)
        if choice is None:
            return None
        if isinstance(choice, Tree):
            growing.children.append(choice)
            length += len(choice.units()) - 1
            continue
        growing.open()
        pending.append(~symbol)
        children = tables.children(choice)
        length += len(children) - 1
        if tables.rule_spells[choice]:
            growing.children += [tables.units[unit] for unit in children]
        else:
            pending += reversed(children)
    return growing.tree() if length <= longest else None


class Generator:
    """Draws with the probabilities that the parser gives: a tree learns nothing from itself."""

    def __init__(self, tables: Tables, state: ChainState | None = None, seed: int = 0) -> None:
        self._tables = tables
        self._random = Random(seed)
        # A symbol's options are its rules and, as ~node, the tables of its restaurant.
        options: dict[int, dict[int, float]] = defaultdict(dict)
        probabilities = rule_probabilities(tables, state).tolist()
        for rule, parent in enumerate(tables.rule_parent.tolist()):
            options[parent][rule] = probabilities[rule]
        if state is not None:
            from gramlet.runtime.engine.analyses import Analyses

            self._label = cache(Analyses(tables, state).tree)
            _add_restaurants(options, tables, state)
        self._options = {
            symbol: (list(weights), list(accumulate(weights.values())))
            for symbol, weights in options.items()
        }

    def tree(self, root: int = 0, longest: int = LONGEST) -> Tree:
        """A tree of at most `longest` units. Longer ones are drawn again."""
        for _ in range(_ATTEMPTS):
            if tree := derive(self._tables, root, self._choose, longest):
                return tree
        raise GramletError(
            f"none of {_ATTEMPTS:,} random trees ended within {longest:,} units; "
            "allow longer strings, or give more weight to the rules that end a recursion"
        )

    def _choose(self, symbol: int) -> int | Tree | None:
        if symbol not in self._options:
            return None  # a class without units
        options, sums = self._options[symbol]
        (option,) = self._random.choices(options, cum_weights=sums)
        return option if option >= 0 else self._label(~option)


def _add_restaurants(
    options: dict[int, dict[int, float]], tables: Tables, state: ChainState
) -> None:
    customers = np.bincount(~state.items[state.items < 0], minlength=len(state.node_symbol))
    nodes = np.arange(state.utterances, len(state.node_symbol))
    for symbol in np.unique(state.node_symbol[nodes]).tolist():
        family = tables.symbol_family[symbol]
        discount, own = state.discounts[family], nodes[state.node_symbol[nodes] == symbol]
        fresh = state.concentrations[family] + discount * len(own)
        options[symbol] = {rule: fresh * weight for rule, weight in options[symbol].items()}
        options[symbol].update(
            zip((~own).tolist(), (customers[own] - discount).tolist(), strict=True)
        )
