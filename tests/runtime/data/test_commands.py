"""Reading, writing and scoring as users meet them."""

import json
import unicodedata
from itertools import product
from pathlib import Path

import pandas as pd
import pytest

import gramlet
from gramlet.cli import main

QUICK = "--sweeps 12 --chains 1 --jobs 1"
WORDS = [(stem, end) for stem in ("şep+", "taru", "k+mé", "wani") for end in ("ka", "lér", "n+")]
PARTIAL = (
    "word\tlf\tmorphemes\nkuş\tbird\tkuş\nkuşu\tacc(bird)\tkuş-u\nat\thorse\t\natı\tacc(horse)\n"
)


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def shell(command, **files):
        for name, contents in files.items():
            Path(name).write_bytes(contents.encode())
        status, (out, err) = main(command.split()), capsys.readouterr()
        assert status == 0, err
        return out, err

    return shell


@pytest.fixture(scope="module")
def morphs():
    table = [f"{stem}{end}\t{stem}-{end}" for stem, end in WORDS]
    return gramlet.fit("morphs", table, sweeps=30, chains=1, jobs=1)


def test_a_table_gives_words_and_gold(morphs):
    assert list(map("".join, morphs.segmentation)) == list(map("".join, WORDS))
    assert morphs.scores["bpr"].lines == len(WORDS)


def test_each_word_changes_nothing_but_for_its_separators(shell, morphs):
    words = list(map("".join, WORDS))
    text = unicodedata.normalize("NFD", f"{', '.join(words)}.\r\n\r\n1 + 1 ({words[0]})")
    out, _ = shell(f"segment {morphs.path} text --each-word", text=text)
    assert out.replace("|", "") == text
    first = unicodedata.normalize("NFC", out).split(".")[0]
    assert first == ", ".join(map("|".join, morphs.segmentation)) != ", ".join(words)
    with pytest.warns(UserWarning, match="also marks cuts"):
        morphs.segment_words(words[0], "+")


def test_a_model_takes_a_column_of_a_data_frame(morphs):
    frame = pd.DataFrame({"a": ["taruka", None, "wanika"], "b": ["x", "y", "z"]})
    with pytest.raises(gramlet.GramletError, match="--column"):
        morphs.segment(frame)
    assert morphs.segment(frame, column="a") == morphs.segment(["taruka", "", "wanika"])
    assert morphs.segment(frame["a"]) == morphs.segment(frame.rename(columns={"a": "word"}))


def test_morphs_are_learned_from_the_words_of_running_text(shell):
    text = "Some birds were singing.\nThe birds sang!\n"
    assert "--word-types" in shell(f"run morphs text -o o --lowercase {QUICK}", text=text)[1]
    learned = Path("o/segmentation.txt").read_text().replace(" ", "").split()
    assert learned == ["some", "birds", "were", "singing", "the", "sang"]
    assert "--each-word" in shell("segment o text")[1]


@pytest.mark.parametrize("options", ["--units tokens", "--units syllables --vowels ah,ao,iy"])
def test_output_in_the_corpus_s_format_is_a_corpus(shell, options):
    lines = product(["dh ah", "d ao g", "s iy"], repeat=3)
    text, options = "".join(" | ".join(x) + "\n" for x in lines), f"--boundary | {options}"
    Path("each.ag").write_text("Line -> Word+\n@Word -> any\n")
    shell(f"run each.ag text -o o {options} --keep-format {QUICK}", text=text)
    cut, written = (Path("o", name).read_text() for name in ("segmentation.txt", "formatted.txt"))
    assert written.replace(" |", "") == text.replace(" |", "") != written
    assert shell(f"data text o/formatted.txt {options}")[0] == cut
    again, _ = shell("segment o text --keep-format")
    assert shell(f"data text again {options}", again=again)[0] == shell("segment o text")[0]
    scores = json.loads(shell("eval o text --json")[0])
    assert scores["token"] == gramlet.load("o").scores["token"].as_json()


def test_partial_gold_is_scored_and_disclosed(shell):
    out, _ = shell(f"run word-grammar table -o o --keep-format {QUICK}", table=PARTIAL)
    assert "over 2 of 4 lines" in out
    assert "over 2 of 4 lines" in shell("eval o table")[0]
    out, err = shell("eval o/lexicon.tsv table --json")
    assert "2 of 4 rows" in err
    assert json.loads(out)["lexicon"]["predicted"] == json.loads(out)["lexicon"]["gold"] == 2
    assert json.loads(shell("eval o o/formatted.txt --json")[0])["lexicon"]["f"] == 1


def test_what_is_not_a_number_is_null_in_json(shell):
    def strict(text):
        return json.loads(text, parse_constant=pytest.fail)

    found = strict(shell("eval a a --json --intervals --against a", a="cat\ndog\n")[0])
    assert found["boundary"] == {"precision": None, "recall": None, "f": None, "lines": 2}
    assert found["intervals"]["boundary"]["f"] == {"low": None, "high": None}
    assert found["token"]["f"] == 1
    assert "nan" not in shell("eval a a --intervals --against a")[0]
    shell(f"run unigram a --gold a -o o {QUICK}")
    assert strict(Path("o/run.json").read_text())["scores"]["boundary"]["recall"] is None
    assert strict(shell("data stats b --json", b="a b\n")[0])["mattr"] is None


def test_a_ccg_table_takes_columns_and_spelling(shell):
    table = "Form,Sense,Cut\nIşık!,light,Işık!\nIşığı,acc(light),Işığ-ı\nAt,horse,At\n"
    columns = "--column form --column lf=sense --column gold=cut"
    shell(
        f"run word-grammar t -o o --learner gold --lowercase --drop-punctuation {columns}", t=table
    )
    model = gramlet.load("o")
    assert model.segmentation == [["ışık"], ["ışığ", "ı"], ["at"]]
    assert model.segment("ATI.") == ["at", "ı"]


def test_morfessors_output_is_scored_as_it_is(tmp_path):
    (found := tmp_path / "found.txt").write_text("# Output\n3 jump + s\n1 red\n12 wal + ked\n")
    (gold := tmp_path / "gold.tsv").write_text("walked\twalk ed\njumps\tjump s\n")
    assert gramlet.evaluate(found, gold)["boundary"].f == 0.5
    assert gramlet.evaluate(["jump s", "red", "walk ed"], found)["boundary"].f == 0.5
