"""The options that several commands share."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cache
from inspect import Parameter as Argument
from inspect import Signature, signature
from typing import TYPE_CHECKING, Annotated, Any, get_origin

from cyclopts import Group, Parameter

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.schema import Option, Schema, Texts, options_of

if TYPE_CHECKING:
    from gramlet.runtime.ir.grammar import Grammar
    from gramlet.runtime.ir.tree import Tree


@cache
def group(title: str) -> Group:
    """Groups are listed in the order in which they are first asked for."""
    return Group.create_ordered(title)


COMMON, TREES, INPUT, SAMPLER, RUNNING = map(
    group, ["Common", "Writing trees", "Reading the text", "Sampler", "Running"]
)
CCG = group("CCG inventories")

DASH = Parameter(allow_leading_hyphen=True)  # for "-", and for separators such as "-" or "--"
FLAG = Parameter(negative=())
Repeated = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)]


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


@Parameter(name="*", group=RUNNING)
@dataclass
class RunningOptions:
    """
    Parameters
    ----------
    jobs
        How many chains run at once. Default: one for each core. The result is the same.
    scheduler
        Run the chains on this Dask scheduler: its address or its scheduler file.
    samples
        Write every kept segmentation to this file, with a blank line after each.
    overwrite
        Replace an existing result.
    checkpoint_every
        Seconds between checkpoints.
    quiet
        Show no progress and no summary.
    """

    jobs: Annotated[int | None, Parameter(alias="-j")] = None
    scheduler: str | None = None
    samples: str | None = None
    overwrite: Annotated[bool, FLAG, Parameter(name=["--force", "--overwrite"])] = False
    checkpoint_every: float = 5.0
    quiet: Annotated[bool, FLAG, Parameter(alias="-q")] = False

    def keywords(self) -> dict[str, Any]:
        keywords = dict(vars(self))
        keywords["progress"] = not keywords.pop("quiet")
        return keywords


@Parameter(name="*", group=TREES)
@dataclass
class TreeOptions:
    """
    Parameters
    ----------
    json
        Write JSON, an object a line, in place of brackets that NLTK reads.
    py_cfg
        Write brackets as py-cfg does.
    adapted_only
        Show only the root and the adapted symbols.
    """

    json: Annotated[bool, FLAG] = False
    py_cfg: Annotated[bool, FLAG] = False
    adapted_only: Annotated[bool, FLAG] = False

    def render(self, tree: "Tree", grammar: "Grammar") -> str:
        tree = tree.only(grammar.adaptors) if self.adapted_only else tree
        return tree.json() if self.json else tree.py_cfg() if self.py_cfg else tree.brackets()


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
