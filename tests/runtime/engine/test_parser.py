import math
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import adaptor_grammars as slow
from reference.adaptor_grammars import COLLOC, UNIGRAM, random_problems, tables_of, utterances_of

from gramlet import GramletError
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.engine.chart import log_total
from gramlet.runtime.engine.lookup import STRIDE
from gramlet.runtime.engine.native.jit import entry
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.engine.snapshot import give_weights
from gramlet.runtime.engine.underflow import fill_rooted, fill_scaled
from gramlet.runtime.ir.tables import Utterances


def learned(tables, utterances):
    chain = Chain.start(tables, utterances, seed=0)
    chain.sweep()
    return chain.state()


@given(random_problems(), st.lists(st.integers(0, 1), min_size=1, max_size=10), st.booleans())
def test_the_chart_equals_a_slow_one(problem, other, trained):
    tables, strings = problem
    state = learned(tables, Utterances.of(strings, 0)) if trained else None
    parser, strings = Parser(tables, state), [*strings[-2:], other]
    found = parser.log_probabilities(Utterances.of(strings, 0))
    expected = [slow.inside(tables, state, string) for string in strings]
    assert np.exp(found) == pytest.approx(expected, rel=1e-9, abs=0)


@given(random_problems(), st.lists(st.integers(0, 1), min_size=1, max_size=10), st.booleans())
def test_the_best_tree_of_each_line_is_the_first_that_the_search_finds(problem, other, trained):
    tables, strings = problem
    state = learned(tables, Utterances.of(strings, 0)) if trained else None
    parser, strings = Parser(tables, state), [strings[0], other, strings[-1]]
    found = list(parser.best_of_each(Utterances.of(strings, 0)))
    for string, best in zip(strings, found, strict=True):
        searched = parser.best_trees(string, 0, 2)[:1]
        assert [best] == ([(tree, pytest.approx(weight)) for tree, weight in searched] or [None])


@pytest.mark.parametrize("length", [STRIDE, STRIDE + 1, 2 * STRIDE, 2 * STRIDE + 1, 3 * STRIDE + 2])
def test_long_spellings_and_dishes_are_found(length):
    word = ("abbab" * length)[:length]
    tables = tables_of(f"S -> W | A W; @W -> As | {word[::-1]}; As -> A | A As; A -> a | b")
    state = learned(tables, utterances_of(tables, [word] * 8))
    lines = [word, f"b{word}", word[::-1], f"{word}a"]
    found = Parser(tables, state).log_probabilities(utterances_of(tables, lines))
    strings = [[tables.units.index(unit) for unit in line] for line in lines]
    expected = [slow.inside(tables, state, string) for string in strings]
    assert np.exp(found) == pytest.approx(expected, rel=1e-9, abs=0)


@entry
def refill(decoder, root, rooted):
    graph, chart, plan = decoder.graph, decoder.snapshot.chart, decoder.graph.symbols[root]
    give_weights(graph, decoder.counts, decoder.snapshot, plan, 0)
    if rooted:
        fill_rooted(graph, chart, plan)
    else:
        fill_scaled(graph, chart, plan)
    return log_total(chart, plan.body)


@given(random_problems(), st.booleans())
def test_the_scaled_and_the_rooted_chart_equal_the_plain_one(problem, rooted):
    tables, strings = problem
    parser = Parser(tables, learned(tables, Utterances.of(strings, 0)))
    decoder, (plain,), *_ = parser._parse(Utterances.of(strings[-1:], 0))
    assert refill(decoder, len(tables.symbols), rooted) == pytest.approx(plain, abs=1e-8)


@pytest.mark.parametrize(
    ("text", "line", "expected"),
    [
        ("S -> A | A S; A -> a | b", "ab" * 500, 1000 * math.log(1 / 4)),
        ("S -> A | S A; A -> a | b", "ab" * 500, 1000 * math.log(1 / 4)),
        (
            "S -> A B 99 | A S B; A -> a; B -> b",
            "a" * 500 + "b" * 500,
            499 * math.log(0.01) + math.log(0.99),
        ),
        (
            "S -> X E; X -> A 99 | A X; A -> a; E -> b",
            "a" * 999 + "b",
            998 * math.log(0.01) + math.log(0.99),
        ),
        ("S -> P 99 | P S; P -> ab", "ab" * 500, 499 * math.log(0.01) + math.log(0.99)),
        (UNIGRAM, "ab" * 500, math.log(1 / 8) + 999 * math.log(3 / 8)),
        (
            "S -> B 99 | S A; A -> a; B -> b",
            "b" + "a" * 999,
            999 * math.log(0.01) + math.log(0.99),
        ),
        (
            "S -> B 99 | S W; @W -> A | A As; As -> A | A As; A -> a; B -> b",
            "b" + "a" * 999,
            math.log(0.99 * 0.005) + 998 * math.log(0.505),
        ),
    ],
    ids=[
        "right",
        "left",
        "centre",
        "end mark",
        "pairs",
        "ambiguous",
        "one row",
        "one ambiguous row",
    ],
)
def test_long_lines_have_the_right_probability(text, line, expected):
    tables = tables_of(text)
    assert Parser(tables).log_probabilities(utterances_of(tables, [line])) == pytest.approx(
        [expected]
    )


@pytest.mark.parametrize(
    ("start", "lists", "line"),
    [
        ("B X | C Y", "X -> A | A X 99; Y -> A 99 | A Y", "c" + "a" * 999),
        ("X B | Y C", "X -> A | A X 99; Y -> A 99 | A Y", "a" * 999 + "c"),
        ("B X | C Y", "X -> A | X A 99; Y -> A 99 | Y A", "c" + "a" * 999),
        ("X B | Y C", "X -> A | X A 99; Y -> A 99 | Y A", "a" * 999 + "c"),
    ],
)
def test_a_likelier_symbol_that_a_long_line_cannot_use_does_not_hide_its_parse(start, lists, line):
    tables = tables_of(f"S -> {start}; {lists}; A -> a; B -> b; C -> c")
    utterances = utterances_of(tables, [line, "a" * 1000])
    expected = math.log(0.5 * 0.99) + 998 * math.log(0.01)
    assert Parser(tables).log_probabilities(utterances) == pytest.approx([expected, -math.inf])
    chain = Chain.start(tables, utterances_of(tables, [line]), seed=0)
    assert chain.sweep().acceptance == 1


def test_bounded_words_need_a_chart_linear_in_the_line():
    tables = tables_of("Words -> Word | Word Words; @Word -> A | A A | A A A; A -> a")
    parser = Parser(tables)
    cells = [
        parser._parse(utterances_of(tables, ["a" * n])).decoder.snapshot.chart.extent["cells"][0]
        for n in (400, 4000)
    ]
    assert cells[1] <= 10.1 * cells[0]


def test_a_line_past_the_limit_is_refused():
    tables = tables_of(UNIGRAM)
    with pytest.raises(GramletError, match="utterance 2 has 5,001 units"):
        Parser(tables).derivable(utterances_of(tables, ["a", "a" * 5001]))


@pytest.mark.parametrize("trained", [False, True])
def test_all_trees_are_listed_once_and_their_probabilities_add_up(trained):
    tables = tables_of(COLLOC)
    state = learned(tables, utterances_of(tables, ["abab", "ab", "ab", "aba"])) if trained else None
    parser = Parser(tables, state)
    trees = parser.best_trees([0, 1, 0, 1], 0, count=100)
    assert len({tree for tree, _ in trees}) == len(trees) == 3**3
    total = np.logaddexp.reduce([weight for _, weight in trees])
    assert total == pytest.approx(parser.log_probabilities(utterances_of(tables, ["abab"]))[0])
    drawn = Counter(parser.sample_trees([0, 1, 0, 1], 0, count=3000))
    assert sum(abs(drawn[tree] / 3000 - math.exp(tree[1] - total)) for tree in trees) / 2 < 0.06


def test_cuts_are_those_of_the_best_tree_and_probabilities_those_of_all():
    tables = tables_of("Words -> Word | Word Words; Word -> ab 6 | a | b")
    parser, word = Parser(tables), [tables.symbols.index("Word")]
    assert parser.cuts(utterances_of(tables, ["aba", "b"]), word).tolist() == [
        True,
        False,
        True,
        True,
    ]
    split = (1 / 2) * (1 / 8) ** 2
    chances = parser.cut_probabilities(utterances_of(tables, ["ab", "ab"]), word, samples=50_000)
    assert chances == pytest.approx([1, split / (split + 6 / 8)] * 2, abs=0.002)


def test_units_under_no_segment_are_a_segment():
    tables = tables_of("S -> A A Word A A; Word -> Inner Inner; Inner -> b; A -> a")
    segments = [tables.symbols.index("Word"), tables.symbols.index("Inner")]
    cuts = Parser(tables).cuts(utterances_of(tables, ["aabbaa"]), segments)
    assert np.flatnonzero(cuts).tolist() == [0, 2, 4]
