"""Atoms, categories and signs, from their syntax."""

import unicodedata

from gramlet.dsl.ccg.transparency import Function, SemanticType, TermChecker
from gramlet.dsl.diagnostics import Fault, Span
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.categories import Atom, Category, Functor
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.ir.terms import CONSTANT


class Signs:
    """Knows the atoms of an inventory, and so which of its categories and signs are well formed."""

    def __init__(self, unrolled: Unrolled) -> None:
        self._program = unrolled
        self.atoms: dict[str, SemanticType] = {}
        for atom, scope in unrolled.each(nodes.Atom):
            with unrolled.report:
                name, meaning = scope.symbol(atom.name), _semantic_type(atom.semantic_type)
                if self.atoms.setdefault(name, meaning) != meaning:
                    message = f"the atom `{name}` already has the semantic type {self.atoms[name]}"
                    raise Fault(atom.span, message, "an atom has one type; keep one declaration")

    def category(self, node: nodes.Category, scope: Scope) -> Category:
        if isinstance(node, nodes.Functor):
            result, argument = (self.category(part, scope) for part in (node.result, node.argument))
            return Functor(result, node.slash, argument)
        name = scope.symbol(node.name)
        if name in self._program.broken:
            self.atoms.setdefault(name, "e")
        if name not in self.atoms:
            guess = self._program.report.did_you_mean(name, self.atoms)
            help = guess or f"declare it with its semantic type, as in `atom {name} : e`"
            raise Fault(node.name.span, f"the atom `{name}` is not declared", help)
        return Atom(name, _name(node.feature, scope) if node.feature else None)

    def sign(self, statement: nodes.LexicalType | nodes.Entry, scope: Scope) -> Sign:
        category = self.category(statement.category, scope)
        checker = TermChecker(self.atoms, lambda node: _name(node, scope))
        return Sign(category, checker.check(category, statement.term))


def constant(text: str, span: Span) -> str:
    if not CONSTANT.fullmatch(text):
        help = "a constant has no spaces, commas, brackets or backslashes"
        raise Fault(span, f'"{text}" cannot be a constant', help)
    return unicodedata.normalize("NFC", text)


def _name(node: nodes.Name | nodes.String, scope: Scope) -> str:
    return constant(node.text if isinstance(node, nodes.String) else scope.symbol(node), node.span)


def _semantic_type(node: nodes.SemanticType) -> SemanticType:
    if isinstance(node, nodes.Name):
        return node.text
    return Function(_semantic_type(node.argument), _semantic_type(node.result))
