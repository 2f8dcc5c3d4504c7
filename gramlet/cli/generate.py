"""gramlet generate"""

from typing import Annotated, Any

from cyclopts import Parameter

from gramlet.cli.options import Params, assignments, taking
from gramlet.cli.summary import print_blocks
from gramlet.runtime.messages import say
from gramlet.runtime.runs.options import Generating


@taking(Generating)
def command(
    subject: Annotated[str, Parameter(name="GRAMMAR|DIR")], /, *, set: Params = (), **given: Any
) -> None:
    """Print random strings from a grammar or a model, or the forms of a meaning.

    Parameters
    ----------
    subject
        A grammar, or the output folder of a run.
    """
    from gramlet.api.applying import printer_of

    style = Generating.of(given)
    print_blocks(printer_of(subject, assignments(set)).strings(style, say))
