"""A chain's state as if it had never met some lines, so that they can judge it."""

from dataclasses import replace

import numpy as np

from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.ir.state import ChainState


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
