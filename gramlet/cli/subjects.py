"""The arguments of the commands that apply something: GRAMMAR|DIR and TEXT."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gramlet.cli import ccg
from gramlet.cli.options import assignments
from gramlet.runtime.ir.errors import GramletError

if TYPE_CHECKING:
    from gramlet.api.model import Model
    from gramlet.runtime.ir.grammar import Grammar
    from gramlet.runtime.ir.inventory import Inventory


def grammar_or_model(name: str, set: tuple[str, ...]) -> "Grammar | Inventory | Model | str":
    """The folder of a CCG model stays a name."""
    from gramlet.api.grammars import compile
    from gramlet.dsl import library
    from gramlet.runtime.files.results import MANIFEST

    folder = Path(name)
    if not folder.is_dir() or (library.find(name) and not (folder / MANIFEST).exists()):
        return compile(name, set=assignments(set))
    if set:
        raise GramletError(f"{name} is a model, which --set cannot change")
    if ccg.is_model(name):
        return name
    from gramlet.api.model import load

    return load(name)


def batches_of(text: str, encoding: str | None) -> Iterator[list[str]]:
    """The lines of a file, a named corpus or standard input, as they are."""
    from gramlet.runtime.data.catalogue import locate
    from gramlet.runtime.files.text import read_batches

    return read_batches(text if text == "-" else locate(text), encoding)
