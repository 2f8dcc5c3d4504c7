"""What a stretch of letters may be as a stem: a known one, one in a new form, or a new one."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import groupby
from typing import NamedTuple

from gramlet.runtime.learners.ccg.meanings import Backoff, Event
from gramlet.runtime.learners.ccg.new_forms import UNKNOWN, Spelling
from gramlet.runtime.learners.glossing.words import Analysis, Chain, constant_of, parts_of

KNOWN, VARIANT, NEW, COPIED = "known", "variant", "new", "copied"

_VARIANT = 0.1  # the chance that a known stem comes in a new form
_FEW_COPIES = 0.01  # a share of the stems that is too small to try


class Stem(NamedTuple):
    prior: float  # of its constant
    share: float  # of its form, given that
    form: str
    constant: str
    kind: str


class Stems:
    def __init__(
        self, analyses: Sequence[Analysis], forms: Iterable[tuple[str, str, float]]
    ) -> None:
        """`forms` has each item of the lexicon: its form, its constant, and the form's share."""
        parts = [parts_of(each.chain) for each in analyses]
        self._counts = Counter(stem for _, stem, _ in parts)
        once = sum(count == 1 for count in self._counts.values())
        self._new = (once + 1) / (len(parts) + 2)  # Good and Turing's estimate
        self._unit = (1 - self._new) / max(len(parts), 1)
        self._count_affixes(parts)
        self.known: dict[str, list[Stem]] = {}
        self._similar: dict[str, list[str]] = defaultdict(list)
        items = list(forms)
        for form, constant, share in items:
            stem = Stem(self._prior(constant), share, form, constant, KNOWN)
            self.known.setdefault(form, []).append(stem)
            for core in _cores(form):
                self._similar[core].append(constant)
        copies = sum(constant_of(form) == constant.lower() for form, constant, _ in items)
        self._copied = copies / (len(items) + 1)
        self.spelling = Spelling(self.known)

    def _count_affixes(self, parts: Sequence[tuple[Chain, str, Chain]]) -> None:
        beside: Counter[Event] = Counter()
        nearest: dict[str, Counter[str]] = defaultdict(Counter)
        for before, stem, after in parts:
            beside[stem, ((False, *before[-1:]),)] += 1
            beside[stem, ((True, *after[:1]),)] += 1
            nearest[stem][nearest_affix(before, after)] += 1
        self._beside = Backoff(beside)
        # A stem's commonest affix stands for its part of speech.
        self.classes = {stem: max(own, key=own.__getitem__) for stem, own in nearest.items()}

    def guesses(self, form: str) -> Iterator[Stem]:
        """All but the stems that are known to have this form."""
        known = [stem.constant for stem in self.known.get(form, ())]
        similar = dict.fromkeys(
            stem for core in _cores(form) for stem in self._similar.get(core, ())
        )
        for stem in similar:
            if stem not in known:
                share = _VARIANT / (1 + self._counts[stem])
                yield Stem(self._prior(stem), share, form, stem, VARIANT)
        yield Stem(self._new, spelled := self.spelling.probability(form), form, UNKNOWN, NEW)
        if self._copied > _FEW_COPIES and form and not known:  # as names and loans are glossed
            yield Stem(self._new, spelled * self._copied, form, constant_of(form), COPIED)

    def fit(self, stem: Stem, before: Chain, after: Chain) -> float:
        """How many times likelier the stem is between these affixes than it is at large."""
        left = self._beside.refined(stem.prior, stem.constant, ((False, *before[-1:]),), 1)
        right = self._beside.refined(stem.prior, stem.constant, ((True, *after[:1]),), 1)
        return left * right / stem.prior**2

    def _prior(self, stem: str) -> float:
        return self._unit * (self._counts[stem] or 1)


def nearest_affix(before: Chain, after: Chain) -> str:
    return after[0] if after else before[-1] if before else ""


@lru_cache(maxsize=100_000)
def _cores(form: str) -> tuple[str, ...]:
    """What two forms of a stem may share: all but accents, tones, length and the last letter."""
    letters = filter(str.isalnum, unicodedata.normalize("NFD", form))
    bare = "".join(letter for letter, _ in groupby(letters))
    return (bare, bare[:-1]) if len(bare) > 3 else (bare,) * (len(bare) > 1)
