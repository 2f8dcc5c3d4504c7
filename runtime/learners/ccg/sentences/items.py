"""How a constant is expressed: by which kind of item, and in which words.

Every item belongs to a constant, its *owner*. A filler has no constant of its own, and belongs to
the one in its features: `N[river]/N[river] : \\x. x`. The probability of a sentence, given its
meaning, is the product over its items of P(kind | owner) and P(words | owner).
"""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from gramlet.runtime.data.examples import text_of
from gramlet.runtime.ir.categories import (
    ANY,
    Bindings,
    Category,
    Functor,
    atoms_of,
    is_variable,
    renamed,
    set_apart,
)
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Sign
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon

Words = tuple[str, ...]
Owner = tuple[str, ...]  # mostly one constant; none, for a filler that may go anywhere

MOST_WORDS = 100  # in a sentence
NEW = " "  # stands for every word that the lexicon lacks
UNKNOWN = "?"  # the constant of a name that was never met

_NEW_WORD = 0.02  # its probability, where nothing speaks for any word
_UNSEEN_KIND = 0.1
# How many uses each form that a pool has seen lends to forms that it has not:
_OPEN_NAME, _OPEN_FUNCTOR, _OPEN_FILLER = 0.003, 0.3, 0.5


class Role(NamedTuple):
    owner: Owner
    kind: Sign  # with variables in the place of its owner, so that all constants share it
    is_filler: bool


@lru_cache(maxsize=1 << 14)
def role_of(sign: Sign) -> Role:
    constants = sign.term.constants()
    features = (name for atom in atoms_of(sign.category) for name in atom.features if name != ANY)
    names = list(dict.fromkeys(constants or features))
    blanks = {name: f"?{number}" for number, name in enumerate(names)}
    kind = Sign(renamed(sign.category, blanks), sign.term.renamed(blanks))
    return Role(tuple(name for name in names if not is_variable(name)), kind, not constants)


def beside(functor: Sign, argument: Category) -> Sign:
    """A filler takes the features of its argument, and so its owner. Other signs stay."""
    bindings, category = Bindings(), functor.category
    if isinstance(category, Functor) and role_of(functor).is_filler:
        bindings.accepts(category.argument, set_apart(argument))
    return Sign(bindings.filled(category), functor.term)


def takes_fillers(category: Category) -> bool:
    """Not that of the constant `_`. As a feature it matches anything, and so would its fillers."""
    return not any(atom.features == (ANY,) for atom in atoms_of(category))


def words_of(sentence: str) -> Words:
    words = tuple(text_of(sentence).form().split())
    if len(words) > MOST_WORDS:
        raise GramletError(f"the sentence has {len(words)} words; the limit is {MOST_WORDS}")
    return words


class Pool(NamedTuple):
    """A distribution over forms: its own, and with the probability `rest` those of `lower`."""

    forms: Mapping[Words, float]
    rest: float
    lower: Hashable | None


class Expression:
    """The lexicon's weights, read as counts and smoothed, so that no word is impossible."""

    def __init__(self, lexicon: Lexicon, arities: Mapping[str, int]) -> None:
        """Constants that take equally many arguments share what is known of word order."""
        self._arities = arities
        self._kinds: dict[Hashable, dict[tuple[Sign, bool], float]] = defaultdict(_counts)
        self._forms: dict[Hashable, dict[Words, float]] = defaultdict(_counts)
        self._pools: dict[Hashable, Pool] = {}
        self.words = sorted({word for item in lexicon for word in item.form.split()})
        for item, count in lexicon.items():
            role, words = role_of(item.sign), tuple(item.form.split())
            for context in (role.owner, self._arity(role.owner)):
                self._kinds[context][role.kind, bool(words)] += count
            for name, _ in self._ladder(role) if words else ():
                self._forms[name][words] += count
        self._totals = {context: sum(counts.values()) for context, counts in self._kinds.items()}
        anything = {(word,): (1 - _NEW_WORD) / len(self.words) for word in self.words}
        self._pools[None] = Pool(anything | {(NEW,): _NEW_WORD}, 0.0, None)
        self._pools["forms", (UNKNOWN,)] = Pool({(NEW,): 1.0}, 0.0, None)

    def of_kind(self, sign: Sign, *, spoken: bool) -> float:
        """The probability that the sign's owner takes this sign, with words or without."""
        role, probability = role_of(sign), _UNSEEN_KIND
        for context in (self._arity(role.owner), role.owner):
            count = self._kinds[context][role.kind, spoken]
            probability = (count + probability) / (self._totals.get(context, 0) + 1)
        return probability

    def was_silent(self, sign: Sign) -> bool:
        role = role_of(sign)
        return bool(self._kinds[role.owner][role.kind, False])

    def pools(self, sign: Sign) -> Iterator[tuple[Hashable, Pool]]:
        """By name: the pool of the sign's forms, and those below it. The last is named None."""
        ladder = self._ladder(role_of(sign))
        for (name, openness), (lower, _) in zip(ladder, [*ladder[1:], (None, 0)], strict=True):
            if name not in self._pools:
                counts = self._forms[name]
                lent = openness * sum(min(count, 1) for count in counts.values()) or 1
                total = sum(counts.values()) + lent
                forms = {words: count / total for words, count in counts.items()}
                self._pools[name] = Pool(forms, lent / total, lower)
            yield name, self._pools[name]
        yield None, self._pools[None]

    def probability(self, sign: Sign, words: Words) -> float:
        """Of an item, given its owner."""
        forms, reach = float(not words), 1.0
        for _, pool in self.pools(sign):
            forms, reach = forms + reach * pool.forms.get(words, 0.0), reach * pool.rest
        return self.of_kind(sign, spoken=bool(words)) * forms

    def _ladder(self, role: Role) -> list[tuple[Hashable, float]]:
        """The names of the pools that count an item, narrowest first, and how open each is."""
        if not role.is_filler:
            openness = _OPEN_FUNCTOR if self._arity(role.owner) else _OPEN_NAME
            return [(("forms", role.owner), openness)]
        return [(role, _OPEN_FILLER), (("fillers", role.owner), _OPEN_FILLER), ("fillers", 1.0)]

    def _arity(self, owner: Owner) -> int:
        return sum(self._arities.get(constant, 0) for constant in owner)


def _counts() -> dict[Any, float]:
    return defaultdict(float)
