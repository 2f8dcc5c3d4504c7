"""gramlet report"""

import sys
from typing import Annotated

from cyclopts import Parameter

from gramlet.cli.options import DASH, FLAG


def command(
    folder: Annotated[str, Parameter(name="DIR")],
    /,
    *,
    output: Annotated[str | None, DASH, Parameter(alias="-o")] = None,
    overwrite: Annotated[bool, FLAG, Parameter(name=["--force", "--overwrite"])] = False,
) -> None:
    """Write an HTML page about a run or an experiment.

    Parameters
    ----------
    folder
        The output folder of `gramlet run` or `gramlet experiment`.
    output
        The page's file, or - for standard output. Default: DIR/report.html.
    overwrite
        Replace a file that is not an earlier report.
    """
    from gramlet.api.reports import report, report_html

    if output == "-":
        sys.stdout.write(report_html(folder))
    else:
        print(f"Wrote {report(folder, output, overwrite=overwrite)}.", file=sys.stderr)
