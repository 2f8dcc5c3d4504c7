import dataclasses
import math

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import adaptor_grammars as slow
from reference.adaptor_grammars import COLLOC, UNIGRAM, random_problems, tables_of, utterances_of

from gramlet import GramletError
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.engine.chain import MOST_UNITS, Chain, UnderivableError
from gramlet.runtime.engine.counts import table_at
from gramlet.runtime.engine.native.jit import entry
from gramlet.runtime.engine.proposal import recount
from gramlet.runtime.ir.grammar import Beta, Gamma, PitmanYor
from gramlet.runtime.ir.tables import Utterances

inits = st.sampled_from(["batch", "incremental"])


def same(first, second):
    return all(map(np.array_equal, dataclasses.astuple(first), dataclasses.astuple(second)))


def random_lines(count, length):
    return ["".join(line) for line in np.random.default_rng(0).choice(list("ab"), (count, length))]


def resample_without_rebuilding(chain):
    for level in [0, *chain._levels]:
        chain._resample(0, chain._enqueue(level), None)


@given(random_problems(), inits)
def test_sampled_trees_spell_their_input(problem, init):
    tables, strings = problem
    chain = Chain.start(tables, Utterances.of(strings, 0), seed=0, init=init)
    for _ in range(3):
        chain.sweep()
        analyses = Analyses(tables, chain.state())
        for number, string in enumerate(strings):
            assert analyses.tree(number).units() == [tables.units[unit] for unit in string]


@given(random_problems(), inits)
def test_counts_kept_during_a_sweep_equal_counts_rebuilt_from_the_analyses(problem, init):
    tables, strings = problem
    chain = Chain.start(tables, Utterances.of(strings, 0), seed=0, init=init)
    for _ in range(3):
        resample_without_rebuilding(chain)
        counts = chain._counts
        choices = counts.choices[: counts.use["choices"][0]].copy()
        nodes, urns = counts.nodes[: counts.use["nodes"][0]].copy(), counts.urns[:].copy()
        chain._compact()
        uses, seated = slow.counts_of(tables, chain.state())
        rules = range(len(tables.choice_group))
        assert choices["count"][1 : 1 + len(rules)].tolist() == [uses[choice] for choice in rules]
        tables_now = nodes[nodes["customers"] > 0]
        assert sorted(seated) == sorted(
            (
                node["symbol"],
                tuple(counts.text[node["start"] :][: node["length"]]),
                node["customers"],
            )
            for node in tables_now
        )
        dishes = np.unique(tables_now["dish"])
        eaten = np.bincount(tables_now["dish"], tables_now["customers"])
        assert np.array_equal(choices["count"][dishes], eaten[dishes])
        assert np.array_equal(urns, chain._counts.urns[:])


@entry
def remove_everything(graph, counts, snapshot, workspace, utterances):
    for number in range(utterances):
        node = counts.nodes[number]
        recount(
            graph,
            counts,
            snapshot,
            workspace,
            node.first_item,
            node.end_item,
            node.length,
            -1,
            False,
        )


@given(random_problems())
def test_removing_everything_leaves_zero(problem):
    tables, strings = problem
    chain = Chain.start(tables, Utterances.of(strings, 0), seed=0)
    resample_without_rebuilding(chain)
    graph, counts, snapshot, workspace, _, _ = chain._sampler
    remove_everything(graph, counts, snapshot, workspace, len(strings))
    nodes, _, choices, _ = counts.use[0].item()
    assert not counts.choices["count"][:choices].any()
    assert not any(counts.urns[field].any() for field in ("count", "tables"))
    assert not counts.nodes["customers"][:nodes].any()
    for dish in counts.choices[:choices]:
        sums = counts.places[dish["first_place"] :][: dish["room"]]
        assert not sums["customers"].any()
        assert not sums["tables"].any()


@entry
def draw_table(counts, dish, share):
    return table_at(counts, counts.choices[dish], share)


@given(random_problems(), st.floats(0, 1))
def test_a_table_is_drawn_as_by_a_scan_of_its_dish(problem, share):
    tables, strings = problem
    chain = Chain.start(tables, Utterances.of(strings, 0), seed=0)
    resample_without_rebuilding(chain)
    counts = chain._counts
    nodes = counts.nodes[: counts.use["nodes"][0]]
    for dish in set(nodes["dish"][nodes["customers"] > 0].tolist()):
        serving = np.flatnonzero((nodes["dish"] == dish) & (nodes["customers"] > 0)).tolist()[::-1]
        discount = counts.urns["discount"][counts.choices["urn"][dish]]
        bounds = np.r_[0, np.cumsum(nodes["customers"][serving] - discount)]
        place = serving.index(draw_table(counts, dish, share))
        assert bounds[place] - 1e-9 <= share * bounds[-1] <= bounds[place + 1] + 1e-9


@given(random_problems())
def test_log_probability_is_that_of_the_generative_story(problem):
    tables, strings = problem
    chain = Chain.start(tables, Utterances.of(strings, 0), seed=0)
    reported = chain.sweep().log_probability
    assert reported == pytest.approx(slow.log_probability(tables, chain.state()), abs=1e-7)


@given(random_problems())
def test_a_restored_chain_goes_on_as_if_it_had_never_stopped(problem):
    tables, strings = problem
    chain = Chain.start(tables, Utterances.of(strings, 0), seed=0)
    chain.sweep()
    state = chain.state()
    restored = Chain.restore(tables, state)
    assert same(restored.state(), state)
    assert [restored.sweep() for _ in range(3)] == [chain.sweep() for _ in range(3)]
    assert same(restored.state(), chain.state())


def test_a_stopped_sweep_leaves_no_trace():
    tables = tables_of(COLLOC, PitmanYor())
    utterances = utterances_of(tables, random_lines(8000, 40))
    stopped, steady = (Chain.start(tables, utterances, seed=0) for _ in range(2))
    assert stopped.sweep(stop=lambda: True) is None
    assert same(stopped.state(), steady.state())
    assert stopped.sweep() == steady.sweep()


@given(random_problems(), st.data())
def test_a_damaged_state_is_refused_or_is_another_sound_one(problem, data):
    tables, strings = problem
    state = Chain.start(tables, Utterances.of(strings, 0), seed=0).state()
    array = data.draw(st.sampled_from([state.items, state.node_symbol, state.item_offsets]))
    array[data.draw(st.integers(0, len(array) - 1))] = data.draw(st.integers(-12, 12))
    try:
        chain = Chain.restore(tables, state)
    except GramletError as error:
        assert "damaged" in str(error)
    else:
        assert chain.sweep().log_probability == pytest.approx(
            slow.log_probability(tables, chain.state()), abs=1e-7
        )


def test_a_large_corpus_starts_with_few_tables(monkeypatch):
    tables = tables_of(UNIGRAM, PitmanYor(0.0, 10.0))
    utterances = utterances_of(tables, random_lines(1000, 10))
    everything = len(Chain.start(tables, utterances, seed=0).state().node_symbol) - 1000
    monkeypatch.setattr("gramlet.runtime.engine.chain._FROM_PRIOR", 1000)
    chain = Chain.start(tables, utterances, seed=0)
    assert len(chain.state().node_symbol) - 1000 < everything / 4
    assert chain.sweep().log_probability == pytest.approx(
        slow.log_probability(tables, chain.state())
    )


def test_underivable_utterances_are_all_named():
    tables = tables_of("Pairs -> Pair | Pair Pairs; Pair -> ab")
    with pytest.raises(UnderivableError) as caught:
        Chain.start(tables, utterances_of(tables, ["ab", "aba", "abab", "b"]), seed=0)
    assert caught.value.utterances.tolist() == [1, 3]


@pytest.mark.parametrize(
    "text",
    [UNIGRAM, COLLOC, UNIGRAM.replace("Word Words", "Words Word"), f"@Line -> Words; {UNIGRAM}"],
    ids=["unigram", "colloc", "left recursion", "whole lines are cached"],
)
def test_lines_of_a_thousand_units_neither_underflow_nor_overflow(text):
    tables = tables_of(text, PitmanYor())
    lines = random_lines(2, 1000)
    chain = Chain.start(
        tables, utterances_of(tables, [*lines, lines[0]]), seed=0, init="incremental"
    )
    statistics = [chain.sweep() for _ in range(2)]
    assert statistics[-1].log_probability == pytest.approx(
        slow.log_probability(tables, chain.state())
    )
    assert "".join(Analyses(tables, chain.state()).tree(1).units()) == lines[1]


def changes_of_cuts(chain, symbol, sweeps):
    """Per sweep and unit, whether it changed."""
    symbols = [chain.tables.symbols.index(symbol)]
    cuts = [chain.cuts(symbols)] + [chain.sweep() and chain.cuts(symbols) for _ in range(sweeps)]
    return np.diff(cuts, axis=0)


def test_the_words_move_within_an_element_that_is_wider_than_the_windows():
    tables = tables_of(f"S -> E | E S; @E -> Words End; End -> e; {UNIGRAM}", PitmanYor(0.0, 1e6))
    lines = ["".join(f"{letters}e" for letters in random_lines(2, 170))]
    changes = changes_of_cuts(Chain.start(tables, utterances_of(tables, lines), seed=0), "Word", 30)
    assert changes.reshape(30, 2, -1).any(axis=2).mean() > 0.5


def test_the_first_cuts_between_long_elements_move():
    """The prior's elements have 32 units on average, so two seldom fit an ordinary window."""
    lists = "S -> E | E S; @E -> P P P P; @P -> Word Word Word Word"
    tables = tables_of(f"{lists}; {UNIGRAM}", PitmanYor(0.0, 1e6), fixed=["Letters"])
    chain = Chain.start(tables, utterances_of(tables, random_lines(10, 300)), seed=0)
    first = chain.cuts([tables.symbols.index("E")])
    assert changes_of_cuts(chain, "E", 3).any(axis=0)[first].mean() > 0.7


def test_a_chain_of_long_lines_may_be_restored_after_any_sweep():
    tables = tables_of(f"S -> Big | Big S; @Big -> Collocs; {COLLOC}", PitmanYor())
    chain = Chain.start(tables, utterances_of(tables, random_lines(3, 260)), seed=0)
    for _ in range(15):
        restored = Chain.restore(tables, chain.state())
        assert restored.sweep() == chain.sweep()
        assert same(restored.state(), chain.state())


def test_buffers_stop_growing():
    tables = tables_of(COLLOC, PitmanYor(0.5, 10.0))
    chain = Chain.start(tables, utterances_of(tables, random_lines(50, 12)), seed=0)
    sizes = []
    for _ in range(1000):
        chain.sweep()
        counts = chain._counts
        sizes.append(
            len(counts.nodes) + len(counts.items) + len(counts.choices) + len(counts.buckets)
        )
    assert max(sizes[500:]) <= 1.5 * max(sizes[:100])


def test_parameters_follow_their_posterior():
    """With one analysis of each word, the seating and the parameters are all that is sampled."""
    tables = tables_of("@Word -> a", PitmanYor(Beta(2, 3), Gamma(2, 1.5)))
    chain = Chain.start(tables, utterances_of(tables, ["a"] * 6), seed=0)
    draws = []
    for _ in range(20_000):
        chain.sweep()
        draws.append((chain.discounts[0], chain.concentrations[0]))
    # The data say nothing, so the posterior is the prior.
    assert np.mean(draws[100:], axis=0) == pytest.approx([2 / 5, 3], rel=0.04)
    assert np.std(draws[100:], axis=0) == pytest.approx([0.2, 1.5 * math.sqrt(2)], rel=0.06)


def test_a_tiny_fixed_concentration_is_used_as_it_is():
    tables = tables_of(UNIGRAM, PitmanYor(0.0, 1e-30))
    chain = Chain.start(tables, utterances_of(tables, ["ab", "ba", "abba"]), seed=0)
    reported = chain.sweep().log_probability
    assert chain.concentrations.tolist() == [1e-30]
    assert reported == pytest.approx(slow.log_probability(tables, chain.state()))


def test_a_corpus_past_the_limit_is_refused_at_once():
    count = MOST_UNITS // 5000 + 1
    units = np.broadcast_to(np.int32(0), 5000 * count)
    utterances = Utterances(units, 5000 * np.arange(count + 1), np.zeros(count, np.int32))
    with pytest.raises(GramletError, match="the limit is 250,000,000"):
        Chain.start(tables_of(UNIGRAM), utterances, seed=0)


def test_heat_flattens_the_distribution():
    tables = tables_of("S -> A 9 | B 1; A -> a; B -> a", fixed=["S"])
    chain = Chain.start(tables, utterances_of(tables, ["a"] * 20_000), seed=0)
    chain.sweep(temperature=2)
    assert np.mean(chain.state().items[::2] == 0) == pytest.approx(3 / 4, abs=0.015)
