"""Glossing a file, and scoring glosses against gold."""

from pathlib import Path
from typing import Any

from gramlet.api.learning import load
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.files.text import Location
from gramlet.runtime.learners.glossing import evaluation
from gramlet.runtime.learners.glossing.glossed import GlossedText
from gramlet.runtime.learners.glossing.scores import GlossScores
from gramlet.runtime.runs.model import Model


def gloss(model: Model | Location, text: Any, count: int = 1, **options: Any) -> GlossedText:
    """What `gramlet gloss` does. `text` is a path, or lines; each word gets `count` readings."""
    model = model if isinstance(model, Model) else load(model)
    return model.gloss(Path(text) if isinstance(text, str) else text, count, **options)


def evaluate_glosses(
    predicted: Any, gold: Any, *, model: Model | Location | None = None, **options: Any
) -> GlossScores:
    """Word and morpheme accuracy, as the SIGMORPHON 2023 shared task has them.

    `predicted` is glossed text, or a model that is to gloss the gold's text. Seen and new words are
    scored apart if there is a model.
    """
    lines = [str(predicted)] if isinstance(predicted, GlossedText) else predicted
    return evaluation.evaluate_glosses(lines, gold, Reading.of(options), model)
