"""From a word to its readings. No meaning is given, so the chart runs on categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from gramlet.runtime.data.examples import Cuts
from gramlet.runtime.ir.categories import Category, accepts
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon, category_of
from gramlet.runtime.learners.ccg.lexicons.ranking import Join, heaviest
from gramlet.runtime.learners.ccg.signs.forest import Application, applications_among
from gramlet.runtime.learners.ccg.weighing.weigher import Network, Parse, Weigher, Word


class Recognizer:
    def __init__(self, lexicon: Lexicon, start: Category) -> None:
        numbers: dict[Category, int] = {}
        self._items: dict[tuple[int, str], list[Derivation]] = defaultdict(list)
        for item, weight in lexicon.items():
            number = numbers.setdefault(category_of(item.category), len(numbers))
            self._items[number, item.form].append(Derivation(weight, item))
        self._network = _network(numbers, start)

    def count(self, words: Sequence[Sequence[str]], cuts: Sequence[Cuts] = ()) -> np.ndarray:
        """Of each word's readings; if `cuts` are given, of those that cut it nowhere else."""
        return self._loaded(self._counter, words, cuts).totals()

    def best(self, words: Sequence[Sequence[str]]) -> list[Parse]:
        return self._loaded(self._ranker, words).winners()

    def readings(self, letters: Sequence[str], count: int) -> list[Derivation]:
        """The heaviest ones."""
        if not self.count([letters])[0]:
            return []
        spans = self._counter.constituents()

        def joins(node: int, start: int, end: int) -> Iterator[Join]:
            for left, right, forward in self._network.applications[node]:
                for middle in range(start + 1, end):
                    if (left, start, middle) in spans and (right, middle, end) in spans:
                        yield (left, start, middle), (right, middle, end), forward

        def items(node: int, start: int, end: int) -> list[Derivation]:
            return self._items.get((node, "".join(letters[start:end])), [])

        roots = [(root, 0, len(letters)) for root in self._network.roots]
        return heaviest(roots, lambda span: (items(*span), joins(*span)), count)

    @cached_property
    def _counter(self) -> Weigher:
        return self._weigher({key: len(items) for key, items in self._items.items()})

    @cached_property
    def _ranker(self) -> Weigher:
        return self._weigher({key: items[0].weight for key, items in self._items.items()})

    def _weigher(self, weights: dict[tuple[int, str], float]) -> Weigher:
        weigher = Weigher([self._network], [0.0] * len(self._network.lexical))
        weigher.store(weights)
        return weigher

    def _loaded(
        self, weigher: Weigher, words: Sequence[Sequence[str]], cuts: Sequence[Cuts] = ()
    ) -> Weigher:
        keys = range(len(self._network.lexical))
        cuts = cuts or [tuple(range(len(word) + 1)) for word in words]
        weigher.load([Word(*pair, 0, keys) for pair in zip(words, cuts, strict=True)])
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
