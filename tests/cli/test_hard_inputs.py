"""Small inputs that strain the range of numbers, or memory, through the command line alone."""

import tracemalloc
from pathlib import Path

import pytest

from gramlet.cli import main

QUICK = "--sweeps 2 --chains 1 --jobs 1"


@pytest.fixture
def shell(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)

    def shell(command, **files):
        for name, contents in files.items():
            Path(name).write_text(contents)
        status, (out, err) = main(command.split()), capsys.readouterr()
        assert status == 0, err
        return out

    return shell


def megabytes(shell, command, **files):
    tracemalloc.start()
    try:
        shell(command, **files)
        return tracemalloc.get_traced_memory()[1] >> 20
    finally:
        tracemalloc.stop()


@pytest.mark.parametrize("length", [180, 260])
def test_no_sample_beats_the_best_tree_of_a_long_line(shell, length):
    Path("g.ag").write_text('S -> Word+\nWord -> "[" "-"+ "]" | any\n')
    line = f"abcdefghijklmnopqrstuvwxyz[{'-' * length}]ab"
    best, drawn = (shell(f"parse g.ag line {how}", line=line) for how in ("", "--sample"))
    assert float(best.split()[0]) >= float(drawn.split()[0])


def test_the_longest_line_is_learned_in_little_memory(shell):
    shell(f"run words short -o short-run {QUICK}", short="lukatit\n")  # compiles the kernels
    line = ("lukatitsizdatadogjes" * 250) + "\n"
    assert megabytes(shell, f"run words line -o o {QUICK}", line=line) < 1000
    assert Path("o/segmentation.txt").read_text().replace(" ", "") == line


def test_a_word_with_countless_readings_is_parsed_in_little_memory(shell):
    rows = [f"{'o' * n}\t{name}(s)\n" for n in range(2, 7) for name in "bcd"]
    shell(f"run word-grammar table -o o {QUICK}", table="".join(["word\tlf\no\ts\n", *rows]))
    shell("parse o ooo")
    assert megabytes(shell, f"parse o {'o' * 200} --count 2") < 200
