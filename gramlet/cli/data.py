"""gramlet data"""

import json as json_module
import math
import sys
from typing import Annotated, Any

from cyclopts import App

from gramlet.cli.options import DASH, FLAG, taking
from gramlet.runtime.data import catalogue
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.messages import printable

command = App(name="data", help="List, download, describe and convert corpora.")
command.command(
    "gramlet.cli.nouns:command", name="nouns", help="Make a CCG table from a treebank.", sort_key=5
)


@command.default
@command.command(name="list", sort_key=1)
def list_corpora() -> None:
    """List the samples and the corpora that can be downloaded."""
    width = max(map(len, catalogue.entries()))
    for name, entry in catalogue.entries().items():
        at_hand = "downloaded" if entry.path.exists() else "on request"
        print(f"{name:{width}}  {at_hand if entry.origin else 'bundled':10}  {entry.about}")
        print(f"{'':{width + 14}}{'; '.join(filter(None, [entry.licence, entry.citation]))}")


@command.command(sort_key=2)
def download(name: str, /, *more: str) -> None:
    """Download corpora, check their hashes, and print their paths.

    Parameters
    ----------
    name
        A name from the list, or the start of several, such as czech or ud.
    more
        Further names.
    """
    for entry in [entry for each in (name, *more) for entry in catalogue.group(each)]:
        print(f"{entry.name}: {entry.about}\n  Licence: {entry.licence}", file=sys.stderr)
        if entry.origin:
            print(f"  Cite: {entry.citation}\n  From: {entry.url}", file=sys.stderr)
        print(catalogue.download(entry))


@command.command(sort_key=3)
@taking(Reading)
def stats(
    corpus: Annotated[str, DASH],
    /,
    *,
    json: Annotated[bool, FLAG] = False,
    **given: Any,
) -> None:
    """Count a corpus's utterances, units and gold words, and show its units.

    Parameters
    ----------
    corpus
        A file, - for standard input, or a name from the list.
    json
        Print JSON.
    """
    reading = Reading.of(given)
    from gramlet.runtime.data.reader import read_corpus
    from gramlet.runtime.data.scores import number_or_none
    from gramlet.runtime.data.statistics import statistics, unit_counts

    text = read_corpus(corpus, None, reading)
    figures, units = statistics(text), unit_counts(text).most_common()
    if json:
        shown = {name: number_or_none(value) for name, value in figures.items()}
        print(
            json_module.dumps({**shown, "unit_counts": dict(units)}, indent=2, ensure_ascii=False)
        )
        return
    for name, value in figures.items():
        number = "–" if math.isnan(value) else f"{round(value, 2 if value > 1 else 4):,}"
        print(f"{name.replace('_', ' '):22}{number:>12}")
    listed = " ".join(unit for unit, _ in units[:150]) + " ..." * (len(units) > 150)
    print(f"units, commonest first: {printable(listed)}")


@command.command(sort_key=4)
@taking(Reading)
def text(corpus: Annotated[str, DASH], /, **given: Any) -> None:
    """Print a corpus as plain text: an utterance a line, with spaces between its gold words.

    Parameters
    ----------
    corpus
        A file, - for standard input, or a name from the list.
    """
    reading = Reading.of(given)
    from gramlet.runtime.data.reader import read_corpus
    from gramlet.runtime.data.scores import Scorer

    read = read_corpus(corpus, None, reading)
    lines = list(read.text)
    if read.gold:
        cut = Scorer(read.text, read.gold).reference
        for line, words in zip(dict.fromkeys(read.gold.lines.tolist()), cut, strict=True):
            lines[line] = words
    print(*lines, sep="\n")
