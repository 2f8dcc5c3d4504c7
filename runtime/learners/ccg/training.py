"""What every CCG learner starts from: the distinct words of a corpus, with their signs."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, Corpus
from gramlet.runtime.data.examples import Cuts, Text
from gramlet.runtime.data.pairs import cuts_of_lines, examples_in
from gramlet.runtime.ir.categories import FORWARD, Functor, parse_category
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.signs.combinators import Step
from gramlet.runtime.learners.ccg.signs.graph import Meaning, SignGraph
from gramlet.runtime.learners.ccg.weighing.weigher import Morph, Network, Parse, Query, Weigher

KNOWN = 1.0  # the weight of an entry of the inventory

Filed = tuple[int, str]  # a lexical item: its sign's number, and its form


class Pair(NamedTuple):
    """One word to analyse. It holds no gold, unless the morphemes are its units."""

    letters: tuple[str, ...]
    cuts: Cuts
    meaning: Meaning
    spaces: Cuts = ()  # the letters that have one before them
    walls: Cuts = ()  # the spaces that only an entry may span

    def items(self, parse: Parse) -> list[Filed]:
        text = Text(self.letters, self.spaces)
        return [(sign, text.form(start, end)) for sign, start, end in parse]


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
        in_words = graph.inventory.units == "tokens"
        for row, cuts in zip(examples_in(corpus), cuts_of_lines(corpus, free), strict=True):
            try:
                meaning = graph.add(row.meaning, *row.rivals)
            except GramletError as error:
                raise GramletError(f"{corpus.place(len(order))}: {error}") from None
            cuts = (0, *row.spaces, len(row.letters)) if in_words else cuts
            key = row.letters, cuts, id(meaning), row.spaces
            order.append(numbers.setdefault(key, len(numbers)))
            if len(numbers) > len(self.pairs):
                walls = () if in_words else row.spaces
                self.pairs.append(Pair(row.letters, cuts, meaning, row.spaces, walls))
        self.order = np.array(order, np.int64)  # per example, its pair
        if any(pair.walls for pair in self.pairs):
            # Where nothing else fits, as in `new york` with one constant, a new item spells them.
            for number in np.flatnonzero(self.weigher(unseen=1.0).totals() == 0).tolist():
                self.pairs[number] = self.pairs[number]._replace(walls=())

    def weigher(self, unseen: float, known: float = KNOWN) -> Weigher:
        """For the pairs. Entries weigh `known`, and any other form of a type's sign `unseen`."""
        graph = self.graph
        meanings = {pair.meaning.shape.number: pair.meaning for pair in self.pairs}
        places = {shape: place for place, shape in enumerate(meanings)}
        networks = [
            Network(shape.forest.steps, list(map(graph.is_lexical, signs)), shape.forest.roots)
            for shape, signs in meanings.values()
        ]
        weigher = Weigher(networks, [unseen if kind else 0.0 for kind in graph.types])
        weigher.load(
            [
                Query(letters, cuts, places[shape.number], signs, spaces, walls)
                for letters, cuts, (shape, signs), spaces, walls in self.pairs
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
        return self.spaced({item: count / total for item, count in counts.items()}, parses)

    def spaced(self, weights: Mapping[Item, float], parses: Sequence[Parse]) -> Lexicon:
        """If the examples have spaces, a functor is bound if it mostly touches its argument."""
        if not any(pair.spaces for pair in self.pairs):
            return Lexicon(weights)
        votes = Counter(bound_entries(self.graph.inventory))
        for pair, parse in zip(self.pairs, parses, strict=True):
            for (sign, form), (_, start, end) in zip(pair.items(parse), parse, strict=True):
                item = Item(form, *self.graph.labels[sign])
                if isinstance(category := parse_category(item.category), Functor) and form:
                    place = end if category.slash == FORWARD else start
                    votes[item] += -1 if place in (0, *pair.spaces, len(pair.letters)) else 1
        return Lexicon(weights, +votes)

    def with_silent(self, pair: int, spoken: Parse) -> Parse:
        """The morphs of a parse, and between them the silent ones that its meaning needs."""
        steps, meaning = self.graph.steps, self.pairs[pair].meaning
        if not self.graph.has_silence:
            return spoken

        @cache
        def first(sign: int, morphs: Parse) -> Parse:
            is_leaf = len(morphs) == 1 and morphs[0].key == sign
            return morphs if is_leaf else next(filter(None, ways(sign, morphs)), ())

        def ways(sign: int, morphs: Parse) -> Iterator[Parse]:
            for step in steps[sign]:
                left, *right = step.spoken
                for middle in range(1, len(morphs)) if right else ():
                    if before := first(left, morphs[:middle]):
                        yield (after := first(right[0], morphs[middle:])) and before + after
                if not right and (found := first(left, morphs)):
                    yield _beside(found, step)

        return next(filter(None, (first(root, spoken) for root in meaning.roots)), spoken)

    def why_not(self, line: int) -> str:
        """The likely reason that a line of the corpus has no derivation."""
        _, cuts, meaning, *_ = self.pairs[self.order[line]]
        units, constants = len(cuts) - 1, meaning.shape.constants
        if not meaning.roots:
            start = self.graph.inventory.start
            return f"the types and entries cannot build {self._meanings[line]} as {start}"
        if units < constants and not any(map(self.graph.may_be_silent, meaning.signs)):
            return f"{constants} constants need {constants} units, and it has {units}"
        return "the entries or the spelling grammar allow no way to cut it"


def bound_entries(inventory: Inventory) -> list[Item]:
    return [Item(entry.form, *map(str, entry.sign)) for entry in inventory.entries if entry.bound]


def _beside(parse: Parse, step: Step) -> Parse:
    """With the step's silent part, if it has one."""
    if step.silent is None:
        return parse
    place = parse[-1].end if step.silent else parse[0].start
    silent = Morph(step.parts[step.silent], place, place)
    return (*parse, silent) if step.silent else (silent, *parse)
