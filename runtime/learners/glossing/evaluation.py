"""Scoring glosses that are given as files, lines or models."""

import os
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gramlet.runtime.data.interlinear import is_interlinear, read_interlinear
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.files import results
from gramlet.runtime.files.text import name_of
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.glossing.scores import GlossScores, compare_glosses
from gramlet.runtime.learners.registry import Compile, open_run

if TYPE_CHECKING:
    from gramlet.runtime.learners.glossing.model import GlossModel


def compare_if_glosses(
    predicted: str, gold: str, reading: Reading, compile: Compile, model: Any
) -> GlossScores | None:
    """A pipe is not looked into, as that would drain it."""
    files = (each for each in (gold, predicted) if os.path.isfile(each))
    if model or reading.markers or any(is_interlinear(each, reading) for each in files):
        return evaluate_glosses(predicted, gold, reading, model)
    return None


def evaluate_glosses(predicted: Any, gold: Any, reading: Reading, model: Any) -> GlossScores:
    """`predicted` is glossed text, or a model that is to gloss the gold's text."""
    reading.allow_only(("encoding", "markers"), "interlinear text")
    if isinstance(predicted, str | os.PathLike) and results.format_of(Path(predicted)):
        opened = _opened(predicted)
        return opened.scores_on(opened.read(gold, reading).sentences)
    trained = _opened(model) if model else None
    usual = trained.options.markers if trained else ()
    ours, theirs = (read_interlinear(each, reading, usual) for each in (predicted, gold))
    if len(ours.sentences) != len(theirs.sentences):
        raise GramletError(
            f"{ours.name} has {len(ours.sentences):,} sentences, "
            f"and {theirs.name} has {len(theirs.sentences):,}"
        )
    for found, wanted in zip(ours.sentences, theirs.sentences, strict=True):
        if found.words != wanted.words:
            raise GramletError(
                f"{ours.name}:{found.line} and {theirs.name}:{wanted.line} are not the same text"
            )
    is_seen = trained.glosser.has_seen if trained else None
    return compare_glosses(ours.sentences, theirs.sentences, is_seen)


def _opened(folder: Any) -> "GlossModel":
    from gramlet.runtime.learners.glossing.model import GlossModel

    if isinstance(folder, GlossModel):
        return folder
    run = open_run(Path(folder))
    if not isinstance(model := run.method.finish(run), GlossModel):
        raise GramletError(f"{name_of(folder)} has no glosses: `gramlet run glosses` learns them")
    model.check()
    return model
