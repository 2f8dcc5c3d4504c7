"""The reference lexicon, from the gold morphemes.

The column says where morphs end, but not which constant each one means: `oda-ya` could be a stem
and a suffix, or a prefix and a stem. The whole table decides that.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations

from gramlet.runtime.ccg.learners.task import Filed, Outcome, Task
from gramlet.runtime.ccg.weighing.weigher import Parse


def learn_from_gold(task: Task) -> Outcome:
    """`task` is cut at morphemes. A morph goes with the sign that it most often occurs with, and
    where that leaves a choice, with the more usual type."""
    together = _occurrences(task)
    weigher = task.weigher(unseen=0.0)
    weigher.store(together)
    parses = weigher.winners()
    uses = _uses_of_types(task, parses, weigher.ties().tolist())
    types, total = task.graph.types, uses.total() + 1
    weigher.store(
        {item: share * (uses[types[item[0]]] + 1) / total for item, share in together.items()}
    )
    parses = weigher.winners()
    return Outcome(task.counted(parses), parses)


def _occurrences(task: Task) -> dict[Filed, float]:
    """For a sign and a run of morphemes, the share of the sign's problems that contain the run."""
    pairs: Counter[Filed] = Counter()
    signs: Counter[int] = Counter()
    for letters, cuts, meaning in task.problems:
        typed = [sign for sign in meaning.signs if task.graph.types[sign]]
        runs = dict.fromkeys("".join(letters[start:end]) for start, end in combinations(cuts, 2))
        pairs.update((sign, run) for sign in typed for run in runs)
        signs.update(typed)
    return {item: count / signs[item[0]] for item, count in pairs.items()}


def _uses_of_types(
    task: Task, parses: Sequence[Parse], tied: Sequence[bool]
) -> Counter[str | None]:
    clear = (parse for parse, is_tied in zip(parses, tied, strict=True) if not is_tied)
    return Counter(task.graph.types[morph.key] for parse in clear for morph in parse)
