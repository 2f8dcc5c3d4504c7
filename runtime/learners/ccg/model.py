"""A learned lexicon, with the run that it came from."""

from collections.abc import Callable
from functools import cached_property
from pathlib import Path
from typing import Any

from gramlet.runtime.data.scores import Score
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg import folder
from gramlet.runtime.learners.ccg.lexicons.grammar import WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.run import Run, Training


class Model(WordGrammar):
    """Made by `fit`, `resume` and `load` of `gramlet.ccg`."""

    def __init__(
        self,
        inventory: Inventory,
        lexicon: Lexicon,
        record: dict[str, Any],
        training: Callable[[], Training],
        path: Path | None = None,
    ) -> None:
        super().__init__(lexicon, inventory.start)
        self.inventory, self.record, self.path = inventory, record, path
        self._read_training = training

    @cached_property
    def training(self) -> Training:
        return self._read_training()

    @property
    def options(self) -> Options:
        return Options(**self.record["settings"])

    @property
    def finished(self) -> bool:
        return self.record["status"] == "finished"

    @property
    def segmentation(self) -> list[list[str]]:
        """The morphs of each example, given its meaning."""
        return self.training.segmentation

    @property
    def unparsed(self) -> list[dict[str, Any]]:
        """The line, word, lf and cause of each example that no derivation fits."""
        return self.record.get("unparsed", [])

    @property
    def scores(self) -> dict[str, Score] | None:
        """lexicon, word, and those of any segmentation. None without gold morphemes."""
        scores = self.record.get("scores")
        return scores and {name: Score(**score) for name, score in scores.items()}

    def trace(self) -> list[dict[str, float]]:
        return self.training.trace

    def save(self, output: Location, *, overwrite: bool = False) -> None:
        run = Run(self.inventory, self.lexicon, self.record, self.training)
        folder.write_run(run, Path(output), overwrite=overwrite)
        self.path = Path(output)
