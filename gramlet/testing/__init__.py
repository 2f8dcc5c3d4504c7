"""Property tests for grammars: Hypothesis strategies, membership, and agreement of two grammars.

Wherever a grammar is asked for, a path, a library name or a grammar's text will do as well.
"""

from gramlet.api.membership import accepts
from gramlet.testing.agreement import Disagreement, assert_agree, disagreement
from gramlet.testing.inventories import derivations
from gramlet.testing.whole_grammars import grammar_texts, grammars
from gramlet.testing.yields import strings, trees

__all__ = [
    "Disagreement",
    "accepts",
    "assert_agree",
    "derivations",
    "disagreement",
    "grammar_texts",
    "grammars",
    "strings",
    "trees",
]
