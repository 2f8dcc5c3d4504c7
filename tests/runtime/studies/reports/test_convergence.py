import math

import numpy as np
import pytest

from gramlet.runtime.studies.reports.convergence import split_r_hat, verdict
from gramlet.runtime.studies.reports.traces import Series, read_trace


def noise(chains, draws=2000):
    return np.random.default_rng(0).normal(size=(chains, draws))


def test_r_hat_sees_a_chain_of_another_width():
    chains = noise(4)
    assert split_r_hat(list(chains)) == pytest.approx(1, abs=0.01)
    assert split_r_hat(list(chains * [[1], [1], [1], [10]])) > 1.3


def trace_of(chains, name="log_probability"):
    sweeps = np.arange(1, chains.shape[1] + 1)
    return {name: {n: Series(sweeps, chain) for n, chain in enumerate(chains)}}


def test_only_like_chains_are_compared():
    trace = trace_of(noise(4) + np.array([[0], [50], [0], [50]]))
    assert verdict(trace, 100, [[0, 2], [1, 3]], "").headline == "Converged"
    assert verdict(trace, 100, [[0, 1, 2, 3]], "").headline != "Converged"


def test_a_verdict_names_its_worst_quantity_and_what_to_run():
    drifting = noise(1) + np.arange(2000) / 200
    advice = verdict(trace_of(drifting), 100, [[0]], "run `more`").advice
    assert "for the log probability" in advice and advice.endswith("run `more`.")
    trace = trace_of(noise(1)) | trace_of(drifting, "discount:Word")
    advice = verdict(trace, 100, [[0]], "").advice
    assert "for the discount of Word" in advice and "each chain" not in advice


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
    assert verdict(trace_of(chains), 100, [range(len(chains))], "").headline == headline


def test_a_trace_is_read_by_chain_without_its_empty_cells():
    trace = read_trace(["chain\tsweep\ttoken_f", "2\t1\t0.3", "1\t1\t", "1\t2\t0.5"])
    found = {chain: np.array(series).tolist() for chain, series in trace["token_f"].items()}
    assert found == {1: [[2], [0.5]], 2: [[1], [0.3]]}
