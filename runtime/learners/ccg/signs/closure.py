"""The compiler of signs: all that the rules make of some lexical signs, as a graph for the chart.

Composition and raising give one meaning many derivations. The graph keeps those in normal form:

- What forward composition gives is no functor of a forward rule, and likewise backward (Eisner
  1996): it could have been bracketed the other way.
- A raised sign is no functor of an application, which would only undo the raising, and it is not
  coordinated (Hockenmaier and Bisk 2010).

So a node is a sign together with how it came about.
"""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from heapq import merge
from typing import NamedTuple, Protocol

from gramlet.runtime.ir.categories import FORWARD, Atom, Category, Functor, atoms_of
from gramlet.runtime.ir.inventory import RAISINGS, Combinator, Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.signs.combinators import (
    APPLICATIONS,
    COMPOSITIONS,
    Raiser,
    Step,
    bare,
    match,
)

MOST_SILENCES = 3  # in a row, of those that no meaning sets a limit to

CONJUNCT = "conjunct"  # as `and john`: it takes its other half by application alone


class Origin(NamedTuple):
    """What the rules must know of a sign's derivation."""

    rule: str = ""  # >B or <B, crossed or not; >T or <T; CONJUNCT; nothing for any other
    silences: int = 0  # the silent items added since the last two spoken parts were joined
    last_silent: Sign | None = None


PLAIN = Origin()


class Voice(NamedTuple):
    """Whether a lexical sign has items with letters, and without."""

    spoken: bool = True
    silent: bool = False

    @classmethod
    def of(cls, forms: Sequence[str]) -> "Voice":
        return cls(any(forms), not all(forms))


class Semantics(Protocol):
    """Gives the terms of results, or None for those that are of no use."""

    def combined(
        self, rule: str, functor: Sign, neighbour: Sign, passed_on: int
    ) -> Term | None: ...

    def raised(self, term: Term) -> Term: ...


class SignForest(NamedTuple):
    """The nodes that take part in some derivation of a root."""

    signs: list[Sign]
    origins: list[Origin]  # a lexical node's is PLAIN
    steps: list[list[Step]]  # per node, those that give it
    roots: list[int]


class TooManySignsError(Exception):
    pass


class Closure:
    """Of equally good derivations, the one by the earlier lexical signs is listed first."""

    def __init__(
        self,
        lexical: Mapping[Sign, Voice],
        combinators: Sequence[Combinator],
        semantics: Semantics,
        most: int,
    ) -> None:
        self._voices, self._semantics = list(lexical.values()), semantics
        self._compositions = {rule.name for rule in combinators if not rule.raised}
        self._raisers = list(_raisers(combinators, [sign.category for sign in lexical]))
        # What a variable may stand for; a raised category fits. Else there may be no end to them.
        self._largest = 2 * max((len(atoms_of(sign.category)) for sign in lexical), default=0) + 1
        self._nodes = [(sign, PLAIN) for sign in lexical]
        self._numbers = {node: number for number, node in enumerate(self._nodes)}
        self._steps: dict[int, list[Step]] = defaultdict(list)
        # Nodes by their bare category, by what they take (None: a variable), and by what they give.
        self._being: dict[Category | None, list[int]] = defaultdict(list)
        self._taking: dict[Category | None, list[int]] = defaultdict(list)
        self._giving: dict[Category | None, list[int]] = defaultdict(list)
        for newest, _ in enumerate(self._nodes):  # the list grows meanwhile
            self._extend(newest)
            if len(self._nodes) > most:
                raise TooManySignsError

    def forest(self, is_root: Callable[[Sign], bool]) -> SignForest:
        spoken = self._spoken()
        order = [n for n, (sign, _) in enumerate(self._nodes) if n in spoken and is_root(sign)]
        roots, numbers = list(range(len(order))), {node: n for n, node in enumerate(order)}
        steps = []
        for node in order:  # the list grows meanwhile
            kept = [step for step in self._steps[node] if spoken.issuperset(step.spoken)]
            for part in (part for step in kept for part in step.parts):
                if part not in numbers:
                    numbers[part] = len(order)
                    order.append(part)
            steps.append([step.renumbered(numbers) for step in kept])
        nodes = [self._nodes[node] for node in order]
        return SignForest([sign for sign, _ in nodes], [how for _, how in nodes], steps, roots)

    def _spoken(self) -> set[int]:
        """The nodes that have a derivation with letters."""
        if all(voice.spoken for voice in self._voices):
            return set(range(len(self._nodes)))
        found = {node for node, voice in enumerate(self._voices) if voice.spoken}
        size = None
        while size != len(found):
            size = len(found)
            for node, steps in self._steps.items():
                if node not in found and any(found.issuperset(step.spoken) for step in steps):
                    found.add(node)
        return found

    def _extend(self, newest: int) -> None:
        """Try a node with itself and with those before it."""
        sign, origin = self._nodes[newest]
        category, shape = sign.category, bare(sign.category)
        if shape:
            self._being[shape].append(newest)
        if isinstance(shape, Functor):
            self._giving[shape.result].append(newest)
        if isinstance(category, Functor):
            for composes, index in ((False, self._being), (True, self._giving)):
                wanted = bare(category.argument)
                for other in index[wanted] if wanted else merge(*index.values()):
                    self._join(newest, other, composes)
        for composes, given in (
            (False, shape),
            (True, isinstance(shape, Functor) and shape.result),
        ):
            for functor in merge(self._taking[given], self._taking[None]) if given else ():
                self._join(functor, newest, composes)
        if isinstance(category, Functor):
            self._taking[bare(category.argument)].append(newest)
        if shape and origin.rule not in (*RAISINGS, CONJUNCT):
            self._raise(newest)

    def _raise(self, node: int) -> None:
        sign, origin = self._nodes[node]
        for raiser in self._raisers:
            for category in raiser.categories(sign.category):
                result = Sign(category, self._semantics.raised(sign.term))
                step = Step(raiser.rule, (node,), None, category)
                self._add(result, origin._replace(rule=raiser.rule), step)

    def _join(self, first: int, second: int, composes: bool) -> None:
        """`first` is the functor, on whichever side it stands."""
        (functor, _), (neighbour, _) = self._nodes[first], self._nodes[second]
        category = functor.category
        assert isinstance(category, Functor)
        if not (rule := self._rule(first, second, composes)):
            return
        if not bare(category) and len(atoms_of(neighbour.category)) > self._largest:
            return
        if not (found := match(category, neighbour.category, composes)):
            return
        if term := self._semantics.combined(rule, functor, neighbour, found.passed_on):
            is_conjunct = _takes_anything(category) and _takes_anything(category.result)
            origin = rule[:2] if composes else CONJUNCT * is_conjunct
            parts = (first, second) if category.slash == FORWARD else (second, first)
            self._add(result := Sign(found.category, term), Origin(origin), Step(rule, parts))
            for index, part in enumerate(parts):
                if part < len(self._voices) and self._voices[part].silent:
                    self._add_silent(result, origin, Step(rule, parts, index))

    def _rule(self, first: int, second: int, composes: bool) -> str | None:
        """By which the two may be joined, if the combinators and the normal form allow it."""
        if composes and not self._compositions:
            return None
        (functor, made), (neighbour, other) = self._nodes[first], self._nodes[second]
        category = functor.category
        assert isinstance(category, Functor)
        application = APPLICATIONS[category.slash]
        if made.rule == f"{application}B":
            return None
        if not composes:
            refused = other.rule in (*RAISINGS, CONJUNCT) and _takes_anything(category)
            return None if refused or made.rule in RAISINGS else application
        if _takes_anything(category) or CONJUNCT in (made.rule, other.rule):
            return None
        assert isinstance(neighbour.category, Functor)
        rule = COMPOSITIONS[category.slash, neighbour.category.slash]
        return rule if rule in self._compositions else None

    def _add_silent(self, result: Sign, rule: str, step: Step) -> None:
        """The chart sees a unary rule, and those must not form a circle. A step that adds a
        constant cannot; others are counted, and none comes twice in a row."""
        assert step.silent is not None
        source, origin = self._nodes[step.spoken[0]]
        silent, _ = self._nodes[step.parts[step.silent]]
        if len(result.term.constants()) > len(source.term.constants()):
            self._add(result, origin._replace(rule=rule), step)
        elif origin.silences < MOST_SILENCES and origin.last_silent != silent:
            self._add(result, Origin(rule, origin.silences + 1, silent), step)

    def _add(self, sign: Sign, origin: Origin, step: Step) -> None:
        number = self._numbers.setdefault((sign, origin), len(self._nodes))
        if number == len(self._nodes):
            self._nodes.append((sign, origin))
        self._steps[number].append(step)


def _takes_anything(category: Category) -> bool:
    argument = category.argument if isinstance(category, Functor) else None
    return isinstance(argument, Atom) and argument.is_variable


def _raisers(combinators: Sequence[Combinator], lexical: Iterable[Category]) -> Iterator[Raiser]:
    for name in RAISINGS:
        if raised := [rule.raised for rule in combinators if rule.raised and rule.name == name]:
            yield Raiser(name, raised, lexical)
