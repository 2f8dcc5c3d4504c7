"""gramlet run"""

from typing import Annotated, Any

from cyclopts import Parameter

from gramlet.cli.options import COMMON, DASH, Quiet, assignments, taking
from gramlet.cli.summary import conclude
from gramlet.runtime.runs.options import Options, Running


@taking(Options, Running)
def command(
    grammar: str,
    corpus: Annotated[str, DASH],
    /,
    *,
    output: Annotated[str, Parameter(alias="-o", group=COMMON)],
    quiet: Quiet = False,
    **given: Any,
) -> int:
    """Learn from a corpus with a grammar.

    Parameters
    ----------
    grammar
        A file (.ag, .lt or .npz), a library name such as words, or a baseline: tp, dibs, puddle
        or random.
    corpus
        A file, - for standard input, or a name that `gramlet data` lists.
    output
        The folder for the results and the model.
    """
    from gramlet.api.learning import fit

    given["set"] = assignments(given.get("set", ()))
    return conclude(fit(grammar, corpus, output, progress=not quiet, **given), quiet=quiet)
