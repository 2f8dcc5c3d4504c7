"""Temporary folders for runs without an output, kept as long as any model lives in them."""

import os
import shutil
import tempfile
import weakref
from pathlib import Path

_LIVE: "weakref.WeakValueDictionary[Path, TemporaryFolder]" = weakref.WeakValueDictionary()


class TemporaryFolder:
    def __init__(self) -> None:
        self.path = Path(tempfile.mkdtemp(prefix="gramlet-")).resolve()
        _LIVE[self.path] = self
        weakref.finalize(self, _remove, self.path, os.getpid())


def temporary_at(path: Path) -> TemporaryFolder | None:
    """What must be held on to, if `path` is temporary."""
    return _LIVE.get(path.resolve())


def _remove(path: Path, owner: int) -> None:
    if os.getpid() == owner:  # a forked child has copies of its parent's models
        shutil.rmtree(path, ignore_errors=True)
