"""CCG categories, and their text: `N[plu]\\N`, `(S\\NP[sg,nom])/NP`, `NP[?n]/N[?n]`, `?X/?X`."""

import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import NamedTuple

from gramlet.runtime.ir.errors import GramletError

FORWARD, BACKWARD = "/", "\\"
ANY = "_"  # keeps the place of a feature that is left open

_TOKEN = re.compile(r"\s*(?:(?P<name>[^\s()/\\\[\]]+)(?:\[(?P<features>[^\]]+)\])?|(?P<mark>\S))")


def is_variable(name: str) -> bool:
    return name[0] == "?" and len(name) > 1


class Atom(NamedTuple):
    """An atomic category, or a variable that stands for any category."""

    name: str
    features: tuple[str, ...] = ()

    @property
    def is_variable(self) -> bool:
        return is_variable(self.name)

    def __str__(self) -> str:
        return f"{self.name}[{','.join(self.features)}]" if self.features else self.name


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


class Bindings:
    """The values that variables take while categories are matched."""

    def __init__(self) -> None:
        self.categories: dict[str, Category] = {}
        self._features: dict[str, str] = {}

    def accepts(self, wanted: Category, given: Category) -> bool:
        """Whether `given` can stand where `wanted` is asked for. They must share no variable."""
        wanted, given = self._category(wanted), self._category(given)
        for one, other in ((wanted, given), (given, wanted)):
            if isinstance(one, Atom) and one.is_variable:
                return one == other or self._bind(one, other)
        if isinstance(wanted, Atom) and isinstance(given, Atom):
            return wanted.name == given.name and self._agree(wanted.features, given.features)
        if isinstance(wanted, Functor) and isinstance(given, Functor):
            return (
                wanted.slash == given.slash
                and self.accepts(wanted.result, given.result)
                and self.accepts(given.argument, wanted.argument)  # it gets what `wanted` takes
            )
        return False

    def filled(self, category: Category) -> Category:
        """With the values in the place of their variables."""
        category = self._category(category)
        if isinstance(category, Functor):
            result, slash, argument = category
            return Functor(self.filled(result), slash, self.filled(argument))
        features = list(map(self._feature, category.features))
        while features[-1:] == [ANY]:
            features.pop()
        return Atom(category.name, tuple(features))

    def _bind(self, variable: Atom, value: Category) -> bool:
        if variable in atoms_of(self.filled(value)):
            return False
        self.categories[variable.name] = value
        return True

    def _agree(self, wanted: tuple[str, ...], given: tuple[str, ...]) -> bool:
        """A wanted value may stand anywhere among the given ones. Variables go by position."""
        for place, feature in enumerate(wanted):
            feature = self._feature(feature)
            if feature == ANY or feature in map(self._feature, given):
                continue
            beside = self._feature(given[place]) if place < len(given) else ANY
            if is_variable(feature):
                self._features[feature] = beside
            elif is_variable(beside):
                self._features[beside] = feature
            else:
                return False
        return True

    def _category(self, category: Category) -> Category:
        while isinstance(category, Atom) and category.name in self.categories:
            category = self.categories[category.name]
        return category

    def _feature(self, feature: str) -> str:
        while feature in self._features:
            feature = self._features[feature]
        return feature


def accepts(wanted: Category, given: Category) -> bool:
    """Whether `given` can stand where `wanted` is asked for. A bare atom accepts any features."""
    return Bindings().accepts(wanted, set_apart(given))


def set_apart(category: Category) -> Category:
    """With variables that no category of a lexicon has."""
    return renamed(category, {name: f"{name} " for name in variables_of(category)})


def variables_of(category: Category) -> list[str]:
    """For categories and for features, in order of occurrence."""
    names = (name for atom in atoms_of(category) for name in (atom.name, *atom.features))
    return list(dict.fromkeys(filter(is_variable, names)))


def renamed(category: Category, names: Mapping[str, str]) -> Category:
    """The category with other features and variables."""
    if not names:
        return category
    if isinstance(category, Functor):
        result, slash, argument = category
        return Functor(renamed(result, names), slash, renamed(argument, names))
    name = names.get(category.name, category.name) if category.is_variable else category.name
    return Atom(name, tuple(names.get(feature, feature) for feature in category.features))


def features_of(categories: Iterable[Category]) -> set[str]:
    return {name for each in categories for atom in atoms_of(each) for name in atom.features}


def spine_of(category: Category) -> list[Category]:
    """The category, and what is left of it after each argument."""
    return [category, *spine_of(category.result)] if isinstance(category, Functor) else [category]


def atoms_of(category: Category) -> list[Atom]:
    if isinstance(category, Atom):
        return [category]
    return atoms_of(category.result) + atoms_of(category.argument)


@lru_cache(maxsize=4096)  # a lexicon has many items, and few categories
def parse_category(text: str) -> Category:
    """Slashes group to the left: `S\\NP/NP` is `(S\\NP)/NP`."""
    tokens: list[Atom | str] = [
        found["mark"] or Atom(found["name"], tuple(re.findall(r"[^\s,]+", found["features"] or "")))
        for found in _TOKEN.finditer(text)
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
