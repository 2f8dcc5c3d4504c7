"""What a user can say about how to read a corpus."""

from dataclasses import dataclass
from typing import Literal, get_args

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.units import UnitKind

Format = Literal["plain", "wordseg", "conllu", "chat", "wordlist", "morphs"]
Units = Literal["characters", "tokens", "syllables"]


@dataclass(frozen=True)
class Reading:
    """None leaves a choice to the file's name, the grammar or the format."""

    format: Format | None = None
    units: Units | None = None
    encoding: str | None = None
    boundary: str | None = None
    ignore: tuple[str, ...] = ()
    speakers: tuple[str, ...] = ()

    def __post_init__(self) -> None:
        for name in ("ignore", "speakers"):  # one string is one item, not its letters
            value = getattr(self, name)
            object.__setattr__(self, name, (value,) if isinstance(value, str) else tuple(value))
        if self.format not in (None, *get_args(Format)):
            raise GramletError(f"--format is one of {', '.join(get_args(Format))}")
        if self.units not in (None, *get_args(Units)):
            raise GramletError(
                f"for an adaptor grammar, --units is one of {', '.join(get_args(Units))}"
            )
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
