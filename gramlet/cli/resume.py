"""gramlet resume"""

from typing import Annotated, Any

from cyclopts import Parameter

from gramlet.cli.options import COMMON, DASH, Quiet, taking
from gramlet.cli.summary import conclude
from gramlet.runtime.runs.options import Running


@taking(Running)
def command(
    folder: Annotated[str, Parameter(name="DIR")],
    /,
    *,
    sweeps: Annotated[int | None, Parameter(group=COMMON)] = None,
    known: Annotated[str | None, DASH, Parameter(group=COMMON)] = None,
    quiet: Quiet = False,
    **given: Any,
) -> int:
    """Continue an interrupted run, or extend a finished one.

    Parameters
    ----------
    folder
        The output folder of the run.
    sweeps
        The new total for each chain. Default: the run's own, or a few more with --known.
    known
        More right analyses, in any gold format or as `gramlet doubts` lists them.
    """
    from gramlet.api.learning import resume

    return conclude(resume(folder, sweeps, known=known, progress=not quiet, **given), quiet=quiet)
