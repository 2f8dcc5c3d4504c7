"""gramlet parse"""

import os
import re
from typing import Annotated, Any

from cyclopts import Parameter

from gramlet.cli.options import DASH, Params, assignments, taking
from gramlet.cli.summary import print_blocks
from gramlet.runtime.data.catalogue import entries
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import say
from gramlet.runtime.runs.options import Parsing

_FILE_NAME = re.compile(r"\S*\.(txt|tsv|csv|gz|yld|ylt|cha|conllu)|\.{0,2}/\S+/?\S*")


@taking(Parsing, Reading)
def command(
    subject: Annotated[str, Parameter(name="GRAMMAR|DIR")],
    text: Annotated[str | None, DASH] = None,
    /,
    *,
    set: Params = (),
    **given: Any,
) -> None:
    """Show trees with their log probabilities, or for CCG every reading of a word.

    Parameters
    ----------
    subject
        A grammar, or the output folder of a run.
    text
        A file, - for standard input, or the string itself.
    """
    from gramlet.api.applying import printer_of

    reading, style = Reading.among(given), Parsing.among(given)
    if style.training and text is not None:
        raise GramletError("--training takes the folder of a run, and no TEXT")
    lines = _lines_or_file("-" if text is None else text)
    print_blocks(printer_of(subject, assignments(set)).parses(lines, reading, style, say))


def _lines_or_file(text: str) -> str | list[str]:
    """TEXT is the string itself unless it names, or looks as if it meant to name, a file."""
    is_file = os.path.exists(text) and not os.path.isdir(text)
    named = text == "-" or is_file or text in entries() or _FILE_NAME.fullmatch(text)
    return text if named else text.split("\n")
