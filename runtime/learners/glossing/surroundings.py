"""What decides among a word's readings: the words around it, and the translation."""

import math
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from functools import lru_cache
from itertools import repeat
from typing import NamedTuple

import regex

from gramlet.runtime.learners.glossing.choice import Choice
from gramlet.runtime.learners.glossing.readings import Candidate
from gramlet.runtime.learners.glossing.stems import KNOWN, NEW, nearest_affix
from gramlet.runtime.learners.glossing.words import Token, parts_of

_WORD = regex.compile(r"[\p{L}\p{M}]+")
_CLIPPED = 4  # letters by which a word of the translation is known, whatever its inflection
_FACTORS = ("affixes", "stem", "forms", "sounds")


class Readings(NamedTuple):
    """A word's candidates, with all that is the same wherever the word stands."""

    candidates: Sequence[Candidate]
    priors: Sequence[float]
    measures: Sequence[dict[str, float]]
    traits: dict[str, list[int]]
    keywords: Sequence[frozenset[str]]  # per candidate, the words of its stem's gloss
    likeliest: Sequence[str]  # the constants of the first candidate


def described(candidates: Sequence[Candidate], classes: Mapping[str, str]) -> Readings:
    """`classes` has each stem's commonest affix."""
    likeliest = candidates[0].analysis.chain
    if len(candidates) == 1:
        return Readings(candidates, (), (), {}, (), likeliest)
    seen = sum(each.times for each in candidates)
    traits: dict[str, list[int]] = defaultdict(list)
    for number, ((_, chain), stem, *_) in enumerate(candidates):
        for trait in dict.fromkeys(chain if stem in (KNOWN, NEW) else (*chain, f"{stem} stem")):
            traits[trait].append(number)
    return Readings(
        candidates,
        [math.log(each.prior) for each in candidates],
        [_measures(each, seen, classes) for each in candidates],
        {trait: own for trait, own in traits.items() if len(own) < len(candidates)},
        [_keywords(parts_of(each.analysis.chain)[1]) for each in candidates],
        likeliest,
    )


def _measures(candidate: Candidate, seen: int, classes: Mapping[str, str]) -> dict[str, float]:
    (forms, chain), kind, prior, times, factors = candidate
    before, stem, after = parts_of(chain)
    measures = {"prior of a seen word" if seen else "prior of a new word": math.log(prior)}
    if times:
        measures[f"seen {min(times, 3)} of {min(seen, 6)} times"] = 1.0
    elif stem in classes:
        measures[f"stem like {classes[stem]} with {nearest_affix(before, after)}"] = 1.0
    if not seen:
        measures |= {name: math.log(each) / 3 for name, each in zip(_FACTORS, factors, strict=True)}
        measures["morphs"] = len(forms)
        measures[f"{kind} stem of {min(len(forms[len(before)]), 6)} letters"] = 1.0
    return measures


def choices(
    tokens: Sequence[Token], readings: Sequence[Readings], translation: str
) -> Iterator[tuple[int, Choice]]:
    """For each word that has more than one reading, its place and the choice to be made."""
    translated = _keywords(translation)
    shared = [f"translation {word}" for word in sorted(translated)] or ["no translation"]
    for place, own in enumerate(readings):
        if len(own.candidates) > 1:
            measures = own.measures
            if translated:
                echoes = map(_echo, own.keywords, own.candidates, repeat(translated))
                measures = list(map(dict.__or__, measures, echoes))
            cues = [*_cues(tokens, readings, place), *shared]
            yield place, Choice(own.priors, measures, own.traits, cues)


def _echo(words: frozenset[str], candidate: Candidate, translated: frozenset[str]) -> dict:
    if not words:
        return {}
    found = "not in" if words.isdisjoint(translated) else "in"
    return {f"{'seen' if candidate.times else candidate.stem} stem {found} the translation": 1.0}


def _cues(tokens: Sequence[Token], readings: Sequence[Readings], place: int) -> Iterator[str]:
    token = tokens[place]
    yield "anywhere"
    yield f"word {token.word}"
    yield f"ending {token.word[-2:]}"
    yield f"mark after {token.after[:1]}"
    yield f"capital {token.written[:1].isupper()} {place == 0}"
    for step in (-2, -1, 1, 2):
        if not 0 <= place + step < len(tokens):
            yield f"at {step} edge"
            continue
        other = tokens[place + step]
        yield from (f"at {step} gloss {each}" for each in readings[place + step].likeliest)
        if abs(step) == 1:
            yield f"at {step} word {other.word}"
            yield f"at {step} mark {other.before[:1]} {other.after[:1]}"


@lru_cache(maxsize=50_000)
def _keywords(text: str) -> frozenset[str]:
    if text.isupper():
        return frozenset()
    return frozenset(word[:_CLIPPED] for word in _WORD.findall(text.lower()))
