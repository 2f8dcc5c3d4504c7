"""A tree's string, written so that it can be read back as a line of a corpus."""

from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.tree import Tree
from gramlet.runtime.ir.units import UnitKind


def written(tree: Tree, grammar: Grammar, kind: UnitKind) -> str:
    """Without the edges. Spaces stand between tokens or, among characters, between segments."""
    units = tree.units()
    if kind == "characters":
        symbols = grammar.segments or ("Word",)
        top = tree.only(symbols) if tree.symbol not in symbols else Tree(tree.symbol, (tree,))
        position = 0
        for child in top.children:
            if isinstance(child, Tree):
                units[position] = f" {units[position]}"
                position += len(child.units())
                units[position - 1] += " "
            else:
                position += 1
    if grammar.edges and (units[0].strip(), units[-1].strip()) == grammar.edges:
        units = units[1:-1]
    return " ".join(("" if kind == "characters" else " ").join(units).split())
