"""Interlinear text with backslash markers, as Toolbox and the SIGMORPHON shared task write it."""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import islice, pairwise
from typing import Any, NamedTuple

from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.data.flextext import is_flextext, marked_lines
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.files.text import Location, name_of, read_lines
from gramlet.runtime.ir.errors import GramletError

# For each tier, Toolbox's marker and then SIGMORPHON's. The first that a file has is taken.
MARKERS = {
    "text": ("tx", "t"),
    "morphs": ("mb", "m"),
    "gloss": ("ge", "g"),
    "translation": ("ft", "l"),
}
ALTERNATIVES = "alt"  # the marker of next-best readings
SEPARATOR = re.compile(r"(?<=[^-=])([-=])(?=.)")  # between two morphs; `-` alone is a dash

_RECORD = "ref"  # Toolbox begins a sentence with it, and wraps a long one into several bundles
_FIELD = re.compile(r"\s*\\(\S+)\s?(.*)", re.DOTALL)


class Field(NamedTuple):
    """A marker's lines, as they were written. A blank line is a field without a marker."""

    marker: str
    line: int
    lines: list[str]

    @property
    def text(self) -> str:
        joined = " ".join(self.lines).lstrip()[len(self.marker) + 1 :]
        return unicodedata.normalize("NFC", " ".join(joined.split()))


@dataclass
class Sentence:
    """`morphs` and `glosses` have an entry for each word, or none if they do not line up."""

    line: int
    fields: list[Field] = field(default_factory=list)
    words: Sequence[str] = ()
    morphs: Sequence[str] = ()
    glosses: Sequence[str] = ()  # empty for punctuation that the line leaves out
    translation: str = ""
    loose_glosses: Sequence[str] = ()  # those of a line that does not line up
    faults: dict[str, str] = field(default_factory=dict)  # by tier, why it does not line up

    @property
    def gloss_tokens(self) -> list[str]:
        """Whether they line up or not."""
        return [gloss for gloss in self.glosses if gloss] or list(self.loose_glosses)

    def tier(self, marker: str) -> str:
        return " ".join(each.text for each in self.fields if each.marker == marker).strip()


@dataclass(frozen=True)
class Interlinear:
    name: str
    markers: Mapping[str, str]  # by tier
    sentences: Sequence[Sentence]  # together their fields are the whole file
    is_plain: bool = False  # the file had no markers, and each line was taken as a text

    def complaints(self, tiers: Iterable[str]) -> Iterator[tuple[str, str]]:
        """For each sentence, the first of these tiers that does not line up, with where and why."""
        for sentence in self.sentences:
            for tier in filter(sentence.faults.__contains__, tiers):
                yield tier, f"{self.name}:{sentence.line}: {sentence.faults[tier]}"
                break

    def block(self, sentence: Sentence, new: Sequence[tuple[str, str]]) -> str:
        """The sentence as it was written, with `new` markers and texts in place of its own."""
        replaced = {marker for marker, _ in new} | {ALTERNATIVES}
        anchors = {self.markers["text"], self.markers["morphs"]} - replaced
        markers = [each.marker for each in sentence.fields]
        last = max((n for n, marker in enumerate(markers) if marker in anchors), default=-1)
        if self.markers["gloss"] in markers:  # it keeps its place among the other tiers
            last = max(last, markers.index(self.markers["gloss"]))
        places = {self.markers["morphs"]: markers.index(self.markers["text"])}
        lines = []
        for number, each in enumerate(sentence.fields):
            lines += [] if each.marker in replaced else each.lines
            lines += (f"\\{m} {text}" for m, text in new if places.get(m, last) == number)
        return "".join(f"{line}\n" for line in lines)


def read_interlinear(source: Any, reading: Reading, usual: Iterable[str] = ()) -> Interlinear:
    """From a file with markers, a .flextext file or plain text; or from their lines.

    `usual` is as --marker, and holds if the file has those markers.
    """
    if isinstance(source, str | os.PathLike):
        path = source if source == "-" else locate(source)
        name, lines = name_of(source), list(read_lines(path, reading.encoding))
    else:
        name, lines = "the text", [line for text in source for line in _lines_of(text)]
    numbered: Iterable[tuple[int, str]] = enumerate(lines, 1)
    if is_plain := not is_flextext(lines) and not any(map(_FIELD.match, lines)):
        numbered = ((n, new) for n, line in numbered if line.strip() for new in (f"\\t {line}", ""))
    elif is_flextext(lines):
        numbered = marked_lines(name, lines)
    fields = list(_fields(numbered))
    present, named = {each.marker for each in fields} - {""}, markers_by_tier(usual)
    named = named if named.get("text", "") in present or present >= {*named.values()} else {}
    named |= markers_by_tier(reading.markers)
    markers = _markers(name, present, {} if is_plain or is_flextext(lines) else named)
    sentences = _sentences(fields, markers["text"])
    for sentence in sentences:
        _read_tiers(sentence, markers)
    _share_translations(sentences)
    return Interlinear(name, markers, sentences, is_plain)


def is_interlinear(path: Location, reading: Reading) -> bool:
    lines = list(islice(read_lines(path, reading.encoding), 200))
    found = {match[1] for match in map(_FIELD.match, lines) if match}
    return is_flextext(lines) or not any(found.isdisjoint(MARKERS[t]) for t in ("text", "gloss"))


def markers_by_tier(texts: Iterable[str]) -> dict[str, str]:
    """From the values of `--marker`."""
    named = {}
    for text in texts:
        tier, _, marker = text.partition("=")
        if tier not in MARKERS or not marker.lstrip("\\"):
            raise GramletError(
                f"--marker takes TIER=MARKER, as in gloss=gn, not {text!r}; "
                f"the tiers are {', '.join(MARKERS)}"
            )
        named[tier] = marker.lstrip("\\")
    return named


def tokens_of(tier: str) -> list[str]:
    """Toolbox writes `dog -s` and `black - bird` where others write `dog-s` and `black-bird`."""
    return (
        re.sub(r"(?<=[-=]) | (?=[-=])", "\0", tier).replace("-\0-", "-").replace("\0", "").split()
    )


def is_punctuation(word: str) -> bool:
    return not any(map(str.isalnum, word))


def _lines_of(text: Any) -> list[str]:
    if not isinstance(text, str):
        raise GramletError(f"interlinear text is given as lines, not as {type(text).__name__}")
    return text.splitlines() or [""]


def _fields(lines: Iterable[tuple[int, str]]) -> Iterator[Field]:
    """A line without a marker goes on with the field before it."""
    last = Field("", 0, [])
    for number, line in lines:
        if (found := _FIELD.match(line)) or not (line.strip() and last.marker):
            last = Field(found[1] if found else "", number, [line])
            yield last
        else:
            last.lines.append(line)


def _markers(name: str, present: set[str], named: Mapping[str, str]) -> dict[str, str]:
    """A tier that the file lacks gets the marker of the same convention as its text."""
    texts = [named["text"]] if named.get("text") in present else MARKERS["text"]
    text = next((marker for marker in texts if marker in present), "t")
    if present and text not in present:
        wanted = named.get("text", "t or \\tx")
        shown = ", ".join(f"\\{marker}" for marker in sorted(present)[:12])
        raise GramletError(
            f"{name} has no \\{wanted} line; its markers are {shown}. "
            "Name the tiers, as in --marker text=po --marker gloss=gn"
        )
    markers = {"text": text}
    for tier, usual in list(MARKERS.items())[1:]:
        usual = usual if text == "tx" else usual[::-1]
        found = (marker for marker in usual if marker in present and marker != text)
        markers[tier] = named.get(tier) or next(found, usual[0])
    return markers


def _sentences(fields: Sequence[Field], text: str) -> list[Sentence]:
    """Each has one text, what stands above that in its block, and all up to the next such block."""
    firsts, block = [], None
    for number, each in enumerate(fields):
        if not each.marker or each.marker == _RECORD:
            block = number + (not each.marker)
        elif each.marker == text:
            firsts.append(number if block is None else block)
            block = None
    bounds = [0, *firsts[1:], len(fields)] if firsts else []
    blocks = (list(fields[start:end]) for start, end in pairwise(bounds))
    return [Sentence(next(f.line for f in own if f.marker == text), own) for own in blocks]


def _read_tiers(sentence: Sentence, markers: Mapping[str, str]) -> None:
    words = sentence.words = sentence.tier(markers["text"]).split()
    sentence.translation = sentence.tier(markers["translation"])
    found = {}
    for tier in ("morphs", "gloss"):
        text = sentence.tier(markers[tier])
        found[tier] = _lined_up(words, text)
        if text and not found[tier]:
            sentence.faults[tier] = (
                f"\\{markers['text']} has {len(words)} words and "
                f"\\{markers[tier]} has {len(tokens_of(text))}"
            )
    sentence.morphs, sentence.glosses = found["morphs"], found["gloss"]
    sentence.loose_glosses = () if sentence.glosses else text.split()
    for morphs, gloss in zip(sentence.morphs, sentence.glosses, strict=False):
        if morphs and gloss and len(SEPARATOR.findall(morphs)) != len(SEPARATOR.findall(gloss)):
            sentence.faults["pairs"] = f"{morphs} and {gloss} differ in their number of morphs"


def _lined_up(words: Sequence[str], tier: str) -> list[str]:
    """A token for each word. Punctuation that stands alone may have none, or one of its own."""
    spoken = [word for word in words if not is_punctuation(word)]
    for tokens in (tier.split(), tokens_of(tier)) if tier else ():
        if len(tokens) == len(words) and not _is_shifted(words, tokens):
            return tokens
    for tokens in (tokens_of(tier), [t for t in tokens_of(tier) if not is_punctuation(t)]):
        if tokens and len(tokens) == len(spoken):
            rest = iter(tokens)
            return ["" if is_punctuation(word) else next(rest) for word in words]
    return []


def _is_shifted(words: Sequence[str], tokens: Sequence[str]) -> bool:
    """Whether the counts agree by chance: one of Toolbox's affixes makes up for a full stop."""
    loose = any(token.strip("-=") not in (token, "") for token in tokens)
    pairs = zip(words, tokens, strict=True)
    return loose and any(is_punctuation(word) and not is_punctuation(t) for word, t in pairs)


def _share_translations(sentences: Sequence[Sentence]) -> None:
    """The bundles of a wrapped Toolbox record have one translation, after the last of them."""
    begins = [any(each.marker == _RECORD for each in own.fields) for own in sentences]
    for number in range(len(sentences) - 1, 0, -1) if any(begins) else ():
        if not (begins[number] or sentences[number - 1].translation):
            sentences[number - 1].translation = sentences[number].translation
