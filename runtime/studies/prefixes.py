"""The first utterances of a corpus, for learning curves."""

from dataclasses import replace
from itertools import chain, islice
from typing import Any

from gramlet.runtime.data.reading import Reading, Units
from gramlet.runtime.data.sources import SEGMENTED, open_source
from gramlet.runtime.ir.errors import GramletError


def shortened(options: dict[str, Any], count: int, units: Units | None) -> dict[str, Any]:
    """The options of a run, with the corpus and its gold cut after `count` utterances."""
    reading = Reading(**{name: options[name] for name in vars(Reading()) if name in options})
    lines, found = _head(options["corpus"], reading, count, units=units)
    changes = {"corpus": lines, "format": found.format, "units": found.units}
    if "gold" in options:
        as_gold = replace(reading, format=None, units="characters")
        if open_source(options["gold"], as_gold, accept=SEGMENTED).reading.format != "morphs":
            changes["gold"], _ = _head(options["gold"], as_gold, count, accept=SEGMENTED)
    return options | changes


def check_length(source: str, utterances: int, count: int) -> None:
    if utterances < count:
        raise GramletError(
            f"{source} has {utterances:,} utterances, too few for prefix = {count}; "
            'prefix = "all" takes them all'
        )


def _head(source: str, reading: Reading, count: int, **how: Any) -> tuple[list[str], Reading]:
    """The lines before utterance `count` + 1, in whatever format they are."""
    opened = open_source(source, reading, **how)
    if opened.path and opened.path.is_dir():
        raise GramletError(f"{source} is a folder, and `prefix` needs a corpus in one file")
    numbers = list(islice((number for number, words in opened.rows() if words), count + 1))
    check_length(source, len(numbers), count)
    lines = chain.from_iterable(open_source(source, reading, **how).batches)
    return list(islice(lines, numbers[count] - 1 if len(numbers) > count else None)), opened.reading
