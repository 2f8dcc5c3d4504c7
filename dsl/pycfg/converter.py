"""Rewrites the plain rules of a .lt grammar as a readable .ag file with the same distribution."""

from collections.abc import Iterator

from gramlet.dsl.diagnostics import Source
from gramlet.dsl.passes.values import name_part
from gramlet.dsl.syntax.formatter import WIDTH, format_source
from gramlet.dsl.syntax.tokens import RESERVED
from gramlet.runtime.ir.grammar import Child, Grammar
from gramlet.runtime.ir.listing import declarations, quoted, show_adaptor, show_number

Rules = dict[str, dict[tuple[Child, ...], float]]
Words = tuple[str, ...]


def write_ag(grammar: Grammar) -> str:
    rules: Rules = {symbol: {} for symbol in grammar.symbols()}
    for rule in grammar.rules:
        rules[rule.parent][rule.children] = rule.weight
    names = _names(list(rules))
    repeated = _repetitions(rules, grammar)

    def word(child: Child) -> str:
        if isinstance(child, str) and child in repeated:
            return f"{word(repeated[child])}+"
        return names[child] if isinstance(child, str) else quoted(child.text)

    lines = []
    for parent, weights in rules.items():
        if parent in repeated and parent != grammar.start:
            continue
        head = names[parent]
        if parent in grammar.adaptors:
            head = show_adaptor(head, grammar.adaptors[parent])
        written = {tuple(map(word, children)): weight for children, weight in weights.items()}
        alternatives = [word(parent)] if parent in repeated else list(_with_options(written))
        lines += _wrapped(head, alternatives)
    return format_source(Source("", "\n".join([*lines, "", *declarations(grammar)])))


def _names(symbols: list[str]) -> dict[str, str]:
    """Valid and distinct names. Those that are valid already stay."""

    def valid(symbol: str) -> str:
        name = name_part(symbol)
        return f"_{name}" if name[0] in "0123456789" or name in RESERVED else name

    taken, names = set(symbols), {}
    for symbol in symbols:
        name = valid(symbol)
        while name != symbol and name in taken:
            name += "_"
        taken.add(name)
        names[symbol] = name
    return names


def _repetitions(rules: Rules, grammar: Grammar) -> dict[str, Child]:
    """X for each `Xs -> X | X Xs` that means `X+`. There is only one `X+`, so one for each X."""
    found: dict[str, Child] = {}
    used: set[Child] = set()  # `X++` cannot be written, so neither end of a fold folds again
    for symbol, weights in rules.items():
        item = next(iter(weights))[0]
        plain = symbol not in grammar.adaptors and not {symbol, item} & used
        if plain and weights == {(item,): 1, (item, symbol): 1}:
            found[symbol] = item
            used |= {symbol, item}
    return found


def _with_options(weights: dict[Words, float]) -> Iterator[str]:
    """The alternatives, with `A B? C` for a pair `A B C` and `A C` of the same weight."""
    written = {words: words for words in weights}
    for words in sorted(weights, key=len, reverse=True):
        for place, word in enumerate(words if words in written and len(words) < 20 else ()):
            shorter = words[:place] + words[place + 1 :]
            spelled = all(other.startswith('"') for other in words)  # a list reads better whole
            if (
                not spelled
                and written.get(shorter) == shorter
                and weights[shorter] == weights[words]
            ):
                optional = f"{word[:-1]}*" if word.endswith("+") else f"{word}?"
                written[words] = (*words[:place], optional, *words[place + 1 :])
                del written[shorter]
                break
    for words, shown in written.items():
        yield " ".join(shown) + (f" [{show_number(weights[words])}]" if weights[words] != 1 else "")


def _wrapped(head: str, alternatives: list[str]) -> list[str]:
    lines = [alternatives[0]]
    for alternative in alternatives[1:]:
        if len(lines[-1]) + len(alternative) < WIDTH - 30:
            lines[-1] += f" | {alternative}"
        else:
            lines.append(f"| {alternative}")
    return [f"{head} -> {lines[0]}", *lines[1:]]
