import gzip
import os

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramlet import GramletError
from gramlet.runtime.files import results, text, tsv
from gramlet.runtime.files.atomic import replacing


@pytest.mark.parametrize("chunk", [1, 2, 5])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_lines_do_not_depend_on_how_bytes_arrive(tmp_path, monkeypatch, chunk, encoding):
    monkeypatch.setattr(text, "_CHUNK", chunk)
    (tmp_path / "f").write_bytes("ი\r\n\r\nb\u2028c\rd".encode(encoding))
    assert list(text.read_lines(tmp_path / "f")) == ["ი", "", "b\u2028c", "d"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"a\nb\ncaf\xe9\n", r"f:3: .*--encoding"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("ab".encode("utf-16-le"), "--encoding utf-16le"),
        (gzip.compress(b"abc\n" * 99)[:-9], "gzip file is damaged"),
    ],
)
def test_unreadable_bytes_are_explained(tmp_path, contents, message):
    (tmp_path / "f").write_bytes(contents)
    with pytest.raises(GramletError, match=message):
        list(text.read_lines(tmp_path / "f"))


@pytest.mark.parametrize("name", ["klingon", "hex"])
def test_an_unknown_encoding_is_refused(name):
    with pytest.raises(GramletError, match="unknown"):
        list(text.read_lines(__file__, name))


@given(st.lists(st.text("=+-@'\"a ", min_size=1), min_size=1))
def test_cells_are_no_formulas_and_read_back(tmp_path_factory, cells):
    path = tmp_path_factory.getbasetemp() / "cells.tsv"
    tsv.write_table(path, ["form", "count"], [(cell, -1) for cell in cells])
    assert not any(
        row.lstrip('"')[0] in "=+-@" for row in path.read_text().splitlines() if row[0] != '"'
    )
    assert list(tsv.read_table(path)) == [{"form": cell, "count": "-1"} for cell in cells]


def test_a_failed_write_leaves_the_old_file(tmp_path):
    (tmp_path / "f").write_text("old")
    with pytest.raises(ZeroDivisionError), replacing(tmp_path / "f") as stream:
        stream.write(f"new {1 / 0}")
    assert os.listdir(tmp_path) == ["f"]
    assert (tmp_path / "f").read_text() == "old"


def write_result(folder, word, **options):
    with results.new_result(folder, **options) as staging:
        (staging / "segmentation.txt").write_text(word)
        results.write_manifest(staging, "gramlet-test", 1, {})


def test_a_result_is_replaced_only_when_asked_and_spares_other_files(tmp_path):
    write_result(tmp_path / "a" / "out", "first")
    out = tmp_path / "a" / "out"
    (out / "notes.txt").write_text("mine")
    with pytest.raises(GramletError, match="--force"):
        write_result(out, "second")
    write_result(out, "third", overwrite=True)
    assert sorted(os.listdir(out)) == ["notes.txt", "run.json", "segmentation.txt"]
    assert (out / "segmentation.txt").read_text() == "third"


def test_a_foreign_folder_is_never_replaced(tmp_path):
    (tmp_path / "model").mkdir()
    with pytest.raises(GramletError, match="no result of Gramlet's"):
        write_result(tmp_path, "x", overwrite=True)


def test_a_folder_in_use_is_not_replaced(tmp_path):
    write_result(tmp_path, "first")
    with results.locked(tmp_path), pytest.raises(GramletError, match="another run"):
        write_result(tmp_path, "second", overwrite=True)
    assert (tmp_path / "segmentation.txt").read_text() == "first"
