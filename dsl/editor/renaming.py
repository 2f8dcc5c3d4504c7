"""Renames a symbol, a family, a param or a variable, or says why that would change the grammar."""

import regex

from gramlet.dsl import library
from gramlet.dsl.diagnostics import Span
from gramlet.dsl.editor.index import Index, Mention
from gramlet.dsl.syntax.tokens import RESERVED
from gramlet.runtime.ir.errors import GramletError


def renamed_parts(index: Index, mention: Mention) -> dict[Span, Span]:
    """For each name to change, the part of it that does. In a family that is the common stem."""
    if index.unrolled.broken or not index.unrolled.files.complete:
        raise GramletError("mend the syntax errors and imports first")
    mentions = _family(index, mention)
    for other in mentions:
        path = other.span.source.path
        if (
            other.span.source is not index.unrolled.source
            and path
            and path.parent == library.FOLDER
        ):
            raise GramletError(f"the library's {path.name} uses this name")
    if all("<" not in other.span.text for other in mentions):
        return {other.span: other.span for other in mentions}
    stem = min((other.span.text.split("<")[0] for other in mentions), key=len)
    if not stem or not all(other.span.text.startswith(stem) for other in mentions):
        raise GramletError("this name is put together by a loop; edit the loop")
    return {m.span: m.span._replace(end=m.span.start + len(stem)) for m in mentions}


def _family(index: Index, mention: Mention) -> list[Mention]:
    """The mentions that must change together: `Colloc3`, then `Colloc<n>`, then `Colloc1`."""
    found = [mention]
    while True:
        meanings = [meaning for other in found for meaning in other.meanings]
        more = index.references(Mention(mention.kind, mention.span, False, meanings))
        if len(more) <= len(found):
            return found
        found = more


def rename(index: Index, mention: Mention, name: str) -> tuple[list[Span], str]:
    """The spans to replace, and their new text."""
    parts = renamed_parts(index, mention)
    stem = parts[mention.span].text
    name = name.removesuffix(mention.span.text[len(stem) :])
    if not regex.fullmatch(r"(?![0-9])\w+", name) or name in RESERVED:
        raise GramletError(f"`{name}` is not a name")
    changed = [other for other in index.mentions if other.span in parts]
    old = {meaning for other in changed for meaning in other.meanings if isinstance(meaning, str)}
    new = {name + meaning[len(stem) :] for meaning in old if stem != mention.span.text} or {name}
    others = [other for other in index.mentions if other.span not in parts]
    taken = {other.span.text for other in others} | {m for other in others for m in other.meanings}
    if clashes := sorted(filter(taken.__contains__, new)):
        raise GramletError(f"`{clashes[0]}` is already in use")
    return list(parts.values()), name
