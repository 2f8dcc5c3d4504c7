"""NLTK's CCG chart parser, with the rules and the lexicon of an inventory."""

from nltk.ccg import chart, combinator, lexicon
from nltk.ccg.api import Direction, FunctionalCategory, PrimitiveCategory
from nltk.sem import logic

from gramlet.runtime.ir.categories import Atom, accepts, spine_of
from gramlet.runtime.ir.terms import Term


class Slash(Direction):
    """NLTK's own lets S/NP stand where S\\NP is asked for: it compares only the restrictions."""

    def can_unify(self, other):
        return super().can_unify(other) if self.dir() == other.dir() else None

    def __neg__(self):
        return Slash("\\" if self.is_forward() else "/", self.restrs())


def _composition(kind, left, right):
    """NLTK's own two do not tell harmonic from crossed."""

    def slashes(one, other):
        return (str(one.dir()), str(other.dir())) == (left, right)

    return chart.BinaryCombinatorRule(kind(combinator.UndirectedComposition(), slashes))


COMPOSITIONS = {
    ">B": _composition(combinator.ForwardCombinator, "/", "/"),
    ">Bx": _composition(combinator.ForwardCombinator, "/", "\\"),
    "<B": _composition(combinator.BackwardCombinator, "\\", "\\"),
    "<Bx": _composition(combinator.BackwardCombinator, "/", "\\"),
}


class Raising:
    """NLTK's own rule raises only next to a verb, and only to an atom. This one raises to every T
    that a lexical category gives for the raised one."""

    def __init__(self, rule, inventory):
        outer, inner = "/\\" if rule.name == ">T" else "\\/"
        parts = {part for sign in inventory.signs() for part in spine_of(sign.category)}
        takers = [part for part in parts if not isinstance(part, Atom) and part.slash == inner]
        self.raised = category_of(rule.raised)
        self.results = [
            category_of(type(part)(part.result, outer, part._replace(argument=rule.raised)))
            for part in sorted(takers, key=str)
            if accepts(part.argument, rule.raised)
        ]

    def apply(self, table, _, *edges):
        for edge in edges:
            for result in self.results if edge.categ() == self.raised else ():
                raised = chart.CCGEdge(edge.span(), result, combinator.ForwardT)
                if table.insert(raised, (edge,)):
                    yield raised


def parser_of(inventory, rules=None):
    entries = {}
    for entry in inventory.entries:
        category, term = entry.sign
        token = lexicon.Token(entry.form, category_of(category), expression_of(term))
        entries.setdefault(entry.form, []).append(token)
    if rules is None:
        declared = inventory.combinators
        rules = [Raising(r, inventory) if r.raised else COMPOSITIONS[r.name] for r in declared]
        rules += chart.ApplicationRuleSet
    return chart.CCGChartParser(lexicon.CCGLexicon(str(inventory.start), [], {}, entries), rules)


def meanings(parser, sentence):
    """That of each derivation."""
    trees = parser.parse(sentence.split())
    return [str(term_of(tree.label()[0].semantics().simplify()).normal()) for tree in trees]


def category_of(category):
    if isinstance(category, Atom):
        return PrimitiveCategory(category.name, list(category.features))
    result, slash, argument = category
    return FunctionalCategory(category_of(result), category_of(argument), Slash(slash, []))


def expression_of(term, depth=0):
    inner = depth + term.lambdas
    name = term.head if isinstance(term.head, str) else f"F{term.head}"
    found = logic.VariableExpression(logic.Variable(name))
    for argument in term.arguments:
        found = logic.ApplicationExpression(found, expression_of(argument, inner))
    for number in reversed(range(depth, inner)):
        found = logic.LambdaExpression(logic.Variable(f"F{number}"), found)
    return found


def term_of(expression, scope=()):
    if isinstance(expression, logic.LambdaExpression):
        body = term_of(expression.term, (*scope, expression.variable.name))
        return body._replace(lambdas=body.lambdas + 1)
    if isinstance(expression, logic.ApplicationExpression):
        head, arguments, _ = term_of(expression.function, scope)
        return Term(head, (*arguments, term_of(expression.argument, scope)))
    name = expression.variable.name
    return Term({bound: number for number, bound in enumerate(scope)}.get(name, name))
