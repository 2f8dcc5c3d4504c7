"""Committees, conditions and thresholds."""

import io

import numpy as np
import pytest

import gramlet
from gramlet.api.grammars import compilation
from gramlet.cli import main
from gramlet.runtime.ir.storage import grammar_from_arrays, save_grammar

SHAPES = """
committee shape in [plain, light]
threshold 0.6
refuse script.Han, script.Hangul "try another"
if shape in [plain] { Sentence -> Word+ }
if shape in [light] {
    Sentence -> Light? Word+
    segment Light
    test accepts "1ab"
}
@Word  -> (any of unicode.letters)+
@Light -> any of unicode.digits
segment Word
test accepts "ab"
"""


def test_members_differ_in_rules_and_segments_and_draw_no_warning():
    compiled = compilation(SHAPES)
    plain, light = compiled.grammar.committee
    assert (plain.label, plain.segments) == ("shape=plain", ("Word",))
    assert (light.label, light.segments) == ("shape=light", ("Light", "Word"))
    assert compiled.grammar.threshold == 0.6
    assert not compiled.warnings
    assert {test.text: test.seats for test in compiled.examples} == {"ab": (0, 1), "1ab": (1,)}


def test_set_or_an_importer_picks_one_member(tmp_path):
    (tmp_path / "shapes.ag").write_text(SHAPES)
    (tmp_path / "mine.ag").write_text('import "shapes.ag"\nparam shape = "light"\nstart Sentence')
    light = gramlet.compile(SHAPES).committee[1]
    for picked in (
        gramlet.compile(SHAPES, set={"shape": "light"}),
        gramlet.compile(tmp_path / "mine.ag"),
    ):
        assert (picked.committee, picked.rules) == ((), light.rules)
    with pytest.raises(gramlet.GramletError, match="its members are plain, light"):
        gramlet.compile(SHAPES, set={"shape": "heavy"})


def test_other_params_follow_the_member():
    grammar = gramlet.compile('committee n in 1..2\nparam m = n + 1\nS -> "a"{m}')
    assert [len(member.rules[0].children) for member in grammar.committee] == [2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("committee a in 1..2\ncommittee b in 1..2", "a second committee"),
        ("committee a in []", "needs a range or a list"),
        ("committee a in 1..2\nif a in [2] { units tokens }", "differ in their `units`"),
    ],
)
def test_what_cannot_vote_together_is_refused(text, message):
    with pytest.raises(gramlet.GramletError, match=message):
        gramlet.compile(f"{text}\nS -> any")


def test_the_new_words_are_still_free_as_names():
    text = (
        "param corpus = [\nif\n]\nif -> threshold committee\nthreshold -> corpus\ncommittee -> any"
    )
    assert gramlet.compile(text).symbols() == ["if", "threshold", "committee"]


def test_a_committee_is_stored_whole():
    grammar, file = gramlet.compile(SHAPES), io.BytesIO()
    save_grammar(grammar, file)
    file.seek(0)
    assert grammar_from_arrays(np.load(file), "it") == grammar


def test_the_tools_see_every_member(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "g.ag").write_text(SHAPES + 'test rejects "2b"\n')
    (tmp_path / "c.txt").write_text("ab ba\n")
    assert main(["test", "g.ag", "--count", "5"]) == 1
    assert 'the member shape=light accepts "2b"' in capsys.readouterr().err
    assert main(["check", "g.ag", "--corpus", "c.txt"]) == 0
    assert "shape=light derives all 1 line" in capsys.readouterr().out
    assert main(["compile", "g.ag", "--emit", "lt", "--corpus", "c.txt"]) == 1
    assert "--set shape=plain" in capsys.readouterr().err


@pytest.mark.parametrize("output", ["g.ag", "c.txt"])
def test_compile_never_overwrites_its_input(output, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts = {"g.ag": SHAPES, "c.txt": "ab\n"}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    options = ["--emit", "rules", "--corpus", "c.txt", "--force"]
    assert main(["compile", "g.ag", "-o", f"./{output}", *options]) == 1
    assert (tmp_path / output).read_text() == texts[output]


@pytest.mark.parametrize(("text", "status"), [("ab 语言学", 1), ("abc 语言", 0)])
def test_a_corpus_that_is_mostly_of_a_refused_class_gets_the_reason(text, status, tmp_path, capsys):
    (tmp_path / "c.txt").write_text(text, "utf-8")
    assert main(["check", SHAPES, "--corpus", str(tmp_path / "c.txt")]) == status
    assert ("try another" in capsys.readouterr().err) == bool(status)
