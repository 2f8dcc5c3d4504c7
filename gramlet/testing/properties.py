"""What should hold of every tree of a grammar."""

from gramlet.api.membership import derives, text_of, units_in
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.grounding import kind_of
from gramlet.runtime.ir.tree import Tree
from gramlet.testing.claims import Property


def properties(grammar: Grammar) -> list[Property]:
    kind = kind_of(grammar)

    def is_read_back(tree: Tree) -> bool:
        text = text_of(tree.units(), grammar, kind)
        return not text or derives(grammar, units_in(text, grammar, kind), kind)

    def is_covered(tree: Tree) -> bool:
        spans = [range(start, end) for name, start, end in tree.spans() if name in grammar.segments]
        covered = {position for span in spans for position in span}
        return all(n in covered or unit in grammar.marks for n, unit in enumerate(tree.units()))

    found = [
        Property(
            "each generated string parses when read as a line of a corpus",
            is_read_back,
            "a tree must have the edges at its ends, and its units must not join into others",
        )
    ]
    if grammar.segments:
        help = "add the symbol above the uncovered units to `segment`, or declare them as `marks`"
        found.append(Property("each unit lies in a segment", is_covered, help))
    return found
