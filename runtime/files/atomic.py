"""Writing files so that a kill or a full disk leaves the old version or the new, never half."""

import os
import secrets
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

PARTIAL = ".partial"


def partial_name(path: Path) -> Path:
    """A fresh hidden name beside `path`."""
    return path.with_name(f".{path.name}.{secrets.token_hex(4)}{PARTIAL}")


@contextmanager
def replacing(path: Path, *, binary: bool = False) -> Iterator[IO[Any]]:
    """A stream whose contents become the file at `path` if the block ends well."""
    options: dict[str, Any] = (
        {"mode": "wb"} if binary else {"mode": "w", "encoding": "utf-8", "newline": ""}
    )
    if path.exists() and not path.is_file():  # a device or a pipe must not be renamed over
        with path.open(**options) as stream:
            yield stream
        return
    target = path.resolve()
    partial = partial_name(target)
    try:
        with partial.open(**options) as stream:
            with suppress(FileNotFoundError):
                shutil.copymode(target, partial)
            yield stream
            make_durable(stream)
        partial.replace(target)
    except OSError as error:
        if error.filename in (None, str(partial)):
            error.filename = str(path)
        raise
    finally:
        partial.unlink(missing_ok=True)


def make_durable(stream: IO[Any]) -> None:
    stream.flush()
    os.fsync(stream.fileno())
