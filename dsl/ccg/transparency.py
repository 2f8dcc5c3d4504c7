"""The Principle of Categorial Type Transparency: a logical form has its category's type."""

import re
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from gramlet.dsl.diagnostics import Fault
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.categories import Atom, Category, spine_of
from gramlet.runtime.ir.terms import Term

_WHY = "type transparency asks for one lambda variable for each argument of the category"


class Function(NamedTuple):
    argument: "SemanticType"
    result: "SemanticType"

    def __str__(self) -> str:
        is_function = isinstance(_known(self.argument), Function)
        return f"{f'({self.argument})' if is_function else self.argument} -> {self.result}"


@dataclass(eq=False)
class _Open:
    """The type of a constant's argument, which only the argument itself can settle."""

    settled: "SemanticType | None" = None

    def __str__(self) -> str:
        return str(self.settled or "_")


SemanticType = str | Function | _Open


@dataclass
class _Variable:
    name: nodes.Name
    semantic_type: SemanticType
    used: bool = False


def semantic_type(category: Category, atoms: Mapping[str, SemanticType]) -> SemanticType:
    """A category variable may be anything, so it has a type of its own that equals no other."""
    if isinstance(category, Atom):
        return category.name if category.is_variable else atoms[category.name]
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

    def check(self, category: Category, term: nodes.Term) -> Term:
        """An atom whose type is a function may have lambdas for that too."""
        wanted, variables = semantic_type(category, self._atoms), len(_lambdas(term)[0])
        if not len(spine_of(category)) - 1 <= variables <= _arity(wanted):
            raise _wrong_arity(category, term, variables)
        return self._term(term, wanted, []).normal()

    def _term(self, term: nodes.Term, wanted: SemanticType, outer: list[_Variable]) -> Term:
        names, body = _lambdas(term)
        scope = list(outer)
        for name in names:
            if name.text != "_" and any(name.text == other.name.text for other in scope):
                message = f"the variable `{name.text}` is bound twice"
                raise Fault(name.span, message, "give each argument a name of its own")
            if not _unify(wanted, function := Function(_Open(), _Open())):
                message = f"this is a function, where the category calls for {wanted}"
                raise Fault(name.span.to(body.span), message, "drop this variable")
            scope.append(_Variable(name, function.argument))
            wanted = function.result
        checked = self._body(body, wanted, scope)
        for variable in scope[len(outer) :]:
            if not variable.used and not variable.name.text.startswith("_"):
                raise Fault(
                    variable.name.span,
                    f"the variable `{variable.name.text}` is never used, "
                    "so its argument's meaning is lost",
                    "if that is meant, as for the `it` of `it rains`, name the variable `_`",
                )
        return checked._replace(lambdas=len(names))

    def _body(self, term: nodes.Term, wanted: SemanticType, scope: list[_Variable]) -> Term:
        head, arguments = _head_and_arguments(term)
        if isinstance(head, nodes.Lambda):
            help = "write the result of applying it"
            raise Fault(head.span, "this lambda is applied on the spot", help)
        numbers = {variable.name.text: number for number, variable in enumerate(scope)}
        if isinstance(head, nodes.String) or head.text not in numbers:
            parts = tuple(self._term(part, _Open(), scope) for part in arguments)
            return Term(self._constant(head), parts)
        variable = scope[numbers[head.text]]
        variable.used, found, checked = True, variable.semantic_type, []
        for argument in arguments:
            if not _unify(found, function := Function(_Open(), _Open())):
                raise Fault(
                    argument.span,
                    f"`{head.text}` has the semantic type {variable.semantic_type}, "
                    "so it cannot take this argument",
                    "by type transparency, a variable has the type of the category's argument",
                )
            checked.append(self._term(argument, function.argument, scope))
            found = function.result
        if not _unify(wanted, found):
            raise Fault(
                term.span,
                f"this has the semantic type {found}, where the category calls for {wanted}",
                "by type transparency, the variables take the category's arguments, last one first",
            )
        return Term(numbers[head.text], tuple(checked))


def _known(kind: SemanticType) -> SemanticType:
    return _known(kind.settled) if isinstance(kind, _Open) and kind.settled else kind


def _unify(one: SemanticType, other: SemanticType) -> bool:
    """Settles open types so that the two are equal, if that can be."""
    one, other = _known(one), _known(other)
    if isinstance(other, _Open):
        one, other = other, one
    if isinstance(one, _Open) and not _contains(other, one):
        one.settled = other
        return True
    if isinstance(one, Function) and isinstance(other, Function):
        return all(map(_unify, one, other))
    return one == other


def _contains(kind: SemanticType, part: _Open) -> bool:
    kind = _known(kind)
    return any(_contains(k, part) for k in kind) if isinstance(kind, Function) else kind is part


def _arity(kind: SemanticType) -> int:
    return 1 + _arity(kind.result) if isinstance(kind, Function) else 0


def _lambdas(term: nodes.Term) -> tuple[list[nodes.Name], nodes.Term]:
    variables: list[nodes.Name] = []
    while isinstance(term, nodes.Lambda):
        variables += term.variables
        term = term.body
    return variables, term


def _head_and_arguments(
    term: nodes.Term,
) -> tuple[nodes.Name | nodes.String | nodes.Lambda, list[nodes.Term]]:
    arguments: list[nodes.Term] = []
    while isinstance(term, nodes.Call):
        arguments[:0] = term.arguments
        term = term.function
    return term, arguments


def _wrong_arity(category: Category, term: nodes.Term, variables: int) -> Fault:
    *functors, result = spine_of(category)
    if not (arguments := len(functors)):
        message = f"`{category}` takes no argument, but its logical form is a function"
        return Fault(term.span, message, f"{_WHY}; drop the lambda, or give the category a slash")
    names = "xyz"[:arguments] if arguments <= 3 else [f"x{n + 1}" for n in range(arguments)]
    predicate = re.sub(r"^(\\[^.]*\.\s*)*|\(.*", "", term.span.text) or "f"
    mended = f"\\{' '.join(names)}. {predicate}({', '.join(names)})"
    meaning = (
        f"a {variables}-place predicate" if variables else "no predicate: it takes no argument"
    )
    passed_on = isinstance(result, Atom) and result.is_variable and variables > arguments
    return Fault(
        term.span,
        f"`{category}` is a {arguments}-place functor, but its logical form is {meaning}",
        f"{_WHY}, as in `{mended}`"
        + f"; those of {result} are passed on by themselves" * passed_on,
    )
