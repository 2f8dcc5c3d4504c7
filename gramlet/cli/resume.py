"""gramlet resume"""

from typing import Annotated

from cyclopts import Parameter

from gramlet.cli import ccg
from gramlet.cli.options import COMMON, RunningOptions
from gramlet.cli.summary import conclude
from gramlet.runtime.ir.errors import GramletError


def command(
    folder: Annotated[str, Parameter(name="DIR")],
    /,
    *,
    sweeps: Annotated[int | None, Parameter(group=COMMON)] = None,
    running: RunningOptions | None = None,
) -> int:
    """Continue an interrupted run, or extend a finished one.

    Parameters
    ----------
    folder
        The output folder of the run.
    sweeps
        The new total for each chain. Default: the run's own.
    """
    from gramlet.api.learning import resume

    running = running or RunningOptions()
    if ccg.is_model(folder):
        if running.samples:
            raise GramletError("--samples is for adaptor grammars")
        return ccg.resume(
            folder,
            sweeps,
            jobs=running.jobs,
            progress=not running.quiet,
            scheduler=running.scheduler,
        )
    return conclude(resume(folder, sweeps, **running.keywords()), quiet=running.quiet)
