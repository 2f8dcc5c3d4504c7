"""What every learner starts from, and what it ends with."""

from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

import numpy as np

from gramlet.runtime.data.examples import Cuts, Examples
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.signs.graph import Meaning, SignGraph
from gramlet.runtime.learners.ccg.weighing.weigher import Network, Parse, Weigher, Word

KNOWN = 1.0  # the weight of an entry of the inventory

Filed = tuple[int, str]  # a lexical item: its sign's number, and its form


class Problem(NamedTuple):
    """One word to analyse. It holds no gold, unless the morphemes are its units."""

    letters: tuple[str, ...]
    cuts: Cuts
    meaning: Meaning

    def items(self, parse: Parse) -> list[Filed]:
        return [(sign, "".join(self.letters[start:end])) for sign, start, end in parse]


class Task:
    """The distinct problems of some examples, in order of first occurrence."""

    def __init__(self, graph: SignGraph, examples: Examples, cuts: Sequence[Cuts]) -> None:
        self.graph = graph
        self.problems: list[Problem] = []
        numbers: dict[object, int] = {}
        order = []
        for row, allowed, meaning in zip(examples.rows, cuts, graph.add_all(examples), strict=True):
            order.append(numbers.setdefault((row.letters, allowed, id(meaning)), len(numbers)))
            if len(numbers) > len(self.problems):
                self.problems.append(Problem(row.letters, allowed, meaning))
        self.order = np.array(order, np.int64)  # per example, its problem

    def weigher(self, unseen: float, known: float = KNOWN) -> Weigher:
        """For the problems. Entries weigh `known`, and any other form of a type's sign `unseen`."""
        graph = self.graph
        meanings = {problem.meaning.shape.number: problem.meaning for problem in self.problems}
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
                Word(letters, cuts, places[shape.number], signs)
                for letters, cuts, (shape, signs) in self.problems
            ]
        )
        weigher.store(dict.fromkeys(self.entries(), known))
        return weigher

    def entries(self) -> list[Filed]:
        """The inventory's entries that some problem may use."""
        numbers, known = self.graph.numbers, self.graph.known
        return [(numbers[sign], form) for sign in known if sign in numbers for form in known[sign]]

    def lexicon(self, weights: Mapping[Filed, float]) -> Lexicon:
        """These items, and all the inventory's entries."""
        labels, known = self.graph.labels, self.graph.known
        entries = {Item(form, *sign): KNOWN for sign in known for form in known[sign]}
        learned = {Item(form, *labels[sign]): weight for (sign, form), weight in weights.items()}
        return Lexicon(entries | learned)

    def counted(self, parses: Sequence[Parse]) -> Lexicon:
        """The items of one parse a problem, each weighing its share of all the examples' morphs.
        An entry counts once more than it is used."""
        labels, counts = self.graph.labels, Counter(self.lexicon({}).keys())
        frequencies = np.bincount(self.order).tolist()
        for problem, parse, tokens in zip(self.problems, parses, frequencies, strict=True):
            for sign, form in problem.items(parse):
                counts[Item(form, *labels[sign])] += tokens
        total = counts.total()
        return Lexicon({item: count / total for item, count in counts.items()})


@dataclass(frozen=True)
class Watchers:
    """`observe` sees every sweep, one at a time. It may raise StopIteration, which ends the run as
    Ctrl-C does: with the vote so far. `score` fills in the trace, and has no other effect."""

    observe: Callable[[Any], object] | None = None
    score: Callable[[list[Parse]], dict[str, float]] | None = None


@dataclass(frozen=True)
class Outcome:
    lexicon: Lexicon
    parses: list[Parse]  # per problem
    trace: list[dict[str, float]] = field(default_factory=list)
    undecided: int = 0  # examples whose best parse is still tied
    finished: bool = True
    chains: dict[int, list[Parse]] = field(default_factory=dict)  # each one's last sample
