"""The signs of a whole table of examples, each numbered once."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from typing import NamedTuple

from gramlet.runtime.ir.categories import features_of, parse_category, renamed
from gramlet.runtime.ir.inventory import Inventory, Sign
from gramlet.runtime.ir.terms import VARIABLE, Term
from gramlet.runtime.learners.ccg.signs.closure import PLAIN, Origin, SignForest, Voice
from gramlet.runtime.learners.ccg.signs.combinators import Step
from gramlet.runtime.learners.ccg.signs.forest import derive, instances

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
    notes: list[str]  # how each node came about, likewise; empty for a plain one
    types: list[str | None]


class Meaning(NamedTuple):
    """The place in the graph of a logical form, or of several candidates."""

    shape: Shape
    signs: list[int]  # the graph's number for each sign of the shape

    @property
    def roots(self) -> list[int]:
        """The signs that are a whole example with this meaning."""
        return [self.signs[root] for root in self.shape.forest.roots]


class SignGraph:
    """Signs and the steps between them. `add` extends it to a further meaning.

    The normal form needs several nodes for some signs. `numbers` has the plain ones, which alone
    can be lexical.
    """

    def __init__(self, inventory: Inventory) -> None:
        self.inventory = inventory
        self.labels: list[Label] = []
        self.types: list[str | None] = []  # per sign: the type by which it may get new forms
        self.steps: list[list[Step]] = []
        self.known: dict[Label, list[str]] = defaultdict(list)  # the forms of entries
        self._entries: dict[Sign, list[str]] = defaultdict(list)
        for entry in inventory.entries:
            self.known[Label(*map(str, entry.sign))].append(entry.form)
            self._entries[entry.sign].append(entry.form)
        self.numbers: dict[Label, int] = {}
        self._others: dict[tuple[Label, str], int] = {}
        self._notes: dict[int, str] = {}
        self._silent = {pattern.name for pattern in inventory.types if pattern.silent}
        self.has_silence = bool(self._silent) or not all(each.form for each in inventory.entries)
        self._meanings: dict[tuple[Term, ...], Meaning] = {}
        self._shapes: dict[Hashable, Shape] = {}
        self._named = _named_constants(inventory)
        self._limited = [
            (pattern, name)
            for pattern in inventory.types
            for name in pattern.limits | pattern.exceptions
        ]
        self._admissions: dict[str, tuple[bool, ...]] = {}

    def name(self, sign: int) -> str:
        """No other node has the same."""
        return f"{self.labels[sign]}{self._notes.get(sign, '')}"

    def is_lexical(self, sign: int) -> bool:
        """Whether an item with letters may have this sign."""
        return self.types[sign] is not None or any(self._forms(sign))

    def may_be_silent(self, sign: int) -> bool:
        return self.types[sign] in self._silent or "" in self._forms(sign)

    def _forms(self, sign: int) -> Sequence[str]:
        return () if sign in self._notes else self.known.get(self.labels[sign], ())

    def add(self, *candidates: Term) -> Meaning:
        """The roots of several candidates are those of each."""
        if candidates not in self._meanings:
            is_single = len(candidates) == 1
            found = self._single(*candidates) if is_single else self._either(candidates)
            self._meanings[candidates] = found
        return self._meanings[candidates]

    def _single(self, term: Term) -> Meaning:
        free = [name for name in dict.fromkeys(term.constants()) if self._is_free(name)]
        shape = self._shape(term, free)
        return Meaning(shape, self._number(shape, dict(enumerate(free, _FIRST_BLANK))))

    def _either(self, candidates: Sequence[Term]) -> Meaning:
        meanings = list(map(self.add, sorted(candidates, key=str)))  # their order tells nothing
        meanings.sort(key=lambda meaning: meaning.shape.number)
        key = tuple(meaning.shape.number for meaning in meanings)
        if key not in self._shapes:
            self._shapes[key] = _side_by_side(len(self._shapes), [shape for shape, _ in meanings])
        return Meaning(self._shapes[key], [sign for _, signs in meanings for sign in signs])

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
            self._shapes[key] = self._derived(meaning, blanks)
        return self._shapes[key]

    def _derived(self, meaning: Term, blanks: dict[str, str]) -> Shape:
        inventory = self.inventory
        found = [(s, each) for each in reversed(inventory.types) for s in instances(each, meaning)]
        types = {sign: pattern.name for sign, pattern in found}
        lexical = {sign: Voice(True, types[sign] in self._silent) for sign in reversed(types)}
        for sign, forms in self._entries.items():
            lexical[sign] = Voice(*map(max, Voice.of(forms), lexical.get(sign, (False, False))))
        forest = derive(meaning, lexical, inventory.start, inventory.combinators, self._entries)
        nodes = list(zip(forest.signs, forest.origins, strict=True))
        return Shape(
            len(self._shapes),
            len(meaning.constants()),
            forest,
            [_label(sign, blanks) for sign in forest.signs],
            [_note(origin, blanks) for origin in forest.origins],
            [types.get(sign) if origin == PLAIN else None for sign, origin in nodes],
        )

    def _number(self, shape: Shape, constants: dict[int, str]) -> list[int]:
        numbers, new = [], []
        for local, (category, lf) in enumerate(shape.labels):
            label = Label(category.translate(constants), lf.translate(constants))
            if note := shape.notes[local].translate(constants):
                number = self._others.setdefault((label, note), len(self.labels))
                self._notes[number] = note
            else:
                number = self.numbers.setdefault(label, len(self.labels))
            numbers.append(number)
            if number == len(self.labels):
                self.labels.append(label)
                self.types.append(shape.types[local])
                new.append(local)
        for local in new:
            steps = [step.renumbered(numbers) for step in shape.forest.steps[local]]
            if steps and steps[0].raised_to:
                raised_to = parse_category(self.labels[numbers[local]].category)
                steps = [step._replace(raised_to=raised_to) for step in steps]
            self.steps.append(steps)
        return numbers


def _label(sign: Sign, blanks: dict[str, str]) -> Label:
    return Label(str(renamed(sign.category, blanks)), str(sign.term.renamed(blanks)))


def _note(origin: Origin, blanks: dict[str, str]) -> str:
    rule, silences, last = origin
    return f" by {rule}" * bool(rule) + (
        f" after {silences} ({_label(last, blanks)})" if last else ""
    )


def _side_by_side(number: int, shapes: Sequence[Shape]) -> Shape:
    whole = Shape(number, min(s.constants for s in shapes), SignForest([], [], [], []), [], [], [])
    for shape in shapes:
        signs, origins, steps, roots = shape.forest
        numbers = range(len(whole.labels), len(whole.labels) + len(signs))
        whole.forest.signs.extend(signs)
        whole.forest.origins.extend(origins)
        whole.forest.steps.extend([step.renumbered(numbers) for step in own] for own in steps)
        whole.forest.roots.extend(numbers[root] for root in roots)
        whole.labels.extend(shape.labels)
        whole.notes.extend(shape.notes)
        whole.types.extend(shape.types)
    return whole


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
