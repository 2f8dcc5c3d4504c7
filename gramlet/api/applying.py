"""Parsing and generating with a grammar that has learned nothing yet, or with a stored model."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from gramlet.api.grammars import Compilable, adaptor_grammar, compile
from gramlet.api.learning import load
from gramlet.dsl import library
from gramlet.runtime.data.corpus import Cutting, encode
from gramlet.runtime.data.frames import one_line
from gramlet.runtime.files.results import MANIFEST
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grounding import kind_of
from gramlet.runtime.learners.adaptor.applying import Applier, Parse
from gramlet.runtime.learners.adaptor.generation import LONGEST
from gramlet.runtime.learners.registry import learner_for
from gramlet.runtime.runs.learner import Printer


def parse(
    grammar: Compilable, text: str, n: int = 1, *, sample: bool = False, seed: int = 0
) -> list[Parse]:
    """The `n` most probable trees of a string, or `n` random ones. None if it has no tree."""
    grammar = adaptor_grammar(grammar)
    cutting = Cutting(kind_of(grammar), grammar.marks, grammar.edges)
    corpus = encode("the input", [(1, [one_line(text, 1)])], cutting)
    return Applier.for_parsing(grammar, corpus).parses(corpus.line(0), n, seed if sample else None)


def generate(
    grammar: Compilable, n: int = 10, *, seed: int = 0, longest: int = LONGEST
) -> list[str]:
    """Random strings of at most `longest` units. An open `any` draws from a to z."""
    applier = Applier.for_generating(adaptor_grammar(grammar))
    return list(map(applier.written, applier.random_trees(n, seed, longest)))


def printer_of(name: str, set: Mapping[str, Any]) -> Printer:
    """For a grammar, or for the folder of a run."""
    folder = Path(name)
    if not folder.is_dir() or (library.find(name) and not (folder / MANIFEST).exists()):
        grammar = compile(name, set=set)
        return learner_for(grammar).printer(grammar)
    if set:
        raise GramletError(f"{name} is a model, which --set cannot change")
    return load(name).printer()
