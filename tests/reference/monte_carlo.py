"""Compares a chain's samples with an exact distribution, to within their Monte Carlo error."""

from collections import Counter

import numpy as np

BATCHES = 40


def distance_and_limit(samples, exact):
    """The total variation between the two, and the most that chance could explain.

    Batches of consecutive samples are nearly independent. Their deviations from the mean, with
    random signs, give the distribution of the distance for an exact chain that mixes like this one.
    The limit is five standard deviations above its mean.
    """
    assert set(samples) <= set(exact)
    size = len(samples) // BATCHES
    batches = [Counter(samples[batch * size : (batch + 1) * size]) for batch in range(BATCHES)]
    shares = np.array([[batch[outcome] / size for outcome in exact] for batch in batches])
    signs = np.random.default_rng(0).choice([-1, 1], (500, BATCHES))
    by_chance = np.abs(signs @ (shares - shares.mean(0)) / BATCHES).sum(1) / 2
    distance = np.abs(shares.mean(0) - list(exact.values())).sum() / 2
    return distance, by_chance.mean() + 5 * by_chance.std()


def assert_follows(samples, exact):
    distance, limit = distance_and_limit(samples, exact)
    print(f"total variation {distance:.4f}, limit {limit:.4f}")
    assert distance < limit
    assert limit < 0.06, "the chain mixes too slowly for this test to show anything"
