"""Parse trees."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Tree:
    """A symbol over subtrees and units."""

    symbol: str
    children: tuple["Tree | str", ...]

    def units(self) -> list[str]:
        found: list[str] = []
        pending: list[Tree | str] = [self]  # a loop, as long lines nest past Python's limit
        while pending:
            node = pending.pop()
            if isinstance(node, str):
                found.append(node)
            else:
                pending.extend(reversed(node.children))
        return found
