"""Words and weighted morphemes, packed for the kernels."""

from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import Any, NamedTuple

import numpy as np

from gramlet.runtime.data.examples import LONGEST_SENTENCE, LONGEST_WORD, MOST_CONSTANTS, Cuts
from gramlet.runtime.engine.chart import Chart
from gramlet.runtime.engine.forest import Forest
from gramlet.runtime.engine.kbest import Branch
from gramlet.runtime.engine.native.buffers import Buffer, buffer, zeros
from gramlet.runtime.engine.planning.hypergraph import Planner
from gramlet.runtime.engine.planning.slots import NONE
from gramlet.runtime.engine.stack import FRAME
from gramlet.runtime.ir.tables import TablesBuilder, offsets_of
from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.signs.closure import MOST_SILENCES
from gramlet.runtime.learners.ccg.signs.combinators import Step
from gramlet.runtime.learners.ccg.weighing import kernels
from gramlet.runtime.learners.ccg.weighing.trie import Trie, store_morphemes


class Network(NamedTuple):
    """Nodes (signs, or categories) and the steps between them."""

    steps: Sequence[Sequence[Step]]
    lexical: Sequence[bool]  # whether a node has items with letters
    roots: Sequence[int]


class Query(NamedTuple):
    letters: Sequence[str]
    cuts: Cuts
    network: int
    keys: Sequence[int]  # per node of the network: under which key its morphemes are filed
    spaces: Sequence[int] = ()  # the letters that have one before them
    walls: Sequence[int] = ()  # the spaces that only a stored form may span


class Morph(NamedTuple):
    """A silent one starts where it ends."""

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
        self._steps: dict[int, Step] = {}  # by the number of their rule
        self._tops = [_add_network(builder, network, self._steps) for network in networks]
        for network in networks:
            key_numbers += [*range(len(network.lexical)), 0]
        graph = Planner(builder.build()).graph(self._tops)
        self._alphabet = {"": kernels.SILENCE, " ": kernels.SPACE}
        self._has_silence = any(step.silent is not None for step in self._steps.values())
        chart = Chart.of(graph)
        chart.weights[:] = 1.0
        self._bench = kernels.Workbench(
            graph=graph,
            chart=chart,
            key_numbers=buffer(key_numbers, np.int32),
            unseen=buffer(unseen, np.float64),
            trie=Trie.empty(),
            silent_parts=self._silent_parts(graph.edges["rule"].tolist()),
            stack=zeros(self._most_morphs(LONGEST_SENTENCE) + 1, FRAME),
            **self._packed([]),
        )

    def load(self, words: Sequence[Query]) -> None:
        """These words take the place of the earlier ones. The morphemes stay."""
        self._bench = self._bench._replace(**self._packed(words))

    def store(self, weights: Mapping[tuple[int, str], float]) -> None:
        """Set the weights of items, each a key and a form."""
        letters = {form: _spelled(form) for form in {form for _, form in weights}}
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
        bench = self._bench
        counts, firsts = bench.winners["morphs"], bench.words["first_morph"]
        indices = np.repeat(firsts - offsets_of(counts)[:-1], counts) + np.arange(counts.sum())
        first_cuts, cuts = np.repeat(bench.words["first_cut"], counts), bench.cuts[:]
        places = (cuts[first_cuts + bench.morphs[name][indices]] for name in ("start", "end"))
        columns = (bench.morphs["key"][indices], *(each - cuts[first_cuts] for each in places))
        morphs = tuple(map(Morph, *(column.tolist() for column in columns)))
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
        and of steps, in preorder.
        """
        self.winners()
        bench, cuts = self._bench, self._bench.cuts[:].tolist()

        def branches(slot: int, start: int, end: int) -> Iterator[Branch]:
            key = int(bench.keys[bench.key_numbers[bench.graph.slots["symbol"][slot]]])
            return (Branch(each, (label,)) for each, label in leaves(key, cuts[start], cuts[end]))

        def silent(node: int) -> Hashable:
            return next(iter(leaves(int(bench.keys[node]), 0, 0)))[1]

        if bench.winners["weight"][0]:
            root = int(bench.graph.symbols["body"][bench.words["plan"][0]])
            for labels in Forest(bench.graph, bench.chart, branches).best_trees(root):
                steps = (self._steps.get(each) if type(each) is int else each for each in labels)
                tree = [step for step in steps if step is not None]
                yield _with_silent(tree, silent) if self._has_silence else tree

    def _silent_parts(self, rules: list[int]) -> Buffer:
        steps = (self._steps.get(rule) for rule in rules)
        parts = [
            (step.parts[step.silent], not step.silent)
            if step and step.silent is not None
            else (NONE, False)
            for step in steps
        ]
        return buffer(parts, kernels.SILENT_PART)

    def _most_morphs(self, pieces: Any) -> Any:
        """A tree has under twice as many branches as pieces, and each may gain silent items."""
        return pieces + self._has_silence * (2 * pieces * MOST_SILENCES + MOST_CONSTANTS)

    def _run(self, kernel: Callable[..., int], count: int, *arguments: Any) -> None:
        done = 0
        while (done := kernel(self._bench, done, *arguments)) < count:
            self._bench = self._bench._replace(chart=self._bench.chart.grown())
            self._grow_trie(2 * LONGEST_SENTENCE + self._most_morphs(LONGEST_SENTENCE))

    def _grow_trie(self, more: int) -> None:
        self._bench = self._bench._replace(trie=self._bench.trie.with_room(more))

    def _numbered(self, letters: Iterator[str]) -> Buffer:
        alphabet = self._alphabet
        return buffer([alphabet.setdefault(letter, len(alphabet)) for letter in letters], np.int32)

    def _packed(self, words: Sequence[Query]) -> dict[str, Any]:
        firsts = offsets_of(len(word.letters) for word in words)
        packed = zeros(len(words), kernels.WORD)
        first_cuts = offsets_of(len(word.cuts) for word in words)
        packed["first_cut"][:], packed["length"][:] = first_cuts[:-1], np.diff(first_cuts) - 1
        packed["most_morphs"][:] = self._most_morphs(packed["length"])
        packed["first_morph"][:] = (first_morphs := offsets_of(packed["most_morphs"]))[:-1]
        packed["plan"][:] = [self._tops[word.network] for word in words]
        packed["first_key"][:] = offsets_of(len(word.keys) for word in words)[:-1]
        cuts = np.fromiter(chain.from_iterable(word.cuts for word in words), np.int64)
        gaps = zeros(firsts[-1], np.int8)
        for first, word in zip(firsts.tolist(), words, strict=False):
            if word.spaces:
                gaps[[first + place for place in word.spaces]] = kernels.SPACED
                gaps[[first + place for place in word.walls]] = kernels.WALLED
        return {
            "words": packed,
            "text": self._numbered(chain.from_iterable(word.letters for word in words)),
            "gaps": gaps,
            "cuts": buffer(cuts + np.repeat(firsts[:-1], np.diff(first_cuts))),
            "keys": buffer(np.fromiter(chain.from_iterable(w.keys for w in words), np.int32)),
            "morphs": zeros(first_morphs[-1], kernels.MORPH),
            "winners": zeros(len(words), kernels.WINNER),
        }


def _spelled(form: str) -> list[str]:
    """Its letters, with a space between words. A silent form is one empty letter."""
    return [letter for word in form.split() for letter in (" ", *cut(word, "characters"))][1:] or [
        ""
    ]


def _with_silent(preorder: list, silent: Callable[[int], Hashable]) -> list:
    """With a leaf for each silent part."""
    whole: list = []
    pending: list = [None]  # the parts to come, last first: a silent one's leaf, or None
    for label in preorder:
        pending.pop()
        whole.append(label)
        if isinstance(label, Step):
            parts = enumerate(label.parts)
            pending += [silent(part) if n == label.silent else None for n, part in parts][::-1]
        while pending and pending[-1] is not None:
            whole.append(pending.pop())
    return whole


def _add_network(builder: TablesBuilder, network: Network, by_rule: dict[int, Step]) -> int:
    """A symbol for each node, then one above the roots, which is returned."""
    first, choice = len(builder.symbols), builder.choice("unused")
    builder.choice("unused")  # with a second choice no rule is certain, so trees name them all
    *nodes, top = (builder.symbol(str(first + n)) for n in range(len(network.lexical) + 1))
    for node, steps, lexical in zip(nodes, *network[:2], strict=True):
        for step in steps:
            by_rule[builder.rule(node, [nodes[part] for part in step.spoken], choice)] = step
        if lexical:  # the kernels weigh the spans: these two only tell the planner their lengths
            builder.spelling(node, "?", choice)
            builder.spelling(node, "?" * LONGEST_WORD, choice)
    for root in network.roots:
        builder.rule(top, [nodes[root]], choice)
    return top
