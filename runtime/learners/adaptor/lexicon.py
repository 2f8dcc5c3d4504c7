"""What each adapted symbol has learned to spell."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables


class Entry(NamedTuple):
    symbol: str
    form: str
    count: int  # type: ignore[assignment]  # the column's name hides tuple.count


def lexicon(tables: Tables, state: ChainState, corpus: Corpus, lines: np.ndarray) -> list[Entry]:
    """How often each form occurs in the trees of `state`, by symbol and commonest first."""
    nodes = Analyses(tables, state).nodes[state.utterances : len(state.node_symbol)]
    positions, ends = corpus.positions(lines), corpus.ends(lines)
    text = "".join(corpus.text.blocks()).replace("\n", "")
    counts: Counter[tuple[int, str]] = Counter()
    for symbol, start, end, uses in zip(
        state.node_symbol[state.utterances :].tolist(),
        positions[nodes["start"]].tolist(),
        ends[nodes["start"] + nodes["length"] - 1].tolist(),
        _uses(state)[state.utterances :].tolist(),
        strict=True,
    ):
        if start < end:  # a form of marks alone is nothing in the output
            counts[symbol, text[start:end]] += uses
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
