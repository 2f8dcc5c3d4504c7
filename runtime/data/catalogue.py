"""The corpora that have a name: samples in the package, and public sets fetched on request."""

import os
import tomllib
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.errors import GramletError

_HOST = "https://raw.githubusercontent.com"
_SAMPLES = Path(str(files("gramlet.data")))


@dataclass(frozen=True)
class Entry:
    name: str
    about: str
    file: str
    licence: str
    citation: str = ""
    format: Any = None
    origin: str | None = None  # owner/repository/commit on GitHub; a sample has none
    sha256: str | None = None

    @property
    def path(self) -> Path:
        if self.origin is None:
            return _SAMPLES / self.file
        return download_folder() / Path(self.file).name

    @property
    def url(self) -> str:
        return f"{os.environ.get('GRAMLET_MIRROR', _HOST).rstrip('/')}/{self.origin}/{self.file}"


@cache
def entries() -> dict[str, Entry]:
    listed = tomllib.loads((_SAMPLES / "corpora.toml").read_text(encoding="utf-8"))
    return {name: Entry(name, **fields) for name, fields in listed.items()}


def entry(name: str) -> Entry:
    if name not in entries():
        raise GramletError(f"no corpus is called {name}{_suggestion(name)}")
    return entries()[name]


def group(name: str) -> list[Entry]:
    """The entry of that name, or else all whose names are `name`-something."""
    members = [each for each in entries().values() if each.name.startswith(f"{name}-")]
    return [entry(name)] if name in entries() or not members else members


def entry_at(path: Path) -> Entry | None:
    return next((entry for entry in entries().values() if entry.path == path), None)


def download_folder() -> Path:
    from platformdirs import user_cache_path

    return Path(os.environ.get("GRAMLET_DATA") or user_cache_path("gramlet") / "corpora")


def locate(location: Location) -> Path:
    """The file at a path or, failing that, the file of the corpus of that name."""
    name = os.fspath(location)
    # A folder may be the output of an earlier run, named after its corpus.
    if os.path.exists(name) and not (os.path.isdir(name) and name in entries()):
        return Path(name)
    if name not in entries():
        shown = name if len(name) < 200 else name[:60] + "..."
        raise GramletError(f"{shown}: no such file{_suggestion(name)}")
    if not entry(name).path.exists():
        raise GramletError(f"{name} is not downloaded yet; run `gramlet data download {name}`")
    return entry(name).path


def download(wanted: Entry) -> Path:
    """Fetch a corpus unless a sound copy is at hand. A copy with another hash is never kept."""
    if wanted.origin is None:
        return wanted.path
    import pooch

    pooch.get_logger().setLevel("WARNING")
    try:
        pooch.retrieve(wanted.url, f"sha256:{wanted.sha256}", wanted.path.name, wanted.path.parent)
    except (OSError, ValueError) as error:  # an unknown protocol is a ValueError too
        if str(error).startswith("SHA256 hash"):
            raise GramletError(f"{wanted.url} does not have the expected SHA-256 hash") from None
        hint = "; check GRAMLET_MIRROR" * ("GRAMLET_MIRROR" in os.environ)
        raise GramletError(f"could not download {wanted.url}: {error}{hint}") from None
    return wanted.path


def _suggestion(name: str) -> str:
    close = get_close_matches(name, entries(), 1)
    return f"; did you mean {close[0]}?" if close else "; `gramlet data` lists the named corpora"
