"""The paper's recognition and generation tests, by cross-validation."""

from collections import Counter
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from itertools import pairwise
from math import isnan, nan
from statistics import mean, stdev

import numpy as np

from gramlet.runtime.data.examples import Examples
from gramlet.runtime.data.scores import Score
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.ccg.learning import lexicon_of, task_for
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.lexicons.recognition import Recognizer
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.signs.graph import Label, SignGraph
from gramlet.runtime.learners.ccg.task import Filed, Task


@dataclass(frozen=True)
class Folds:
    """One test's score on each fold."""

    scores: list[Score]

    @property
    def mean(self) -> Score:
        return self._over(mean)

    @property
    def deviation(self) -> Score:
        return self._over(stdev)

    def to_data(self) -> dict[str, object]:
        each = [score.as_json() for score in self.scores]
        return {"mean": self.mean.as_json(), "deviation": self.deviation.as_json(), "folds": each}

    def _over(self, statistic: Callable[[tuple[float, ...]], float]) -> Score:
        columns = zip(*((each.precision, each.recall, each.f) for each in self.scores), strict=True)
        precision, recall, f = (nan if isnan(sum(each)) else statistic(each) for each in columns)
        return Score(precision, recall, f)


def check_folds(examples: Examples, folds: int | None) -> None:
    if folds and folds > len(examples):
        raise GramletError(
            f"{examples.name} has {len(examples)} examples: too few for {folds} folds"
        )


def cross_validate(
    graph: SignGraph, examples: Examples, options: Options, jobs: int | None
) -> dict[str, Folds]:
    """Hold out each of `options.folds` contiguous parts in turn."""
    results, folds = [], options.folds or 1
    for start, end in pairwise(len(examples) * fold // folds for fold in range(folds + 1)):
        training = examples.take([*range(start), *range(end, len(examples))])
        lexicon = lexicon_of(graph, training, options, jobs)
        results.append(held_out_scores(graph, lexicon, examples.take(range(start, end)), options))
    return {test: Folds([result[test] for result in results]) for test in results[0]}


def held_out_scores(
    graph: SignGraph, lexicon: Lexicon, held_out: Examples, options: Options
) -> dict[str, Score]:
    """A word is a hit if some derivation joins it to its meaning. Noise is every derivation of the
    word with another meaning (recognition), or of the meaning with another form (generation).

    A word to be recognised comes in the learner's units. A generated one is only spelled.
    """
    heard, spelled = task_for(graph, held_out, options), task_for(graph, held_out, Options())
    filed = [(graph.numbers.get(Label(*item[1:])), item.form) for item in lexicon]
    items = {(sign, form): 1.0 for sign, form in filed if sign is not None}
    words, cuts, _ = zip(*heard.problems, strict=True)
    readings = Recognizer(lexicon, graph.inventory.start).count(words, cuts)
    forms_of = _form_counter(graph, Counter(sign for sign, _ in items))
    forms = np.array([sum(map(forms_of, each.meaning.roots)) for each in spelled.problems], float)
    return {
        "recognition": _score(heard, items, readings),
        "generation": _score(spelled, items, forms),
    }


def _score(task: Task, items: dict[Filed, float], derivations: np.ndarray) -> Score:
    weigher = task.weigher(unseen=0.0)
    weigher.store(items)
    right = weigher.totals()
    hits = int(np.count_nonzero(right[task.order]))
    noise = int((derivations - right).clip(0)[task.order].sum())
    return Score.counted(hits, hits + noise, len(task.order))


def _form_counter(graph: SignGraph, items: Counter[int]) -> Callable[[int], int]:
    """Counts a sign's derivations, but for those in which it is a part of itself."""
    entered: set[int] = set()

    @cache
    def count(sign: int) -> int:
        entered.add(sign)
        pairs = [pair for pair in graph.applications[sign] if entered.isdisjoint(pair[:2])]
        total = items[sign] + sum(count(left) * count(right) for left, right, _ in pairs)
        entered.remove(sign)
        return total

    return count
