"""Comparing lexicons that are given as models, folders, files or tables of examples.

Telling whether a file is a lexicon loads no kernel, so that `gramlet eval` stays quick.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sheets import has_columns
from gramlet.runtime.files import results
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.registry import Compile, open_run

if TYPE_CHECKING:
    from gramlet.runtime.learners.ccg.comparison import Comparison


def compare_if_lexicons(
    predicted: str, gold: str, reading: Reading, compile: Compile
) -> "Comparison | None":
    if not _is_lexicon(predicted, reading):
        return None
    return compare_lexicons(predicted, gold, reading, compile)


def compare_lexicons(predicted: Any, gold: Any, reading: Reading, compile: Compile) -> "Comparison":
    """A table of examples is read by the model's inventory, or else by word-grammar."""
    from gramlet.runtime.data.pairs import read_pairs
    from gramlet.runtime.learners.ccg.comparison import compare
    from gramlet.runtime.learners.ccg.gold import gold_lexicon
    from gramlet.runtime.learners.ccg.signs.graph import SignGraph

    lexicon, inventory = _opened(predicted, reading)
    if _is_path(gold) and not _is_lexicon(gold, reading):
        graph = SignGraph(inventory or compile("word-grammar"))
        return compare(lexicon, gold_lexicon(graph, read_pairs(gold, reading)))
    return compare(lexicon, _opened(gold, reading)[0])


def _is_path(source: Any) -> bool:
    return isinstance(source, str | Path)


def _is_lexicon(location: Location, reading: Reading) -> bool:
    """A pipe is not looked into, as that would drain it."""
    path = Path(location) / "lexicon.tsv" if results.format_of(Path(location)) else location
    encoding = reading.encoding if path == location else None
    return os.path.isfile(path) and has_columns(path, ("form", "category", "lf"), encoding)


def _opened(source: Any, reading: Reading) -> tuple[Any, Inventory | None]:
    from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon

    if _is_path(source) and not os.path.isdir(source):
        return Lexicon.read(source, reading.encoding), None
    if _is_path(source):
        run = open_run(Path(source))
        source = run.method.finish(run)
    lexicon = getattr(source, "lexicon", source)
    if not isinstance(lexicon, Lexicon):
        raise GramletError(f"{source!r} has no CCG lexicon")
    return lexicon, getattr(source, "inventory", None)
