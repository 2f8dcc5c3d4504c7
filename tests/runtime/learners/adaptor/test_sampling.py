import math
from collections import Counter

import pytest

import gramlet
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.tables import Utterances
from gramlet.runtime.learners.adaptor.enumeration import strings_up_to
from gramlet.runtime.learners.adaptor.generation import Generator

GRAMMAR = """S -> Word | S Word [0.5]
@Word(discount=0.3, concentration=2) -> Bit Bit? | "ba" [0.5]
@Bit(discount=0.1, concentration=1) -> any
"""


@pytest.mark.parametrize("learned", [False, True])
def test_strings_come_as_often_as_the_parser_says(learned):
    tables, state, draws = bind(gramlet.compile(GRAMMAR), "ab", "characters"), None, 8000
    if learned:
        chain = Chain.start(tables, Utterances.of([[0, 1], [0, 1, 0, 1], [0], [0, 1]] * 3, 0), 1)
        chain.sweep()
        state = chain.state()
    before = strings_up_to(tables, 0, 3, {0, 1})
    expected = Parser(tables, state).log_probabilities(Utterances.of(list(before), 0))
    generator = Generator(tables, state, seed=1)
    counts = Counter("".join(generator.tree().units()) for _ in range(draws))
    for string, logarithm in zip(before, expected, strict=True):
        mean = draws * math.exp(logarithm)
        assert abs(counts["".join("ab"[unit] for unit in string)] - mean) < 4.5 * math.sqrt(mean)
        assert learned or before[string] == pytest.approx(math.exp(logarithm))


def test_a_grammar_that_tends_to_run_away_still_ends():
    generator = Generator(bind(gramlet.compile('S -> S S [3] | "a"'), "a", "characters"))
    assert max(len(generator.tree(longest=9).units()) for _ in range(200)) <= 9
    with pytest.raises(gramlet.GramletError, match="within 2 units"):
        Generator(bind(gramlet.compile('S -> "aaa"'), "a", "characters")).tree(longest=2)
