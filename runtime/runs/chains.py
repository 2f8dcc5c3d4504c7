"""The files of each chain: a checkpoint, and logs that it vouches for up to a length."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np

from gramlet.runtime.files.atomic import make_durable
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs import stored
from gramlet.runtime.runs.job import Checkpoint, Step
from gramlet.runtime.runs.stored import LogSizes
from gramlet.runtime.runs.trace import trace_rows

_CHUNK = 1 << 20


@dataclass
class ChainFiles:
    """Logs are written first and the checkpoint last, so a kill at worst leaves a tail to drop."""

    folder: Path
    identity: str  # of the run
    code_points: int
    scored: bool

    def __post_init__(self) -> None:
        self._sizes: dict[int, LogSizes] = {}

    def path(self, chain: int, suffix: str = "npz") -> Path:
        return self.folder / f"chain-{chain}.{suffix}"

    def checkpoint(self, chain: int) -> Checkpoint | None:
        path = self.path(chain)
        if not path.exists():
            return None
        with stored.reading(path):
            checkpoint, self._sizes[chain] = stored.checkpoint_from(
                stored.read_arrays(path), self._owner(chain), self.code_points
            )
        return checkpoint

    def record(self, chain: int, step: Step) -> None:
        sizes = self._sizes.get(chain, LogSizes())
        sizes = LogSizes(
            _append(self.path(chain, "trace"), sizes.trace, trace_rows(step.sweeps, self.scored)),
            _append(self.path(chain, "samples"), sizes.samples, _stamped(step)),
        )
        arrays = stored.checkpoint_arrays(step.checkpoint, sizes, self._owner(chain))
        stored.write_arrays(self.path(chain), arrays)
        self._sizes[chain] = sizes

    def trace(self) -> Iterator[bytes]:
        """The rows of the chains whose checkpoints have been read, chain by chain."""
        for chain, sizes in sorted(self._sizes.items()):
            yield from _read(self.path(chain, "trace"), sizes.trace, _CHUNK)

    def samples(self, burn_in: int) -> Iterator[np.ndarray]:
        """The `starts` of each sample in the vote. An extended run leaves earlier ones out."""
        size = 8 + (self.code_points + 7) // 8
        for chain, sizes in sorted(self._sizes.items()):
            for record in _read(self.path(chain, "samples"), sizes.samples, size):
                if int.from_bytes(record[:8], "little") > burn_in:
                    bits = np.frombuffer(record[8:], np.uint8)
                    yield np.unpackbits(bits, count=self.code_points).view(bool)

    def _owner(self, chain: int) -> str:
        return f"{self.identity}/{chain}"


def _stamped(step: Step) -> bytes:
    return b"".join(sweep.to_bytes(8, "little") + bits for sweep, bits in step.samples.items())


def _append(path: Path, size: int, more: bytes) -> int:
    if more:
        _check_size(path, size)
        try:
            with path.open("ab") as stream:
                stream.truncate(size)
                stream.write(more)
                make_durable(stream)
        except OSError as error:
            error.filename = str(path)
            raise
    return size + len(more)


def _read(path: Path, size: int, chunk: int) -> Iterator[bytes]:
    if size:
        _check_size(path, size)
        with path.open("rb") as stream:
            for done in range(0, size, chunk):
                yield stream.read(min(chunk, size - done))


def _check_size(path: Path, size: int) -> None:
    if size and not (path.exists() and path.stat().st_size >= size):
        raise GramletError(f"{path} is damaged: it is shorter than its checkpoint says")
