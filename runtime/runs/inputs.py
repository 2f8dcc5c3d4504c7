"""The files that a run reads: run.json describes them, and nothing may be written over them."""

import hashlib
import json
import os
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from gramlet.runtime.data import catalogue
from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.files import results
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import file_exists
from gramlet.runtime.runs.archives import sha256
from gramlet.runtime.runs.options import Options, Running
from gramlet.runtime.schema import options_of

Description = dict[str, str | None]  # an input's name and hash

_GRAMMAR_SUFFIXES = (".ag", ".lt", ".npz")  # a grammar may import any such file
_PARAM = "set."


def files_of(options: Options, corpus: Any) -> dict[str, Path]:
    """By the option that names it, each file or folder but the grammar."""
    named = {
        name: getattr(options, name) for name, each in options_of(Options).items() if each.file
    }
    for name, value in (options.set or {}).items():
        if isinstance(value, os.PathLike) or (isinstance(value, str) and value.startswith("@")):
            named[_PARAM + name] = os.fspath(value).removeprefix("@")
    found = {}
    for name, source in ({"corpus": corpus} | named).items():
        if isinstance(source, str | os.PathLike) and source != "-":
            with suppress(GramletError):  # its reader will say what is wrong
                found[name] = catalogue.locate(source)
    return found


def described(
    files: Mapping[str, Path], corpus: Corpus, grammar: str | None
) -> dict[str, Description]:
    """Text that came from no file is hashed as it was read."""
    found: dict[str, Description] = {
        "grammar": {"name": None, "sha256": None},
        "corpus": {"sha256": hashlib.sha256(corpus.text.codes.tobytes()).hexdigest()},
    }
    for role, path in files.items():
        if path.is_file():
            found[role] = description(path)
    found["grammar"]["name"], found["corpus"]["name"] = grammar, corpus.name
    return found


def description(file: Path | None) -> Description:
    if file is None or not file.is_file():
        return {"name": None, "sha256": None}
    return {"name": str(file), "sha256": sha256(file)}


def check_correction(folder: Path, file: Path | None) -> None:
    """A result holds many lines that nobody has checked, and the run is about to replace it."""
    if file and any(file.resolve() == folder.resolve() / name for name in results.ENTRIES):
        raise GramletError(
            f"{file} is a result, and every line of it would be taken for right; copy the lines "
            f"that you have checked to a file of their own, or edit `gramlet doubts {folder}`"
        )


def check_outputs(
    folder: Path | None,
    running: Running,
    files: Iterable[Path],
    earlier: Iterable[Description] = (),
) -> None:
    """Before the run, and not after it. `earlier` is what a stored run says that it read."""
    files = list(files)
    entries = [folder.resolve() / name for name in results.ENTRIES] if folder else []
    for file in files:
        if any(map(file.resolve().is_relative_to, entries)):
            raise GramletError(
                f"{file} is an input, and the run would replace it; choose another folder"
            )
    if running.samples is None:
        return
    samples, path = running.samples, Path(running.samples).resolve()
    if samples == "-" or path.is_dir() or (folder and path == folder.resolve()):
        raise GramletError(f"--samples needs the name of a file, not {samples}")
    needed = [*entries, *(file.resolve() for file in files)]
    if any(map(path.is_relative_to, needed)) or _was_input(path, earlier):
        raise GramletError(f"--samples {samples} is a file that the run needs; choose another")
    if not (path.parent.is_dir() or (folder and folder.resolve().is_relative_to(path.parent))):
        raise GramletError(f"--samples {samples}: there is no folder {Path(samples).parent}")
    if path.is_file() and path.stat().st_size and not running.overwrite:
        raise file_exists(samples)


def is_input(path: Path, folder: Path) -> bool:
    """Whether the run in `folder` says that it read this file."""
    with suppress(OSError, ValueError, LookupError, TypeError, AttributeError):
        earlier = json.loads((folder / results.MANIFEST).read_bytes())["inputs"]
        return _was_input(path.resolve(), earlier.values())
    return False


def _was_input(path: Path, earlier: Iterable[Description]) -> bool:
    """By its name, or by its contents if the run was made from another working folder."""
    if not path.is_file():
        return False
    marks = {path, sha256(path)}
    known = ({Path(each.get("name") or "").resolve(), each.get("sha256")} for each in earlier)
    return path.suffix.lower() in _GRAMMAR_SUFFIXES or any(marks & each for each in known)
