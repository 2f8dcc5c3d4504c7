"""The grammars that come with Gramlet."""

from pathlib import Path

import gramlet.grammars

FOLDER = Path(gramlet.grammars.__file__).parent


def names() -> list[str]:
    return sorted(path.stem for path in FOLDER.glob("*.ag"))


def find(name: str) -> Path | None:
    """The file of `colloc` or `colloc.ag`."""
    stem = name.removesuffix(".ag")
    return FOLDER / f"{stem}.ag" if stem in names() else None
