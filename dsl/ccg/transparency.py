"""The Principle of Categorial Type Transparency: a logical form has its category's type."""

import re
from collections.abc import Callable, Mapping
from typing import NamedTuple

from gramlet.dsl.diagnostics import Fault
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.categories import Atom, Category, Functor
from gramlet.runtime.ir.terms import Term

_WHY = "type transparency asks for one lambda variable for each argument of the category"


class Function(NamedTuple):
    argument: "SemanticType"
    result: "SemanticType"

    def __str__(self) -> str:
        argument = f"({self.argument})" if isinstance(self.argument, Function) else self.argument
        return f"{argument} -> {self.result}"


SemanticType = str | Function


def semantic_type(category: Category, atoms: Mapping[str, SemanticType]) -> SemanticType:
    if isinstance(category, Atom):
        return atoms[category.name]
    return Function(semantic_type(category.argument, atoms), semantic_type(category.result, atoms))


class TermChecker:
    """Checks one logical form against its category, and builds its `Term` on the way.

    A variable has the type of its argument. A constant has whatever type its place calls for.
    """

    def __init__(
        self,
        atoms: Mapping[str, SemanticType],
        constant: Callable[[nodes.Name | nodes.String], str],
    ) -> None:
        self._atoms, self._constant = atoms, constant
        self._variables: dict[str, tuple[int, SemanticType]] = {}
        self._used: set[str] = set()

    def check(self, category: Category, term: nodes.Term) -> Term:
        variables, body = _lambdas(term)
        arguments, result = _arguments(category)
        if len(variables) != len(arguments):
            raise _wrong_arity(category, term, len(variables), len(arguments))
        for number, (variable, argument) in enumerate(zip(variables, arguments, strict=True)):
            if variable.text in self._variables:
                message = f"the variable `{variable.text}` is bound twice"
                raise Fault(variable.span, message, "give each argument a name of its own")
            self._variables[variable.text] = number, semantic_type(argument, self._atoms)
        checked = self._body(body, semantic_type(result, self._atoms))
        if unused := [variable for variable in variables if variable.text not in self._used]:
            raise Fault(
                unused[0].span,
                f"the variable `{unused[0].text}` is never used, so its argument's meaning is lost",
                "type transparency asks that every argument of the category enter the logical form",
            )
        return checked._replace(lambdas=len(variables))

    def _body(self, term: nodes.Term, wanted: SemanticType | None) -> Term:
        head, arguments = _spine(term)
        if isinstance(head, nodes.Lambda):
            raise Fault(
                head.span,
                "a lambda can stand only at the front of a logical form",
                "bind every variable there, as in `\\p x. f(p(x))`",
            )
        if isinstance(head, nodes.String) or head.text not in self._variables:
            return Term(self._constant(head), tuple(self._body(part, None) for part in arguments))
        self._used.add(head.text)
        number, whole = self._variables[head.text]
        found, checked = whole, []
        for argument in arguments:
            if not isinstance(found, Function):
                raise Fault(
                    argument.span,
                    f"`{head.text}` has the semantic type {whole}, so it cannot take this argument",
                    "by type transparency, a variable has the type of the category's argument",
                )
            checked.append(self._body(argument, found.argument))
            found = found.result
        if wanted not in (None, found):
            raise Fault(
                term.span,
                f"this has the semantic type {found}, where the category calls for {wanted}",
                "by type transparency, the variables take the category's arguments, last one first",
            )
        return Term(number, tuple(checked))


def _lambdas(term: nodes.Term) -> tuple[list[nodes.Name], nodes.Term]:
    variables: list[nodes.Name] = []
    while isinstance(term, nodes.Lambda):
        variables += term.variables
        term = term.body
    return variables, term


def _spine(term: nodes.Term) -> tuple[nodes.Name | nodes.String | nodes.Lambda, list[nodes.Term]]:
    arguments: list[nodes.Term] = []
    while isinstance(term, nodes.Call):
        arguments[:0] = term.arguments
        term = term.function
    return term, arguments


def _arguments(category: Category) -> tuple[list[Category], Atom]:
    """In the order in which the category takes them, and what is left at the end."""
    arguments = []
    while isinstance(category, Functor):
        arguments.append(category.argument)
        category = category.result
    return arguments, category


def _wrong_arity(category: Category, term: nodes.Term, variables: int, arguments: int) -> Fault:
    if not arguments:
        message = f"`{category}` takes no argument, but its logical form is a function"
        return Fault(term.span, message, f"{_WHY}; drop the lambda, or give the category a slash")
    names = "xyz"[:arguments] if arguments <= 3 else [f"x{n + 1}" for n in range(arguments)]
    predicate = re.sub(r"^(\\[^.]*\.\s*)*|\(.*", "", term.span.text) or "f"
    mended = f"\\{' '.join(names)}. {predicate}({', '.join(names)})"
    meaning = (
        f"a {variables}-place predicate" if variables else "no predicate: it takes no argument"
    )
    return Fault(
        term.span,
        f"`{category}` is a {arguments}-place functor, but its logical form is {meaning}",
        f"{_WHY}, as in `{mended}`",
    )
