"""A chart that would exceed its budget keeps a band of short spans."""

import numpy as np
import pytest
from reference import adaptor_grammars as slow
from reference.adaptor_grammars import COLLOC, tables_of, utterances_of

from gramlet.runtime.engine import chart
from gramlet.runtime.engine.analyses import Analyses
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.grammar import PitmanYor

LINE = "".join(np.random.default_rng(0).choice(list("ab"), 400))


@pytest.fixture(autouse=True)
def small_budget(monkeypatch):
    monkeypatch.setattr(chart, "BUDGET", 80_000)


@pytest.mark.parametrize(
    ("text", "line"),
    [
        pytest.param(COLLOC, LINE, id="a list"),
        pytest.param(
            f"S -> Word Rest; @Rest -> Collocs End; End -> e; {COLLOC}",
            f"{LINE}e",
            id="a list before an edge",
        ),
        pytest.param(COLLOC, f"{LINE[:200]}|a=b|{LINE[200:]}", id="known cuts"),
    ],
)
def test_a_long_line_is_learned_and_cut_within_the_budget(text, line):
    tables = tables_of(text, PitmanYor())
    utterances, word = utterances_of(tables, [line]), [tables.symbols.index("Word")]
    chain = Chain.start(tables, utterances, seed=0)
    reported = [chain.sweep().log_probability for _ in range(3)][-1]
    assert reported == pytest.approx(slow.log_probability(tables, chain.state()))
    assert len(Analyses(tables, chain.state()).tree(0).units()) == len(utterances.units)
    parser = Parser(tables, chain.state())
    shares = parser.cut_shares(utterances, word)
    assert shares == pytest.approx(parser.cut_probabilities(utterances, word, 3000), abs=0.05)
    assert parser.cuts(utterances, word)[0]
    extent = parser._parse(utterances).decoder.snapshot.chart.extent[0]
    assert extent["band"] < 100
    assert extent["cells"] < 2 * chart.BUDGET


def test_a_line_that_needs_long_spans_gets_a_wider_chart():
    tables = tables_of("S -> W | W S; @W -> As B; As -> A | A As; A -> a; B -> b")
    lines = ["a" * 250 + "b" + "a" * 150 + "b", "ab" * 200, "a" * 400]
    assert Parser(tables).derivable(utterances_of(tables, lines)).tolist() == [True, True, False]
    chain = Chain.start(tables, utterances_of(tables, lines[:2]), seed=0)
    assert chain.sweep().acceptance == 1
