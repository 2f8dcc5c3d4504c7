"""CCG word grammars: learn a lexicon from words and their meanings, then parse and generate."""

from gramlet.api.ccg import compare, derives, fit, known, paper_tables
from gramlet.api.learning import load, resume
from gramlet.runtime.data.treebank import nouns_of as nouns
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg.comparison import Comparison
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.grammar import WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.model import LexiconModel as Model
from gramlet.runtime.runs.options import Options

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
