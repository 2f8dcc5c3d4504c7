"""gramlet segment"""

import math
import sys
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from gramlet.cli import ccg
from gramlet.cli.options import COMMON, DASH, FLAG, check_at_least, taking
from gramlet.cli.subjects import batches_of
from gramlet.cli.summary import say
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.ir.errors import GramletError

if TYPE_CHECKING:
    from gramlet.api.model import Model


@dataclass(frozen=True)
class _Columns:
    separator: str
    boundaries: bool
    log_probability: bool
    seed: int


@taking(Reading)
def command(
    folder: Annotated[str, Parameter(name="DIR")],
    text: Annotated[str, DASH] = "-",
    /,
    *,
    each_word: Annotated[bool, FLAG, Parameter(group=COMMON)] = False,
    separator: Annotated[str | None, DASH, Parameter(group=COMMON)] = None,
    probabilities: Annotated[bool, FLAG, Parameter(group=COMMON)] = False,
    log_probability: Annotated[bool, FLAG, Parameter(group=COMMON)] = False,
    chains: Annotated[int | None, Parameter(group=COMMON)] = None,
    seed: Annotated[int, Parameter(group=COMMON)] = 0,
    **given: Any,
) -> None:
    """Segment new text with a model, line for line.

    Parameters
    ----------
    folder
        The output folder of a run.
    text
        A file, - for standard input, or the name of a corpus.
    each_word
        Cut inside each word of running text, and keep punctuation and spacing.
    separator
        What marks a cut. Default: a space, or + with --each-word.
    probabilities
        Add a column: the probability of a cut in each gap between units.
    log_probability
        Add a column: the line's log probability. The total goes to standard error.
    chains
        Consult only so many chains, the most probable first. Default: all.
    seed
        For the trees that --probabilities samples.
    """
    reading = Reading.of(given)
    from gramlet.api.model import load

    check_at_least(0, seed=seed)
    if each_word and (probabilities or log_probability or reading.format):
        raise GramletError("--each-word takes running text, with no --format and no more columns")
    if ccg.is_model(folder):
        if each_word or probabilities or log_probability:
            raise GramletError("a CCG lexicon only cuts words: no --each-word, and no more columns")
        ccg.segment(folder, batches_of(text, reading.encoding), separator or " ")
        return
    model = load(folder, chains=chains)
    if each_word:
        _segment_words(model, text, reading.encoding, "+" if separator is None else separator)
    else:
        columns = _Columns(
            " " if separator is None else separator, probabilities, log_probability, seed
        )
        _segment_lines(model, text, reading, columns)


def _segment_words(model: "Model", text: str, encoding: str | None, separator: str) -> None:
    segmenter = model.word_segmenter(separator)
    for lines in batches_of(text, encoding):
        print(*segmenter.segment(lines), sep="\n", flush=True)
    if segmenter.failures:
        say(f"{segmenter.failures:,} of {segmenter.words:,} words could not be parsed: unchanged")


def _segment_lines(model: "Model", text: str, reading: Reading, columns: _Columns) -> None:
    from gramlet.runtime.files.tsv import format_rows

    applier = model.applier
    lines = unseen = failures = units = 0
    total, first_failure = 0.0, ""
    for corpus in model.read(text, reading):
        segmentation, failed = applier.segment(corpus)
        cells: list[list] = [[line.replace(" ", columns.separator) for line in segmentation]]
        if columns.boundaries:
            shares = applier.boundaries(corpus, seed=columns.seed)
            cells.append([" ".join(f"{share:.3f}" for share in line) for line in shares])
        if columns.log_probability:
            logarithms = applier.log_probabilities(corpus)
            cells.append([round(logarithm, 6) for logarithm in logarithms.tolist()])
            total += logarithms[logarithms > -math.inf].sum()
            units += (corpus.offsets[1:] - corpus.offsets[:-1])[logarithms > -math.inf].sum()
        plain = len(cells) == 1
        sys.stdout.write(
            "\n".join([*cells[0], ""]) if plain else format_rows(zip(*cells, strict=True))
        )
        sys.stdout.flush()
        if len(failed) and not failures:
            first_failure = f"{corpus.place(failed[0])}: {applier.why_not(corpus.line(failed[0]))}"
        lines, failures = lines + len(corpus.filled()), failures + len(failed)
        unseen += applier.has_unseen(corpus).sum()
    if unseen:
        say(f"{unseen:,} of {lines:,} lines have units that the model never saw")
    if failures:
        say(
            f"{failures:,} of {lines:,} lines could not be parsed and passed through uncut; "
            f"{first_failure}"
        )
    if units:
        say(
            f"log probability {total:,.3f} over {lines - failures:,} lines: "
            f"{-total / units / math.log(2):.4f} bits a unit"
        )
