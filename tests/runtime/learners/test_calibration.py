import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import gramlet
from gramlet.runtime.data.corpus import FREE, Cutting, encode
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.learners.adaptor.choosing import without
from gramlet.runtime.learners.calibration import _WINDOWS, Calibration, _Gaps

EDGED = Cutting(edges=("<", ">"))


def corpus_of(lines):
    return encode("", [(1, [line]) for line in lines], EDGED)


@given(st.lists(st.text("ab", max_size=7), min_size=1).filter(any))
def test_gaps_share_a_context_just_if_they_have_the_same_units_round_them(lines):
    corpus = corpus_of(lines)
    contexts = _Gaps(corpus, np.zeros((1, len(corpus.text.codes))), 0.5).contexts()
    places = [(f"<{line}>", gap + 1) for line in lines for gap in range(1, len(line))]
    for (before, after), hashes in zip(_WINDOWS, contexts, strict=False):
        hashes = hashes[~corpus.text.starts]
        texts = [
            line[at - before : at + after] if before <= at <= len(line) - after else None
            for line, at in places
        ]
        assert len({*texts}) == len({*hashes}) == len({*zip(texts, hashes, strict=True)})
        assert [text is None for text in texts] == (hashes == 0).tolist()


def test_with_nothing_known_it_is_the_plain_vote():
    corpus, votes = corpus_of(["abcd", "ab"]), np.array([[1, 0.2, 0.3, 0.4, 0, 0]])
    calibration = Calibration.fit(corpus, votes, np.full(6, FREE), usual=0.3)
    shares = calibration.shares(corpus, votes)
    assert shares[2] == pytest.approx(0.5)
    assert shares[1] < 0.5 < shares[3]
    assert shares[[0, 4, 5]].tolist() == [1, 0, 0]  # the second line has no analysis


def test_a_chain_forgets_lines_with_the_tables_that_only_they_use():
    model = gramlet.fit("colloc", ["abab", "xyz", "abba", "zyx"], sweeps=4, chains=1)
    rest = Analyses(model.best.tables, without(model.best.state, np.array([1, 3])))
    assert [rest.tree(0), rest.tree(1)] == list(model.trees())[::2]
    assert rest.customers[2:].all()
