"""Random grammars whose weights span sixty orders of magnitude, and long lines for them."""

import math
import random
from itertools import pairwise

import numpy as np
import pytest
from reference.adaptor_grammars import rules_of, tables_of
from reference.stories import cuts_of

from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.engine.parser import Parser
from gramlet.runtime.ir.grammar import PitmanYor
from gramlet.runtime.ir.tables import Utterances

NAMES = "SABCD"


def extreme_problem(seed, longest):
    """Tables and a line. Rules are drawn evenly for the line, so it may be very improbable."""
    draw = random.Random(seed)
    while True:
        tables = tables_of(
            _text(draw), PitmanYor(draw.choice([0, 0.5]), 10 ** draw.uniform(-30, 5))
        )
        if line := _line(tables, draw, draw.randint(1, longest)):
            return tables, line


def _text(draw):
    """Symbols from `split` on use only later ones, apart from lists, so those may be adapted."""
    lines, split = ["S -> A 1e-5 | A S" if draw.random() < 0.5 else "S -> A"], draw.randint(1, 4)
    for index, name in list(enumerate(NAMES))[1:]:
        later = NAMES[index + 1 :]
        adapted = index >= split and draw.random() < 0.4
        sides = {"".join(draw.choices("ab", k=draw.randint(1, 2)))}
        for _ in range(draw.randint(1, 3)):
            pool = later + name * (not adapted) + NAMES[1:split] * (index < split)
            side = draw.choices(pool, k=draw.randint(1, 3)) if pool else ["a"]
            sides.add(" ".join(side * (1 if len(side) > 1 or side[0] in later + "a" else 2)))
        weights = [
            10 ** draw.choice([0, draw.uniform(-3, 3), draw.uniform(-30, 30)]) for _ in sides
        ]
        rules = " | ".join(
            f"{side} {weight:e}" for side, weight in zip(sorted(sides), weights, strict=True)
        )
        lines.append(f"{'@' * adapted}{name} -> {rules}")
    return "\n".join([*lines, "Unused -> a | b"])


def _line(tables, draw, length):
    units, pending = [], [0]
    while pending and len(units) + len(pending) <= length:
        symbol = pending.pop()
        rules = rules_of(tables, symbol)
        growing = [rule for rule in rules if not tables.rule_spells[rule]]
        if len(units) + len(pending) > 0.7 * length:
            rule = rules[0] if symbol == 0 else max(rules, key=tables.rule_spells.__getitem__)
        else:
            rule = (
                rules[-1]
                if symbol == 0
                else draw.choice(rules if (pending and growing) or not growing else growing)
            )
        if tables.rule_spells[rule]:
            units += tables.children(rule)
        else:
            pending += tables.children(rule)[::-1]
    return None if pending or len(units) < length / 2 else units


def check_best_trees(seed, longest):
    """No sampled or listed tree beats the best, before and after learning."""
    tables, line = extreme_problem(seed, longest)
    utterances, segments = Utterances.of([line], 0), [tables.symbols.index("A")]
    chain = Chain.start(tables, utterances, seed)
    assert math.isfinite(chain.sweep().log_probability)
    parser = Parser(tables, chain.state() if seed % 2 else None)
    listed = parser.best_trees(line, 0, 4)
    (best, log_best), slack = listed[0], 1e-5
    ((alone, log_alone),) = parser.best_trees(line, 0, 1)
    assert alone == best
    assert math.isclose(log_alone, log_best, rel_tol=1e-9, abs_tol=1e-9)
    assert all(first[1] > second[1] - slack for first, second in pairwise(listed))
    for tree, logarithm in parser.sample_trees(line, 0, 4, seed):
        assert tree.units() == best.units() == [tables.units[unit] for unit in line]
        assert logarithm < log_best + slack
    (log_total,) = parser.log_probabilities(utterances)
    assert np.logaddexp.reduce([logarithm for _, logarithm in listed]) < log_total + slack
    assert tuple(parser.cuts(utterances, segments)) == cuts_of(tables, best, segments)
    shares = parser.cut_probabilities(utterances, segments, 50)
    assert parser.cut_shares(utterances, segments) == pytest.approx(shares, abs=0.45)
