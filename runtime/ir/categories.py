"""CCG categories, and their text: `N[plu]\\N`, `(S\\NP)/NP`."""

import re
from collections.abc import Mapping
from functools import lru_cache
from typing import NamedTuple

from gramlet.runtime.ir.errors import GramletError

FORWARD, BACKWARD = "/", "\\"

_TOKEN = re.compile(r"\s*(?:(?P<name>[^\s()/\\\[\]]+)(?:\[(?P<feature>[^\s\]]+)\])?|(?P<mark>\S))")


class Atom(NamedTuple):
    name: str
    feature: str | None = None

    def __str__(self) -> str:
        return self.name if self.feature is None else f"{self.name}[{self.feature}]"


class Functor(NamedTuple):
    """Takes `argument` on its right (`/`) or left (`\\`), and gives `result`."""

    result: "Category"
    slash: str
    argument: "Category"

    def __str__(self) -> str:
        result, argument = (
            f"({part})" if isinstance(part, Functor) else str(part)
            for part in (self.result, self.argument)
        )
        return f"{result}{self.slash}{argument}"


Category = Atom | Functor


def accepts(wanted: Category, given: Category) -> bool:
    """Whether `given` can stand where `wanted` is asked for. A bare atom accepts any feature."""
    if isinstance(wanted, Atom) and isinstance(given, Atom):
        return wanted.name == given.name and wanted.feature in (None, given.feature)
    if isinstance(wanted, Functor) and isinstance(given, Functor):
        return (
            wanted.slash == given.slash
            and accepts(wanted.result, given.result)
            and accepts(given.argument, wanted.argument)  # it will be handed what `wanted` takes
        )
    return False


def with_features(category: Category, names: Mapping[str, str]) -> Category:
    """The category with its features renamed."""
    if isinstance(category, Functor):
        result, slash, argument = category
        return Functor(with_features(result, names), slash, with_features(argument, names))
    if category.feature is None:
        return category
    return Atom(category.name, names.get(category.feature, category.feature))


def atoms_of(category: Category) -> list[Atom]:
    if isinstance(category, Atom):
        return [category]
    return atoms_of(category.result) + atoms_of(category.argument)


@lru_cache(maxsize=4096)  # a lexicon has many items, and few categories
def parse_category(text: str) -> Category:
    """Slashes group to the left: `S\\NP/NP` is `(S\\NP)/NP`."""
    tokens: list[Atom | str] = [
        found["mark"] or Atom(found["name"], found["feature"]) for found in _TOKEN.finditer(text)
    ][::-1]

    def operand() -> Category:
        token = tokens.pop()
        if isinstance(token, Atom):
            return token
        if token != "(":
            raise ValueError(token)
        inner = chain()
        if tokens.pop() != ")":
            raise ValueError(token)
        return inner

    def chain() -> Category:
        category = operand()
        while tokens and tokens[-1] in (FORWARD, BACKWARD):
            category = Functor(category, str(tokens.pop()), operand())
        return category

    try:
        category = chain()
        if not tokens:
            return category
    except (IndexError, ValueError, RecursionError):
        pass
    raise GramletError(f"`{text}` is not a category such as `N` or `N[plu]\\N`")
