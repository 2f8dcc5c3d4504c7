"""What a user can say about how to read a corpus."""

from dataclasses import dataclass
from typing import Literal

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.units import UnitKind
from gramlet.runtime.schema import Schema, Texts, option

Format = Literal["plain", "wordseg", "conllu", "chat", "wordlist", "morphs"]
Units = Literal["characters", "tokens", "syllables", "morphemes", "random"]


_GROUP = "Reading the text"


@dataclass(frozen=True)
class Reading(Schema):
    """None leaves a choice to the file's name, the grammar or the format."""

    format: Format | None = option("Default: by the file's name, else plain.", _GROUP)
    units: Units | None = option(
        "What text is cut into. Syllables need wordseg's tags or a CCG inventory; morphemes and "
        "random are for CCG. Default: the grammar's, else characters.",
        _GROUP,
    )
    encoding: str | None = option(
        "The text's encoding, if it is not UTF-8 and has no byte-order mark.", _GROUP
    )
    boundary: str | None = option("The text that separates gold words, in place of spaces.", _GROUP)
    ignore: Texts = option("Text to delete before cutting. Repeatable.", _GROUP, ())
    speakers: Texts = option(
        "In CHAT, a speaker's code, such as MOT. Repeatable. Default: all but CHI.",
        _GROUP,
        (),
        flags=("--speaker",),
    )

    def __post_init__(self) -> None:
        super().__post_init__()
        if "" in self.separators:
            raise GramletError("--boundary and --ignore need some text")

    @property
    def kind(self) -> UnitKind:
        """Syllables reach the grammar as tokens."""
        return "tokens" if self.units in ("tokens", "syllables") else "characters"

    @property
    def separators(self) -> tuple[str, ...]:
        """Text that is taken out of each line before it is cut."""
        return self.ignore if self.boundary is None else (self.boundary, *self.ignore)
