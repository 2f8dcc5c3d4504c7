"""Split R-hat (Gelman et al., Bayesian Data Analysis), and what it means for a run."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from gramlet.runtime.studies.reports.traces import Trace

LIMIT = 1.05
FEWEST_DRAWS = 20

_JUDGED = ("log_probability", "tables", "discount:", "concentration:")


class Verdict(NamedTuple):
    level: Literal["good", "doubtful", "bad"]
    headline: str
    advice: str


def split_r_hat(chains: Sequence[np.ndarray]) -> float | None:
    """How much more all the halves of the chains spread together than each does alone.

    None if there are too few draws, or if they are all equal.
    """
    halves = _halves(chains)
    if halves is None or not np.ptp(halves):
        return None
    if not np.ptp(halves, axis=2).any():
        return math.inf
    draws = halves.shape[2]
    within, between = halves.var(axis=2, ddof=1).mean(), halves.mean(axis=2).var(ddof=1)
    return math.sqrt((draws - 1) / draws + between / within)


def r_hats(trace: Trace, burn_in: int) -> dict[str, float]:
    """For each quantity that varies after the burn-in."""
    names = [name for name in trace if name.startswith(_JUDGED) or name.endswith("_f")]
    found = {name: split_r_hat(draws(trace, name, burn_in)) for name in names}
    return {name: value for name, value in found.items() if value is not None}


def draws(trace: Trace, name: str, burn_in: int) -> list[np.ndarray]:
    return [series.after(burn_in) for series in trace.get(name, {}).values()]


def verdict(trace: Trace, burn_in: int) -> Verdict:
    halves = _halves(draws(trace, "log_probability", burn_in))
    if halves is None:
        need = f"Each chain needs at least {FEWEST_DRAWS} sweeps after its burn-in."
        return Verdict("doubtful", "Too short to tell", need)
    if not (found := r_hats(trace, burn_in)):
        cause = "Either the corpus has a single likely analysis, or the chains are stuck."
        return Verdict("doubtful", "The chains never moved", cause)
    worst = max(found.values())
    evidence = f"Split R-hat reaches {worst:.2f}; up to {LIMIT} passes."
    if worst <= LIMIT and halves.shape[1] == 1:
        advice = "The chain is stable, but only a second one can show whether it is stuck."
        return Verdict("doubtful", "One chain cannot tell", f"{evidence} {advice}")
    if worst <= LIMIT:
        return Verdict("good", "Converged", f"{evidence} The chains are stable, and they agree.")
    if abs(halves[1].mean() - halves[0].mean()) > math.sqrt(halves.var(axis=2, ddof=1).mean()):
        advice = "The log probability moved on after the burn-in: run more sweeps."
        return Verdict("bad", "Not converged: still drifting", f"{evidence} {advice}")
    advice = (
        "The log probability has levelled off, but each chain lingers near analyses of its own. "
        "That is common with adaptor grammars: rely on the vote of several chains, not on one."
    )
    return Verdict("doubtful", "Not converged: slow mixing", f"{evidence} {advice}")


def _halves(chains: Sequence[np.ndarray]) -> np.ndarray | None:
    """Indexed by half, chain and draw. Longer chains lose their earliest draws."""
    half = min(map(len, chains), default=0) // 2
    if 2 * half < FEWEST_DRAWS:
        return None
    return np.array([chain[-2 * half :].reshape(2, half) for chain in chains]).swapaxes(0, 1)
