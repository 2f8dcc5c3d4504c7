"""Parse trees. Long lines nest past Python's recursion limit, so nothing here recurses."""

import json
import re
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass
from functools import lru_cache

OPEN, UNIT, CLOSE = "open", "unit", "close"


@dataclass(frozen=True, eq=False, repr=False)
class Tree:
    """A symbol over subtrees and units."""

    symbol: str
    children: tuple["Tree | str", ...]

    def events(self) -> Iterator[tuple[str, str]]:
        """From left to right: (OPEN, symbol), (UNIT, unit) and (CLOSE, symbol)."""
        pending: list[Tree | str | tuple[str, str]] = [self]
        while pending:
            node = pending.pop()
            if isinstance(node, Tree):
                yield OPEN, node.symbol
                pending += [(CLOSE, node.symbol), *reversed(node.children)]
            else:
                yield (UNIT, node) if isinstance(node, str) else node

    def units(self) -> list[str]:
        """Its leaves, from left to right."""
        return [text for kind, text in self.events() if kind == UNIT]

    def spans(self) -> list[tuple[str, int, int]]:
        """Each node's symbol, first unit and end, children before their parents."""
        found, starts, position = [], [], 0
        for kind, text in self.events():
            if kind == OPEN:
                starts.append(position)
            elif kind == CLOSE:
                found.append((text, starts.pop(), position))
            else:
                position += 1
        return found

    def only(self, symbols: Collection[str]) -> "Tree":
        """The tree with all other symbols but its root spliced out."""
        growing = GrowingTree()
        for kind, text in self.events():
            if kind == OPEN:
                growing.open()
            elif kind == CLOSE:
                growing.close(text, hidden=text not in symbols)
            else:
                growing.children.append(text)
        return growing.tree()

    def brackets(self) -> str:
        """As NLTK's `Tree.fromstring` reads it: parentheses become -LRB- and -RRB-."""
        return self._bracketed(_treebank_word)

    def py_cfg(self) -> str:
        """As py-cfg writes it: a backslash goes before each of ( ) ' % and itself."""
        return self._bracketed(_py_cfg_word)

    def json(self) -> str:
        """`{"symbol": ..., "children": [...]}`, where a unit is a string."""
        parts, previous = [], OPEN
        for kind, text in self.events():
            quoted = json.dumps(text, ensure_ascii=False)
            part = {OPEN: f'{{"symbol": {quoted}, "children": [', UNIT: quoted, CLOSE: "]}"}[kind]
            parts.append(part if kind == CLOSE or previous == OPEN else f", {part}")
            previous = kind
        return "".join(parts)

    def svg(self) -> str:
        """A drawing, as Jupyter shows it."""
        from gramlet.runtime.ir.drawing import draw_tree

        return draw_tree(self)

    def _bracketed(self, escape: Callable[[str], str]) -> str:
        parts, pending = [], [iter(list[Tree | str]([self]))]  # `events` is too slow here
        while pending:
            for node in pending[-1]:
                if isinstance(node, Tree):
                    parts.append(" (" + escape(node.symbol))
                    pending.append(iter(node.children))
                    break
                parts.append(" " + escape(node))
            else:
                parts.append(")")
                pending.pop()
        return "".join(parts)[1:-1]

    def _repr_svg_(self) -> str:
        return self.svg()

    def __str__(self) -> str:
        return self.brackets()

    def __repr__(self) -> str:
        return f"<Tree {self.brackets()}>"

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Tree) and list(self.events()) == list(other.events())

    def __hash__(self) -> int:
        return hash(tuple(self.events()))


class GrowingTree:
    """Builds a tree from left to right."""

    def __init__(self) -> None:
        self.children: list[Tree | str] = []  # of all open nodes, end to end
        self._starts: list[int] = []

    def open(self) -> None:
        self._starts.append(len(self.children))

    def close(self, symbol: str, *, hidden: bool = False) -> None:
        """A hidden node leaves its children to its parent, if it has one."""
        start = self._starts.pop()
        if not (hidden and self._starts):
            self.children[start:] = [Tree(symbol, tuple(self.children[start:]))]

    def tree(self) -> Tree:
        (tree,) = self.children
        assert isinstance(tree, Tree)
        return tree


@lru_cache(maxsize=1 << 16)
def _py_cfg_word(text: str) -> str:
    return re.sub(r"[\s\\'%()]", r"\\\g<0>", text)


@lru_cache(maxsize=1 << 16)
def _treebank_word(text: str) -> str:
    text = re.sub(r"\s", "_", text).replace("(", "-LRB-").replace(")", "-RRB-")
    return text.replace("\\", "-BSL-") if text.endswith("\\") else text  # NLTK reads \) as a leaf
