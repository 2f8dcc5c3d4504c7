"""A compiled CCG type inventory: what a learner knows before it sees a word."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self

import msgspec

from gramlet.runtime.ir.categories import Category, atoms_of, parse_category
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.form_models import FormModel
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.terms import Term, parse_term
from gramlet.runtime.ir.units import UnitKind

COMPOSITIONS, RAISINGS = (">B", "<B", ">Bx", "<Bx"), (">T", "<T")

Input = Literal["table", "interlinear"]
Limits = dict[str, tuple[str, ...]]  # per free name, constants; `*` in one stands for any text


class Sign(NamedTuple):
    """A category and a logical form: all there is to a word or a morph but its spelling."""

    category: Category
    term: Term

    @classmethod
    def parse(cls, category: str, term: str) -> Self:
        return cls(parse_category(category), parse_term(term))

    def __str__(self) -> str:
        return f"{self.category} : {self.term}"


class Combinator(NamedTuple):
    """A rule besides application."""

    name: str
    raised: Category | None = None  # for `RAISINGS`

    def __str__(self) -> str:
        return f"{self.name} {self.raised}" if self.raised else self.name

    @classmethod
    def parse(cls, text: str) -> Self:
        name, _, raised = text.partition(" ")
        if name not in (RAISINGS if raised else COMPOSITIONS):
            raise GramletError(f"`{text}` is no combinator")
        return cls(name, parse_category(raised) if raised else None)


@dataclass(frozen=True)
class LexicalType:
    """A pattern for signs. Each free name of its term stands for a constant of the example, there
    and in features."""

    name: str
    sign: Sign
    forms: FormModel
    limits: Limits = field(default_factory=dict)
    exceptions: Limits = field(default_factory=dict)
    silent: bool = False  # its signs may have no letters

    def allows(self, name: str, constant: str) -> bool:
        """Whether a free name may stand for this constant."""
        if name in self.limits and not _matcher(self.limits[name]).fullmatch(constant):
            return False
        return not _matcher(self.exceptions.get(name, ())).fullmatch(constant)

    def __str__(self) -> str:
        lists = (
            f" for {name} {word} [{', '.join(constants)}]"
            for word, limits in (("in", self.limits), ("except", self.exceptions))
            for name, constants in limits.items()
        )
        return f"type {self.name} = {self.sign}{''.join(lists)}"


@lru_cache(maxsize=256)
def _matcher(constants: tuple[str, ...]) -> re.Pattern:
    patterns = (".*".join(map(re.escape, re.split(r"\*+", each))) for each in constants)
    return re.compile("|".join(patterns))


@dataclass(frozen=True)
class Entry:
    """A lexical item that is known in advance. Its form may be empty, or have spaces inside."""

    form: str
    sign: Sign
    bound: bool = False  # no space parts it from its argument

    def __str__(self) -> str:
        return f'{"affix" if self.bound else "entry"} "{self.form}" = {self.sign}'


@dataclass(frozen=True)
class SyllableRule:
    """A syllable has one vowel, and as its onset up to `onset` of the consonants before it."""

    vowels: str
    onset: int = 1


@dataclass(frozen=True)
class Inventory:
    """Every sign is type-transparent: the compiler has checked its term against its category."""

    start: Category
    types: tuple[LexicalType, ...]
    spelling: Grammar  # its start symbol spells a new lexical item
    entries: tuple[Entry, ...] = ()
    syllables: SyllableRule | None = None
    combinators: tuple[Combinator, ...] = ()
    units: UnitKind = "characters"  # with tokens, an item is a run of whole words
    meanings: int = 2  # a constant's probability depends on so many constants above it
    neighbours: float = 1.0  # the weight of the words around a word, in choosing its reading
    reads: Input = "table"

    def signs(self) -> list[Sign]:
        return [pattern.sign for pattern in self.types] + [entry.sign for entry in self.entries]

    @property
    def is_of_sentences(self) -> bool:
        """Whether its entries are words, with spaces between them, rather than morphs."""
        has_affixes = any(entry.bound for entry in self.entries)
        return has_affixes or self.units == "tokens" or atoms_of(self.start)[0].name.upper() == "S"

    def rules_text(self) -> str:
        """The start category, combinators, types and entries, a statement a line."""
        combinators = ", ".join(map(str, self.combinators))
        silent = ", ".join(pattern.name for pattern in self.types if pattern.silent)
        lines = [
            f"start {self.start}",
            combinators and f"combinators {combinators}",
            *self.types,
            silent and f"silent {silent}",
            *self.entries,
        ]
        return "".join(f"{line}\n" for line in lines if line)

    def to_data(self) -> dict[str, Any]:
        """All but the spelling grammar, as JSON values. The grammar is stored as any other is."""
        return {
            "start": str(self.start),
            "types": [
                {
                    "name": pattern.name,
                    **_sign_data(pattern.sign),
                    "limits": {name: list(to) for name, to in pattern.limits.items()},
                    **_stated(pattern),
                }
                for pattern in self.types
            ],
            "entries": [
                {"form": entry.form, **_sign_data(entry.sign), **_stated(entry)}
                for entry in self.entries
            ],
            "syllables": self.syllables and dict(vars(self.syllables)),
            **_stated(self),
        }

    @classmethod
    def from_data(cls, data: Any, spelling: Grammar) -> Self:
        """The inverse of `to_data`. Anything else is refused."""
        try:
            rule = data["syllables"]
            return cls(
                parse_category(data["start"]),
                tuple(map(_type_from, data["types"])),
                spelling,
                tuple(
                    Entry(msgspec.convert(row["form"], str), _sign_from(row), **_read(row))
                    for row in data["entries"]
                ),
                None if rule is None else SyllableRule(_text(rule["vowels"]), int(rule["onset"])),
                tuple(map(Combinator.parse, data.get("combinators", ()))),
                **_read(data),
            )
        except (AttributeError, KeyError, TypeError, ValueError, GramletError) as error:
            raise GramletError(f"the stored type inventory is damaged ({error})") from None

    @property
    def fits_first_version(self) -> bool:
        """Whether a reader of version 1 of the stored form would understand it."""
        return not any(self._later_features())

    def _later_features(self) -> Iterator[object]:
        yield from (_stated(self), *map(_stated, self.types), *map(_stated, self.entries))
        yield from (entry.form.split() != [entry.form] for entry in self.entries)
        yield from ("*" in "".join(to) for each in self.types for to in each.limits.values())
        for category in (self.start, *(sign.category for sign in self.signs())):
            yield re.search(r",|(^|[(\[/\\])\?.", str(category))
        for _, term in self.signs():
            yield term.drops_arguments() or any(part.lambdas for part in list(term.parts())[1:])


# The fields that are stored only if they differ from their default: each with its type and that.
_OPTIONAL: dict[str, tuple[Any, Any]] = {
    "exceptions": (Limits, {}),
    "silent": (bool, False),
    "bound": (bool, False),
    "units": (UnitKind, Inventory.units),
    "reads": (Input, Inventory.reads),
    "meanings": (int, Inventory.meanings),
    "neighbours": (float, Inventory.neighbours),
}


def _stated(part: Inventory | LexicalType | Entry) -> dict[str, Any]:
    values = vars(part)
    stated = {n: values[n] for n, (_, usual) in _OPTIONAL.items() if values.get(n, usual) != usual}
    if isinstance(part, LexicalType) and part.forms != FormModel.usual(part.sign.category):
        stated["forms"] = part.forms
    if isinstance(part, Inventory) and part.combinators:
        stated["combinators"] = list(map(str, part.combinators))
    return msgspec.to_builtins(stated)


def _read(row: Any) -> dict[str, Any]:
    return {n: msgspec.convert(row[n], kind) for n, (kind, _) in _OPTIONAL.items() if n in row}


def _sign_data(sign: Sign) -> dict[str, str]:
    return {"category": str(sign.category), "lf": str(sign.term)}


def _sign_from(row: Any) -> Sign:
    return Sign.parse(row["category"], row["lf"])


def _type_from(row: Any) -> LexicalType:
    sign = _sign_from(row)
    forms = msgspec.convert(row.get("forms"), FormModel | None) or FormModel.usual(sign.category)
    limits = {name: tuple(map(_text, to)) for name, to in row["limits"].items()}
    return LexicalType(_text(row["name"]), sign, forms, limits, **_read(row))


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError(f"{value!r} is not text")
    return value
