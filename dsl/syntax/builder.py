"""Builds the syntax tree as the parser reduces: a method for each rule of ag.lark."""

import re
import unicodedata
from typing import Any

from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.tokens import Token

Parts = list[Any]  # tokens, nodes and lists of nodes


def _name(token: Token) -> nodes.Name:
    return nodes.Name(unicodedata.normalize("NFC", token.text), span=token.span)


def _names(parts: Parts) -> tuple[nodes.Name, ...]:
    return tuple(_name(part) for part in parts if isinstance(part, Token) and part.type == "NAME")


def _nodes(parts: Parts) -> tuple[Any, ...]:
    return tuple([part for part in parts if isinstance(part, nodes.Node)])


def _span(parts: Parts) -> Any:
    last = parts[-1][-1] if isinstance(parts[-1], list) else parts[-1]
    return parts[0].span.to(last.span)


def _appended(parts: Parts) -> list[Any]:
    """For a left-recursive rule: the list so far, with the new node if there is one."""
    found = parts[0] if parts and isinstance(parts[0], list) else []
    if parts and isinstance(parts[-1], nodes.Node):
        found.append(parts[-1])
    return found


class Builder:
    block = items = values = operands = staticmethod(_appended)

    def broken(self, parts: Parts) -> nodes.Broken:
        return nodes.Broken(tuple(parts[0].text.split()), span=parts[0].span)

    def rule(self, parts: Parts) -> nodes.Rule:
        adapted = parts[0].text == "@"
        span = parts[0].span.to(parts[-1][-1].span)
        return nodes.Rule(_name(parts[adapted]), parts[-1], adapted, _nodes(parts), span=span)

    def setting(self, parts: Parts) -> nodes.Setting:
        name, *prior = _names(parts)
        return nodes.Setting(name, _nodes(parts), *prior, span=_span(parts))

    def alternatives(self, parts: Parts) -> tuple[nodes.Alternative, ...]:
        return tuple(parts[::2])

    def alternative(self, parts: Parts) -> nodes.Alternative:
        items = parts[0]
        if len(parts) == 1:
            return nodes.Alternative(tuple(items), span=items[0].span.to(items[-1].span))
        return nodes.Alternative(tuple(items), parts[2], span=items[0].span.to(parts[3].span))

    def postfix(self, parts: Parts) -> nodes.Postfix:
        return nodes.Postfix(parts[0], parts[1].text, span=_span(parts))

    def counted(self, parts: Parts) -> nodes.Counted:
        most = None if isinstance(parts[-2], Token) else parts[-2]
        return nodes.Counted(parts[0], parts[2], most, span=_span(parts))

    def name(self, parts: Parts) -> nodes.Name:
        return _name(parts[0])

    def string(self, parts: Parts) -> nodes.String:
        text = parts[0].text[1:-1]
        if "\\" in text:
            text = re.sub(r"\\(.)", r"\1", text)
        return nodes.String(unicodedata.normalize("NFC", text), span=parts[0].span)

    def group(self, parts: Parts) -> nodes.Group:
        return nodes.Group(parts[1], span=_span(parts))

    def any_(self, parts: Parts) -> nodes.AnyUnit:
        lists = {word.text: tuple(values) for word, values in _pairs(parts[1:])}
        return nodes.AnyUnit(lists.get("of", ()), lists.get("except", ()), span=_span(parts))

    def list_(self, parts: Parts) -> nodes.List:
        return nodes.List(tuple(parts[1]) if len(parts) > 2 else (), span=_span(parts))

    def class_name(self, parts: Parts) -> nodes.ClassName:
        return nodes.ClassName("".join(part.text for part in parts), span=_span(parts))

    def range_(self, parts: Parts) -> nodes.Range:
        return nodes.Range(parts[0], parts[2], span=_span(parts))

    def number(self, parts: Parts) -> nodes.Number:
        return nodes.Number(float("".join(part.text for part in parts)), span=_span(parts))

    def offset(self, parts: Parts) -> nodes.Offset:
        return nodes.Offset(_name(parts[0]), self.number(parts[1:]).value, span=_span(parts))

    def param(self, parts: Parts) -> nodes.Param:
        return nodes.Param(_name(parts[1]), parts[3], span=_span(parts))

    def import_(self, parts: Parts) -> nodes.Import:
        return nodes.Import(self.string(parts[1:]), span=_span(parts))

    def loop(self, parts: Parts) -> nodes.Loop:
        return nodes.Loop(_name(parts[1]), parts[3], tuple(parts[5]), span=_span(parts))

    def condition(self, parts: Parts) -> nodes.Condition:
        return nodes.Condition(_name(parts[1]), parts[3], tuple(parts[5]), span=_span(parts))

    def committee(self, parts: Parts) -> nodes.Committee:
        return nodes.Committee(_name(parts[1]), parts[3], span=_span(parts))

    def threshold(self, parts: Parts) -> nodes.Threshold:
        return nodes.Threshold(parts[1], span=_span(parts))

    def refuse(self, parts: Parts) -> nodes.Refuse:
        return nodes.Refuse(_nodes(parts), self.string(parts[-1:]), span=_span(parts))

    def start(self, parts: Parts) -> nodes.Start:
        return nodes.Start(parts[1], span=_span(parts))

    def segment(self, parts: Parts) -> nodes.Segment:
        return nodes.Segment(_names(parts), span=_span(parts))

    def fixed(self, parts: Parts) -> nodes.Fixed:
        return nodes.Fixed(_nodes(parts), span=_span(parts))

    def marks(self, parts: Parts) -> nodes.Marks:
        return nodes.Marks(tuple(parts[1]), span=_span(parts))

    def edges(self, parts: Parts) -> nodes.Edges:
        return nodes.Edges(parts[1], parts[-1], span=_span(parts))

    def units(self, parts: Parts) -> nodes.Units:
        return nodes.Units(_name(parts[1]), span=_span(parts))

    def test(self, parts: Parts) -> nodes.TestLine:
        return nodes.TestLine(_name(parts[1]), *_nodes(parts), span=_span(parts))

    def atom(self, parts: Parts) -> nodes.Atom:
        return nodes.Atom(_name(parts[1]), parts[3], span=_span(parts))

    def lexical_type(self, parts: Parts) -> nodes.LexicalType:
        restrictions = tuple(parts[6:])
        return nodes.LexicalType(
            _name(parts[1]), parts[3], parts[5], restrictions, span=_span(parts)
        )

    def restriction(self, parts: Parts) -> nodes.Restriction:
        return nodes.Restriction(
            _name(parts[1]), parts[3], parts[2].text == "except", span=_span(parts)
        )

    def entry(self, parts: Parts) -> nodes.Entry:
        return nodes.Entry(
            parts[1], parts[3], parts[5], parts[0].text == "affix", span=_span(parts)
        )

    def syllables(self, parts: Parts) -> nodes.Syllables:
        options = tuple((_name(name), value) for name, value in _pairs(parts[1:]))
        return nodes.Syllables(options, span=_span(parts))

    def spelling(self, parts: Parts) -> nodes.Spelling:
        return nodes.Spelling(parts[1], span=parts[0].span.to(parts[1][-1].span))

    def combinators(self, parts: Parts) -> nodes.Combinators:
        return nodes.Combinators(_nodes(parts), span=_span(parts))

    def combinator(self, parts: Parts) -> nodes.Combinator:
        return nodes.Combinator(parts[0].text + parts[1].text, *_nodes(parts), span=_span(parts))

    def type_names(self, parts: Parts) -> list[nodes.Name]:
        return list(_names(parts))

    def silent(self, parts: Parts) -> nodes.Silent:
        return nodes.Silent(tuple(parts[1]), span=_span(parts))

    def unknown(self, parts: Parts) -> nodes.Unknown:
        return nodes.Unknown(tuple(parts[1]), span=_span(parts))

    def sounds(self, parts: Parts) -> nodes.Sounds:
        return nodes.Sounds(tuple(parts[2]), parts[4], span=_span(parts))

    def cache(self, parts: Parts) -> nodes.Cache:
        level, *absent = _names(parts)
        return nodes.Cache(tuple(parts[3]), level, _nodes(parts), *absent, span=_span(parts))

    def meanings(self, parts: Parts) -> nodes.Meanings:
        return nodes.Meanings(parts[1], span=_span(parts))

    def neighbours(self, parts: Parts) -> nodes.Neighbours:
        return nodes.Neighbours(parts[1], span=_span(parts))

    def reads(self, parts: Parts) -> nodes.Reads:
        return nodes.Reads(_name(parts[1]), span=_span(parts))

    def function_type(self, parts: Parts) -> nodes.FunctionType:
        return nodes.FunctionType(parts[0], parts[2], span=_span(parts))

    def parenthesised(self, parts: Parts) -> nodes.Node:
        parts[1].span = _span(parts)
        return parts[1]

    def functor(self, parts: Parts) -> nodes.Functor:
        return nodes.Functor(parts[0], parts[1].text, parts[2], span=_span(parts))

    def atomic_category(self, parts: Parts) -> nodes.AtomicCategory:
        return nodes.AtomicCategory(_name(parts[0]), _nodes(parts), span=_span(parts))

    def variable(self, parts: Parts) -> nodes.Name:
        return nodes.Name(f"?{_name(parts[1]).text}", span=_span(parts))

    def category_variable(self, parts: Parts) -> nodes.AtomicCategory:
        return nodes.AtomicCategory(parts[0], span=parts[0].span)

    def lambda_(self, parts: Parts) -> nodes.Lambda:
        return nodes.Lambda(_names(parts), parts[-1], span=_span(parts))

    def call(self, parts: Parts) -> nodes.Call:
        return nodes.Call(parts[0], _nodes(parts[1:]), span=_span(parts))


def _pairs(parts: Parts) -> list[tuple[Any, Any]]:
    return list(zip(parts[::2], parts[1::2], strict=True))
