"""The grammars that come with Gramlet."""

from importlib import import_module
from pathlib import Path

FOLDER = Path(import_module("gramlet.grammars").__path__[0])


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.ag"))


def find(name: str) -> Path | None:
    """The file of `colloc` or `colloc.ag`."""
    stem = name.removesuffix(".ag")
    return FOLDER / f"{stem}.ag" if stem in names() else None
