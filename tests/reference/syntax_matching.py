"""What a grammar's source derives, read straight off its syntax tree, with no compiler."""

from itertools import product

from gramlet.dsl.diagnostics import Report, Source
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.parser import parse


def source_language(text, alphabet, longest):
    """The start symbol's strings of up to `longest` characters."""
    rules = [node for node in parse(Source("", text), Report()) if isinstance(node, nodes.Rule)]
    known = {rule.parent.text: set() for rule in rules}

    def joined(left, right):
        return {a + b for a, b in product(left, right) if len(a + b) <= longest}

    def repeated(strings, least, most):
        found, power = set(), {""}
        for count in range(most + 1):
            found |= power if count >= least else set()
            power = joined(power, strings)
        return found

    def strings(node):
        match node:
            case nodes.Name(name):
                return known[name]
            case nodes.String(literal):
                return {literal}
            case nodes.AnyUnit(members, excluded):
                units = set("".join(member.text for member in members) or alphabet)
                return units - set("".join(member.text for member in excluded))
            case nodes.Group(alternatives) | nodes.Rule(_, alternatives):
                return set().union(*map(strings, alternatives))
            case nodes.Alternative(items):
                found = {""}
                for item in items:
                    found = joined(found, strings(item))
                return found
            case nodes.Postfix(item, operator):
                return repeated(strings(item), operator == "+", 1 if operator == "?" else longest)
            case nodes.Counted(item, least, most):
                return repeated(strings(item), least.value, int(most.value) if most else longest)

    while grown := [rule for rule in rules if not strings(rule) <= known[rule.parent.text]]:
        for rule in grown:
            known[rule.parent.text] |= strings(rule)
    return known[rules[0].parent.text]
