"""The compiler's driver: every pass, in order, from source text to a grammar or an inventory."""

from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING

from gramlet.dsl.diagnostics import Diagnostic, Report, Source
from gramlet.dsl.passes import checks, committees, declarations, rules
from gramlet.dsl.passes.adaptors import collect_adaptors
from gramlet.dsl.passes.classes import absorb_classes, resolve_classes
from gramlet.dsl.passes.declarations import InlineTest
from gramlet.dsl.passes.draft import Draft
from gramlet.dsl.passes.expand import Expander
from gramlet.dsl.passes.imports import Files, Reader
from gramlet.dsl.passes.settings import Settings, unknown_setting
from gramlet.dsl.passes.undefined import Names
from gramlet.dsl.passes.unrolling import Unrolled, unroll
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.collector import collector_paused
from gramlet.runtime.ir.grammar import Grammar

if TYPE_CHECKING:
    from gramlet.runtime.ir.inventory import Inventory


@dataclass(frozen=True)
class Compilation:
    grammar: "Grammar | Inventory"
    warnings: list[Diagnostic] = field(default_factory=list)
    examples: list[InlineTest] = field(default_factory=list)


@collector_paused()
def compile_source(
    source: Source, settings: Settings | None = None, read: Reader = Source.read
) -> Compilation:
    """Raises GrammarError with every error found, and the warnings."""
    report, settings = Report(), settings or {}
    if source.name.lower().endswith(".lt"):
        return _compile_lt(source, settings, report)
    files = Files(source, report, read)
    first = unroll(files, settings, report)
    if first.is_inventory:
        return _compile_inventory(first)
    labels = committees.labels(first)
    seated = [first, *(unroll(files, settings, report, seat) for seat in range(1, len(labels)))]
    grammar = committees.assemble([build_grammar(member) for member in seated], labels, first)
    examples = declarations.examples_of(seated)
    report.raise_errors()
    return Compilation(grammar, report.diagnostics, examples)


def declared_params(source: Source) -> list[str]:
    """Whether or not it would compile with their defaults."""
    if source.name.lower().endswith(".lt"):
        return []
    report = Report()
    return list(unroll(Files(source, report, Source.read), {}, report).scope.params.definitions)


def build_grammar(unrolled: Unrolled, root: tuple[nodes.Rule, Scope] | None = None) -> Grammar:
    """The grammar, which means nothing if the report has failed. `root` is an added start rule."""
    report, draft = unrolled.report, Draft()
    expander, names = Expander(draft, report), Names(draft, unrolled)
    written = rules.in_force(unrolled, root)
    failed = rules.expand(written, draft, expander, unrolled)
    start = root[0].parent.text if root else rules.start_symbol(written, names, unrolled)
    draft.adaptors = collect_adaptors(written, report)
    resolve_classes(draft, expander.classes, report)
    used = rules.reached(draft, expander, [start])
    names.check_uses(expander.uses, used)
    rules.freeze(draft, expander, names, unrolled)
    segments = rules.segments(used, start, names, unrolled)
    rules.warn_unused(draft, expander, start, failed, names, unrolled)
    spared = {*failed, *filter(names.was_given_up, draft.defined)}
    checks.drop_empty_symbols(draft, start, spared, report)
    roots = [start, *draft.defined_in(unrolled.source)]
    checks.check_cycles(draft, roots, report)
    checks.check_productive(draft, roots, spared, report)
    absorb_classes(draft, start)
    grammar = replace(draft.grammar(start, segments), given=unrolled.given)
    grammar = declarations.with_units(grammar, unrolled)
    grammar = declarations.with_refusals(grammar, unrolled)
    return declarations.with_threshold(grammar, unrolled)


def _compile_inventory(unrolled: Unrolled) -> Compilation:
    from gramlet.dsl.ccg.inventory import build_inventory, spelling_rule

    spelling = build_grammar(unrolled, spelling_rule(unrolled))
    inventory = build_inventory(unrolled, spelling)
    examples = declarations.examples_of([unrolled])
    unrolled.report.raise_errors()
    assert inventory is not None
    return Compilation(inventory, unrolled.report.diagnostics, examples)


def _compile_lt(source: Source, settings: Settings, report: Report) -> Compilation:
    from gramlet.dsl.pycfg.reader import read_lt

    grammar = read_lt(source, report)
    for name in settings:
        report.add(unknown_setting(name, [], report).diagnostic)
    report.raise_errors()
    return Compilation(grammar, report.diagnostics)
