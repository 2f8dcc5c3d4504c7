"""How likely a form is for a stem that was never seen."""

from collections import Counter
from collections.abc import Callable, Iterable
from functools import lru_cache
from math import prod

from gramlet.runtime.learners.ccg.meanings import Backoff

UNKNOWN = "?"  # its constant


class Spelling:
    """Each letter given the one before it, as in the known forms. A space marks both ends."""

    def __init__(self, forms: Iterable[str]) -> None:
        pairs = (pair for form in forms for pair in zip(f"{form} ", zip(f" {form}"), strict=True))
        self._letter: Callable[..., float] = lru_cache(100_000)(Backoff(Counter(pairs)).probability)

    def probability(self, form: str) -> float:
        return prod(map(self._letter, f"{form} ", zip(f" {form}")))
