"""A compiled grammar as text, for people to read."""

from collections.abc import Iterable
from html import escape

from gramlet.runtime.ir.grammar import (
    Beta,
    Child,
    Gamma,
    Grammar,
    NamedClass,
    PitmanYor,
    Rule,
    UnitClass,
)

MOST_DRAWN = 200  # rules in a notebook


def quoted(text: str) -> str:
    return '"' + text.replace("\\", "\\\\").replace('"', '\\"') + '"'


def show_number(number: float) -> str:
    """The shortest text that reads back as the same number."""
    return repr(float(number)).removesuffix(".0").replace("inf", "1e999")


def show_children(children: Iterable[Child | NamedClass], separator: str = " ") -> str:
    return separator.join(map(_show_child, children))


def _show_child(child: Child | NamedClass) -> str:
    if isinstance(child, str):
        return child
    return child.text if isinstance(child, NamedClass) else quoted(child.text)


def show_class(units: UnitClass) -> str:
    text = (
        "any" if units.members is None else f"any of {show_children(units.members, ', ') or '[]'}"
    )
    if not units.excluded:
        return text
    parts = (
        show_children(part.members, ", ")
        if part.members and not part.excluded
        else f"({show_class(part)})"
        for part in units.excluded
    )
    return f"{text} except {', '.join(parts)}"


def show_adaptor(symbol: str, parameters: PitmanYor) -> str:
    """`@Word(discount=0)`, leaving out what is as by default."""
    settings = []
    for name, value in vars(parameters).items():
        if not isinstance(value, Beta | Gamma):
            settings.append(f"{name}={show_number(value)}")
        elif value != type(value)():
            numbers = ", ".join(map(show_number, vars(value).values()))
            settings.append(f"{name} ~ {type(value).__name__.lower()}({numbers})")
    return f"@{symbol}({', '.join(settings)})" if settings else f"@{symbol}"


def rule_rows(grammar: Grammar) -> list[tuple[str, str, str]]:
    """Each rule and class as its symbol, its head and its right-hand side."""
    by_parent: dict[str, list[str]] = {symbol: [] for symbol in grammar.symbols()}
    for rule in grammar.rules:
        by_parent[rule.parent].append(_right_side(rule))
    for symbol, units in grammar.classes.items():
        by_parent[symbol].append(show_class(units))
    heads = {symbol: show_adaptor(symbol, values) for symbol, values in grammar.adaptors.items()}
    return [
        (symbol, heads.get(symbol, symbol), side)
        for symbol, sides in by_parent.items()
        for side in sides
        if side != symbol  # `any` says what it is
    ]


def _right_side(rule: Rule) -> str:
    weight = f" [{show_number(rule.weight)}]" if rule.weight != 1 else ""
    return show_children(rule.children) + weight


def declarations(grammar: Grammar) -> list[str]:
    marks = [mark for mark in grammar.marks if mark not in (grammar.edges or ())]
    stated = {
        "fixed": ", ".join(sorted(grammar.fixed)),
        "segment": ", ".join(grammar.segments),
        "units": grammar.units,
        "marks": ", ".join(map(quoted, marks)),
        "edges": " ".join(map(quoted, grammar.edges or ())),
        "threshold": "" if grammar.threshold is None else show_number(grammar.threshold),
    }
    return [f"{keyword} {text}" for keyword, text in stated.items() if text]


def rules_text(grammar: Grammar) -> str:
    """A plain rule a line, the start symbol's first. A committee's members follow one another."""
    if grammar.committee:
        return "\n".join(f"# {member.label}\n{rules_text(member)}" for member in grammar.committee)
    rows = rule_rows(grammar)
    width = max((len(head) for _, head, _ in rows if len(head) <= 24), default=0)
    lines = [f"{head:{width}} -> {side}" for _, head, side in rows]
    return "".join(f"{line}\n" for line in lines + declarations(grammar))


def rules_html(grammar: Grammar) -> str:
    if grammar.committee:
        return "".join(f"<p>{escape(m.label)}</p>{rules_html(m)}" for m in grammar.committee)
    rows = rule_rows(grammar)
    cell = '<td style="text-align:{};font-family:monospace;padding:0 .4em">{}</td>'.format
    lines, previous = [], None
    for symbol, head, side in rows[:MOST_DRAWN]:
        label = f"<b>{escape(head)}</b>" if symbol in grammar.adaptors else escape(head)
        label, sign = ("", "|") if symbol == previous else (label, "→")
        lines.append(cell("right", label) + cell("center", sign) + cell("left", escape(side)))
        previous = symbol
    more = [f"... and {len(rows) - MOST_DRAWN:,} more rules"] * (len(rows) > MOST_DRAWN)
    for note in more + declarations(grammar):
        lines.append(cell("right", "") * 2 + cell("left", escape(note)))
    return f"<table>{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
