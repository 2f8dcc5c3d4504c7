"""What a user can say about how to read a corpus, and how to score it."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.schema import Count, Natural, Schema, Texts, option

Format = Literal["plain", "wordseg", "conllu", "chat", "wordlist", "morphs", "morfessor"]
Units = Literal["characters", "tokens", "syllables", "morphemes", "random"]

# The options that decide how a text is spelled, which its gold and a model's new text must share.
SPELLING = ("boundary", "ignore", "lowercase", "drop_punctuation", "dotless", "column")

_GROUP = "Reading the text"
_ROLES = {"word": "word", "text": "word", "lf": "lf"} | dict.fromkeys(
    ("morphemes", "morphs", "gold"), "morphemes"
)


@dataclass(frozen=True)
class Reading(Schema):
    """None leaves a choice to the file, the grammar or the format."""

    format: Format | None = option("Default: by the file's name and its first lines.", _GROUP)
    units: Units | None = option(
        "What text is cut into; morphemes and random are for CCG. "
        "Default: the grammar's, else characters.",
        _GROUP,
    )
    encoding: str | None = option(
        "The text's encoding, if it is not UTF-8 and has no byte-order mark.", _GROUP
    )
    boundary: str | None = option("The text that separates gold words, in place of spaces.", _GROUP)
    ignore: Texts = option("Text or an accent to delete before cutting. Repeatable.", _GROUP, ())
    speakers: Texts = option(
        "In CHAT, a speaker's code or role, such as MOT or Mother. Repeatable. "
        "Default: all but the target child.",
        _GROUP,
        (),
        flags=("--speaker",),
    )
    tier: str | None = option("In CHAT, read this tier, such as pho, for the main one.", _GROUP)
    column: Texts = option(
        "In a table, the column of the text, by name or by number from 1. "
        "gold=COLUMN and lf=COLUMN name others. Repeatable.",
        _GROUP,
        (),
    )
    markers: Texts = option(
        "In interlinear text, TIER=MARKER for text, morphs, gloss or translation. Repeatable. "
        "Default: tx, mb, ge and ft, or t, m, g and l.",
        _GROUP,
        (),
        flags=("--marker",),
    )
    lowercase: bool = option("Turn capitals into small letters.", _GROUP, False)
    drop_punctuation: bool = option(
        "Delete punctuation, but for apostrophes and hyphens inside words.", _GROUP, False
    )
    word_types: bool = option("Read running text as the list of its distinct words.", _GROUP, False)
    vowels: Texts = option(
        "For --units syllables, the vowels. Default: found from the corpus.", _GROUP, ()
    )
    # Found from the training text, and kept so that new text is read alike.
    onsets: Texts = option(
        "For syllables, the consonants that may begin one, with spaces between them. "
        "Default: those that begin utterances.",
        _GROUP,
        (),
        flags=(),
    )
    phones: UnitKind | None = option(
        "What syllables are made of. Default: by the text.", _GROUP, flags=()
    )
    dotless: bool | None = option(
        "Whether the small letter of I is ı. Default: if the text has that letter.",
        _GROUP,
        flags=(),
    )

    def __post_init__(self) -> None:
        object.__setattr__(self, "column", column_texts(self.column))
        if isinstance(self.markers, Mapping):
            object.__setattr__(self, "markers", column_texts(self.markers))
        super().__post_init__()
        if "" in self.separators:
            raise GramletError("--boundary and --ignore need some text")

    @property
    def kind(self) -> UnitKind:
        """Syllables reach the grammar as tokens."""
        return "tokens" if self.units in ("tokens", "syllables") else "characters"

    @property
    def written(self) -> UnitKind:
        """The units as they stand in the text, before any are joined into syllables."""
        return self.phones or self.kind

    @property
    def has_tagged_syllables(self) -> bool:
        """Whether the syllables are the text's own, and not found by their onsets."""
        return self.units == "syllables" and self.phones is None

    @property
    def separators(self) -> tuple[str, ...]:
        """Text that is taken out of each line before it is cut."""
        return self.ignore if self.boundary is None else (self.boundary, *self.ignore)


@dataclass(frozen=True)
class Resampling(Schema):
    intervals: bool = option("Add 95% bootstrap intervals, over lines.", "Scores", False)
    resamples: Count = option("For intervals and the paired test. Default: 2000.", "Scores", 2000)
    seed: Natural = option("For the resamples. Default: 0.", "Scores", 0)


def column_texts(column: Any) -> tuple[str, ...]:
    """`--column` as on the command line, from a name, a number, several, or a mapping by role."""
    if isinstance(column, Mapping):
        return tuple(f"{role}={name}" for role, name in column.items())
    if isinstance(column, Iterable) and not isinstance(column, str):
        return tuple(map(str, column))
    return () if column is None else (str(column),)


def columns_by_role(column: Any) -> dict[str, str]:
    """The name or number that `--column` gives to each of word, morphemes and lf."""
    found: dict[str, str] = {}
    for text in column_texts(column):
        start, equals, name = text.partition("=")
        role, name = (_ROLES[start], name) if equals and start in _ROLES else ("word", text)
        if found.setdefault(role, name) != name:
            raise GramletError(
                f"--column names both {found[role]} and {name} for one purpose; "
                "write gold=COLUMN or lf=COLUMN for the others"
            )
    return found
