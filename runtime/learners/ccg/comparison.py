"""One lexicon against another, as in the paper's Tables 1 and 4. Weights play no part."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import dataclass

from gramlet.runtime.data.examples import Example
from gramlet.runtime.data.scores import Score
from gramlet.runtime.files.grids import Grid, score_grid
from gramlet.runtime.ir.units import cut
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item


@dataclass(frozen=True)
class Matches:
    """How many of the predicted items have a counterpart among the gold ones."""

    predicted: int
    gold: int
    exact: int  # the same form and sign
    near: int  # the same sign, and a form at most one letter away
    lf: int  # the same sign

    @property
    def score(self) -> Score:
        return Score.counted(self.exact, self.predicted, self.gold)


@dataclass(frozen=True)
class Comparison:
    stems: Matches
    affixes: Matches
    total: Matches

    @property
    def score(self) -> Score:
        return self.total.score

    def as_json(self) -> dict[str, dict[str, float]]:
        return {
            name: {**part.score.as_json(), **vars(part)} for name, part in self._parts().items()
        }

    def __str__(self) -> str:
        parts = self._parts()
        rows = [[name, *map(str, vars(part).values())] for name, part in parts.items()]
        counts = Grid("", [["", "items", "gold", "exact", "near", "LF"], *rows])
        return f"{score_grid('', {name: part.score for name, part in parts.items()})}\n\n{counts}"

    def _parts(self) -> dict[str, Matches]:
        return {"lexicon": self.total, "stems": self.stems, "affixes": self.affixes}


def compare(predicted: Collection[Item], gold: Collection[Item]) -> Comparison:
    stems, affixes = (
        _matches(*([item for item in items if item.is_stem == kind] for items in (predicted, gold)))
        for kind in (True, False)
    )
    total = Matches(*map(int.__add__, vars(stems).values(), vars(affixes).values()))
    return Comparison(stems, affixes, total)


def usable_in(items: Collection[Item], examples: Collection[Example]) -> list[Item]:
    """The items whose form and constants are both in one of these examples."""
    words: dict[str, set[str]] = defaultdict(set)
    for example in examples:
        for constant in example.meaning.constants():
            words[constant].add(example.word)
    everywhere = {example.word for example in examples}
    return [
        item
        for item in items
        if any(
            item.form in word
            for word in everywhere.intersection(*(words[x] for x in item.sign.term.constants()))
        )
    ]


def _matches(predicted: list[Item], gold: list[Item]) -> Matches:
    forms: dict[tuple[str, str], set[str]] = defaultdict(set)
    for item in gold:
        forms[item.category, item.lf].add(item.form)
    pairs = [(item.form, forms[item.category, item.lf]) for item in predicted]
    return Matches(
        len(predicted),
        len(gold),
        exact=sum(form in wanted for form, wanted in pairs),
        near=sum(
            form in wanted or any(is_near(form, other) for other in wanted)
            for form, wanted in pairs
        ),
        lf=sum(bool(wanted) for _, wanted in pairs),
    )


def is_near(one: str, other: str) -> bool:
    """Whether adding, dropping or changing at most one letter turns one form into the other."""
    short, long = sorted((cut(one, "characters"), cut(other, "characters")), key=len)
    same = next((n for n, letter in enumerate(short) if letter != long[n]), len(short))
    return long[same + 1 :] in (short[same:], short[same + 1 :])
