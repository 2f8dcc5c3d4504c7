"""Lines of text from a file or standard input, compressed or not."""

import bz2
import codecs
import gzip
import io
import lzma
import os
import re
import sys
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from itertools import chain
from pathlib import Path, PurePosixPath
from typing import Any

import webencodings

from gramlet.runtime.ir.errors import GramletError

Location = str | os.PathLike[str]  # a path, or "-" for standard input
Member = Path | zipfile.Path  # a file in a folder or in a zip archive

_CHUNK = 1 << 18


def name_of(location: Location | Member) -> str:
    if isinstance(location, zipfile.Path):
        return str(location)
    return "standard input" if location == "-" else os.fspath(location)


def members(path: Path) -> list[Member]:
    """The files under a folder or in a zip archive, in the order of their paths."""
    found: list[Member] = []
    if path.is_dir():
        found += sorted(each for each in path.rglob("*") if each.is_file())
    elif path.is_file() and zipfile.is_zipfile(path):
        with _damage_explained(name_of(path), "zip"):
            archive = zipfile.ZipFile(path)
        found += (zipfile.Path(archive, name) for name in _archived(archive))
    return [each for each in found if not each.name.startswith(".")]


def read_lines(location: Location | Member, encoding: str | None = None) -> Iterator[str]:
    """Each line without its end. A byte-order mark overrides `encoding` (default UTF-8)."""
    return chain.from_iterable(read_batches(location, encoding))


def read_batches(
    location: Location | Member,
    encoding: str | None = None,
    *,
    ends: bool = False,
    advice: str = "",
) -> Iterator[list[str]]:
    """The lines that have arrived so far, time after time, so that a pipe is answered promptly.

    With `ends`, each keeps the line end that it has in the file. `advice` is what to do about
    another encoding, where --encoding is not the way.
    """
    name = name_of(location)
    decoder = webencodings.IncrementalDecoder(_encoding(encoding or "utf-8"), errors="strict")
    newlines = io.IncrementalNewlineDecoder(None, translate=not ends)
    count = 0
    unfinished: list[str] = []
    for chunk in chain(_chunks(location), [b""]):
        try:
            text = newlines.decode(decoder.decode(chunk, final=not chunk), final=not chunk)
        except UnicodeError as error:
            raise _undecodable(name, count, error, advice) from None
        if "\0" in text:
            raise _binary(name, advice)
        *lines, rest = re.split(r"(?<=\n)|(?<=\r)(?!\n)", text) if ends else text.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished = []
            count += len(lines)
            yield lines
        unfinished.append(rest)
    if any(unfinished):
        yield ["".join(unfinished)]


def _chunks(location: Location | Member) -> Iterator[bytes]:
    name = name_of(location)
    with ExitStack() as files:
        stream: Any = sys.stdin.buffer
        if isinstance(location, zipfile.Path):
            files.enter_context(_damage_explained(name, "zip"))
            stream = files.enter_context(location.open("rb"))
        elif location != "-":
            stream = files.enter_context(open(location, "rb"))
        stream = stream if hasattr(stream, "peek") else io.BufferedReader(stream)
        for kind, (signature, unpack) in _COMPRESSIONS.items():
            if re.match(signature, stream.peek(10), re.DOTALL):
                files.enter_context(_damage_explained(name, kind))
                stream = files.enter_context(unpack(stream))
                break
        yield from iter(lambda: stream.read1(_CHUNK), b"")


def _only_member(stream: Any) -> Any:
    archive = zipfile.ZipFile(stream if stream.seekable() else io.BytesIO(stream.read()))
    names = _archived(archive)
    if {"[Content_Types].xml", "mimetype"} & set(names):
        raise GramletError("it is a spreadsheet or a document; save it as CSV or as text")
    if len(names) != 1:
        raise GramletError(f"it holds {len(names)} files; unpack it, and name one of them")
    return archive.open(names[0])


def _archived(archive: zipfile.ZipFile) -> list[str]:
    """The names of its files, but for the hidden ones that macOS adds."""
    paths = sorted(PurePosixPath(each.filename) for each in archive.filelist if not each.is_dir())
    return [str(path) for path in paths if not path.name.startswith(".")]


_COMPRESSIONS: dict[str, tuple[bytes, Any]] = {
    "gzip": (rb"\x1f\x8b", gzip.open),
    "bzip2": (rb"BZh\d(1AY&SY|\x17rE8P)", bz2.open),
    "xz": (rb"\xfd7zXZ", lzma.open),
    "zip": (rb"PK(\x03\x04|\x05\x06)", _only_member),
}


@contextmanager
def _damage_explained(name: str, kind: str) -> Iterator[None]:
    try:
        yield
    except (GramletError, RuntimeError) as error:  # the second for a password or a rare method
        raise GramletError(f"{name}: cannot read this {kind} file: {error}") from None
    except (EOFError, OSError, zlib.error, lzma.LZMAError, zipfile.BadZipFile) as error:
        raise GramletError(f"{name}: the {kind} file is damaged: {error}") from None


def _encoding(name: str) -> webencodings.Encoding:
    try:
        "a".encode(name)  # refuses codecs that are not for text
        return webencodings.Encoding(name, codecs.lookup(name))
    except (LookupError, UnicodeError):
        raise GramletError(
            f"--encoding {name} is unknown; examples are utf-16le, latin-1, cp1250 and gb18030"
        ) from None


def _binary(name: str, advice: str) -> GramletError:
    return GramletError(
        f"{name} is a binary file: not text, nor text in a gzip, bzip2, xz or zip file. "
        f"If it is UTF-16 without a byte-order mark, {advice or 'add --encoding utf-16le'}"
    )


def _undecodable(name: str, lines_before: int, error: UnicodeError, advice: str) -> GramletError:
    way_out = advice or "name the file's encoding with --encoding, for example --encoding cp1252"
    if not isinstance(error, UnicodeDecodeError):
        return GramletError(f"{name}: {error}; {way_out}")
    if error.encoding == "utf-8" and b"\0" in error.object:
        return _binary(name, advice)
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    return GramletError(f"{name}:{line}: this is not {error.encoding.upper()} text; {way_out}")
