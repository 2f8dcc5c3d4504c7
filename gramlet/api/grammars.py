"""Compiling grammars."""

import os
import re
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path

from gramlet.dsl import library
from gramlet.dsl.compiler import Compilation, compile_source, declared_params
from gramlet.dsl.diagnostics import Source, did_you_mean, render
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.inventory import Inventory

GrammarSource = str | os.PathLike[str]
Compilable = GrammarSource | Grammar | Inventory


class GrammarWarning(UserWarning):
    """A grammar compiles, but may not mean what its author thinks."""


def compile(
    source: GrammarSource,
    *,
    set: Mapping[str, object] | None = None,
    encoding: str | None = None,
    warn: Callable[[str], object] | None = None,
) -> Grammar | Inventory:
    """Compile a file (.ag, .lt or .npz), a grammar of the library, or a grammar's text.

    Parameters
    ----------
    source
        A path, a library name such as "colloc-syll", or the text itself.
    set
        Values for the grammar's params: numbers, strings, lists, or "@FILE" for an item a line.
    encoding
        Of the file, if it is not UTF-8 and has no byte-order mark. What it imports is UTF-8.
    warn
        Takes the text of the warnings, if there are any. By default they are a `GrammarWarning`.
    """
    result = compilation(source, set, encoding)
    if result.warnings and warn:
        warn(render(result.warnings))
    elif result.warnings:
        warnings.warn(f"\n{render(result.warnings)}", GrammarWarning, stacklevel=2)
    return result.grammar


def compiled(source: Compilable, set: Mapping[str, object] | None = None) -> Grammar | Inventory:
    """As `compile`, unless that has been done."""
    if isinstance(source, str | os.PathLike):
        return compile(source, set=set)
    if set:
        raise GramletError("this grammar is already compiled; give `set` to gramlet.compile")
    return source


def adaptor_grammar(source: Compilable) -> Grammar:
    if not isinstance(grammar := compiled(source), Grammar):
        raise GramletError("this needs an adaptor grammar; for a CCG inventory, see gramlet.ccg")
    return grammar


def inventory_of(source: Compilable, set: Mapping[str, object] | None = None) -> Inventory:
    if not isinstance(inventory := compiled(source, set), Inventory):
        raise GramletError(
            "this needs a CCG inventory, such as word-grammar, not an adaptor grammar"
        )
    return inventory


def params_of(source: GrammarSource) -> list[str]:
    """The names that `set` may have."""
    text = _source(source, None)
    return [] if isinstance(text, Path) else declared_params(text)


def compilation(
    source: GrammarSource, settings: Mapping[str, object] | None = None, encoding: str | None = None
) -> Compilation:
    """As `compile`, with the warnings and the inline tests as values."""
    if not isinstance(path := _source(source, encoding), Path):
        return compile_source(path, settings)
    if settings:
        raise GramletError(f"{path} is already compiled, so --set cannot change it; use its source")
    from gramlet.runtime.ir.storage import load_grammar

    return Compilation(load_grammar(path))


def _source(source: GrammarSource, encoding: str | None) -> Source | Path:
    """The text, or the path of a compiled grammar."""
    if isinstance(source, str) and _is_text(source):
        name = "<grammar>.lt" if _is_py_cfg(source) else "<grammar>"
        return Source(name, source.removeprefix("\ufeff"))
    path = locate(source)
    return path if path.suffix.lower() == ".npz" else _read(path, encoding)


def _read(path: Path, encoding: str | None) -> Source:
    if encoding is None:
        return Source.read(path)
    return Source(str(path), "".join(f"{line}\n" for line in read_lines(path, encoding)), path)


def locate(source: GrammarSource) -> Path:
    """The file of that name or else the library's. A folder does not hide a library name."""
    path = Path(source)
    if os.path.exists(path) and not path.is_dir():
        return path
    if found := library.find(os.fspath(source)):
        return found
    if os.path.isdir(path):
        raise GramletError(f"{path} is a folder; name a grammar file or a grammar of the library")
    beside = [str(file) for kind in ("ag", "lt") for file in sorted(path.parent.glob(f"*.{kind}"))]
    guess = did_you_mean(os.fspath(source), [*beside, *library.names()])
    help = guess or f"the library has {', '.join(library.names())}"
    raise GramletError(f"there is no grammar `{source}`; {help}")


def _is_text(source: str) -> bool:
    return bool(re.search(r'[\n\r→"]|->|^\s*$', source)) and not os.path.isfile(source)


def _is_py_cfg(text: str) -> bool:
    """Only numbers before a parent tell .lt text from .ag text with the wrong arrow."""
    return bool(re.search(r"^[0-9][0-9. \t]*[ \t]\S+[ \t]+-->", text, re.MULTILINE))
