"""The passes over written rules: which are in force, their start, and what names them."""

from gramlet.dsl.diagnostics import Fault, Span
from gramlet.dsl.passes import checks
from gramlet.dsl.passes.declarations import declared_start
from gramlet.dsl.passes.draft import Draft
from gramlet.dsl.passes.expand import Expander, TooLarge
from gramlet.dsl.passes.undefined import Names
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope
from gramlet.dsl.syntax import nodes
from gramlet.runtime.ir.graphs import components

Headed = tuple[str, nodes.Rule, Scope]  # a rule with its parent's name filled in


def in_force(unrolled: Unrolled, root: tuple[nodes.Rule, Scope] | None) -> list[Headed]:
    """A file's rules for a symbol replace those of the files before it."""
    rules = []
    for rule, scope in [*unrolled.each(nodes.Rule), *([root] if root else [])]:
        with unrolled.report:
            rules.append((scope.symbol(rule.parent), rule, scope))
            if rule.parent.text in scope.variables or rule.parent.text in scope.params.definitions:
                text = rule.parent.text
                help = f"rename one of them, or write `<{text}>` for the symbol that it names"
                raise Fault(rule.parent.span, f"`{text}` is a param or a loop variable", help)
    owner = {parent: rule.span.source for parent, rule, _ in rules}
    rules = [headed for headed in rules if headed[1].span.source is owner[headed[0]]]
    files = {source: number for number, source in enumerate(unrolled.files.statements)}
    return sorted(rules, key=lambda headed: -files.get(headed[1].span.source, len(files)))


def expand(rules: list[Headed], draft: Draft, expander: Expander, unrolled: Unrolled) -> set[str]:
    """Fills the draft, and returns the names in and over the alternatives that it gave up."""
    failed = set()
    for parent, rule, _ in rules:
        draft.define(parent, rule.parent.span)
    for parent, rule, scope in rules:
        for alternative in rule.alternatives:
            try:
                for children, weight in expander.alternative(alternative, scope):
                    if not children:
                        help = f"make a part of it required, and write `{parent}?` where it is used"
                        raise Fault(alternative.span, f"`{parent}` can be empty", help)
                    draft.add(parent, children, weight, alternative.span)
            except Fault as fault:
                unrolled.report.add(fault.diagnostic)
                failed |= {parent, *nodes.names(alternative)}
                if isinstance(fault, TooLarge):
                    unrolled.report.raise_errors()
    return failed


def start_symbol(rules: list[Headed], names: Names, unrolled: Unrolled) -> str:
    """The start symbol, or "" after an error."""
    if declared := declared_start(unrolled):
        return declared[0] if names.check(*declared) else ""
    if rules and rules[0][1].span.source is unrolled.source:
        return rules[0][0]
    if rules and not unrolled.report.failed:
        help = f"`start` is not imported; add one, such as `start {rules[0][0]}`"
        unrolled.report.error(unrolled.beginning, "the grammar has no start symbol", help)
    elif not unrolled.report.failed:
        help = "write one, such as `Sentence -> any+`"
        unrolled.report.error(unrolled.beginning, "the grammar has no rules", help)
    return ""


def reached(draft: Draft, expander: Expander, roots: list[str]) -> set[str]:
    """What the roots reach, through rules and through the operands of classes."""

    def below(symbol: str) -> list[str]:
        members, excluded = expander.classes.get(symbol, ((), ()))
        operands = [part for part in (*(members or ()), *excluded) if isinstance(part, str)]
        return draft.below(symbol) + operands

    return {symbol for group in components(roots, below) for symbol in group}


def warn_unused(
    draft: Draft, expander: Expander, start: str, failed: set[str], names: Names, unrolled: Unrolled
) -> None:
    """What a lost line, a typo or the other side of an `if` may have used counts as used."""
    if start and unrolled.files.complete and not any("<" in name for name in failed):
        doubtful = [*failed, *names.meant, *filter(names.may_be_used, draft.defined)]
        used = reached(draft, expander, [start, *doubtful])
        checks.warn_unreachable(draft, used, start, unrolled.source, unrolled.report)


def freeze(draft: Draft, expander: Expander, names: Names, unrolled: Unrolled) -> None:
    files = list(unrolled.files.statements)
    for statement, scope in unrolled.each(nodes.Fixed):
        for item in statement.items:
            with unrolled.report:
                known = set(draft.defined) if not isinstance(item, nodes.Name) else draft.defined
                symbol = _one_symbol(item, expander, scope)
                if not names.check(symbol, item.span):
                    continue
                if symbol not in known:
                    if item.span.source is unrolled.source and not unrolled.report.failed:
                        help = "write it just as the rules do"
                        raise Fault(item.span, f"no rule uses `{symbol}`", help)
                    continue
                later = files[files.index(item.span.source) + 1 :]
                if symbol in draft.hidden or draft.defined[symbol].source not in later:
                    draft.fixed.add(symbol)
                    _warn_if_certain(symbol, item.span, draft, unrolled)


def _one_symbol(item: nodes.Item, expander: Expander, scope: Scope) -> str:
    match expander.item(item, scope):
        case [((str() as symbol,), _)]:
            return symbol
    raise Fault(item.span, "this is not one symbol", "write a name, `X+` or a class")


def _warn_if_certain(symbol: str, span: Span, draft: Draft, unrolled: Unrolled) -> None:
    match list(draft.rules[symbol]):
        case [(str() as child,)] if child in draft.hidden and child not in draft.classes:
            message = f"`{symbol}` has one alternative, so this freezes nothing"
            unrolled.report.warning(span, message, f"to freeze its length, write `fixed {child}`")


def segments(used: set[str], start: str, names: Names, unrolled: Unrolled) -> list[str]:
    found = []
    for statement, scope in unrolled.each(nodes.Segment):
        for name in statement.symbols:
            with unrolled.report:
                symbol = scope.symbol(name)
                if (
                    names.check(symbol, name.span)
                    and symbol not in used
                    and not unrolled.report.failed
                ):
                    message = f"`{symbol}` cannot be reached from `{start}`, so it cuts nothing"
                    raise Fault(name.span, message, f"name a symbol under `{start}`")
                found.append(symbol)
    return list(dict.fromkeys(found))
