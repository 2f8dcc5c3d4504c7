"""run, resume, segment, parse, generate, eval and data, as a user types them."""

import json
import shlex
import subprocess
import sys
import unicodedata
from hashlib import sha256
from pathlib import Path

import pytest
from nltk import Tree

from gramlet.cli import main
from gramlet.data.generators.child_directed import sample

TEXT = "".join(sample().splitlines(keepends=True)[:300]) + "\n=sum (it)\n"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("study")
    (folder / "text.txt").write_text(TEXT)
    options = ["-o", str(folder / "out"), "--sweeps", "30", "--chains", "2", "-q"]
    assert main(["run", "colloc", str(folder / "text.txt"), *options]) == 0
    return folder


@pytest.fixture
def gramlet(folder, monkeypatch, capsys):
    monkeypatch.chdir(folder)

    def run(command, status=0):
        assert main(shlex.split(command)) == status
        return capsys.readouterr()

    return run


def test_the_output_folder(gramlet):
    lines = Path("out/segmentation.txt").read_text()
    assert lines.replace(" ", "") == TEXT.replace(" ", "")
    assert Path("out/lexicon.tsv").read_text().startswith("symbol\tform\tcount\n")
    assert "\t=" not in Path("out/lexicon.tsv").read_text()
    run = json.loads(Path("out/run.json").read_text())
    assert run["inputs"]["corpus"]["sha256"] == sha256(TEXT.encode()).hexdigest()
    assert [chain["sweeps"] for chain in run["chains"]] == [30, 30]
    scores = json.loads(gramlet("eval out/segmentation.txt text.txt --json").out)
    assert {name: scores[name] for name in run["scores"]} == run["scores"]
    assert f"{run['scores']['token']['f']:.3f}" in gramlet("eval out text.txt").out


def test_run_reports_and_never_overwrites_unasked(gramlet):
    out, err = gramlet("run unigram text.txt -o again --sweeps 4")
    assert "Most frequent" in out and "token" in out and "acceptance" in err
    assert "--force" in gramlet("run unigram text.txt -o again", 1).err
    assert "no grammar" in gramlet("run unigrm text.txt -o again --force", 1).err
    assert "run needs" in gramlet("run unigram text.txt -o again --force --samples text.txt", 1).err
    assert "6/6" in gramlet("resume again --sweeps 6").err
    gramlet("run colloc text.txt -o again --sweeps 2 --force")
    assert "Colloc" in Path("again/lexicon.tsv").read_text()


def test_grammar_and_corpus_as_windows_saves_them_give_the_same_run(gramlet):
    files = {
        "g.ag": 'S -> Word+\n\n@Word -> L+ | "café"\nL -> any\n',
        "c.txt": "café au lait\nun café\n",
    }
    for name, text in files.items():
        Path(f"clean-{name}").write_text(text, encoding="utf-8")
        saved = unicodedata.normalize("NFD", text).replace("\n", "\r\n").replace(" ", "\t ")
        Path(f"saved-{name}").write_bytes(saved.strip().encode("utf-16"))
    for way in ("clean", "saved"):
        gramlet(f"run {way}-g.ag {way}-c.txt -o {way} --sweeps 6")
    for name in ("segmentation.txt", "lexicon.tsv", "trace.tsv"):
        assert Path("saved", name).read_bytes() == Path("clean", name).read_bytes()


def test_segment_goes_line_for_line_and_counts_what_it_cannot_parse(gramlet):
    Path("new.txt").write_text(f"whatsthat\n\nz他\n{'a' * 5001}\n")
    out, err = gramlet("segment out new.txt")
    assert out.replace(" ", "") == Path("new.txt").read_text()
    assert "1 of 3 lines could not be parsed" in err and "new.txt:4" in err
    out, err = gramlet("segment out new.txt --probabilities --log-probability --separator -")
    rows = [line.split("\t") for line in out.splitlines()]
    assert len(rows[0][1].split()) == 8 and float(rows[0][2]) < 0 and rows[3][2] == "-inf"
    assert "bits a unit" in err


def test_segment_answers_a_pipe_line_by_line(folder):
    command = [sys.executable, "-m", "gramlet", "segment", str(folder / "out"), "-"]
    with subprocess.Popen(
        command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True
    ) as pipe:
        for line in ("lookatit\n", "yes\n"):
            pipe.stdin.write(line)
            pipe.stdin.flush()
            assert pipe.stdout.readline().replace(" ", "") == line
        pipe.stdin.close()
    assert pipe.returncode == 0


def test_a_model_reads_new_text_as_it_read_its_corpus(gramlet):
    Path("tagged.txt").write_text("dh ax ;esyll ;eword d ao g ;esyll iy ;esyll ;eword\n" * 3)
    Path("bare.txt").write_text("dhax daog iy\n")
    gramlet("run unigram tagged.txt -o tagged --format wordseg --units syllables --sweeps 4")
    for name in ("tagged.txt", "bare.txt"):
        out, err = gramlet(f"segment tagged {name}")
        assert out.replace(" ", "").startswith("dhaxdaogiy\n") and not err
    assert json.loads(gramlet("eval tagged tagged.txt --json").out)["lines"] == 3
    assert "--each-word" in gramlet("segment tagged bare.txt --each-word", 1).err


def test_parse_writes_brackets_for_nltk_or_json(gramlet):
    rows = [row.split("\t") for row in gramlet("parse out 'look(it)' -n 3").out.split("\n")[:3]]
    assert [float(p) for p, _ in rows] == sorted((float(p) for p, _ in rows), reverse=True)
    assert "".join(Tree.fromstring(rows[0][1]).leaves()) == "look-LRB-it-RRB-"
    found = json.loads(gramlet("parse out 'look(it)' -n 3 --json").out)
    assert found["trees"][0]["log_probability"] == pytest.approx(float(rows[0][0]))
    assert found["trees"][0]["log_probability"] <= 0 and found["units"] == list("look(it)")
    trees = gramlet("parse out --training --py-cfg --adapted-only").out.splitlines()
    assert trees.pop() == "" and trees[0].startswith("(Colloc ")  # as py-cfg's -C writes a sample
    assert len(trees) == TEXT.count("\n") and trees[-2] == "" and "\\(" in trees[-1]


def test_parse_before_learning(gramlet):
    assert gramlet("parse unigram a --bare").out == "(Sentence (Word (Phoneme a)))\n"
    assert "needs Vowel" in gramlet("parse unigram-syll brr", 1).err
    assert "no such file" in gramlet("parse unigram missing.txt", 1).err


@pytest.mark.parametrize("subject", ["out", "prefix-stem-suffix", "topical", "colloc-stress"])
def test_what_is_generated_can_be_parsed(gramlet, subject):
    Path("drawn.txt").write_text(gramlet(f"generate {subject} -n 7 --longest 40").out)
    out, err = gramlet(f"parse {subject} drawn.txt --sample")
    assert len(out.splitlines()) == 7 and not err


def test_corpus_statistics(gramlet):
    found = json.loads(gramlet("data stats text.txt --json").out)
    assert (found["utterances"], found["words"]) == (301, len(TEXT.split()))
    assert gramlet("data text text.txt").out == TEXT


def test_the_shared_commands_take_ccg(gramlet):
    rows = ["word\tmorphemes\tlf", "oda\toda\toda", "odaya\toda-ya\tdat(oda)"]
    Path("nouns.tsv").write_text("\n".join(rows))
    gramlet("run turkish-nouns nouns.tsv -o nouns --learner gold")
    gramlet("run turkish-nouns nouns.tsv -o sampled --units morphemes --sweeps 4")
    gramlet("resume sampled --sweeps 6")
    assert "dat(oda)" in gramlet("parse nouns odaya").out
    assert gramlet("generate nouns --lf dat(oda)").out.startswith("odaya\t")
    Path("word.txt").write_text("odaya\n")
    assert gramlet("segment nouns word.txt").out == "oda ya\n"
    assert "1.000" in gramlet("eval nouns nouns/lexicon.tsv").out
    assert (
        "--learner does not apply"
        in gramlet("run unigram text.txt -o none --learner belief", 1).err
    )
    assert "--lf" in gramlet("generate unigram --lf a", 1).err
