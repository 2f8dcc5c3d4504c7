"""The model of meanings, for sentences: it has many names, and few places that take one.

So it is asked whether a place holds a name at all, and a second distribution says which. A name
that is known but was never used is then as likely as any other, wherever names go.
"""

import math
from collections import Counter
from collections.abc import Collection, Iterable
from functools import cache
from typing import cast

from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.meanings import Backoff, Meanings, Path, steps

Head = tuple[str, int]  # a constant and its number of arguments; with none it is a name

_NAME = " "  # no constant has a space


class Expectations:
    def __init__(self, meanings: Collection[Term], names: int, order: int) -> None:
        self._order, self._any_name = order, 1 / (names + 1)  # one is unknown
        self._outlines = Meanings.of(map(_without_names, meanings), order)
        events = (event for meaning in meanings for event in steps(meaning, min(order, 1)))
        self._names = Backoff(Counter(each for each in events if not cast(Head, each[0])[1]))
        self.probability = cache(self._probability)

    def _probability(self, head: Head, path: Path = ()) -> float:
        if head[1]:
            return self._outlines.step(*head, path)
        which = self._names.refined(self._any_name, head, path[:1], first=1)
        return self._outlines.step(_NAME, 0, path) * which

    def log_probability(self, meaning: Term) -> float:
        return sum(math.log(self.probability(*event)) for event in steps(meaning, self._order))

    def seen(self, path: Path) -> Iterable[Head]:
        """The constants that have stood at the end of `path`."""
        heads = (*self._outlines.outcomes(path), *self._names.outcomes(path)) if path else ()
        return [head for head in cast("tuple[Head, ...]", heads) if head[0] != _NAME]

    def left_over(self, path: Path, *, for_names: bool) -> float:
        """Any other constant has this multiple of the probability that it has without a path."""
        unseen = ("", 0 if for_names else 1)
        return self.probability(unseen, path) / self.probability(unseen)


def _without_names(meaning: Term) -> Term:
    if not meaning.arguments:
        return Term(_NAME)
    return meaning._replace(arguments=tuple(map(_without_names, meaning.arguments)))
