"""check, compile, fmt and test."""

import io
import subprocess
import sys
from pathlib import Path

import pytest

import gramlet
from gramlet.cli import main


@pytest.fixture
def run(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("corpus.txt").write_text("ba na\n\npst\nta\n")

    def run(command):
        status = main(command.split())
        return status, *capsys.readouterr()

    return run


def test_check_goes_on_after_a_bad_grammar(run):
    Path("bad.ag").write_text("S -> T")
    status, out, err = run("check bad.ag missing.ag unigram")
    assert (status, out) == (1, "unigram: ok, 7 rules, 5 symbols, 1 adapted\n")
    assert "bad.ag:1:6" in err and "no grammar `missing.ag`" in err


def test_check_loads_nothing_heavy():
    script = (
        "from gramlet.cli import main; import sys; main(['check', 'colloc-syll', 'turkish-nouns'])"
    )
    script += "; sys.exit(len({'numpy', 'numba', 'hypothesis'} & set(sys.modules)))"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0


def test_check_against_a_corpus(run):
    status, out, err = run("check unigram-syll --corpus corpus.txt")
    assert status == 1 and "corpus.txt:3: pst" in err and "lines without a tree: 3\n" in out
    assert "Vowel (1 unit): a\n  Consonant (5 units): b n p s t\n" in out
    status, out, _ = run("check unigram-syll --corpus corpus.txt --set vowels=as")
    assert status == 0 and "derives all 3 lines" in out


def test_compiled_tables_load_and_run(run):
    assert run("compile colloc")[0] == run("compile colloc")[0] == 0
    assert gramlet.compile("colloc.npz") == gramlet.compile("colloc")
    assert run("run colloc.npz corpus.txt -o out --sweeps 2 --chains 1")[0] == 0
    assert "already compiled" in run("check colloc.npz --set a=1")[2]


def test_to_lt_and_back_and_a_run_on_py_cfgs_files(run):
    assert "--corpus" in run("compile unigram --emit lt")[2]
    assert run("compile unigram --corpus corpus.txt -o g.lt")[0] == 0
    assert "@Word    -> Phoneme+\n" in run("compile g.lt --emit ag")[1]
    Path("corpus.yld").write_text("b a n a\nt a\n")
    assert run("run g.lt corpus.yld -o out --sweeps 2 --chains 1")[0] == 0
    assert Path("out/segmentation.txt").read_text().replace(" ", "") == "bana\nta\n"


@pytest.mark.parametrize(
    "command", ["-o mine.ag --emit rules", "-o mine.ag --emit tables", "-o x.npz"]
)
def test_compile_overwrites_nothing_unasked(run, command):
    for name in ("mine.ag", "x.npz"):
        Path(name).write_text('S -> "a"+')
    assert run(f"compile mine.ag {command}")[0] == 1
    assert Path("mine.ag").read_text() == Path("x.npz").read_text() == 'S -> "a"+'


def test_fmt(run, monkeypatch):
    Path("g.ag").write_text('S->"a"')
    Path("g.ag").chmod(0o600)
    Path("broken.ag").write_text("S->")
    status, out, _ = run("fmt --check g.ag")
    assert (status, Path("g.ag").read_text()) == (1, 'S->"a"') and '+S -> "a"' in out
    assert run("fmt")[0] == 1 and Path("broken.ag").read_text() == "S->"
    assert (Path("g.ag").read_text(), Path("g.ag").stat().st_mode & 0o777) == ('S -> "a"\n', 0o600)
    assert run("fmt --check g.ag") == (0, "", "")
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"A->B")))
    assert run("fmt -") == (0, "A -> B\n", "")


def test_test_reports_examples_and_shrunk_counterexamples(run):
    text = 'S -> Word+ ("!" | "?" Word)?\nWord -> "a"+\nsegment Word\n'
    Path("g.ag").write_text(f'{text}test accepts "aa"\ntest rejects "a"')
    status, out, err = run("test g.ag")
    assert status == 1 and "g.ag: 2 passed, 2 failed" in out
    assert 'counterexample: "a!"' in out
    assert 'the grammar accepts "a"' in err and "g.ag:5:1" in err
    assert not Path(".hypothesis").exists()


def test_test_finds_a_tree_without_its_edges(run):
    Path("g.ag").write_text('S -> "^" any+ "$"?\nedges "^" "$"\nS -> "x"')
    status, out, _ = run("test g.ag")
    assert status == 1 and "FAIL  each generated string parses" in out
