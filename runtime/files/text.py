"""Lines of text from a file, a gzip file or standard input."""

import codecs
import gzip
import io
import os
import sys
import zlib
from collections.abc import Iterator
from contextlib import nullcontext
from itertools import chain
from typing import Any

import webencodings

from gramlet.runtime.ir.errors import GramletError

Location = str | os.PathLike[str]  # a path, or "-" for standard input

_CHUNK = 1 << 18
_GZIP = b"\x1f\x8b"


def name_of(location: Location) -> str:
    return "standard input" if location == "-" else os.fspath(location)


def read_lines(location: Location, encoding: str | None = None) -> Iterator[str]:
    """Each line without its end. A byte-order mark overrides `encoding` (default UTF-8)."""
    return chain.from_iterable(read_batches(location, encoding))


def read_batches(location: Location, encoding: str | None = None) -> Iterator[list[str]]:
    """The lines that have arrived so far, time after time, so that a pipe is answered promptly."""
    name = name_of(location)
    decoder = webencodings.IncrementalDecoder(_encoding(encoding or "utf-8"), errors="strict")
    newlines = io.IncrementalNewlineDecoder(None, translate=True)
    count = 0
    unfinished: list[str] = []
    for chunk in chain(_chunks(location), [b""]):
        try:
            text = newlines.decode(decoder.decode(chunk, final=not chunk), final=not chunk)
        except UnicodeError as error:
            raise _undecodable(name, count, error) from None
        if "\0" in text:
            raise _binary(name)
        *lines, rest = text.split("\n")
        if lines:
            lines[0] = "".join([*unfinished, lines[0]])
            unfinished = []
            count += len(lines)
            yield lines
        unfinished.append(rest)
    if any(unfinished):
        yield ["".join(unfinished)]


def _chunks(location: Location) -> Iterator[bytes]:
    with nullcontext(sys.stdin.buffer) if location == "-" else open(location, "rb") as raw:
        stream: Any = raw if hasattr(raw, "peek") else io.BufferedReader(raw)
        if stream.peek(2).startswith(_GZIP):
            stream = gzip.GzipFile(fileobj=stream)
        try:
            yield from iter(lambda: stream.read1(_CHUNK), b"")
        except (EOFError, zlib.error, gzip.BadGzipFile) as error:
            raise GramletError(f"{name_of(location)}: the gzip file is damaged: {error}") from None


def _encoding(name: str) -> webencodings.Encoding:
    try:
        "a".encode(name)  # refuses codecs that are not for text
        return webencodings.Encoding(name, codecs.lookup(name))
    except (LookupError, UnicodeError):
        raise GramletError(
            f"--encoding {name} is unknown; examples are utf-16le, latin-1, cp1250 and gb18030"
        ) from None


def _binary(name: str) -> GramletError:
    return GramletError(
        f"{name} is a binary file, not text. "
        "If it is UTF-16 without a byte-order mark, add --encoding utf-16le"
    )


def _undecodable(name: str, lines_before: int, error: UnicodeError) -> GramletError:
    if not isinstance(error, UnicodeDecodeError):
        return GramletError(f"{name}: {error}; name the file's encoding with --encoding")
    if error.encoding == "utf-8" and b"\0" in error.object:
        return _binary(name)
    line = lines_before + error.object.count(b"\n", 0, error.start) + 1
    return GramletError(
        f"{name}:{line}: this line is not {error.encoding.upper()} text; "
        "name the file's encoding with --encoding, for example --encoding cp1252"
    )
