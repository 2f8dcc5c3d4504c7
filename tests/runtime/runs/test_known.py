"""Known analyses in a run, and corrections to a stored one."""

import json
import os
import pickle
import shutil
from pathlib import Path

import pytest

import gramlet
from gramlet import GramletError
from gramlet.cli import main
from gramlet.data.generators.child_directed import sample

LINES = sample().splitlines()[:300]
SHORT = {"sweeps": 10, "chains": 2, "jobs": 1}
WORDS = ["walked", "talked", "", "walks", "talks", "walked"]
MORPHS = 'Word -> "<" Morph+ ">" | "#"\n@Morph -> any+\nsegment Morph\nedges "<" ">"'

# Each member has one way to cut: in every gap, in every second one, or in every fourth.
SIZES = """
committee size in [1, 2, 4]
Line -> Part<size>+
@Part<size> -> any{size}
segment Part<size>
"""


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def written(name, lines):
    Path(name).write_text("".join(f"{line}\n" for line in lines), encoding="utf-8")
    return name


def output(folder="out"):
    return Path(folder, "segmentation.txt").read_text(encoding="utf-8").splitlines()


def contents(folder="out"):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


@pytest.mark.parametrize(
    "known",
    [
        ["wa lked", "jum ped"],
        ["walked\twa lked", "jumped\tjum ped"],
        ["walked\twa @@lked", "jumped\tjum @@ped"],
        ["word,morphs", "walked,wa-lked", "jumped,jum-ped"],
        ["walked\twa:x lked:y, walk:x ed:y", "jumped\tjum:x ped:y"],
    ],
)
def test_known_lines_come_out_as_given_and_output_follows_the_input(known, capsys):
    corpus = written("words.txt", WORDS)
    options = ["--known", written("known.txt", known), "--sweeps", "4", "--samples", "samples.txt"]
    assert main(["run", written("morphs.ag", [MORPHS]), corpus, "-o", "out", *options]) == 0
    assert "Chosen by 2 known lines" in capsys.readouterr().out
    assert [line.replace(" ", "") for line in output()] == WORDS
    assert output()[0] == output()[5] == "wa lked"
    assert "j" not in Path("samples.txt").read_text()
    assert main(["segment", "out", written("new.txt", ["jumped", "walked"])]) == 0
    assert capsys.readouterr().out == "jum ped\nwa lked\n"


def test_the_chains_themselves_obey_and_learn_from_absent_lines():
    model = gramlet.fit(MORPHS, WORDS, known=["wa lked", "jum ped"], **SHORT)
    for checkpoint in model.run.checkpoints.values():
        cut = list(model.run.learner.corpus.text.cut_at(checkpoint.starts))
        assert (cut[0], cut[5], cut[6]) == ("wa lked", "wa lked", "jum ped")
    assert {"jum", "ped"} <= {entry.form for entry in model.lexicon("Morph")}
    assert len(list(model.trees())) == len(model.votes()) == len(WORDS)


@pytest.mark.parametrize("known", [["ts a ;eword t a ts ;eword"], ["tsa tats"]])
def test_tokens(known):
    corpus = ["ts a t a ts ;eword", "t a ;eword ts a ;eword"]
    model = gramlet.fit("unigram", corpus, known=known, **SHORT)
    assert model.segmentation[0] == ["tsa", "tats"]
    assert model.run.learner.added == 0


def test_scores_and_traces_leave_known_lines_out(capsys):
    corpus, known = ["a b", "ab ab", "a b", "ba ba"], written("known.txt", ["ab", "ab ab"])
    Path("pairs.ag").write_text("Line -> Word+\n@Word -> any{2}")
    arguments = ["pairs.ag", written("text.txt", corpus), "--known", known, "--sweeps", "4"]
    assert main(["run", *arguments, "-o", "out", "--test", written("test.txt", corpus[1:])]) == 0
    assert "known lines left out over 1 of 4 lines" in capsys.readouterr().out
    model = gramlet.load("out")
    assert model.record["known"] == {"analyses": 2, "unscored_lines": [1, 2, 3]}
    assert (model.scores["token"].f, model.scores["token"].lines) == (1, 1)
    assert model.test_scores["token"].lines == 1
    with pytest.warns(UserWarning, match="leave out 3 lines that out knew"):
        assert gramlet.evaluate("out", "text.txt").lines == 1
    assert {row["token_f"] for row in model.trace()} == {1}


def test_nothing_is_scored_if_all_is_known():
    model = gramlet.fit("unigram", LINES[:9], known=LINES[:9], **SHORT)
    assert model.scores is None
    assert model.segmentation == [line.split() for line in LINES[:9]]


def test_a_line_that_the_grammar_cannot_derive_is_named_and_kept():
    known = written("known.txt", ["ab cd", "d cba", "xy z"])
    with pytest.warns(UserWarning, match=r"2 of 3(?s:.*)txt:2: d cba\n  known.txt:3: xy z\n"):
        model = gramlet.fit(SIZES, ["abcd", "dcba"], "out", known=known, set={"size": 2}, **SHORT)
    assert output() == ["ab cd", "d cba"]
    assert model.record["underivable_known"] == ["known.txt:2", "known.txt:3"]
    assert gramlet.load("out").segment("xyz") == ["xy", "z"]


def test_of_two_analyses_of_a_line_the_later_holds():
    with pytest.warns(UserWarning, match="input:1 and the input:3 cut one line differently"):
        model = gramlet.fit(MORPHS, WORDS, known=["walk ed", "talk s", "wa lked"], **SHORT)
    assert model.segmentation[0] == ["wa", "lked"]


@pytest.mark.parametrize("size", [1, 4])
def test_a_few_known_lines_choose_the_member_that_most_would_outvote(size):
    def cut(text):
        return [text[start : start + size] for start in range(0, len(text), size)]

    known = [" ".join(cut(text)) for text in ("efghijkl", "lkjihgfe", "ffgghhii", "mnopmpno")]
    gramlet.fit(SIZES, ["abcddcba"] * 200, "out", known=known, sweeps=4, chains=3)
    model = pickle.loads(pickle.dumps(gramlet.load("out")))
    assert model.segmentation[0] == cut("abcddcba")
    assert model.segment("ccddaabb") == cut("ccddaabb")
    assert model.segmentations("ccddaabb", 1)[0].segments == cut("ccddaabb")
    assert (model.record["choice"]["threshold"] < 0.5) == (size == 1)


def test_known_lines_choose_the_level():
    grammar = "Line -> Phrase+\n@Phrase -> Word Word\n@Word -> any{2}"
    known = [f"{a}{b}{a}{a} {b}{b}{a}{b}" for a, b in ("ef", "gh", "ij", "kl", "mn", "op")]
    with pytest.warns(UserWarning, match="cannot derive"):
        model = gramlet.fit(grammar, ["abcddcba"], "out", known=known, **SHORT)
    assert "  cut at Phrase in place of Word" in model.summary()
    assert output() == ["abcd dcba"]
    assert gramlet.load("out").segment("ccddaabb") == ["ccdd", "aabb"]
    with pytest.warns(UserWarning, match="cannot derive"):
        model = gramlet.fit(grammar, ["abcddcba"], known=known, segment="Word", **SHORT)
    assert model.record["choice"]["members"][0]["segment"] == ["Word"]


def test_a_dictionary_of_whole_words_does_not_teach_that_nothing_is_cut():
    words = sorted({word for line in LINES for word in line.split()})
    with pytest.warns(UserWarning, match="cuts none"):
        taught = gramlet.fit("unigram", LINES, known=words, **SHORT)
    plain = gramlet.fit("unigram", LINES, **SHORT).cut_text.starts
    assert taught.scores["token"].f > taught.scores_of(plain)["token"].f


def test_a_threshold_that_is_given_holds():
    model = gramlet.fit(MORPHS, WORDS, known=["walk ed"], threshold=0, **SHORT)
    assert model.segmentation[:2] == [["walk", "ed"], list("talked")]


def test_a_correction_goes_on_from_the_chains_and_improves_other_lines():
    before = gramlet.fit("unigram", LINES, "out", **SHORT)
    starts, trace = before.cut_text.starts, before.trace()
    after = gramlet.resume("out", 22, known=LINES[:40], jobs=1)
    assert after.scores["token"].f > after.scores_of(starts)["token"].f + 0.1
    assert [row for row in after.trace() if row["sweep"] <= 10] == trace
    assert after.segment([line.replace(" ", "") for line in LINES[:40]]) == [
        line.split() for line in LINES[:40]
    ]


@pytest.mark.parametrize(("more", "samples"), [(4, 2 + 4), (30, 20)])
def test_a_short_correction_keeps_some_of_the_earlier_vote(more, samples):
    gramlet.fit(MORPHS, WORDS, "out", **SHORT)
    assert gramlet.resume("out", 10 + more, known=["jump s"]).kept_samples == 2 * samples


def test_corrections_add_up_and_may_bring_new_units():
    gramlet.fit(MORPHS, WORDS, "out", known=written("1.txt", ["wa lked", "jum ped"]), sweeps=4)
    gramlet.resume("out", 8, known=["é tés", "walk ed"])
    gramlet.resume("out", 12, known=["ø l", "t alks"])
    model = gramlet.load("out")
    found = model.segment(["jumped", "étés", "walked", "øl", "talks"])
    assert list(map(" ".join, found)) == ["jum ped", "é tés", "walk ed", "ø l", "t alks"]
    assert {"known", "known-2", "known-3"} <= model.record["inputs"].keys()
    before = contents()
    gramlet.resume("out", known=["ø l"])
    assert contents() == before


def test_a_run_with_known_lines_resumes_to_the_identical_result():
    def stop(sweep):
        if sweep.sweep == 7:
            raise StopIteration

    whole = gramlet.fit("colloc", LINES, known=LINES[:20], **SHORT)
    gramlet.fit("colloc", LINES, "out", known=LINES[:20], callback=stop, **SHORT)
    assert gramlet.resume("out").votes() == whole.votes()


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["--known", "absent.txt"], "absent.txt"),
        (["--known", "empty.txt"], "empty"),
        (["--known", "known.txt", "--sweeps", "10"], "already made 10"),
        (["--known", "out/segmentation.txt"], "gramlet doubts"),
    ],
)
def test_a_bad_correction_changes_nothing(arguments, message, capsys):
    gramlet.fit(MORPHS, WORDS, "out", **SHORT)
    written("empty.txt", []), written("known.txt", ["walk ed"])
    before = contents()
    assert main(["resume", "out", *arguments]) == 1
    assert message in capsys.readouterr().err
    assert contents() == before


@pytest.mark.parametrize("failing", [1, 5, 9])
def test_a_failure_while_the_folder_is_written_changes_nothing(failing, monkeypatch):
    def sync(_):
        if len(calls := synced) + 1 == failing:
            raise OSError("no space")
        calls.append(None)

    gramlet.fit(MORPHS, WORDS, "out", **SHORT)
    before, synced = contents(), []
    monkeypatch.setattr(os, "fsync", sync)
    with pytest.raises((OSError, GramletError)):
        gramlet.resume("out", known=["walk ed"])
    assert contents() == before


@pytest.mark.filterwarnings("ignore:.*may hold edits")
def test_a_model_of_version_1_takes_corrections():
    shutil.copytree(Path(__file__).parent / "version-1", "out")
    line = output()[0].replace(" ", "")
    known = [f"{line[:1]} {line[1:]}", "zq qz"]
    gramlet.resume("out", known=known)
    assert output()[0] == known[0]
    assert gramlet.load("out").segment("zqqz") == ["zq", "qz"]
    assert json.loads(Path("out/run.json").read_text())["format_version"] == 2


def test_only_the_doubts_that_were_seen_to_become_known(capsys):
    gramlet.fit("unigram", LINES, "out", **SHORT)
    assert main(["doubts", "out", "-n", "3"]) == 0
    *header, mended, confirmed, untouched = capsys.readouterr().out.splitlines()
    assert {line[6:] for line in (mended, confirmed, untouched)} <= {*output()}
    assert main(["resume", "out", "--known", written("list.txt", [*header, mended])]) == 1
    assert "no corrections" in capsys.readouterr().err

    mended = f"{mended[:6]}{' '.join(mended[6:].replace(' ', ''))}"
    Path("list.txt").write_text("\r\n".join([mended, confirmed[1:], untouched]), "utf-8-sig")
    assert main(["resume", "out", "--known", "list.txt", "--sweeps", "13"]) == 0
    assert "2 lines taken, and 1 left unknown" in capsys.readouterr().err
    assert {mended[6:], confirmed[6:]} <= {*output()}
    model = gramlet.load("out")
    assert len(model.run.known) == 2
    assert not {mended[6:], confirmed[6:]} & {line[6:] for line in model.doubts(300)}


def test_doubts_of_tokens_can_be_given_back():
    corpus = ["ts a t a , ts", "t a ts a", "a t s a"]
    model = gramlet.fit("unigram", corpus, "out", units="tokens", **SHORT)
    *header, first = model.doubts(1)
    text = first[6:].replace(" ", "")
    cut = f"{text[:-1]} {text[-1]}" if text.endswith("a") else "tsata, ts"
    assert cut.split() in gramlet.resume(model, known=[*header, cut]).segmentation
    with pytest.raises(GramletError, match="input:3: the corpus has no line 'ts-a'"):
        gramlet.resume(model, known=[*header, f"{first[:6]}ts-a"])
