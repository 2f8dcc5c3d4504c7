"""Says which units each `any` stands for, without knowing the corpus."""

from collections import Counter

from gramlet.dsl.diagnostics import Fault, Report, Span
from gramlet.dsl.passes.draft import Draft
from gramlet.dsl.passes.expand import ClassExpression, Operand
from gramlet.runtime.ir.grammar import Unit, UnitClass
from gramlet.runtime.ir.graphs import components

MOST_PARTS = 200  # of a class that is built from other classes


def resolve_classes(draft: Draft, expressions: dict[str, ClassExpression], report: Report) -> None:
    def operands(symbol: str) -> list[str]:
        members, excluded = expressions[symbol]
        return [operand for operand in (*(members or ()), *excluded) if isinstance(operand, str)]

    def parts(symbol: str) -> list[str]:
        return operands(symbol) if symbol in expressions else draft.below(symbol)

    resolved: dict[str, UnitClass] = {}  # classes, and the symbols that are one unit long
    for symbol, *others in components(expressions, parts):
        if symbol in expressions and not others:
            with report:
                resolved[symbol] = _class(
                    expressions[symbol], resolved, draft, draft.defined[symbol]
                )
        elif not others and (units := _single_units(symbol, resolved, draft)):
            resolved[symbol] = units
        elif others:
            for member in {symbol, *others} & expressions.keys():
                help = "name only symbols that do not use this class"
                report.error(draft.defined[member], "this class is defined by itself", help)
    draft.classes = {symbol: resolved.get(symbol, UnitClass()) for symbol in expressions}


def _class(
    expression: ClassExpression, resolved: dict[str, UnitClass], draft: Draft, span: Span
) -> UnitClass:
    def units(operand: Operand) -> UnitClass:
        if not isinstance(operand, str):
            return UnitClass((operand,))
        if operand not in resolved and draft.rules.get(operand):
            help = f"each alternative of `{operand}` must be one literal, class or such symbol"
            raise Fault(span, f"`{operand}` is not a class of single units", help)
        return resolved.get(operand, UnitClass(()))

    members, excluded = expression
    found = UnitClass() if members is None else _union([units(member) for member in members])
    if excluded:
        found = UnitClass(found.members, (*found.excluded, _union([units(e) for e in excluded])))
    if _size(found) > MOST_PARTS:
        raise Fault(span, f"this class has more than {MOST_PARTS} parts", "list its units")
    return found


def _single_units(symbol: str, resolved: dict[str, UnitClass], draft: Draft) -> UnitClass | None:
    parts = []
    for child, *rest in draft.rules.get(symbol, ()):
        if rest or (isinstance(child, str) and child not in resolved):
            return None
        parts.append(resolved[child] if isinstance(child, str) else UnitClass((Unit(child.text),)))
    found = _union(parts)
    return found if _size(found) <= MOST_PARTS else None


def _union(parts: list[UnitClass]) -> UnitClass:
    if len(parts) == 1:
        return parts[0]
    if all(part.members is not None and not part.excluded for part in parts):
        return UnitClass(tuple(dict.fromkeys(unit for p in parts for unit in p.members or ())))
    return UnitClass(None, (UnitClass(None, tuple(parts)),))  # not what is in none of them


def _size(units: UnitClass) -> int:
    return 1 + sum(map(_size, units.excluded))


def absorb_classes(draft: Draft, start: str) -> None:
    """After `Phoneme -> any`, Phoneme can be the class itself, which saves a step in every tree.

    The model is the same if nothing else uses the class. A fixed symbol always takes its class,
    as that is the only choice in it to freeze.
    """
    reachable = draft.reachable([start])
    uses = Counter(child for symbol in reachable for child in draft.below(symbol))
    helpers = set(draft.classes)
    for symbol, rules in draft.rules.items():
        if symbol in reachable and len(rules) == 1:
            ((child, *rest),) = rules
            if rest or child not in helpers or not isinstance(child, str):
                continue
            if uses[child] == 1 or symbol in draft.fixed:
                rules.clear()
                draft.classes[symbol] = draft.classes[child]
                if child in draft.fixed:
                    draft.fixed.add(symbol)
