"""gramlet gloss"""

from typing import Annotated, Any

from cyclopts import Parameter

from gramlet.cli.options import DASH, taking
from gramlet.cli.summary import print_blocks
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.runs.options import Glossing
from gramlet.runtime.schema import options_of


@taking(Glossing, Reading, but=options_of(Reading).keys() - {"encoding", "markers"})
def command(
    folder: Annotated[str, Parameter(name="DIR")],
    text: Annotated[str, DASH] = "-",
    /,
    **given: Any,
) -> None:
    """Gloss interlinear or plain text with a model.

    Parameters
    ----------
    folder
        The output folder of `gramlet run glosses`.
    text
        Text with backslash markers, a .flextext file, or a sentence a line; - for standard input.
    """
    from gramlet.api.learning import load

    print_blocks(load(folder).glossed_lines(text, Reading.among(given), Glossing.among(given)))
