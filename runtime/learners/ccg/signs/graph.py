"""The signs of a whole table of examples, each numbered once."""

from collections import defaultdict
from collections.abc import Hashable
from typing import NamedTuple

from gramlet.runtime.ir.categories import features_of, renamed
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.terms import VARIABLE, Term
from gramlet.runtime.learners.ccg.signs.forest import Application, SignForest, derive, instances

_FIRST_BLANK = 0xD800  # surrogates stand for constants, as no text contains them


class Label(NamedTuple):
    """A sign as text."""

    category: str
    lf: str

    def __str__(self) -> str:
        return f"{self.category} : {self.lf}"


class Shape(NamedTuple):
    """The forest of all meanings that differ only in constants which the inventory treats alike."""

    number: int
    constants: int
    forest: SignForest
    labels: list[Label]  # with blanks for the constants
    types: list[str | None]


class Meaning(NamedTuple):
    """A logical form's place in the graph."""

    shape: Shape
    signs: list[int]  # the graph's number for each sign of the shape

    @property
    def roots(self) -> list[int]:
        """The signs that are a whole example with this meaning."""
        return [self.signs[root] for root in self.shape.forest.roots]


class SignGraph:
    """Signs and the applications between them. `add` extends it to a further meaning."""

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.labels: list[Label] = []
        self.types: list[str | None] = []  # per sign: the type by which it may get new forms
        self.applications: list[list[Application]] = []
        self.known: dict[Label, list[str]] = defaultdict(list)  # the forms of entries
        for entry in inventory.entries:
            self.known[Label(*map(str, entry.sign))].append(entry.form)
        self.numbers: dict[Label, int] = {}
        self._meanings: dict[Term, Meaning] = {}
        self._shapes: dict[Hashable, Shape] = {}
        self._named = _named_constants(inventory)
        self._limited = [
            (pattern, name)
            for pattern in inventory.types
            for name in pattern.limits | pattern.exceptions
        ]
        self._admissions: dict[str, tuple[bool, ...]] = {}

    def is_lexical(self, sign: int) -> bool:
        return self.types[sign] is not None or self.labels[sign] in self.known

    def add(self, term: Term) -> Meaning:
        if (meaning := self._meanings.get(term)) is None:
            free = [name for name in dict.fromkeys(term.constants()) if self._is_free(name)]
            shape = self._shape(term, free)
            signs = self._number(shape, dict(enumerate(free, _FIRST_BLANK)))
            meaning = self._meanings[term] = Meaning(shape, signs)
        return meaning

    def _is_free(self, constant: str) -> bool:
        return constant not in self._named and not VARIABLE.fullmatch(constant)

    def _admitted(self, constant: str) -> tuple[bool, ...]:
        """For each limit of the types, whether it lets the constant in."""
        if constant not in self._admissions:
            found = tuple(pattern.allows(name, constant) for pattern, name in self._limited)
            self._admissions[constant] = found
        return self._admissions[constant]

    def _shape(self, meaning: Term, free: list[str]) -> Shape:
        """Deriving is slow and shapes are few, so each is derived once."""
        blanks = {name: chr(number) for number, name in enumerate(free, _FIRST_BLANK)}
        key = meaning.renamed(blanks), tuple(map(self._admitted, free))
        if key not in self._shapes:
            types = {
                sign: pattern.name
                for pattern in reversed(self.inventory.types)
                for sign in instances(pattern, meaning)
            }
            lexical = [*reversed(types), *(entry.sign for entry in self.inventory.entries)]
            forest = derive(meaning, lexical, self.inventory.start)
            labels = [
                Label(str(renamed(category, blanks)), str(term.renamed(blanks)))
                for category, term in forest.signs
            ]
            kinds = [types.get(sign) for sign in forest.signs]
            self._shapes[key] = Shape(
                len(self._shapes), len(meaning.constants()), forest, labels, kinds
            )
        return self._shapes[key]

    def _number(self, shape: Shape, constants: dict[int, str]) -> list[int]:
        labels = [
            Label(kind.translate(constants), lf.translate(constants)) for kind, lf in shape.labels
        ]
        numbers = [self.numbers.setdefault(label, len(self.numbers)) for label in labels]
        for local, number in enumerate(numbers):
            if number == len(self.labels):
                self.labels.append(labels[local])
                self.types.append(shape.types[local])
                self.applications.append(
                    [
                        Application(numbers[left], numbers[right], forward)
                        for left, right, forward in shape.forest.applications[local]
                    ]
                )
        return numbers


def _named_constants(inventory: Inventory) -> set[str]:
    """Those that the inventory singles out: the constants of entries, and fixed features."""
    named = features_of(
        [inventory.start, *(rule.raised for rule in inventory.combinators if rule.raised)]
    )
    for category, term in (entry.sign for entry in inventory.entries):
        named |= {*term.constants(), *features_of([category])}
    for category, term in (pattern.sign for pattern in inventory.types):
        named |= features_of([category]) - set(term.constants())
    return named
