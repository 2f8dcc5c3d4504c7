"""From a grammar, a corpus and a run's options to tables that chains can start on."""

import hashlib
import math
import os
import warnings
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from fnmatch import fnmatchcase
from pathlib import Path
from typing import Any

import numpy as np

from gramlet.api.grammars import compile, locate
from gramlet.runtime.data import catalogue
from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.sources import Input, Source
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar, PitmanYor
from gramlet.runtime.ir.tables import Tables
from gramlet.runtime.learners.adaptor.coverage import Reasons, derivable_lines
from gramlet.runtime.runs.folder import sha256


class NotAdaptorGrammarError(GramletError):
    """The grammar is a CCG inventory."""


def adaptor_grammar(source: Grammar | Location, set: Mapping[str, Any] | None = None) -> Grammar:
    if isinstance(source, str | os.PathLike):
        grammar: object = compile(source, set=set)
    elif set:
        raise GramletError("this grammar is already compiled; give `set` to gramlet.compile")
    else:
        grammar = source
    if not isinstance(grammar, Grammar):
        raise NotAdaptorGrammarError(
            "this needs an adaptor grammar; a CCG inventory goes to gramlet.ccg.fit"
        )
    return grammar


def with_parameters(
    grammar: Grammar, concentration: float | None, discount: float | None
) -> Grammar:
    """Fix the parameters that are given, for every adaptor."""
    if discount is not None and not 0 <= discount < 1:
        raise GramletError("--discount must be at least 0 and under 1")
    if concentration is not None and not 0 < concentration < math.inf:
        raise GramletError("--concentration must be a number above 0")
    adaptors = {
        name: PitmanYor(
            stated.discount if discount is None else float(discount),
            stated.concentration if concentration is None else float(concentration),
        )
        for name, stated in grammar.adaptors.items()
    }
    return replace(grammar, adaptors=adaptors)


def with_segments(grammar: Grammar, patterns: Sequence[str]) -> Grammar:
    """Cut at the symbols that match `patterns`, else at the grammar's own, else at Word."""
    names = [name for name in grammar.symbols() if name not in grammar.hidden]
    choices = f"the symbols are {', '.join(names[:30])}{', ...' * (len(names) > 30)}"
    chosen: list[str] = []
    for listed in [patterns] if isinstance(patterns, str) else patterns:
        for pattern in [listed] if listed in names else map(str.strip, listed.split(",")):
            matches = [name for name in names if name == pattern or fnmatchcase(name, pattern)]
            if not matches:
                raise GramletError(f"--segment {pattern} matches no symbol; {choices}")
            chosen += matches
    if not chosen and not grammar.segments and ("Word" not in names or grammar.start == "Word"):
        raise GramletError(
            "the grammar does not say where to cut: name symbols with --segment, "
            f"or add a `segment` line; {choices}"
        )
    return replace(grammar, segments=tuple(dict.fromkeys(chosen)) or grammar.segments or ("Word",))


def bound(grammar: Grammar, corpus: Corpus, *, skip: bool) -> tuple[Tables, np.ndarray]:
    """The tables for `corpus`, and the lines that they derive."""
    tables = bind(grammar, corpus.alphabet, corpus.cutting.kind)
    root = tables.symbols.index(grammar.start)
    lines = derivable_lines(tables, root, corpus, skip=skip)
    segments = [tables.symbols.index(name) for name in grammar.segments]
    outside = Reasons(tables, root).units_outside(segments) - {*corpus.cutting.all_marks}
    if examples := sorted(outside.intersection(corpus.alphabet))[:3]:
        warnings.warn(
            f"units such as {', '.join(map(repr, examples))} can stand outside "
            f"{', '.join(grammar.segments)}; each run of them will be a segment",
            stacklevel=2,
        )
    return tables, lines


def inputs(
    source: Grammar | Location, opened: Input, corpus: Corpus, gold: Source | None
) -> dict[str, dict[str, str | None]]:
    """What the run read, for run.json. Text that came from no file is hashed as it was read."""
    found = {"grammar": _described(None, None)}
    if not isinstance(source, Grammar):
        with suppress(GramletError, OSError, ValueError):  # it was the grammar's text
            found["grammar"] = _described(str(source), locate(source))
    found["corpus"] = _described(opened.name, opened.path, corpus.text.codes)
    if gold is not None and corpus.gold:
        path = (
            catalogue.locate(gold) if isinstance(gold, str | os.PathLike) and gold != "-" else None
        )
        found["gold"] = _described(str(gold) if path else None, path, corpus.gold.starts)
    return found


def _described(
    name: str | None, path: Path | None, contents: np.ndarray | None = None
) -> dict[str, str | None]:
    if path and os.path.isfile(path):
        return {"name": name, "sha256": sha256(path)}
    digest = None if contents is None else hashlib.sha256(contents.tobytes()).hexdigest()
    return {"name": name, "sha256": digest}
