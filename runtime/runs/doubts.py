"""The lines most worth checking, as a list that the user edits and gives back as known lines.

Each line has a tag, such as `?3f1a`, with a checksum of its cuts. One that comes back as it was
may never have been looked at, so it is not taken for right unless its `?` has gone.
"""

import heapq
import os
import re
import warnings
import zlib
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any
from unicodedata import normalize

import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.scores import Gold
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.files.text import name_of, read_lines
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import counted, printable

HEADER = (
    "# gramlet doubts: mend the spaces of each wrong line, and delete the ? before each right one.",
    "# A line that you leave as it is stays unknown.",
)
_TAGGED = re.compile(r"\s*(\??)([0-9a-f]{4})\s+(.*)")
_REACH = 2  # gaps are alike if they have so many code points in common on each side
_CANDIDATES = 50  # for each line that is asked for


def most_doubtful(
    text: Segmentation, shares: np.ndarray, lines: np.ndarray, count: int
) -> list[int]:
    """Those of `lines` that would settle the most doubt for their length, the best first.

    A line settles its own gaps, and some of the gaps like them. What one has settled is worth
    less in the next, so the list does not ask one question many times.
    """
    doubt = np.minimum(shares, 1 - shares) * ~text.starts
    kinds = _kinds(text)
    worth = np.sqrt(np.bincount(kinds, doubt))
    totals = np.diff(np.append(0, np.cumsum(doubt * worth[kinds]))[text.offsets])[lines]
    first_guess = totals / np.sqrt(np.diff(text.offsets)[lines].clip(1))
    spans: dict[bytes, tuple[int, slice]] = {}
    for line in lines[np.argsort(-first_guess, kind="stable")[: np.count_nonzero(totals > 1e-9)]]:
        span = slice(*text.offsets[line : line + 2])
        spans.setdefault(text.codes[span].tobytes(), (int(line), span))
        if len(spans) == count * _CANDIDATES:
            break

    def cost(span: slice) -> float:
        return -(doubt[span] @ worth[kinds[span]]) / (span.stop - span.start) ** 0.5

    # Worth only falls, so the head of the queue is the best if it still leads once it is updated.
    queue = [(cost(span), line, span) for line, span in spans.values()]
    found: list[int] = []
    heapq.heapify(queue)
    while queue and len(found) < count:
        stale, line, span = heapq.heappop(queue)
        if (now := cost(span)) > stale:
            heapq.heappush(queue, (now, line, span))
        else:
            found.append(line)
            worth[kinds[span]] /= 4
    return found


def listed(text: Segmentation, lines: list[int]) -> list[str]:
    """The lines of the file, for a text that is cut."""
    cut = text.take(np.array(lines, np.int64))
    return [*HEADER, *(f"?{_checksum(line)} {line}" for line in cut)]


def read_back(source: Any, corpus: Corpus, encoding: str | None) -> Corpus | None:
    """The corrected and confirmed lines, with their cuts as gold. None if `source` is no list."""
    name, lines = "the input", source
    if isinstance(source, str | os.PathLike) and os.path.isfile(source):
        with suppress(GramletError):  # it is no text, which its own reader may not mind
            name, lines = name_of(source), list(read_lines(source, encoding))
    if not (isinstance(lines, list | tuple) and any(map(_is_of_a_list, lines))):
        return None
    where = {text: line for line, text in enumerate(corpus.text)}
    checked = {line: (number, cut) for number, line, cut in _checked(name, lines, where)}
    if not checked:
        raise GramletError(
            f"{name} has no corrections: mend the spaces of a wrong line, or delete the ? before a "
            "right one"
        )
    numbers, cuts = zip(*(checked[line] for line in sorted(checked)), strict=True)
    taken = replace(corpus, gold=None).take(np.array(sorted(checked)))
    return replace(taken, name=name, numbers=np.array(numbers), gold=Gold.of(Segmentation.of(cuts)))


def _checked(name: str, lines: Any, where: dict[str, int]) -> Iterator[tuple[int, int, str]]:
    """For each line that the user has seen to: its number, its line in the corpus, and its cuts."""
    untouched = taken = 0
    for number, line in enumerate(lines, 1):
        cut = normalize("NFC", line)
        if "".join(cut.split()) not in where and (match := _TAGGED.match(cut)):
            asked, checksum, cut = match.groups()
            if asked and checksum == _checksum(cut):
                untouched += 1
                continue
        if cut.strip() and (found := where.get("".join(cut.split()))) is not None:
            taken += 1
            yield number, found, cut
        elif line.strip() and not line.startswith("#"):
            raise GramletError(
                f"{name}:{number}: the corpus has no line {printable(cut.strip()[:60])!r}; change "
                "only the spaces, and give other lines in a file of their own"
            )
    if untouched and taken:
        warnings.warn(
            f"{name}: {counted(taken, 'line')} taken, and {untouched:,} left unknown as they are "
            "unchanged; delete the ? before any that is right",
            stacklevel=2,
        )


def _is_of_a_list(line: object) -> bool:
    if not isinstance(line, str):
        return False
    match = _TAGGED.match(line)
    has_tag = match and (match[1] or (match[2] == _checksum(match[3]) and not match[2].isdigit()))
    return bool(has_tag) or line.startswith(HEADER[0][:17])


def _checksum(line: str) -> str:
    return f"{zlib.crc32(normalize('NFC', ' '.join(line.split())).encode()) & 0xFFFF:04x}"


def _kinds(text: Segmentation) -> np.ndarray:
    """Per code point, a number that the gaps with the same surroundings share."""
    keys = np.zeros(len(text.codes), np.uint64)
    for shift in range(1 - _REACH, _REACH + 1):
        keys = keys * np.uint64(1_000_003) + np.roll(text.codes, shift)
    return np.unique(keys, return_inverse=True)[1]
