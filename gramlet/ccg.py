"""CCG word grammars: learn a lexicon from words and their meanings, then parse and generate."""

from gramlet.api.ccg import Model, compare, derives, fit, known, load, paper_tables, resume
from gramlet.runtime.ccg.inputs.treebank import nouns_of as nouns
from gramlet.runtime.ccg.learners.options import Options
from gramlet.runtime.ccg.lexicons.derivation import Derivation
from gramlet.runtime.ccg.lexicons.grammar import WordGrammar
from gramlet.runtime.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.ccg.scoring.comparison import Comparison
from gramlet.runtime.tables.inventory import Inventory

__all__ = [
    "Comparison",
    "Derivation",
    "Inventory",
    "Item",
    "Lexicon",
    "Model",
    "Options",
    "WordGrammar",
    "compare",
    "derives",
    "fit",
    "known",
    "load",
    "nouns",
    "paper_tables",
    "resume",
]
