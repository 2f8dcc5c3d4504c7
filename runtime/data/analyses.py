"""The cell of a table that cuts a word into morphs, in any of the field's notations."""

import re
import unicodedata

_LABEL = re.compile(r"(?<=[^\\]):.*")  # Morpho Challenge writes a colon of the word as `\:`
_TAG = re.compile(r"[:/][A-Z]{2,}\b")  # as in `walk/STM ed/SUF` and `walk:ROOT/ed:SUFF`


def analyses_of(word: str, cell: str, *, tokens: bool = False) -> list[list[str]]:
    """Those of a cell's analyses that spell `word`, spaces aside. Commas part alternatives.

    A morph may be `@@morph` or `surface:label`, and `~` is a null morph. If the word is of
    `tokens`, an analysis that repeats its spaces is cut by its signs alone.
    """
    letters = "".join(word.split())
    if cell.replace(" ", "") == letters and not tokens:
        return [cell.split()]
    pieces, size = cell.split(","), letters.count(",") + 1  # each has the word's own commas
    alternatives = [",".join(pieces[n : n + size]) for n in range(0, len(pieces), size)]
    if tokens:
        alternatives = [_without_token_spaces(word, each) for each in alternatives]
    return [morphs for each in alternatives if (morphs := _morphs(letters, each))]


def morphs_of(word: str, analysis: str) -> list[str] | None:
    """Spaces cut, and so does any sign that the word does not have there, such as - + / | or ·.

    None if the rest does not spell the word, in any case.
    """
    cuts, position = [0], 0
    for letter in analysis:
        if letter.lower() == word[position : position + 1].lower():
            position += 1
        elif not _is_sign(letter):
            return None
        elif position > cuts[-1]:
            cuts.append(position)
    if position < len(word):
        return None
    return [word[a:b] for a, b in zip(cuts, [*cuts[1:], position], strict=True) if a < b]


def _morphs(word: str, analysis: str) -> list[str] | None:
    written = [morph.removeprefix("@@") for morph in analysis.split()]
    if "".join(written) == word:
        return [morph for morph in written if morph]
    if ":" in analysis:
        surfaces = " ".join(_LABEL.sub("", morph).replace("\\:", ":") for morph in written)
        if found := morphs_of(word, surfaces):
            return found
    return morphs_of(word, " ".join(written)) or morphs_of(word, _TAG.sub("", analysis))


def _without_token_spaces(word: str, analysis: str) -> str:
    tokens = word.split()
    kept = [each for each in analysis.split() if each in tokens or not all(map(_is_sign, each))]
    return "".join(analysis.split()) if kept == tokens else analysis


def _is_sign(letter: str) -> bool:
    return letter.isspace() or unicodedata.category(letter)[0] in "PS"
