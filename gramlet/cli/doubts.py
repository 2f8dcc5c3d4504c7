"""gramlet doubts"""

from typing import Annotated

from cyclopts import Parameter

from gramlet.cli.options import COMMON


def command(
    folder: Annotated[str, Parameter(name="DIR")],
    /,
    *,
    count: Annotated[int, Parameter(alias="-n", group=COMMON)] = 20,
) -> None:
    """List the lines most worth checking. Edit the list, and give it to `resume --known`.

    Parameters
    ----------
    folder
        The output folder of a run.
    count
        How many lines to list.
    """
    from gramlet.api.learning import load

    print(*load(folder).doubts(count), sep="\n")
