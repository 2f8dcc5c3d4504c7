"""How often each rule is used, and how probable that makes it."""

from collections.abc import Iterator, Sequence

import numpy as np

from gramlet.runtime.engine.planning.slots import NONE, implied_rules
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.listing import quoted
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.runs.model import RuleCount


def rule_counts(
    grammar: Grammar, tables: Tables, states: Sequence[ChainState]
) -> Iterator[RuleCount]:
    """Over some chains of one grammar, by symbol and the most probable first."""
    uses = np.array([_uses(tables, state) for state in states])
    chances = np.array([_probabilities(tables, each) for each in uses])
    counts, probabilities = _mean_and_deviation(uses), _mean_and_deviation(chances)
    stated, member = set(grammar.symbols()), grammar.label or None
    for rule in np.lexsort((-chances.mean(axis=0), tables.rule_parent)).tolist():
        if (symbol := tables.symbols[tables.rule_parent[rule]]) in stated:
            figures = counts[rule] + probabilities[rule]
            yield RuleCount._make((symbol, _expansion(tables, rule), *figures, member))


def _uses(tables: Tables, state: ChainState) -> np.ndarray:
    """Per rule. A cached subtree counts once, however often it is reused: the sampler's count."""
    symbols, rules = len(tables.symbols), len(tables.rule_parent)
    uses = np.bincount(state.items[state.items >= 0], minlength=rules).astype(float)
    is_plain, implied = tables.symbol_family < 0, implied_rules(tables)
    owner = np.repeat(np.arange(rules), np.diff(tables.rule_offsets))
    is_symbol = ~tables.rule_spells[owner]
    owner, children = owner[is_symbol], tables.rule_children[is_symbol]

    def reached_by(used: np.ndarray) -> np.ndarray:
        return np.bincount(children, used[owner], symbols) * is_plain

    # A symbol's only rule leaves no item, so it is counted by how often the symbol is reached.
    roots, labels = np.split(state.node_symbol, [state.utterances])
    reached = np.bincount(roots, minlength=symbols) * is_plain + reached_by(uses)
    reached += np.bincount(labels, minlength=symbols)
    while (more := np.bincount(implied[implied != NONE], reached[implied != NONE], rules)).any():
        uses, reached = uses + more, reached_by(more)
    return uses


def _probabilities(tables: Tables, uses: np.ndarray) -> np.ndarray:
    """Per rule, the mean of its Dirichlet posterior."""
    groups = tables.choice_group
    counts = np.bincount(tables.rule_choice, uses, len(groups))
    weights = tables.choice_weight + counts * ~tables.group_fixed[groups]
    return (weights / np.bincount(groups, weights)[groups])[tables.rule_choice]


def _mean_and_deviation(by_chain: np.ndarray) -> list[tuple[float, float | None]]:
    def rounded(values: np.ndarray) -> list:
        return [float(f"{value:.7g}") for value in values.tolist()]

    means = rounded(by_chain.mean(axis=0))
    if len(by_chain) == 1:
        return [(mean, None) for mean in means]
    deviations = (by_chain - by_chain[0]).std(axis=0, ddof=1)  # so that equal chains give 0
    return list(zip(means, rounded(deviations), strict=True))


def _expansion(tables: Tables, rule: int) -> str:
    if tables.rule_spells[rule]:
        return " ".join(quoted(tables.units[unit]) for unit in tables.children(rule))
    return " ".join(tables.symbols[symbol] for symbol in tables.children(rule))
