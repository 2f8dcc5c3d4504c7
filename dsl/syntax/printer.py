"""Prints a syntax tree. Parsing what is printed gives the same tree."""

from collections.abc import Iterable

from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.listing import quoted
from gramlet.runtime.ir.listing import show_number as show_number

INDENT = "    "


def show_file(statements: Iterable[nodes.Statement]) -> str:
    return "".join(f"{show(statement)}\n" for statement in statements)


def show(node: nodes.Node) -> str:
    return _value(node) or _expression(node) or _ccg(node) or _ccg_model(node) or _statement(node)


def show_head(rule: nodes.Rule) -> str:
    """A rule up to its arrow."""
    settings = f"({_joined(rule.settings)})" if rule.settings else ""
    return f"{'@' * rule.adapted}{rule.parent.text}{settings}"


def show_block_head(block: nodes.Block) -> str:
    keyword = "for" if isinstance(block, nodes.Loop) else "if"
    return f"{keyword} {block.variable.text} in {show(block.values)} {{"


def _joined(parts: Iterable[nodes.Node], separator: str = ", ") -> str:
    return separator.join(map(show, parts))


def _value(node: nodes.Node) -> str:
    match node:
        case nodes.Name(text) | nodes.ClassName(text):
            return text
        case nodes.String(text):
            return quoted(text)
        case nodes.Number(value):
            return show_number(value)
        case nodes.Offset(name, amount):
            return f"{name.text}{'-' if amount < 0 else '+'}{show_number(abs(amount))}"
        case nodes.List(items):
            return f"[{_joined(items)}]"
        case nodes.Range(first, last):
            return f"{show(first)}..{show(last)}"
    return ""


def _expression(node: nodes.Node) -> str:
    match node:
        case nodes.Alternative(items, weight):
            return _joined(items, " ") + (f" [{show(weight)}]" if weight else "")
        case nodes.Group(alternatives):
            return f"({_joined(alternatives, ' | ')})"
        case nodes.AnyUnit(members, excluded):
            of = f" of {_joined(members)}" if members else ""
            return f"any{of}" + (f" except {_joined(excluded)}" if excluded else "")
        case nodes.Postfix(item, operator):
            return show(item) + operator
        case nodes.Counted(item, least, most):
            rest = "" if most == least else f",{show(most)}" if most else ","
            return f"{show(item)}{{{show(least)}{rest}}}"
        case nodes.Setting(name, values, prior):
            if prior:
                return f"{name.text} ~ {prior.text}({_joined(values)})"
            return f"{name.text}={_joined(values)}"
    return ""


def _ccg(node: nodes.Node) -> str:
    match node:
        case nodes.FunctionType(argument, result):
            return f"{_bracketed(argument, nodes.FunctionType)} -> {show(result)}"
        case nodes.AtomicCategory(name, features):
            return name.text + (f"[{_joined(features, ',')}]" if features else "")
        case nodes.Functor(result, slash, argument):
            return _bracketed(result, nodes.Functor) + slash + _bracketed(argument, nodes.Functor)
        case nodes.Lambda(variables, body):
            return f"\\{_joined(variables, ' ')}. {show(body)}"
        case nodes.Call(function, arguments):
            return f"{_bracketed(function, nodes.Lambda)}({_joined(arguments)})"
        case nodes.Restriction(variable, values, excludes):
            return f" for {variable.text} {'except' if excludes else 'in'} {show(values)}"
        case nodes.Atom(name, semantic_type):
            return f"atom {name.text} : {show(semantic_type)}"
        case nodes.LexicalType(name, category, term, restrictions):
            return f"type {name.text} = {show(category)} : {show(term)}{_joined(restrictions, '')}"
        case nodes.Entry(form, category, term, bound):
            return f"{'affix' if bound else 'entry'} {show(form)} = {show(category)} : {show(term)}"
        case nodes.Combinator(name, category):
            return f"{name} {show(category)}" if category else name
        case nodes.Combinators(rules):
            return f"combinators {_joined(rules)}"
        case nodes.Syllables(options):
            return f"syllables {_joined((part for option in options for part in option), ' ')}"
        case nodes.Spelling(alternatives):
            return f"spelling {_joined(alternatives, ' | ')}"
    return ""


def _ccg_model(node: nodes.Node) -> str:
    match node:
        case nodes.Silent(types) | nodes.Unknown(types):
            return f"{type(node).__name__.lower()} {_joined(types)}"
        case nodes.Meanings(value) | nodes.Neighbours(value) | nodes.Reads(value):
            return f"{type(node).__name__.lower()} {show(value)}"
        case nodes.Sounds(types, sounds):
            return f"sounds of {_joined(types)} = {show(sounds)}"
        case nodes.Cache(types, level, settings, absent):
            rest = f" {absent.text}" if absent else f" ({_joined(settings)})" * bool(settings)
            return f"cache {level.text} of {_joined(types)}{rest}"
    return ""


def _bracketed(node: nodes.Node, kind: type) -> str:
    return f"({show(node)})" if isinstance(node, kind) else show(node)


def _statement(node: nodes.Node) -> str:
    match node:
        case nodes.Rule():
            return f"{show_head(node)} -> {_joined(node.alternatives, ' | ')}"
        case nodes.Block(body=body):
            lines = show_file(body).split("\n")[:-1]
            return "\n".join([show_block_head(node), *(INDENT + line for line in lines), "}"])
        case nodes.Committee(name, value):
            return f"committee {name.text} in {show(value)}"
        case nodes.Param(name, value):
            return f"param {name.text} = {show(value)}"
        case nodes.Import(part) | nodes.Start(part) | nodes.Units(part) | nodes.Threshold(part):
            return f"{type(node).__name__.lower()} {show(part)}"
        case nodes.Segment(parts) | nodes.Fixed(parts) | nodes.Marks(parts):
            return f"{type(node).__name__.lower()} {_joined(parts)}"
        case nodes.Refuse(classes, reason):
            return f"refuse {_joined(classes)} {show(reason)}"
        case nodes.Edges(left, right):
            return f"edges {show(left)} {show(right)}"
        case nodes.TestLine(verdict, text, meaning):
            return f"test {verdict.text} {show(text)}" + (f" : {show(meaning)}" if meaning else "")
    return node.span.text
