"""What a name stands for, as the text of a tooltip."""

from gramlet.dsl.compiler import build_grammar
from gramlet.dsl.diagnostics import GrammarError
from gramlet.dsl.editor.index import Index, Mention
from gramlet.dsl.passes.values import Value, as_text
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.listing import quoted, rule_rows

_MOST_LINES = 40


def describe(index: Index, mention: Mention) -> str:
    if mention.kind == "symbol":
        lines = _expanded(index, [str(meaning) for meaning in mention.meanings[:_MOST_LINES]])
    elif mention.kind == "param":
        name = str(mention.meanings[0])
        value = index.unrolled.scope.params.values.get(name)
        lines = [] if value is None else [f"param {name} = {_shown(value)}"]
    else:
        lines = [span.source.line(span.line - 1).strip() for span in index.definitions(mention)]
    more = [f"# and {len(lines) - _MOST_LINES:,} more"] * (len(lines) > _MOST_LINES)
    return "\n".join(lines[:_MOST_LINES] + more)


def _shown(value: Value) -> str:
    if isinstance(value, tuple):
        return f"[{', '.join(map(_shown, value[:50]))}{', ...' * (len(value) > 50)}]"
    return quoted(value) if isinstance(value, str) else as_text(value)


def _expanded(index: Index, symbols: list[str]) -> list[str]:
    """The plain rules of the symbols, and of the hidden ones that those bring in."""
    alternatives = tuple(nodes.Alternative((nodes.Name(symbol),)) for symbol in symbols)
    root = nodes.Rule(nodes.Name(" "), alternatives)  # so that unreachable symbols show too
    try:
        grammar = build_grammar(index.unrolled, (root, index.unrolled.scope))
    except GrammarError:
        return []
    shown = _with_hidden(grammar, set(symbols))
    return [f"{head} -> {side}" for symbol, head, side in rule_rows(grammar) if symbol in shown]


def _with_hidden(grammar: Grammar, symbols: set[str]) -> set[str]:
    children = {c for rule in grammar.rules if rule.parent in symbols for c in rule.children}
    more = (grammar.hidden & children) - symbols
    return _with_hidden(grammar, symbols | more) if more else symbols
