"""Where each name of a grammar is defined and used."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Literal

import regex

from gramlet.dsl.diagnostics import Report, Span
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.tokens import INDEX

Kind = Literal["symbol", "param", "variable", "atom", "type"]
Variables = Mapping[str, Span]  # where the enclosing loops name them


@dataclass
class Mention:
    kind: Kind
    span: Span
    defines: bool = False
    # What it refers to. In a loop, `Colloc<n>` is several symbols.
    meanings: list[Hashable] = field(default_factory=list)


class Index:
    def __init__(self, unrolled: Unrolled) -> None:
        self.unrolled = unrolled
        self._filled = _filled_names(unrolled)
        self.mentions = [
            mention
            for statements in unrolled.files.statements.values()
            for statement in statements
            for mention in self._in_node(statement, {}, None)
        ]

    def at(self, offset: int) -> Mention | None:
        """The innermost mention there: the `n` of `Colloc<n>` before the whole."""
        spans = (m for m in self.mentions if m.span.source is self.unrolled.source)
        around = [mention for mention in spans if mention.span.start <= offset <= mention.span.end]
        return min(around, key=lambda mention: len(mention.span.text), default=None)

    def references(self, mention: Mention) -> list[Mention]:
        meanings = set(mention.meanings)
        same_kind = (other for other in self.mentions if other.kind == mention.kind)
        return [other for other in same_kind if not meanings.isdisjoint(other.meanings)]

    def definitions(self, mention: Mention) -> list[Span]:
        """Those in force: an importer's replace the imported ones."""
        found = [other for other in self.references(mention) if other.defines]
        owner = {meaning: other.span.source for other in found for meaning in other.meanings}
        sources = {owner.get(meaning) for meaning in mention.meanings}
        return [other.span for other in found if other.span.source in sources]

    def defined(self, kind: Kind) -> list[str]:
        mentions = [
            mention for mention in self.mentions if mention.kind == kind and mention.defines
        ]
        if kind == "variable":
            return sorted({mention.span.text for mention in mentions})
        return sorted({str(meaning) for mention in mentions for meaning in mention.meanings})

    def _in_node(self, node: object, variables: Variables, bare: Kind | None) -> Iterator[Mention]:
        """`bare` is what a name is here if it is no param or variable."""
        match node:
            case nodes.Name():
                yield from self._in_name(node, variables, bare)
            case nodes.Rule():
                yield from self._in_name(node.parent, variables, "symbol", defines=True)
                yield from self._in_node([s.values for s in node.settings], variables, None)
                yield from self._in_node(node.alternatives, variables, "symbol")
            case nodes.Param(name, value):
                yield Mention("param", name.span, True, [name.text])
                yield from self._in_node(value, variables, None)
            case nodes.Loop(variable, values, body):
                yield Mention("variable", variable.span, True, [variable.span])
                yield from self._in_node(values, variables, None)
                yield from self._in_node(body, {**variables, variable.text: variable.span}, None)
            case nodes.Condition(variable, values, body):
                yield from self._in_node([variable, values, body], variables, None)
            case nodes.Atom(name):
                yield Mention("atom", name.span, True, [name.text])
            case nodes.AtomicCategory(name, features):
                kind: Kind = "atom" if self.unrolled.is_inventory else "symbol"
                if not name.text.startswith("?"):
                    yield from self._in_name(name, variables, kind)
                yield from self._in_term(features, variables)
            case nodes.Trait(types):
                for name in types:
                    yield from self._in_name(name, variables, "type")
                numbers = [setting.values for setting in getattr(node, "settings", ())]
                yield from self._in_node([numbers, getattr(node, "sounds", None)], variables, None)
            case nodes.LexicalType() | nodes.Entry():
                if isinstance(node, nodes.LexicalType):
                    yield from self._in_name(node.name, variables, "type", defines=True)
                limits = [limit.values for limit in getattr(node, "restrictions", ())]
                yield from self._in_node(
                    [getattr(node, "form", None), node.category, limits], variables, None
                )
                yield from self._in_term(node.term, variables)
            case nodes.TestLine(_, text, meaning):
                yield from self._in_node(text, variables, None)
                yield from self._in_term(meaning, variables)
            case nodes.Syllables(options):
                yield from self._in_node([value for _, value in options], variables, None)
            case nodes.Segment() | nodes.Fixed() | nodes.Spelling():
                yield from self._in_node(nodes.parts(node), variables, "symbol")
            case nodes.List():
                yield from self._in_node(node.items, variables, None)
            case nodes.Node() if not isinstance(node, nodes.Units | nodes.Reads):
                yield from self._in_node(nodes.parts(node), variables, bare)
            case tuple() | list():
                for part in node:
                    yield from self._in_node(part, variables, bare)

    def _in_term(self, term: object, variables: Variables) -> Iterator[Mention]:
        for node in nodes.walk(term):
            if isinstance(node, nodes.Name) and node.text in variables:
                yield Mention("variable", node.span, False, [variables[node.text]])

    def _in_name(
        self, name: nodes.Name, variables: Variables, bare: Kind | None, defines: bool = False
    ) -> Iterator[Mention]:
        if value := self._value(name.text, name.span, variables):
            yield value
            return
        if bare:
            yield Mention(bare, name.span, defines, list(self._filled.get(name.span, [name.text])))
        source, start, end = name.span
        for index in (
            regex.finditer(INDEX, source.text, pos=start, endpos=end) if "<" in name.text else ()
        ):
            if value := self._value(index[1], Span(source, *index.span(1)), variables):
                yield value

    def _value(self, name: str, span: Span, variables: Variables) -> Mention | None:
        if name in variables:
            return Mention("variable", span, False, [variables[name]])
        if name in self.unrolled.scope.params.definitions:
            return Mention("param", span, False, [name])
        return None


def _filled_names(unrolled: Unrolled) -> dict[Span, dict[str, None]]:
    """All that each name with an index comes to."""
    found: dict[Span, dict[str, None]] = defaultdict(dict)
    ignored = Report()
    for statement, scope in unrolled.statements:
        for node in nodes.walk(statement) if "<" in statement.span.text else ():
            if isinstance(node, nodes.Name) and "<" in node.text:
                with ignored:
                    found[node.span][scope.symbol(node)] = None
    return found
