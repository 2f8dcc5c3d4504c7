"""A table of words and logical forms from a Universal Dependencies treebank."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from gramlet.runtime.data.cleaning import has_dotless_i, lowered
from gramlet.runtime.files.text import Location, name_of, read_lines
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.terms import CONSTANT

FEATURES = ("Number", "Person[psor]+Number[psor]", "Case")
UNMARKED = ("Number=Sing", "Case=Nom")

_NOT_SPELLED_OUT = {"Abbr", "Foreign", "Typo"}  # such a word need not show its features
_COLUMNS = ("id", "form", "lemma", "upos", "xpos", "feats")


class _Token(NamedTuple):
    form: str
    lemma: str
    features: dict[str, str]


class Nouns(NamedTuple):
    rows: list[tuple[str, str]]  # word and logical form
    skipped: int  # abbreviations, foreign words, typos, and words without letters or a lemma
    unused: Counter[str]  # how many rows have each feature that was not asked for


def nouns_of(
    location: Location,
    features: Sequence[str] | None = None,
    drop: Sequence[str] = UNMARKED,
    tags: Sequence[str] = ("NOUN",),
    encoding: str | None = None,
) -> Nouns:
    """`features` go from the stem outwards, and `A+B` fuses two into one constant. The values in
    `drop`, such as `Case=Nom`, give no constant."""
    tokens = list(_tokens(location, {tag.upper() for tag in tags}, encoding))
    kept = [token for token in tokens if _is_usable(token)]
    if not kept:
        raise GramletError(
            f"{name_of(location)} has no word tagged {' or '.join(tags)} with a lemma"
        )
    counts = Counter(name for token in kept for name in token.features)
    slots = [slot.split("+") for slot in (FEATURES if features is None else features)]
    chosen = [name for slot in slots for name in slot]
    _check(name_of(location), [] if features is None else chosen, drop, counts)
    names = _value_names(kept, chosen, set(drop))
    is_dotless = has_dotless_i([token.lemma for token in kept])
    rows = []
    for form, lemma, values in kept:
        lf = _constant(lowered(lemma, is_dotless))
        for slot in slots:
            if parts := [
                names[pair] for name in slot if (pair := (name, values.get(name))) in names
            ]:
                lf = f"{_fused(parts)}({lf})"
        rows.append((lowered(form, is_dotless), lf))
    unused = Counter({name: count for name, count in counts.items() if name not in chosen})
    return Nouns(rows, len(tokens) - len(kept), unused)


def _tokens(location: Location, tags: set[str], encoding: str | None) -> Iterator[_Token]:
    from conllu.exceptions import ParseException
    from conllu.parser import parse_line

    for number, line in enumerate(read_lines(location, encoding), 1):
        if not line.strip() or line.startswith("#"):
            continue
        try:
            token = parse_line(line, _COLUMNS)
            if len(token) < len(_COLUMNS):
                raise ParseException("a token needs ten columns")
        except ParseException as error:
            raise GramletError(
                f"{name_of(location)}:{number}: this is not CoNLL-U: {error}"
            ) from None
        if isinstance(token["id"], int) and token["upos"] in tags:
            values = {name: value for name, value in (token["feats"] or {}).items() if value}
            yield _Token(token["form"], token["lemma"], values)


def _is_usable(token: _Token) -> bool:
    has_letters = any(map(str.isalpha, token.form))
    return (
        has_letters and token.lemma not in ("_", "") and _NOT_SPELLED_OUT.isdisjoint(token.features)
    )


def _check(name: str, chosen: list[str], drop: Sequence[str], counts: Counter[str]) -> None:
    if malformed := [value for value in drop if "=" not in value]:
        raise GramletError(f"--drop takes FEATURE=VALUE, such as Case=Nom, not {malformed[0]}")
    dropped = [value.split("=")[0] for value in drop if value not in UNMARKED]
    if absent := [feature for feature in (*chosen, *dropped) if feature not in counts]:
        raise GramletError(
            f"{name}: none of these words has the feature {absent[0]}; "
            f"they have {', '.join(sorted(counts)) or 'none'}"
        )


def _value_names(
    tokens: list[_Token], chosen: list[str], drop: set[str]
) -> dict[tuple[str, str | None], str]:
    """`dat` for Case=Dat and `psor_3` for Person[psor]=3; `mood_ind` if Definite has Ind too."""
    pairs = {pair for token in tokens for pair in token.features.items() if pair[0] in chosen}
    meanings = defaultdict(list)
    for feature, value in sorted(pair for pair in pairs if "=".join(pair) not in drop):
        layer = re.findall(r"\[(.+)\]", feature)
        is_telling = layer or (value[0].isalpha() and value not in ("Yes", "No"))
        meanings["_".join([*(layer if is_telling else [feature]), value])].append((feature, value))
    return {
        pair: _constant(name if len(group) == 1 else "_".join(pair)).lower()
        for name, group in meanings.items()
        for pair in group
    }


def _fused(names: list[str]) -> str:
    """`psor_3` and `psor_sing` make `psor_3_sing`."""
    layer = f"{names[0].partition('_')[0]}_"
    return "_".join([names[0], *(name.removeprefix(layer) for name in names[1:])])


def _constant(text: str) -> str:
    return "_".join(CONSTANT.findall(text)) or "_"
