"""The list of learners: the one place that asks what kind a grammar or a result is.

A learner is imported when it is first needed, as most of them load kernels.
"""

from collections.abc import Callable
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, Protocol

from gramlet.runtime.data.reading import Reading
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.runs.options import Options

if TYPE_CHECKING:
    from gramlet.runtime.runs.folder import Run
    from gramlet.runtime.runs.learner import Learner

_LEARNERS = {  # by the name that run.json has
    "adaptor": "adaptor.learner:AdaptorLearner",
    "sampler": "ccg.sampler:SignSampler",
    "belief": "ccg.one_step:BeliefLearner",
    "glosser": "glossing.learner:GlossSampler",
    "gold": "ccg.one_step:GoldLearner",
    "sentences": "ccg.sentences.learner:SentenceSampler",
}
_WITHOUT_GRAMMAR = {  # users name these in place of a grammar
    "tp": "baselines.transitions:Transitions",
    "dibs": "baselines.diphones:Diphones",
    "puddle": "baselines.puddle:Puddle",
    "random": "baselines.chance:Chance",
}
# Each compares results that are no segmentations, or returns None if they are not its kind.
_COMPARERS = (
    "glossing.evaluation:compare_if_glosses",
    "ccg.evaluation:compare_if_lexicons",
)


Compile = Callable[[str], Any]  # a grammar of the library, by name


class Verdict(Protocol):
    """What `gramlet eval` prints: its `str`, or this."""

    def as_json(self) -> dict[str, Any]: ...


def learner_named(name: str) -> "type[Learner]":
    return resolve_name(f"{__package__}.{(_LEARNERS | _WITHOUT_GRAMMAR)[name]}")


def learner_without_grammar(source: object) -> "type[Learner] | None":
    """The one that `source` names in place of a grammar. A file of that name is a grammar."""
    if isinstance(source, str) and source in _WITHOUT_GRAMMAR and not Path(source).is_file():
        return learner_named(source)
    return None


def learner_for(grammar: Grammar | Inventory, options: Options | None = None) -> "type[Learner]":
    if isinstance(grammar, Grammar):
        return learner_named("adaptor")
    if grammar.reads == "interlinear":
        return learner_named("glosser")
    name = (options and options.learner) or "sampler"
    return learner_named("sentences" if (name, grammar.units) == ("sampler", "tokens") else name)


def open_run(folder: Path) -> "Run":
    from gramlet.runtime.runs.folder import Run

    return Run.open(folder, learner_named)


def compare_results(
    predicted: str, gold: str, reading: Reading, compile: Compile, model: str | None
) -> Verdict | None:
    """None if they are to be compared as segmentations."""
    comparers = (resolve_name(f"{__package__}.{name}") for name in _COMPARERS)
    return next(
        filter(None, (compare(predicted, gold, reading, compile, model) for compare in comparers)),
        None,
    )
