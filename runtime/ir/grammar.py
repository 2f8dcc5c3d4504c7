"""A compiled grammar: plain weighted rules that depend on no corpus."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from typing import Literal


@dataclass(frozen=True)
class Gamma:
    shape: float = 0.01
    scale: float = 100.0


@dataclass(frozen=True)
class Beta:
    a: float = 1.0
    b: float = 1.0


@dataclass(frozen=True)
class PitmanYor:
    """An adaptor's parameters. A number is fixed; a prior means that it is learned."""

    discount: float | Beta = Beta()
    concentration: float | Gamma = Gamma()


@dataclass(frozen=True)
class Text:
    """A literal, to be cut into units as the corpus is."""

    text: str


@dataclass(frozen=True)
class Unit:
    """Exactly one unit, however long: a mark, or a terminal of py-cfg."""

    text: str


@dataclass(frozen=True)
class NamedClass:
    """A class such as `unicode.digits`, as an operand of `any`."""

    text: str


Child = str | Text | Unit  # a plain string names a symbol


@dataclass(frozen=True)
class Rule:
    parent: str
    children: tuple[Child, ...]
    weight: float = 1.0


@dataclass(frozen=True)
class UnitClass:
    """The units of `members` (every unit but the marks, if None), less those of `excluded`."""

    members: tuple[Text | Unit | NamedClass, ...] | None = None
    excluded: tuple["UnitClass", ...] = ()


@dataclass(frozen=True)
class Refusal:
    """The grammar is not for a corpus most of whose units are in these named classes."""

    classes: tuple[str, ...]
    reason: str


@dataclass(frozen=True)
class Grammar:
    """A compiled adaptor grammar.

    No symbol derives the empty string or, by unary rules, itself; no adaptor derives itself.
    """

    start: str
    rules: tuple[Rule, ...]
    classes: dict[str, UnitClass] = field(default_factory=dict)  # symbols with a rule per unit
    adaptors: dict[str, PitmanYor] = field(default_factory=dict)
    fixed: frozenset[str] = frozenset()  # symbols whose rule probabilities are not learned
    hidden: frozenset[str] = frozenset()  # symbols such as `X+`, which trees splice out
    segments: tuple[str, ...] = ()
    units: Literal["characters", "tokens"] | None = None
    marks: tuple[str, ...] = ()
    edges: tuple[str, str] | None = None
    refusals: tuple[Refusal, ...] = ()
    threshold: float | None = None  # of the vote, if the grammar states one
    # Grammars that the chains take in turn. The fields above are then those of the first.
    committee: tuple["Grammar", ...] = ()
    label: str = ""  # of a member, such as "shape=light"
    found: dict[str, tuple[str, ...]] = field(default_factory=dict)  # the `corpus` classes' units
    given: dict[str, tuple[str, ...]] = field(default_factory=dict, compare=False)  # by `--set`

    @property
    def members(self) -> tuple["Grammar", ...]:
        return self.committee or (self,)

    def with_members(self, members: Iterable["Grammar"]) -> "Grammar":
        """The grammar with each of its `members` replaced."""
        first, *others = members
        return replace(first, committee=(first, *others), label="") if self.committee else first

    def symbols(self) -> list[str]:
        """The start symbol first, and the hidden ones last."""
        found = dict.fromkeys([self.start, *(rule.parent for rule in self.rules), *self.classes])
        return sorted(found, key=lambda symbol: symbol in self.hidden and symbol != self.start)

    def literals(self) -> list[Text | Unit]:
        children = (child for rule in self.rules for child in rule.children)
        return list(dict.fromkeys(child for child in children if not isinstance(child, str)))

    def rules_text(self) -> str:
        """What `gramlet compile --emit rules` prints."""
        from gramlet.runtime.ir.listing import rules_text

        return rules_text(self)

    def _repr_html_(self) -> str:
        from gramlet.runtime.ir.listing import rules_html

        return rules_html(self)
