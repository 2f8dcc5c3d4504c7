"""Comparing lexicons that are given as models, folders, files or tables of examples.

Telling whether a file is a lexicon loads no kernel, so that `gramlet eval` stays quick.
"""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any
from warnings import warn

from gramlet.runtime.data.reading import Reading, columns_by_role
from gramlet.runtime.data.sheets import has_columns, read_sheet
from gramlet.runtime.files import results
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.registry import Compile, open_run

if TYPE_CHECKING:
    from gramlet.runtime.learners.ccg.comparison import Comparison


def compare_if_lexicons(
    predicted: str, gold: str, reading: Reading, compile: Compile, model: str | None
) -> "Comparison | None":
    if not _is_lexicon(predicted, reading):
        return None
    if os.path.isdir(predicted) and not _gives_whole_lexicon(gold, reading):
        return None  # the run's cuts can still be scored
    return compare_lexicons(predicted, gold, reading, compile)


def compare_lexicons(predicted: Any, gold: Any, reading: Reading, compile: Compile) -> "Comparison":
    """A table of examples is read by the model's inventory, or else by word-grammar."""
    from gramlet.runtime.data.pairs import examples_in, read_pairs
    from gramlet.runtime.learners.ccg.comparison import compare, usable_in
    from gramlet.runtime.learners.ccg.gold import gold_lexicon
    from gramlet.runtime.learners.ccg.signs.graph import SignGraph

    lexicon, inventory = _opened(predicted, reading)
    if _is_path(gold) and not _is_lexicon(gold, reading):
        graph = SignGraph(inventory or compile("word-grammar"))
        table = read_pairs(gold, reading)
        if table.gold and len(table.gold.lines) < len(table):
            share = f"{len(table.gold.lines):,} of {len(table):,} rows"
            warn(
                f"{table.name} has morphemes in {share}; items for others are left out",
                stacklevel=2,
            )
            table = table.take(table.gold.lines)
            lexicon = usable_in(lexicon, examples_in(table))
        return compare(lexicon, gold_lexicon(graph, table))
    return compare(lexicon, _opened(gold, reading)[0])


def _gives_whole_lexicon(gold: str, reading: Reading) -> bool:
    """Whether it is a lexicon, or a table of examples that all have morphemes."""
    if _is_lexicon(gold, reading) or not os.path.isfile(gold):
        return True
    names = columns_by_role(reading.column)
    try:
        rows = read_sheet(gold, ("word", "lf", "morphemes"), (), reading.encoding, names)
        return all(cells[2] for _, cells in rows)
    except GramletError:
        return False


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
