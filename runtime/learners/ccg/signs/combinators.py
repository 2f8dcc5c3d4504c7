"""What each rule of CCG makes of its parts: application, composition and type raising."""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from itertools import chain, count
from typing import NamedTuple

from gramlet.runtime.ir.categories import (
    BACKWARD,
    FORWARD,
    Atom,
    Bindings,
    Category,
    Functor,
    accepts,
    atoms_of,
    renamed,
    set_apart,
    spine_of,
    variables_of,
)
from gramlet.runtime.ir.inventory import RAISINGS, Sign
from gramlet.runtime.ir.terms import Term, parse_term

APPLICATIONS = {FORWARD: ">", BACKWARD: "<"}  # by the functor's slash
COMPOSITIONS = {  # by the slashes of the functor and of its neighbour
    (FORWARD, FORWARD): ">B",
    (FORWARD, BACKWARD): ">Bx",
    (BACKWARD, BACKWARD): "<B",
    (BACKWARD, FORWARD): "<Bx",
}

_COMPOSE, _RAISE = parse_term(r"\f g x. f(g(x))"), parse_term(r"\x f. f(x)")


class Step(NamedTuple):
    """One use of a rule on signs, which are given by number in the order of speech."""

    rule: str
    parts: tuple[int, ...]
    silent: int | None = None  # the index of a part that has no letters
    raised_to: Category | None = None

    @property
    def forward(self) -> bool:
        return self.rule[0] == ">"

    @property
    def functor(self) -> int:
        return self.parts[0 if self.forward else -1]

    @property
    def argument(self) -> int:
        return self.parts[-1 if self.forward else 0]

    @property
    def spoken(self) -> tuple[int, ...]:
        return self.parts if self.silent is None else (self.parts[1 - self.silent],)

    def renumbered(self, numbers: Sequence[int] | dict[int, int]) -> "Step":
        return Step(self.rule, tuple([numbers[part] for part in self.parts]), *self[2:])


class Match(NamedTuple):
    """What a functor and its neighbour give."""

    category: Category
    passed_on: int = 0  # the arguments that a variable at the end of the functor has turned into


@lru_cache(maxsize=1 << 16)
def match(functor: Functor, neighbour: Category, composes: bool) -> Match | None:
    """X/Y and Y give X; if they compose, X/Y and Y/Z give X/Z. The slashes are not checked."""
    bindings, given = Bindings(), set_apart(neighbour)
    result = functor.result
    if composes:
        assert isinstance(given, Functor)
        result, given = Functor(result, given.slash, given.argument), given.result
    if not bindings.accepts(functor.argument, given):
        return None
    last = spine_of(functor)[-1]
    return Match(_tidied(bindings.filled(result)), len(spine_of(bindings.filled(last))) - 1)


def term_of(rule: str, functor: Sign, neighbour: Term, passed_on: int) -> Term:
    """For application or composition."""
    term = _passing_on(functor, passed_on) if passed_on else functor.term
    return _COMPOSE.applied_to(term, neighbour) if rule[1:] else term.applied_to(neighbour)


def raised_term(term: Term) -> Term:
    return _RAISE.applied_to(term)


def sign_of(rule: str, parts: Sequence[Sign], raised_to: Category | None = None) -> Sign:
    """What a rule gives for parts, in the order of speech, to which it applies."""
    if raised_to:
        return Sign(raised_to, raised_term(parts[0].term))
    functor, neighbour = parts[:: 1 if rule[0] == ">" else -1]
    found = match(functor.category, neighbour.category, bool(rule[1:]))
    assert found
    return Sign(found.category, term_of(rule, functor, neighbour.term, found.passed_on))


class Raiser:
    """Raises X to T/(T\\X) or T\\(T/X), for each T that some lexical category gives for an X."""

    def __init__(self, rule: str, raised: Sequence[Category], lexical: Iterable[Category]) -> None:
        self.rule, self._raised = rule, raised
        self._slashes = (FORWARD, BACKWARD) if rule == RAISINGS[0] else (BACKWARD, FORWARD)
        self._takers: dict[Category, list[Functor]] = {}
        for part in dict.fromkeys(chain.from_iterable(map(spine_of, lexical))):
            is_taker = isinstance(part, Functor) and part.slash == self._slashes[1]
            if is_taker and isinstance(part, Functor) and (shape := bare(part.result)):
                self._takers.setdefault(shape, []).append(part)

    def categories(self, category: Category) -> Iterable[Category]:
        if not any(accepts(wanted, category) for wanted in self._raised):
            return
        outer, inner = self._slashes
        for takers in self._takers.values():
            if results := [each.result for each in takers if accepts(each.argument, category)]:
                target = _with_variables(results)
                yield _tidied(Functor(target, outer, Functor(target, inner, set_apart(category))))


@lru_cache(maxsize=1 << 16)
def bare(category: Category) -> Category | None:
    """Without its features. None if it has a variable that stands for a category."""
    if isinstance(category, Atom):
        return None if category.is_variable else Atom(category.name)
    result, argument = bare(category.result), bare(category.argument)
    return Functor(result, category.slash, argument) if result and argument else None


def _with_variables(categories: Sequence[Category]) -> Category:
    """One category for several that differ only in features, so that it is raised to only once."""
    names = count()

    def merged(parts: Sequence) -> Category:
        if isinstance(parts[0], Atom):
            width = max(len(part.features) for part in parts)
            return Atom(parts[0].name, tuple(f"?{next(names)}" for _ in range(width)))
        results, slashes, arguments = zip(*parts, strict=True)
        return Functor(merged(results), slashes[0], merged(arguments))

    return merged(categories)


def _tidied(category: Category) -> Category:
    """Categories that differ only in the names of their variables become equal."""
    if not (variables := variables_of(category)):
        return category
    whole = {atom.name for atom in atoms_of(category)}
    letters = {
        is_whole: (f"?{letter}{round or ''}" for round in count() for letter in alphabet)
        for is_whole, alphabet in ((True, "XYZ"), (False, "nmk"))
    }
    return renamed(category, {name: next(letters[name in whole]) for name in variables})


def _passing_on(sign: Sign, more: int) -> Term:
    """Generalised conjunction (Partee and Rooth 1983): where X takes an argument, the
    `\\p q. and(q, p)` of (X\\X)/X becomes `\\p q x. and(q(x), p(x))`."""
    *functors, last = spine_of(sign.category)
    spines = [spine_of(each.argument) for each in functors if isinstance(each, Functor)]
    # The variables that are an X once they have so many arguments.
    arities = {number: len(spine) - 1 for number, spine in enumerate(spines) if spine[-1] == last}
    first = len(functors)
    added = tuple(Term(first + number) for number in range(more))

    def extended(term: Term, is_result: bool) -> Term:
        head, arguments = term.head, term.arguments
        parts = tuple(extended(part, is_result and isinstance(head, str)) for part in arguments)
        if isinstance(head, int) and is_result and arities.get(head) == len(arguments):
            parts += added
        head = head + more if isinstance(head, int) and head >= first else head
        return Term(head, parts, term.lambdas)

    if sign.term.lambdas != first or not arities:
        return sign.term
    return extended(sign.term, True)._replace(lambdas=first + more)
