"""Draws a tree as SVG."""

import re
import unicodedata
from dataclasses import dataclass, field
from html import escape
from itertools import groupby

from rich.cells import cell_len

from gramlet.runtime.ir.tree import CLOSE, OPEN, UNIT, GrowingTree, Tree

_LETTER = 8  # pixels that a character takes, at most
_GAP = 8
_LEVEL = 38


@dataclass
class _Node:
    label: str
    depth: int
    left: float
    children: list["_Node"] = field(default_factory=list)
    x: float = 0.0


def draw_tree(tree: Tree) -> str:
    """Symbols hang from the root, and the units stand in one row at the bottom."""
    backwards = _is_right_to_left(tree)
    nodes, width = _lay_out(_in_words(tree) if backwards else tree)
    for node in nodes if backwards else ():
        node.x = width - node.x
    bottom = max(node.depth for node in nodes)

    def y(node: _Node) -> int:
        return 16 + _LEVEL * (node.depth if node.children else bottom)

    lines, labels = [], []
    for node in nodes:
        lines += [f"M{node.x:.0f} {y(node) + 5}L{c.x:.0f} {y(c) - 13}" for c in node.children]
        style = "" if node.children else ' font-weight="bold"'
        label = escape(re.sub("[\0-\x1f\ufffe\uffff]", "\ufffd", node.label))
        labels.append(f'<text x="{node.x:.0f}" y="{y(node)}"{style}>{label}</text>')
    height = 24 + _LEVEL * bottom
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width:.0f}" height="{height}" '
        f'viewBox="0 0 {width:.0f} {height}" font-family="monospace" font-size="13" '
        'text-anchor="middle" fill="#222" style="background:#fff">'
        f'<path d="{"".join(lines)}" stroke="#999" fill="none"/>{"".join(labels)}</svg>'
    )


def _is_right_to_left(tree: Tree) -> bool:
    directions = map(unicodedata.bidirectional, "".join(tree.units()))
    return next((each for each in directions if each in ("L", "R", "AL")), "L") != "L"


def _in_words(tree: Tree) -> Tree:
    """With neighbouring units as one, since Arabic letters take their shapes from each other."""
    growing = GrowingTree()
    for is_unit, events in groupby(tree.events(), lambda event: event[0] == UNIT):
        if is_unit:
            growing.children.append("".join(text for _, text in events))
            continue
        for kind, text in events:
            growing.open() if kind == OPEN else growing.close(text)
    return growing.tree()


def _lay_out(tree: Tree) -> tuple[list[_Node], float]:
    """Every node with its `x`, and the width of them all."""
    nodes: list[_Node] = []
    path: list[_Node] = []
    edge = 0.0  # all that is placed lies to the left of this
    for kind, text in tree.events():
        if kind != CLOSE:
            nodes.append(_Node(text, len(path), edge))
            if path:
                path[-1].children.append(nodes[-1])
            path.append(nodes[-1])
        if kind != OPEN:
            node = path.pop()
            half = _half_width(node)
            if kind == UNIT or not node.children:
                node.x = max(edge + half, _widest_above(node, path))
            else:
                node.x = max((node.children[0].x + node.children[-1].x) / 2, node.left + half)
            edge = max(edge, node.x + half)
    return nodes, edge


def _half_width(node: _Node) -> float:
    return (cell_len(node.label) * _LETTER + _GAP) / 2


def _widest_above(unit: _Node, path: list[_Node]) -> float:
    """Where a unit must stand for the label of its parent to fit straight above it."""
    return unit.left + _half_width(path[-1]) if path and path[-1].left == unit.left else 0.0
