"""What each adapted symbol has learned to spell."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import Cutting
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables


class Entry(NamedTuple):
    symbol: str
    form: str
    count: int  # type: ignore[assignment]  # the column's name hides tuple.count


def lexicon(tables: Tables, state: ChainState, cutting: Cutting) -> list[Entry]:
    """How often each form occurs in the trees of `state`, by symbol and commonest first.

    A form has its marks, and spaces between its tokens, so that it stands for one string of units.
    """
    analyses = Analyses(tables, state)
    nodes = analyses.nodes[state.utterances : len(state.node_symbol)]
    edges, space = cutting.edges or (), " " * (cutting.kind == "tokens")
    written = ["" if unit in edges else unit + space for unit in tables.units]
    text = "".join([written[unit] for unit in analyses.text.tolist()])
    places = np.append(0, np.cumsum(np.array(list(map(len, written)))[analyses.text[:]]))
    counts: Counter[tuple[int, str]] = Counter()
    for symbol, start, end, uses in zip(
        state.node_symbol[state.utterances :].tolist(),
        places[nodes["start"]].tolist(),
        places[nodes["start"] + nodes["length"]].tolist(),
        _uses(state)[state.utterances :].tolist(),
        strict=True,
    ):
        if start < end:  # an edge alone is no form
            counts[symbol, text[start : end - len(space)]] += uses
    ranked = sorted((symbol, -count, form) for (symbol, form), count in counts.items())
    return [Entry(tables.symbols[symbol], form, -count) for symbol, count, form in ranked]


def _uses(state: ChainState) -> np.ndarray:
    """Per node, how often it stands in the corpus: a table is used whenever its customers are."""
    seated = np.flatnonzero(state.items < 0)
    tables = ~state.items[seated]
    customers = np.searchsorted(state.item_offsets, seated, "right") - 1
    level: np.ndarray = np.arange(len(state.node_symbol)) < state.utterances
    uses = np.zeros(len(level))
    while level.any():
        uses += level
        level = np.bincount(tables, level[customers], len(level))
    return uses.astype(np.int64)
