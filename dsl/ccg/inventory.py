"""The pass that turns CCG statements into an `Inventory`."""

from collections.abc import Callable
from typing import Any, TypeVar

from gramlet.dsl.ccg.signs import Signs, constant
from gramlet.dsl.diagnostics import Fault, Span
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.categories import (
    Atom,
    Category,
    Functor,
    accepts,
    atoms_of,
    with_features,
)
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.inventory import Entry, Inventory, LexicalType, Sign, SyllableRule
from gramlet.runtime.ir.units import cut

MOST_FREE_NAMES = 3  # a type is tried with every choice of constants for them

Result = TypeVar("Result")


def build_inventory(unrolled: Unrolled, spelling: Grammar) -> Inventory | None:
    """None if `unrolled.report` has errors. Where an import and its importer both give a type's
    name, a syllable rule or a spelling, the importer's stands."""
    signs = Signs(unrolled)
    types = _each(unrolled, nodes.LexicalType, lambda node, scope: _type(signs, node, scope))
    entries = _each(unrolled, nodes.Entry, lambda node, scope: _entries(signs, node, scope))
    starts = _each(unrolled, nodes.Start, lambda node, scope: signs.category(node.category, scope))
    syllables = _each(unrolled, nodes.Syllables, _syllables)
    _refuse_repeats(unrolled)
    _refuse_foreign(unrolled)
    if unrolled.report.failed:
        return None
    inventory = Inventory(
        start=starts[-1] if starts else Atom(next(iter(signs.atoms), "")),
        types=tuple({pattern.name: pattern for pattern in types}.values()),
        spelling=spelling,
        entries=tuple(dict.fromkeys(entry for group in entries for entry in group)),
        syllables=syllables[-1] if syllables else None,
    )
    _check_start(unrolled, inventory)
    return inventory


def _each(unrolled: Unrolled, kind: Any, build: Callable[[Any, Scope], Result]) -> list[Result]:
    results = []
    for statement, scope in unrolled.each(kind):
        with unrolled.report:
            results.append(build(statement, scope))
    return results


def _type(signs: Signs, node: nodes.LexicalType, scope: Scope) -> LexicalType:
    sign = signs.sign(node, scope)
    names = set(sign.term.constants())
    if len(names) > MOST_FREE_NAMES:
        message = f"a type has at most {MOST_FREE_NAMES} free names, and this one has {len(names)}"
        raise Fault(node.term.span, message, "write such an item as an `entry`")
    if quoted := [part for part in nodes.walk(node.term) if isinstance(part, nodes.String)]:
        help = f'write a name here, and limit it: `for f in ["{quoted[0].text}"]`'
        raise Fault(quoted[0].span, "the free names of a type are variables, not constants", help)
    limits = {}
    for restriction in node.restrictions:
        name = restriction.variable.text
        if name not in names or name in limits:
            cause = "is limited twice" if name in limits else "is no free name of the logical form"
            help = f"the free names here are: {', '.join(sorted(names)) or 'none'}"
            raise Fault(restriction.variable.span, f"`{name}` {cause}", help)
        values = scope.texts(restriction.values)
        limits[name] = tuple(constant(value, restriction.values.span) for value in values)
    return LexicalType(scope.symbol(node.name), sign, limits)


def _entries(signs: Signs, node: nodes.Entry, scope: Scope) -> list[Entry]:
    """A list of forms gives an entry each."""
    sign = signs.sign(node, scope)
    forms = ["".join(cut(text, "characters")) for text in scope.texts(node.form)]
    if not all(forms):
        help = "every item is spelled with at least one character; leave zero morphemes out"
        raise Fault(node.form.span, "an entry's form cannot be empty", help)
    return [Entry(form, sign) for form in forms]


def _syllables(node: nodes.Syllables, scope: Scope) -> SyllableRule:
    usage = 'write `syllables vowels "aeiou" onset 1`'
    options: dict[str, nodes.Value] = {}
    for name, value in node.options:
        if name.text not in ("vowels", "onset") or name.text in options:
            raise Fault(name.span, "`syllables` takes `vowels` and `onset`, once each", usage)
        options[name.text] = value
    vowels = "".join(scope.texts(options["vowels"])) if "vowels" in options else ""
    onset = scope.integer(options["onset"]) if "onset" in options else 1
    if not vowels.strip() or onset < 0:
        raise Fault(node.span, "a syllable rule needs vowels, and an onset of 0 or more", usage)
    return SyllableRule(vowels, onset)


def spelling_rule(unrolled: Unrolled) -> tuple[nodes.Rule, Scope]:
    letters = nodes.Alternative((nodes.Postfix(nodes.AnyUnit(), "+"),))
    *_, (node, scope) = (nodes.Spelling((letters,)), unrolled.scope), *unrolled.each(nodes.Spelling)
    rule = nodes.Rule(nodes.Name("spelling", span=node.span), node.alternatives, span=node.span)
    return rule, scope


def _refuse_repeats(unrolled: Unrolled) -> None:
    seen: dict[object, Span] = {}
    for kind in (nodes.LexicalType, nodes.Start, nodes.Syllables, nodes.Spelling):
        for node, scope in unrolled.each(kind):
            with unrolled.report:
                name = scope.symbol(node.name) if isinstance(node, nodes.LexicalType) else ""
                what, named = f"type {name}" if name else kind.__name__.lower(), bool(name)
                if (first := seen.get((what, node.span.source))) is not None:
                    help = f"the first is on line {first.line}; keep one{', or rename one' * named}"
                    raise Fault(node.span, f"`{what}` is declared twice", help)
                seen[what, node.span.source] = node.span


def _refuse_foreign(unrolled: Unrolled) -> None:
    for kind in (
        nodes.Segment,
        nodes.Marks,
        nodes.Edges,
        nodes.Units,
        nodes.Committee,
        nodes.Threshold,
        nodes.Refuse,
    ):
        for node, _ in unrolled.each(kind):
            unrolled.report.error(
                node.span,
                f"`{kind.__name__.lower()}` has no meaning in a CCG inventory",
                "remove it: words are spelled in characters and cut between lexical items",
            )


def _check_start(unrolled: Unrolled, inventory: Inventory) -> None:
    if not any(_may_give(sign, inventory.start) for sign in inventory.signs()):
        kinds = (nodes.Start, nodes.Atom, nodes.Spelling, nodes.Syllables)
        span = next(node.span for kind in kinds for node, _ in unrolled.each(kind))
        name = inventory.start if str(inventory.start) else "N"
        unrolled.report.error(
            span,
            f"no type or entry gives `{name}`, the category of a whole example",
            f"add one, as in `type stem = {name} : c`, or name another category with `start`",
        )


def _may_give(sign: Sign, wanted: Category) -> bool:
    features = {
        name: atom.feature or name for atom in atoms_of(wanted) for name in sign.term.constants()
    }
    category = with_features(sign.category, features)
    while not accepts(wanted, category) and isinstance(category, Functor):
        category = category.result
    return accepts(wanted, category)
