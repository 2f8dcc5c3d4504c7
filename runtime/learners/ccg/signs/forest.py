"""Every way to build a logical form from lexical signs, or else any sign of a category."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from functools import cache
from itertools import product

from gramlet.runtime.ir.categories import Category, accepts, renamed
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Combinator, LexicalType, Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.signs.closure import Closure, SignForest, TooManySignsError, Voice
from gramlet.runtime.learners.ccg.signs.combinators import raised_term, term_of

MOST_SIGNS = 1000  # for one logical form; a word of eight constants has about fifty
MOST_COMBINED = 20_000  # with combinators, or for a whole lexicon

UNSTATED = Term("")  # the term of every sign where only categories matter


def instances(pattern: LexicalType, meaning: Term) -> Iterator[Sign]:
    """The type's signs, with constants of `meaning` for its free names."""
    names = list(dict.fromkeys(pattern.sign.term.constants()))
    constants = list(dict.fromkeys(meaning.constants()))
    options = [[each for each in constants if pattern.allows(name, each)] for name in names]
    for values in product(*options):
        chosen = dict(zip(names, values, strict=True))
        yield Sign(renamed(pattern.sign.category, chosen), pattern.sign.term.renamed(chosen))


def derive(
    meaning: Term,
    lexical: Mapping[Sign, Voice],
    start: Category,
    combinators: Sequence[Combinator] = (),
    fillers: Collection[Sign] = (),
) -> SignForest:
    """Combine signs for as long as the results could be part of `meaning`.

    Nothing in it tells what an unused argument was, so only the `fillers` may be one.
    """
    drops = any(sign.term.drops_arguments() for sign in lexical)
    target = _Target(meaning, fillers if drops else None)
    useful = {
        sign: voice
        for sign, voice in lexical.items()
        if target.may_contain(sign.term) or (drops and sign in fillers)
    }
    most = MOST_COMBINED if combinators else MOST_SIGNS
    try:
        closure = Closure(useful, combinators, target, most)
    except TooManySignsError:
        raise GramletError(
            f"the types give `{meaning}` more than {most} signs; "
            "limit them with `for NAME in [...]`"
        ) from None
    return closure.forest(
        lambda sign: sign.term.shortened() == meaning and accepts(start, sign.category)
    )


def derive_categories(
    lexical: Mapping[Sign, Voice], start: Category, combinators: Sequence[Combinator] = ()
) -> SignForest:
    """With no meaning to aim at. Every derived sign has the term UNSTATED."""
    try:
        closure = Closure(lexical, combinators, _NoTarget(), len(lexical) + MOST_COMBINED)
    except TooManySignsError:
        raise GramletError(
            f"the combinators make more than {MOST_COMBINED:,} categories of this lexicon; "
            "declare fewer, or raise fewer categories"
        ) from None
    return closure.forest(lambda sign: accepts(start, sign.category))


class _NoTarget:
    def combined(self, rule: str, functor: Sign, neighbour: Sign, passed_on: int) -> Term:
        return UNSTATED

    def raised(self, term: Term) -> Term:
        return UNSTATED


class _Target:
    """Only fillers are dropped, so what a term has built stays in every term made from it."""

    def __init__(self, meaning: Term, fillers: Collection[Sign] | None) -> None:
        self._constants = Counter(meaning.constants())
        self._meaning, self._fillers = meaning, fillers
        unique = frozenset(name for name, count in self._constants.items() if count == 1)
        self._unique_in = cache(lambda term: unique.intersection(term.constants()))
        self._places = cache(_places)

    def combined(self, rule: str, functor: Sign, neighbour: Sign, passed_on: int) -> Term | None:
        if self._fillers is None and self._unique_in(functor.term) & self._unique_in(
            neighbour.term
        ):
            return None  # most pairs end here, before the cost of their term
        term = term_of(rule, functor, neighbour.term, passed_on)
        if self._fillers is not None:
            may_vanish = neighbour in self._fillers and not rule[1:]
            kept = functor.term.constants() + ([] if may_vanish else neighbour.term.constants())
            if not Counter(kept) <= Counter(term.constants()):
                return None
        return term if self.may_contain(term) else None

    def raised(self, term: Term) -> Term:
        return raised_term(term)

    def may_contain(self, term: Term) -> bool:
        fits = self._occurs(term.shortened(), self._meaning, {})
        return fits and Counter(term.constants()) <= self._constants

    def _occurs(self, term: Term, within: Term, values: dict[int, Term]) -> bool:
        """`values` has what the term's variables have had to stand for so far."""
        if isinstance(term.head, int):
            return all(self._occurs(part, within, values) for part in term.arguments)
        places = self._places(within).get(term.head, ())
        return any(self._begins(term, place, dict(values)) for place in places)

    def _begins(self, term: Term, part: Term, values: dict[int, Term]) -> bool:
        """Whether `term` could become `part`, given its variables and more arguments."""
        pairs = zip(term.arguments, part.arguments, strict=False)
        return (
            term.head == part.head
            and len(term.arguments) <= len(part.arguments)
            and all(self._fills(own, other, values) for own, other in pairs)
        )

    def _fills(self, term: Term, part: Term, values: dict[int, Term]) -> bool:
        if term.lambdas:
            return True
        if isinstance(term.head, str):
            return len(term.arguments) == len(part.arguments) and self._begins(term, part, values)
        if term.arguments:  # they end up somewhere inside, unless they are dropped
            return self._fillers is not None or self._occurs(term, part, values)
        # A part with lambdas is numbered by its place, so it cannot be compared.
        is_plain = not any(each.lambdas for each in part.parts())
        return not is_plain or values.setdefault(term.head, part) == part


def _places(term: Term) -> dict[str | int, list[Term]]:
    """Its parts, by their heads."""
    found: dict[str | int, list[Term]] = {}
    for part in term.parts():
        found.setdefault(part.head, []).append(part)
    return found
