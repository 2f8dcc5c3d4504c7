"""The values of params and loop variables, and the names that hold them as indices."""

import math
import re
import unicodedata
from collections.abc import Iterable, Mapping
from functools import cache

import regex

from gramlet.dsl.diagnostics import AlreadyReported, Fault, Report
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.mistakes import DEEPEST
from gramlet.dsl.syntax.printer import show_number
from gramlet.dsl.syntax.tokens import INDEX
from gramlet.runtime.ir import named_classes
from gramlet.runtime.ir.grammar import NamedClass

Scalar = float | str | NamedClass
Value = Scalar | tuple[Scalar, ...]

LONGEST_LIST = 100_000
MOST_MEMBERS = 32  # of a committee
MOST_ITEMS = 500_000  # of all lists together, counted at each use


class Params:
    """Evaluated on first use, so that their order does not matter."""

    def __init__(
        self, definitions: Mapping[str, nodes.Param | None], report: Report, seat: int = 0
    ) -> None:
        self.seat = seat  # which member of the committee this is
        self.definitions = definitions  # None where the line did not parse
        self.values: dict[str, Value] = {}
        self.report = report
        self._open: list[str] = []
        self._room = MOST_ITEMS

    def spend(self, items: int, node: nodes.Node) -> None:
        self._room -= max(0, items)
        if self._room < 0:
            message = f"the grammar's lists come to more than {MOST_ITEMS:,} items"
            raise Fault(node.span, message, "use long lists in fewer places")

    def get(self, name: str) -> Value | None:
        if name not in self.values and name in self.definitions and name not in self._open:
            definition = self.definitions[name]
            if definition is None:
                raise AlreadyReported
            if len(self._open) > DEEPEST:
                message = f"params depend on each other more than {DEEPEST} deep"
                raise Fault(definition.span, message, "write the value itself")
            self._open.append(name)
            try:
                if isinstance(definition, nodes.Committee):
                    self.values[name] = self.seats(definition)[self.seat]
                else:
                    self.values[name] = Scope(self, {}).value(definition.value)
            finally:
                self._open.pop()
        return self.values.get(name)

    def seats(self, committee: nodes.Committee) -> tuple[Scalar, ...]:
        """The value that each member takes."""
        values = Scope(self, {}).value(committee.value)
        if not isinstance(values, tuple) or not 0 < len(values) <= MOST_MEMBERS:
            message = f"a committee needs a range or a list, of 1 to {MOST_MEMBERS} values"
            raise Fault(committee.value.span, message, 'write 1..3, or ["long", "short"]')
        return values


class Scope:
    """The params, and the variables of the loops round a statement."""

    __slots__ = ("params", "variables")

    def __init__(self, params: Params, variables: Mapping[str, Scalar]) -> None:
        self.params = params
        self.variables = variables

    def binding(self, name: str, value: Scalar) -> "Scope":
        return Scope(self.params, {**self.variables, name: value})

    def lookup(self, name: str) -> Value | None:
        if name in self.variables:
            return self.variables[name]
        return self.params.get(name) if name in self.params.definitions else None

    def value(self, node: nodes.Value) -> Value:
        match node:
            case nodes.String():
                return node.text
            case nodes.Number():
                if not math.isfinite(node.value):
                    raise Fault(node.span, "this number is too large", "keep it under 1e308")
                return node.value
            case nodes.Name():
                return self._known(node.text, node)
            case nodes.Offset():
                return self.number(node.name) + node.amount
            case nodes.Range():
                first, last = self.integer(node.first), self.integer(node.last)
                _check_length(last - first + 1, node)
                self.params.spend(last - first + 1, node)
                return tuple(range(first, last + 1))
            case nodes.List():
                return self._list(node)
            case nodes.ClassName():
                return self.named_class(node)

    def items(self, node: nodes.Value) -> tuple[Scalar, ...]:
        value = self.value(node)
        items = value if isinstance(value, tuple) else (value,)
        self.params.spend(len(items), node)
        return items

    def texts(self, node: nodes.Value) -> list[str]:
        return [as_text(_not_class(item, node)) for item in self.items(node)]

    def text(self, node: nodes.Value) -> str:
        value = self.value(node)
        if isinstance(value, tuple):
            raise Fault(node.span, "expected a string, found a list", "loop over it with `for`")
        return as_text(_not_class(value, node))

    def number(self, node: nodes.Value) -> float:
        value = self.value(node)
        if isinstance(value, NamedClass):
            raise _misplaced(value, node)
        if isinstance(value, str | tuple):
            found = "a string" if isinstance(value, str) else "a list"
            raise Fault(node.span, f"expected a number, found {found}", "write one such as 2")
        return value

    def integer(self, node: nodes.Value) -> int:
        value = self.number(node)
        if not math.isfinite(value) or value != int(value):
            raise Fault(node.span, f"expected a whole number, found {value}", "round it")
        return int(value)

    def symbol(self, name: nodes.Name) -> str:
        """The name with its indices filled in."""
        if "<" not in name.text:
            return name.text
        pieces = _pieces(name.text)
        return "".join([p if isinstance(p, str) else self._index(*p, name) for p in pieces])

    def _index(self, variable: str, offset: int, name: nodes.Name) -> str:
        number = re.fullmatch("[0-9]{1,9}", variable)
        value = int(variable) if number else self._known(variable, name)
        if isinstance(value, tuple):
            help = f"loop over it: for item in {variable} {{ ... }}"
            raise Fault(name.span, f"`{variable}` is a list, not an index", help)
        value = _not_class(value, name)
        if isinstance(value, str) and offset:
            help = "loop over a range such as 1..3"
            raise Fault(name.span, f"`{variable}` is a string, so it cannot be added to", help)
        return name_part(value if isinstance(value, str) else show_number(value + offset))

    def _known(self, name: str, node: nodes.Node) -> Value:
        value = self.lookup(name)
        if value is not None:
            return value
        if name in self.params.definitions:
            raise Fault(node.span, f"`{name}` is defined by itself", "give it a value")
        guess = self.params.report.did_you_mean(name, self.names())
        help = guess or f'define it with `param {name} = ...`, or write "{name}" for the text'
        if f"<{name}>" in node.span.text and name[0].isupper():
            plain = node.span.text.replace(f"<{name}>", name)
            help = f"write `{plain}` for that one symbol; only what varies goes in `< >`"
        elif isinstance(node, nodes.Name) and "<" in node.text and not guess:
            help = f"define it with `param {name} = ...`, or loop over it with `for {name} in ...`"
        raise Fault(node.span, f"`{name}` is no param or loop variable", help)

    def named_class(self, node: nodes.ClassName) -> NamedClass:
        if named_classes.membership(node.text):
            return NamedClass(node.text)
        help = "write a script as Unicode names it, such as `script.Han` or `script.Cyrillic`"
        if not node.text.startswith("script."):
            listed = f"the classes are {', '.join(named_classes.NAMES)} and script.NAME"
            help = self.params.report.did_you_mean(node.text, named_classes.NAMES) or listed
        raise Fault(node.span, f"there is no class `{node.text}`", help)

    def _list(self, node: nodes.List) -> tuple[Scalar, ...]:
        """Inner lists are spliced in, and a word that is no param stands for itself."""
        found: list[Scalar] = []
        for item in node.items:
            if isinstance(item, nodes.Name) and self.lookup(item.text) is None:
                found.append(self.symbol(item))
            else:
                found += self.items(item)
            _check_length(len(found), node)
        return tuple(found)

    def names(self) -> Iterable[str]:
        return [*self.variables, *self.params.definitions]


def as_text(value: Scalar) -> str:
    if isinstance(value, NamedClass):
        return value.text
    return value if isinstance(value, str) else show_number(value)


def _not_class(value: Scalar, node: nodes.Node) -> float | str:
    if isinstance(value, NamedClass):
        raise _misplaced(value, node)
    return value


def _misplaced(value: NamedClass, node: nodes.Node) -> Fault:
    help = f"a class stands only after `any of` or `except`, as in `any of {value.text}`"
    return Fault(node.span, f"`{node.span.text[:40]}` is a class of units", help)


def name_part(text: str) -> str:
    """The text with its code point in place of each character that cannot be in a name."""
    text = unicodedata.normalize("NFC", text)
    return text if text.isascii() and text.isalnum() else regex.sub(r"\W", _code_point, text)


def _code_point(match: regex.Match) -> str:
    return f"_{ord(match[0]):X}"


@cache
def _pieces(name: str) -> list[str | tuple[str, int]]:
    """`Colloc<n-1>` is "Colloc", ("n", -1)."""
    pieces: list[str | tuple[str, int]] = []
    end = 0
    for match in regex.finditer(INDEX, name):
        variable, sign, amount = match.groups()
        pieces += [name[end : match.start()], (variable, int(sign + amount) if sign else 0)]
        end = match.end()
    return [*pieces, name[end:]]


def _check_length(length: int, node: nodes.Node) -> None:
    if length > LONGEST_LIST:
        raise Fault(node.span, f"this has more than {LONGEST_LIST:,} items", "shorten it")
