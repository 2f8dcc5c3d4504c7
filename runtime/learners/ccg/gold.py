"""The reference lexicon, from the gold morphemes.

The column says where morphs end, but not which constant each one means: `oda-ya` could be a stem
and a suffix, or a prefix and a stem. The whole table decides that.
"""

from collections import Counter
from collections.abc import Sequence
from itertools import combinations, pairwise, product

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.examples import Text
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Filed, Findings, Training
from gramlet.runtime.learners.ccg.units import limit_cuts
from gramlet.runtime.learners.ccg.weighing.weigher import Parse


def gold_lexicon(graph: SignGraph, corpus: Corpus) -> Lexicon:
    return read_off(Training(graph, limit_cuts(corpus, "morphemes"))).lexicon


def read_off(training: Training) -> Findings:
    """`training` is cut at morphemes. A morph goes with the sign that it most often occurs with; a
    second pass also weighs how usual each type was in the first, which settles rare signs."""
    together = _occurrences(training)
    weigher = training.weigher(unseen=0.0)
    weigher.store(together)
    parses = weigher.winners()
    uses, types = _uses_of_types(training, parses, weigher.ties().tolist()), training.graph.types
    usual = {kind: (uses[kind] + 1) / (uses.total() + 1) for kind in set(types)}
    weigher.store({item: share * usual[types[item[0]]] for item, share in together.items()})
    parses = weigher.winners()
    return Findings(training.counted(parses), parses)


def _occurrences(training: Training) -> dict[Filed, float]:
    """For a sign and a run of morphemes, the share of the sign's pairs that contain the run."""
    pairs: Counter[Filed] = Counter()
    signs: Counter[int] = Counter()
    is_simple = all(len(sign.term.constants()) == 1 for sign in training.graph.inventory.signs())
    graph = training.graph
    for letters, cuts, meaning, spaces, _ in training.pairs:
        typed = [sign for sign in dict.fromkeys(meaning.signs) if graph.types[sign]]
        silent = list(filter(graph.may_be_silent, typed))
        is_one_to_one = len(cuts) - 1 == meaning.shape.constants and is_simple
        spans = pairwise(cuts) if is_one_to_one else combinations(cuts, 2)
        text = Text(letters, spaces)
        pairs.update(product(typed, dict.fromkeys(text.form(*span) for span in spans)))
        pairs.update(() if is_one_to_one else product(silent, [""]))
        signs.update(typed)
    return {item: count / signs[item[0]] for item, count in pairs.items()}


def _uses_of_types(
    training: Training, parses: Sequence[Parse], tied: Sequence[bool]
) -> Counter[str | None]:
    clear = (parse for parse, is_tied in zip(parses, tied, strict=True) if not is_tied)
    return Counter(training.graph.types[morph.key] for parse in clear for morph in parse)
