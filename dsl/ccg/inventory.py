"""The pass that turns CCG statements into an `Inventory`."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any, TypeVar, get_args

from gramlet.dsl.ccg.signs import Signs, constant
from gramlet.dsl.ccg.traits import with_traits
from gramlet.dsl.diagnostics import Fault, Span
from gramlet.dsl.passes.declarations import declared_units
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.categories import (
    Atom,
    Category,
    accepts,
    renamed,
    spine_of,
    variables_of,
)
from gramlet.runtime.ir.form_models import FormModel
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.inventory import (
    COMPOSITIONS,
    RAISINGS,
    Combinator,
    Entry,
    Input,
    Inventory,
    LexicalType,
    Limits,
    Sign,
    SyllableRule,
)
from gramlet.runtime.ir.units import spaced

MOST_FREE_NAMES = 3  # a type is tried with every choice of constants for them
LONGEST_CONTEXT = 8  # for `meanings`

Result = TypeVar("Result")


def build_inventory(unrolled: Unrolled, spelling: Grammar) -> Inventory | None:
    """None if `unrolled.report` has errors. Where an import and its importer both give a type's
    name, or a statement of which there is one, the importer's stands. Combinators add up."""
    signs = Signs(unrolled)
    types = _each(unrolled, nodes.LexicalType, lambda node, scope: _type(signs, node, scope))
    entries = _each(unrolled, nodes.Entry, lambda node, scope: _entries(signs, node, scope))
    starts = _each(unrolled, nodes.Start, lambda node, scope: signs.category(node.category, scope))
    syllables = _each(unrolled, nodes.Syllables, _syllables)
    rules = _each(unrolled, nodes.Combinators, lambda node, scope: _rules(signs, node, scope))
    meanings = _each(unrolled, nodes.Meanings, _meanings)
    neighbours = _each(unrolled, nodes.Neighbours, _neighbours)
    reads = _each(unrolled, nodes.Reads, _reads)
    units = declared_units(unrolled)
    patterns = with_traits({pattern.name: pattern for pattern in types}, unrolled)
    _refuse_repeats(unrolled)
    _refuse_foreign(unrolled)
    if unrolled.report.failed:
        return None
    inventory = Inventory(
        start=starts[-1] if starts else Atom(next(iter(signs.atoms), "")),
        types=patterns,
        spelling=replace(spelling, units=None),
        entries=tuple(dict.fromkeys(entry for group in entries for entry in group)),
        syllables=syllables[-1] if syllables else None,
        combinators=tuple(dict.fromkeys(rule for group in rules for rule in group)),
        reads=reads[-1] if reads else Inventory.reads,
        units=units or Inventory.units,
        meanings=meanings[-1] if meanings else Inventory.meanings,
        neighbours=neighbours[-1] if neighbours else Inventory.neighbours,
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
    allowed: Limits = {}
    excluded: Limits = {}
    for restriction in node.restrictions:
        name, limits = restriction.variable.text, excluded if restriction.excludes else allowed
        if name not in names or name in limits:
            cause = "is limited twice" if name in limits else "is no free name of the logical form"
            help = f"the free names here are: {', '.join(sorted(names)) or 'none'}"
            raise Fault(restriction.variable.span, f"`{name}` {cause}", help)
        values = scope.texts(restriction.values)
        limits[name] = tuple(constant(value, restriction.values.span) for value in values)
    return LexicalType(
        scope.symbol(node.name), sign, FormModel.usual(sign.category), allowed, excluded
    )


def _entries(signs: Signs, node: nodes.Entry, scope: Scope) -> list[Entry]:
    """A list of forms gives an entry each."""
    sign = signs.sign(node, scope)
    if node.bound and isinstance(sign.category, Atom):
        message = "an affix attaches to its argument, and this category has none"
        raise Fault(node.category.span, message, "write `entry`, or give the category a slash")
    return [Entry(spaced(text), sign, node.bound) for text in scope.texts(node.form)]


def _rules(signs: Signs, node: nodes.Combinators, scope: Scope) -> list[Combinator]:
    found = []
    for rule in node.rules:
        if rule.name not in (*COMPOSITIONS, *RAISINGS):
            help = f"there are {', '.join((*COMPOSITIONS, *RAISINGS))}; application is always on"
            raise Fault(rule.span, f"there is no combinator `{rule.name}`", help)
        if rule.name in COMPOSITIONS and rule.category:
            raise Fault(rule.category.span, "composition applies to all categories", "delete this")
        raised = signs.category(rule.category, scope) if rule.category else None
        if rule.name in RAISINGS and (raised is None or variables_of(raised)):
            help = f"name one without variables, as in `{rule.name} NP`"
            raise Fault(rule.span, "type raising needs the category that it raises", help)
        found.append(Combinator(rule.name, raised))
    return found


def _reads(node: nodes.Reads, scope: Scope) -> Any:
    if node.kind.text not in get_args(Input):
        help = f"write one of: {', '.join(get_args(Input))}"
        raise Fault(node.kind.span, f"unknown input `{node.kind.text}`", help)
    return node.kind.text


def _meanings(node: nodes.Meanings, scope: Scope) -> int:
    if not 0 <= (depth := scope.integer(node.value)) <= LONGEST_CONTEXT:
        help = f"a constant can depend on 0 to {LONGEST_CONTEXT} others"
        raise Fault(node.value.span, "this number is out of range", help)
    return depth


def _neighbours(node: nodes.Neighbours, scope: Scope) -> float:
    if not 0 <= (weight := float(scope.number(node.value))) <= 10:
        help = "the weight of neighbouring words is from 0 to 10"
        raise Fault(node.value.span, "this number is out of range", help)
    return weight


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
    once = (nodes.Start, nodes.Syllables, nodes.Spelling, nodes.Meanings, nodes.Neighbours)
    for kind in (nodes.LexicalType, nodes.Reads, *once):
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
        kinds: Any = (nodes.Start, nodes.Atom, nodes.CcgStatement)
        span = next(node.span for kind in kinds for node, _ in unrolled.each(kind))
        name = inventory.start if str(inventory.start) else "N"
        unrolled.report.error(
            span,
            f"no type or entry gives `{name}`, the category of a whole example",
            f"add one, as in `type stem = {name} : c`, or name another category with `start`",
        )


def _may_give(sign: Sign, wanted: Category) -> bool:
    """Whether it gives `wanted` once it has its arguments, with some choice of constants."""
    variables = {name: f"?{name} " for name in sign.term.constants()}
    return any(accepts(wanted, part) for part in spine_of(renamed(sign.category, variables)))
