"""From a word to its readings. No meaning is given, so the chart runs on categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property
from itertools import islice

import numpy as np

from gramlet.runtime.data.examples import Cuts
from gramlet.runtime.ir.categories import Category, accepts, parse_category
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation, derivation_of
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.signs.forest import Application, applications_among
from gramlet.runtime.learners.ccg.weighing.weigher import Network, Parse, Query, Weigher

POWER = 1 / 256  # the search runs on this power of each weight, so that no product underflows


class Recognizer:
    def __init__(self, lexicon: Lexicon, start: Category) -> None:
        numbers: dict[Category, int] = {}
        self._items: dict[tuple[int, str], list[tuple[Item, float]]] = defaultdict(list)
        for item, weight in lexicon.items():
            number = numbers.setdefault(parse_category(item.category), len(numbers))
            self._items[number, item.form].append((item, weight))
        self._network = _network(numbers, start)

    def count(self, words: Sequence[Sequence[str]], cuts: Sequence[Cuts] = ()) -> np.ndarray:
        """Of each word's readings; if `cuts` are given, of those that cut it nowhere else."""
        return self._loaded(self._counter, words, cuts).totals()

    def best(self, words: Sequence[Sequence[str]]) -> list[Parse]:
        return self._loaded(self._ranker, words).winners()

    def readings(self, letters: Sequence[str], count: int) -> list[Derivation]:
        """The heaviest ones."""

        def leaves(node: int, start: int, end: int) -> Iterator[tuple[float, tuple[Item, float]]]:
            for item, weight in self._items[node, "".join(letters[start:end])]:
                yield weight**POWER, (item, weight)

        parses = self._loaded(self._ranker, [letters]).ranked(leaves)
        return list(map(derivation_of, islice(parses, count)))

    @cached_property
    def _counter(self) -> Weigher:
        return self._weigher({key: len(items) for key, items in self._items.items()})

    @cached_property
    def _ranker(self) -> Weigher:
        return self._weigher({key: items[0][1] ** POWER for key, items in self._items.items()})

    def _weigher(self, weights: dict[tuple[int, str], float]) -> Weigher:
        weigher = Weigher([self._network], [0.0] * len(self._network.lexical))
        weigher.store(weights)
        return weigher

    def _loaded(
        self, weigher: Weigher, words: Sequence[Sequence[str]], cuts: Sequence[Cuts] = ()
    ) -> Weigher:
        keys = range(len(self._network.lexical))
        cuts = cuts or [tuple(range(len(word) + 1)) for word in words]
        weigher.load([Query(*pair, 0, keys) for pair in zip(words, cuts, strict=True)])
        return weigher


def _network(lexical: dict[Category, int], start: Category) -> Network:
    """The lexical categories, and all that application makes of them."""
    numbers, categories = dict(lexical), list(lexical)
    found: dict[int, list[Application]] = defaultdict(list)
    for newest, _ in enumerate(categories):  # the list grows meanwhile
        for result, application in applications_among(categories, newest):
            if result not in numbers:
                numbers[result] = len(categories)
                categories.append(result)
            found[numbers[result]].append(application)
    return Network(
        [found[number] for number in numbers.values()],
        [category in lexical for category in categories],
        [number for category, number in numbers.items() if accepts(start, category)],
    )
