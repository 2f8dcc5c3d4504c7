"""Messages, and what `run`, `resume` and `eval` print at the end."""

import sys
from collections.abc import Mapping
from itertools import islice
from textwrap import shorten
from typing import TYPE_CHECKING

from gramlet.runtime.messages import printable

if TYPE_CHECKING:
    from gramlet.api.model import Model
    from gramlet.runtime.data.scores import Score

INTERRUPTED = 130


def conclude(model: "Model", *, quiet: bool) -> int:
    """Show what a run found, and return its exit status."""
    if not quiet:
        _show(model)
    if model.finished:
        return 0
    print(
        f"Stopped after {min(model.outcome.sweeps):,} of {model.settings.sweeps:,} sweeps. "
        f"{model.path} holds the results so far; `gramlet resume {model.path}` goes on.",
        file=sys.stderr,
    )
    return INTERRUPTED


def say(message: str) -> None:
    """On standard error, in its place among the results."""
    sys.stdout.flush()
    print(message, file=sys.stderr)


def print_scores(scores: Mapping[str, "Score"]) -> None:
    print(f"{'':21}precision  recall       F")
    for name, score in scores.items():
        label = name.replace("_", " ")
        print(f"  {label:19}{score.precision:9.3f}{score.recall:8.3f}{score.f:8.3f}")


def _show(model: "Model") -> None:
    segmentation = model.outcome.segmentation
    lines = segmentation.filled()
    print("Segmented lines")
    for line in islice(segmentation.take(lines[:: max(len(lines) // 5, 1)]), 5):
        print(f"  {printable(line if len(line) < 95 else line[:90] + ' ...')}")
    frequent = ", ".join(f"{word} {count}" for word, count in segmentation.counts().most_common(12))
    print(f"Most frequent segments\n  {printable(shorten(frequent, 200, placeholder=' ...'))}")
    if model.scores:
        print("Scores")
        print_scores(model.scores)
    samples = model.outcome.kept_samples
    source = f"a vote over {samples:,} samples" if samples else "each chain's latest state"
    say(f"Wrote {model.path / 'segmentation.txt'}, from {source}.")
