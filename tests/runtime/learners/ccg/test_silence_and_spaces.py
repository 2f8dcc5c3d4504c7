from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

import gramlet
from gramlet import GramletError, ccg
from gramlet.cli import main
from gramlet.runtime.data.examples import example_of
from gramlet.runtime.data.pairs import read_pairs
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Training

ANY_SUFFIX = 'import "word-grammar.ag"\nsilent suffix'
SLOTS = r"""
atom N : e
start N[case]
type stem   = N[bare]           : c
type number = N[number]\N[bare] : \x. f(x) for f in [PL]
type case   = N[case]\N[number] : \x. f(x) for f in [INE, GEN]
entry "" = N[number]\N[bare] : \x. SG(x)
entry "" = N[case]\N[number] : \x. NOM(x)
"""
NOUNS = [
    ("talo", "NOM(SG(house))", "talo"),
    ("talot", "NOM(PL(house))", "talo-t"),
    ("kirja", "NOM(SG(book))", "kirja"),
    ("kirjat", "NOM(PL(book))", "kirja-t"),
    ("kirjassa", "INE(SG(book))", "kirja-ssa"),
    ("talossa", "INE(SG(house))", "talo-ssa"),
    ("autossa", "INE(SG(car))", "auto-ssa"),
    ("auto", "NOM(SG(car))", "auto"),
]


@pytest.mark.parametrize(
    ("grammar", "options"),
    [
        (ANY_SUFFIX, {"chains": 2, "jobs": 1}),
        (SLOTS, {"chains": 1}),
        (SLOTS, {"learner": "belief"}),
        (SLOTS, {"learner": "gold"}),
    ],
    ids=["any suffix", "sampler", "belief", "gold"],
)
def test_a_constant_may_have_no_letters(grammar, options, tmp_path):
    model = ccg.fit(grammar, NOUNS, tmp_path / "out", **options)
    assert ["-".join(morphs) for morphs in model.segmentation] == [row[2] for row in NOUNS]
    assert {item.lf for item in model.lexicon if not item.form} == {r"\x. SG(x)", r"\x. NOM(x)"}
    assert "\n∅\tN[" in (tmp_path / "out/lexicon.tsv").read_text()
    again = ccg.load(tmp_path / "out")
    assert again.generate("NOM(PL(car))")[0].morphs == ["auto", "t"]
    assert "NOM(PL(car))" in [reading.lf for reading in again.parse("autot")]


def test_silent_items_are_drawn_and_are_no_morphs():
    grammar = ccg.known(SLOTS + 'entry "talo" = N[bare] : house')
    [reading] = grammar.parse("talo")
    assert str(reading).splitlines()[0].split() == ["talo", "∅", "∅"]
    assert (reading.lf, reading.morphs, len(reading.items)) == ("NOM(SG(house))", ["talo"], 3)
    assert grammar.segment_all(["talo", "x"]) == [["talo"], []]


@given(st.integers(1, 4), st.integers(0, 3))
def test_parses_with_silence_are_counted_as_by_enumeration(length, suffixes):
    """Each suffix is silent, or has letters on either side."""
    lf = "".join(f"f{n}(" for n in range(suffixes)) + "c" + ")" * suffixes
    expected = sum(
        sum(sizes) == length and sizes[0] > 0
        for sizes in product(range(length + 1), repeat=suffixes + 1)
        for _ in range(2 ** sum(map(bool, sizes[1:])))
    )
    training = Training(SignGraph(gramlet.compile(ANY_SUFFIX)), read_pairs([("a" * length, lf)]))
    weigher = training.weigher(unseen=1.0)
    assert round(weigher.totals()[0]) == expected
    [parse] = weigher.winners()
    assert len(parse) == suffixes + 1
    assert [morph.start for morph in parse] == [0, *(morph.end for morph in parse[:-1])]


def test_silent_items_cannot_repeat_for_ever():
    grammar = ccg.known(r"""
        atom N : e
        entry "a" = N : a
        entry "" = N\N : \x. x
        entry "" = N/N : \x. f(x)
    """)
    assert grammar.count_readings("a") == len(grammar.parse("a")) == 7
    assert {form.form for form in grammar.generate("f(f(f(f(a))))")} == {"a"}


def test_compounds_and_portmanteau_morphs():
    grammar = r"""
        import "word-grammar.ag"
        type link  = (N\N)/N : \y x. f(x, y)
        type fused = N[f]\N  : \x. f(g(x)) for f in [DAT] for g in [PL]
        silent link
    """
    rows = [("bok", "book"), ("hus", "house"), ("bokhus", "of(book, house)")]
    model = ccg.fit(grammar, [*rows, ("husö", "DAT(PL(house))")], chains=1)
    assert model.segmentation[2:] == [["bok", "hus"], ["hus", "ö"]]
    assert model.parse("husbokö")[0].lf in ("DAT(PL(of(house, book)))", "of(house, DAT(PL(book)))")


CLAUSES = r"""
atom S : t
atom NP : e
start S
type name  = NP            : c
type verb  = (S\NP)\NP     : \y x. f(x, y)
type tense = S\S           : \x. f(x) for f in [past]
entry "van gölü" = NP : lake
"""
SENTENCES = [
    ("ali oya gör", "see(al, oy)"),
    ("oya ali gördü", "past(see(oy)(al))"),
    ("can oya sürdü", "past(lead(ca, oy))"),
    ("ali can sür", "lead(al, ca)"),
    ("can van gölü gördü", "past(see(ca, lake))"),
]


@pytest.mark.parametrize(
    "options", [{"chains": 1}, {"chains": 1, "units": "random"}, {"learner": "belief"}]
)
def test_no_new_item_crosses_a_space_and_generation_puts_spaces_back(options, tmp_path):
    ccg.fit(CLAUSES, SENTENCES, tmp_path / "out", **options)
    model = ccg.load(tmp_path / "out")
    for (sentence, _), morphs in zip(SENTENCES[:4], model.segmentation, strict=False):
        assert all(any(morph in word for word in sentence.split()) for morph in morphs)
    if options == {"chains": 1}:
        assert model.generate("past(lead(lake, al))")[0].form == "van gölü ali sürdü"
        assert model.parse("oya van gölü sür")[0].lf == "lead(oy, lake)"
        assert model.parse("oya vangölü sür") == model.parse("o ya ali sür") == []


def test_a_lexicon_of_sentences_segments_whole_lines(tmp_path, capsys):
    ccg.fit(CLAUSES, SENTENCES, tmp_path / "out", chains=1)
    (tmp_path / "new.txt").write_text("ali  can gördü\n\ncan can\n")
    assert main(["segment", str(tmp_path / "out"), str(tmp_path / "new.txt")]) == 0
    assert capsys.readouterr().out == "ali can gör dü\n\ncan can\n"


def test_entries_are_words_where_the_start_is_a_sentence():
    grammar = ccg.known(r"""
        atom S : t
        atom NP : e
        entry "ali" = NP : al
        entry "gel" = S\NP : \x. come(x)
        affix "di" = (S\NP)\(S\NP) : \p x. past(p(x))
        affix "bay" = NP/NP : \x. mr(x)
    """)
    [form] = grammar.generate("past(come(mr(al)))")
    assert (form.form, form.joined("-")) == ("bayali geldi", "bay-ali gel-di")


@pytest.mark.parametrize("options", [{"chains": 1}, {"learner": "belief"}])
def test_an_item_spells_a_space_where_nothing_else_fits(options):
    model = ccg.fit("word-grammar", [("ice cream", "ice"), ("cat", "cat")], **options)
    assert {item.form for item in model.lexicon} == {"ice cream", "cat"}


def test_candidate_meanings_in_any_order():
    stems = {"talo": "house", "kirja": "book", "auto": "car", "kissa": "cat", "puu": "tree"}
    rivals = ["book", "car", "cat", "tree", "house"]
    rows = list(stems.items()) + [
        (f"{stem}t", f"plu({meaning}) | gen({rival})|{rival}")
        for (stem, meaning), rival in zip(stems.items(), rivals, strict=True)
    ]
    model = ccg.fit("word-grammar", rows, chains=1)
    assert {(item.form, item.lf) for item in model.lexicon} == {
        *stems.items(),
        ("t", r"\x. plu(x)"),
    }
    turned = [(word, " | ".join(lf.split("|")[::-1])) for word, lf in rows]
    assert ccg.fit("word-grammar", turned, chains=1).lexicon == model.lexicon


@pytest.mark.parametrize(
    ("word", "morphemes", "expected"),
    [
        ("sokağı", "sokak-I", "sokağ ı"),
        ("evlerde", "ev-lAr=DA", "ev ler de"),
        ("odaya", "oda-A", "oda ya"),
        ("cities", "city-s", "citi es"),
        ("evler", "ev-ler-Ø", "ev ler"),
    ],
)
def test_underlying_forms_give_cuts(word, morphemes, expected):
    example = example_of(word, "f(c)", morphemes)
    assert " ".join(example.pieces(example.morphemes)) == expected


def test_morphemes_of_another_word_are_refused():
    with pytest.raises(GramletError, match="nor come near it"):
        example_of("odaya", "dat(room)", "masa-da")
