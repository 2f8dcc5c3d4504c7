import bz2
import gzip
import io
import lzma
import os
import zipfile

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


@pytest.mark.parametrize("chunk", [1, 2, 99])
def test_lines_can_keep_their_ends(tmp_path, monkeypatch, chunk):
    monkeypatch.setattr(text, "_CHUNK", chunk)
    (tmp_path / "f").write_bytes(b"a\r\n\r\nb\rc\nd")
    batches = text.read_batches(tmp_path / "f", ends=True)
    assert [line for batch in batches for line in batch] == ["a\r\n", "\r\n", "b\r", "c\n", "d"]


def zipped(*names, contents=b"a\nb\n"):
    with zipfile.ZipFile(stream := io.BytesIO(), "w") as archive:
        for name in names:
            archive.writestr(name, contents)
    return stream.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        lambda x: zipped("a/b", "__MACOSX/._b", contents=x),
    ],
)
def test_compressed_files_are_read(tmp_path, pack):
    (tmp_path / "f").write_bytes(pack("şu\r\nBZh9\n".encode("utf-16")))
    assert list(text.read_lines(tmp_path / "f")) == ["şu", "BZh9"]


@pytest.mark.parametrize(
    ("contents", "message"),
    [
        (b"a\nb\ncaf\xe9\n", r"f:3: .*--encoding"),
        (b"\x89PNG\r\n\x1a\n\0\0", "binary"),
        ("ab".encode("utf-16-le"), "--encoding utf-16le"),
        (gzip.compress(b"abc\n" * 99, mtime=0)[:-9], "gzip file is damaged"),
        (bz2.compress(b"abc\n" * 99)[:-9], "bzip2 file is damaged"),
        (lzma.compress(b"abc\n" * 99)[:30], "xz file is damaged"),
        (zipped("a")[:40], "zip file is damaged"),
        (zipped("a", "b"), "holds 2 files"),
        (zipped("[Content_Types].xml", "xl/workbook.xml"), "save it as CSV"),
    ],
    # Archives hold the time of day, and parallel workers must agree on the names of the cases.
    ids=lambda value: value if isinstance(value, str) else "bytes",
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


def write_result(folder, text, overwrite=False):
    results.check_vacant(folder, overwrite=overwrite)
    with results.locked_if_result(folder), results.staged(folder) as staging:
        (staging / "segmentation.txt").write_text(text)
        results.write_manifest(staging, "gramlet-test", 1, {})


def test_a_result_is_replaced_only_when_asked_and_spares_other_files(tmp_path):
    write_result(tmp_path / "a" / "out", "first")
    out = tmp_path / "a" / "out"
    (out / "notes.txt").write_text("mine")
    with pytest.raises(GramletError, match="--force"):
        write_result(out, "second")
    write_result(out, "third", overwrite=True)
    assert {*os.listdir(out)} - {".lock"} == {"notes.txt", "run.json", "segmentation.txt"}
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
