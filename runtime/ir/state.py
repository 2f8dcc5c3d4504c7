"""Everything that a chain knows after a sweep, as plain arrays."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True, eq=False)
class ChainState:
    """The analysis of every utterance, then the label of every restaurant table.

    Analyses and labels are both *nodes*: a symbol and the items of its subtree in preorder. An
    item is a rule's number or, for an adapted symbol, `~node`: the table at which it sits. A
    symbol's only rule leaves no item if it is certain and spells no units. All counts follow from
    the items, so none are stored.
    """

    utterances: int  # so many nodes come first
    node_symbol: np.ndarray  # int32
    item_offsets: np.ndarray  # node n has items[item_offsets[n] : item_offsets[n + 1]]
    items: np.ndarray  # int32
    discounts: np.ndarray  # per family
    concentrations: np.ndarray  # per family
    random_state: int  # 64 bits
    sweeps: int
