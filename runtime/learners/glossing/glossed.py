"""Glossed text: as lines with markers, as JSON, and in columns for a page or a notebook."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from html import escape
from typing import Any, NamedTuple

from gramlet.runtime.data.interlinear import ALTERNATIVES, Interlinear, Sentence
from gramlet.runtime.learners.ccg.new_forms import UNKNOWN
from gramlet.runtime.learners.glossing.words import pieces_of

_SHOWN = 30  # sentences in a notebook
_COLUMN = "display: inline-block; vertical-align: top; margin: 0 4px 6px 0; padding: 1px 5px"


class Gloss(NamedTuple):
    """One reading of a word."""

    morphs: str
    gloss: str
    probability: float

    def __str__(self) -> str:
        return f"{self.morphs} {self.gloss} {self.probability:.2f}"


class GlossedWord(NamedTuple):
    word: str  # as it was written
    readings: Sequence[Gloss]  # the likeliest first
    seen: bool  # in training

    @property
    def morphs(self) -> str:
        return self.readings[0].morphs

    @property
    def gloss(self) -> str:
        return self.readings[0].gloss

    @property
    def probability(self) -> float:
        return self.readings[0].probability


@dataclass(frozen=True, repr=False)
class GlossedSentence:
    """Its `str` is the block of the input, with morphs and glosses put in."""

    words: Sequence[GlossedWord]
    source: Sentence
    file: Interlinear

    @property
    def text(self) -> str:
        return " ".join(self.source.words)

    @property
    def morphs(self) -> str:
        return " ".join(filter(None, (word.morphs for word in self.words)))

    @property
    def gloss(self) -> str:
        return " ".join(filter(None, (word.gloss for word in self.words)))

    def __repr__(self) -> str:
        return f"<{self.text}: {self.gloss}>"

    def __str__(self) -> str:
        markers = self.file.markers
        is_given = self.source.tier(markers["morphs"])
        new = [] if is_given else [(markers["morphs"], self.morphs)]
        new.append((markers["gloss"], self.gloss))
        for number, word in enumerate(self.words, 1):
            if len(word.readings) > 1:
                listed = " | ".join(map(str, word.readings))
                new.append((ALTERNATIVES, f"{number} {word.word} {listed}"))
        return self.file.block(self.source, new)

    def to_data(self) -> dict[str, Any]:
        """As JSON values."""
        words = [
            word._asdict() | {"readings": [each._asdict() for each in word.readings]}
            for word in self.words
        ]
        tiers = {"text": self.text, "morphs": self.morphs, "gloss": self.gloss}
        translation = self.source.translation
        return {"line": self.source.line, **tiers, "translation": translation, "words": words}

    def _repr_html_(self) -> str:
        return in_columns(self.words, self.source.translation)


class GlossedText(list[GlossedSentence]):
    """Its `str` is what `gramlet gloss` prints."""

    def __str__(self) -> str:
        return "".join(map(str, self))

    def _repr_html_(self) -> str:
        more = f"<p>and {len(self) - _SHOWN:,} more</p>" * (len(self) > _SHOWN)
        return "".join(sentence._repr_html_() for sentence in self[:_SHOWN]) + more


def in_columns(words: Sequence[GlossedWord], translation: str, gold: Sequence[str] = ()) -> str:
    """The more doubt, the deeper a column's shade. A right gloss stands under a wrong one."""
    columns = map(_column, words, gold or [""] * len(words))
    free = f"<div><bdi>‘{escape(translation)}’</bdi></div>" * bool(translation)
    return f'<div class="glossed" dir="auto" style="margin: 8px 0">{"".join(columns)}{free}</div>'


def _column(word: GlossedWord, gold: str) -> str:
    is_unknown = UNKNOWN in pieces_of(word.gloss) and word.gloss != word.word
    doubt = max(1 - word.probability, is_unknown / 2)
    shade = f"background: rgba(224, 138, 0, {0.7 * doubt:.2f})"
    title = escape("\n".join(map(str, word.readings)))
    return (
        f'<span style="{_COLUMN}; {shade}" title="{title}">{"<br>".join(_rows(word, gold))}</span>'
    )


def _rows(word: GlossedWord, gold: str) -> Iterator[str]:
    yield f"<b><bdi>{escape(word.word)}</bdi></b>"
    yield f"<bdi>{escape(word.morphs)}</bdi>"
    if gold in ("", word.gloss):
        yield f"<bdi>{escape(word.gloss)}</bdi>"
    else:
        yield from (f"<s><bdi>{escape(word.gloss)}</bdi></s>", f"<bdi>{escape(gold)}</bdi>")
