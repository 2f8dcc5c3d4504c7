"""gramlet eval"""

import json as json_module
from typing import Annotated, Any

from cyclopts import Parameter

from gramlet.cli.options import COMMON, DASH, FLAG, check_at_least, group, taking
from gramlet.runtime.data.reading import Reading, Resampling


@taking(Resampling, Reading, but=("word_types", "vowels"))
def command(
    predicted: Annotated[str, DASH],
    gold: Annotated[str, DASH],
    /,
    *,
    json: Annotated[bool, FLAG, Parameter(group=COMMON)] = False,
    top: Annotated[int, Parameter(group=COMMON)] = 5,
    against: Annotated[str | None, DASH, Parameter(group=group("Scores"))] = None,
    model: Annotated[str | None, Parameter(group=group("Scores"))] = None,
    **given: Any,
) -> None:
    """Score a segmentation, glosses or a CCG lexicon against gold.

    Parameters
    ----------
    predicted
        Segmented or glossed text, a CCG lexicon, or the output folder of a run.
    gold
        The same text in any corpus format, a table of words and their morphs, or a lexicon.
    json
        Print the scores and the mistakes as JSON.
    top
        How many of the most frequent mistakes of each kind to list.
    against
        Another segmentation of the text, for a paired test of the difference in F.
    model
        For glosses: the run that made them, so that seen and new words are scored apart.
    """
    from gramlet.api.evaluation import judge

    check_at_least(0, top=top)
    verdict = judge(predicted, gold, top=top, against=against, model=model, **given)
    print(json_module.dumps(verdict.as_json(), indent=2, ensure_ascii=False) if json else verdict)
