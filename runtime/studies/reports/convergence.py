"""Rank-normalised, folded split R-hat (Vehtari et al. 2021), and what it means for a run."""

import math
from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from arviz_stats.base import array_stats

from gramlet.runtime.studies.reports.traces import Trace
from gramlet.runtime.studies.tabulation import heading

Peers = Sequence[Sequence[int]]  # chains, in groups that sample the same distribution

LIMIT = 1.05
FEWEST_DRAWS = 20

_JUDGED = ("log_probability", "tables", "discount:", "concentration:")


class Verdict(NamedTuple):
    level: Literal["good", "doubtful", "bad"]
    headline: str
    advice: str


def split_r_hat(chains: Sequence[np.ndarray]) -> float | None:
    """As Stan and ArviZ give it. None if there are too few draws, or if they are all equal."""
    halves = _halves(chains)
    if halves is None or not np.ptp(halves):
        return None
    if not np.ptp(halves, axis=2).any():
        return math.inf
    # ArviZ needs two chains, so one alone is given as its halves.
    whole = np.concatenate(halves, axis=1) if len(chains) > 1 else halves[:, 0]
    with np.errstate(invalid="ignore", divide="ignore"):  # folded, the draws may all be equal
        return float(array_stats.rhat(whole))


def r_hats(trace: Trace, burn_in: int, peers: Peers) -> dict[str, float]:
    """For each quantity that varies after the burn-in: the worst over the groups."""
    names = [name for name in trace if name.startswith(_JUDGED) or name.endswith("_f")]
    found = {
        name: [split_r_hat(draws(trace, name, burn_in, each)) for each in peers] for name in names
    }
    return {name: max(filter(None, values)) for name, values in found.items() if any(values)}


def draws(trace: Trace, name: str, burn_in: int, chains: Sequence[int] = ()) -> list[np.ndarray]:
    """Of some chains, or of all."""
    known = trace.get(name, {})
    return [known[chain].after(burn_in) for chain in chains or known if chain in known]


def verdict(trace: Trace, burn_in: int, peers: Peers, longer: str) -> Verdict:
    """`longer` is the command or the change that makes more sweeps."""
    groups = [_halves(draws(trace, "log_probability", burn_in, each)) for each in peers]
    if len(halved := [halves for halves in groups if halves is not None]) < len(groups):
        need = f"A chain needs at least {FEWEST_DRAWS} sweeps after its burn-in: {longer}."
        return Verdict("doubtful", "Too short to tell", need)
    is_one = sum(map(len, peers)) == 1
    if not (found := r_hats(trace, burn_in, peers)):
        cause = "Either the corpus has a single likely analysis, or the sampler is stuck."
        return Verdict("doubtful", f"The chain{'s' * (not is_one)} never moved", cause)
    name = max(found, key=found.__getitem__)
    evidence = (
        f"Split R-hat reaches {found[name]:.2f}, for {_quantity(name)}; up to {LIMIT} passes."
    )
    more = f"run it again with --chains {max(2 * len(peers), 4)}"
    if found[name] <= LIMIT and max(map(len, peers)) == 1:
        whose = "The chain" if is_one else "Each member's chain"
        advice = f"{whose} is stable, but only a second one can show whether it is stuck: {more}."
        return Verdict("doubtful", "One chain cannot tell", f"{evidence} {advice}")
    if found[name] <= LIMIT:
        return Verdict("good", "Converged", f"{evidence} The chains are stable, and they agree.")
    if any(map(_drifts, halved)):
        advice = f"The log probability moved on after the burn-in: {longer}."
        return Verdict("bad", "Not converged: still drifting", f"{evidence} {advice}")
    advice = (
        f"The log probability has levelled off, but the chain wanders slowly: {more}."
        if is_one
        else "The log probability has levelled off, but each chain lingers near analyses of its "
        "own. That is common with adaptor grammars: rely on the vote, and not on one chain."
    )
    return Verdict("doubtful", "Not converged: slow mixing", f"{evidence} {advice}")


def _quantity(name: str) -> str:
    parameter, _, adaptor = name.partition(":")
    return f"the {parameter} of {adaptor}" if adaptor else f"the {heading(name)}"


def _drifts(halves: np.ndarray) -> bool:
    return abs(halves[1].mean() - halves[0].mean()) > math.sqrt(halves.var(axis=2, ddof=1).mean())


def _halves(chains: Sequence[np.ndarray]) -> np.ndarray | None:
    """Indexed by half, chain and draw. Longer chains lose their earliest draws."""
    half = min(map(len, chains), default=0) // 2
    if 2 * half < FEWEST_DRAWS:
        return None
    return np.array([chain[-2 * half :].reshape(2, half) for chain in chains]).swapaxes(0, 1)
