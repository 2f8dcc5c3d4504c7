"""gramlet compile"""

import os
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from gramlet.api.grammars import compile
from gramlet.cli.check import grammar_encoding
from gramlet.cli.options import DASH, FLAG, Repeated, assignments, taking
from gramlet.dsl.pycfg.converter import write_ag
from gramlet.dsl.pycfg.writer import matching_options, write_lt
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar, Unit, UnitClass
from gramlet.runtime.ir.grounding import class_members, full_alphabet, kind_of
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.messages import say

Emit = Literal["tables", "rules", "lt", "ag"]

_BY_SUFFIX: dict[str, Emit] = {".lt": "lt", ".ag": "ag"}


@taking(Reading)
def command(
    grammar: str,
    /,
    *,
    output: Annotated[str | None, DASH, Parameter(alias="-o")] = None,
    emit: Emit | None = None,
    corpus: Annotated[str | None, DASH] = None,
    set: Repeated = (),
    force: Annotated[bool, FLAG] = False,
    **given: Any,
) -> None:
    """Compile a grammar to tables, show its plain rules, or convert it to or from py-cfg's form.

    Parameters
    ----------
    grammar
        A file (.ag, .lt, .npz) or a name in the library.
    output
        The file to write. Default: NAME.npz for tables, else standard output.
    emit
        tables (a .npz for `run`), rules, lt, or ag (from a .lt). Default: by the output's name.
    corpus
        For lt and rules: the corpus whose units fill the classes.
    set
        NAME=VALUE or NAME=@FILE for a param. Repeatable.
    force
        Replace the output file even if it holds something else.
    """
    reading = Reading.of(given)
    encoding = grammar_encoding(corpus, reading)
    compiled = compile(grammar, set=assignments(set), encoding=encoding, warn=say)
    emit = emit or _BY_SUFFIX.get(Path(output or "").suffix, "tables")
    _refuse_inputs(output, grammar, corpus, *(value.partition("=@")[2] for value in set))
    if emit == "tables":
        if corpus:
            say("note: compiled tables serve any corpus, so --corpus does not change them")
        _save_tables(compiled, Path(output or f"{Path(grammar).stem}.npz"), force)
        return
    if isinstance(compiled, Inventory):
        text = _inventory_text(compiled, emit)
    elif emit == "ag":
        text = _converted(compiled, grammar)
    else:
        text = _listed(compiled, emit, corpus, reading)
    if output in (None, "-"):
        sys.stdout.write(text)
    else:
        _save_text(text, Path(output), force)


def _refuse_inputs(output: str | None, *inputs: str | None) -> None:
    for name in inputs if output and os.path.isfile(output) else ():
        if name and os.path.isfile(name) and os.path.samefile(name, str(output)):
            raise GramletError(f"{output} is an input of this command; name another file with -o")


def _inventory_text(inventory: Inventory, emit: Emit) -> str:
    if emit != "rules":
        raise GramletError(f"a CCG inventory has no .{emit} form; use --emit rules or tables")
    return f"{inventory.rules_text()}\n{inventory.spelling.rules_text()}"


def _converted(grammar: Grammar, name: str) -> str:
    if not name.lower().endswith(".lt"):
        raise GramletError(f"--emit ag converts a .lt file; to see {name} expanded, --emit rules")
    return write_ag(grammar)


def _listed(grammar: Grammar, emit: Emit, corpus: str | None, reading: Reading) -> str:
    alphabet: list[str] = []
    kind: UnitKind = "tokens" if reading.units == "tokens" else kind_of(grammar)
    if corpus:
        from gramlet.runtime.data.reader import read_corpus
        from gramlet.runtime.ir.resolution import resolve

        read = read_corpus(corpus, grammar, reading)
        alphabet, kind = list(read.alphabet), read.cutting.kind
        grammar = resolve(grammar, alphabet, read.units, read.offsets)
        if emit == "rules":
            grammar = grammar.with_members(_filled(m, alphabet, kind) for m in grammar.members)
    if emit == "rules":
        return grammar.rules_text()
    if grammar.classes and not corpus:
        raise GramletError("py-cfg needs a rule for each unit of `any`; give them with --corpus")
    text = write_lt(grammar, alphabet, kind)
    say("\n".join(matching_options(grammar)))
    return text


def _filled(grammar: Grammar, alphabet: list[str], kind: UnitKind) -> Grammar:
    members = class_members(grammar, full_alphabet(grammar, alphabet, kind), kind)
    classes = {name: UnitClass(tuple(map(Unit, sorted(units)))) for name, units in members.items()}
    return replace(grammar, classes=classes)


def _save_tables(compiled: Grammar | Inventory, path: Path, force: bool) -> None:
    from gramlet.runtime.ir.storage import load_grammar, save_grammar

    if str(path) == "-":
        raise GramletError("tables are binary; name a file with -o, or use --emit rules")
    if path.suffix.lower() != ".npz" and (path.is_file() or not path.exists()):
        raise GramletError(f"tables go in a file named .npz, not {path}; for text, use --emit")
    if _holds_something(path) and not force:
        try:
            load_grammar(path)
        except GramletError:
            raise _exists(path) from None
    with replacing(path, binary=True) as stream:
        save_grammar(compiled, stream)
    say(f"wrote {path}")


def _save_text(text: str, path: Path, force: bool) -> None:
    if _holds_something(path) and not force and path.read_bytes() != text.encode():
        raise _exists(path)
    with replacing(path) as stream:
        stream.write(text)


def _holds_something(path: Path) -> bool:
    return path.is_file() and os.path.getsize(path) > 0


def _exists(path: Path) -> GramletError:
    return GramletError(f"{path} exists and holds something else; add --force to replace it")
