"""From sentences to their glosses, and the training of the choice among readings."""

import math
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from functools import cached_property, lru_cache
from itertools import accumulate, pairwise
from typing import Any, NamedTuple, Self

from gramlet.runtime.data.examples import LONGEST_WORD
from gramlet.runtime.data.interlinear import SEPARATOR, Sentence, is_punctuation
from gramlet.runtime.learners.ccg.new_forms import UNKNOWN
from gramlet.runtime.learners.glossing.choice import Choice, Chooser
from gramlet.runtime.learners.glossing.glossed import Gloss, GlossedWord
from gramlet.runtime.learners.glossing.readings import Candidate, Settings, WordReader
from gramlet.runtime.learners.glossing.stems import COPIED, KNOWN, NEW
from gramlet.runtime.learners.glossing.surroundings import Readings, choices, described
from gramlet.runtime.learners.glossing.words import (
    SILENT,
    Analysis,
    Chain,
    Orthography,
    Token,
    constant_of,
    gloss_of,
    joined,
    parts_of,
    pieces_of,
)

_FOLDS = 4
_MOST_WORDS = 40_000  # that the choice is trained on
_UNTRANSLATED = 5  # one sentence in so many is also trained on without its translation
_CACHED = 100_000


class Example(NamedTuple):
    """A sentence of the training text, with the sampler's analysis of each word."""

    sentence: Sentence
    analyses: Sequence[Analysis]


class Glosser:
    def __init__(
        self,
        examples: Sequence[Example],
        settings: Settings,
        orthography: Orthography,
        chooser: Chooser,
        edits: Mapping[tuple[str, str], float] | None = None,
    ) -> None:
        self._examples, self._settings, self._orthography = examples, settings, orthography
        self.chooser, self._edits = chooser, edits
        counts = Counter(analysis for each in examples for analysis in each.analyses)
        self._reader = WordReader(counts, settings, edits)
        self.token: Callable[[str], Token] = lru_cache(_CACHED)(orthography.token)
        self.readings: Callable[[str, str], Readings] = lru_cache(_CACHED)(self._find_readings)
        self._written: Callable[..., tuple[str, str]] = lru_cache(_CACHED)(self._find_written)

    @classmethod
    def trained(
        cls, examples: Sequence[Example], settings: Settings, spelling: Orthography
    ) -> Self:
        """Each part of the text is read by the counts of the other parts, so that the choice is
        learned among the readings that new text will have."""
        words = sum(len(each.analyses) for each in examples)
        step = math.ceil(words / _MOST_WORDS)
        found: list[tuple[Choice, int]] = []
        for start, end in pairwise(len(examples) * n // _FOLDS for n in range(_FOLDS + 1)):
            rest = cls([*examples[:start], *examples[end:]], settings, spelling, Chooser({}))
            for number in range(start, end, step):
                found += rest._answers(examples[number], number // step % _UNTRANSLATED == 0)
        return cls(examples, settings, spelling, Chooser.trained(found))

    def without(self, start: int, end: int) -> "Glosser":
        """One that has not seen these examples."""
        rest = [*self._examples[:start], *self._examples[end:]]
        return Glosser(rest, self._settings, self._orthography, self.chooser, self._edits)

    def has_seen(self, word: str) -> bool:
        return self.token(word).word in self._reader.seen

    def gloss(self, sentence: Sentence, count: int = 1) -> list[GlossedWord]:
        """Its own glosses are never looked at."""
        tokens = list(map(self.token, sentence.words))
        given = sentence.morphs or [""] * len(tokens)
        readings = [
            self.readings(token.word, cut) for token, cut in zip(tokens, given, strict=True)
        ]
        ranked: list[Any] = [[(1.0, 0)]] * len(tokens)
        for place, choice in choices(tokens, readings, sentence.translation):
            scores = self.chooser.scores(choice, self._settings.neighbours)
            ranked[place] = _ranked(scores, readings[place].candidates)[:count]
        words = []
        for word, token, cut, best in zip(sentence.words, tokens, given, ranked, strict=True):
            glosses = [Gloss(*self._written(token, cut, number), share) for share, number in best]
            if sentence.morphs and not cut:  # punctuation that the given morphs leave out
                glosses = [Gloss("", "", 1.0)]
            words.append(GlossedWord(word, glosses, token.word in self._reader.seen))
        return words

    def cuts(self, word: str) -> list[str]:
        """The letters of each morph of the likeliest reading, as they are written."""
        token = self.token(word)
        forms = self.readings(token.word, "").candidates[0].analysis.forms
        pieces = list(filter(None, _as_written(forms, token)))
        pieces[0] = token.before + pieces[0]
        pieces[-1] += token.after
        return pieces

    def _answers(self, example: Example, also_untranslated: bool) -> Iterator[tuple[Choice, int]]:
        tokens = list(map(self.token, example.sentence.words))
        readings = [self.readings(token.word, "") for token in tokens]
        translation = example.sentence.translation
        for text in [translation] + [""] * (also_untranslated and bool(translation)):
            for place, choice in choices(tokens, readings, text):
                answer = _answer(readings[place].candidates, example.analyses[place].chain)
                if answer is not None:
                    yield choice, answer

    def _find_readings(self, word: str, morphs: str) -> Readings:
        """There is at least one."""
        if is_punctuation(word) and word not in self._reader.seen:
            found = [Candidate(Analysis((word,), (constant_of(word),)), KNOWN, 1.0)]
        elif len(word) > LONGEST_WORD or len(morphs) > 2 * LONGEST_WORD:
            found = []
        elif morphs and not is_punctuation(word):
            found = self._given(word, self._forms(morphs))
        else:
            found = self._reader.readings(word)
        forms = self._forms(morphs) if morphs else (word,)
        unknown = Analysis(forms, (UNKNOWN, *[f"-{UNKNOWN}"] * (len(forms) - 1)))
        return described(found or [Candidate(unknown, NEW, 1.0)], self._reader.stems.classes)

    def _given(self, word: str, forms: tuple[str, ...]) -> list[Candidate]:
        """Without \\m lines in training, the letters may say more than underlying forms do."""
        if self._underlying_reader is self._reader and "".join(forms) != word:
            found = self._reader.readings(word)
            fitting = [each for each in found if len(each.analysis.forms) == len(forms)]
            if fitting and fitting[0].stem != NEW:
                return fitting
        return self._underlying_reader.readings("".join(forms), forms)

    def _find_written(self, token: Token, given: str, number: int) -> tuple[str, str]:
        """A reading as \\m and \\g have it."""
        analysis, stem = self.readings(token.word, given).candidates[number][:2]
        if is_punctuation(token.word) and not self._glosses_punctuation:
            return given, ""
        forms, chain = _as_written(analysis.forms, token), analysis.chain
        if stem == COPIED:
            before, _, after = parts_of(chain)
            chain = (*before, constant_of(forms[len(before)]), *after)
        if given:
            separators = [*SEPARATOR.findall(given), ""]
            pieces = (gloss_of([constant.strip("-=")]) for constant in chain)
            return given, "".join(map(str.__add__, pieces, separators))
        usual = self._usual_morphs.get
        underlying = list(map(usual, zip(*analysis, strict=True), forms))
        return usual(analysis) or joined(underlying, chain), gloss_of(chain)

    def _forms(self, morphs: str) -> tuple[str, ...]:
        pieces = (self.token(piece).word for piece in pieces_of(morphs))
        return tuple("" if piece == SILENT else piece for piece in pieces)

    @cached_property
    def _with_morphs(self) -> Counter[tuple[Analysis, str]]:
        if not any(any(each.sentence.morphs) for each in self._examples):
            return Counter()
        pairs = (zip(each.analyses, each.sentence.morphs, strict=True) for each in self._examples)
        return Counter(pair for own in pairs for pair in own)

    @cached_property
    def _underlying_reader(self) -> WordReader:
        """It knows morphs as the \\m lines write them."""
        if not self._usual_morphs:
            return self._reader
        counts: Counter[Analysis] = Counter()
        for (analysis, morphs), count in self._with_morphs.items():
            counts[analysis._replace(forms=self._forms(morphs)) if morphs else analysis] += count
        return WordReader(counts, self._settings, self._edits)

    @cached_property
    def _usual_morphs(self) -> dict[Hashable, str]:
        """What \\m has for a whole analysis, and for a form with its constant."""
        found: dict[Hashable, Counter[str]] = defaultdict(Counter)
        for (analysis, morphs), count in self._with_morphs.items():
            if morphs:
                found[analysis][morphs] += count
                for item, piece in zip(zip(*analysis, strict=True), pieces_of(morphs), strict=True):
                    found[item][piece] += 1
        return {key: max(counts, key=counts.__getitem__) for key, counts in found.items()}

    @cached_property
    def _glosses_punctuation(self) -> bool:
        """Whether the training text repeats in \\g the marks that stand alone."""
        sentences = [each.sentence for each in self._examples]
        if not (omitted := sum(each.glosses.count("") for each in sentences)):
            return True
        return omitted < sum(is_punctuation(word) for each in sentences for word in each.words) / 2


_HELP = 1 / 5  # of its weight, which a reading with `?` keeps: a likely guess helps the reader more


def _ranked(scores: Sequence[float], candidates: Iterable[Candidate]) -> list[tuple[float, int]]:
    """Each reading's probability and number, the likeliest first."""
    most = max(scores)
    weights = [
        math.exp(score - most) * (_HELP if each.stem == NEW else 1)
        for score, each in zip(scores, candidates, strict=True)
    ]
    whole = sum(weights)
    return sorted(((each / whole, n) for n, each in enumerate(weights)), key=lambda pair: -pair[0])


def _answer(candidates: Sequence[Candidate], chain: Chain) -> int | None:
    """The number of the right reading; failing that, of the one with its affixes and `?`."""
    chains = [each.analysis.chain for each in candidates]
    if chain in chains:
        return chains.index(chain)
    before, stem, after = parts_of(chain)
    near = ((*before, guess, *after) for guess in (stem.lower(), UNKNOWN))
    return next((chains.index(each) for each in near if each in chains), None)


def _as_written(forms: Sequence[str], token: Token) -> list[str]:
    """With the word's own capitals."""
    if "".join(forms) != token.word or len(token.word) != len(token.written):
        return list(forms)
    return [token.written[a:b] for a, b in pairwise(accumulate(map(len, forms), initial=0))]
