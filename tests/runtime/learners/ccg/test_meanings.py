import math
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramlet.runtime.ir.terms import parse_term
from gramlet.runtime.learners.ccg.meanings import Backoff, Meanings

contexts = st.lists(st.sampled_from("pq"), max_size=3).map(tuple)


@given(st.lists(st.tuples(st.sampled_from("abc"), contexts)), contexts)
def test_a_distribution_sums_to_one_in_any_context(events, context):
    model = Backoff(Counter(events))
    outcomes = {outcome for outcome, _ in events} | {"never seen"}
    assert sum(model.probability(each, context) for each in outcomes) == pytest.approx(1)


def test_constants_are_likelier_in_the_order_in_which_they_were_seen():
    model = Meanings.of(map(parse_term, ["dat(plu(cat))", "loc(plu(dog))", "dat(dog)", "cat"]))
    right, wrong = (parse_term(text) for text in ("dat(plu(dog))", "plu(dat(dog))"))
    assert model.log_probability(right) > model.log_probability(wrong) + math.log(5)


def test_each_argument_has_its_own_distribution():
    model = Meanings.of(map(parse_term, ["in(city, state)", "in(river, state)"]))
    first, second = (("in", 0),), (("in", 1),)
    assert model.step("state", 0, second) > model.step("city", 0, second)
    assert model.step("state", 0, first) < model.step("city", 0, first)
