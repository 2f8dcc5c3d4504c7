"""What every CCG learner starts from: the distinct words of a corpus, with their signs."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, Corpus
from gramlet.runtime.data.examples import Cuts
from gramlet.runtime.data.pairs import cuts_of_lines, examples_in
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.signs.graph import Meaning, SignGraph
from gramlet.runtime.learners.ccg.weighing.weigher import Network, Parse, Query, Weigher

KNOWN = 1.0  # the weight of an entry of the inventory

Filed = tuple[int, str]  # a lexical item: its sign's number, and its form


class Pair(NamedTuple):
    """One word to analyse. It holds no gold, unless the morphemes are its units."""

    letters: tuple[str, ...]
    cuts: Cuts
    meaning: Meaning

    def items(self, parse: Parse) -> list[Filed]:
        return [(sign, "".join(self.letters[start:end])) for sign, start, end in parse]


class Findings(NamedTuple):
    lexicon: Lexicon
    parses: list[Parse]  # per word of the training set
    undecided: Sequence[int] = ()  # the words whose best parses tie
    sizes: Sequence[int] = ()  # of the lexicon, after each pass


class Training:
    """The distinct pairs of some examples, in order of first occurrence."""

    def __init__(self, graph: SignGraph, corpus: Corpus) -> None:
        self.graph, self._meanings = graph, corpus.meanings or ()
        self.pairs: list[Pair] = []
        numbers: dict[object, int] = {}
        order: list[int] = []
        free = np.ones(len(corpus.units), bool) if corpus.gaps is None else corpus.gaps != FORBIDDEN
        for row, allowed in zip(examples_in(corpus), cuts_of_lines(corpus, free), strict=True):
            try:
                meaning = graph.add(row.meaning)
            except GramletError as error:
                raise GramletError(f"{corpus.place(len(order))}: {error}") from None
            order.append(numbers.setdefault((row.letters, allowed, id(meaning)), len(numbers)))
            if len(numbers) > len(self.pairs):
                self.pairs.append(Pair(row.letters, allowed, meaning))
        self.order = np.array(order, np.int64)  # per example, its pair

    def weigher(self, unseen: float, known: float = KNOWN) -> Weigher:
        """For the pairs. Entries weigh `known`, and any other form of a type's sign `unseen`."""
        graph = self.graph
        meanings = {pair.meaning.shape.number: pair.meaning for pair in self.pairs}
        places = {shape: place for place, shape in enumerate(meanings)}
        networks = [
            Network(
                shape.forest.applications, list(map(graph.is_lexical, signs)), shape.forest.roots
            )
            for shape, signs in meanings.values()
        ]
        weigher = Weigher(networks, [unseen if kind else 0.0 for kind in graph.types])
        weigher.load(
            [
                Query(letters, cuts, places[shape.number], signs)
                for letters, cuts, (shape, signs) in self.pairs
            ]
        )
        weigher.store(dict.fromkeys(self.entries(), known))
        return weigher

    def entries(self) -> list[Filed]:
        """The inventory's entries that some pair may use."""
        numbers, known = self.graph.numbers, self.graph.known
        return [(numbers[sign], form) for sign in known if sign in numbers for form in known[sign]]

    def lexicon(self, weights: Mapping[Filed, float]) -> Lexicon:
        """These items, and all the inventory's entries."""
        labels, known = self.graph.labels, self.graph.known
        entries = {Item(form, *sign): KNOWN for sign in known for form in known[sign]}
        learned = {Item(form, *labels[sign]): weight for (sign, form), weight in weights.items()}
        return Lexicon(entries | learned)

    def counted(self, parses: Sequence[Parse]) -> Lexicon:
        """The items of one parse a pair, each weighing its share of all the examples' morphs.
        An entry counts once more than it is used."""
        labels, counts = self.graph.labels, Counter(self.lexicon({}).keys())
        frequencies = np.bincount(self.order).tolist()
        for pair, parse, tokens in zip(self.pairs, parses, frequencies, strict=True):
            for sign, form in pair.items(parse):
                counts[Item(form, *labels[sign])] += tokens
        total = counts.total()
        return Lexicon({item: count / total for item, count in counts.items()})

    def why_not(self, line: int) -> str:
        """The likely reason that a line of the corpus has no derivation."""
        _, cuts, meaning = self.pairs[self.order[line]]
        units, constants = len(cuts) - 1, meaning.shape.constants
        if not meaning.roots:
            start = self.graph.inventory.start
            return f"the types and entries cannot build {self._meanings[line]} as {start}"
        if units < constants:
            return f"{constants} constants need {constants} units, and it has {units}"
        return "the entries or the spelling grammar allow no way to cut it"
