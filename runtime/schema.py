"""Declaring options once. The command line, `fit`, plans and run.json all read these records."""

import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, fields
from difflib import get_close_matches
from sys import float_info
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, NamedTuple, Self, Union, get_args, get_origin

import msgspec
from msgspec import Meta

from gramlet.runtime.ir.errors import GramletError

Count = Annotated[int, Meta(ge=1, description="a whole number of at least 1")]
Natural = Annotated[int, Meta(ge=0, description="a whole number of at least 0")]
Positive = Annotated[float, Meta(gt=0, le=float_info.max, description="a number above 0")]
Share = Annotated[float, Meta(ge=0, lt=1, description="at least 0 and under 1")]
Texts = tuple[str, ...]  # an option that may be repeated

_WANTED = {bool: "true or false", int: "a whole number", float: "a number", str: "text"}


class Option(NamedTuple):
    """One field of a `Schema`."""

    name: str
    kind: Any  # its type, without None
    help: str
    group: str  # its heading in --help and in the reference
    flags: tuple[str, ...]  # on the command line; none if only Python has it
    file: bool  # it names a text to read, which Python may also give as lines

    @property
    def flag(self) -> str:
        return self.flags[0] if self.flags else self.name

    @property
    def plain_kind(self) -> Any:
        """Its type without its bounds."""
        if self.file:
            return str
        return get_args(self.kind)[0] if get_origin(self.kind) is Annotated else self.kind

    def checked(self, value: Any) -> Any:
        if value is None or self.kind is Any:
            return value
        try:
            return msgspec.convert(_plain(value, self.kind), self.kind)
        except msgspec.ValidationError:
            raise GramletError(f"{self.flag} must be {self.wanted}, not {value!r}") from None

    @property
    def wanted(self) -> str:
        if get_origin(self.kind) is Annotated:
            return str(get_args(self.kind)[1].description)
        if get_origin(self.kind) is Literal:
            return f"one of {', '.join(get_args(self.kind))}"
        return _WANTED.get(self.kind, "a list of texts" if self.kind == Texts else "a mapping")


def option(
    help: str,
    group: str,
    default: Any = None,
    *,
    flags: tuple[str, ...] | None = None,
    file: bool = False,
) -> Any:
    """A field of a `Schema`. Its flag is its name, unless `flags` says otherwise."""
    metadata = {"help": help, "group": group, "flags": flags, "file": file}
    return field(default=default, metadata=metadata)


@dataclass(frozen=True)
class Schema:
    """A record of options, each checked against its type. None means that it was not given."""

    def __post_init__(self) -> None:
        for name, declared in options_of(type(self)).items():
            object.__setattr__(self, name, declared.checked(getattr(self, name)))

    @classmethod
    def of(cls, values: Mapping[str, Any]) -> Self:
        """Refuses a name that is no option."""
        known = options_of(cls)
        for name in values:
            if name not in known:
                close = get_close_matches(name, known, 1)
                hint = f"; did you mean `{close[0]}`?" if close else ""
                raise GramletError(f"there is no option `{name}` here{hint}")
        return cls(**{name: value for name, value in values.items() if value is not None})

    @classmethod
    def among(cls, values: Mapping[str, Any]) -> Self:
        """Passes over the names that are not its own."""
        return cls.of({name: values[name] for name in options_of(cls) if name in values})

    def allow_only(self, names: Collection[str], user: str) -> None:
        """Refuse any other option that was given, so that none is silently ignored."""
        for name in self.given():
            if name not in names:
                raise GramletError(f"{options_of(type(self))[name].flag} does not apply to {user}")

    def given(self) -> dict[str, Any]:
        """The options that differ from their defaults."""
        return {
            each.name: value
            for each in fields(self)
            if (value := getattr(self, each.name)) is not None
            and (each.default is None or value != each.default)
        }


def options_of(schema: Any) -> dict[str, Option]:
    found = {}
    for each in fields(schema):
        stated = dict(each.metadata)
        if stated["flags"] is None:
            stated["flags"] = (f"--{each.name.replace('_', '-')}",)
        found[each.name] = Option(each.name, _without_none(each.type), **stated)
    return found


def _without_none(kind: Any) -> Any:
    if get_origin(kind) not in (Union, UnionType):
        return kind
    return next(member for member in get_args(kind) if member is not NoneType)


def _plain(value: Any, kind: Any) -> Any:
    """Paths and NumPy's numbers as Python's own. One string is one item, not its letters."""
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, str | os.PathLike):
        return (os.fspath(value),) if kind == Texts else os.fspath(value)
    return value.tolist() if hasattr(value, "tolist") else value
