import io
import unicodedata
from contextlib import redirect_stdout
from importlib.resources import files

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramlet import GramletError, ccg
from gramlet.data.generators import turkish_nouns
from gramlet.runtime.data.corpus import FORBIDDEN
from gramlet.runtime.data.examples import Examples
from gramlet.runtime.data.pairs import cuts_of_lines, read_pairs
from gramlet.runtime.ir.inventory import SyllableRule
from gramlet.runtime.ir.terms import Term, parse_term
from gramlet.runtime.learners.ccg.units import limit_cuts

CLEAN = "word\tlf\tmorphemes\ngözler\tplu(eye)\tgöz-ler\ntut\tp(a, b)\t\n"
ROWS = [("gözler", "plu(eye)", "göz ler"), ("tut", "p(a, b)", "")]


def read(tmp_path, content):
    (path := tmp_path / "t.tsv").write_bytes(
        content if isinstance(content, bytes) else content.encode()
    )
    return Examples.read(path)


def examples_of(rows):
    return Examples.of(enumerate(rows, 1), "rows")


def allowed_cuts(examples, *how, **more):
    corpus = limit_cuts(read_pairs(examples.cells()), *how, **more)
    return cuts_of_lines(corpus, corpus.gaps != FORBIDDEN)


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        CLEAN.replace("\n", "\r\n").encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        unicodedata.normalize("NFD", CLEAN).rstrip(),
        CLEAN.replace("\t", ";"),
        'word,lf,morphemes\ngözler,plu(eye),göz-ler\ntut,"p(a, b)",\n',
        '"word", "lf", "morphemes"\n"gözler", "plu(eye)", "göz-ler"\n"tut", "p(a,b)", ""\n',
        "My nouns;;;\n;;;\nLF ;Note;Morphemes;WORD\n"
        "plu(eye);x;göz-ler; gözler\n;;;\n\np(a,b);;;tut\n",
        "sep=;\n" + CLEAN.replace("\t", ";").replace("tut", "word;lf;morphemes\ntut"),
    ],
)
def test_a_table_reads_the_same_however_it_was_saved(tmp_path, content):
    assert list(read(tmp_path, content).cells()) == ROWS


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("word\tmeaning\nev\thouse\n", "t.tsv:1: the column `lf` is missing"),
        ("ev\thouse\n", "t.tsv:1: the column `word` is missing"),
        ("word\tlf\tlf\n", "t.tsv:1: two columns are named `lf`"),
        ("", "t.tsv is empty"),
        ("word\tlf\n", "t.tsv has no examples"),
        (
            "word\tlf\n\nev\tplu(house\n",
            r"t.tsv:3: malformed .*expected `,` or `\)`, found the end",
        ),
        ("word\tlf\nev\tplu()\n", "t.tsv:2: malformed .*expected a name"),
        ("word\tlf\nev\tplu house\n", "t.tsv:2: malformed .*found `house`"),
        ("word\tlf\nev\n", "t.tsv:2: the logical form is missing"),
        ("word\tlf\n\thouse\n", "t.tsv:2: the word is missing"),
        ("word,lf\ntut,p(a,b)\n", "t.tsv:2: this row has 3 cells"),
        ('word,lf\n"ev,house\noda,"room"\n', "t.tsv:2: cannot read this row's quotes"),
        ('word,lf\n"ev,house\noda",room\n', "t.tsv:2: a cell runs over several lines"),
        (
            "word\tlf\tmorphemes\neve\tdat(h)\tod-a\n",
            "t.tsv:2: the morphemes `od-a` do not spell `eve`",
        ),
        ("word\tlf\tmorphemes\neve\tdat(h)\tev\n", "t.tsv:2: the morphemes `ev` do not spell"),
        (f"word\tlf\n{'a' * 201}\tc\n", "t.tsv:2: .*the limit is 200"),
        (f"word\tlf\na\t{'f(' * 30}c{')' * 30}\n", "t.tsv:2: .*the limit is 24"),
        (f"word\tlf\na\t{'f(' * 5000}\n", "t.tsv:2: .*nests more than 40 deep"),
    ],
)
def test_a_bad_table_is_refused_by_line(tmp_path, content, message):
    with pytest.raises(GramletError, match=message):
        read(tmp_path, content)


def test_a_hyphen_of_the_word_is_no_cut():
    [(_, _, morphemes)] = examples_of([("e-postalar", "plu(mail)", "e-posta-lar")]).cells()
    assert morphemes == "e-posta lar"


@given(st.text("fx(),\\. ", max_size=12))
def test_any_text_is_a_term_that_prints_back_or_an_error(text):
    try:
        term = parse_term(text)
    except GramletError:
        return
    assert parse_term(str(term)) == term


def test_reduction_captures_no_variable_and_no_constant():
    both = parse_term("\\p x. f(p(x), x)").applied_to(parse_term("\\x. g(x, y)"))
    assert str(both) == "\\x. f(g(x, y), x)"
    assert str(both.applied_to(Term("x"))) == "f(g(x, y), x)"
    assert str(parse_term("\\p. try(p)").applied_to(parse_term("\\x. sleep(x)"))) == "try(sleep)"
    lexicon = ccg.fit("word-grammar", [("a", "x"), ("ab", "x(x)")], learner="belief").lexicon
    assert set(lexicon) == {("a", "N", "x"), ("b", "N[x]\\N", "\\y. x(y)")}


@pytest.mark.parametrize(
    ("onset", "expected"),
    [
        (1, "pi-si-le-re türk-çe sa-at st"),
        (2, "pi-si-le-re tür-kçe sa-at st"),
        (0, "pis-il-er-e türkç-e sa-at st"),
    ],
)
def test_syllables(onset, expected):
    examples = examples_of([(word.replace("-", ""), "c") for word in expected.split()])
    cuts = allowed_cuts(examples, "syllables", SyllableRule("aeiü", onset))
    assert [
        "-".join(row.pieces(each)) for row, each in zip(examples.rows, cuts, strict=True)
    ] == expected.split()


def test_random_units_are_uniform_over_those_with_a_unit_for_each_constant():
    cuts = allowed_cuts(examples_of([("abcd", "f(g(c))")] * 2000), "random", None, seed=3)
    assert set(cuts) == {(0, 1, 2, 4), (0, 1, 3, 4), (0, 2, 3, 4), (0, 1, 2, 3, 4)}
    assert cuts.count((0, 1, 2, 3, 4)) == pytest.approx(500, abs=80)


def test_gold_needs_every_word_and_may_cut_finer_than_the_meaning():
    with pytest.raises(GramletError, match="examples:2: this word has no morphemes"):
        ccg.fit("word-grammar", [("a", "c", "a"), ("b", "d", "")], learner="gold")
    rows = [("gözlükler", "plu(glasses)", "göz-lük-ler"), ("evler", "plu(house)", "ev-ler")]
    assert ccg.fit("word-grammar", rows, learner="gold").segmentation == [
        ["gözlük", "ler"],
        ["ev", "ler"],
    ]


OURS = "Case=Loc|Number=Plur|Number[psor]=Plur|Person[psor]=1"
TREEBANK = f"""\
# text = ...
1	KAPILARIMIZDA	kapı	NOUN	_	{OURS}	0	root	_	_
2-3	İşteki	_	_	_	_	_	_	_	_
2	İşte	iş	NOUN	_	Case=Loc|Number=Sing|Person=3	1	nmod	_	_
3	ki	ki	ADP	_	_	2	case	_	_
3.1	ev	ev	NOUN	_	_	_	_	_	_
4	km	km	NOUN	_	Abbr=Yes|Case=Nom	1	nmod	_	_
5	Ali	Ali	PROPN	_	Case=Nom	1	nmod	_	_
6	ak saçlı	ak (saç)	NOUN	_	Case=Nom|Number=Sing	1	nmod	_	_
"""


def test_nouns_of_a_treebank(tmp_path):
    (path := tmp_path / "t.conllu").write_text(TREEBANK, encoding="utf-8")
    nouns = ccg.nouns(path)
    assert nouns.rows == [
        ("kapılarımızda", "loc(psor_1_plur(plur(kapı)))"),
        ("işte", "loc(iş)"),
        ("ak saçlı", "ak_saç"),
    ]
    assert (nouns.skipped, nouns.unused) == (1, {"Person": 1})
    fused = ccg.nouns(path, ["Person", "Number+Case"], drop=[], tags=["noun", "PROPN"])
    assert [lf for _, lf in fused.rows[:3]] == [
        "plur_loc(kapı)",
        "sing_loc(person_3(iş))",
        "nom(ali)",
    ]
    with pytest.raises(GramletError, match="the feature case; they have Case, Number"):
        ccg.nouns(path, ["case"])
    path.write_text(TREEBANK + "word\tlf\n", encoding="utf-8")
    with pytest.raises(GramletError, match=r"t\.conllu:10: this is not CoNLL-U"):
        ccg.nouns(path)


def test_the_sample_is_what_its_generator_writes_and_obeys_harmony():
    with redirect_stdout(io.StringIO()) as written:
        turkish_nouns.main()
    assert written.getvalue() == (files("gramlet.data") / "turkish-sample.tsv").read_text("utf-8")
    cases = [
        ("(I)mIz", "göz"),
        ("(I)mIz", "oda"),
        ("DAn", "kitap"),
        ("(y)lA", "ütü"),
        ("(s)I", "yol"),
    ]
    assert [turkish_nouns.suffix(*case) for case in cases] == ["ümüz", "mız", "tan", "yle", "u"]
