"""gramlet segment"""

from typing import Annotated, Any

from cyclopts import Parameter

from gramlet.cli.options import COMMON, DASH, taking
from gramlet.cli.summary import print_blocks
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.messages import say
from gramlet.runtime.runs.options import Segmenting


@taking(Segmenting, Reading)
def command(
    folder: Annotated[str, Parameter(name="DIR")],
    text: Annotated[str, DASH] = "-",
    /,
    *,
    chains: Annotated[int | None, Parameter(group=COMMON)] = None,
    **given: Any,
) -> None:
    """Segment new text with a model, line for line.

    Parameters
    ----------
    folder
        The output folder of a run.
    text
        A file, - for standard input, or the name of a corpus.
    chains
        Consult only so many chains, the most probable first. Default: all.
    """
    from gramlet.api.learning import load

    reading, style = Reading.among(given), Segmenting.among(given)
    print_blocks(load(folder, chains=chains).segmented_lines(text, reading, style, say))
