"""The options that several commands share."""

import math
from collections.abc import Callable, Collection
from functools import cache
from inspect import Parameter as Argument
from inspect import Signature, signature
from itertools import count
from typing import Annotated, Any, get_origin

from cyclopts import Group, Parameter

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.schema import Option, Schema, Texts, options_of

_GROUPS = count()


@cache
def group(title: str) -> Group:
    """Groups are listed in the order in which they are first asked for, but Running is last."""
    return Group(title, sort_key=math.inf if title == "Running" else next(_GROUPS))


COMMON, RUNNING = group("Common"), group("Running")

DASH = Parameter(allow_leading_hyphen=True)  # for "-", and for separators such as "-" or "--"
FLAG = Parameter(negative=())
Repeated = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)]


Params = Annotated[
    Repeated, Parameter(group=COMMON, help="NAME=VALUE or NAME=@FILE for a param. Repeatable.")
]
Quiet = Annotated[
    bool, FLAG, Parameter(alias="-q", group=RUNNING, help="Show no progress and no summary.")
]


def taking(*schemas: type[Schema], but: Collection[str] = ()) -> Callable[[Any], Any]:
    """Give a command the options of some schemas. Its `**given` gets those that the user gave."""

    def decorate(command: Any) -> Any:
        *own, _given = signature(command).parameters.values()
        declared = (each for schema in schemas for each in options_of(schema).values())
        added = [_argument(each) for each in declared if each.flags and each.name not in but]
        command.__signature__ = Signature([*own, *added])
        command.__annotations__ = {each.name: each.annotation for each in (*own, *added)}
        return command

    return decorate


def _argument(option: Option) -> Argument:
    kind = Texts if get_origin(option.kind) is dict else option.plain_kind  # as NAME=VALUE
    switch = option.flag.startswith("--no-")
    parameter = Parameter(
        name=option.flag.replace("--no-", "--") if switch else option.flags,
        help=option.help,
        group=group(option.group),
        negative=None if switch else (),
        show_default=False,
        allow_leading_hyphen=kind in (str, Texts),
    )
    annotation = Annotated[kind | None, parameter]  # type: ignore[valid-type]
    return Argument(option.name, Argument.KEYWORD_ONLY, default=None, annotation=annotation)


def check_at_least(least: int, **options: int | None) -> None:
    for name, value in options.items():
        if value is not None and value < least:
            raise GramletError(f"--{name} must be at least {least}")


def assignments(texts: tuple[str, ...]) -> dict[str, str]:
    """The values of `--set NAME=VALUE`, by name."""
    for text in texts:
        if "=" not in text:
            raise GramletError(f"--set takes NAME=VALUE, not {text!r}")
    return dict(text.split("=", 1) for text in texts)
