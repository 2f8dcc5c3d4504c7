"""Every way to build a logical form from lexical signs by forward and backward application."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from itertools import product
from typing import NamedTuple

from gramlet.runtime.ir.categories import FORWARD, Category, Functor, accepts, renamed
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import LexicalType, Sign
from gramlet.runtime.ir.terms import Term

MOST_SIGNS = 1000  # for one logical form; a word of eight constants has about fifty


class Application(NamedTuple):
    """Two signs by number, in the order in which they are spoken."""

    left: int
    right: int
    forward: bool

    @property
    def functor(self) -> int:
        return self.left if self.forward else self.right

    @property
    def argument(self) -> int:
        return self.right if self.forward else self.left


class SignForest(NamedTuple):
    """The signs that take part in some derivation of a meaning."""

    signs: list[Sign]
    applications: list[list[Application]]  # per sign, those that give it
    roots: list[int]


def applications_among(
    categories: Sequence[Category], newest: int
) -> Iterator[tuple[Category, Application]]:
    """Those of one category with itself and the ones before it, each with its result."""
    pairs = [(newest, other) for other in range(newest + 1)]
    for functor, argument in pairs + [(other, newest) for other in range(newest)]:
        category = categories[functor]
        if isinstance(category, Functor) and accepts(category.argument, categories[argument]):
            if category.slash == FORWARD:
                yield category.result, Application(functor, argument, forward=True)
            else:
                yield category.result, Application(argument, functor, forward=False)


def instances(pattern: LexicalType, meaning: Term) -> Iterator[Sign]:
    """The type's signs, with constants of `meaning` for its free names."""
    names = list(dict.fromkeys(pattern.sign.term.constants()))
    constants = list(dict.fromkeys(meaning.constants()))
    options = [
        [constant for constant in constants if pattern.allows(name, constant)] for name in names
    ]
    for values in product(*options):
        chosen = dict(zip(names, values, strict=True))
        yield Sign(renamed(pattern.sign.category, chosen), pattern.sign.term.renamed(chosen))


def derive(meaning: Term, lexical: Iterable[Sign], start: Category) -> SignForest:
    """Combine signs for as long as the results could be part of `meaning`."""
    target = _Target(meaning)
    signs = [sign for sign in dict.fromkeys(lexical) if target.may_contain(sign.term)]
    numbers = {sign: number for number, sign in enumerate(signs)}
    found: dict[int, list[Application]] = defaultdict(list)
    for newest, _ in enumerate(signs):  # the list grows meanwhile
        for category, application in applications_among([sign[0] for sign in signs], newest):
            functor, argument = signs[application.functor], signs[application.argument]
            result = Sign(category, functor.term.applied_to(argument.term))
            if result not in numbers and target.may_contain(result.term):
                numbers[result] = len(signs)
                signs.append(result)
            if result in numbers:
                found[numbers[result]].append(application)
        if len(signs) > MOST_SIGNS:
            raise GramletError(
                f"the types give `{meaning}` more than {MOST_SIGNS} signs; "
                "limit them with `for NAME in [...]`"
            )
    roots = [
        number
        for number, sign in enumerate(signs)
        if sign.term == meaning and accepts(start, sign.category)
    ]
    return _reachable(signs, found, roots)


def _reachable(
    signs: list[Sign], found: dict[int, list[Application]], roots: list[int]
) -> SignForest:
    order = list(roots)
    numbers = {sign: number for number, sign in enumerate(order)}
    for sign in order:
        for part in (part for left, right, _ in found[sign] for part in (left, right)):
            if part not in numbers:
                numbers[part] = len(order)
                order.append(part)
    applications = [
        [
            Application(numbers[left], numbers[right], forward)
            for left, right, forward in found[sign]
        ]
        for sign in order
    ]
    return SignForest([signs[sign] for sign in order], applications, list(range(len(roots))))


class _Target:
    """No sign drops an argument, so what a term has built stays in every term made from it."""

    def __init__(self, meaning: Term) -> None:
        self._constants = Counter(meaning.constants())
        self._parts = list(meaning.parts())

    def may_contain(self, term: Term) -> bool:
        return self._occurs(term) and Counter(term.constants()) <= self._constants

    def _occurs(self, term: Term) -> bool:
        if isinstance(term.head, int):
            return all(map(self._occurs, term.arguments))
        return any(self._begins(term, part) for part in self._parts)

    def _begins(self, term: Term, part: Term) -> bool:
        """Whether `term` could become `part`, given its variables and more arguments."""
        return (
            term.head == part.head
            and len(term.arguments) <= len(part.arguments)
            and all(map(self._fills, term.arguments, part.arguments))
        )

    def _fills(self, term: Term, part: Term) -> bool:
        if isinstance(term.head, int) or term.lambdas:
            return True
        return len(term.arguments) == len(part.arguments) and self._begins(term, part)
