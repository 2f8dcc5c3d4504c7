"""What must hold of plain rules, whether they came from .ag or from .lt."""

from collections import defaultdict, deque
from collections.abc import Callable, Collection, Iterator

from gramlet.dsl.diagnostics import Report, Source
from gramlet.dsl.passes.draft import Children, Draft
from gramlet.runtime.ir.graphs import components

Edges = Callable[[str], list[str]]


def check_cycles(draft: Draft, roots: list[str], report: Report) -> None:
    def unary(symbol: str) -> list[str]:
        rules = draft.rules.get(symbol, ())
        return [rule[0] for rule in rules if len(rule) == 1 and isinstance(rule[0], str)]

    groups = components(roots, draft.below)
    recursive = [symbol for group in _cyclic(groups, draft.below) for symbol in group]
    for group in _cyclic(components(recursive, unary), unary):
        cycle = _cycle(min(group, key=lambda s: _order(draft, s)), group, unary)
        help = "a symbol cannot rewrite to itself alone; remove one of these rules"
        span = draft.places[cycle[0], (cycle[1],)]
        report.error(span, f"unary cycle: {_chain(cycle)}", help)
    for group in _cyclic(groups, draft.below):
        for symbol in [symbol for symbol in group if symbol in draft.adaptors][-5:]:
            cycle = _cycle(symbol, group, draft.below)
            rule = next(rule for rule in draft.rules[symbol] if cycle[1] in rule)
            message = f"adapted `{symbol}` derives itself: {_chain(cycle)}"
            help = f"move the recursion below the adaptor, as in `@{symbol} -> Part+`"
            report.error(draft.places[symbol, rule], message, help)


def _order(draft: Draft, symbol: str) -> tuple[bool, int, str]:
    return symbol in draft.hidden, draft.defined[symbol].start, symbol


def _cyclic(groups: list[list[str]], edges: Edges) -> Iterator[list[str]]:
    return (group for group in groups if len(group) > 1 or group[0] in edges(group[0]))


def _cycle(symbol: str, group: list[str], edges: Edges) -> list[str]:
    """A shortest way from the symbol back to itself."""
    inside = set(group)
    came_from: dict[str, str] = {}
    pending = deque([symbol])
    while symbol not in came_from:
        parent = pending.popleft()
        for child in edges(parent):
            if child in inside and child not in came_from:
                came_from[child] = parent
                pending.append(child)
    path = [symbol, came_from[symbol]]
    while path[-1] != symbol:
        path.append(came_from[path[-1]])
    return path[::-1]


def _chain(symbols: list[str]) -> str:
    return " -> ".join(symbols if len(symbols) < 10 else [*symbols[:6], "...", *symbols[-2:]])


def _users(draft: Draft) -> dict[str, list[tuple[str, Children]]]:
    """The rules in which each symbol stands, once for each time that it does."""
    users = defaultdict(list)
    for parent, rules in draft.rules.items():
        for children in rules:
            for child in children:
                if isinstance(child, str):
                    users[child].append((parent, children))
    return users


def drop_empty_symbols(draft: Draft, start: str, spared: Collection[str], report: Report) -> None:
    """An empty list leaves a symbol without alternatives. The rules that need it go as well."""
    pending = [s for s, rules in draft.rules.items() if not rules and s not in draft.classes]
    users = _users(draft) if pending else {}
    while pending:
        symbol = pending.pop()
        for parent, children in users.get(symbol, ()) if symbol not in spared else ():
            if draft.rules[parent].pop(children, None) and not draft.rules[parent]:
                pending.append(parent)
    if start and not (draft.rules[start] or report.failed):
        help = "give items to the lists that its rules need"
        report.error(draft.defined[start], f"`{start}` has no alternatives", help)


def check_productive(
    draft: Draft, roots: list[str], spared: Collection[str], report: Report
) -> None:
    """Reports the symbols that derive no string by a fault of their own."""
    users = _users(draft)
    waiting = {
        (parent, children): sum([isinstance(child, str) for child in children])
        for parent, rules in draft.rules.items()
        for children in rules
    }
    pending = [parent for (parent, _), count in waiting.items() if not count]
    pending += [symbol for symbol in [*users, *roots] if not draft.rules.get(symbol)]
    pending += spared
    productive: set[str] = set()
    while pending:
        if (symbol := pending.pop()) not in productive:
            productive.add(symbol)
            for rule in users.get(symbol, ()):
                waiting[rule] -= 1
                if not waiting[rule]:
                    pending.append(rule[0])

    def stuck(symbol: str) -> list[str]:
        return [child for child in draft.below(symbol) if child not in productive]

    for group in components(sorted(draft.reachable(roots) - productive), stuck):
        if {child for symbol in group for child in stuck(symbol)} <= set(group):
            symbol = min(group, key=lambda symbol: _order(draft, symbol))
            message = f"`{symbol}` derives no string: its recursion never ends"
            help = f"add an alternative that does not lead back to `{symbol}`"
            report.error(draft.defined[symbol], message, help)


def warn_unreachable(
    draft: Draft, used: set[str], start: str, source: Source, report: Report
) -> None:
    """Only of the file's own symbols: an import may well hold more than is needed."""
    for symbol, span in draft.defined.items():
        if symbol not in used and symbol not in draft.hidden and span.source is source:
            help = f"use it in a rule under `{start}`, or remove it"
            report.warning(span, f"`{symbol}` cannot be reached from `{start}`", help)
