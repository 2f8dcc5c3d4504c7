"""The compiler's driver: source text in, a checked grammar or inventory out."""

from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from gramlet.dsl.diagnostics import Diagnostic, Report, Source
from gramlet.dsl.garbage import collector_paused
from gramlet.dsl.passes.declarations import Example, examples_of
from gramlet.dsl.passes.imports import Reader
from gramlet.dsl.passes.program import read_program
from gramlet.dsl.passes.rules import build_grammar
from gramlet.dsl.passes.settings import Settings, unknown_setting
from gramlet.runtime.ir.grammar import Grammar

if TYPE_CHECKING:
    from gramlet.runtime.ir.inventory import Inventory


@dataclass(frozen=True)
class Compilation:
    grammar: "Grammar | Inventory"
    warnings: list[Diagnostic] = field(default_factory=list)
    examples: list[Example] = field(default_factory=list)


@collector_paused()
def compile_source(
    source: Source, settings: Settings | None = None, read: Reader = Source.read
) -> Compilation:
    """Raises GrammarError with every error found, and the warnings."""
    report = Report()
    if source.name.lower().endswith(".lt"):
        return _compile_lt(source, settings or {}, report)
    program = read_program(source, settings or {}, report, read)
    grammar: Grammar | Inventory | None
    if program.is_inventory:
        from gramlet.dsl.ccg import compile_inventory

        grammar = compile_inventory(program)
    else:
        grammar = build_grammar(program)
    examples = examples_of(program)
    report.raise_errors()
    assert grammar is not None
    return Compilation(grammar, report.diagnostics, examples)


def _compile_lt(source: Source, settings: Settings, report: Report) -> Compilation:
    from gramlet.dsl.pycfg.reader import read_lt

    grammar = read_lt(source, report)
    for name in settings:
        report.add(unknown_setting(name, [], report).diagnostic)
    report.raise_errors()
    return Compilation(grammar, report.diagnostics)
