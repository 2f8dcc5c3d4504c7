from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference import word_grammars as slow

from gramlet import GramletError, ccg
from gramlet.api.grammars import inventory_of
from gramlet.runtime.data.pairs import read_pairs
from gramlet.runtime.ir.categories import Atom
from gramlet.runtime.learners.ccg.comparison import is_near
from gramlet.runtime.learners.ccg.held_out import held_out_scores
from gramlet.runtime.learners.ccg.signs.graph import SignGraph

KITTY = r"""
atom N : e
entry "pisi" = N : cat
entry "ler" = N\N : \x. plu(x)
entry "e" = N[dat]\N : \y. to(y)
"""


def suffix(form, constant):
    return ccg.Item(form, f"N[{constant}]\\N", f"\\x. {constant}(x)")


def test_derivation_3_of_the_paper():
    [reading] = ccg.known(KITTY).parse("pisilere")
    assert str(reading).splitlines() == [
        r"pisi     ler               e",
        r"-------  ----------------  --------------------",
        r"N : cat  N\N : \x. plu(x)  N[dat]\N : \x. to(x)",
        r"------------------------<",
        r"N : plu(cat)",
        r"----------------------------------------------<",
        r"N[dat] : to(plu(cat))",
    ]


def test_a_functor_never_takes_its_argument_on_the_wrong_side():
    grammar = ccg.known(KITTY + 'entry "ön" = N/N : \\x. pre(x)')
    assert grammar.parse("lerpisi") == grammar.parse("pisiön") == []
    assert [form.morphs for form in grammar.generate("plu(pre(cat))")] == [["ön", "pisi", "ler"]]
    assert str(grammar.parse("önpisi")[0]).splitlines()[3].endswith("->")


def test_a_feature_on_an_argument_is_a_demand():
    grammar = ccg.known(KITTY + 'entry "ki" = N\\N[dat] : \\x. rel(x)')
    assert [reading.lf for reading in grammar.parse("pisieki")] == ["rel(to(cat))"]
    assert grammar.parse("pisiki") == grammar.generate("rel(cat)") == []


def test_an_item_without_a_constant():
    grammar = ccg.known(KITTY + 'entry "y" = N\\N : \\x. x')
    assert [reading.morphs for reading in grammar.parse("pisiyye")] == [["pisi", "y", "y", "e"]]
    assert {form.form for form in grammar.generate("plu(cat)")} == {
        "pisiler", "pisiyler", "pisilery", "pisiylery",
    }  # fmt: skip


def test_drawings_keep_text_as_text_and_columns_straight():
    grammar = ccg.known('atom N : e\nentry "<b>猫" = N : "<i>"\nentry "们" = N\\N : \\x. plu(x)')
    [reading] = grammar.parse("<b>猫们")
    assert str(reading).splitlines()[:2] == ["<b>猫    们", "-------  ----------------"]
    for html in reading._repr_html_(), grammar.lexicon._repr_html_():
        assert "&lt;b&gt;猫" in html and "<b>" not in html and "<i>" not in html
    assert 'colspan="2"' in reading._repr_html_()


@st.composite
def lexicons(draw, types):
    forms = st.text("ab", min_size=1, max_size=2)
    chosen = draw(
        st.lists(
            st.tuples(forms, st.sampled_from(range(len(types))), st.sampled_from("fg")),
            unique=True,
            min_size=3,
            max_size=7,
        )
    )
    return [
        (form, types[kind](name), draw(st.sampled_from([0.1, 0.3, 0.7])))
        for form, kind, name in chosen
    ]


def packaged(entries, start):
    items = {ccg.Item(form, slow.text(sign[0]), sign[2]): weight for form, sign, weight in entries}
    return ccg.WordGrammar(ccg.Lexicon(items), Atom(start))


def listed(derivations):
    weights = [derivation.weight for derivation in derivations]
    assert weights == sorted(weights, reverse=True)
    return sorted((each.morphs, each.lf, round(each.weight, 12)) for each in derivations)


@pytest.mark.parametrize(("types", "start"), [(slow.WORDS, "N"), (slow.CLAUSES, "S")])
@given(data=st.data())
def test_readings_and_forms_equal_enumeration(types, start, data):
    entries = [("a", types[0]("c"), 0.5), *data.draw(lexicons(types))]
    grammar = packaged(entries, start)
    everything = []
    for word in (
        "".join(letters) for size in range(1, 5) for letters in product("ab", repeat=size)
    ):
        expected = [(m, lf, round(w, 12)) for m, lf, w in slow.readings(word, entries, start)]
        assert listed(grammar.parse(word, 10_000)) == sorted(expected)
        assert grammar.count_readings(word) == len(expected)
        everything += expected
    for lf in sorted({lf for _, lf, _ in everything})[:5]:
        short = [form for form in grammar.generate(lf, 10_000) if len(form.form) < 5]
        assert listed(short) == sorted(each for each in everything if each[1] == lf)


def test_the_best_of_very_many_forms_come_at_once():
    weights = {suffix("a" * n, name): 1 / n for name in "bcdefgh" for n in range(1, 20)}
    grammar = ccg.WordGrammar(ccg.Lexicon({ccg.Item("s", "N", "s"): 1, **weights}), Atom("N"))
    best = grammar.generate("b(c(d(e(f(g(h(s)))))))", 9)
    assert [form.weight for form in best] == pytest.approx([1, *[1 / 2] * 7, 1 / 3])
    assert grammar.segment("saaa") == ["s", "a", "a", "a"]


def test_comparison():
    gold = [ccg.Item("oda", "N", "room"), ccg.Item("ev", "N", "house"), suffix("lar", "plu")]
    predicted = [gold[0], ccg.Item("ev", "N", "home"), suffix("la", "plu"), suffix("r", "plu")]
    found = ccg.compare(*(ccg.Lexicon(dict.fromkeys(items, 1)) for items in (predicted, gold)))
    assert tuple(vars(found.stems).values()) == (2, 2, 1, 1, 1)
    assert tuple(vars(found.affixes).values()) == (2, 1, 0, 1, 2)
    assert (found.score.precision, found.score.recall) == (1 / 4, 1 / 3)


@given(st.text("ab", max_size=4), st.text("ab", max_size=4))
def test_near_is_one_edit(one, other):
    splits = [(one[:n], one[n:]) for n in range(len(one) + 1)]
    edits = {
        head + new + tail[old:] for head, tail in splits for new in ("", "a", "b") for old in (0, 1)
    }
    assert is_near(one, other) == (other in edits)


def test_held_out_words_count_hits_and_noise():
    items = [
        ccg.Item("ev", "N", "house"),
        suffix("i", "acc"),
        suffix("i", "p3s"),
        suffix("ı", "acc"),
        suffix("u", "acc"),
    ]
    held_out = read_pairs([("evi", "acc(house)"), ("evi", "acc(house)"), ("oda", "room")])
    graph = SignGraph(inventory_of("word-grammar"))
    scores = held_out_scores(graph, ccg.Lexicon(dict.fromkeys(items, 1)), held_out)
    assert (scores["recognition"].precision, scores["recognition"].recall) == (2 / 4, 2 / 3)
    assert (scores["generation"].precision, scores["generation"].recall) == (2 / 6, 2 / 3)


@pytest.mark.parametrize(
    ("units", "expected"),
    [("morphemes", [78.7, 90.1, 7.5, 90.1]), ("syllables", [43.8, 69.3, 1.1, 69.3])],
)
def test_folds_on_real_turkish_equal_a_brute_force_count(corpora, units, expected):
    table = corpora / "turkish/nouns-childes.tsv"
    folds = ccg.fit("turkish-nouns", table, learner="belief", units=units, folds=10).record["folds"]
    means = [
        100 * test["mean"][name] for test in folds.values() for name in ("precision", "recall")
    ]
    assert means == pytest.approx(expected, abs=0.1)


def test_a_lexicon_file_is_read_as_signs_and_not_as_text(tmp_path):
    lexicon = ccg.Lexicon({suffix("ler", "plu"): 0.25, ccg.Item("=a", "N", "-1"): 1e-7})
    lexicon.write(path := tmp_path / "lexicon.tsv")
    assert "\n'=a\tN\t'-1\t" in path.read_text()
    assert ccg.Lexicon.read(path) == lexicon
    path.write_text("Form;Category;LF\nler;( N[plu] \\ N );\\noun . plu( noun )\n")
    assert dict(ccg.Lexicon.read(path)) == {suffix("ler", "plu"): 1}
    for row, message in ("a,N\\,c,1", "not a category"), ("a,N,c,0", "not a positive number"):
        path.write_text(f"form,category,lf,weight\n{row}\n")
        with pytest.raises(GramletError, match=f"lexicon.tsv:2: .*{message}"):
            ccg.Lexicon.read(path)
