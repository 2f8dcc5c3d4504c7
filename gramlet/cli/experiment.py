"""gramlet experiment"""

import sys
from collections import Counter
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from gramlet.cli.options import COMMON, FLAG, RUNNING, Repeated
from gramlet.cli.summary import INTERRUPTED
from gramlet.runtime.ir.errors import GramletError

if TYPE_CHECKING:
    from gramlet.api.experiments import Experiment


def command(
    plan: str,
    /,
    *,
    output: Annotated[str | None, Parameter(alias="-o", group=COMMON)] = None,
    corpus: Annotated[Repeated, Parameter(group=COMMON)] = (),
    changes: Annotated[Repeated, Parameter(name="--with", group=COMMON)] = (),
    table: Annotated[
        Literal["terminal", "markdown", "latex"], Parameter(group=COMMON)
    ] = "terminal",
    compare: Annotated[tuple[str, str] | None, Parameter(group=COMMON, negative=())] = None,
    jobs: Annotated[int | None, Parameter(alias="-j", group=RUNNING)] = None,
    scheduler: Annotated[str | None, Parameter(group=RUNNING)] = None,
    quiet: Annotated[bool, FLAG, Parameter(alias="-q", group=RUNNING)] = False,
) -> int:
    """Run a grid of settings and tabulate the scores.

    Parameters
    ----------
    plan
        A TOML file, or languages, held-out, johnson-2008, johnson-2014 or ccg-paper. The folder
        of an experiment shows its tables, and runs nothing.
    output
        The folder for the runs and the results. Finished runs in it are kept.
    corpus
        Use this corpus in place of the plan's. Repeatable.
    changes
        OPTION=VALUE, such as sweeps=200 or 'seed=[1,2,3]': replaces an option of the plan.
        Repeatable.
    table
        How to print the tables.
    compare
        Two rows, named by their labels: test whether they differ.
    jobs
        How many chains run at once. Default: one for each core. The result is the same.
    scheduler
        Run the chains on this Dask scheduler: its address or its scheduler file.
    quiet
        Show no progress.
    """
    from gramlet.api.experiments import experiment, load_experiment
    from gramlet.runtime.studies.plan import value_of

    if any("=" not in change for change in changes):
        raise GramletError("--with takes OPTION=VALUE, such as sweeps=200")
    changed = {name: value_of(text) for name, text in (each.split("=", 1) for each in changes)}
    changed |= {"corpus": list(corpus)} if corpus else {}
    if output is not None:
        result = experiment(
            plan, output, changes=changed, jobs=jobs, scheduler=scheduler, progress=not quiet
        )
    elif Path(plan).is_dir() and not changed:
        result = load_experiment(plan)
    else:
        raise GramletError("name a folder for the results with -o DIR")
    print(result.text(table), end="", flush=True)
    if compare:
        print(f"\n{result.text(table, compare)}", end="", flush=True)
    return _conclude(result, ran=output is not None, quiet=quiet)


def _conclude(result: "Experiment", *, ran: bool, quiet: bool) -> int:
    failures = Counter(run.error for run in result.runs if run.status == "failed")
    for error, count in failures.items():
        print(f"error: {count} of {len(result.runs)} runs failed: {error}", file=sys.stderr)
    left = sum(run.status in ("waiting", "interrupted") for run in result.runs)
    if left:
        advice = "; the same command goes on with them" * ran
        print(f"{left} of {len(result.runs)} runs are not finished{advice}.", file=sys.stderr)
    if ran and not quiet:
        print(f"Wrote {result.path / 'results.tsv'}, tables.md and tables.tex.", file=sys.stderr)
    return INTERRUPTED if left and ran else int(bool(failures))
