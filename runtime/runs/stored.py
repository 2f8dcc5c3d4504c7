"""A model's corpus and checkpoints as named arrays, checked as they are read."""

import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from gramlet.runtime.data.corpus import Corpus, Cutting
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.state import ChainState
from gramlet.runtime.runs.job import Checkpoint

Arrays = Mapping[str, Any]

_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, OverflowError, MemoryError),
    *(RuntimeError, NotImplementedError, zipfile.BadZipFile, zlib.error),
)


class LogSizes(NamedTuple):
    """How many bytes of a chain's logs its checkpoint accounts for."""

    trace: int = 0
    samples: int = 0


@contextmanager
def reading(path: Path) -> Iterator[None]:
    """Whatever goes wrong in the block is blamed on the contents of `path`."""
    try:
        yield
    except FileNotFoundError:
        raise GramletError(f"{path} is missing, so the model is incomplete") from None
    except PermissionError:
        raise
    except (*_DAMAGE, OSError) as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise GramletError(f"{path} is damaged: {cause}") from None


def write_arrays(path: Path, arrays: Arrays) -> None:
    with replacing(path, binary=True) as stream:
        np.savez(stream, **arrays)


def read_arrays(path: Path) -> dict[str, np.ndarray]:
    with reading(path), path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
        # A whole member is read before NumPy sees it, so its checksum is tested first.
        _require(archive.testzip() is None, "a checksum is wrong")
        stream.seek(0)
        return dict(np.load(stream, allow_pickle=False))


def corpus_arrays(corpus: Corpus, lines: np.ndarray) -> Arrays:
    """`lines` are those that the chains analyse."""
    arrays = {"units": _compact(corpus.units), "offsets": corpus.offsets, "lines": _compact(lines)}
    arrays |= {"numbers": corpus.numbers, "alphabet_size": np.array(len(corpus.alphabet))}
    if corpus.gold:
        arrays |= {"gold_lines": _compact(corpus.gold.lines), "gold_starts": corpus.gold.starts}
    return arrays


def corpus_from(
    arrays: Arrays, name: str, cutting: Cutting, all_units: tuple[str, ...]
) -> tuple[Corpus, np.ndarray]:
    alphabet = all_units[: int(arrays["alphabet_size"])]
    units = _numbers(arrays, "units", len(alphabet)).astype(np.int32)
    offsets = _numbers(arrays, "offsets", len(units) + 1).astype(np.int64)
    numbers = _numbers(arrays, "numbers", 2**31)
    lines = _numbers(arrays, "lines", len(numbers)).astype(np.int64)
    lengths = np.diff(offsets)
    whole = offsets[0] == 0 and offsets[-1] == len(units) and len(lengths) == len(numbers)
    _require(whole and (lengths >= 0).all(), "its lines do not fit its units")
    _require(len(lines) and lengths[lines].all(), "it has no utterances, or blank ones")
    gold = None
    if "gold_lines" in arrays:
        gold_lines = _numbers(arrays, "gold_lines", len(numbers)).astype(np.int64)
        gold = Gold(gold_lines, arrays["gold_starts"].astype(bool))
    corpus = Corpus(name, cutting, alphabet, units, offsets, numbers, gold)
    if gold:
        widths = np.diff(corpus.text.offsets)[gold.lines]
        fits = len(widths) and widths.all() and gold.starts.shape == (widths.sum(),)
        _require(fits, "its gold does not fit its text")
    return corpus, lines


def checkpoint_arrays(checkpoint: Checkpoint, sizes: LogSizes, owner: str) -> Arrays:
    state = checkpoint.state
    return {
        "owner": owner,
        "utterances": state.utterances,
        "node_symbol": state.node_symbol,
        "item_offsets": state.item_offsets,
        "items": state.items,
        "discounts": state.discounts,
        "concentrations": state.concentrations,
        "random_state": np.uint64(state.random_state),
        "sweeps": state.sweeps,
        "log_probability": checkpoint.log_probability,
        "starts": np.packbits(checkpoint.starts),
        "votes": _compact(checkpoint.votes),
        "kept": checkpoint.kept,
        "log_sizes": np.array(sizes),
    }


def checkpoint_from(arrays: Arrays, owner: str, code_points: int) -> tuple[Checkpoint, LogSizes]:
    """The engine checks the state itself, against the tables, before a kernel sees it."""
    _require(str(arrays["owner"]) == owner, "it belongs to another run or chain")
    state = ChainState(
        utterances=int(arrays["utterances"]),
        node_symbol=arrays["node_symbol"],
        item_offsets=arrays["item_offsets"],
        items=arrays["items"],
        discounts=arrays["discounts"],
        concentrations=arrays["concentrations"],
        random_state=int(arrays["random_state"].astype(np.uint64)),
        sweeps=int(arrays["sweeps"]),
    )
    kept = int(arrays["kept"])
    votes = _numbers(arrays, "votes", kept + 1)
    _require(len(votes) == code_points and state.sweeps >= kept, "its votes do not fit the corpus")
    starts = np.unpackbits(arrays["starts"], count=code_points).view(bool)
    checkpoint = Checkpoint(state, float(arrays["log_probability"]), starts, votes, kept)
    return checkpoint, LogSizes(*_numbers(arrays, "log_sizes", 2**62).tolist())


def _numbers(arrays: Arrays, name: str, limit: int) -> np.ndarray:
    array = arrays[name]
    _require(array.ndim == 1 and array.dtype.kind in "iu", f"{name} are not whole numbers")
    _require(not len(array) or 0 <= array.min() <= array.max() < limit, f"{name} are out of range")
    return array


def _compact(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))


def _require(condition: object, fault: str) -> None:
    if not condition:
        raise ValueError(fault)
