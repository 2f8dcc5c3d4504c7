"""Reports symbols that have no rules."""

import re
from fnmatch import fnmatchcase

from gramlet.dsl.diagnostics import Span
from gramlet.dsl.passes.draft import Draft
from gramlet.dsl.passes.unrolling import Unrolled
from gramlet.dsl.passes.values import Scope


class Names:
    def __init__(self, draft: Draft, unrolled: Unrolled) -> None:
        self.meant: list[str] = []  # the guesses
        self._draft = draft
        self._program = unrolled
        # A line that was given up may have defined any symbol that fits one of its names.
        self._families = _patterns(unrolled.broken)
        self._skipped_families = _patterns(unrolled.skipped)

    def check_uses(self, uses: dict[tuple[str, Span], Scope], used: set[str]) -> None:
        """An import's unused rules may name what they like."""
        for (symbol, span), scope in uses.items():
            if symbol not in self._draft.defined and (
                symbol in used or span.source is self._program.source
            ):
                self.check(symbol, span, scope)

    def check(self, symbol: str, span: Span, scope: Scope | None = None) -> bool:
        """Whether the symbol is defined. A scope means that a literal could stand here too."""
        if symbol in self._draft.defined:
            return True
        if self._program.files.complete and not self.was_given_up(symbol):
            self._report(symbol, span, scope)
        return False

    def was_given_up(self, symbol: str) -> bool:
        return symbol in self._program.broken or any(fnmatchcase(symbol, f) for f in self._families)

    def may_be_used(self, symbol: str) -> bool:
        """Whether a statement that is not in force names it."""
        skipped = any(fnmatchcase(symbol, family) for family in self._skipped_families)
        return skipped or symbol in self._program.skipped or self.was_given_up(symbol)

    def _report(self, symbol: str, span: Span, scope: Scope | None) -> None:
        report, draft = self._program.report, self._draft
        known = (name for name in draft.defined if name not in draft.hidden)
        guess = report.did_you_mean(symbol, known)
        self.meant += guess.split("`")[1:2]
        if scope and not guess:
            guess = report.did_you_mean(symbol, [*scope.names(), "any"])
        if scope and not guess and not symbol[0].isupper():
            help = f'write "{symbol}" for the text, or add a rule for the symbol'
            report.error(span, f"unquoted terminal `{symbol}`", help)
            return
        help = guess or f"add a rule `{symbol} -> ...`"
        if scope and not (guess and symbol[0].isupper()) and "<" not in span.text:
            help += f' {"Or" if guess else "or"} write "{symbol}" for the text'
        report.error(span, f"undefined symbol `{symbol}`", help)


def _patterns(names: set[str]) -> list[str]:
    """`Colloc*` for `Colloc<n>`. Only the first few, since every symbol is tried against each."""
    return sorted({re.sub("<.*?>", "*", name) for name in names if "<" in name})[:20]
