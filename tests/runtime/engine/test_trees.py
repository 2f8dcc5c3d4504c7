"""Best, sampled and listed trees, and cuts, against an oracle that enumerates stories."""

import math

import numpy as np
import pytest
from hypothesis import Phase, assume, given, settings
from hypothesis import strategies as st
from reference.adaptor_grammars import COLLOC, random_problems, tables_of, utterances_of
from reference.extreme_grammars import check_best_trees
from reference.stories import cuts_of, obeys, tree_probabilities

from gramlet import GramletError
from gramlet.runtime.engine.chain import Chain, UnderivableError
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.tables import FREE, KnownCuts, Utterances


def learned(tables, strings):
    chain = Chain.start(tables, Utterances.of(strings, 0), seed=0)
    chain.sweep()
    return chain.state()


@st.composite
def known_cuts(draw, tables, units):
    gaps = draw(st.lists(st.sampled_from([FREE, FREE, 1, 2]), min_size=units, max_size=units))
    symbols = st.integers(min(1, len(tables.symbols) - 2), len(tables.symbols) - 2)
    segments = draw(st.lists(symbols, min_size=1, max_size=2))
    return KnownCuts(np.array(gaps, np.int8), segments, draw(st.sampled_from([(), (1,)])))


@settings(max_examples=150, phases=[Phase.generate])
@given(random_problems(longest=5), st.booleans(), st.data())
def test_the_parser_agrees_with_the_oracle(problem, constrained, data):
    tables, strings = problem
    state, string = learned(tables, strings * 2), strings[-1]
    parser, known = Parser(tables, state), data.draw(known_cuts(tables, len(string)))
    assume(len(parser.best_trees(string, 0, 300)) < 300)
    segments, known = known.segments, known if constrained else None
    line = Utterances.of([string], 0, known)
    every = tree_probabilities(tables, state, string)
    cuts = {tree: cuts_of(tables, tree, segments) for tree in every}
    exact = {tree: chance for tree, chance in every.items() if obeys(line, cuts[tree])}
    total = sum(exact.values())

    listed = parser.best_trees(string, 0, 300, known)
    assert [math.exp(log) for _, log in listed] == pytest.approx(
        sorted(exact.values())[::-1], rel=1e-6, abs=0
    )
    assert {tree: math.exp(log) for tree, log in listed} == pytest.approx(exact, rel=1e-9, abs=0)
    first = [(tree, pytest.approx(log, abs=1e-9)) for tree, log in listed[:1]]
    assert parser.best_trees(string, 0, 1, known) == first
    assert math.exp(parser.log_probabilities(line)[0]) == pytest.approx(total, rel=1e-9, abs=0)
    assert {tree for tree, _ in parser.sample_trees(string, 0, 20, 0, known)} <= set(exact)
    if not exact:
        assert not parser.cut_shares(line, segments).any()
        return
    assert tuple(parser.cuts(line, segments)) == cuts[listed[0][0]]
    shares = sum(np.array(cuts[tree]) * chance for tree, chance in exact.items()) / total
    if known and known.marks:  # a cut that is sure to follow a mark may go uncounted before it
        assert (parser.cut_shares(line, segments) <= shares + 1e-6).all()
    else:
        assert parser.cut_shares(line, segments) == pytest.approx(shares, abs=1e-6)


@settings(phases=[Phase.generate])
@given(random_problems(), st.data())
def test_a_chain_obeys_known_cuts_from_its_start_and_after_they_change(problem, data):
    tables, strings = problem
    known = data.draw(known_cuts(tables, sum(map(len, strings))))
    utterances = Utterances.of(strings, 0, known)
    lacking = np.flatnonzero(~Parser(tables).derivable(utterances))
    state = learned(tables, strings[: data.draw(st.integers(1, len(strings)))])
    for begin in (Chain.start, tables, utterances, 0), (Chain.restore, tables, state, utterances):
        if lacking.size:
            with pytest.raises(UnderivableError) as caught:
                begin[0](*begin[1:])
            assert caught.value.utterances.tolist() == lacking.tolist()
            continue
        chain = begin[0](*begin[1:])
        for _ in range(3):
            assert obeys(utterances, chain.cuts(known.segments))
            chain.sweep()
        restored = Chain.restore(tables, chain.state(), utterances)
        assert [restored.sweep() for _ in range(2)] == [chain.sweep() for _ in range(2)]


def test_restoring_redraws_only_the_lines_that_disagree():
    tables, lines = tables_of(COLLOC), ["abab", "abba", "abab", "ba"]
    word = [tables.symbols.index("Word")]
    before = ["a=b|a=b", *lines[1:]]
    chain = Chain.start(tables, utterances_of(tables, before), seed=0)
    chain.sweep()
    after = utterances_of(tables, ["a|b=a|b", *lines[1:], "b|b=b"])
    cuts = Chain.restore(tables, chain.state(), after).cuts(word).tolist()
    assert cuts == [True, True, False, True, *chain.cuts(word)[4:], True, True, False]
    with pytest.raises(GramletError, match="another corpus"):
        Chain.restore(tables, chain.state(), utterances_of(tables, lines[::-1]))


@pytest.mark.parametrize("seed", range(60))
def test_no_tree_beats_the_best_whatever_the_weights(seed):
    check_best_trees(seed, longest=500 if seed < 4 else 100)


def test_the_best_tree_is_found_past_a_stretch_that_would_overflow():
    tables = tables_of(
        "S -> W | W S; W -> Open Xs Close | a 1e-3 | x 1e-3 | o 1e-3 | c 1e-3;"
        "Xs -> X | X Xs; X -> x; Open -> o; Close -> c"
    )
    line = utterances_of(tables, ["aao" + "x" * 400 + "ca"]).units.tolist()
    (tree, logarithm), *_ = Parser(tables).best_trees(line, 0)
    assert ("Xs", 3, 403) in tree.spans()
    assert logarithm == pytest.approx(404 * math.log(0.5) + math.log(1e-9 / 1.004**4))


def test_trees_that_a_scaled_row_loses_are_still_counted():
    """`Y` is likelier in all, but a thousand orders of magnitude behind `X` at the middle."""
    tables = tables_of("S -> X | Y; X -> P | P X; Y -> Q | Q Y; P -> a 1e-20 | b; Q -> a | b 1e-10")
    (found,) = Parser(tables).log_probabilities(utterances_of(tables, ["a" * 100 + "b" * 100]))
    assert found == pytest.approx(201 * math.log(0.5) - 1000 * math.log(10))
