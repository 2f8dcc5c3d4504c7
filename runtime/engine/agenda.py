"""The stack of spans that a walk down a tree has yet to visit. Its depth is passed along."""

from gramlet.runtime.engine.native.buffers import Buffer, Record, record
from gramlet.runtime.engine.native.jit import inline
from gramlet.runtime.engine.planning.program import Program
from gramlet.runtime.engine.planning.slots import NONE

TASK = record(slot="i4", start="i4", end="i4")


@inline
def push(agenda: Buffer, depth: int, slot: int, start: int, end: int) -> int:
    task = agenda[depth]
    task.slot, task.start, task.end = slot, start, end
    return depth + 1


@inline
def pop(agenda: Buffer, depth: int) -> tuple[int, int, int, int]:
    task = agenda[depth - 1]
    return depth - 1, task.slot, task.start, task.end


@inline
def push_children(
    agenda: Buffer, depth: int, term: Record, start: int, middle: int, end: int
) -> int:
    """The left one comes off first."""
    if term.right != NONE:
        depth = push(agenda, depth, term.right, middle, end)
    return push(agenda, depth, term.left, start, middle)


@inline
def body_of(program: Program, slot: int) -> int:
    """What lies under the cache of an adapted slot."""
    return program.terms[program.slots[slot].first_term].left
