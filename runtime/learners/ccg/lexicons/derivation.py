"""Derivations, drawn as CCG papers draw them: a rule under the pieces that it joins."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from itertools import groupby
from math import prod
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from gramlet.runtime.ir.categories import FORWARD, Functor
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item
from gramlet.runtime.learners.ccg.signs.forest import Application

_GAP = 2  # columns between neighbours


class _Step(NamedTuple):
    """One rule of the drawing: its row, the items that it spans, and the text on and under it."""

    row: int
    first: int
    end: int
    mark: str
    text: str


@dataclass(frozen=True, repr=False)
class Derivation:
    """A lexical item, or the application of one derivation to its neighbour."""

    weight: float  # the product of its items' weights
    item: Item | None = None
    parts: tuple["Derivation", ...] = ()
    forward: bool = False

    @cached_property
    def sign(self) -> Sign:
        if self.item:
            return self.item.sign
        functor, argument = (part.sign for part in self.parts[:: 1 if self.forward else -1])
        assert isinstance(functor.category, Functor)
        assert (functor.category.slash == FORWARD) == self.forward
        return Sign(functor.category.result, functor.term.applied_to(argument.term))

    @property
    def category(self) -> str:
        return str(self.sign.category)

    @property
    def lf(self) -> str:
        return str(self.sign.term)

    @property
    def items(self) -> list[Item]:
        return [self.item] if self.item else [item for part in self.parts for item in part.items]

    @property
    def morphs(self) -> list[str]:
        return [item.form for item in self.items]

    @property
    def form(self) -> str:
        return "".join(self.morphs)

    def to_data(self) -> dict[str, Any]:
        """As JSON values."""
        data = {"form": self.form, "category": self.category, "lf": self.lf, "weight": self.weight}
        if self.item:
            return data
        rule = "forward" if self.forward else "backward"
        return {**data, "rule": rule, "parts": [part.to_data() for part in self.parts]}

    def __repr__(self) -> str:
        return f"Derivation({'-'.join(self.morphs)} := {self.sign})"

    def __str__(self) -> str:
        widths = [cell_len(morph) + _GAP for morph in self.morphs]
        for step in self._steps(0):  # parts come first, so wholes see their final widths
            lacking = cell_len(step.text) + _GAP - sum(widths[step.first : step.end])
            widths[step.end - 1] += max(lacking, 0)
        lines = ["".join(map(set_cell_size, self.morphs, widths))]
        for row in self._rows():
            rules = texts = ""
            for step in row:
                left, width = sum(widths[: step.first]), sum(widths[step.first : step.end]) - _GAP
                rules = set_cell_size(rules, left) + step.mark.rjust(width, "-")
                texts = set_cell_size(texts, left) + step.text
            lines += [rules, texts]
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        plain = "text-align: center; padding: 2px 8px; background: none"
        rows = ["".join(f'<th style="{plain}">{escape(morph)}</th>' for morph in self.morphs)]
        for row in self._rows():
            cells, filled = "", 0
            for step in row:
                cells += "<td></td>" * (step.first - filled)
                cells += (
                    f'<td colspan="{step.end - step.first}" style="{plain}; border-top: 1px solid">'
                    f'<span style="float: right">{escape(step.mark)}</span>{escape(step.text)}</td>'
                )
                filled = step.end
            rows.append(cells)
        body = "".join(f'<tr style="background: none">{row}</tr>' for row in rows)
        return f'<table style="border-collapse: separate; border-spacing: 8px 0">{body}</table>'

    def _rows(self) -> Iterator[list[_Step]]:
        return (list(row) for _, row in groupby(sorted(self._steps(0)), lambda step: step.row))

    def _steps(self, first: int) -> list[_Step]:
        if self.item:
            return [_Step(0, first, first + 1, "", str(self.sign))]
        left = self.parts[0]._steps(first)
        right = self.parts[1]._steps(left[-1].end)
        row, mark = max(left[-1].row, right[-1].row) + 1, ">" if self.forward else "<"
        return [*left, *right, _Step(row, first, right[-1].end, mark, str(self.sign))]


def derivation_of(preorder: Sequence[Application | tuple[Item, float]]) -> Derivation:
    """From its applications and its weighted items."""
    done: list[Derivation] = []
    for step in reversed(preorder):
        if isinstance(step, Application):
            left, right = done.pop(), done.pop()
            done.append(Derivation(left.weight * right.weight, None, (left, right), step.forward))
        else:
            done.append(Derivation(step[1], step[0]))
    # In a fixed order, so that rounding cannot tell apart derivations from the same items.
    weights = sorted(step[1] for step in preorder if not isinstance(step, Application))
    return replace(done[0], weight=prod(weights))
