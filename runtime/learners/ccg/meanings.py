"""The model of meanings: how likely a constant is, given those that lead to it.

It ranks the readings of words, glosses and sentences alike. In a word it is morphotactics: a case
follows a plural, and seldom the other way round.
"""

import math
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from typing import Self

from gramlet.runtime.ir.terms import Term

Context = tuple[Hashable, ...]  # what an outcome depends on, the most telling part first
Event = tuple[Hashable, Context]
Path = tuple[tuple[str, int], ...]  # the constants above a place, nearest first, each with
# the number of the argument that leads down from it

TOP = ("", 0)  # above a whole meaning
_VARIABLE = "\\"  # stands for every variable


class Backoff:
    """A distribution for each context, which leans on that of the context without its last part.

    This is interpolated Kneser-Ney smoothing: a hierarchy of Pitman-Yor restaurants with one table
    for each dish (Teh 2006). Each depth takes its discount from its counts, so nothing is tuned.
    """

    def __init__(
        self,
        events: Mapping[Event, int],
        base: Callable[[Hashable], float] | None = None,
        concentration: float = 1.0,
    ) -> None:
        """Without a `base`, all outcomes that were seen, and one more, are equally likely."""
        counts: dict[Context, dict[Hashable, int]] = {}
        for (outcome, context), count in events.items():
            for depth in range(len(context), -1, -1):
                dishes = counts.setdefault(context[:depth], {})
                before = dishes.get(outcome, 0)
                dishes[outcome] = before + count
                if before:
                    break
                count = 1  # a new table sends one customer to the shorter context
        discounts = _discounts(counts)
        self._restaurants = {}
        for context, dishes in counts.items():
            discount, total = discounts[len(context)], sum(dishes.values()) + concentration
            left_over = (concentration + discount * len(dishes)) / total
            self._restaurants[context] = dishes, discount, total, left_over
        uniform = 1 / (len(counts.get((), ())) + 1)
        self._base = base or (lambda outcome: uniform)

    def probability(self, outcome: Hashable, context: Context = ()) -> float:
        return self.refined(self._base(outcome), outcome, context)

    def refined(self, prior: float, outcome: Hashable, context: Context, first: int = 0) -> float:
        """From `prior`, the outcome's probability given fewer than `first` parts of the context."""
        for depth in range(first, len(context) + 1):
            if (restaurant := self._restaurants.get(context[:depth])) is None:
                break
            dishes, discount, total, left_over = restaurant
            prior *= left_over
            if count := dishes.get(outcome):
                prior += (count - discount) / total
        return prior

    def outcomes(self, context: Context = ()) -> Iterable[Hashable]:
        """Those that were seen in the context."""
        return self._restaurants[context][0] if context in self._restaurants else ()


def _discounts(counts: Mapping[Context, Mapping[Hashable, int]]) -> dict[int, float]:
    """Ney's estimate, from how many dishes were seen once and twice. Few counts give a half."""
    seen: dict[int, Counter[int]] = {}
    for context, dishes in counts.items():
        seen.setdefault(len(context), Counter()).update(dishes.values())
    return {depth: (n[1] + 2) / (n[1] + 2 * n[2] + 4) for depth, n in seen.items()}


class Meanings(Backoff):
    """Each constant, with its number of arguments, given up to `order` constants above it."""

    order = 2

    @classmethod
    def of(cls, meanings: Iterable[Term], order: int = 2) -> Self:
        model = cls(Counter(event for term in meanings for event in steps(term, order)))
        model.order = order
        return model

    def step(self, constant: str, arguments: int, path: Path = ()) -> float:
        """The probability of one constant. `path` may stop short of the top, or be empty."""
        return self.probability((constant, arguments), path[: self.order])

    def log_probability(self, meaning: Term) -> float:
        return sum(math.log(self.probability(*event)) for event in steps(meaning, self.order))


def steps(meaning: Term, order: int, path: Path = (TOP,)) -> Iterator[Event]:
    """From the top down, each constant with its number of arguments, and its path."""
    constant = meaning.head if isinstance(meaning.head, str) else _VARIABLE
    yield (constant, len(meaning.arguments)), path[:order]
    for number, argument in enumerate(meaning.arguments):
        yield from steps(argument, order, ((constant, number), *path[:order]))
