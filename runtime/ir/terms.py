"""Logical forms: lambda terms in normal form, and their text: `dat(plu(cat))`, `\\x. plu(x)`."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache, reduce
from itertools import count
from typing import NamedTuple

from gramlet.runtime.ir.errors import GramletError

CONSTANT = re.compile(r"[^\s(),\\\[\]]+")
VARIABLE = re.compile(r"[xyz]\d*")  # the names that printing may give to variables
UNUSED = "_"  # the name of a variable that does not occur
DEEPEST = 40

_TOKEN = re.compile(rf"\\[^.\\()]*\.|{CONSTANT.pattern}|\S")


class Term(NamedTuple):
    """So many lambdas over a head and its arguments.

    The head is a constant's name or a variable's number. Variables are numbered from the outermost
    lambda inwards, so terms that differ only in the names of variables are equal.
    """

    head: str | int
    arguments: tuple["Term", ...] = ()
    lambdas: int = 0

    def __str__(self) -> str:
        taken = set(self.constants())
        names = (f"{letter}{round or ''}" for round in count() for letter in "xyz")
        return self._text([], (name for name in names if name not in taken))

    def _text(self, scope: list[str], fresh: Iterator[str]) -> str:
        bound = [next(fresh) if is_used else UNUSED for is_used in self._uses(len(scope))]
        scope = scope + bound
        text = self.head if isinstance(self.head, str) else scope[self.head]
        if self.arguments:
            text += f"({', '.join(argument._text(scope, fresh) for argument in self.arguments)})"
        return f"\\{' '.join(bound)}. {text}" if bound else text

    def _uses(self, depth: int) -> list[bool]:
        """Per lambda, whether its variable occurs. The term stands under `depth` lambdas."""
        heads = {part.head for part in self.parts()} if self.lambdas else ()
        return [variable in heads for variable in range(depth, depth + self.lambdas)]

    def drops_arguments(self) -> bool:
        return not all(self._uses(0))

    def parts(self) -> Iterator["Term"]:
        """The term and all terms inside it, outermost first."""
        yield self
        for argument in self.arguments:
            yield from argument.parts()

    def constants(self) -> list[str]:
        return [part.head for part in self.parts() if isinstance(part.head, str)]

    def renamed(self, names: Mapping[str, str]) -> "Term":
        head = names.get(self.head, self.head) if isinstance(self.head, str) else self.head
        return Term(head, tuple(part.renamed(names) for part in self.arguments), self.lambdas)

    def applied_to(self, *arguments: "Term") -> "Term":
        """The normal form of this closed term applied to others."""
        values = (_value_of(argument, ()) for argument in arguments)
        return _term_of(reduce(_call, values, _value_of(self, ())), 0)

    def normal(self) -> "Term":
        """With no needless lambda in its arguments."""
        return self.applied_to()

    def shortened(self) -> "Term":
        """This normal term with no needless lambda at its front either."""
        return _shortened(self, 0)


class _Stuck(NamedTuple):
    """A constant or a variable applied to values: nothing more can be done with it."""

    head: str | int
    arguments: tuple["_Value", ...] = ()


# Terms are reduced by evaluation: a lambda becomes a Python function, so no variable is captured.
_Value = _Stuck | Callable[["_Value"], "_Value"]


def _value_of(term: Term, scope: tuple[_Value, ...]) -> _Value:
    if term.lambdas:
        body = term._replace(lambdas=term.lambdas - 1)
        return lambda argument: _value_of(body, (*scope, argument))
    value = _Stuck(term.head) if isinstance(term.head, str) else scope[term.head]
    for argument in term.arguments:
        value = _call(value, _value_of(argument, scope))
    return value


def _call(function: _Value, argument: _Value) -> _Value:
    if isinstance(function, _Stuck):
        return _Stuck(function.head, (*function.arguments, argument))
    return function(argument)


def _term_of(value: _Value, depth: int) -> Term:
    lambdas = 0
    while not isinstance(value, _Stuck):
        value = value(_Stuck(depth + lambdas))
        lambdas += 1
    depth += lambdas
    arguments = tuple(_shortened(_term_of(part, depth), depth) for part in value.arguments)
    return Term(value.head, arguments, lambdas)


def _shortened(term: Term, depth: int) -> Term:
    """As an argument, `\\x. sleep(x)` is `sleep`, which is how examples write it."""
    while term.lambdas and term.arguments[-1:] == (Term(variable := depth + term.lambdas - 1),):
        rest = Term(term.head, term.arguments[:-1])
        if any(part.head == variable for part in rest.parts()):
            break
        term = _without(variable, rest)._replace(lambdas=term.lambdas - 1)
    return term


def _without(variable: int, term: Term) -> Term:
    """Renumbers the variables that are bound inside the lambda of one that is gone."""
    head = term.head - 1 if isinstance(term.head, int) and term.head > variable else term.head
    return Term(head, tuple(_without(variable, part) for part in term.arguments), term.lambdas)


@lru_cache(maxsize=1 << 14)  # lexical items keep their terms as text
def parse_term(text: str) -> Term:
    """Read a logical form. A name that no lambda binds is a constant; `f(a)(b)` is `f(a, b)`."""
    tokens = ["", *reversed(_TOKEN.findall(text))]
    try:
        term = _read(tokens, (), 0)
        _expect(tokens, "", "the end")
    except GramletError as error:
        shown = text if len(text) <= 80 else f"{text[:77]}..."
        raise GramletError(f"malformed logical form `{shown}`: {error}") from None
    return term


def _read(tokens: list[str], scope: Sequence[str], depth: int) -> Term:
    """Takes one term off `tokens`, which are in reverse order."""
    if depth > DEEPEST:
        raise GramletError(f"it nests more than {DEEPEST} deep")
    bound: list[str] = []
    while len(tokens[-1]) > 2 and tokens[-1].startswith("\\"):
        bound += tokens.pop()[1:-1].split()
    scope = [*scope, *bound]
    if not CONSTANT.fullmatch(tokens[-1]):
        raise _unexpected(tokens[-1], "a name")
    name = tokens.pop()
    arguments: list[Term] = []
    while tokens[-1] == "(":
        opener = "("
        while tokens[-1] == opener:
            tokens.pop()
            arguments.append(_read(tokens, scope, depth + 1))
            opener = ","
        _expect(tokens, ")", "`,` or `)`")
    numbers = {variable: number for number, variable in enumerate(scope) if variable != UNUSED}
    return Term(numbers.get(name, name), tuple(arguments), len(bound))


def _expect(tokens: list[str], token: str, description: str) -> None:
    if tokens[-1] != token:
        raise _unexpected(tokens[-1], description)
    tokens.pop()


def _unexpected(token: str, description: str) -> GramletError:
    return GramletError(f"expected {description}, found {f'`{token}`' if token else 'the end'}")
