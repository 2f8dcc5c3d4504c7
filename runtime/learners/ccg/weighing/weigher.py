"""Words and weighted morphemes, packed for the kernels."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from gramlet.runtime.data.examples import LONGEST_WORD, Cuts
from gramlet.runtime.engine.chart import Chart
from gramlet.runtime.engine.forest import Forest
from gramlet.runtime.engine.kbest import Branch
from gramlet.runtime.engine.native.buffers import Buffer, buffer, zeros
from gramlet.runtime.engine.planning.hypergraph import Planner
from gramlet.runtime.engine.stack import FRAME
from gramlet.runtime.ir.tables import TablesBuilder, offsets_of
from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.signs.forest import Application
from gramlet.runtime.learners.ccg.weighing import kernels
from gramlet.runtime.learners.ccg.weighing.trie import Trie, store_morphemes


class Network(NamedTuple):
    """Nodes (signs, or categories) and the applications between them."""

    applications: Sequence[Sequence[Application]]
    lexical: Sequence[bool]
    roots: Sequence[int]


class Query(NamedTuple):
    letters: Sequence[str]
    cuts: Cuts
    network: int
    keys: Sequence[int]  # per node of the network: under which key its morphemes are filed


class Morph(NamedTuple):
    key: int
    start: int
    end: int


Parse = tuple[Morph, ...]  # empty if the word has none


class Weigher:
    """Parses words by the product of their morphemes' weights.

    `unseen` gives, per key, the weight of any form that has not been stored or learned.
    """

    def __init__(self, networks: Sequence[Network], unseen: Sequence[float]) -> None:
        builder, key_numbers = TablesBuilder(["?"]), []
        self._applications: dict[int, Application] = {}  # by the number of their rule
        self._tops = [_add_network(builder, network, self._applications) for network in networks]
        for network in networks:
            key_numbers += [*range(len(network.lexical)), 0]
        graph = Planner(builder.build()).graph(self._tops)
        self._alphabet: dict[str, int] = {}
        chart = Chart.of(graph)
        chart.weights[:] = 1.0
        self._bench = kernels.Workbench(
            graph=graph,
            chart=chart,
            key_numbers=buffer(key_numbers, np.int32),
            unseen=buffer(unseen, np.float64),
            trie=Trie.empty(),
            stack=zeros(LONGEST_WORD + 1, FRAME),
            **self._packed([]),
        )

    def load(self, words: Sequence[Query]) -> None:
        """These words take the place of the earlier ones. The morphemes stay."""
        self._bench = self._bench._replace(**self._packed(words))

    def store(self, weights: Mapping[tuple[int, str], float]) -> None:
        """Set the weights of items, each a key and a form."""
        letters = {form: cut(form, "characters") for form in {form for _, form in weights}}
        forms = [letters[form] for _, form in weights]
        text = self._numbered(chain.from_iterable(forms))
        self._grow_trie(len(text))
        keys = buffer([key for key, _ in weights], np.int32)
        values = buffer(list(weights.values()), np.float64)
        store_morphemes(self._bench.trie, keys, text, buffer(offsets_of(map(len, forms))), values)

    def items(self) -> dict[tuple[int, str], float]:
        return self._bench.trie.items(list(self._alphabet))

    def size(self) -> int:
        return int(np.count_nonzero(self._bench.trie.weights[:]))

    def totals(self) -> np.ndarray:
        """Per word, the sum of its parses' weights."""
        self._run(kernels.weigh_words, len(self._bench.words), False)
        return self._bench.winners["weight"].copy()

    def winners(self) -> list[Parse]:
        """Per word, its heaviest parse; of several, the one by the earliest types."""
        self._run(kernels.weigh_words, len(self._bench.words), True)
        counts, firsts = self._bench.winners["morphs"], self._bench.words["first"]
        indices = np.repeat(firsts - offsets_of(counts)[:-1], counts) + np.arange(counts.sum())
        columns = (self._bench.morphs[name][indices].tolist() for name in Morph._fields)
        morphs = tuple(map(Morph, *columns))
        return [morphs[start:end] for start, end in pairwise(offsets_of(counts).tolist())]

    def ties(self) -> np.ndarray:
        """Per word, whether the last winner found for it had an equal."""
        return self._bench.winners["tied"].copy()

    def revise(self, order: np.ndarray, rate: float) -> None:
        """One pass of belief revision over the words of those numbers."""
        self._run(kernels.revise_beliefs, len(order), buffer(order, np.int64), float(rate))

    def ranked(
        self, leaves: Callable[[int, int, int], Iterable[tuple[float, Hashable]]]
    ) -> Iterator[list]:
        """The parses of the one word that is loaded, heaviest first, while nothing else is weighed.

        `leaves(key, start, end)` gives the weight and a label (no integer) of each reading of a
        morpheme; the heaviest has the morpheme's stored weight. A parse is a list of such labels
        and of applications, in preorder.
        """
        self.winners()
        bench, applications = self._bench, self._applications

        def branches(slot: int, start: int, end: int) -> Iterator[Branch]:
            key = bench.keys[bench.key_numbers[bench.graph.slots["symbol"][slot]]]
            return (Branch(weight, (label,)) for weight, label in leaves(int(key), start, end))

        if bench.winners["weight"][0]:
            root = int(bench.graph.symbols["body"][bench.words["plan"][0]])
            for labels in Forest(bench.graph, bench.chart, branches).best_trees(root):
                steps = (applications.get(each) if type(each) is int else each for each in labels)
                yield [step for step in steps if step is not None]

    def _run(self, kernel: Callable[..., int], count: int, *arguments: Any) -> None:
        done = 0
        while (done := kernel(self._bench, done, *arguments)) < count:
            self._bench = self._bench._replace(chart=self._bench.chart.grown())
            self._grow_trie(LONGEST_WORD)

    def _grow_trie(self, more: int) -> None:
        self._bench = self._bench._replace(trie=self._bench.trie.with_room(more))

    def _numbered(self, letters: Iterator[str]) -> Buffer:
        alphabet = self._alphabet
        return buffer([alphabet.setdefault(letter, len(alphabet)) for letter in letters], np.int32)

    def _packed(self, words: Sequence[Query]) -> dict[str, Any]:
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
            "winners": zeros(len(words), kernels.WINNER),
        }


def _add_network(builder: TablesBuilder, network: Network, by_rule: dict[int, Application]) -> int:
    """A symbol for each node, then one above the roots, which is returned."""
    first, choice = len(builder.symbols), builder.choice("unused")
    builder.choice("unused")  # with a second choice no rule is certain, so trees name them all
    *nodes, top = (builder.symbol(str(first + n)) for n in range(len(network.lexical) + 1))
    for node, applications, lexical in zip(nodes, *network[:2], strict=True):
        for application in applications:
            children = [nodes[application.left], nodes[application.right]]
            by_rule[builder.rule(node, children, choice)] = application
        if lexical:  # the kernels weigh the spans: these two only tell the planner their lengths
            builder.spelling(node, "?", choice)
            builder.spelling(node, "?" * LONGEST_WORD, choice)
    for root in network.roots:
        builder.rule(top, [nodes[root]], choice)
    return top
