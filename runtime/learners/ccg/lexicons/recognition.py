"""From a word to its readings. No meaning is given, so the chart runs on categories."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from functools import cached_property

import numpy as np

from gramlet.runtime.data.examples import Cuts, Text
from gramlet.runtime.ir.categories import Category, parse_category
from gramlet.runtime.ir.inventory import Combinator, Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation, derivations_of
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.signs.closure import PLAIN, Voice
from gramlet.runtime.learners.ccg.signs.forest import UNSTATED, derive_categories
from gramlet.runtime.learners.ccg.weighing.weigher import Network, Parse, Query, Weigher

POWER = 1 / 256  # the search runs on this power of each weight, so that no product underflows


class Recognizer:
    def __init__(
        self, lexicon: Lexicon, start: Category, combinators: Sequence[Combinator] = ()
    ) -> None:
        self._lexicon, self._combinators = lexicon, combinators
        keys: dict[Sign, int] = {}
        self._items: dict[tuple[int, str], list[tuple[Item, float]]] = defaultdict(list)
        for item, weight in lexicon.items():
            # The items of a category share a node, but a silent one needs its own.
            sign = Sign(parse_category(item.category), UNSTATED if item.form else Term(item.lf))
            self._items[keys.setdefault(sign, len(keys)), item.form].append((item, weight))
        voices = {sign: Voice(sign.term == UNSTATED, sign.term != UNSTATED) for sign in keys}
        forest = derive_categories(voices, start, combinators)
        nodes = list(zip(forest.signs, forest.origins, strict=True))
        spoken = [how == PLAIN and sign in keys and voices[sign].spoken for sign, how in nodes]
        self._network = Network(forest.steps, spoken, forest.roots)
        self._keys, self._key_count = [keys.get(sign, 0) for sign in forest.signs], len(keys)

    def count(self, words: Sequence[Text], cuts: Sequence[Cuts] = ()) -> np.ndarray:
        """Of each word's derivations; if `cuts` are given, of those that cut it nowhere else."""
        return self._loaded(self._counter, words, cuts).totals()

    def best(self, words: Sequence[Text], cuts: Sequence[Cuts] = ()) -> list[Parse]:
        return self._loaded(self._ranker, words, cuts).winners()

    def readings(self, word: Text, count: int, cuts: Cuts = ()) -> list[Derivation]:
        """The heaviest ones."""

        def leaves(key: int, start: int, end: int) -> Iterator[tuple[float, tuple[Item, float]]]:
            for item, weight in self._items[key, word.form(start, end)]:
                yield weight**POWER, (item, weight)

        trees = self._loaded(self._ranker, [word], [cuts]).ranked(leaves)
        return derivations_of(trees, count, self._lexicon, distinct=bool(self._combinators))

    @cached_property
    def _counter(self) -> Weigher:
        return self._weigher({key: len(items) for key, items in self._items.items()})

    @cached_property
    def _ranker(self) -> Weigher:
        return self._weigher({key: items[0][1] ** POWER for key, items in self._items.items()})

    def _weigher(self, weights: dict[tuple[int, str], float]) -> Weigher:
        weigher = Weigher([self._network], [0.0] * self._key_count)
        weigher.store(weights)
        return weigher

    def _loaded(self, weigher: Weigher, words: Sequence[Text], cuts: Sequence[Cuts]) -> Weigher:
        queries = [
            Query(word.letters, given or self._cuts(word), 0, self._keys, word.spaces)
            for word, given in zip(words, cuts or [()] * len(words), strict=True)
        ]
        weigher.load(queries)
        return weigher

    def _cuts(self, text: Text) -> Cuts:
        """A sentence is long, and the chart is cubic in its cuts: it gets only those that lie on
        some way from its start to its end through the lexicon's forms."""
        length = len(text.letters)
        if not text.spaces:
            return tuple(range(length + 1))
        ends: dict[int, list[int]] = {0: []}
        for start in range(length):
            for end in range(start + 1, length + 1) if start in ends else ():
                if (is_form := self._prefixes.get(text.form(start, end))) is None:
                    break
                if is_form:
                    ends[start].append(end)
                    ends.setdefault(end, [])
        kept = {length}
        for start in sorted(ends, reverse=True):
            if not kept.isdisjoint(ends[start]):
                kept.add(start)
        return tuple(sorted({0, *kept}))

    @cached_property
    def _prefixes(self) -> dict[str, bool]:
        """The beginnings of forms, each with whether it is a whole form."""
        forms = {form for _, form in self._items}
        return {form[:n]: form[:n] in forms for form in forms for n in range(1, len(form) + 1)}
