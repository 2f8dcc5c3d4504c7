"""The folder of a result, which `run.json` identifies. It is replaced whole or not at all.

New entries are staged in a hidden folder, and one rename commits them. They are then moved into
place; if a kill cuts that short, whoever next reads the folder completes it.
"""

import json
import os
import platform
import shutil
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext, suppress
from importlib.metadata import version
from pathlib import Path
from time import sleep
from typing import Any

import msgspec

from gramlet.runtime.files.atomic import PARTIAL, partial_name, replacing
from gramlet.runtime.files.signals import signals_deferred
from gramlet.runtime.ir.errors import GramletError

MANIFEST = "run.json"
REPORT = "report.html"
REPORT_SIGNATURE = b'<meta name="generator" content="Gramlet '
EXPERIMENT = "gramlet-experiment"
RESULTS = ("segmentation.txt", "lexicon.tsv", "trace.tsv")
FORMATTED = "formatted.txt"  # a result that is written on request
WORDS, RULES = "words.tsv", "rules.tsv"  # results that format version 1 lacks
MEANINGS = "meanings.tsv"  # a result of learning from sentences
ENTRIES = (*RESULTS, WORDS, RULES, FORMATTED, MEANINGS, "model", MANIFEST)
_COMMITTED, _OUTDATED = ".incoming", ".outdated"


class BusyError(GramletError):
    """Another run holds the folder."""


def check_vacant(folder: Path, *, overwrite: bool = False) -> None:
    """Refuse a place where a result would destroy something."""
    if folder.exists() and not folder.is_dir():
        raise GramletError(f"{folder} is a file; the output needs a folder")
    kind = format_of(folder)
    taken = [name for name in ENTRIES if os.path.lexists(folder / name)]
    if kind == EXPERIMENT:
        raise GramletError(f"{folder} holds an experiment; choose another folder")
    if taken and kind is None:
        raise GramletError(
            f"{folder / taken[0]} exists, and {folder} is no result of Gramlet's; "
            "choose another folder"
        )
    if taken and not overwrite:
        raise GramletError(
            f"{folder} already holds a result; choose another folder, replace it with --force, "
            f"or continue it with `gramlet resume {folder}`"
        )


def is_report(path: Path) -> bool:
    with suppress(OSError), path.open("rb") as stream:
        return REPORT_SIGNATURE in stream.read(200)
    return False


@contextmanager
def staged(
    folder: Path, outdated: Iterable[str] = (), *, keep_report: bool = False
) -> Iterator[Path]:
    """An empty folder to fill. If the block ends well, its entries replace those of `folder`, and
    the `outdated` ones and the report go. Other files stay. The caller holds the lock."""
    exists = folder.exists()
    staging = partial_name(folder / "result" if exists else folder)
    staging.mkdir(parents=True)
    try:
        yield staging
        if not exists:
            staging.rename(folder)
            return
        for new in staging.rglob("*"):
            with suppress(FileNotFoundError):
                shutil.copymode(folder / new.relative_to(staging), new)
        going = {*outdated, *[REPORT] * (not keep_report and is_report(folder / REPORT))}
        going -= {entry.name for entry in staging.iterdir() if entry.is_file()}
        with replacing(staging / _OUTDATED) as stream:
            json.dump(sorted(going), stream)
        with signals_deferred():
            staging.rename(folder / _COMMITTED)
            _move_in(folder)
    finally:
        shutil.rmtree(staging, ignore_errors=True)


def _move_in(folder: Path) -> None:
    """It can be cut short anywhere and called again."""
    committed = folder / _COMMITTED
    if committed.is_symlink() or not committed.is_dir():
        return
    if (committed / _OUTDATED).exists():
        outdated = json.loads((committed / _OUTDATED).read_bytes())
        for entry in [entry for entry in folder.iterdir() if entry.name in outdated]:
            entry.rename(partial_name(entry))
        (committed / _OUTDATED).unlink()
    for name in sorted(os.listdir(committed), key=lambda name: name == MANIFEST):
        (committed / name).replace(folder / name)
    committed.rmdir()
    remove_leftovers(folder)


def remove_leftovers(folder: Path) -> None:
    """Delete what is half written or was replaced. The caller holds the lock."""
    for leftover in folder.glob(f".*{PARTIAL}"):
        if leftover.is_dir() and not leftover.is_symlink():
            shutil.rmtree(leftover)
        else:
            leftover.unlink()


def _settle(folder: Path) -> None:
    """Wait for a replacement that is under way, or complete one that was cut short."""
    for _ in range(100):
        if not os.path.isdir(folder / _COMMITTED):
            return
        with suppress(BusyError), locked(folder):
            return
        sleep(0.05)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keep other runs out of `folder`. The lock ends with the process, however that ends."""
    from filelock import FileLock, Timeout

    try:
        held = FileLock(folder / ".lock", blocking=False).acquire()
    except Timeout:
        raise BusyError(f"{folder} is being written by another run") from None
    with held:
        _move_in(folder)
        yield


def locked_if_result(folder: Path) -> AbstractContextManager[None]:
    """A folder that holds no result is left untouched."""
    return locked(folder) if format_of(folder) else nullcontext()


def write_manifest(
    folder: Path, kind: str, number: int, contents: Mapping[str, Any]
) -> dict[str, Any]:
    """Write `run.json` for version `number` of the format `kind`, which starts with "gramlet"."""
    versions = {name: version(name) for name in ("gramlet", "numpy", "numba")}
    versions["python"] = platform.python_version()
    manifest = {"format": kind, "format_version": number, **contents, "versions": versions}
    text = msgspec.json.format(msgspec.json.encode(manifest, enc_hook=str))
    with replacing(folder / MANIFEST, binary=True) as stream:
        stream.write(text + b"\n")
    return json.loads(text)


def read_manifest(folder: Path, kind: str, newest: int) -> dict[str, Any]:
    """The contents of `run.json`, unless it is missing, damaged, foreign or too new."""
    _settle(folder)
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
    _settle(folder)
    try:
        kind = json.loads((folder / MANIFEST).read_bytes())["format"]
    except (OSError, ValueError, LookupError, TypeError, RecursionError):
        return None
    return kind if isinstance(kind, str) and kind.startswith("gramlet") else None
