from functools import cache

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import word_grammars as slow

import gramlet
from gramlet import ccg
from gramlet.runtime.data.pairs import read_pairs
from gramlet.runtime.learners.ccg.signs.graph import Label, SignGraph
from gramlet.runtime.learners.ccg.training import Training

compiled = cache(gramlet.compile)
ODA, YA = ("oda", "N", "room"), ("ya", "N[dat]\\N", "\\x. dat(x)")
WORKED = [
    ("oda", "room", "oda"),
    ("odaya", "dat(room)", "oda-ya"),
    ("masaya", "dat(table)", "masa-ya"),
]


def believe(rows, grammar="turkish-nouns", **options):
    return ccg.fit(compiled(grammar), rows, learner="belief", **options)


@pytest.mark.parametrize(
    ("units", "oda", "ya"), [("morphemes", 0.101354, 0.10045), ("syllables", 0.101127, 0.100225)]
)
def test_the_papers_worked_example(units, oda, ya):
    first, second, third = (believe(WORKED[:n], units=units, passes=1).lexicon for n in (1, 2, 3))
    assert dict(first) == {ODA: pytest.approx(0.1009, abs=5e-7)}
    assert dict(second) == {ODA: pytest.approx(oda, abs=5e-7), YA: pytest.approx(ya, abs=5e-7)}
    assert set(third) == {ODA, YA, ("masa", "N", "table")}
    assert third[YA] > second[YA]


def test_a_tie_teaches_nothing_until_a_later_pass_can_break_it():
    rows = [WORKED[1], WORKED[0]]
    assert set(believe(rows, passes=1).lexicon) == {ODA}
    model = believe(rows)
    assert set(model.lexicon) == {ODA, YA}
    assert [row["items"] for row in model.trace()] == [1, 2, 2]
    assert believe(rows[:1]).record["undecided"] == 1


def test_rate_and_initial_weight():
    lexicon = believe(WORKED[:1], rate=0.5, initial_weight=0.2, passes=1).lexicon
    assert lexicon[ODA] == pytest.approx(0.2 + 0.5 * 0.2 * 0.8)


def test_an_entry_breaks_a_tie_and_stays_certain():
    grammar = (
        'import "word-grammar.ag"\nentry "ya" = N[dat]\\N : \\x. dat(x)\nentry "su" = N : water'
    )
    lexicon = believe(WORKED[2:], grammar).lexicon
    assert set(lexicon) == {YA, ("masa", "N", "table"), ("su", "N", "water")}
    assert lexicon[YA] == 1


words = st.text("ab", min_size=1, max_size=6)
stems = st.sampled_from("cd")
nouns = st.one_of(stems, st.builds("f({})".format, stems))
chains = st.one_of(nouns, st.builds("{}({})".format, st.sampled_from("fg"), nouns))
verbs = st.one_of(st.builds("p({})".format, nouns), st.builds("p({}, {})".format, stems, stems))
clauses = st.one_of(verbs, st.builds("g(p({}))".format, stems), st.just("g(p(c, d))"))
GRAMMARS = {
    "words": ("word-grammar", chains, slow.WORDS, "N"),
    "clauses": (slow.CLAUSES_AG, clauses, slow.CLAUSES, "S"),
}
enumerated = cache(lambda name, word, lf: slow.parses(word, lf, *GRAMMARS[name][2:]))


@pytest.mark.parametrize("name", GRAMMARS)
@given(data=st.data())
def test_counts_and_winners_equal_enumeration(name, data):
    grammar, meanings, _, _ = GRAMMARS[name]
    word, lf = data.draw(words), data.draw(meanings)
    found = enumerated(name, word, lf)
    graph = SignGraph(compiled(grammar))
    training = Training(graph, read_pairs([(word, lf)]))
    assert training.weigher(unseen=1.0).totals().tolist() == [len(found)]

    items = sorted({item for parse in found for item in parse})
    weights = {item: data.draw(st.sampled_from([0.1, 0.2, 0.35])) for item in items}
    weigher = training.weigher(unseen=0.1)
    weigher.store({(graph.numbers[Label(*item[1:])], item[0]): w for item, w in weights.items()})
    [parse], best = weigher.winners(), slow.winners(found, weights)
    winner = [(form, *graph.labels[sign]) for sign, form in training.pairs[0].items(parse)]
    assert winner in best if found else winner == []
    assert weigher.ties().tolist() == [len(best) > 1]


@given(st.lists(st.tuples(words, chains), max_size=8), st.integers(1, 3))
def test_learning_equals_the_obvious_algorithm(rows, passes):
    rows = [("ab", "c"), *rows]
    lexicon = believe(rows, "word-grammar", passes=passes).lexicon
    assert dict(lexicon) == pytest.approx(slow.believe(rows, passes), rel=1e-12)


def test_a_word_of_thirty_letters_and_eight_constants():
    training = Training(
        SignGraph(compiled("word-grammar")),
        read_pairs([("abcde" * 6, "a(b(c(d(e(f(g(h)))))))")]),
    )
    # 29 choose 7, and the sides
    assert training.weigher(unseen=1.0).totals()[0] == 1_560_780 * 2**7


@pytest.mark.parametrize(
    ("table", "units", "f", "margin"),
    [
        ("childes", "morphemes", 100, 0.3),
        ("childes", "syllables", 74.57, 0.3),
        ("childes", "characters", 85.77, 0.3),
        ("childes", "random", 56.77, 3),
        ("ud", "morphemes", 100, 0.3),
        ("ud", "syllables", 79.44, 0.3),
        ("ud", "characters", 87.14, 0.3),
        ("ud", "random", 55.87, 3),
    ],
)
def test_turkish_scores_equal_those_of_a_brute_force_learner(corpora, table, units, f, margin):
    model = believe(corpora / f"turkish/nouns-{table}.tsv", units=units)
    assert 100 * model.scores["lexicon"].f == pytest.approx(f, abs=margin)
    assert model.record["matches"]["lexicon"]["gold"] == {"childes": 1007, "ud": 2905}[table]
