"""Gramlet: compile a grammar, then learn with it.

Names load on first use, so that checking a grammar never waits for Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gramlet.api.applying import generate as generate
    from gramlet.api.applying import parse as parse
    from gramlet.api.evaluation import Evaluation as Evaluation
    from gramlet.api.evaluation import evaluate as evaluate
    from gramlet.api.experiments import Experiment as Experiment
    from gramlet.api.experiments import experiment as experiment
    from gramlet.api.experiments import load_experiment as load_experiment
    from gramlet.api.glossing import evaluate_glosses as evaluate_glosses
    from gramlet.api.glossing import gloss as gloss
    from gramlet.api.grammars import GrammarWarning as GrammarWarning
    from gramlet.api.grammars import compile as compile
    from gramlet.api.learning import fit as fit
    from gramlet.api.learning import load as load
    from gramlet.api.learning import resume as resume
    from gramlet.api.reports import report as report
    from gramlet.runtime.data.scores import Score as Score
    from gramlet.runtime.ir.errors import GramletError as GramletError
    from gramlet.runtime.ir.grammar import Grammar as Grammar
    from gramlet.runtime.ir.tree import Tree as Tree
    from gramlet.runtime.learners.adaptor.applying import Parse as Parse
    from gramlet.runtime.runs.model import Model as Model
    from gramlet.runtime.runs.step import Sweep as Sweep

__version__ = "0.1.0"

_HOMES = {
    "compile": "gramlet.api.grammars",
    "GrammarWarning": "gramlet.api.grammars",
    "fit": "gramlet.api.learning",
    "resume": "gramlet.api.learning",
    "load": "gramlet.api.learning",
    "Model": "gramlet.runtime.runs.model",
    "parse": "gramlet.api.applying",
    "generate": "gramlet.api.applying",
    "gloss": "gramlet.api.glossing",
    "evaluate_glosses": "gramlet.api.glossing",
    "report": "gramlet.api.reports",
    "evaluate": "gramlet.api.evaluation",
    "Evaluation": "gramlet.api.evaluation",
    "experiment": "gramlet.api.experiments",
    "load_experiment": "gramlet.api.experiments",
    "Experiment": "gramlet.api.experiments",
    "Score": "gramlet.runtime.data.scores",
    "Sweep": "gramlet.runtime.runs.step",
    "Parse": "gramlet.runtime.learners.adaptor.applying",
    "Grammar": "gramlet.runtime.ir.grammar",
    "Tree": "gramlet.runtime.ir.tree",
    "GramletError": "gramlet.runtime.ir.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name in ("ccg", "testing"):
        return import_module(f"gramlet.{name}")
    if name not in _HOMES:
        raise AttributeError(f"module 'gramlet' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
