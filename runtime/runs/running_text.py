"""Segments the words of running text, and leaves all that is between them as it is."""

import unicodedata
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import regex

from gramlet.runtime.data.corpus import Corpus, Cutting, encode
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.ir.errors import GramletError

Cut = Callable[[Corpus], tuple[Segmentation, Iterable[int]]]  # with the lines that stay whole

_REMEMBERED = 200_000  # words


class WordSegmenter:
    """A word is a run of letters, with any other signs inside it that the model knows."""

    def __init__(self, cut: Cut, units: frozenset[str], cutting: Cutting, separator: str) -> None:
        if cutting.kind != "characters":
            raise GramletError("--each-word needs a model whose units are characters, not tokens")
        self._cut, self._units, self._cutting, self._separator = cut, units, cutting, separator
        signs = sorted(unit for unit in units if unit in "'’ʼ-‐·:" or unit.isdigit())
        joiners = "|".join(map(regex.escape, [*signs, "\u200c", "\u200d"]))
        self._word = regex.compile(rf"\p{{L}}[\p{{L}}\p{{M}}]*(?:(?:{joiners})+[\p{{L}}\p{{M}}]+)*")
        self._known: dict[str, str | None] = {}
        self.words = self.failures = 0

    def segment(self, lines: Sequence[str]) -> list[str]:
        lines = [unicodedata.normalize("NFC", line) for line in lines]
        words = dict.fromkeys(word for line in lines for word in self._word.findall(line))
        if len(self._known) > _REMEMBERED:
            self._known.clear()
        self._learn([word for word in words if word not in self._known])
        return [self._word.sub(self._replacement, line) for line in lines]

    def _replacement(self, match: regex.Match[str]) -> str:
        segmented = self._known[match[0]]
        self.words += 1
        self.failures += segmented is None
        return segmented or match[0]

    def _learn(self, words: list[str]) -> None:
        spellings = [self._cutting.units(word) for word in words]
        folded = [[self._folded(unit) for unit in units] for units in spellings]
        corpus = encode("", ((0, [" ".join(units)]) for units in folded), self._cutting)
        segmentation, failed = self._cut(corpus)
        for word, units, parsed, line in zip(words, spellings, folded, segmentation, strict=True):
            cuts = set(accumulate(map(len, line.split()[:-1])))
            places = accumulate(map(len, parsed), initial=0)
            self._known[word] = "".join(
                self._separator * (place in cuts) + unit
                for unit, place in zip(units, places, strict=False)
            )
        self._known.update(dict.fromkeys(words[line] for line in failed))

    def _folded(self, unit: str) -> str:
        """A capital that the model never saw is read as its small letter."""
        known = self._units
        turkish = {"I": "ı", "İ": "i"}.get(unit)
        return next((form for form in (unit, turkish, unit.lower()) if form in known), unit)
