"""Runs of committees, and of grammars that leave their classes to the corpus."""

import pickle
from concurrent.futures import ThreadPoolExecutor

import pytest

import gramlet
from gramlet.cli import main

# Each member has one way to cut, so the vote is known: every gap, every second gap, or none.
SIZES = """
committee size in [1, 2, 4]
threshold 0.6
Line -> Part<size>+
@Part<size> -> any{size}
segment Part<size>
"""
LINES = ["abcd", "dcba", "abcdabcd"]


def test_every_member_votes_equally_at_the_grammars_threshold(tmp_path):
    model = gramlet.fit(SIZES, LINES, sweeps=4, output=tmp_path / "run")
    assert (model.options.chains, model.options.threshold) == (6, 0.6)
    assert model.votes()[0] == pytest.approx([1 / 3, 2 / 3, 1 / 3])
    assert model.segmentation[0] == ["ab", "cd"]
    assert [chain["member"] for chain in model.record["chains"][:4]] == [
        f"size={size}" for size in (1, 2, 4, 1)
    ]
    loaded = pickle.loads(pickle.dumps(gramlet.load(tmp_path / "run")))
    assert loaded.run.learner.peers() == [[1, 4], [2, 5], [3, 6]]
    assert loaded.segment("ccdd") == ["cc", "dd"]
    assert loaded.segment("ccdd", threshold=0.2) == ["c", "c", "d", "d"]


def test_a_few_chains_on_new_text_speak_for_all_members(tmp_path, capsys):
    gramlet.fit(SIZES, LINES, sweeps=4, output=tmp_path / "run")
    (tmp_path / "new.txt").write_text("ccdd\n")
    options = ["--chains", "3", "--probabilities"]
    assert main(["segment", str(tmp_path / "run"), str(tmp_path / "new.txt"), *options]) == 0
    assert capsys.readouterr().out == "cc dd\t0.333 0.667 0.333\n"


def test_options_override_the_grammar():
    assert gramlet.fit(SIZES, LINES, sweeps=4, threshold=0).segmentation[0] == list("abcd")
    assert gramlet.fit(SIZES, LINES, sweeps=4, set={"size": 4}).segmentation[0] == ["abcd"]
    assert gramlet.fit(SIZES, LINES, sweeps=4, segment="Part*").segmentation[0] == ["ab", "cd"]
    with pytest.raises(gramlet.GramletError, match="size=2 does not say where to cut"):
        gramlet.fit(SIZES, LINES, sweeps=4, segment="Part1")
    with pytest.warns(UserWarning, match="not all will vote"):
        assert gramlet.fit(SIZES, LINES, sweeps=4, chains=1).segmentation[0] == list("abcd")


def test_a_resumed_committee_on_workers_equals_an_unbroken_one(tmp_path):
    grammar = "committee n in 2..3\nLine -> Word+\n@Word -> any{1,n}"
    schedule = {"burn_in": 2, "thin": 1}
    gramlet.fit(grammar, LINES, sweeps=4, output=tmp_path / "run", **schedule)
    with ThreadPoolExecutor(1) as workers:
        resumed = gramlet.resume(tmp_path / "run", sweeps=8, executor=workers)
    whole = gramlet.fit(grammar, LINES, sweeps=8, **schedule)
    assert (resumed.votes(), resumed.trace()) == (whole.votes(), whole.trace())


def test_found_vowels_are_printed_and_kept_for_new_text(tmp_path, capsys):
    (tmp_path / "c.txt").write_text("мама дома\nда\n", "utf-8")
    run = ["run", "unigram-syll", str(tmp_path / "c.txt"), "--sweeps", "2", "--chains", "1"]
    assert main([*run, "-o", str(tmp_path / "run")]) == 0
    assert "Vowels found in the corpus: а о" in capsys.readouterr().err
    model = gramlet.load(tmp_path / "run")
    assert model.record["found"]["corpus.vowels"] == ["а", "о"]
    assert "(Vowel о)" in str(model.parse("дом"))
    with pytest.warns(UserWarning, match="--set vowels: nothing in the corpus matches `a`"):
        gramlet.fit("unigram-syll", ["да"], sweeps=2, chains=1, set={"vowels": "аa"})


def test_a_unit_that_was_never_seen_falls_in_its_named_class():
    grammar = """
    Line   -> (Number | Letter | Other)+
    Number -> any of unicode.digits
    Letter -> any of script.Han, ipa.vowels
    Other  -> any except Number, Letter
    segment Number, Letter, Other
    refuse script.Greek "not this one"
    """
    tree = gramlet.fit(grammar, ["语言。"], sweeps=2, chains=1).parse("７学ø!")
    assert [child.symbol for child in tree.children] == ["Number", "Letter", "Letter", "Other"]
    assert tree.units() == list("７学ø!")
    with pytest.raises(gramlet.GramletError, match="not this one"):
        gramlet.fit(grammar, ["γάτα"], sweeps=2)


def test_part_of_a_committee_votes_by_majority_and_all_of_it_makes_few_sweeps():
    with pytest.warns(UserWarning, match="3 members and 2 chains"):
        model = gramlet.fit(SIZES, LINES, chains=2)
    assert (model.options.threshold, model.options.sweeps) == (0.5, 200)
