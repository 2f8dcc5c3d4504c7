"""What a walk down a tree has yet to visit. Kernels pass the stack's depth along as a number."""

from gramlet.runtime.engine.native.buffers import Buffer, Record, record, zeros
from gramlet.runtime.engine.native.jit import inline
from gramlet.runtime.engine.planning.hypergraph import Hypergraph, Planner
from gramlet.runtime.engine.planning.slots import NONE

# A walk fills in only the fields that it needs.
FRAME = record(
    slot="i4",  # a span of the chart
    start="i4",
    end="i4",
    symbol="i4",  # a symbol whose rule is still to be read
    table="i4",  # a table whose label is being drawn
    first_item="i4",  # items that are still to be read
    end_item="i4",
)
END_OF_LABEL, END_OF_SEGMENT = -1, -2  # in place of a slot or a symbol


def stack_for(planner: Planner, length: int) -> Buffer:
    """Room to walk any tree of so many units."""
    return zeros(2 * planner.nodes_per_unit * (length + 1) + planner.widest_rule, FRAME)


@inline
def push_span(stack: Buffer, depth: int, slot: int, start: int, end: int) -> int:
    frame = stack[depth]
    frame.slot, frame.start, frame.end = slot, start, end
    return depth + 1


@inline
def pop_span(stack: Buffer, depth: int) -> tuple[int, int, int, int]:
    frame = stack[depth - 1]
    return depth - 1, frame.slot, frame.start, frame.end


@inline
def push_children(
    stack: Buffer, depth: int, edge: Record, start: int, middle: int, end: int
) -> int:
    """The left one comes off first."""
    if edge.right != NONE:
        depth = push_span(stack, depth, edge.right, middle, end)
    return push_span(stack, depth, edge.left, start, middle)


@inline
def push_items(stack: Buffer, depth: int, first: int, end: int) -> int:
    stack[depth].first_item, stack[depth].end_item = first, end
    return depth + 1


@inline
def pop_items(stack: Buffer, depth: int) -> tuple[int, int, int]:
    return depth - 1, stack[depth - 1].first_item, stack[depth - 1].end_item


@inline
def push_symbol(stack: Buffer, depth: int, symbol: int) -> int:
    stack[depth].symbol = symbol
    return depth + 1


@inline
def push_right_side(graph: Hypergraph, stack: Buffer, depth: int, number: int) -> int:
    """The symbols of a rule, if it has any. The first comes off first."""
    rule = graph.rules[number]
    if rule.length == 0:
        for child in range(rule.end_child - 1, rule.first_child - 1, -1):
            depth = push_symbol(stack, depth, graph.children[child])
    return depth


@inline
def body_of(graph: Hypergraph, slot: int) -> int:
    """The slot under an adapted one: the symbol's own rules, without its cache."""
    return graph.edges[graph.slots[slot].first_edge].left
