"""Segments the words of running text. Without the separators, the output is the input."""

import unicodedata
import warnings
from collections.abc import Callable, Iterable, Sequence
from itertools import accumulate

import regex

from gramlet.runtime.data.cleaning import cleaner
from gramlet.runtime.data.corpus import Corpus, encode
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.ir.errors import GramletError

Cut = Callable[[Corpus], tuple[Segmentation, Iterable[int]]]  # with the lines that stay whole

_REMEMBERED = 200_000  # words
_SEPARATORS = "+|·¦"  # the default is the first that is no letter of the model
_characters = regex.compile(r"\X").findall


class WordSegmenter:
    """A word is a run of letters and of the symbols that the model knows as letters, such as +.
    It goes on across an apostrophe, a hyphen or a digit if the model knows that too."""

    def __init__(self, cut: Cut, trained: Corpus, reading: Reading, separator: str | None) -> None:
        self._cut, self._cutting, self._clean = cut, trained.cutting, cleaner(reading)
        if self._cutting.written.kind != "characters":
            raise GramletError("--each-word needs a model whose units are characters, not tokens")
        units = set(trained.alphabet).difference(self._cutting.all_marks)
        self._letters = {letter for unit in units for letter in _characters(unit)}
        free = next((each for each in _SEPARATORS if each not in self._letters), "+")
        self._separator = free if separator is None else separator
        self._word = _word_pattern(self._letters)
        self._known: dict[str, str | None] = {}
        self._has_warned = not self._separator.strip()
        self.words = self.failures = 0

    def segment(self, lines: Sequence[str]) -> list[str]:
        if not self._has_warned and any(self._separator in line for line in lines):
            self._has_warned = True
            message = f"the text has {self._separator!r}, which also marks cuts; see --separator"
            warnings.warn(message, stacklevel=2)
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
        spellings = list(map(_characters, words))
        folds = {letter: self._folded(letter) for each in spellings for letter in {*each}}
        widths = {letter: len(x) * (x not in self._cutting.marks) for letter, x in folds.items()}
        rows = ((0, ["".join(map(folds.__getitem__, letters))]) for letters in spellings)
        segmentation, failed = self._cut(encode("", rows, self._cutting))
        for word, letters, line in zip(words, spellings, segmentation, strict=True):
            cuts = set(accumulate(map(len, line.split()[:-1])))
            places = accumulate(map(widths.__getitem__, letters), initial=0)
            self._known[word] = "".join(
                self._separator + letter if place in cuts and widths[letter] else letter
                for letter, place in zip(letters, places, strict=False)
            )
        self._known.update(dict.fromkeys(words[line] for line in failed))

    def _folded(self, letter: str) -> str:
        """As the training text would have it. A capital that the model never saw is made small."""
        letter = unicodedata.normalize("NFC", letter)
        if self._clean and letter not in self._letters:
            letter = self._clean(letter)
        forms = (letter, {"I": "ı", "İ": "i"}.get(letter, letter), letter.lower())
        return next((form for form in forms if form in self._letters), letter)


def _word_pattern(known: set[str]) -> regex.Pattern[str]:
    symbols = "".join(sorted(each for each in known if regex.fullmatch(r"\p{S}", each)))
    signs = "".join(sorted(each for each in known if each in "'’-‐·:" or each.isdigit()))
    symbol, joiner = (f"[\u200c\u200d{regex.escape(each)}]" for each in (symbols, signs))
    letter = rf"(?:[\p{{L}}\p{{M}}]|{symbol})"
    start = rf"(?=(?:{symbol}|{joiner}){{0,8}}\p{{L}}){letter}"
    return regex.compile(rf"{start}+(?:{joiner}+{letter}+)*")
