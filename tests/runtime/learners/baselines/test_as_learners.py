"""The baselines do all that other learners do."""

import pickle
import subprocess
import sys
from pathlib import Path

import pytest

import gramlet
from gramlet.cli import main
from gramlet.runtime.data.catalogue import locate

NAMES = ["tp", "dibs", "puddle", "random"]
LINES = locate("child-directed").read_text().splitlines()[:120]
RAW = [line.replace(" ", "") for line in LINES]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("\n".join([*LINES[:50], "", *LINES[50:100]]))
    Path("test.txt").write_text("\n".join(LINES[100:]))


@pytest.mark.parametrize("name", NAMES)
def test_every_command_takes_a_baseline(name, capsys):
    assert main(["run", name, "text.txt", "-o", "out", "--test", "test.txt", "--folds", "2"]) == 0
    assert "mean over 2 folds" in capsys.readouterr().out
    model = gramlet.load("out")
    assert [line.replace(" ", "") for line in model.cut_text] == [*RAW[:50], "", *RAW[50:100]]
    assert gramlet.evaluate("out", "text.txt").scores == model.scores
    assert main(["segment", "out", "test.txt"]) == 0
    printed = capsys.readouterr().out.splitlines()
    assert gramlet.evaluate(printed, "test.txt").scores == model.test_scores
    assert pickle.loads(pickle.dumps(model)).segment(RAW[100:]) == [x.split() for x in printed]
    Path("out/segmentation.txt").unlink()
    assert gramlet.resume("out").test_scores == model.test_scores
    assert Path("out/segmentation.txt").read_text().splitlines() == list(model.cut_text)
    first_half = gramlet.fit(name, LINES[:50], test=[""] * 51 + LINES[50:100]).test_scores["token"]
    assert model.record["folds"]["held_out_token"]["folds"][1] == first_half.as_json()


def test_a_report():
    gramlet.fit("dibs", "text.txt", "out", hold_out=10)
    page = gramlet.report("out").read_text()
    assert all(words in page for words in ("dibs on text.txt", "Variant: phrasal", "test token F"))


def test_a_plan_gives_each_its_own_options():
    plan = {"grammar": [*NAMES, "unigram"], "corpus": "text.txt", "hold_out": 20, "sweeps": 2}
    plan |= {"chains": 1, "measure": "backward"}
    rows = gramlet.experiment(plan, "out", jobs=1).rows()
    assert [row["status"] for row in rows] == ["finished"] * 5
    alone = gramlet.fit("tp", "text.txt", hold_out=20, measure="backward")
    assert rows[0]["test_token_f"] == alone.test_scores["token"].f


def test_an_option_that_a_run_lacks_does_not_repeat_it():
    plan = {"grammar": ["tp", "random"], "corpus": "text.txt", "measure": ["forward", "mutual"]}
    runs = gramlet.experiment(plan, "out", jobs=1).runs
    assert runs[0].folder != runs[1].folder != runs[2].folder == runs[3].folder


def test_the_shipped_plan_sets_corpora_against_grammars_and_baselines(capsys):
    changes = ["--with", "hold-out=5", "--with", "sweeps=2", "--with", "chains=1"]
    changes += ["--with", "grammar=[tp, unigram]", "--corpus", "text.txt", "--corpus", "test.txt"]
    assert main(["experiment", "held-out", "-o", "out", "-j", "1", *changes]) == 0
    rows = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["corpus", "tp", "unigram"] in rows
    [row] = [row for row in rows if row[:1] == ["text.txt"]]
    assert row[1] == f"{gramlet.fit('tp', 'text.txt', hold_out=5).test_scores['token'].f:.3f}"


def test_a_plans_grammars_may_be_replaced_by_baselines():
    plan = {"grammar": "unigram", "corpus": "text.txt", "sweeps": 2}
    assert gramlet.experiment(plan, "out", changes={"grammar": "tp"}).finished
    with pytest.raises(gramlet.GramletError, match="`chains` does not apply to any run"):
        gramlet.experiment(plan, "out", changes={"grammar": "tp", "chains": 2})


@pytest.mark.parametrize("name", NAMES)
def test_blank_lines_and_unseen_units_pass_through(name):
    model = gramlet.fit(name, ["a"])
    assert (model.segmentation, model.segment(""), model.segment([])) == ([["a"]], [], [])
    assert list(map("".join, model.segment(["", "xyz", "a"]))) == ["", "xyz", "a"]
    assert model.segmentations(["", "x"]) == [[], [(["x"], 1.0)]]


def test_a_file_of_that_name_is_a_grammar():
    Path("tp").write_text("S -> Word+\n@Word -> any+\n")
    assert gramlet.fit("tp", "text.txt", sweeps=2, chains=1).record["learner"] == "adaptor"


def test_dibs_takes_corrections_and_lists_of_words():
    plain = gramlet.fit("dibs", "text.txt", "out")
    taught = gramlet.resume("out", known=LINES[:40])
    assert taught.segmentation[:40] == [line.split() for line in LINES[:40]]
    assert taught.scores["token"].f > plain.scores["token"].f
    assert taught.segmentation == gramlet.fit("dibs", "text.txt", known=LINES[:40]).segmentation
    with pytest.warns(UserWarning, match="cuts none"):
        listed = gramlet.fit("dibs", "text.txt", known=" ".join(LINES[100:]).split())
    assert listed.run.learner.variant == "lexical"


def test_dibs_is_cut_at_any_threshold():
    model = gramlet.fit("dibs", LINES)
    assert (
        model.segment(RAW, threshold=0.2) == gramlet.fit("dibs", LINES, threshold=0.2).segmentation
    )
    assert model.segment(RAW, threshold=0.2) != model.segmentation


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("tp", {"sweeps": 3}, "--sweeps does not apply to the tp baseline"),
        ("tp", {"set": {"a": 1}}, "--set does not apply"),
        ("unigram", {"window": 3}, "--window does not apply"),
        ("dibs", {"variant": "gold"}, "needs --known"),
        ("dibs", {"variant": "lexical"}, "from --known"),
        ("random", {"cut_rate": 2}, "from 0 to 1"),
    ],
)
def test_options_that_would_do_nothing_are_refused(name, options, message):
    with pytest.raises(gramlet.GramletError, match=message):
        gramlet.fit(name, "text.txt", **options)


def test_counting_needs_no_compiler():
    script = "import gramlet, sys; gramlet.fit('tp', 'text.txt'); sys.exit('numba' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script]).returncode == 0
