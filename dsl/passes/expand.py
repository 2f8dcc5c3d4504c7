"""Multiplies `?`, `{m,n}` and `|` out into alternatives, and makes symbols for `+` and `any`."""

from collections.abc import Hashable, Iterable
from typing import NamedTuple

from gramlet.dsl.diagnostics import Fault, Report, Span
from gramlet.dsl.passes.draft import Children, Draft
from gramlet.dsl.passes.values import Scope, as_text
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.printer import show, show_number
from gramlet.runtime.ir.grammar import NamedClass, Text
from gramlet.runtime.ir.listing import show_children

MOST_ALTERNATIVES = 10_000  # from one expression
LONGEST_RULE = 1_000
MOST_CHILDREN = 1_000_000  # in the whole grammar; a rule itself counts as four
LIGHTEST, HEAVIEST = 1e-100, 1e100

Operand = Text | NamedClass | str  # of `any`; a plain string names a symbol
Ways = list[tuple[Children, float]]  # what an expression can stand for, with weights

_NOTHING: Ways = [((), 1.0)]


class TooLarge(Fault):
    """The grammar as a whole is past its limit, so no further rule is worth expanding."""


class ClassExpression(NamedTuple):
    """The operands of `any`: literals, and symbols that stand for their units."""

    members: tuple[Operand, ...] | None
    excluded: tuple[Operand, ...]


class Expander:
    def __init__(self, draft: Draft, report: Report) -> None:
        self.classes: dict[str, ClassExpression] = {}
        self.uses: dict[tuple[str, Span], Scope] = {}  # of symbols
        self._draft = draft
        self._report = report
        self._helpers: dict[Hashable, str] = {}
        self._room = MOST_CHILDREN

    def alternative(self, node: nodes.Alternative, scope: Scope) -> Ways:
        ways = self.item(node.items[0], scope)
        if len(node.items) > 1:
            ways = self._product([ways, *(self.item(i, scope) for i in node.items[1:])], node)
        self._spend(4 * len(ways), node)
        if node.weight is None:
            return ways
        factor = scope.number(node.weight)
        ways = [(children, weight * factor) for children, weight in ways]
        if not all(LIGHTEST <= weight <= HEAVIEST for _, weight in ways):
            message = f"the weight {show_number(factor)} is out of range"
            raise Fault(node.weight.span, message, "a weight is positive: from 1e-100 to 1e100")
        return ways

    def item(self, node: nodes.Item, scope: Scope) -> Ways:
        match node:
            case nodes.Name():
                if scope.lookup(node.text) is None:
                    return [((self._symbol(node, scope),), 1.0)]
                return [(_literal(text), 1.0) for text in scope.texts(node)]
            case nodes.String():
                return [(_literal(node.text), 1.0)]
            case nodes.AnyUnit():
                return [((self._class(node, scope),), 1.0)]
            case nodes.Group():
                self._check_parentheses(node)
                return self._operand(node, scope)
            case nodes.Postfix():
                ways = self._operand(node.item, scope)
                if node.operator != "?":
                    ways = self._one_or_more(ways, node)
                return ways if node.operator == "+" else ways + _NOTHING
            case nodes.Counted():
                return self._counted(node, scope)

    def _operand(self, node: nodes.Item, scope: Scope) -> Ways:
        if isinstance(node, nodes.Group):
            return _union((self.alternative(inner, scope) for inner in node.alternatives), node)
        return self.item(node, scope)

    def _symbol(self, node: nodes.Name, scope: Scope) -> str:
        symbol = scope.symbol(node)
        self.uses[symbol, node.span] = scope
        return symbol

    def _check_parentheses(self, node: nodes.Group) -> None:
        (first, *others), text = node.alternatives, show(node)
        if others or first.weight or [type(item) for item in first.items] == [nodes.AnyUnit]:
            return
        optional = f"{text}?"
        if len(first.items) == 1:
            inner = text[1:-1]
            optional = f"{inner[:-1]}*" if inner[-1] in "+*" else f"{inner.removesuffix('?')}?"
            optional = f"{text}?" if inner[-1] == "}" else optional
        help = f"write `{optional}` if it is optional, or else drop the parentheses"
        self._report.error(node.span, "parentheses alone do not make a part optional", help)

    def _counted(self, node: nodes.Counted, scope: Scope) -> Ways:
        least = scope.integer(node.least)
        most = least if node.most is None else scope.integer(node.most)
        if not 0 <= least <= most:
            help = "in `{m,n}`, 0 <= m <= n"
            raise Fault(node.span, f"cannot repeat from {least} to {most} times", help)
        if most > LONGEST_RULE:
            raise _too_long(node)
        ways = self._operand(node.item, scope)
        if node.most is None:
            rest = self._one_or_more(ways, node)
            return self._product([*[ways] * (least - 1), rest], node) if least else rest + _NOTHING
        powers = [self._product([ways] * least, node)]
        while len(powers) <= most - least:
            powers.append(self._product([powers[-1], ways], node))
        return _union(powers, node)

    def _product(self, factors: list[Ways], node: nodes.Node) -> Ways:
        self._spend(len(factors), node)
        count, length = 1, 0
        for ways in factors:
            count *= len(ways)
            length += (
                len(ways[0][0]) if len(ways) == 1 else max((len(c) for c, _ in ways), default=0)
            )
            if count > MOST_ALTERNATIVES:
                raise _too_many(node)
        if length > LONGEST_RULE:
            raise _too_long(node)
        self._spend(max(0, count * length - len(factors)), node)
        found = _NOTHING
        for ways in factors:
            found = [(left + right, a * b) for left, a in found for right, b in ways]
        return found

    def _spend(self, amount: int, node: nodes.Node) -> None:
        self._room -= amount
        if self._room < 0:
            message = f"the grammar expands to more than {MOST_CHILDREN:,} symbols"
            raise TooLarge(node.span, message, "give repeated parts symbols of their own")

    def _one_or_more(self, ways: Ways, node: nodes.Node) -> Ways:
        if any(not children for children, _ in ways):
            help = "make the repeated part non-empty; `X*` repeats X or leaves it out"
            raise Fault(node.span, "this repeats something that can be empty", help)
        key = frozenset(merged(ways).items())
        if key not in self._helpers:
            self._spend(sum(8 + 2 * len(children) for children, _ in ways), node)
            text = " | ".join(show_children(children) for children, _ in ways[:20])
            bare = len(ways) == 1 and len(ways[0][0]) == 1 and not text.startswith("any ")
            symbol = self._helper(key, text if bare else f"({text})", "+", node.span)
            for children, weight in ways:
                self._draft.add(symbol, children, weight, node.span)
                self._draft.add(symbol, (*children, symbol), weight, node.span)
        return [((self._helpers[key],), 1.0)]

    def _class(self, node: nodes.AnyUnit, scope: Scope) -> str:
        members = self._operands(node.members, scope) if node.members else None
        excluded = self._operands(node.excluded, scope)
        self._spend(len(members or ()) + len(excluded), node)
        key = (members and frozenset(members), frozenset(excluded))
        if key not in self._helpers:
            text = "any"
            if members is not None:
                text += f" of {show_children(members[:20], ', ') or '[]'}"
            if excluded:
                text += f" except {show_children(excluded[:20], ', ')}"
            self.classes[self._helper(key, text, "", node.span)] = ClassExpression(
                members, excluded
            )
        return self._helpers[key]

    def _operands(self, values: Iterable[nodes.Value], scope: Scope) -> tuple[Operand, ...]:
        found: list[Operand] = []
        for value in values:
            if isinstance(value, nodes.Name) and scope.lookup(value.text) is None:
                found.append(self._symbol(value, scope))
            else:
                items = scope.items(value)
                found += [i if isinstance(i, NamedClass) else Text(as_text(i)) for i in items]
        return tuple(found)

    def _helper(self, key: Hashable, text: str, suffix: str, span: Span) -> str:
        """A hidden symbol, named for the expression that it stands for."""
        symbol = text + suffix
        if len(text) > 70 or symbol in self._draft.defined:
            symbol = f"{text[:60]}...{len(self._helpers)}{')' * text.startswith('(')}{suffix}"
        self._helpers[key] = symbol
        self._draft.define(symbol, span)
        self._draft.hidden.add(symbol)
        return symbol


def merged(ways: Ways) -> dict[Children, float]:
    weights: dict[Children, float] = {}
    for children, weight in ways:
        weights[children] = weights.get(children, 0.0) + weight
    return weights


def _literal(text: str) -> Children:
    return (Text(text),) if text.strip() else ()


def _union(parts: Iterable[Ways], node: nodes.Node) -> Ways:
    found: Ways = []
    for ways in parts:
        found += ways
        if len(found) > MOST_ALTERNATIVES:
            raise _too_many(node)
    return found


def _too_many(node: nodes.Node) -> Fault:
    message = f"this multiplies out to more than {MOST_ALTERNATIVES:,} alternatives"
    return Fault(node.span, message, "move a part of it into a named symbol: `Part -> A | B`")


def _too_long(node: nodes.Node) -> Fault:
    message = f"this makes a rule of more than {LONGEST_RULE:,} symbols"
    return Fault(node.span, message, "use `+`, or move a part of it into a named symbol")
