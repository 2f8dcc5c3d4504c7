"""Properties, and the search for the least example that breaks one."""

import tempfile
from collections.abc import Callable, Iterable, Iterator
from random import Random
from typing import Any, NamedTuple, TypeVar

from hypothesis import Phase, configuration, find, settings
from hypothesis import strategies as st
from hypothesis.errors import NoSuchExample

Example = TypeVar("Example")


class Property(NamedTuple):
    claim: str
    holds: Callable[[Any], bool]
    help: str


def counterexamples(
    claims: Iterable[Property], examples: st.SearchStrategy[Example], count: int, seed: int
) -> Iterator[tuple[Property, Example | None]]:
    """Each property, with the shrunk example that breaks it if one of `count` does."""
    phases = [Phase.generate, Phase.shrink]
    # No deadline: the first parse may have to load or compile the engine.
    options = settings(max_examples=count, database=None, deadline=None, phases=phases)
    with tempfile.TemporaryDirectory() as scratch:
        configuration.set_hypothesis_home_dir(scratch)  # else it leaves a folder in the user's
        try:
            for claim in claims:
                yield claim, _search(examples, claim, options, seed)
        finally:
            configuration.set_hypothesis_home_dir(None)


def _search(
    examples: st.SearchStrategy[Example], claim: Property, options: settings, seed: int
) -> Example | None:
    try:
        return find(examples, lambda e: not claim.holds(e), settings=options, random=Random(seed))
    except NoSuchExample:
        return None
