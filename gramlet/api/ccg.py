"""What only CCG inventories and lexicons offer. `gramlet.ccg` exports these names."""

from collections.abc import Mapping
from typing import Any, cast

from gramlet.api import learning
from gramlet.api.grammars import Compilable, compile, inventory_of
from gramlet.runtime.data.pairs import read_pairs
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.files.text import Location
from gramlet.runtime.learners.ccg.comparison import Comparison
from gramlet.runtime.learners.ccg.evaluation import compare_lexicons
from gramlet.runtime.learners.ccg.lexicons.grammar import WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.model import LexiconModel
from gramlet.runtime.learners.ccg.printing import known_words
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.training import Training
from gramlet.runtime.runs.options import Options, Running
from gramlet.runtime.studies import paper


def fit(
    grammar: Compilable, examples: Any, output: Location | None = None, **options: Any
) -> LexiconModel:
    """`gramlet.fit`, for a table's file or name, or rows of word, lf and perhaps morphemes."""
    return cast(LexiconModel, learning.fit(grammar, examples, output, **options))


def known(grammar: Compilable, *, set: Mapping[str, Any] | None = None) -> WordGrammar:
    """The entries of an inventory, to parse and generate with before any learning."""
    return known_words(inventory_of(grammar, set))


def derives(grammar: Compilable, word: str, lf: str | None = None) -> bool:
    """Whether the types and entries can give `word` this meaning; without one, the entries any."""
    if lf is None:
        return known(grammar).count_readings(word) > 0
    training = Training(SignGraph(inventory_of(grammar)), read_pairs([(word, lf)]))
    return bool(training.weigher(unseen=1.0).totals()[0])


def compare(
    predicted: WordGrammar | Lexicon | Location,
    gold: WordGrammar | Lexicon | Location,
    *,
    encoding: str | None = None,
) -> Comparison:
    """Each is a lexicon, a model, or the path of either. `gold` may also be a table of examples
    with morphemes, which is read by the model's inventory or else by word-grammar."""
    return compare_lexicons(predicted, gold, Reading(encoding=encoding), compile)


def paper_tables(
    grammar: Compilable,
    examples: Any,
    *,
    folds: int = 10,
    seed: int = 0,
    sampler: bool = True,
    set: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
) -> list[paper.Table]:
    """The equivalents of Tables 1 to 4 of Çöltekin and Bozşahin, for examples with morphemes."""
    options, running = Options(folds=folds, seed=seed, encoding=encoding), Running(jobs=jobs)
    inventory, corpus = inventory_of(grammar, set), read_pairs(examples, options)
    return paper.paper_tables(inventory, corpus, options, running, sampler)
