import gc
import itertools
import math
from collections import Counter

import pytest

import gramlet
from gramlet import GramletError

WORDS = ["the", "dog", "cat", "sees", "big", "run", "şu"]
LINES = [" ".join(words) for words in itertools.permutations(WORDS, 3)] + WORDS * 5


@pytest.fixture(scope="module")
def model():
    return gramlet.fit("unigram", iter(LINES), sweeps=60, chains=2, concentration=1, discount=0)


def contents(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def test_it_learns_the_words_and_finds_them_in_new_text(model):
    assert model.scores["token"].f == 1
    assert {entry.form for entry in model.lexicon("Word")} == set(WORDS)
    assert model.segment("thebigbigdogseesşu") == ["the", "big", "big", "dog", "sees", "şu"]
    assert model.segment(["catrun\n", ""]) == [["cat", "run"], []]


def test_unseen_units_are_parsed_and_change_nothing_else(model):
    before, alone = contents(model.path), model.log_probability("thedog")
    assert model.segment("the他们dog") == ["the", "他们", "dog"]
    assert model.parse("the他们dog").units() == list("the他们dog")
    both = model.log_probability(["xyz", "thedog", "x"])
    assert both[1:] == [alone, model.log_probability("q")] and both[0] > -math.inf
    assert contents(model.path) == before


def test_an_unseen_unit_joins_the_class_that_names_it():
    grammar = 'S -> Word+\n@Word -> C V\nV -> any of "aeo"\nC -> any except V'
    model = gramlet.fit(grammar, ["bade", "deba"], sweeps=4, chains=1)
    assert model.segment("bozo") == ["bo", "zo"]
    with pytest.warns(UserWarning, match="2 lines could not be parsed"):
        assert model.segment(["obzo", "ba" * 2501]) == [["obzo"], ["ba" * 2501]]


def test_probabilities_agree_with_the_trees(tmp_path):
    gramlet.fit("unigram", ["ab", "abab", "ba"], tmp_path, sweeps=5, chains=2)
    model = gramlet.load(tmp_path, chains=1)
    parses = model.parses("aba", 99)
    total = sum(math.exp(logarithm) for _, logarithm in parses)
    assert len(parses) == 4 and math.log(total) == pytest.approx(model.log_probability("aba"))
    cut = [
        sum(math.exp(p) for tree, p in parses if any(s[:2] == ("Word", gap) for s in tree.spans()))
        for gap in (1, 2)
    ]
    # Four standard errors of a share among 4,000 samples.
    assert model.boundaries("aba", samples=4000) == pytest.approx(
        [c / total for c in cut], abs=0.032
    )
    assert {parse.tree for parse in model.parses("aba", 20, sample=True)} <= {t for t, _ in parses}


def test_running_text_keeps_case_spacing_and_punctuation(model):
    text = "  Thedog,\t“BIGCAT”\n42 s\u0327urun... (the)"
    assert model.segment_words(text) == "  The+dog,\t“BIG+CAT”\n42 s\u0327u+run... (the)"


def test_generation_draws_what_was_learned(model):
    lines = model.generate(200, seed=1)
    words = Counter(word for line in lines for word in line.split())
    assert sum(words[word] for word in WORDS) > 0.95 * words.total()
    assert lines == model.generate(200, seed=1) != model.generate(200, seed=2)


def test_a_saved_model_is_the_same_model(model, tmp_path):
    model.save(tmp_path / "saved")
    loaded = gramlet.load(tmp_path / "saved")
    assert (loaded.segmentation, loaded.lexicon()) == (model.segmentation, model.lexicon())
    assert loaded.log_probability("dogcat") == model.log_probability("dogcat")
    with pytest.raises(GramletError, match="already holds a result"):
        model.save(tmp_path / "saved")
    gramlet.resume(tmp_path / "saved", 61)
    with pytest.raises(GramletError, match="another run has changed"):
        loaded.save(tmp_path / "stale")


def test_a_temporary_folder_lasts_as_long_as_any_model_in_it():
    model = gramlet.resume(gramlet.fit("unigram", ["abab"], sweeps=2), 4)
    gc.collect()
    folder = model.path
    assert len(model.trace()) == 4 * 4
    del model
    gc.collect()
    assert not folder.exists()


def test_morphs_finds_affixes_better_than_cutting_everywhere_or_nowhere():
    model = gramlet.fit("morphs", "english-words", sweeps=40)
    words = ["".join(morphs) for morphs in model.segmentation]
    trivial = [gramlet.evaluate(cut, "english-words")["bpr"].f for cut in (words, map(list, words))]
    assert model.scores["bpr"].f > max(trivial) + 0.3
    assert {"ed", "ing", "ly"} <= {entry.form for entry in model.lexicon("Suffix")}


def test_a_grammar_parses_and_generates_before_learning():
    grammar = gramlet.compile('S -> V "b" [3] | "b"\nV -> any of "ae"')
    [(tree, logarithm)] = gramlet.parse(grammar, "ab")
    assert (str(tree), math.exp(logarithm)) == ("(S (V a) b)", pytest.approx(3 / 8))
    assert gramlet.parse(grammar, "bb") == []
    assert set(gramlet.generate(grammar, 50)) == {"ab", "eb", "b"}


def test_grammars_and_trees_draw_themselves(model):
    assert "<svg" in model.parse("thedog")._repr_svg_()
    assert "Word" in model.grammar._repr_html_()


@pytest.mark.parametrize("corpus", [[b"ab"], [["a", "b"]], ["a\nb"], [], "no-such-file"])
def test_a_corpus_of_the_wrong_kind_is_explained(corpus):
    with pytest.raises(GramletError):
        gramlet.fit("unigram", corpus)


@pytest.mark.parametrize("threshold", [None, 0.1, 0.9])
def test_the_training_text_comes_back_as_the_run_cut_it(threshold):
    options = {"sweeps": 10, "chains": 2, "prefix": 300, "threshold": threshold}
    model = gramlet.fit("prefix-stem-suffix", "english-words", **options)
    assert model.segment(map("".join, model.segmentation)) == model.segmentation


def test_new_text_is_cut_by_the_vote_and_the_threshold():
    model = gramlet.fit("colloc", LINES[:40], sweeps=2, chains=4, threshold=0.2)
    text = "dogseesthebigcatrun"
    shares = model.boundaries(text)

    def cuts(**options):
        return list(itertools.accumulate(map(len, model.segment(text, **options))))[:-1]

    assert cuts() == [gap for gap, share in enumerate(shares, 1) if share > 0.2]
    assert cuts(threshold=0.6) == [gap for gap, share in enumerate(shares, 1) if share > 0.6]
    assert cuts() != cuts(threshold=0.6)


def test_the_lexicon_keeps_apart_what_differs_in_marks_or_tokens():
    whole = "S -> Word\n@Word -> Unit+\nUnit -> any"
    tokens = gramlet.fit(whole, ["a bc", "ab c", "ab c"], units="tokens", sweeps=2)
    assert [entry[1:] for entry in tokens.lexicon()] == [("ab c", 2), ("a bc", 1)]
    marked = gramlet.fit(f'{whole} | "*"\nmarks "*"', ["a*b", "ab*", "ab*"], sweeps=2)
    assert [entry[1:] for entry in marked.lexicon()] == [("ab*", 2), ("a*b", 1)]


def test_any_learner_is_cross_validated():
    folds = gramlet.fit("unigram", LINES, sweeps=30, chains=1, folds=3).record["folds"]
    scores = [fold["f"] for fold in folds["held_out_token"]["folds"]]
    assert len(scores) == 3 and folds["held_out_token"]["mean"]["f"] == pytest.approx(
        sum(scores) / 3
    )
    assert min(scores) > 0.5
