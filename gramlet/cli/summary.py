"""Printing what a command found."""

import sys
from collections.abc import Iterable
from typing import TYPE_CHECKING

from gramlet.runtime.messages import printable, say

if TYPE_CHECKING:
    from gramlet.runtime.runs.model import Model

INTERRUPTED = 130


def conclude(model: "Model", *, quiet: bool) -> int:
    """Show what a run found, and return its exit status."""
    if not quiet:
        print(*model.summary(), sep="\n")
    for caution in model.cautions():
        say(printable(caution))
    if not model.finished:
        say(
            f"Stopped after {min(model.sweeps):,} of {model.run.schedule.sweeps:,} sweeps. "
            f"{model.path} holds the results so far; `gramlet resume {model.path}` goes on."
        )
        return INTERRUPTED
    if not quiet:
        say(f"Wrote {model.path / 'segmentation.txt'} and more, from {model.basis()}.")
    return 0


def print_blocks(blocks: Iterable[str]) -> None:
    """Each as soon as it comes, so that a pipe is answered promptly."""
    for block in blocks:
        sys.stdout.write(block)
        sys.stdout.flush()
