"""The most frequent ways in which a segmentation goes wrong."""

from collections import Counter
from typing import NamedTuple

import numpy as np

from gramlet.runtime.data.segmentation import Segmentation


class Mistake(NamedTuple):
    gold: str
    predicted: str
    times: int


def mistakes(predicted: Segmentation, gold: Segmentation, limit: int) -> dict[str, list[Mistake]]:
    """Stretches between shared boundaries that the two cut differently, commonest first.

    A stretch is `oversegmented` if it is one gold word, `undersegmented` if it is one predicted
    word, and otherwise `crossing`.
    """
    shared = np.append(np.flatnonzero(predicted.starts & gold.starts), len(gold.codes))
    disputed = np.flatnonzero(predicted.starts != gold.starts)
    wrong = np.unique(np.searchsorted(shared, disputed) - 1)
    right, found = (
        Segmentation(gold.codes, shared, side.starts).take(wrong) for side in (gold, predicted)
    )
    kinds: dict[str, list[Mistake]] = {"oversegmented": [], "undersegmented": [], "crossing": []}
    for (wanted, got), times in Counter(zip(right, found, strict=True)).most_common():
        kinds[_kind(wanted, got)].append(Mistake(wanted, got, times))
    return {kind: listed[:limit] for kind, listed in kinds.items()}


def _kind(gold: str, predicted: str) -> str:
    if " " not in gold:
        return "oversegmented"
    return "crossing" if " " in predicted else "undersegmented"
