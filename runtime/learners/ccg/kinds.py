"""Tells CCG files from others, so that a shared command knows whose they are. Loads no kernel."""

import os
from pathlib import Path

from gramlet.runtime.data.sheets import has_columns
from gramlet.runtime.files.results import format_of
from gramlet.runtime.files.text import Location

FORMAT = "gramlet-ccg"


def is_model(location: Location) -> bool:
    return format_of(Path(location)) == FORMAT


def is_lexicon(location: Location, encoding: str | None = None) -> bool:
    """A file with a lexicon's columns. A pipe is not looked into, as that would drain it."""
    return os.path.isfile(location) and has_columns(location, ("form", "category", "lf"), encoding)
