"""The paper's recognition and generation tests, on words that were held out."""

from collections import Counter
from collections.abc import Callable, Collection
from functools import cache
from math import prod

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.examples import Text
from gramlet.runtime.data.scores import Score
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.lexicons.recognition import Recognizer
from gramlet.runtime.learners.ccg.signs.graph import Label, SignGraph
from gramlet.runtime.learners.ccg.training import Filed, Training
from gramlet.runtime.learners.ccg.units import cut_only_at


def held_out_scores(graph: SignGraph, lexicon: Lexicon, corpus: Corpus) -> dict[str, Score]:
    """A word is a hit if some derivation joins it to its meaning. Noise is every derivation of the
    word with another meaning (recognition), or of the meaning with another form (generation).

    A word to be recognised comes in the learner's units. A generated one is only spelled.
    """
    heard, spelled = Training(graph, corpus), Training(graph, cut_only_at(corpus, True))
    filed = [(graph.numbers.get(Label(*item[1:])), item.form) for item in lexicon]
    items = {(sign, form): 1.0 for sign, form in filed if sign is not None}
    recognizer = Recognizer(lexicon, graph.inventory.start, graph.inventory.combinators)
    words = [Text(pair.letters, pair.spaces) for pair in heard.pairs]
    readings = recognizer.count(words, [pair.cuts for pair in heard.pairs])
    forms_of = _form_counter(graph, items)
    forms = np.array([sum(map(forms_of, each.meaning.roots)) for each in spelled.pairs], float)
    return {
        "recognition": _score(heard, items, readings),
        "generation": _score(spelled, items, forms),
    }


def _score(training: Training, items: dict[Filed, float], derivations: np.ndarray) -> Score:
    weigher = training.weigher(unseen=0.0)
    weigher.store(items)
    right = weigher.totals()
    hits = int(np.count_nonzero(right[training.order]))
    noise = int((derivations - right).clip(0)[training.order].sum())
    return Score.counted(hits, hits + noise, len(training.order))


def _form_counter(graph: SignGraph, items: Collection[Filed]) -> Callable[[int], int]:
    """Counts a sign's derivations, but for those in which it is a part of itself."""
    entered: set[int] = set()
    spoken = Counter(sign for sign, form in items if form)

    @cache
    def count(sign: int) -> int:
        entered.add(sign)
        total = spoken[sign] + sum(
            prod(map(count, step.spoken))
            for step in graph.steps[sign]
            if entered.isdisjoint(step.spoken)
            and (step.silent is None or (step.parts[step.silent], "") in items)
        )
        entered.remove(sign)
        return total

    return count
