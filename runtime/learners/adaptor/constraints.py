"""Known cuts as the engine takes them, and the known lines that a grammar cannot follow."""

import warnings
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from gramlet.runtime.data.corpus import FREE, Corpus
from gramlet.runtime.data.segmentation import gather
from gramlet.runtime.engine.chart import LONGEST_STRING
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.tables import KnownCuts, Tables, Utterances
from gramlet.runtime.learners.chains import Problem
from gramlet.runtime.messages import counted, printable
from gramlet.runtime.runs.known import Known

_SHOWN = 5


def utterances_for(tables: Tables, root: str, corpus: Corpus, lines: np.ndarray) -> Utterances:
    """Units go by name, since those that a correction brought stand last in the tables."""
    utterances = corpus.utterances(lines, tables.symbols.index(root))
    if tables.units[: len(corpus.alphabet)] == corpus.alphabet:
        return utterances
    numbers = {unit: number for number, unit in enumerate(tables.units)}
    renumbered = np.array([numbers[unit] for unit in corpus.alphabet], np.int32)
    return replace(utterances, units=renumbered[utterances.units])


def with_a_tree(tables: Tables, root: str, corpus: Corpus, lines: np.ndarray) -> np.ndarray:
    """Those of `lines` that the grammar derives, however it cuts them."""
    if not len(lines := lines[np.diff(corpus.offsets)[lines] <= LONGEST_STRING]):
        return lines
    return lines[Parser(tables).derivable(utterances_for(tables, root, corpus, lines))]


def constrained(
    problem: Problem, corpus: Corpus, lines: np.ndarray
) -> tuple[Utterances, np.ndarray]:
    """The problem's utterances with their known cuts, and the lines that no tree cuts as given.

    Those are left free: a grammar can still learn from them as from any other line.
    """
    tables, utterances = problem.tables, problem.utterances
    if corpus.gaps is None:
        return utterances, lines[:0]
    gaps = corpus.gaps[gather(corpus.offsets, lines)[0]].copy()
    marks = [n for n, unit in enumerate(tables.units) if unit in corpus.cutting.all_marks]
    known = KnownCuts(gaps, problem.segments, marks)
    if not len(bound := np.flatnonzero(np.maximum.reduceat(gaps, utterances.offsets[:-1]))):
        return utterances, lines[:0]
    chosen, offsets = gather(utterances.offsets, bound)
    alone = Utterances(
        utterances.units[chosen],
        offsets,
        utterances.roots[bound],
        replace(known, gaps=gaps[chosen]),
    )
    failed = bound[~Parser(tables).derivable(alone)]
    gaps[gather(utterances.offsets, failed)[0]] = FREE
    return replace(utterances, known=known), lines[failed]


def warn_of_misfits(known: Known, rows: Sequence[int]) -> None:
    if not len(rows):
        return
    cut = known.analyses.text.cut_at(known.starts).take(np.array(rows[:_SHOWN]))
    listed = (
        f"\n  {known.place(row)}: {printable(line[:100])}"
        for row, line in zip(rows, cut, strict=False)
    )
    warnings.warn(
        f"the grammar cannot derive {len(rows):,} of {counted(len(known), 'known line')} with the "
        f"cuts given{''.join(listed)}\nThey come out as given, but the grammar does not learn "
        "their cuts" + "; run.json lists them all" * (len(rows) > _SHOWN),
        stacklevel=2,
    )
