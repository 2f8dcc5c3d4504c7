"""GRAMMAR|DIR: an argument that names either a grammar or a model."""

from pathlib import Path
from typing import TYPE_CHECKING

from gramlet.cli.options import assignments
from gramlet.runtime.tables.errors import GramletError

if TYPE_CHECKING:
    from gramlet.api.model import Model
    from gramlet.runtime.tables.grammar import Grammar
    from gramlet.runtime.tables.inventory import Inventory


def grammar_or_model(name: str, set: tuple[str, ...]) -> "Grammar | Inventory | Model":
    from gramlet.api.grammars import compile
    from gramlet.dsl import library
    from gramlet.runtime.files.results import MANIFEST

    folder = Path(name)
    if not folder.is_dir() or (library.find(name) and not (folder / MANIFEST).exists()):
        return compile(name, set=assignments(set))
    if set:
        raise GramletError(f"{name} is a model, which --set cannot change")
    from gramlet.api.model import load

    return load(name)
