"""gramlet compare"""

import json as json_module
from typing import Annotated

from cyclopts import Parameter

from gramlet.cli.options import DASH, FLAG, Repeated, assignments


def command(
    grammar: str,
    table: Annotated[str, DASH],
    /,
    *,
    folds: int = 10,
    seed: int = 0,
    sampler: bool = True,
    set: Repeated = (),
    encoding: str | None = None,
    jobs: Annotated[int | None, Parameter(alias="-j")] = None,
    json: Annotated[bool, FLAG] = False,
) -> None:
    """Compare all CCG learners on one table, as Çöltekin and Bozşahin's Tables 1 to 4 do.

    Parameters
    ----------
    grammar
        A CCG inventory with a syllable rule, such as turkish-nouns.
    table
        Examples with the columns word, lf and morphemes.
    folds
        Parts for the recognition and generation tests.
    seed
        For the random units and the sampler.
    sampler
        Include the sampler, which takes most of the time.
    set
        NAME=VALUE or NAME=@FILE for a param of the grammar. Repeatable.
    encoding
        The table's encoding, if it is not UTF-8 and has no byte-order mark.
    jobs
        How many of the sampler's chains run at once. Default: one for each core.
    json
        Print JSON in place of Markdown.
    """
    from gramlet.api.ccg import paper_tables

    tables = paper_tables(
        grammar,
        table,
        folds=folds,
        seed=seed,
        sampler=sampler,
        set=assignments(set),
        encoding=encoding,
        jobs=jobs,
    )
    if json:
        print(json_module.dumps([vars(each) for each in tables], indent=2))
    else:
        print(*tables, sep="\n\n")
