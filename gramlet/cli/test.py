"""gramlet test"""

from collections.abc import Iterator
from importlib.util import find_spec

from gramlet.api.grammars import compilation
from gramlet.api.membership import accepts, text_of
from gramlet.cli.options import Repeated, assignments, check_at_least
from gramlet.dsl.compiler import Compilation
from gramlet.dsl.diagnostics import Diagnostic, render
from gramlet.dsl.passes.declarations import InlineTest
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.grounding import kind_of
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.listing import quoted
from gramlet.runtime.messages import missing_extra, printable, say


def command(
    grammar: str, /, *more: str, set: Repeated = (), count: int = 100, seed: int = 0
) -> int:
    """Run grammars' `test` lines, and check properties of the strings that they generate.

    Parameters
    ----------
    grammar
        A file (.ag, .lt, .npz) or a name in the library.
    more
        Further grammars.
    set
        NAME=VALUE or NAME=@FILE for a param. Repeatable.
    count
        How many generated strings to try for each property; 0 runs the examples only.
    seed
        Chooses the strings.
    """
    check_at_least(0, count=count)
    status = 0
    for name in (grammar, *more):
        try:
            compiled = compilation(name, assignments(set))
            if compiled.warnings:
                say(render(compiled.warnings))
            results = list(_results(compiled, count, seed))
        except GramletError as error:
            say(error.report())
            status = 1
            continue
        print(f"{name}: {sum(results)} passed, {results.count(False)} failed")
        status |= not all(results)
    return status


def _results(compiled: Compilation, count: int, seed: int) -> Iterator[bool]:
    for example in compiled.examples:
        yield _run_example(compiled.grammar, example)
    if not count:
        return
    if not find_spec("hypothesis"):
        missing = missing_extra("property checks were skipped; they need Hypothesis", "testing")
        say(f"note: {missing}")
    elif isinstance(compiled.grammar, Inventory):
        yield from _check_inventory(compiled.grammar, count, seed)
    else:
        for member in {member.label: member for member in compiled.grammar.members}.values():
            yield from _check_properties(member, count, seed)


def _run_example(grammar: Grammar | Inventory, example: InlineTest) -> bool:
    members = [grammar] if isinstance(grammar, Inventory) else grammar.members
    wrong = [members[n] for n in example.seats if _derives(members[n], example) != example.accepts]
    if not wrong:
        print(f"ok    {example.span.text}")
        return True
    verdict = "rejects" if example.accepts else "accepts"
    help = "`gramlet check --corpus` says why" if example.accepts else "`gramlet parse` shows how"
    label = getattr(wrong[0], "label", "")
    message = f"the {f'member {label}' if label else 'grammar'} {verdict} {quoted(example.text)}"
    print(f"FAIL  {example.span.text}")
    say(str(Diagnostic("error", example.span, message, help)))
    return False


def _derives(grammar: Grammar | Inventory, example: InlineTest) -> bool:
    if isinstance(grammar, Grammar):
        return accepts(grammar, example.text)
    from gramlet.api.ccg import derives

    return derives(grammar, example.text, example.meaning)


def _check_properties(grammar: Grammar, count: int, seed: int) -> Iterator[bool]:
    from gramlet.testing import trees
    from gramlet.testing.claims import counterexamples
    from gramlet.testing.properties import properties

    for claim, tree in counterexamples(properties(grammar), trees(grammar), count, seed):
        print(
            f"{'FAIL' if tree else 'ok':5} {claim.claim}"
            + f" ({grammar.label})" * bool(grammar.label)
        )
        if tree:
            text = quoted(text_of(tree.units(), grammar, kind_of(grammar)))
            print(f"      counterexample: {text}\n      tree: {tree}\n      help: {claim.help}")
        yield tree is None


def _check_inventory(inventory: Inventory, count: int, seed: int) -> Iterator[bool]:
    from gramlet.testing.claims import counterexamples
    from gramlet.testing.inventories import derivations, idle, properties

    for entry in idle(inventory):
        say(f"note: no derivation of {inventory.start} can use {entry}")
    for claim, found in counterexamples(properties(inventory), derivations(inventory), count, seed):
        print(f"{'FAIL' if found else 'ok':5} {claim.claim}")
        if found:
            print(f"      counterexample: {quoted(found.form)} : {found.lf}")
            print(
                *(f"      {printable(line)}" for line in str(found).split("\n")),
                f"      help: {claim.help}",
                sep="\n",
            )
        yield found is None
