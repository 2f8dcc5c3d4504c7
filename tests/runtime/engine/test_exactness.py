"""The chain's segmentations follow the posterior that brute force finds."""

import numpy as np
import pytest
from reference.adaptor_grammars import COLLOC, UNIGRAM, tables_of, utterances_of
from reference.monte_carlo import assert_follows, distance_and_limit
from reference.stories import joint, posterior
from scipy import stats

from gramlet.runtime.engine import chain as chain_module
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.ir.grammar import Beta, Gamma, PitmanYor

LEFT = """
    Words -> Word | Words Word
    @Word -> Stem | Stem Letter | ab
    @Stem -> Letter | Letter Letter
    Letter -> a | b
"""
SHORT_WORDS = "@Word -> Letter | Letter Letter; Letter -> a | b"
THREE_LEVELS = (
    f"S -> Big | Big Big; @Big -> Small | Small Small; @Small -> Word | Word Word; {SHORT_WORDS}"
)
FILLERS = f"""
    S -> Group | Group S
    @Group -> Part | Part Part
    Part -> Word | Letter | m
    {SHORT_WORDS} | m
"""
ABOVE_AND_BELOW = """
    S -> Pair | Word | Pair S | Word S
    Word -> Pair | Letter Pair
    @Pair -> Inner | Inner Inner
    Inner -> Letter
    Letter -> a | b
"""


def sampled(
    text,
    lines,
    discount,
    *,
    concentration=1.0,
    sweeps=30_000,
    segments=("Word",),
    marks="",
    relabel=True,
    move=Chain.sweep,
):
    """Some segmentations, and their exact distribution."""
    tables = tables_of(text, PitmanYor(discount, concentration))
    symbols = list(map(tables.symbols.index, segments))
    utterances = utterances_of(tables, lines, segments, marks)
    chain, samples = Chain.start(tables, utterances, seed=0, relabel=relabel), []
    for _ in range(sweeps):
        move(chain)
        samples.append(tuple(chain.cuts(symbols).tolist()))
    return samples, posterior(tables, utterances, symbols)


def test_brute_force_knows_that_abab_is_ab_twice():
    tables = tables_of(UNIGRAM)
    exact = posterior(tables, utterances_of(tables, ["abab"]), [tables.symbols.index("Word")])
    assert exact[True, False, True, False] == pytest.approx(0.649, abs=0.0005)


@pytest.mark.parametrize(
    ("text", "lines", "discount", "relabel"),
    [
        pytest.param(UNIGRAM, ["abab"], 0.0, False, id="one level"),
        pytest.param(UNIGRAM, ["abab", "ab", "aa"], 0.5, True, id="one level, discount"),
        pytest.param(COLLOC, ["abab", "b"], 0.0, False, id="two levels"),
        pytest.param(COLLOC, ["abab", "ab"], 0.0, True, id="two levels, relabelling"),
        pytest.param(COLLOC, ["aaa", "aab"], 0.5, False, id="two levels, discount"),
        pytest.param(COLLOC, ["abab", "ab"], 0.5, True, id="two levels, both"),
        pytest.param(LEFT, ["abab", "aba"], 0.3, True, id="left recursion"),
    ],
)
def test_samples_follow_the_posterior(text, lines, discount, relabel):
    assert_follows(*sampled(text, lines, discount, relabel=relabel, sweeps=60_000))


def test_a_sampler_that_always_accepts_is_caught():
    samples, exact = sampled(
        UNIGRAM, ["abab"], 0.0, move=lambda chain: chain._redraw(np.array([0])), sweeps=10_000
    )
    distance, limit = distance_and_limit(samples, exact)
    print(f"total variation {distance:.4f}, limit {limit:.4f}")
    assert distance > 10 * limit


@pytest.mark.parametrize(
    ("text", "lines", "options"),
    [
        pytest.param(UNIGRAM, ["a|bab", "ab", "a=ba"], {}, id="one level"),
        pytest.param(COLLOC, ["a|b", "a=b", "abab"], {}, id="two levels, lines that disagree"),
        pytest.param(COLLOC, ["a|aa=a", "aa"], {}, id="two levels, repeats in a known line"),
        pytest.param(COLLOC, ["aaa|a", "a=a"], {"relabel": False}, id="no relabelling"),
        pytest.param(THREE_LEVELS, ["a|ba", "ab=a"], {}, id="three levels"),
        pytest.param(FILLERS, ["a|ma", "a=m"], {"marks": "m"}, id="fillers and marks"),
        pytest.param(FILLERS, ["aa|a", "a=a"], {}, id="fillers"),
        pytest.param(
            ABOVE_AND_BELOW,
            ["a|aa", "a=a"],
            {"segments": ("Word", "Inner")},
            id="an adaptor above and below segments",
        ),
    ],
)
def test_samples_follow_the_posterior_given_known_cuts(text, lines, options):
    """At a higher concentration these chains mix faster, so the limit is tighter."""
    assert_follows(*sampled(text, lines, 0.3, concentration=6.0, sweeps=20_000, **options))


@pytest.mark.parametrize("element", ["Element -> Word", "@Element -> Word | Word Word"])
@pytest.mark.parametrize("line", ["ababaab", "ab|aba=ab"])
def test_resampling_a_line_in_windows_is_exact(element, line, monkeypatch):
    """Elements fit the windows. Longer ones move too seldom for so few sweeps to show a bias."""
    monkeypatch.setattr(chain_module, "WINDOW", 4)
    assert_follows(
        *sampled(f"S -> Element | Element S; {element}; {SHORT_WORDS}", [line], 0.3, sweeps=50_000)
    )


@pytest.mark.parametrize(
    "lines",
    [["a"] * 5 + ["aa"], ["a", "b", "c", "d", "e", "f", "g", "hh"]],
    ids=["repeats", "all new"],
)
def test_parameters_follow_their_posterior_when_the_data_move_them(lines):
    """An outcome is a segmentation, with the third of its prior that each parameter lies in."""
    text = "S -> Word | Word Word; @Word -> L | L L; L -> " + " | ".join("abcdefgh")
    tables = tables_of(text, PitmanYor(Beta(1, 1), Gamma(1, 3)), fixed=["S", "L"])
    utterances = utterances_of(tables, lines)
    word, priors = [tables.symbols.index("Word")], (stats.beta(1, 1), stats.gamma(1, scale=3))
    ranks = np.mgrid[0:90, 0:90].reshape(2, -1)
    grid = [prior.ppf((rank + 0.5) / 90) for prior, rank in zip(priors, ranks, strict=True)]
    found = joint(tables, utterances, word, [grid])
    total, thirds = sum(found.values()).sum(), 3 * (ranks[0] // 30) + ranks[1] // 30
    exact = {
        (cuts, third): share / total
        for cuts, chances in found.items()
        for third, share in enumerate(np.bincount(thirds, chances))
    }
    moved = np.abs(np.bincount(thirds, sum(found.values())) / total - 1 / 9).sum() / 2
    assert moved > 0.3
    chain, samples = Chain.start(tables, utterances, seed=0), []
    bounds = [prior.ppf([1 / 3, 2 / 3]) for prior in priors]
    for _ in range(15_000):
        chain.sweep()
        row, column = map(np.searchsorted, bounds, (chain.discounts[0], chain.concentrations[0]))
        samples.append((tuple(chain.cuts(word).tolist()), 3 * row + column))
    assert_follows(samples[200:], exact)
