"""What the chains of a run have found so far: the vote, its scores and the lexicon."""

from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np

from gramlet.runtime.data.scores import Score, Scorer
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.sources import batched
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.files.tsv import format_rows, write_table
from gramlet.runtime.learners.adaptor.lexicon import Entry, lexicon
from gramlet.runtime.runs import vote
from gramlet.runtime.runs.folder import ModelFolder
from gramlet.runtime.runs.job import Checkpoint
from gramlet.runtime.runs.trace import trace_header

Scores = dict[str, Score]


class Outcome:
    """Reads the checkpoints once. There must be at least one."""

    def __init__(self, folder: ModelFolder, checkpoints: dict[int, Checkpoint]) -> None:
        self.folder, self.checkpoints = folder, checkpoints
        self.settings = folder.settings
        # Most probable first, so that it breaks ties and stands for the model where one must.
        self.ranked = sorted(checkpoints.values(), key=lambda chain: -chain.log_probability)

    @property
    def sweeps(self) -> list[int]:
        """How far each chain has come."""
        made = {number: chain.state.sweeps for number, chain in self.checkpoints.items()}
        return [made.get(number, 0) for number in range(1, self.settings.chains + 1)]

    @property
    def finished(self) -> bool:
        return min(self.sweeps) >= self.settings.sweeps

    @property
    def kept_samples(self) -> int:
        return vote.kept_samples(self.ranked, self.settings)

    def shares(self) -> np.ndarray:
        """Per code point of the corpus's text, the share of the vote for a cut before it."""
        return vote.shares(self.ranked, self.settings)

    @cached_property
    def segmentation(self) -> Segmentation:
        return self.folder.corpus.text.cut_at(self.shares() > self.settings.threshold)

    @cached_property
    def scorer(self) -> Scorer | None:
        corpus = self.folder.corpus
        return Scorer(corpus.text, corpus.gold) if corpus.gold else None

    @cached_property
    def scores(self) -> Scores | None:
        return self.scorer.scores(self.segmentation.starts) if self.scorer else None

    @cached_property
    def lexicon(self) -> list[Entry]:
        folder = self.folder
        return lexicon(folder.tables, self.ranked[0].state, folder.corpus, folder.lines)

    def write(self) -> None:
        """The files that users read, and last the manifest that vouches for them."""
        folder = self.folder
        with replacing(folder.path / "segmentation.txt") as stream:
            stream.writelines(self.segmentation.blocks())
        write_table(folder.path / "lexicon.tsv", Entry._fields, self.lexicon)
        with replacing(folder.path / "trace.tsv", binary=True) as stream:
            stream.write(format_rows([trace_header(folder.tables, bool(self.scorer))]).encode())
            stream.writelines(folder.chains.trace())
        folder.write_manifest(
            "finished" if self.finished else "interrupted",
            kept_samples=self.kept_samples,
            **_scores_entry(self.scores),
            chains=[self._summary(number, chain) for number, chain in self.checkpoints.items()],
        )

    def write_samples(self, path: Path) -> None:
        """Every kept segmentation, chain by chain, with a blank line after each."""
        text = self.folder.corpus.text
        size, samples = len(text.codes), self.folder.chains.samples(self.settings.burn_in)
        with replacing(path) as stream:
            for batch in batched(samples, max(100_000 // (size + len(text)), 1)):
                # Each copy ends with its last offset twice, which makes the blank line.
                offsets = np.add.outer(np.arange(len(batch)) * size, [*text.offsets[1:], size])
                copies = np.tile(text.codes, len(batch)), np.append(0, offsets)
                stream.writelines(Segmentation(*copies, np.concatenate(batch)).blocks())

    def _summary(self, number: int, chain: Checkpoint) -> dict[str, Any]:
        return {
            "chain": number,
            "sweeps": chain.state.sweeps,
            "log_probability": chain.log_probability,
            **_scores_entry(self.scorer.scores(chain.starts) if self.scorer else None),
        }


def _scores_entry(scores: Scores | None) -> dict[str, Any]:
    return {"scores": {name: score.as_json() for name, score in scores.items()}} if scores else {}
