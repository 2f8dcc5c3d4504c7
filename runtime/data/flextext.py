"""FLEx's interlinear export (FlexInterlinear.xsd), turned into lines with backslash markers."""

import re
from collections.abc import Iterator, Sequence
from xml.etree.ElementTree import Element, ParseError, XMLPullParser

from gramlet.runtime.ir.errors import GramletError

UNGLOSSED = "***"  # as FLEx shows a gloss that is missing


def is_flextext(lines: Sequence[str]) -> bool:
    first = next(filter(None, map(str.strip, lines)), "")
    return first.startswith(("<?xml", "<document", "<interlinear-text"))


def marked_lines(name: str, lines: Sequence[str]) -> Iterator[tuple[int, str]]:
    """A block for each phrase, numbered by the line on which the phrase begins."""
    phrases = _phrases(name, lines)
    if not phrases:
        raise GramletError(f"{name} is XML, but has no phrases as in FLEx's .flextext export")
    for line, phrase in phrases:
        words = [tiers for word in phrase.iterfind("words/word") if (tiers := _tiers(word))[0]]
        text, morphs, glosses = (" ".join(word[tier] for word in words) for tier in range(3))
        analysed = phrase.find("words/word/morphemes/morph") is not None
        fields = {
            "ref": _item(phrase, "segnum"),
            "t": text or _item(phrase, "txt"),
            "m": morphs * analysed,
            "g": glosses * analysed,
            "l": _item(phrase, "gls"),
        }
        if fields["t"]:
            yield from ((line, f"\\{marker} {text}") for marker, text in fields.items() if text)
            yield line, ""


def _phrases(name: str, lines: Sequence[str]) -> list[tuple[int, Element]]:
    parser: XMLPullParser = XMLPullParser(["start"])
    found: list[tuple[int, Element]] = []
    try:
        for number, line in enumerate(lines, 1):
            parser.feed(line + "\n" if found or line.strip() else "")
            started = (event[-1] for event in parser.read_events())
            found += [(number, each) for each in started if isinstance(each, Element)]
        parser.close()
    except ParseError as error:
        raise GramletError(f"{name}:{error.position[0]}: the XML is damaged: {error}") from None
    # Some releases of FLEx call a phrase `word`, so it is known by its contents.
    return [(number, each) for number, each in found if each.find("words") is not None]


def _tiers(word: Element) -> tuple[str, str, str]:
    """Its text, its morphs and its gloss."""
    if mark := _item(word, "punct").replace(" ", ""):
        return mark, mark, mark
    text = _item(word, "txt").replace(" ", "_")
    morphs, glosses, clitic = "", "", False
    for morph in word.iterfind("morphemes/morph"):
        form, kind = _item(morph, "txt") or _item(morph, "cf"), morph.get("type", "")
        joins = clitic or kind == "enclitic" or form.startswith("=")
        separator = ("=" if joins else "-") if morphs else ""
        morphs += separator + (_one_piece(form, "_") or "∅")
        glosses += separator + (_one_piece(_item(morph, "gls"), ".") or UNGLOSSED)
        clitic = kind == "proclitic" or form.endswith("=")
    return text, morphs or _one_piece(text, "_") or text, glosses or UNGLOSSED


def _one_piece(text: str, joiner: str) -> str:
    """Spaces and hyphens inside a morph or a gloss would part it in two."""
    return re.sub(r"[-= ]+", joiner, text.strip("-=* "))


def _item(element: Element, kind: str) -> str:
    """In the first writing system that has it."""
    texts = ("".join(item.itertext()) for item in element.iterfind(f"item[@type='{kind}']"))
    return next(filter(None, (" ".join(text.split()) for text in texts)), "")
