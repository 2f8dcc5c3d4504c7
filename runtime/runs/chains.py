"""The files of each chain: a checkpoint, and two logs that it vouches for up to a length."""

import zlib
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from pathlib import Path
from typing import NamedTuple

import numpy as np

from gramlet.runtime.files.atomic import make_durable
from gramlet.runtime.ir.validation import require
from gramlet.runtime.runs import archives
from gramlet.runtime.runs.learner import Learner
from gramlet.runtime.runs.step import TRACED_SCORES, Checkpoint, Stretch, Sweep

_CHUNK = 1 << 20
_LOGS = ("trace", "samples")


class _Extent(NamedTuple):
    """How much of a log a checkpoint accounts for."""

    size: int = 0
    checksum: int | None = 0  # format version 1 has none


@dataclass
class ChainFiles:
    """Logs are written first and the checkpoint last, so a kill at worst leaves a tail to drop."""

    folder: Path
    identity: str  # of the run
    code_points: int
    _extents: dict[tuple[int, str], _Extent] = field(default_factory=dict)

    def path(self, chain: int, suffix: str = "npz") -> Path:
        return self.folder / f"chain-{chain}.{suffix}"

    def checkpoint(self, chain: int) -> Checkpoint | None:
        """Its learner checks the state, before a kernel sees it."""
        if not self.path(chain).exists():
            return None
        with archives.blaming(self.path(chain)):
            arrays = archives.read_arrays(self.path(chain))
            owner = str(arrays.pop("owner"))
            require(owner == self._owner(chain), "it belongs to another run or chain")
            sweeps, kept = int(arrays["sweeps"]), int(arrays["kept"])
            votes = archives.numbers_under(kept + 1, arrays, "votes")
            require(len(votes) == self.code_points and sweeps >= kept, "its votes do not fit")
            starts = np.unpackbits(arrays["starts"], count=self.code_points).view(bool)
            sizes = archives.numbers_under(2**62, arrays, "log_sizes").tolist()
            checksums = arrays.get("log_checksums", np.full(len(_LOGS), None)).tolist()
            for log, *extent in zip(_LOGS, sizes, checksums, strict=True):
                self._extents[chain, log] = _Extent(*extent)
            return Checkpoint(sweeps, arrays, float(arrays["log_probability"]), starts, votes, kept)

    def record(self, chain: int, stretch: Stretch, trace: bytes) -> None:
        samples = b"".join(n.to_bytes(8, "little") + bits for n, bits in stretch.samples.items())
        extents = self._append(chain, "trace", trace), self._append(chain, "samples", samples)
        checkpoint = stretch.checkpoint
        arrays = {
            **checkpoint.state,
            "owner": self._owner(chain),
            "log_probability": checkpoint.log_probability,
            "starts": np.packbits(checkpoint.starts),
            "votes": archives.compact(checkpoint.votes),
            "kept": checkpoint.kept,
            "log_sizes": [extent.size for extent in extents],
            "log_checksums": [extent.checksum for extent in extents],
        }
        archives.write_arrays(self.path(chain), arrays)
        self._extents |= {(chain, log): each for log, each in zip(_LOGS, extents, strict=True)}

    def check_logs(self) -> None:
        """Of the chains whose checkpoints have been read, as are the next two."""
        for chain, log in self._extents:
            self._checksum(chain, log)

    def trace(self) -> Iterator[bytes]:
        return self._logged("trace", _CHUNK)

    def trace_of(self, chain: int) -> bytes:
        return b"".join(self._read(chain, "trace", _CHUNK))

    def samples(self, burn_in: int) -> Iterator[np.ndarray]:
        """The `starts` of each sample in the vote. An extended run leaves earlier ones out."""
        for record in self._logged("samples", 8 + (self.code_points + 7) // 8):
            if int.from_bytes(record[:8], "little") > burn_in:
                bits = np.frombuffer(record[8:], np.uint8)
                yield np.unpackbits(bits, count=self.code_points).view(bool)

    def _owner(self, chain: int) -> str:
        return f"{self.identity}/{chain}"

    def _logged(self, log: str, chunk: int) -> Iterator[bytes]:
        for chain in sorted({chain for chain, _ in self._extents}):
            self._checksum(chain, log)
            yield from self._read(chain, log, chunk)

    def _read(self, chain: int, log: str, chunk: int) -> Iterator[bytes]:
        if size := self._extents[chain, log].size:
            with self.path(chain, log).open("rb") as stream:
                for done in range(0, size, chunk):
                    yield stream.read(min(chunk, size - done))

    def _checksum(self, chain: int, log: str) -> int:
        size, checksum = 0, 0
        with archives.blaming(self.path(chain, log)):
            for chunk in self._read(chain, log, _CHUNK):
                size, checksum = size + len(chunk), zlib.crc32(chunk, checksum)
            sound = self._extents[chain, log] in ((size, checksum), (size, None))
            require(sound, "it is not as its checkpoint says")
        return checksum

    def _append(self, chain: int, log: str, more: bytes) -> _Extent:
        size, checksum = self._extents.get((chain, log), _Extent())
        if checksum is None:
            checksum = self._checksum(chain, log)
        if more:
            try:
                with self.path(chain, log).open("ab") as stream:
                    stream.truncate(size)
                    stream.write(more)
                    make_durable(stream)
            except OSError as error:
                error.filename = str(self.path(chain, log))
                raise
        return _Extent(size + len(more), zlib.crc32(more, checksum))


class TraceFormat:
    """The columns of trace.tsv. A chain leaves those of other chains' adaptors empty."""

    def __init__(self, learner: Learner, scored: bool) -> None:
        chains = range(1, learner.schedule.chains + 1)
        self._adaptors = {chain: learner.adaptors(chain) for chain in chains}
        self._names = list(dict.fromkeys(name for own in self._adaptors.values() for name in own))
        self._scores = TRACED_SCORES * scored

    def header(self) -> list[str]:
        return [
            *Sweep._fields[: Sweep._fields.index("discounts")],
            *(f"{kind}:{name}" for kind in ("discount", "concentration") for name in self._names),
            *(f"{score}_f" for score in self._scores),
        ]

    def rows(self, sweeps: Iterable[Sweep]) -> bytes:
        return "".join(map(self._row, sweeps)).encode()

    def _row(self, sweep: Sweep) -> str:
        numbers: list[float | None] = [sweep.temperature]
        for values in sweep.discounts, sweep.concentrations:
            own = dict(zip(self._adaptors[sweep.chain], values, strict=True))
            numbers += map(own.get, self._names)
        numbers += map(sweep.scores.get, self._scores)
        cells = "\t".join("" if number is None else f"{number:.6g}" for number in numbers)
        return (
            f"{sweep.chain}\t{sweep.sweep}\t{sweep.log_probability:.4f}\t{sweep.acceptance:.6g}\t"
            f"{sweep.relabel_acceptance:.6g}\t{sweep.tables}\t{cells}\n"
        )
