import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramlet.runtime.data.underlying import align
from gramlet.runtime.ir.terms import parse_term
from gramlet.runtime.learners.glossing.choice import _PENALTY, Choice, Chooser, _Design
from gramlet.runtime.learners.glossing.words import (
    Orthography,
    chain_of,
    chains_of,
    gloss_of,
    meaning_of,
)


@given(st.lists(st.text("ax.-=()[],\\|?", min_size=1, max_size=8), min_size=1, max_size=4))
def test_any_gloss_is_a_meaning_and_comes_back(glosses):
    for gloss, chain in chains_of(glosses).items():
        meaning = meaning_of(chain)
        assert len(parse_term(meaning).constants()) == len(chain)
        assert gloss_of(chain_of(meaning)) == gloss


def test_the_stem_is_found():
    chains = chains_of(["IV-happen-PST", "3sg-go=and", "DEM-ERG", "man-ERG", "DEM", "dog-ERG"])
    assert chains["IV-happen-PST"] == ("IV-", "happen", "-PST")
    assert chains["3sg-go=and"] == ("3sg-", "go", "=and")
    assert chains["DEM-ERG"] == ("DEM", "-ERG")


@pytest.mark.parametrize(
    ("word", "morphs", "places"),
    [
        ("evler", "ev ler", [[2]]),
        ("žeka", "žeku a", [[3]]),
        ("mesedyos", "mesed s", [[5, 6, 7]]),
        ("bákà", "ba ka ∅", [[2], [4]]),
    ],
)
def test_underlying_forms_limit_the_cuts(word, morphs, places):
    assert align(list(word), morphs.split()).places == places


def test_marks_inside_words_are_letters():
    token = Orthography.of(["ka:li,", "ti:", "b'a.", "¿mo?"]).token
    assert token("¿Ti:,") == ("¿", "Ti:", ",", "ti:")
    assert token("ta'.").word == "ta'"


def test_the_matrices_agree_with_the_chooser_and_give_its_slope():
    generator = np.random.default_rng(0)
    choices = [
        Choice(
            generator.normal(size=3).tolist(),
            [{"size": generator.normal()}, {}, {"size": 1.0, "odd": 1.0}],
            {"PL": [0, 2], str(generator.integers(3)): [1]},
            generator.choice(list("abcde"), 2, replace=False).tolist(),
        )
        for _ in range(12)
    ]
    answers = generator.integers(3, size=12).tolist()
    design = _Design(choices, answers)
    point = generator.normal(size=len(design.scales))
    values, weights = point * design.scales, {}
    for column, value in enumerate(values):
        trait, cue = design.name(column)
        weights.setdefault(trait, {})[cue] = value
    scores = [Chooser(weights).scores(each) for each in choices]
    plain = sum(np.logaddexp.reduce(own) - own[n] for own, n in zip(scores, answers, strict=True))
    loss, slope = design.loss(point)
    assert loss == pytest.approx(plain + (_PENALTY * values**2).sum() / 2)
    steps = [(design.loss(point + step)[0] - loss) / 1e-6 for step in 1e-6 * np.eye(len(point))]
    assert slope == pytest.approx(steps, abs=1e-4)
