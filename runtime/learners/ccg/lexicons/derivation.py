"""Derivations, drawn as CCG papers draw them: a rule under the pieces that it joins."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from html import escape
from itertools import groupby, islice
from math import prod
from typing import Any, NamedTuple

from rich.cells import cell_len, set_cell_size

from gramlet.runtime.ir.categories import Category
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.learners.ccg.lexicons.lexicon import SILENT, Item, Lexicon
from gramlet.runtime.learners.ccg.signs.combinators import Step, sign_of

_GAP = 2  # columns between neighbours
_MOST_REPEATS = 20  # derivations that are searched for each distinct one that is wanted
_NAMES = {">": "forward", "<": "backward"}


class _Line(NamedTuple):
    """One rule of the drawing: its row, the items that it spans, and the text on and under it."""

    row: int
    first: int
    end: int
    mark: str
    text: str


@dataclass(frozen=True, repr=False)
class Derivation:
    """A lexical item, or what a rule makes of one or two derivations."""

    weight: float  # the product of its items' weights
    item: Item | None = None
    parts: tuple["Derivation", ...] = ()
    rule: str = ""
    raised_to: Category | None = None
    margins: tuple[bool, bool] = (False, False)  # whether an item allows a space before and after
    probability: float | None = None  # among the readings of a word or the forms of a meaning

    @cached_property
    def sign(self) -> Sign:
        if self.item:
            return self.item.sign
        return sign_of(self.rule, [part.sign for part in self.parts], self.raised_to)

    @property
    def forward(self) -> bool:
        return self.rule.startswith(">")

    @property
    def category(self) -> str:
        return str(self.sign.category)

    @property
    def lf(self) -> str:
        return str(self.sign.term)

    @property
    def items(self) -> list[Item]:
        """Silent ones too."""
        return [leaf.item for leaf in self._leaves() if leaf.item]

    @property
    def morphs(self) -> list[str]:
        return [item.form for item in self.items if item.form]

    @property
    def form(self) -> str:
        return self.joined("")

    def joined(self, link: str) -> str:
        """The morphs, with spaces between words and `link` within them."""
        text, may_space = "", False
        for leaf in self._leaves():
            if leaf.item and leaf.item.form:
                gap = " " if may_space and leaf.margins[0] else link
                text, may_space = text + gap * bool(text) + leaf.item.form, leaf.margins[1]
        return text

    def _leaves(self) -> list["Derivation"]:
        return [self] if self.item else [leaf for part in self.parts for leaf in part._leaves()]

    def _forms(self) -> list[str]:
        return [item.form or SILENT for item in self.items]

    def to_data(self) -> dict[str, Any]:
        """As JSON values."""
        data = {"form": self.form, "category": self.category, "lf": self.lf, "weight": self.weight}
        if self.probability is not None:
            data["probability"] = self.probability
        if self.item:
            return data
        rule = _NAMES.get(self.rule, self.rule)
        return {**data, "rule": rule, "parts": [part.to_data() for part in self.parts]}

    def __repr__(self) -> str:
        return f"Derivation({self.joined('-')} := {self.sign})"

    def __str__(self) -> str:
        widths = [cell_len(morph) + _GAP for morph in self._forms()]
        for step in self._lines(0):  # parts come first, so wholes see their final widths
            lacking = cell_len(step.text) + _GAP - sum(widths[step.first : step.end])
            widths[step.end - 1] += max(lacking, 0)
        lines = ["".join(map(set_cell_size, self._forms(), widths))]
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
        rows = ["".join(f'<th style="{plain}">{escape(morph)}</th>' for morph in self._forms())]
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

    def _rows(self) -> Iterator[list[_Line]]:
        return (list(row) for _, row in groupby(sorted(self._lines(0)), lambda step: step.row))

    def _lines(self, first: int) -> list[_Line]:
        if self.item:
            return [_Line(0, first, first + 1, "", str(self.sign))]
        lines: list[_Line] = []
        for part in self.parts:
            lines += part._lines(lines[-1].end if lines else first)
        row = max(line.row for line in lines) + 1
        return [*lines, _Line(row, first, lines[-1].end, self.rule, str(self.sign))]


Preorder = Sequence[Step | tuple[Item, float]]  # a tree's steps and weighted items, silent ones too


def derivation_of(preorder: Preorder, lexicon: Lexicon | None = None) -> Derivation:
    """The lexicon says where spaces go."""
    done: list[Derivation] = []
    for step in reversed(preorder):
        if isinstance(step, Step):
            parts = tuple([done.pop() for _ in step.parts])
            weight = parts[0].weight * (parts[1].weight if parts[1:] else 1)
            done.append(Derivation(weight, None, parts, step.rule, step.raised_to))
        else:
            margins = lexicon.margins(step[0]) if lexicon else (False, False)
            done.append(Derivation(step[1], step[0], margins=margins))
    # In a fixed order, so that rounding cannot tell apart derivations from the same items.
    weights = sorted(step[1] for step in preorder if not isinstance(step, Step))
    return replace(done[0], weight=prod(weights))


def derivations_of(
    trees: Iterable[Preorder], count: int, lexicon: Lexicon, *, distinct: bool
) -> list[Derivation]:
    """The first so many. With `distinct`, the same items give one meaning only once: the normal
    form cannot see that two different constituents may be coordinated to the same effect."""
    found: dict[object, Derivation] = {}
    for number, tree in enumerate(islice(trees, max(count * _MOST_REPEATS, 1000))):
        derivation = derivation_of(tree, lexicon)
        key = (*derivation.items, derivation.sign.term) if distinct else number
        found.setdefault(key, derivation)
        if len(found) == count:
            break
    return list(found.values())
