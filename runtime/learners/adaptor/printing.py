"""Trees and random strings as `gramlet parse` and `gramlet generate` print them."""

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.reader import read_corpus
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import Source
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.tree import Tree
from gramlet.runtime.learners.adaptor.applying import Applier, Parse
from gramlet.runtime.runs.learner import Note, Printer
from gramlet.runtime.runs.options import Generating, Parsing, TreeStyle

if TYPE_CHECKING:
    from gramlet.runtime.learners.adaptor.model import AdaptorModel


@dataclass(frozen=True)
class TreePrinter(Printer):
    grammar: Grammar
    model: "AdaptorModel | None" = None  # without one, the grammar has learned nothing

    def parses(self, text: Source, reading: Reading, style: Parsing, note: Note) -> Iterator[str]:
        if style.training:
            yield from self._training_trees(style)
            return
        applier, batches = self._prepared(text, reading)
        lines, failures, first = 0, 0, ""
        for corpus in batches:
            totals = (self.model or applier).log_probabilities(corpus) if style.json else None
            for line, parses in enumerate(_parses(applier, corpus, style)):
                units, number = corpus.line(line), int(corpus.numbers[line])
                if totals is None:
                    yield self._brackets(units, parses, style)
                else:
                    yield self._json(number, units, totals[line], parses, style)
                lines += bool(units)
                if units and not parses:
                    failures += 1
                    first = first or f"{corpus.place(line)}: {applier.why_not(units)}"
        problem = f"{failures:,} of {lines:,} lines could not be parsed; {first}"
        if failures == lines > 0:
            raise GramletError(problem)
        if failures:
            note(problem)

    def strings(self, style: Generating, note: Note) -> Iterator[str]:
        if style.lf is not None:
            raise GramletError("--lf needs a CCG lexicon; an adaptor grammar has no meanings")
        applier = self.model.best if self.model else Applier.for_generating(self.grammar)
        as_tree = style.trees or style.json or style.py_cfg or style.adapted_only
        for tree in applier.random_trees(style.count or 10, style.seed, style.longest):
            yield f"{self._written(tree, style) if as_tree else applier.written(tree)}\n"

    def _prepared(self, text: Source, reading: Reading) -> tuple[Applier, Iterable[Corpus]]:
        if self.model:
            return self.model.best, self.model.read(text, reading)
        corpus = read_corpus(text, self.grammar, reading)
        return Applier.for_parsing(self.grammar, corpus), [corpus]

    def _training_trees(self, style: Parsing) -> Iterator[str]:
        if not self.model:
            raise GramletError("--training takes the folder of a run")
        style.allow_only(("training", "json", "py_cfg", "adapted_only", "bare"), "--training")
        for tree in self.model.trees():
            yield f"{self._written(tree, style) if tree else ''}\n"
        if style.py_cfg:
            yield "\n"  # as py-cfg ends each sample

    def _written(self, tree: Tree, style: TreeStyle) -> str:
        adapted = self.grammar.adaptors
        tree = tree.only(adapted) if style.adapted_only else tree
        if style.json or not style.py_cfg:
            return tree.json() if style.json else tree.brackets()
        whole = tree.py_cfg()
        if style.adapted_only and tree.symbol not in adapted:  # py-cfg's -C drops such a root
            return whole.removeprefix(Tree(tree.symbol, ()).py_cfg()[:-1])[1:-1]
        return whole

    def _brackets(self, units: list[str], parses: list[Parse], style: Parsing) -> str:
        """With several trees a line, a blank line follows each line's."""
        if not units:
            return "\n"
        found: Sequence[tuple[Tree, float]] = parses
        rows = [
            ("" if style.bare or style.py_cfg else f"{logarithm:.6f}\t")
            + f"{self._written(tree, style)}\n"
            for tree, logarithm in found or [(Tree("UNPARSED", tuple(units)), -math.inf)]
        ]
        return "".join(rows) + "\n" * ((style.count or 1) > 1)

    def _json(
        self, number: int, units: list[str], total: float, parses: list[Parse], style: Parsing
    ) -> str:
        trees = ", ".join(
            f'{{"log_probability": {float(logarithm)}, "tree": {self._written(tree, style)}}}'
            for tree, logarithm in parses
        )
        head = {"line": number, "units": units, "log_probability": total if parses else None}
        return f'{json.dumps(head, ensure_ascii=False)[:-1]}, "trees": [{trees}]}}\n'


def _parses(applier: Applier, corpus: Corpus, style: Parsing) -> Iterator[list[Parse]]:
    """Of each line."""
    count = style.count or 1
    if count == 1 and not style.sample:
        yield from applier.best_parses(corpus)
        return
    for line, number in enumerate(corpus.numbers.tolist()):
        seed = style.seed * 1_000_003 + number if style.sample else None
        yield applier.parses(corpus.line(line), count, seed)
