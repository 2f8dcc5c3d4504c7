"""Strategies for whole grammars. Each one compiles, and derives some string of its alphabet."""

from collections.abc import Sequence

from hypothesis import strategies as st

from gramlet.api.grammars import compilation
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.listing import quoted

_ADAPTORS = [
    "",
    "(discount=0, concentration=1)",
    "(discount=0.5)",
    "(concentration ~ gamma(2, 3), discount ~ beta(2, 2))",
]


def grammars(
    *, alphabet: Sequence[str] = "ab", max_symbols: int = 4, adapted: bool = True
) -> st.SearchStrategy[Grammar]:
    """`grammar_texts`, compiled."""
    texts = grammar_texts(alphabet=alphabet, max_symbols=max_symbols, adapted=adapted)
    return texts.map(lambda text: compilation(text).grammar)  # type: ignore[arg-type,return-value]


@st.composite
def grammar_texts(
    draw: st.DrawFn, *, alphabet: Sequence[str] = "ab", max_symbols: int = 4, adapted: bool = True
) -> str:
    """The source of a grammar over characters, with the symbols S0 (the start), S1 and so on.

    It may have any operator, class, weight and adaptor, and left, right or mutual recursion.
    """
    count = draw(st.integers(1, max_symbols))
    adaptors = [adapted and draw(st.booleans()) for _ in range(count)]
    lines = []
    for number in range(count):
        writer = _Writer(draw, alphabet, [f"S{later}" for later in range(number + 1, count)])
        alternatives = [writer.sequence(1) for _ in range(draw(st.integers(1, 3)))]
        if number + 1 < count and not any(f"S{number + 1}" in text for text in alternatives):
            alternatives.append(f"S{number + 1}")
        # A rule may lead back over unadapted symbols only, and must add a unit on the way.
        earlier = [first for first in range(number + 1) if not any(adaptors[first : number + 1])]
        recursive = draw(st.booleans())
        if earlier and recursive:
            shape = draw(st.sampled_from(["{0} {1}", "{1} {0}", "{1} {0} {1}", "{0} {0}"]))
            alternatives.append(shape.format(f"S{draw(st.sampled_from(earlier))}", writer.atom()))
        weighted = [text + draw(st.sampled_from(["", " [2]", " [0.5]"])) for text in alternatives]
        head = f"@S{number}{draw(st.sampled_from(_ADAPTORS))}" if adaptors[number] else f"S{number}"
        lines.append(f"{head} -> {' | '.join(weighted)}")
        if len(alternatives) > 1 and draw(st.integers(0, 4)) == 4:
            lines.append(f"fixed S{number}")
    return "".join(f"{line}\n" for line in lines)


class _Writer:
    """Draws expressions that cannot be empty."""

    def __init__(self, draw: st.DrawFn, alphabet: Sequence[str], symbols: list[str]) -> None:
        self._draw = draw
        self._units = st.sampled_from(list(alphabet))
        self._classes = ["any", "any of {}", *["any except {}"] * (len(set(alphabet)) > 1)]
        self._symbols = symbols

    def atom(self) -> str:
        kind = self._draw(st.sampled_from(["text", "class", *["symbol"] * 2 * bool(self._symbols)]))
        if kind == "symbol":
            return self._draw(st.sampled_from(self._symbols))
        if kind == "text":
            return quoted("".join(self._draw(st.lists(self._units, min_size=1, max_size=2))))
        form = self._draw(st.sampled_from(self._classes))
        return form.format(quoted(self._draw(self._units)))

    def sequence(self, depth: int) -> str:
        items = [self._operand(depth) + self._draw(st.sampled_from(["", "+", "{2}", "{1,2}"]))]
        for _ in range(self._draw(st.integers(0, depth + 1))):
            operator = self._draw(st.sampled_from(["", "?", "*", "+", "{0,2}", "{2,}"]))
            items.insert(self._draw(st.integers(0, len(items))), self.atom() + operator)
        return " ".join(items)

    def _operand(self, depth: int) -> str:
        if depth and self._draw(st.integers(0, 3)) == 3:
            return f"({self.sequence(depth - 1)} | {self.atom()})"
        return self.atom()
