"""The grammar by which the chart reads a new sentence.

A derivation weighs the probability of its items, times that of each constant given the one above
it. Silent items are unary rules. The chart allows no cycle of those, so a symbol counts the silent
functors that have been applied since the last word: its *depth*.
"""

from collections.abc import Hashable, Iterator
from typing import NamedTuple

from gramlet.runtime.ir.categories import Category, Functor, accepts
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.ir.tables import TablesBuilder
from gramlet.runtime.learners.ccg.meanings import TOP, Path
from gramlet.runtime.learners.ccg.sentences.expectations import Expectations, Head
from gramlet.runtime.learners.ccg.sentences.items import NEW, Expression, role_of
from gramlet.runtime.learners.ccg.sentences.network import Join, Network, head_of, path_to_argument
from gramlet.runtime.learners.ccg.signs.combinators import APPLICATIONS

_DEEPEST = 3

Depths = tuple[int, ...]  # a symbol for each depth, and last one for any depth


class Move(NamedTuple):
    """What a rule adds to a derivation: an item, an application, or an application to an item."""

    sign: Sign | None = None
    rule: str = ""
    place: int = 0  # of the item among the two parts
    is_silent: bool = False


class _Rule(NamedTuple):
    parent: int
    children: tuple[int, ...]
    weight: float = 1.0
    move: Move | None = None


class ReadingRules:
    def __init__(
        self, network: Network, start: Category, expression: Expression, expected: Expectations
    ) -> None:
        self._network, self._expression, self._expected = network, expression, expected
        self._builder = TablesBuilder([*expression.words, NEW])
        self._rules: list[_Rule] = []
        self._depths: dict[Hashable, Depths] = {}
        self._pools: dict[Hashable, int] = {}
        self._shared: dict[Hashable, tuple[Depths, float]] = {}
        self._members: dict[frozenset[Sign], dict[Head, list[Sign]]] = {}
        self.moves: dict[int, Move] = {}  # by rule
        for sign in network.lexical:
            if not role_of(sign).is_filler:
                weight = expression.of_kind(sign, spoken=True)
                self._add(self._node(sign)[0], [self._forms(sign)], weight, Move(sign))
        for join in network.joins:
            self._add_join(join)
        wholes = (node for node in network.nodes if accepts(start, node.category))
        self.root = self._place((TOP,), frozenset(wholes))[-1]
        self._write_rules()
        self.tables = self._builder.build()

    def _add_join(self, join: Join) -> None:
        functor, result = join.functor, self._node(join.result)
        assert isinstance(functor.category, Functor)
        rule = APPLICATIONS[functor.category.slash]
        place, order = (0, 1) if rule == ">" else (1, -1)
        if role_of(functor).is_filler:
            argument = self._node(*join.arguments)
            parts = [self._forms(functor), argument[0]][::order]
            weight = self._expression.of_kind(functor, spoken=True)
            self._add(result[0], parts, weight, Move(functor, rule, place))
        else:
            path = path_to_argument(functor.term)
            argument, own = self._place(path, join.arguments), self._node(functor)
            self._add(result[0], [own[-1], argument[-1]][::order], 1.0, Move(None, rule))
            for sign, weight in self._silent_arguments(path, join.arguments):
                for depth in range(_DEEPEST + 1):
                    self._add(
                        result[depth], [own[depth]], weight, Move(sign, rule, 1 - place, True)
                    )
        if self._network.lexical.get(functor) or self._expression.was_silent(functor):
            weight = self._expression.of_kind(functor, spoken=False)
            move = Move(functor, rule, place, is_silent=True)
            for depth in range(_DEEPEST):
                self._add(result[depth + 1], [argument[depth]], weight, move)

    def _silent_arguments(self, path: Path, nodes: frozenset[Sign]) -> Iterator[tuple[Sign, float]]:
        """Only where they were met: a silent name could stand anywhere, and nothing would tell."""
        for head in self._expected.seen(path):
            for sign in self._by_head(nodes).get(head, ()):
                if sign in self._network.lexical and self._expression.was_silent(sign):
                    silence = self._expression.of_kind(sign, spoken=False)
                    yield sign, silence * self._expected.probability(head, path)

    def _place(self, path: Path, nodes: frozenset[Sign]) -> Depths:
        """Any of `nodes`, weighed by its constant. Rules for every pair would be too many, so the
        constants that the place has not seen are reached through two symbols that all share."""
        if (path, nodes) in self._depths:
            return self._depths[path, nodes]
        expected, symbols = self._expected, self._with_depths((path, nodes))
        rests = [expected.left_over(path, for_names=names) for names in (False, True)]
        for names, rest in enumerate(rests):
            shared, total = self._anywhere(nodes, bool(names))
            self._add_each(symbols, shared, rest * total)
        for head in expected.seen(path):
            own = expected.probability(head, path) - rests[not head[1]] * expected.probability(head)
            for node in self._by_head(nodes).get(head, ()):
                self._add_each(symbols, self._node(node), own)
        return symbols

    def _anywhere(self, nodes: frozenset[Sign], names: bool) -> tuple[Depths, float]:
        """The names among the nodes, or the others, by their shares of the total probability."""
        if (names, nodes) not in self._shared:
            members = self._by_head(nodes)
            heads = [head for head in members if names != bool(head[1])]
            symbols = self._with_depths((names, nodes))
            total = sum(map(self._expected.probability, heads))
            self._shared[names, nodes] = symbols, total
            for head in heads:
                for node in members[head]:
                    share = self._expected.probability(head) / total
                    self._add_each(symbols, self._node(node), share)
        return self._shared[names, nodes]

    def _by_head(self, nodes: frozenset[Sign]) -> dict[Head, list[Sign]]:
        if nodes not in self._members:
            self._members[nodes] = {}
            for node in sorted(nodes, key=str):
                self._members[nodes].setdefault(head_of(node.term), []).append(node)
        return self._members[nodes]

    def _node(self, node: Sign) -> Depths:
        return self._depths.get(node) or self._with_depths(node)

    def _with_depths(self, key: Hashable) -> Depths:
        *each, whichever = self._depths[key] = tuple(self._symbol() for _ in range(_DEEPEST + 2))
        for symbol in each:
            self._add(whichever, [symbol])
        return self._depths[key]

    def _forms(self, sign: Sign) -> int:
        """The symbol of its pool."""
        builder, pools = self._builder, list(self._expression.pools(sign))
        for name, pool in reversed(pools):
            if name not in self._pools:
                symbol = self._pools[name] = self._symbol()
                for words, weight in pool.forms.items():
                    builder.spelling(symbol, words, builder.choice(symbol, weight, fixed=True))
                if pool.rest:
                    lower = builder.choice(symbol, pool.rest, fixed=True)
                    builder.rule(symbol, [self._pools[pool.lower]], lower)
        return self._pools[pools[0][0]]

    def _symbol(self) -> int:
        return self._builder.symbol(str(len(self._builder.symbols)))

    def _add(
        self, parent: int, children: list[int], weight: float = 1.0, move: Move | None = None
    ) -> None:
        self._rules.append(_Rule(parent, tuple(children), weight, move))

    def _add_each(self, parents: Depths, children: Depths, weight: float) -> None:
        for parent, child in zip(parents[:-1], children, strict=False) if weight > 0 else ():
            self._add(parent, [child], weight)

    def _write_rules(self) -> None:
        """Those whose children can all have words. Most nodes occur at only some depths."""
        builder, useful, size = self._builder, set(self._pools.values()), 0
        while size < (size := len(useful)):
            useful.update(rule.parent for rule in self._rules if useful.issuperset(rule.children))
        choices: dict[float, int] = {}
        for parent, children, weight, move in self._rules:
            if useful.issuperset(children):
                if weight not in choices:  # the engine scales a group to 1, so it needs the rest
                    choices[weight] = builder.choice(("weight", weight), weight, fixed=True)
                    builder.choice(("weight", weight), max(1 - weight, 1e-12))
                rule = builder.rule(parent, children, choices[weight])
                if move:
                    self.moves[rule] = move
