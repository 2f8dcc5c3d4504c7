"""The probabilities of a word's readings and of a meaning's forms, for a sampled lexicon.

The chart lists derivations by their items' weights. They are then weighed again:

    P(derivation) = P(meaning) P(forms | their signs, the sounds beside them)

and a word that was seen with that meaning counts as often as it was seen.
"""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cache, cached_property

from gramlet.runtime.data.examples import Text, meanings_of, text_of
from gramlet.runtime.ir.categories import FORWARD, Functor, parse_category
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.terms import Term, parse_term
from gramlet.runtime.learners.ccg.allomorphs import LEFT, RIGHT, Allomorphs, Use
from gramlet.runtime.learners.ccg.lexicons.derivation import Derivation
from gramlet.runtime.learners.ccg.lexicons.grammar import MOST_LISTED, WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.meanings import Meanings
from gramlet.runtime.learners.ccg.model import LexiconModel
from gramlet.runtime.learners.ccg.new_forms import UNKNOWN, Spelling
from gramlet.runtime.learners.ccg.signs.forest import instances
from gramlet.runtime.runs import edits

_LONG_WORD = 40  # letters
_LONGEST_NEW = 30  # letters in an unknown stem


class RankedModel(LexiconModel):
    """Readings and forms come likeliest first, each with its `probability`."""

    def parse(self, word: str, count: int = MOST_LISTED) -> list[Derivation]:
        pool = _pool(count, len(word))
        readings = WordGrammar.parse(self._grammar_for(word), self.spelled(word), pool)
        return self._ranker.ranked(readings)[:count]

    def count_readings(self, word: str) -> int:
        return WordGrammar.count_readings(self._grammar_for(word), self.spelled(word))

    def generate(self, lf: str, count: int = MOST_LISTED) -> list[Derivation]:
        return self._ranker.ranked(super().generate(lf, _pool(count)))[:count]

    @property
    def is_edited(self) -> bool:
        ended = self.run.decided is not None
        return ended and edits.is_edited(self.path, "lexicon.tsv", self.run.manifest.results)

    def _grammar_for(self, word: str) -> WordGrammar:
        """Where the inventory allows it, any stretch of the word may be an unknown item."""
        if not any(pattern.forms.unknown for pattern in self.inventory.types):
            return self
        text = text_of(self.spelled(word))
        whole = text.form()
        items = {item: weight for item, weight in self.lexicon.items() if item.form in whole}
        lexicon = Lexicon(items | dict(self._ranker.new_items(text)), self.lexicon.bound)
        return WordGrammar(lexicon, self.start, self.combinators, self.units)

    @cached_property
    def _ranker(self) -> "Ranker":
        examples = Counter(zip(self.cut_text, self.run.corpus.meanings or (), strict=True))
        return Ranker(examples, self.lexicon, self.inventory, self.vowels, self.is_edited)


def _pool(count: int, letters: int = 0) -> int:
    """How many of the heaviest are weighed again. A count under 1 stays, and is refused."""
    # Weighing a reading costs the square of its length, so a very long word gets fewer.
    most = MOST_LISTED * _LONG_WORD**2 // max(letters, _LONG_WORD) ** 2
    return max(count, most) if count > 0 else count


class Ranker:
    """`examples` counts each word, with spaces at its cuts, and its meaning."""

    def __init__(
        self,
        examples: Mapping[tuple[str, str], int],
        lexicon: Lexicon,
        inventory: Inventory,
        vowels: Collection[str],
        is_edited: bool,
    ) -> None:
        self._lexicon, self._inventory, self._is_edited = lexicon, inventory, is_edited
        self._use: Callable[[Item], Use] = cache(self._find_use)
        self._seen, self._constants = Counter[tuple[str, Term]](), Counter[str]()
        self._uses, self._morphs = Counter[Item](), 0
        words = []
        for morphs, meaning, items, times in _analysed(examples, lexicon):
            self._seen["".join(morphs), meaning] += times
            self._morphs += len(morphs) * times
            for constant in meaning.constants():
                self._constants[constant] += times
            for item in items:
                self._uses[item] += times
            if len(items) == len(morphs):
                words.append(list(map(self._use, items)))
        self._allomorphs, self._total = Allomorphs(words, vowels), self._constants.total() or 1
        self._meanings = Meanings.of(self._with_unknown(), inventory.meanings)

    def _with_unknown(self) -> Iterator[Term]:
        """Each distinct meaning. A constant that was seen once shows where `?` may stand."""
        is_open = any(pattern.forms.unknown for pattern in self._inventory.types)
        for _, meaning in self._seen:
            yield meaning
            for part in meaning.parts() if is_open else ():
                if not part.arguments and self._constants[str(part.head)] == 1:
                    yield meaning.renamed({str(part.head): UNKNOWN})

    def ranked(self, derivations: Sequence[Derivation]) -> list[Derivation]:
        """Of one word or of one meaning. Equally likely ones keep their order."""
        logarithms = list(map(self._log_probability, derivations))
        most = max(logarithms, default=0.0)
        built = [math.exp(each - most) for each in logarithms]
        keys = [("".join(each.form.split()), each.sign.term) for each in derivations]
        alike: dict[tuple[str, Term], float] = defaultdict(float)
        for key, weight in zip(keys, built, strict=True):
            alike[key] += weight
        whole = sum(built)
        weights = [
            weight * (1 / whole + self._seen[key] / (alike[key] or 1)) * math.exp(edit)
            for key, weight, edit in zip(keys, built, self._edits(derivations), strict=True)
        ]
        whole = sum(weights) or 1.0
        pairs = sorted(zip(weights, derivations, strict=True), key=lambda pair: -pair[0])
        return [replace(each, probability=weight / whole) for weight, each in pairs]

    def new_items(self, text: Text) -> Iterator[tuple[Item, float]]:
        """Each stretch of the text as an item of each type that may be unknown."""
        patterns = (pattern for pattern in self._inventory.types if pattern.forms.unknown)
        signs = [sign for pattern in patterns for sign in instances(pattern, Term(UNKNOWN))]
        size = len(text.letters)
        for start in range(size):
            for end in range(start + 1, min(start + _LONGEST_NEW, size) + 1):
                if " " not in (form := text.form(start, end)):
                    weight = self._new_weight(form)
                    yield from ((Item(form, *map(str, sign)), weight) for sign in signs)

    def _new_weight(self, form: str) -> float:
        return self._spelling.probability(form) / self._total

    @cached_property
    def _spelling(self) -> Spelling:
        return Spelling(dict.fromkeys(item.form for item in self._lexicon if item.is_stem))

    def _log_probability(self, derivation: Derivation) -> float:
        """An item's weight is the share of its constant times that of its form. The first gives
        way to the model of meanings."""
        meaning, items = derivation.sign.term, derivation.items
        weights = (self._lexicon.get(item) or self._new_weight(item.form) for item in items)
        shares = ((self._constants[name] or 1) / self._total for name in meaning.constants())
        fit = self._allomorphs.fit([self._use(item) for item in items if item.form])
        return (
            sum(map(math.log, weights))
            - sum(map(self._log_edit, items))
            - sum(map(math.log, shares))
            + self._meanings.log_probability(meaning)
            + math.log(fit or math.ulp(0))
        )

    def _edits(self, derivations: Sequence[Derivation]) -> list[float]:
        logarithms = [sum(map(self._log_edit, each.items)) for each in derivations]
        most = max(logarithms, default=0.0)
        return [each - most for each in logarithms]

    def _log_edit(self, item: Item) -> float:
        """By how much a user has changed its weight. This holds even against remembered words."""
        if not (self._is_edited and item.form and item in self._lexicon):
            return 0.0
        return math.log(self._lexicon[item]) + math.log(self._morphs / (self._uses[item] or 1))

    def _find_use(self, item: Item) -> Use:
        category, host = parse_category(item.category), None
        if isinstance(category, Functor):
            host = RIGHT if category.slash == FORWARD else LEFT
        types = self._inventory.types
        if len({pattern.forms.sounds for pattern in types}) > 1:
            types = tuple(each for each in types if item.sign in instances(each, item.sign.term))
        return Use(item[1:], item.form, host, types[0].forms.sounds if types else ())


def _analysed(
    examples: Mapping[tuple[str, str], int], lexicon: Lexicon
) -> Iterator[tuple[list[str], Term, list[Item], int]]:
    """Each example's morphs, meaning, items and count. A morph is taken to be the heaviest item
    that has its form and only constants of the meaning; a deleted item is left out."""
    by_form: dict[str, list[tuple[Item, set[str]]]] = defaultdict(list)
    constants_of = cache(lambda lf: set(parse_term(lf).constants()))
    for item in lexicon:
        by_form[item.form.replace(" ", "")].append((item, constants_of(item.lf)))

    def items_of(morphs: list[str], meaning: Term) -> list[Item]:
        names = set(meaning.constants())
        fitting = ([item for item, own in by_form[morph] if own <= names] for morph in morphs)
        return [own[0] for own in fitting if own]

    for (word, lf), times in examples.items():
        morphs = word.split()
        found = ((meaning, items_of(morphs, meaning)) for meaning in meanings_of(lf))
        yield morphs, *max(found, key=lambda pair: len(pair[1])), times
