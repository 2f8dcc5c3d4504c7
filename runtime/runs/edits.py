"""A result that the user has edited is never overwritten. run.json has the hash of each."""

import shutil
import warnings
from collections.abc import Iterable, Mapping
from itertools import count
from pathlib import Path

from gramlet.runtime.runs.archives import sha256

Hashes = Mapping[str, str]  # of the files that Gramlet wrote, by name


def is_edited(folder: Path, name: str, hashes: Hashes) -> bool:
    """A file of format version 1 has no hash, so it may have been."""
    return (folder / name).is_file() and sha256(folder / name) != hashes.get(name)


def set_aside(folder: Path, staging: Path, names: Iterable[str], hashes: Hashes) -> None:
    """Before these files go, copy the edited ones to other names."""
    for name in names:
        is_old_trace = name == "trace.tsv" and name not in hashes  # nobody corrects one
        if is_edited(folder, name, hashes) and not is_old_trace:
            kept = _free_name(folder, name, "old", {})
            shutil.copy2(folder / name, staging / kept)
            message = f"{folder / name} may hold edits of yours, so it is kept as {kept}"
            warnings.warn(message, stacklevel=2)


def stage_beside(folder: Path, staging: Path, hashes: Hashes) -> dict[str, str]:
    """Rename each staged file that would replace an edited one. Returns the hashes to record."""
    recorded = {name: digest for name, digest in hashes.items() if is_edited(folder, name, hashes)}
    staged = sorted(staging.iterdir())
    unvouched = (path.name for path in staged if path.name not in hashes)
    set_aside(folder, staging, [n for n in unvouched if not _equal(folder, staging, n)], hashes)
    for path in staged:
        if path.name in recorded:
            new = _free_name(folder, path.name, "new", hashes)
            message = f"{folder / path.name} keeps your edits; the new results are in {new}"
            warnings.warn(message, stacklevel=2)
            path = path.rename(staging / new)
        recorded[path.name] = sha256(path)
    return dict(sorted(recorded.items()))


def _equal(folder: Path, staging: Path, name: str) -> bool:
    return not is_edited(folder, name, {name: sha256(staging / name)})


def _free_name(folder: Path, name: str, tag: str, hashes: Hashes) -> str:
    """`lexicon.old.tsv`, `lexicon.old2.tsv` and so on: the first that holds nothing to lose."""
    path = Path(name)
    names = (f"{path.stem}.{tag}{number if number > 1 else ''}{path.suffix}" for number in count(1))
    return next(each for each in names if not is_edited(folder, each, hashes))
