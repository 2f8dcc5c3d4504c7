"""Compiling grammars."""

import os
import re
import warnings
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING

from gramlet.dsl import library
from gramlet.dsl.compiler import Compilation, compile_source
from gramlet.dsl.diagnostics import Source, did_you_mean, render
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar

if TYPE_CHECKING:
    from gramlet.runtime.ir.inventory import Inventory

GrammarSource = str | os.PathLike[str]


class GrammarWarning(UserWarning):
    """A grammar compiles, but may not mean what its author thinks."""


def compile(
    source: GrammarSource,
    *,
    set: Mapping[str, object] | None = None,
    encoding: str | None = None,
    warn: Callable[[str], object] | None = None,
) -> "Grammar | Inventory":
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
    compiled = compilation(source, set, encoding)
    if compiled.warnings and warn:
        warn(render(compiled.warnings))
    elif compiled.warnings:
        warnings.warn(f"\n{render(compiled.warnings)}", GrammarWarning, stacklevel=2)
    return compiled.grammar


def compilation(
    source: GrammarSource, settings: Mapping[str, object] | None = None, encoding: str | None = None
) -> Compilation:
    """As `compile`, with the warnings and the inline tests as values."""
    if isinstance(source, str) and _is_text(source):
        name = "<grammar>.lt" if _is_py_cfg(source) else "<grammar>"
        return compile_source(Source(name, source.removeprefix("\ufeff")), settings)
    path = locate(source)
    if path.suffix.lower() != ".npz":
        return compile_source(_read(path, encoding), settings)
    if settings:
        raise GramletError(f"{path} is already compiled, so --set cannot change it; use its source")
    from gramlet.runtime.ir.storage import load_grammar

    return Compilation(load_grammar(path))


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
