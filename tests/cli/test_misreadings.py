"""Files that are easily misread, through the command line alone."""

import bz2
import json
import lzma
from pathlib import Path

import pytest

from gramlet.cli import main

CHAT = "@UTF8\n@Begin\n@Participants:\tMOT Mother\n*MOT:\t{}\n@End\n"
LIST = "--format wordlist"


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def shell(command, files):
        for name, contents in files.items():
            Path(name).write_bytes(contents.encode() if isinstance(contents, str) else contents)
        return main(command.split()), *capsys.readouterr()

    return shell


@pytest.mark.parametrize(
    ("arguments", "contents", "expected"),
    [
        ("a.yld", "s i\n6 d O g I z 6 p E t\n", "si|6dOgIz6pEt"),
        ("a --format plain", "1 a b c d e 2 g h i\n", "1 a b c d e 2 g h i"),
        (f"a {LIST}", "9 sang\n4 2001\n3 2,500\n1 sung\n", "sang|2001|2,500|sung"),
        (f"a {LIST}", "1 sang 90\n2 sung 80\n", "sang|sung"),
        (f"a {LIST}", "sang 90,210\nsung 8,001\n", "sang|sung"),
        (f"a {LIST}", "pos\tword\tcount\nV\tsang\t3\n", "sang"),
        (f"a {LIST}", "sang\tNA\nsung\t2\nsings\t1\n", "sang|sung|sings"),
        (f"a {LIST}", "# by hand\n3 sang\n# more\n2 sung\n", "sang|sung"),
        *(("a", f"sings\tsing{x}s\nsinger\tsing{x}er\n", "sing s|sing er") for x in "-+/|·"),
        ("a.jsonl", '{"id": 1, "text": "a dog"}\n', "a dog"),
        ("a --format morphs", "eu:ssa\teu\\::eu ssa:+INE\n", "eu: ssa"),
        ("a --format morphs", "No , sang\tNo , s @@ang\n", "No , s ang"),
        ("a.cha", CHAT.format("ağaç."), "ağaç"),
        ("a.cha", CHAT.format("⌈2 °a ↫b-b↫ball° ⌉2 ."), "a ball"),
        ("a --ignore \u0300", "òkè\n", "oke"),
        ("a.bz2", bz2.compress(b"a dog\n"), "a dog"),
        ("a.xz", lzma.compress(b"a dog\n"), "a dog"),
    ],
    ids=range(21),
)
def test_the_text_that_is_read(shell, arguments, contents, expected):
    status, out, err = shell(f"data text {arguments}", {arguments.split()[0]: contents})
    assert (status, "|".join(filter(None, out.splitlines()))) == (0, expected), err


@pytest.mark.parametrize(
    "contents", ["sang\tVERB\nsong\tNOUN\n", "talk_001 a dog\ntalk_002 is it a dog\n"]
)
def test_a_table_is_not_taken_for_text(shell, contents):
    status, _, err = shell("data text a", {"a": contents})
    assert status == 1 and "--column" in err


@pytest.mark.parametrize("sign", ["-", " + ", "·"])
def test_a_sign_that_only_the_gold_has_is_a_cut(shell, sign):
    files = {"cut": "sing s\nsinger\n", "gold": f"sing{sign}s\nsing{sign}er\n"}
    _, out, _ = shell("eval cut gold --json", files)
    assert [json.loads(out)["boundary"][each] for each in ("precision", "recall")] == [1, 0.5]
    assert f"--boundary='{sign.strip()}'" in shell("eval gold cut", {})[2]


def test_a_guess_counts_by_its_best_alternative_and_is_named_if_it_misspells(shell):
    files = {"guess": "sings\tsin gs, sing s\nsang\tsan\n", "gold": "sings\tsing s\nsang\tsang\n"}
    _, out, err = shell("eval guess gold --json", files)
    assert json.loads(out)["bpr"]["f"] == 1
    assert "guess:2" in err


def test_a_lexicon_may_have_decimal_commas(shell):
    lexicon = "form;category;lf;weight\nev;N;house;0,25\nat;N;horse;1,5E-05\n"
    _, out, _ = shell("eval a.csv a.csv --json", {"a.csv": lexicon})
    assert json.loads(out)["lexicon"]["f"] == 1
