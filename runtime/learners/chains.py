"""What the learners that run the engine's sampler share."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.ir.tables import Tables, Utterances
from gramlet.runtime.runs.archives import Arrays
from gramlet.runtime.runs.learner import Health, Stop

SAMPLER_DEFAULTS: dict[str, Any] = {
    **dict.fromkeys(["burn_in", "thin", "concentration", "discount", "anneal_sweeps"]),
    "chains": 4,
    "init": "batch",
    "relabel": True,
    "anneal": 1.0,
}


@dataclass(frozen=True, eq=False)
class Problem:
    """What a chain samples: compiled tables, each utterance with its root, and where to cut."""

    tables: Tables
    utterances: Utterances
    segments: tuple[int, ...]  # the symbols at which output is cut


def sweep_of(chain: Chain, temperature: float, stop: Stop) -> Health:
    if (statistics := chain.sweep(temperature, stop)) is None:
        raise InterruptedError
    return Health(*statistics, chain.discounts.tolist(), chain.concentrations.tolist())


def state_arrays(state: ChainState) -> Arrays:
    return vars(state) | {"random_state": np.uint64(state.random_state)}


def state_from(arrays: Arrays) -> ChainState:
    """The engine checks it against the tables."""
    return ChainState(
        utterances=int(arrays["utterances"]),
        node_symbol=arrays["node_symbol"],
        item_offsets=arrays["item_offsets"],
        items=arrays["items"],
        discounts=arrays["discounts"],
        concentrations=arrays["concentrations"],
        random_state=int(arrays["random_state"].astype(np.uint64)),
        sweeps=int(arrays["sweeps"]),
    )


def adaptor_names(tables: Tables) -> list[str]:
    """For each family of Pitman-Yor parameters, the first symbol that has them."""
    families = tables.symbol_family.tolist()
    return [
        tables.symbols[families.index(family)] if family in families else str(family)
        for family in range(len(tables.families))
    ]
