import math
from statistics import mean, variance

import numpy as np
import pytest

from gramlet.runtime.studies.reports.convergence import split_r_hat, verdict
from gramlet.runtime.studies.reports.traces import Series, read_trace


def noise(chains, draws=2000):
    return np.random.default_rng(0).normal(size=(chains, draws))


def test_split_r_hat_is_the_textbooks():
    chains = noise(3, 40) + np.arange(40) / 20
    halves = [list(half) for chain in chains for half in (chain[:20], chain[20:])]
    within, between = mean(map(variance, halves)), 20 * variance(map(mean, halves))
    expected = math.sqrt((19 / 20 * within + between / 20) / within)
    assert split_r_hat(list(chains)) == pytest.approx(expected)


def test_constant_chains():
    assert split_r_hat([np.full(50, 0.1)] * 3) is None
    assert split_r_hat([np.full(50, 0.1), np.full(50, 0.2)]) == math.inf


@pytest.mark.parametrize(
    ("chains", "headline"),
    [
        (noise(4), "Converged"),
        (noise(4) - 100 * (np.arange(2000) < 100), "Converged"),  # the burn-in does not count
        (noise(1), "One chain cannot tell"),
        (noise(4) + np.arange(4)[:, None], "Not converged: slow mixing"),
        (noise(4) + np.arange(2000) / 200, "Not converged: still drifting"),
        (noise(1) - np.arange(2000) / 200, "Not converged: still drifting"),
        (noise(4, 119), "Too short to tell"),
        (np.zeros((2, 200)), "The chains never moved"),
    ],
)
def test_verdicts(chains, headline):
    sweeps = np.arange(1, chains.shape[1] + 1)
    trace = {"log_probability": {n: Series(sweeps, chain) for n, chain in enumerate(chains)}}
    assert verdict(trace, burn_in=100).headline == headline


def test_a_trace_is_read_by_chain_without_its_empty_cells():
    trace = read_trace(["chain\tsweep\ttoken_f", "2\t1\t0.3", "1\t1\t", "1\t2\t0.5"])
    found = {chain: np.array(series).tolist() for chain, series in trace["token_f"].items()}
    assert found == {1: [[2], [0.5]], 2: [[1], [0.3]]}
