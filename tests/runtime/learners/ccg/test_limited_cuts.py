"""With limited cuts, the chain over signs follows the posterior that brute force finds."""

import numpy as np
from reference.monte_carlo import assert_follows
from reference.stories import posterior

import gramlet
from gramlet.runtime.data.pairs import read_pairs
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.learners.ccg.sampling.corpus import SignCorpus
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Training

GRAMMAR = """
atom N : e
type stem = N : c
type suffix = N[f]\\N : \\x. f(x)
spelling L | L L | L L L
L -> "a" | "b"
"""


def test_samples_follow_the_posterior_where_only_some_gaps_may_be_cut():
    rows = [("ab", "c"), ("abab", "f(c)"), ("bab", "f(d)")]
    training = Training(SignGraph(gramlet.compile(GRAMMAR)), read_pairs(rows))
    allowed = [(0, 2), (0, 1, 2, 4), (0, 1, 2, 3)]
    training.pairs[:] = [
        pair._replace(cuts=cuts) for pair, cuts in zip(training.pairs, allowed, strict=True)
    ]
    corpus = SignCorpus(training, 0.3, 5.0)
    morphs = np.flatnonzero(corpus.sign_of >= 0).tolist()
    chain, samples, starts = Chain.start(corpus.tables, corpus.utterances, 0), [], set()
    for _ in range(20_000):
        chain.sweep()
        samples.append(tuple(chain.cuts(morphs).tolist()))
        starts.update(corpus.sample(chain).starts.tolist() if len(samples) < 2000 else ())
    assert starts == {0, 2, 3, 4, 6, 7, 8}
    assert_follows(samples, posterior(corpus.tables, corpus.utterances, morphs))
