"""Words and weighted items, packed for the kernels."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from gramlet.runtime.data.examples import LONGEST_WORD, Cuts
from gramlet.runtime.engine.agenda import TASK
from gramlet.runtime.engine.chart import Chart
from gramlet.runtime.engine.native.buffers import Buffer, buffer, zeros
from gramlet.runtime.engine.planning.program import Planner
from gramlet.runtime.ir.tables import TablesBuilder, offsets_of
from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.signs.forest import Application
from gramlet.runtime.learners.ccg.weighing import kernels
from gramlet.runtime.learners.ccg.weighing.trie import Trie, store_items


class Network(NamedTuple):
    """Nodes (signs, or categories) and the applications between them."""

    applications: Sequence[Sequence[Application]]
    lexical: Sequence[bool]
    roots: Sequence[int]


class Word(NamedTuple):
    letters: Sequence[str]
    cuts: Cuts
    network: int
    keys: Sequence[int]  # per node of the network: under which key its items are filed


class Morph(NamedTuple):
    key: int
    start: int
    end: int


Parse = tuple[Morph, ...]  # empty if the word has none


class Weigher:
    """Parses words by the product of their items' weights.

    `unseen` gives, per key, the weight of any form that has not been stored or learned.
    """

    def __init__(self, networks: Sequence[Network], unseen: Sequence[float]) -> None:
        builder, places = TablesBuilder(["?"]), []
        self._tops = [_add_network(builder, network) for network in networks]
        for network in networks:
            places += [*range(len(network.lexical)), 0]
        planner = Planner(builder.build())
        program = planner.program(self._tops)
        self._alphabet: dict[str, int] = {}
        chart = Chart.of(program)
        chart.weights[:] = 1.0
        self._scales = kernels.Scales(
            program=program,
            chart=chart,
            places=buffer(places, np.int32),
            unseen=buffer(unseen, np.float64),
            trie=Trie.empty(),
            agenda=zeros(LONGEST_WORD + 1, TASK),
            **self._packed([]),
        )

    def load(self, words: Sequence[Word]) -> None:
        """These words take the place of the earlier ones. The items stay."""
        self._scales = self._scales._replace(**self._packed(words))

    def store(self, weights: Mapping[tuple[int, str], float]) -> None:
        """Set the weights of items, each a key and a form."""
        letters = {form: cut(form, "characters") for form in {form for _, form in weights}}
        forms = [letters[form] for _, form in weights]
        text = self._numbered(chain.from_iterable(forms))
        self._grow_trie(len(text))
        keys = buffer([key for key, _ in weights], np.int32)
        values = buffer(list(weights.values()), np.float64)
        store_items(self._scales.trie, keys, text, buffer(offsets_of(map(len, forms))), values)

    def items(self) -> dict[tuple[int, str], float]:
        return self._scales.trie.items(list(self._alphabet))

    def size(self) -> int:
        return int(np.count_nonzero(self._scales.trie.weights[:]))

    def totals(self) -> np.ndarray:
        """Per word, the sum of its parses' weights."""
        self._run(kernels.weigh_words, len(self._scales.words), False)
        return self._scales.outcomes["weight"].copy()

    def winners(self) -> list[Parse]:
        """Per word, its heaviest parse; of several, the one by the earliest types."""
        self._run(kernels.weigh_words, len(self._scales.words), True)
        counts, firsts = self._scales.outcomes["morphs"], self._scales.words["first"]
        places = np.repeat(firsts - offsets_of(counts)[:-1], counts) + np.arange(counts.sum())
        columns = (self._scales.morphs[name][places].tolist() for name in Morph._fields)
        morphs = tuple(map(Morph, *columns))
        return [morphs[start:end] for start, end in pairwise(offsets_of(counts).tolist())]

    def ties(self) -> np.ndarray:
        """Per word, whether the last winner found for it had an equal."""
        return self._scales.outcomes["tied"].copy()

    def revise(self, order: np.ndarray, rate: float) -> None:
        """One pass of belief revision over the words of those numbers."""
        self._run(kernels.revise_beliefs, len(order), buffer(order, np.int64), float(rate))

    def constituents(self) -> set[tuple[int, int, int]]:
        """The node, start and end of each filled cell, after weighing one word of one network."""
        slots = self._scales.program.symbols["slot"][: self._scales.words["plan"][0]].tolist()
        chart = self._scales.chart
        return {(node, *span) for node, slot in enumerate(slots) for span in chart.filled(slot)}

    def _run(self, kernel: Callable[..., int], count: int, *arguments: Any) -> None:
        done = 0
        while (done := kernel(self._scales, done, *arguments)) < count:
            self._scales = self._scales._replace(chart=self._scales.chart.grown())
            self._grow_trie(LONGEST_WORD)

    def _grow_trie(self, more: int) -> None:
        self._scales = self._scales._replace(trie=self._scales.trie.with_room(more))

    def _numbered(self, letters: Iterator[str]) -> Buffer:
        alphabet = self._alphabet
        return buffer([alphabet.setdefault(letter, len(alphabet)) for letter in letters], np.int32)

    def _packed(self, words: Sequence[Word]) -> dict[str, Any]:
        firsts = offsets_of(len(word.letters) for word in words)
        packed = zeros(len(words), kernels.WORD)
        packed["first"][:], packed["length"][:] = firsts[:-1], np.diff(firsts)
        packed["plan"][:] = [self._tops[word.network] for word in words]
        packed["first_key"][:] = offsets_of(len(word.keys) for word in words)[:-1]
        ends = np.fromiter(chain.from_iterable(word.cuts[1:] for word in words), np.int64)
        cuttable = zeros(firsts[-1], bool)
        cuttable[ends - 1 + np.repeat(firsts[:-1], [len(word.cuts) - 1 for word in words])] = True
        return {
            "words": packed,
            "text": self._numbered(chain.from_iterable(word.letters for word in words)),
            "cuttable": cuttable,
            "keys": buffer(np.fromiter(chain.from_iterable(w.keys for w in words), np.int32)),
            "morphs": zeros(firsts[-1], kernels.MORPH),
            "outcomes": zeros(len(words), kernels.OUTCOME),
        }


def _add_network(builder: TablesBuilder, network: Network) -> int:
    """A symbol for each node, then one above the roots, which is returned."""
    first, choice = len(builder.symbols), builder.choice("unused")
    *nodes, top = (builder.symbol(str(first + n)) for n in range(len(network.lexical) + 1))
    for node, applications, lexical in zip(nodes, *network[:2], strict=True):
        for left, right, _ in applications:
            builder.rule(node, [nodes[left], nodes[right]], choice)
        if lexical:  # the kernels weigh the spans: these two only tell the planner their lengths
            builder.spelling(node, "?", choice)
            builder.spelling(node, "?" * LONGEST_WORD, choice)
    for root in network.roots:
        builder.rule(top, [nodes[root]], choice)
    return top
