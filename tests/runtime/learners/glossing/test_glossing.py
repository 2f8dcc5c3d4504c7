"""A made-up language with vowel harmony, where -n is a case or a tense as the word before says."""

import json
import pickle
import random
import shutil

import pytest

import gramlet
from gramlet.cli import main

STEMS = {"kot": "cat", "bel": "dog", "dum": "house", "sir": "bird", "talo": "fish", "gemi": "ship"}


def inflected(stem, *affixes):
    vowel = "a" if set(stem) & set("aou") else "e"
    forms = {"PL": ("lVr", "-"), "DAT": ("kV", "-"), "also": ("dV", "=")}
    forms |= dict.fromkeys(["GEN", "PST"], ("n", "-"))
    morphs = stem + "".join(forms[each][1] + forms[each][0] for each in affixes)
    word = morphs.replace("V", vowel).replace("-", "").replace("=", "")
    return word, morphs.replace("V", "A"), STEMS[stem] + "".join(forms[a][1] + a for a in affixes)


def sentence(generator):
    stem, other = generator.sample(sorted(STEMS), 2)
    affixes = [each for each in ("PL", "DAT", "also") if generator.random() < 0.5]
    if stem == "bel" and len(affixes) > 1:
        affixes = []  # these are for the tests
    helper, ending = generator.choice([(("pa", "pa", "of"), "GEN"), (("zu", "zu", "did"), "PST")])
    tiers = zip(inflected(stem, *affixes), helper, inflected(other, ending), strict=True)
    text, morphs, gloss = map(" ".join, tiers)
    return f"\\t {text.capitalize()}.\n\\m {morphs}\n\\g {gloss}\n"


GENERATOR = random.Random(0)
BLOCKS = [sentence(GENERATOR) for _ in range(120)] + [
    "\\t Nosra hepsi u\n\\m nos-ra hepsi u-∅\n\\g 1PL-ABL all(of.them) 3SG-NOM\n",
    "\\t wakot , kotum\n\\m wa-kot , kot-um\n\\g NEG-cat , cat-1SG.POSS\n",
]
WITH_MORPHS = "\n".join(BLOCKS)
WITHOUT = "\n".join(line for line in WITH_MORPHS.split("\n") if not line.startswith("\\m"))


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    return gramlet.fit("glosses", [WITHOUT], tmp_path_factory.mktemp("glosses"), jobs=1)


@pytest.fixture(scope="module")
def underlying():
    return gramlet.fit("glosses", [WITH_MORPHS], jobs=1)


def tiers(model, text):
    [glossed] = model.gloss(text)
    return glossed.morphs, glossed.gloss


def run(capsys, *arguments):
    status = main(list(map(str, arguments)))
    return status, *capsys.readouterr()


def test_new_words_of_known_morphs(model):
    assert tiers(model, "Bellerkede, wadum !") == (
        "Bel-ler-ke=de wa-dum !",
        "dog-PL-DAT=also NEG-house !",
    )
    assert [word.seen for word in model.gloss("bellerke bel")[0].words] == [False, True]


def test_an_unknown_stem(model):
    assert tiers(model, "pirpiklerke") == ("pirpik-ler-ke", "?-PL-DAT")


def test_odd_glosses_and_zero_morphs_come_back(model):
    assert tiers(model, "hepsi u kotum") == (
        "hepsi u-∅ kot-um",
        "all(of.them) 3SG-NOM cat-1SG.POSS",
    )


def test_any_stem_may_follow_another_once_a_compound_was_seen():
    model = gramlet.fit("glosses", [WITHOUT, "\\t kotdum sirgemi\n\\g cat-house bird-ship"], jobs=1)
    assert tiers(model, "beltalolar") == ("bel-talo-lar", "dog-fish-PL")


def test_neighbours_decide(model):
    assert tiers(model, "Kot pa talon.")[1] == "cat of fish-GEN"
    assert tiers(model, "Kot zu talon.")[1] == "cat did fish-PST"


def test_the_translation_decides():
    pairs = [(f"ba{a}{b}", f"{a}{b}{b}x", f"{b}{a}{a}y") for a in "klmn" for b in "aeiou"]
    blocks = [f"\\t {w}\n\\g {g}\n\\l A {g}.\n" for _ in "123" for w, *both in pairs for g in both]
    model = gramlet.fit("glosses", blocks, jobs=1)
    for gloss in pairs[3][1:]:
        assert tiers(model, f"\\t {pairs[3][0]}\n\\l The {gloss}!")[1] == gloss


def test_readings_have_probabilities(model):
    readings = model.gloss("talon", 99)[0].words[0].readings
    shares = [each.probability for each in readings]
    assert {each.gloss for each in readings[:2]} == {"fish-GEN", "fish-PST"}
    assert shares == sorted(shares, reverse=True)
    assert sum(shares) == pytest.approx(1)


def test_underlying_forms_are_learned_and_read(underlying, model):
    assert tiers(underlying, "bellerke u") == ("bel-lAr-kA u-∅", "dog-PL-DAT 3SG-NOM")
    given = "\\t bellerke\n\\m bel-lAr=kA"
    assert tiers(underlying, given) == tiers(model, given) == ("bel-lAr=kA", "dog-PL=DAT")
    assert tiers(underlying, "\\t kot , bel\n\\m kot bel") == ("kot bel", "cat dog")
    assert tiers(underlying, "\\t kotlarxo\n\\m kot-lAr-xo")[1] == "cat-PL-?"


def test_other_tiers_come_through_and_old_glosses_count_for_nothing(model, tmp_path, capsys):
    written = "\\id x\n\n\\ref 1\n\\tx  Kotlar,  “bel”\n\\ge one two\n\\ps n n\n\\ft Cats.\n"
    (tmp_path / "text").write_text(written)
    expected = written.replace("\\ge one two", "\\mb Kot-lar bel\n\\ge cat-PL dog")
    assert run(capsys, "gloss", model.path, tmp_path / "text") == (0, expected, "")
    assert str(gramlet.gloss(model.path, str(tmp_path / "text"))) == expected


def test_alternatives_as_lines_and_as_json(model, tmp_path, capsys):
    (tmp_path / "text").write_text("zu talon\n")
    out = run(capsys, "gloss", model.path, tmp_path / "text", "-n", 2)[1]
    assert out.startswith(
        "\\t zu talon\n\\m zu talo-n\n\\g did fish-PST\n\\alt 2 talon talo-n fish"
    )
    found = json.loads(run(capsys, "gloss", model.path, tmp_path / "text", "--json")[1])
    assert found["words"][1]["readings"][0]["gloss"] == "fish-PST"


def test_a_sentence_that_does_not_line_up_is_passed_over():
    with pytest.warns(UserWarning, match=r"the text:4: \\t has 2 words and \\g has 1; the sent"):
        model = gramlet.fit("glosses", ["\\t kot\n\\g cat\n\n\\t bel bel\n\\g dog"], jobs=1)
    assert tiers(model, "kot bel")[1] == "cat ?"


def test_punctuation_is_left_out_if_the_training_text_leaves_it_out():
    model = gramlet.fit("glosses", ["\\t kot , bel .\n\\g cat dog"], jobs=1)
    assert tiers(model, "bel ! kot .") == ("bel kot", "dog cat")


@pytest.mark.parametrize(
    ("text", "message"),
    [("kot bel", "not interlinear text"), ("\\t kot\n\\gn cat", "--marker gloss=gn")],
)
def test_text_without_glosses_is_refused(text, message):
    with pytest.raises(gramlet.GramletError, match=message):
        gramlet.fit("glosses", [text])


def test_scores_are_by_position_as_in_the_shared_task(model):
    gold = [
        "\\t kot bellerke dum\n\\m kot bel-ler-ke dum\n\\g cat dog-PL-DAT house",
        "\\t u\n\\g a",
    ]
    ours = ["\\t kot bellerke dum\n\\m kot bel-lerke dum\n\\g cat dog-PL house", "\\t u\n\\g a"]
    found = gramlet.evaluate_glosses(ours, gold, model=model).as_json()
    assert found["word"] == {
        "accuracy": 3 / 4,
        "count": 4,
        "average_accuracy": pytest.approx((2 / 3 + 1) / 2),
        "seen": {"accuracy": 1.0, "count": 3},
        "new": {"accuracy": 0.0, "count": 1},
    }
    assert found["morpheme"]["accuracy"] == 4 / 6  # `house` is shifted, and so is wrong
    assert (found["morphs"]["precision"], found["morphs"]["recall"]) == (3 / 4, 3 / 5)


def test_eval_takes_a_model_or_its_output(model, tmp_path, capsys):
    gold, ours = tmp_path / "gold", tmp_path / "ours"
    gold.write_text("\\t bellerke kot\n\\g dog-PL-DAT lion\n")
    ours.write_text(run(capsys, "gloss", model.path, gold)[1])
    direct = run(capsys, "eval", model.path, gold)
    assert direct == run(capsys, "eval", ours, gold, "--model", model.path)
    assert "new words 1 1.000 1.000" in " ".join(direct[1].split())
    ours.write_text("\\t other\n\\g x\n")
    assert "are not the same text" in run(capsys, "eval", ours, gold)[2]


def test_an_edited_lexicon_is_obeyed(model, tmp_path):
    lexicon = shutil.copytree(model.path, tmp_path / "copy") / "lexicon.tsv"
    lexicon.write_text(
        lexicon.read_text().replace("\tcat\t", "\tlion\t") + "pirpik\tW\towl\t0.01\n"
    )
    edited = gramlet.load(tmp_path / "copy")
    assert tiers(edited, "kotlar pirpikler")[1] == "lion-PL owl-PL"


def test_a_loaded_or_pickled_model_glosses_alike(model):
    text = "Kot zu talon.\nbeller pa xyzn"
    for other in gramlet.load(model.path), pickle.loads(pickle.dumps(model)):
        assert str(other.gloss(text, 3)) == str(model.gloss(text, 3))


@pytest.mark.parametrize("word", ["bellerkede", "wakotn", "talolarn", "wagemikeda"])
def test_the_search_finds_what_the_chart_finds(model, word):
    searched = {
        each.analysis
        for each in model.glosser.readings(word, "").candidates
        if each.stem == "known" and all(each.analysis.forms)
    }
    charted = {
        (tuple(each.morphs), tuple(str(item.sign.term.head) for item in each.items))
        for each in model.parse(word)
        if "?" not in each.lf and len(each.morphs) == len(each.items)
    }
    assert searched == charted != set()


def test_parse_generate_and_segment(model):
    assert model.generate("-DAT(-PL(dog))")[0].form == "bellerke"
    assert model.parse("pirpiklerke")[0].lf == "-DAT(-PL(?))"
    assert model.segment("Pirpiklerke") == ["Pirpik", "ler", "ke"]


def test_the_report_shows_held_out_sentences_as_text(tmp_path):
    test = ["\\t <b>bellerke zu talon\n\\g dog-PL-DAT did fish-PST\n\\l <script>"]
    model = gramlet.fit("glosses", [WITHOUT], tmp_path / "run", test=test, jobs=1)
    assert model.test_scores["seen_word_accuracy"].f == 1
    gramlet.report(model)
    page = (tmp_path / "run/report.html").read_text()
    assert "Glossed sentences" in page
    assert "&lt;b&gt;bellerke" in page
    assert "‘&lt;script&gt;’" in page


def test_other_models_say_that_they_cannot_gloss():
    model = gramlet.fit("word-grammar", [("kot", "cat")], learner="belief")
    with pytest.raises(gramlet.GramletError, match="has no glosses"):
        model.gloss("kot")
