"""gramlet parse"""

import json
import math
import os
import re
import sys
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from gramlet.cli import ccg
from gramlet.cli.options import (
    COMMON,
    DASH,
    FLAG,
    TREES,
    Repeated,
    TreeOptions,
    check_at_least,
    taking,
)
from gramlet.cli.subjects import batches_of, grammar_or_model
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.tree import Tree

if TYPE_CHECKING:
    from gramlet.api.model import Model
    from gramlet.runtime.data.corpus import Corpus
    from gramlet.runtime.learners.adaptor.applying import Applier, Parse

_FILE_NAME = re.compile(r"\S*\.(txt|tsv|csv|gz|yld|ylt|cha|conllu)|\.{0,2}/\S+/?\S*")


@taking(Reading)
def command(
    subject: Annotated[str, Parameter(name="GRAMMAR|DIR")],
    text: Annotated[str | None, DASH] = None,
    /,
    *,
    count: Annotated[int | None, Parameter(alias=["-n", "--best"], group=COMMON)] = None,
    sample: Annotated[bool, FLAG, Parameter(group=COMMON)] = False,
    seed: Annotated[int, Parameter(group=COMMON)] = 0,
    training: Annotated[bool, FLAG, Parameter(group=COMMON)] = False,
    set: Annotated[Repeated, Parameter(group=COMMON)] = (),
    bare: Annotated[bool, FLAG, Parameter(group=TREES)] = False,
    style: TreeOptions | None = None,
    **given: Any,
) -> int:
    """Show trees with their log probabilities, or for CCG every reading of a word.

    Parameters
    ----------
    subject
        A grammar, or the output folder of a run.
    text
        A file, - for standard input, or the string itself.
    count
        How many trees to show for each line, best first. Default: 1, or every CCG reading.
    sample
        Draw the trees at random, in place of the best.
    seed
        For --sample.
    training
        In place of TEXT: the trees of the training corpus, as the best chain last had them.
    set
        NAME=VALUE or NAME=@FILE for a param of the grammar. Repeatable.
    bare
        Leave the log probabilities out.
    """
    reading = Reading.of(given)
    from gramlet.api.model import Model

    check_at_least(1, count=count)
    check_at_least(0, seed=seed)
    style = style or TreeOptions()
    source = grammar_or_model(subject, set)
    if training:
        if text is not None or not isinstance(source, Model):
            raise GramletError("--training takes the folder of a run, and no TEXT")
        for tree in source.trees():
            print(style.render(tree, source.grammar) if tree else "")
        return 0
    lines = _lines_or_file("-" if text is None else text)
    if not isinstance(source, Grammar | Model):
        batches = batches_of(lines, reading.encoding) if isinstance(lines, str) else [lines]
        return ccg.parse(source, chain.from_iterable(batches), count, json=style.json)
    grammar = source.grammar if isinstance(source, Model) else source
    printer = _Printer(grammar, style, bare, count or 1, seed if sample else None)
    return printer.print_all(*_prepared(source, lines, reading))


def _lines_or_file(text: str) -> str | list[str]:
    """TEXT is the string itself unless it names, or looks as if it meant to name, a file."""
    from gramlet.runtime.data.catalogue import entries

    is_file = os.path.exists(text) and not os.path.isdir(text)
    named = text == "-" or is_file or text in entries() or _FILE_NAME.fullmatch(text)
    return text if named else text.split("\n")


def _prepared(
    source: "Grammar | Model", text: str | list[str], reading: Reading
) -> "tuple[Applier, Iterable[Corpus]]":
    from gramlet.api.priors import unlearned
    from gramlet.runtime.data.reader import read_corpus

    if not isinstance(source, Grammar):
        return source.applier, source.read(text, reading)
    corpus = read_corpus(text, source, reading)
    return unlearned(source, corpus), [corpus]


@dataclass(frozen=True)
class _Printer:
    grammar: Grammar
    style: TreeOptions
    bare: bool
    count: int
    seed: int | None

    def print_all(self, applier: "Applier", batches: "Iterable[Corpus]") -> int:
        """Fails only if no line has a tree."""
        lines, failures, first = 0, 0, ""
        for corpus in batches:
            totals = applier.log_probabilities(corpus) if self.style.json else None
            for line in range(len(corpus)):
                units, number = corpus.line(line), int(corpus.numbers[line])
                seed = None if self.seed is None else self.seed * 1_000_003 + number
                parses = applier.parses(units, self.count, seed)
                if totals is None:
                    print(self._brackets(units, parses))
                else:
                    print(self._json(number, units, totals[line], parses))
                lines += bool(units)
                if units and not parses:
                    failures += 1
                    first = first or f"{corpus.place(line)}: {applier.why_not(units)}"
            sys.stdout.flush()
        if failures:
            print(f"{failures:,} of {lines:,} lines could not be parsed; {first}", file=sys.stderr)
        return int(failures == lines > 0)

    def _brackets(self, units: list[str], parses: "list[Parse]") -> str:
        """With several trees a line, a blank line follows each line's."""
        if not units:
            return ""
        found: Sequence[tuple[Tree, float]] = parses
        rows = [
            ("" if self.bare or self.style.py_cfg else f"{logarithm:.6f}\t")
            + self.style.render(tree, self.grammar)
            for tree, logarithm in found or [(Tree("UNPARSED", tuple(units)), -math.inf)]
        ]
        return "\n".join(rows) + "\n" * (self.count > 1)

    def _json(self, number: int, units: list[str], total: float, parses: "list[Parse]") -> str:
        trees = ", ".join(
            f'{{"log_probability": {float(logarithm)}, '
            f'"tree": {self.style.render(tree, self.grammar)}}}'
            for tree, logarithm in parses
        )
        head = {"line": number, "units": units, "log_probability": total if parses else None}
        return f'{json.dumps(head, ensure_ascii=False)[:-1]}, "trees": [{trees}]}}'
