"""Atoms, categories and signs, from their syntax."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable
from functools import cached_property

from gramlet.dsl.ccg.transparency import Function, SemanticType, TermChecker
from gramlet.dsl.diagnostics import Fault, Span
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.categories import (
    Atom,
    Category,
    Functor,
    atoms_of,
    is_variable,
    renamed,
    spine_of,
    variables_of,
)
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.ir.terms import CONSTANT

_VARIABLE = re.compile(r"[A-Za-z][0-9]?")  # the names that can be variables without a `?`


class Signs:
    """Knows the atoms of an inventory, and so which of its categories and signs are well formed."""

    def __init__(self, unrolled: Unrolled) -> None:
        self._unrolled = unrolled
        self.atoms: dict[str, SemanticType] = {}
        for atom, scope in unrolled.each(nodes.Atom):
            with unrolled.report:
                name, meaning = scope.symbol(atom.name), _semantic_type(atom.semantic_type)
                if self.atoms.setdefault(name, meaning) != meaning:
                    message = f"the atom `{name}` already has the semantic type {self.atoms[name]}"
                    raise Fault(atom.span, message, "an atom has one type; keep one declaration")

    def category(self, node: nodes.Category, scope: Scope) -> Category:
        """A letter that occurs twice in it is a variable, unless it is an atom."""
        names = (scope.symbol(atom.name) for atom in _atoms(node))
        variables = {name for name in _repeated_letters(names) if name not in self.atoms}
        return self._category(node, scope, variables)

    def sign(self, statement: nodes.LexicalType | nodes.Entry, scope: Scope) -> Sign:
        """A letter that occurs twice as a feature is a variable, unless some sign gives it."""
        category = self.category(statement.category, scope)
        checker = TermChecker(self.atoms, lambda node: _name(node, scope))
        term = checker.check(category, statement.term)
        letters = _repeated_letters(name.text for name in _features(statement.category))
        variables = letters - self._values - set(term.constants())
        category = renamed(category, {name: f"?{name}" for name in variables})
        _check_variables(category, statement.category.span)
        return Sign(category, term)

    @cached_property
    def _values(self) -> set[str]:
        """The features that stand alone in some category, or that a limit or a param lists."""
        found: set[str] = set()
        for node, _ in self._unrolled.statements:
            if isinstance(node, nodes.LexicalType | nodes.Entry | nodes.Start):
                counts = Counter(name.text for name in _features(node.category))
                own = set(nodes.names(node.term)) if isinstance(node, nodes.LexicalType) else ()
                found |= {name for name, count in counts.items() if count == 1 and name not in own}
                found |= _strings(node.category)
            for part in nodes.walk(node):
                if isinstance(part, nodes.List):
                    found |= {*nodes.names(part), *_strings(part)}
        return found

    def _category(self, node: nodes.Category, scope: Scope, variables: set[str]) -> Category:
        if isinstance(node, nodes.Functor):
            parts = (
                self._category(each, scope, variables) for each in (node.result, node.argument)
            )
            return Functor(next(parts), node.slash, next(parts))
        name = scope.symbol(node.name)
        if name in self._unrolled.broken:
            self.atoms.setdefault(name, "e")
        if is_variable(name) or (name in variables and not node.features):
            return Atom(f"?{name.removeprefix('?')}")
        if name not in self.atoms:
            guess = self._unrolled.report.did_you_mean(name, self.atoms)
            help = guess or f"declare it with its semantic type, as in `atom {name} : e`"
            raise Fault(node.name.span, f"the atom `{name}` is not declared", help)
        return Atom(name, tuple(_name(feature, scope) for feature in node.features))


def _atoms(category: nodes.Category) -> list[nodes.AtomicCategory]:
    return [node for node in nodes.walk(category) if isinstance(node, nodes.AtomicCategory)]


def _features(category: nodes.Category) -> list[nodes.Name | nodes.String]:
    return [feature for atom in _atoms(category) for feature in atom.features]


def _strings(tree: nodes.Node) -> set[str]:
    return {node.text for node in nodes.walk(tree) if isinstance(node, nodes.String)}


def _repeated_letters(names: Iterable[str]) -> set[str]:
    counts = Counter(names)
    return {name for name, count in counts.items() if count > 1 and _VARIABLE.fullmatch(name)}


def _check_variables(category: Category, span: Span) -> None:
    arguments = [part.argument for part in spine_of(category) if isinstance(part, Functor)]
    bound = {name for argument in arguments for name in variables_of(argument)}
    for atom in atoms_of(category):
        if atom.is_variable and atom.name not in bound:
            message = f"no argument says what `{atom}` stands for"
            raise Fault(span, message, "use it in an argument too, as in `(X\\X)/X`")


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
