"""Segmented text as arrays, over code points, so that texts cut into different units compare."""

from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from itertools import chain
from typing import Self

import numpy as np

_BLOCK = 20_000  # lines turned into text at a time


@dataclass(frozen=True, eq=False)
class Segmentation:
    """Lines of text without spaces, some perhaps empty, and where their segments start."""

    codes: np.ndarray  # code points, all lines end to end
    offsets: np.ndarray  # line n is codes[offsets[n] : offsets[n + 1]]
    starts: np.ndarray  # per code point; true at the first of each line

    @classmethod
    def of(cls, lines: Iterable[str]) -> Self:
        """From lines with whitespace between their segments."""
        spaced = code_points("".join(" ".join(line.split()) + "\n" for line in lines))
        ends = np.flatnonzero(spaced == ord("\n"))
        kept = (spaced != ord(" ")) & (spaced != ord("\n"))
        offsets = np.append(0, np.cumsum(kept)[ends])
        return cls(spaced[kept], offsets, ~np.roll(kept, 1)[kept])

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __iter__(self) -> Iterator[str]:
        """Each line, with a space between its segments."""
        for block in self.blocks():
            yield from block.split("\n")[:-1]

    def blocks(self) -> Iterator[str]:
        """The text of a file of these lines, piece by piece."""
        for first in range(0, len(self), _BLOCK):
            offsets = self.offsets[first : first + _BLOCK + 1]
            span = slice(offsets[0], offsets[-1])
            ends = offsets[1:] - offsets[0]
            inner = np.append(self.starts[span], False)
            inner[0] = inner[ends] = False
            spaces = np.flatnonzero(inner)
            separators = np.repeat([ord(" "), ord("\n")], [len(spaces), len(ends)])
            yield text_of(np.insert(self.codes[span], np.append(spaces, ends), separators))

    def counts(self) -> Counter[str]:
        """How often each segment occurs."""
        return Counter(chain.from_iterable(block.split() for block in self.blocks()))

    def filled(self) -> np.ndarray:
        """The numbers of the lines that are not empty."""
        return np.flatnonzero(np.diff(self.offsets))

    def cut_at(self, starts: np.ndarray) -> Self:
        return replace(self, starts=starts)

    def take(self, lines: np.ndarray) -> Self:
        positions, offsets = gather(self.offsets, lines)
        return type(self)(self.codes[positions], offsets, self.starts[positions])


def gather(offsets: np.ndarray, pieces: np.ndarray) -> tuple[np.ndarray | slice, np.ndarray]:
    """An index that lays the chosen pieces of an array end to end, and their offsets then."""
    lengths = offsets[pieces + 1] - offsets[pieces]
    gathered = np.append(0, np.cumsum(lengths))
    shifts = offsets[pieces] - gathered[:-1]
    if not shifts.any():
        return slice(0, gathered[-1]), gathered
    positions = np.repeat(shifts, lengths)
    positions += np.arange(gathered[-1])
    return positions, gathered


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le"), "<u4")


def text_of(codes: np.ndarray) -> str:
    return codes.astype("<u4", copy=False).tobytes().decode("utf-32-le")
