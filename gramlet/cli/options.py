"""The options that several commands share."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Group, Parameter

from gramlet.runtime.ir.errors import GramletError

if TYPE_CHECKING:
    from gramlet.runtime.ir.grammar import Grammar
    from gramlet.runtime.ir.tree import Tree

COMMON = Group("Common", sort_key=1)
INPUT = Group("Reading the text", sort_key=2)
SAMPLER = Group("Sampler", sort_key=3)
RUNNING = Group("Running", sort_key=4)
TREES = Group("Writing trees", sort_key=2)
CCG = Group("CCG inventories", sort_key=5)

DASH = Parameter(allow_leading_hyphen=True)  # for "-", and for separators such as "-" or "--"
FLAG = Parameter(negative=())
Repeated = Annotated[tuple[str, ...], Parameter(negative=(), show_default=False)]


@Parameter(name="*", group=INPUT)
@dataclass
class TextOptions:
    """
    Parameters
    ----------
    encoding
        The text's encoding, if it is not UTF-8 and has no byte-order mark.
    boundary
        The text that separates gold words, in place of spaces.
    ignore
        Text to delete before cutting. Repeatable.
    speakers
        In CHAT, a speaker's code, such as MOT. Repeatable. Default: all but CHI.
    """

    encoding: str | None = None
    boundary: Annotated[str | None, DASH] = None
    ignore: Annotated[Repeated, DASH] = ()
    speakers: Annotated[Repeated, Parameter(name="--speaker")] = ()


@Parameter(name="*", group=INPUT)
@dataclass
class CorpusOptions(TextOptions):
    """
    Parameters
    ----------
    format
        plain, wordseg, conllu, chat, wordlist or morphs. Default: by the file's name, else plain.
    units
        characters, tokens or, with wordseg, syllables. For CCG also morphemes or random.
    """

    format: str | None = None
    units: str | None = None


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
