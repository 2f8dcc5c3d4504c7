"""The .npz files of a run, checked as they are read. They hold numbers and text, and no code."""

import hashlib
import zipfile
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import msgspec
import numpy as np

from gramlet.runtime.data.corpus import FORBIDDEN, Corpus, Cutting
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.validation import require

Arrays = Mapping[str, Any]

_DAMAGE = (
    *(ValueError, LookupError, TypeError, AttributeError, EOFError, OverflowError, OSError),
    *(RuntimeError, zipfile.BadZipFile, zlib.error, msgspec.MsgspecError, GramletError),
)


class DamageError(GramletError):
    """A stored file is not as Gramlet wrote it."""


class CorpusHeader(msgspec.Struct):
    """The parts of a corpus that are text."""

    cutting: Cutting
    alphabet: tuple[str, ...]
    meanings: tuple[str, ...] | None = None
    tiers: tuple[tuple[str, ...], ...] | None = None


@contextmanager
def blaming(path: Path) -> Iterator[None]:
    """Whatever goes wrong in the block is blamed on the contents of `path`."""
    try:
        yield
    except FileNotFoundError:
        raise DamageError(f"{path} is missing, so the model is incomplete") from None
    except (PermissionError, DamageError):
        raise
    except _DAMAGE as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else error
        raise DamageError(f"{path} is damaged: {cause}") from None


def sha256(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def write_arrays(path: Path, arrays: Arrays) -> None:
    with replacing(path, binary=True) as stream:
        np.savez(stream, **arrays)


def read_arrays(path: Path, digest: str | None = None) -> dict[str, np.ndarray]:
    """`digest` is the hash that run.json has for the file, if it has one."""
    with blaming(path), path.open("rb") as stream, zipfile.ZipFile(stream) as archive:
        if digest is None:
            require(archive.testzip() is None, "a checksum is wrong")
        else:
            require(sha256(path) == digest, "its hash is not the one in run.json")
        stream.seek(0)
        return dict(np.load(stream, allow_pickle=False))


def packed(value: Any) -> np.ndarray:
    """Texts, or records of them, as an array."""
    return np.frombuffer(msgspec.json.encode(value), np.uint8)


def unpacked(array: np.ndarray, kind: Any) -> Any:
    return msgspec.json.decode(array.tobytes(), type=kind)


def corpus_arrays(corpus: Corpus, lines: np.ndarray) -> Arrays:
    """`lines` are those that the learner learns from."""
    arrays = {"units": compact(corpus.units), "offsets": corpus.offsets, "lines": compact(lines)}
    header = CorpusHeader(corpus.cutting, corpus.alphabet, corpus.meanings, corpus.tiers)
    arrays |= {"numbers": corpus.numbers, "header": packed(header)}
    if corpus.gold:
        arrays |= {"gold_lines": compact(corpus.gold.lines), "gold_starts": corpus.gold.starts}
    return arrays if corpus.gaps is None else arrays | {"gaps": corpus.gaps}


def corpus_from(arrays: Arrays, name: str) -> tuple[Corpus, np.ndarray]:
    header = unpacked(arrays["header"], CorpusHeader)
    cutting, alphabet, meanings, tiers = msgspec.structs.astuple(header)
    units = numbers_under(len(alphabet), arrays, "units").astype(np.int32)
    offsets = numbers_under(len(units) + 1, arrays, "offsets").astype(np.int64)
    numbers = numbers_under(2**31, arrays, "numbers")
    lines = numbers_under(len(numbers), arrays, "lines").astype(np.int64)
    lengths = np.diff(offsets)
    whole = offsets[0] == 0 and offsets[-1] == len(units) and len(lengths) == len(numbers)
    require(whole and (lengths >= 0).all(), "its lines do not fit its units")
    require(len(lines) and lengths[lines].all(), "it has no utterances, or blank ones")
    require(meanings is None or len(meanings) == len(numbers), "its meanings do not fit its lines")
    require(tiers is None or len(tiers) == len(numbers), "its tiers do not fit its lines")
    gold = gaps = None
    if "gold_lines" in arrays:
        gold_lines = numbers_under(len(numbers), arrays, "gold_lines").astype(np.int64)
        gold = Gold(gold_lines, arrays["gold_starts"].astype(bool))
    if "gaps" in arrays:
        gaps = numbers_under(FORBIDDEN + 1, arrays, "gaps").astype(np.int8)
        require(len(gaps) == len(units), "its known cuts do not fit its units")
    corpus = Corpus(name, cutting, alphabet, units, offsets, numbers, gold, gaps, meanings, tiers)
    if gold:
        widths = np.diff(corpus.text.offsets)[gold.lines]
        fits = len(widths) and widths.all() and gold.starts.shape == (widths.sum(),)
        require(fits, "its gold does not fit its text")
    return corpus, lines


def numbers_under(limit: int, arrays: Arrays, name: str) -> np.ndarray:
    array = arrays[name]
    require(array.ndim == 1 and array.dtype.kind in "iu", f"{name} are not whole numbers")
    require(not len(array) or 0 <= array.min() <= array.max() < limit, f"{name} are out of range")
    return array


def compact(numbers: np.ndarray) -> np.ndarray:
    return numbers.astype(np.min_scalar_type(numbers.max(initial=0)))
