"""Plain rules while they are collected and checked, each with its place in the source."""

from collections.abc import Iterable
from dataclasses import dataclass, field

from gramlet.dsl.diagnostics import Source, Span
from gramlet.runtime.ir.grammar import Child, Grammar, PitmanYor, Rule, UnitClass
from gramlet.runtime.ir.graphs import components

Children = tuple[Child, ...]


@dataclass
class Draft:
    rules: dict[str, dict[Children, float]] = field(default_factory=dict)  # weights by parent
    places: dict[tuple[str, Children], Span] = field(default_factory=dict)
    defined: dict[str, Span] = field(default_factory=dict)
    classes: dict[str, UnitClass] = field(default_factory=dict)
    adaptors: dict[str, PitmanYor] = field(default_factory=dict)
    fixed: set[str] = field(default_factory=set)
    hidden: set[str] = field(default_factory=set)

    def define(self, symbol: str, span: Span) -> None:
        if symbol not in self.defined:
            self.defined[symbol] = span
            self.rules[symbol] = {}

    def add(self, parent: str, children: Children, weight: float, span: Span) -> None:
        rules = self.rules[parent]
        rules[children] = rules.get(children, 0.0) + weight
        self.places.setdefault((parent, children), span)

    def below(self, symbol: str) -> list[str]:
        """The symbols in its rules."""
        rules = self.rules.get(symbol, ())
        return [child for children in rules for child in children if isinstance(child, str)]

    def reachable(self, roots: Iterable[str]) -> set[str]:
        return {symbol for group in components(roots, self.below) for symbol in group}

    def defined_in(self, source: Source) -> list[str]:
        return [symbol for symbol, span in self.defined.items() if span.source is source]

    def grammar(self, start: str, segments: Iterable[str] = ()) -> Grammar:
        """The part that `start` reaches."""
        kept = self.reachable([start])
        parents = sorted(self.rules, key=lambda symbol: (symbol != start, symbol in self.hidden))
        return Grammar(
            start,
            tuple(
                Rule(parent, children, weight)
                for parent in parents
                if parent in kept
                for children, weight in self.rules[parent].items()
            ),
            {symbol: units for symbol, units in self.classes.items() if symbol in kept},
            {symbol: values for symbol, values in self.adaptors.items() if symbol in kept},
            frozenset(self.fixed & kept),
            frozenset(self.hidden & kept),
            tuple(symbol for symbol in segments if symbol in kept),
        )
