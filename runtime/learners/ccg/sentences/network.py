"""What a lexicon can make of any sentence, with meanings cut down to their outermost constant.

A *node* is a sign whose filled arguments are blank: `N[in] : in(_)`. There are few of them, and
they are all that a constant's probability, given the one above it, needs to know.
"""

from collections.abc import Collection, Iterable, Iterator
from functools import cache
from typing import NamedTuple

from gramlet.runtime.ir.categories import Category, Functor, variables_of
from gramlet.runtime.ir.inventory import Inventory, Sign
from gramlet.runtime.ir.terms import Term
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.meanings import Path
from gramlet.runtime.learners.ccg.sentences.expectations import Head
from gramlet.runtime.learners.ccg.sentences.items import UNKNOWN, beside, role_of, takes_fillers
from gramlet.runtime.learners.ccg.signs.combinators import match
from gramlet.runtime.learners.ccg.signs.forest import instances

_BLANK = Term(" ")  # no constant has a space


class Join(NamedTuple):
    """A functor gives `result` with any of `arguments`."""

    functor: Sign
    arguments: frozenset[Sign]
    result: Sign


class Network:
    def __init__(self, inventory: Inventory, lexicon: Lexicon, heads: Collection[Head]) -> None:
        """Each constant gets every type that suits it, whether the lexicon has that or not."""
        self.lexical: dict[Sign, bool] = {}  # whether its type lets it be silent
        for pattern in inventory.types:
            unknown = [(UNKNOWN, 0)] * pattern.forms.unknown
            for head in (*heads, *unknown):
                for sign in instances(pattern, Term(head[0])):
                    if len(constants := sign.term.constants()) < 2 and (
                        not constants or head in map(head_of, sign.term.parts())
                    ):
                        self.lexical[sign] = self.lexical.get(sign, False) or pattern.silent
        fillers = {role_of(sign).kind for sign in self.lexical if role_of(sign).is_filler}
        for item in lexicon:
            if role_of(item.sign).kind not in fillers:
                self.lexical.setdefault(item.sign, False)
        self.nodes, self.joins = dict.fromkeys(self.lexical), list[Join]()
        while True:
            self.joins = list(_joins(self.nodes))
            if self.nodes.keys() >= {join.result for join in self.joins}:
                break
            self.nodes |= dict.fromkeys(join.result for join in self.joins)


def head_of(term: Term) -> Head:
    return str(term.head), len(term.arguments)


def path_to_argument(functor: Term) -> Path:
    """The constant of which the functor's next argument becomes an argument, if there is one."""
    for part in functor.parts():
        for number, argument in enumerate(part.arguments):
            if argument.head == 0 and isinstance(part.head, str):
                return ((part.head, number),)
    return ()


def _joins(nodes: Iterable[Sign]) -> Iterator[Join]:
    meaningful = [node for node in nodes if not role_of(node).is_filler]

    @cache
    def results(functor: Functor) -> dict[Category, frozenset[Sign]]:
        found: dict[Category, list[Sign]] = {}
        for node in meaningful:
            if matched := match(functor, node.category, False):
                found.setdefault(matched.category, []).append(node)
        return {category: frozenset(arguments) for category, arguments in found.items()}

    for functor in nodes:
        if not isinstance(category := functor.category, Functor):
            continue
        if role_of(functor).is_filler:
            yield from _with_filler(functor, results(category))
        elif variables_of(category):
            for result, arguments in results(category).items():
                yield Join(functor, arguments, Sign(result, functor.term.applied_to(_BLANK)))
        else:  # its result does not depend on its argument, so many functors ask the same
            for arguments in results(category._replace(result=category.argument)).values():
                term = functor.term.applied_to(_BLANK)
                yield Join(functor, arguments, Sign(category.result, term))


def _with_filler(filler: Sign, results: dict[Category, frozenset[Sign]]) -> Iterator[Join]:
    """Its argument shows through it."""
    for category, hosts in results.items():
        for host in sorted(hosts, key=str):
            term = filler.term.applied_to(host.term)
            if takes_fillers(host.category) and len(term.constants()) <= len(host.term.constants()):
                yield Join(beside(filler, host.category), frozenset([host]), Sign(category, term))
