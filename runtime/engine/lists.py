"""Finds where the members of a list, `T -> X | X T`, begin among the items of its analysis."""

from gramlet.runtime.engine.counts import Counts
from gramlet.runtime.engine.native.buffers import Record
from gramlet.runtime.engine.native.jit import inline
from gramlet.runtime.engine.planning.program import Program


@inline
def items_up_to(
    program: Program, counts: Counts, plan: Record, first: int, end: int, position: int, limit: int
) -> tuple[int, int]:
    """How many of `items[first:end]`, which start at the unit `position`, make up whole members
    that end by the unit `limit`; and the unit at which those end."""
    index, found = first, (0, position)
    while position <= limit:
        if index == end:
            return index - first, position
        if _begins_member(plan, counts.items[index]):
            found = (index - first, position)
        position, index = position + _units_of(program, counts, counts.items[index]), index + 1
    return found


@inline
def items_back_to(
    program: Program, counts: Counts, plan: Record, index: int, position: int, limit: int
) -> tuple[int, int]:
    """The item and the unit at which the first member from the unit `limit` on begins, in
    `items[:index]`, which end at the unit `position`."""
    found = (index, position)
    while index > 0 and position >= limit:
        index -= 1
        position -= _units_of(program, counts, counts.items[index])
        if position >= limit and _begins_member(plan, counts.items[index]):
            found = (index, position)
    return found


@inline
def _begins_member(plan: Record, item: int) -> bool:
    return item == plan.more_rule or item == plan.stop_rule


@inline
def _units_of(program: Program, counts: Counts, item: int) -> int:
    return program.rules[item].length if item >= 0 else counts.nodes[~item].length
