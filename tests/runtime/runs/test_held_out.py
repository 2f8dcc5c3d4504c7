import json
import shutil
from pathlib import Path

import pytest

import gramlet
from gramlet.cli import main
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.files.tsv import read_table

LINES = locate("child-directed").read_text().splitlines()[:90]
TRAINING, TEST = LINES[:60], LINES[60:]
QUICK = {"sweeps": 4, "chains": 1}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name, lines in {"all": LINES, "training": TRAINING, "test": TEST}.items():
        Path(f"{name}.txt").write_text("\n".join(lines))


def by_hand(model):
    return gramlet.evaluate(model.segment([line.replace(" ", "") for line in TEST]), TEST).scores


def test_the_test_is_scored_as_new_text_and_teaches_nothing():
    plain = gramlet.fit("unigram", TRAINING, **QUICK)
    for corpus, given in [(TRAINING, {"test": TEST}), (LINES, {"hold_out": len(TEST)})]:
        model = gramlet.fit("unigram", corpus, **QUICK, **given)
        assert model.segmentation == plain.segmentation
        assert model.scores == plain.scores
        assert model.test_scores == by_hand(plain)
    assert plain.test_scores is None


def test_resume_scores_the_test_again_without_its_file(capsys):
    Path("raw.txt").write_text("\n".join(TRAINING).replace(" ", ""))
    main(
        [
            "run",
            "unigram",
            "raw.txt",
            "-o",
            "out",
            "--test",
            "test.txt",
            "--sweeps",
            "2",
            "--chains",
            "1",
        ]
    )
    assert "Scores of the test over 30 lines" in capsys.readouterr().out
    before = gramlet.load("out").test_scores
    Path("test.txt").unlink()
    model = gramlet.resume("out", 8)
    assert before != model.test_scores == by_hand(model)
    stored = json.loads(Path("out/run.json").read_text())["scores"]
    assert list(stored) == ["test"]
    assert stored["test"]["token"]["f"] == model.test_scores["token"].f


def test_a_lexicon_is_tested_on_a_table():
    header, *rows = locate("turkish-sample").read_text().splitlines()[:61]
    Path("table.tsv").write_text("\n".join([header, *rows[:40]]))
    Path("rest.tsv").write_text("\n".join([header, *rows[40:]]))
    Path("whole.tsv").write_text("\n".join([header, *rows]))
    gramlet.fit("turkish-nouns", "table.tsv", "out", learner="gold", test="rest.tsv")
    model = gramlet.load("out")
    parted = gramlet.fit("turkish-nouns", "whole.tsv", learner="gold", hold_out=20)
    assert model.test_scores == parted.test_scores
    assert 0 < model.test_scores["recognition"].recall < 1
    assert model.scores == parted.scores


@pytest.mark.parametrize(
    ("grammar", "options"),
    [
        ("words", {"sweeps": 2}),
        ("turkish-nouns", {"sweeps": 2, "chains": 1}),
        ("turkish-nouns", {"learner": "belief"}),
        ("turkish-nouns", {"learner": "gold"}),
    ],
)
def test_the_last_fold_is_the_end_of_the_corpus_held_out(grammar, options):
    corpus = "training.txt"
    if grammar == "turkish-nouns":
        table = locate("turkish-sample").read_text().splitlines()[:61]
        Path(corpus := "table.tsv").write_text("\n".join(table))
    folds = gramlet.fit(grammar, corpus, folds=2, **options).record["folds"]
    tested = gramlet.fit(grammar, corpus, hold_out=30, **options).test_scores
    lasts = {name.removeprefix("held_out_"): each["folds"][1] for name, each in folds.items()}
    assert {name: gramlet.Score(**score) for name, score in lasts.items()} == tested


def test_a_plan_gives_a_learning_curve_of_held_out_text():
    plan = {"grammar": "unigram", "corpus": "training.txt", "test": "test.txt", **QUICK}
    found = gramlet.experiment(plan | {"prefix": [20, "all"], "table": {"columns": "prefix"}}, "e")
    rows = list(read_table(Path("e/results.tsv")))
    for row, size in zip(rows, (20, 60), strict=True):
        model = gramlet.fit("unigram", TRAINING[:size], **QUICK)
        assert float(row["test_token_f"]) == by_hand(model)["token"].f
    assert "Test token F, by prefix" in found.text()


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"test": "test.txt", "hold_out": 3}, "choose one"),
        ({"hold_out": 60}, "60 utterances, too few to hold out 60"),
        ({"test": "absent.txt"}, "absent.txt"),
    ],
)
def test_a_bad_test_is_refused_before_the_run(options, message):
    with pytest.raises(gramlet.GramletError, match=message):
        gramlet.fit("unigram", "training.txt", "out", **options)
    assert not Path("out").exists()


def test_a_test_that_is_the_corpus_is_pointed_out():
    shutil.copy("training.txt", "copy.txt")
    with pytest.warns(UserWarning, match="not held out"):
        gramlet.fit("unigram", "training.txt", test="copy.txt", **QUICK)
