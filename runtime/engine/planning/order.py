"""Puts the slots in an order of evaluation, and finds which of their spans can be left out."""

from collections.abc import Collection
from itertools import pairwise
from typing import NamedTuple

from gramlet.runtime.engine.native.lanes import LANES
from gramlet.runtime.engine.planning.slots import ADAPTED, SPELLED, UNBOUNDED, Edge, Slot
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.graphs import components


class Need(NamedTuple):
    """The spans of a slot that a root can use."""

    all_starts: bool  # or only those from the start of the string
    margin: int  # how far before the end of the string they can end; UNBOUNDED from LANES on


class Stage(NamedTuple):
    """Slots that need each other, in groups that need each other from the same start position."""

    groups: list[list[Slot]]
    recursive: bool

    @property
    def slots(self) -> list[Slot]:
        return [slot for group in self.groups for slot in group]

    @property
    def by_rows(self) -> bool:
        """Whether a row must be finished before the next is begun. `X+` needs no such care."""
        first, *others = self.slots
        return bool(others) or first.children().count(first) > 1


def stages(roots: list[Slot], after: Collection[Slot] = ()) -> list[Stage]:
    """Every slot under `roots`, children first, numbered and with its bounds on length.

    The slots `after` have been through this already. They are left out, and keep their numbers.
    """

    def children(slot: Slot) -> list[Slot]:
        return [child for child in slot.children() if child not in after]

    found = [_stage(component) for component in components(roots, children)]
    for number, slot in enumerate((slot for stage in found for slot in stage.slots), len(after)):
        slot.number = number
    for stage in found:
        _bound_lengths(stage)
    return found


def left_recursive(group: list[Slot]) -> bool:
    return len(group) > 1 or any(edge.left is group[0] for edge in group[0].edges)


def _stage(component: list[Slot]) -> Stage:
    if len(component) == 1 and component[0] not in component[0].children():
        return Stage([component], recursive=False)
    if any(slot.kind == ADAPTED for slot in component):
        raise GramletError("the grammar holds an adapted symbol that derives itself")
    for slot in component:
        slot.edges.sort(key=lambda edge, slot=slot: edge.right is slot)  # type: ignore[misc]
    groups = _left_corner_groups(component, unary_only=False)
    return Stage([_unary_order(group) for group in groups], recursive=True)


def _left_corner_groups(slots: list[Slot], unary_only: bool) -> list[list[Slot]]:
    members = set(slots)
    return components(
        slots,
        lambda slot: [
            edge.left
            for edge in slot.edges
            if edge.left in members and not (unary_only and edge.right)
        ],
    )


def _unary_order(group: list[Slot]) -> list[Slot]:
    ordered = _left_corner_groups(group, unary_only=True)
    if any(rest or (slot, None) in (edge[:2] for edge in slot.edges) for slot, *rest in ordered):
        raise GramletError("the grammar holds a cycle of unary rules")
    return [slot for (slot,) in ordered]


def lengths(edge: Edge) -> tuple[int, int]:
    if edge.right is None:
        return edge.left.shortest, edge.left.longest
    return edge.left.shortest + edge.right.shortest, edge.left.longest + edge.right.longest


def _bound_lengths(stage: Stage) -> None:
    changed = True
    while changed:
        changed = False
        for slot in stage.slots:
            for shortest, longest in map(lengths, slot.edges):
                changed |= stage.recursive and shortest < slot.shortest
                slot.shortest = min(slot.shortest, shortest)
                slot.longest = min(max(slot.longest, longest), UNBOUNDED)
            if stage.recursive:
                slot.longest = UNBOUNDED


def needs(root: Slot) -> dict[Slot, Need]:
    """The slots under `root`, each with the spans for which it is needed."""
    found, pending = {root: Need(False, 0)}, [root]
    while pending:
        parent = pending.pop()
        need = found[parent]
        for left, right, _, _ in parent.edges:
            margin = need.margin + (max(right.longest, 1) if right else 0)
            wanted = [(left, Need(need.all_starts, margin if margin < LANES else UNBOUNDED))]
            wanted += [(right, Need(True, need.margin))] if right else []
            for child, asked in wanted:
                both = Need._make(map(max, asked, found.get(child, asked)))
                if both != found.get(child):
                    found[child] = both
                    pending.append(child)
    return found


def unambiguous(ordered: list[Stage]) -> set[Slot]:
    """Slots that have one analysis of any string, such as `Letter+`: relabelling skips them."""
    found: set[Slot] = set()
    for stage in ordered:
        found.update(stage.slots)
        if not all(_forced(slot) and found.issuperset(slot.children()) for slot in stage.slots):
            found.difference_update(stage.slots)
    return found


def _forced(slot: Slot) -> bool:
    """Whether the length of a span settles both the edge and where it splits."""
    if slot.kind in (SPELLED, ADAPTED):
        return slot.kind == SPELLED
    ranges = sorted(map(lengths, slot.edges))
    return all(first[1] < second[0] for first, second in pairwise(ranges)) and all(
        right is None or left.shortest == left.longest or right.shortest == right.longest
        for left, right, _, _ in slot.edges
    )


def heights(ordered: list[Stage]) -> tuple[dict[Slot, int], int]:
    """How many adaptors nest in each slot, itself included; and the longest unary chain."""
    levels: dict[Slot, int] = {}
    chains: dict[Slot, int] = {}
    for stage in ordered:
        slots = stage.slots
        below = max(
            (levels.get(child, 0) for slot in slots for child in slot.children()), default=0
        )
        for slot in slots:
            levels[slot] = below + (slot.kind == ADAPTED)
            unary = (chains[edge.left] for edge in slot.edges if edge.right is None)
            chains[slot] = 1 + max(unary, default=0)
    return levels, max(chains.values(), default=0)


def namespaces(ordered: list[Stage]) -> dict[Slot, int]:
    """A number for each slot. Slots that the same roots reach share one, as every plan that looks
    up strings for one of them does so for all."""
    tops: dict[Slot, frozenset[int]] = {}
    merged: dict[Slot, list[frozenset[int]]] = {}
    for stage in reversed(ordered):
        slots = stage.slots
        above = {served for slot in slots for served in merged.pop(slot, [])}
        served = (
            above.pop() if len(above) == 1 else frozenset().union(*above or [[slots[0].number]])
        )
        for slot in slots:
            tops[slot] = served
            for child in slot.children():
                merged.setdefault(child, []).append(served)
    numbers: dict[frozenset[int], int] = {}
    return {slot: numbers.setdefault(served, len(numbers)) for slot, served in tops.items()}


def list_rules(slot: Slot) -> tuple[int, int] | None:
    """The rules that stop and continue, if `slot` is a list `T -> X | X T` with no T in X."""
    if len(slot.edges) != 2 or slot.edges[1].right is not slot:
        return None
    stop, more = slot.edges
    if stop[:2] != (more.left, None) or slot in needs(more.left):
        return None
    return stop.rule, more.rule
