"""The chain's segmentations follow the posterior that brute force finds."""

from collections import Counter

import pytest
from reference.adaptor_grammars import COLLOC, UNIGRAM, posterior, tables_of, utterances_of

from gramlet.runtime.engine import chain as chain_module
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.ir.grammar import PitmanYor

LEFT = """
    Words -> Word | Words Word
    @Word -> Stem | Stem Letter | ab
    @Stem -> Letter | Letter Letter
    Letter -> a | b
"""


def distance(text, lines, discount, relabel, sweeps=100_000):
    tables = tables_of(text, PitmanYor(discount, 1.0))
    word = tables.symbols.index("Word")
    chain = Chain.start(tables, utterances_of(tables, lines), seed=0, relabel=relabel)
    seen = Counter()
    for _ in range(sweeps):
        chain.sweep()
        seen[tuple(chain.cuts([word]).tolist())] += 1
    exact = posterior(tables, [[tables.units.index(unit) for unit in line] for line in lines], word)
    assert set(seen) <= set(exact)
    return sum(abs(chance - seen[cuts] / sweeps) for cuts, chance in exact.items()) / 2


def test_brute_force_knows_that_abab_is_ab_twice():
    tables = tables_of(UNIGRAM)
    exact = posterior(tables, [[0, 1, 0, 1]], tables.symbols.index("Word"))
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
    found = distance(text, lines, discount, relabel)
    print(f"total variation {found:.4f}")
    assert found < 0.04


@pytest.mark.parametrize("item", ["Item -> Word", "@Item -> Word | Word Word"])
def test_resampling_a_line_in_windows_is_exact(item, monkeypatch):
    """Items fit the windows. Longer ones move too seldom for 100,000 sweeps to show a bias."""
    monkeypatch.setattr(chain_module, "WINDOW", 4)
    text = f"S -> Item | Item S; {item}; @Word -> Letter | Letter Letter; Letter -> a | b"
    found = distance(text, ["ababaab"], 0.3, relabel=True)
    print(f"total variation {found:.4f}")
    assert found < 0.04
