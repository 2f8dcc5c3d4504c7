"""The folder of a result, which `run.json` identifies and which is never overwritten unasked."""

import json
import os
import platform
import shutil
import sys
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gramlet.runtime.files.atomic import partial_name, replacing
from gramlet.runtime.ir.errors import GramletError

MANIFEST = "run.json"
ENTRIES = ("segmentation.txt", "lexicon.tsv", "trace.tsv", "model", MANIFEST)


def check_vacant(folder: Path, *, overwrite: bool = False) -> None:
    """Refuse a place where a result would destroy something."""
    if folder.exists() and not folder.is_dir():
        raise GramletError(f"{folder} is a file; the output needs a folder")
    taken = [name for name in ENTRIES if os.path.lexists(folder / name)]
    if taken and format_of(folder) is None:
        raise GramletError(
            f"{folder / taken[0]} exists, and {folder} is no result of Gramlet's; "
            "choose another folder"
        )
    if taken and not overwrite:
        raise GramletError(
            f"{folder} already holds a result; choose another folder, replace it with --force, "
            f"or continue it with `gramlet resume {folder}`"
        )


@contextmanager
def new_result(folder: Path, *, overwrite: bool = False) -> Iterator[Path]:
    """An empty folder to fill, `run.json` included. It becomes `folder` if the block ends well.

    In a folder that exists, the earlier result is replaced and other files are left alone.
    """
    check_vacant(folder, overwrite=overwrite)
    exists = folder.exists()
    staging = partial_name(folder / "result" if exists else folder)
    staging.mkdir(parents=True)
    try:
        yield staging
        if exists:
            with locked(folder):
                check_vacant(folder, overwrite=overwrite)
                _move_in(staging, folder)
        else:
            staging.rename(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_in(staging: Path, folder: Path) -> None:
    """The manifest leaves first and arrives last, so a mix of two results never passes for one."""
    new = sorted(os.listdir(staging), key=lambda name: name == MANIFEST)
    old = staging / "replaced"
    old.mkdir()
    for name in reversed(ENTRIES):
        if os.path.lexists(folder / name):
            (folder / name).rename(old / name)
    for name in new:
        (staging / name).replace(folder / name)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`. The lock ends with the process, however that ends."""
    if sys.platform == "win32":
        yield
        return
    import fcntl

    descriptor = os.open(folder, os.O_RDONLY)
    try:
        try:
            fcntl.flock(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            raise GramletError(f"{folder} is being written by another run") from None
        except OSError:
            pass  # some network file systems cannot lock a folder
        yield
    finally:
        os.close(descriptor)


def write_manifest(folder: Path, kind: str, number: int, contents: Mapping[str, Any]) -> None:
    """Write `run.json` for version `number` of the format `kind`, which starts with "gramlet"."""
    versions = {name: version(name) for name in ("gramlet", "numpy", "numba")}
    versions["python"] = platform.python_version()
    manifest = {"format": kind, "format_version": number, **contents, "versions": versions}
    with replacing(folder / MANIFEST) as stream:
        stream.write(json.dumps(manifest, indent=2, ensure_ascii=False) + "\n")


def read_manifest(folder: Path, kind: str, newest: int) -> dict[str, Any]:
    """The contents of `run.json`, unless it is missing, damaged, foreign or too new."""
    path = folder / MANIFEST
    if not path.is_file():
        cause = f"it has no {MANIFEST}" if folder.is_dir() else "it is not a folder"
        raise GramletError(f"{folder} is not a model: {cause}")
    try:
        manifest = json.loads(path.read_bytes())
    except (ValueError, RecursionError) as error:
        raise GramletError(f"{path} is damaged: {error}") from None
    if not isinstance(manifest, dict) or manifest.get("format") != kind:
        raise GramletError(f'{path} is not a model that this command reads: no "format": "{kind}"')
    number = manifest.get("format_version")
    if not isinstance(number, int) or number < 1:
        raise GramletError(f"{path} is damaged: it has no format version")
    if number > newest:
        raise GramletError(
            f"{folder} was written by a newer Gramlet (format version {number}; "
            f"this one reads up to {newest}): upgrade Gramlet"
        )
    return manifest


def format_of(folder: Path) -> str | None:
    """The kind of result that `folder` holds, if it holds one."""
    try:
        kind = json.loads((folder / MANIFEST).read_bytes())["format"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return kind if isinstance(kind, str) and kind.startswith("gramlet") else None
