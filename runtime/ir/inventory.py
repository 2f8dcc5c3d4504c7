"""A compiled CCG type inventory: what a learner knows before it sees a word."""

from dataclasses import dataclass, field
from typing import Any, NamedTuple, Self

from gramlet.runtime.ir.categories import Category, parse_category
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.terms import Term, parse_term


class Sign(NamedTuple):
    """A category and a logical form: all there is to a word or a morph but its spelling."""

    category: Category
    term: Term

    @classmethod
    def parse(cls, category: str, term: str) -> Self:
        return cls(parse_category(category), parse_term(term))

    def __str__(self) -> str:
        return f"{self.category} : {self.term}"


@dataclass(frozen=True)
class LexicalType:
    """A pattern for signs. Each free name of its term stands for a constant of the example, there
    and in features; a name in `limits` stands only for the constants listed."""

    name: str
    sign: Sign
    limits: dict[str, tuple[str, ...]] = field(default_factory=dict)


@dataclass(frozen=True)
class Entry:
    """A lexical item that is known in advance."""

    form: str
    sign: Sign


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

    def signs(self) -> list[Sign]:
        return [pattern.sign for pattern in self.types] + [entry.sign for entry in self.entries]

    def rules_text(self) -> str:
        """The start category, types and entries, a statement a line."""
        lines = [f"start {self.start}"]
        for pattern in self.types:
            limits = (f" for {name} in [{', '.join(to)}]" for name, to in pattern.limits.items())
            lines.append(f"type {pattern.name} = {pattern.sign}{''.join(limits)}")
        lines += [f'entry "{entry.form}" = {entry.sign}' for entry in self.entries]
        return "".join(f"{line}\n" for line in lines)

    def to_data(self) -> dict[str, Any]:
        """All but the spelling grammar, as JSON values. The grammar is stored as any other is."""
        return {
            "start": str(self.start),
            "types": [
                {
                    "name": pattern.name,
                    **_sign_data(pattern.sign),
                    "limits": {name: list(to) for name, to in pattern.limits.items()},
                }
                for pattern in self.types
            ],
            "entries": [{"form": entry.form, **_sign_data(entry.sign)} for entry in self.entries],
            "syllables": self.syllables and dict(vars(self.syllables)),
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
                tuple(Entry(_text(row["form"]), _sign_from(row)) for row in data["entries"]),
                None if rule is None else SyllableRule(_text(rule["vowels"]), int(rule["onset"])),
            )
        except (AttributeError, KeyError, TypeError, ValueError, GramletError) as error:
            raise GramletError(f"the stored type inventory is damaged ({error})") from None


def _sign_data(sign: Sign) -> dict[str, str]:
    return {"category": str(sign.category), "lf": str(sign.term)}


def _sign_from(row: Any) -> Sign:
    return Sign.parse(row["category"], row["lf"])


def _type_from(row: Any) -> LexicalType:
    limits = {name: tuple(map(_text, to)) for name, to in row["limits"].items()}
    return LexicalType(_text(row["name"]), _sign_from(row), limits)


def _text(value: Any) -> str:
    if not isinstance(value, str) or not value:
        raise ValueError(f"{value!r} is not text")
    return value
