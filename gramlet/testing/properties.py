"""What should hold of every tree of a grammar. `gramlet test` seeks the least that breaks it."""

import tempfile
from collections.abc import Callable, Iterator
from random import Random
from typing import NamedTuple

from hypothesis import Phase, configuration, find, settings
from hypothesis.errors import NoSuchExample

from gramlet.api.membership import derives, text_of, units_in
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.grounding import kind_of
from gramlet.runtime.ir.tree import Tree
from gramlet.testing.derivations import trees


class Property(NamedTuple):
    claim: str
    holds: Callable[[Tree], bool]
    help: str


def properties(grammar: Grammar) -> list[Property]:
    kind = kind_of(grammar)

    def is_read_back(tree: Tree) -> bool:
        text = text_of(tree.units(), grammar, kind)
        return not text or derives(grammar, units_in(text, grammar, kind), kind)

    def is_covered(tree: Tree) -> bool:
        spans = [range(start, end) for name, start, end in tree.spans() if name in grammar.segments]
        covered = {position for span in spans for position in span}
        return all(n in covered or unit in grammar.marks for n, unit in enumerate(tree.units()))

    found = [
        Property(
            "each generated string parses when read as a line of a corpus",
            is_read_back,
            "a tree must have the edges at its ends, and its units must not join into others",
        )
    ]
    if grammar.segments:
        help = "add the symbol above the uncovered units to `segment`, or declare them as `marks`"
        found.append(Property("each unit lies in a segment", is_covered, help))
    return found


def counterexamples(
    grammar: Grammar, count: int, seed: int
) -> Iterator[tuple[Property, Tree | None]]:
    """Each property, with the shrunk tree that breaks it if one of `count` does."""
    phases = [Phase.generate, Phase.shrink]
    # No deadline: the first parse may have to load or compile the engine.
    options = settings(max_examples=count, database=None, deadline=None, phases=phases)
    with tempfile.TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)  # else it leaves a folder in the user's
        try:
            for claim in properties(grammar):
                yield claim, _search(grammar, claim, options, seed)
        finally:
            configuration.set_hypothesis_home_dir(None)


def _search(grammar: Grammar, claim: Property, options: settings, seed: int) -> Tree | None:
    try:
        return find(
            trees(grammar), lambda t: not claim.holds(t), settings=options, random=Random(seed)
        )
    except NoSuchExample:
        return None
