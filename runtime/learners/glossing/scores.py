"""Glosses against gold, as the SIGMORPHON 2023 shared task scores them (Ginn et al. 2023).

A gloss is right if it equals the gold one at the same place in its sentence. Morphemes are parted
at spaces and hyphens, so one too many or too few shifts all that follow.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from gramlet.runtime.data.interlinear import Sentence
from gramlet.runtime.data.scores import Score
from gramlet.runtime.files.grids import Grid, score_grid
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.glossing.words import pieces_of

_LEVELS, _GROUPS = ("word", "morpheme"), ("all", "seen", "new")


@dataclass(frozen=True)
class GlossScores:
    right: Counter[tuple[str, str]]  # by level and group of words
    total: Counter[tuple[str, str]]
    averages: dict[str, float]  # by level, the mean of the sentences' accuracies
    morphs: Score | None  # of the cuts, if both have them

    def accuracy(self, level: str = "word", words: str = "all") -> float | None:
        """`level` is word or morpheme, and `words` is all, seen or new."""
        total = self.total[level, words]
        return self.right[level, words] / total if total else None

    def scores(self) -> dict[str, Score]:
        """An accuracy stands as precision, recall and F alike."""
        found = {
            f"{group}_{level}_accuracy".removeprefix("all_"): Score.of(share, share)
            for group in _GROUPS
            for level in _LEVELS
            if (share := self.accuracy(level, group)) is not None
        }
        return found | ({"morphs": self.morphs} if self.morphs else {})

    def as_json(self) -> dict[str, Any]:
        found: dict[str, Any] = {}
        for level in _LEVELS:
            groups = {
                group: {"accuracy": self.accuracy(level, group), "count": self.total[level, group]}
                for group in _GROUPS
                if self.total[level, group]
            }
            found[level] = groups.pop("all") | {"average_accuracy": self.averages[level]} | groups
        return found | ({"morphs": self.morphs.as_json()} if self.morphs else {})

    def __str__(self) -> str:
        rows = [
            [f"{group} words", f"{self.total['word', group]:,}"]
            + [f"{self.accuracy(level, group):.3f}" for level in _LEVELS]
            for group in _GROUPS
            if self.total["word", group]
        ]
        note = "--model DIR scores seen and new words apart." * (len(rows) == 1)
        header = ["", "count", "word accuracy", "morpheme accuracy"]
        grids = [Grid("Glosses", [header, *rows], note=note)]
        grids += [score_grid("Cuts", {"morphs": self.morphs})] if self.morphs else []
        return "\n".join(map(str, grids))


def compare_glosses(
    predicted: Sequence[Sentence], gold: Sequence[Sentence], is_seen: Callable[[str], bool] | None
) -> GlossScores:
    """Sentences without gold glosses do not count."""
    right, total = Counter[tuple[str, str]](), Counter[tuple[str, str]]()
    shares: dict[str, list[float]] = {level: [] for level in _LEVELS}
    for found, wanted in zip(predicted, gold, strict=True):
        groups = [""] * len(wanted.gloss_tokens)  # for glosses that belong to no word
        if is_seen and wanted.glosses:
            words = (w for w, gloss in zip(wanted.words, wanted.glosses, strict=True) if gloss)
            groups = ["seen" if is_seen(word) else "new" for word in words]
        for level in _LEVELS if groups else ():
            guesses = [piece for token in found.gloss_tokens for piece in _split(token, level)]
            pairs = zip(wanted.gloss_tokens, groups, strict=True)
            answers = [(piece, group) for token, group in pairs for piece in _split(token, level)]
            hits = [
                own for guess, (piece, own) in zip(guesses, answers, strict=False) if guess == piece
            ]
            right.update((level, each) for group in hits for each in ("all", group))
            total.update((level, each) for _, group in answers for each in ("all", group))
            shares[level].append(len(hits) / len(answers))
    if not total:
        raise GramletError("the gold has no glosses")
    averages = {level: sum(own) / len(own) for level, own in shares.items()}
    return GlossScores(right, total, averages, _morph_score(predicted, gold))


def _split(token: str, level: str) -> list[str]:
    return token.split("-") if level == "morpheme" else [token]


def _morph_score(predicted: Sequence[Sentence], gold: Sequence[Sentence]) -> Score | None:
    """The morphs that a word's two analyses share, in whatever case."""
    correct = made = wanted = 0
    for found, right in zip(predicted, gold, strict=True):
        for ours, theirs in zip(found.morphs, right.morphs, strict=False):
            if theirs:
                one, other = (Counter(pieces_of(each.lower())) for each in (ours, theirs))
                correct += (one & other).total()
                made, wanted = made + one.total(), wanted + other.total()
    return Score.counted(correct, made, wanted) if wanted else None
