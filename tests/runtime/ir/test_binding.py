import numpy as np
import pytest
from hypothesis import given

import gramlet
from gramlet.runtime.ir.binding import bind, extend
from gramlet.runtime.ir.units import cut
from gramlet.runtime.ir.validation import ARRAYS, validate
from gramlet.runtime.learners.adaptor.enumeration import strings_up_to
from gramlet.testing import grammars


def rules(tables):
    names = [tables.symbols, tables.units]
    return [
        (
            tables.symbols[parent],
            [names[int(tables.rule_spells[rule])][child] for child in tables.children(rule)],
            tables.choice_weight[tables.rule_choice[rule]],
        )
        for rule, parent in enumerate(tables.rule_parent)
    ]


def test_literals_classes_and_marks():
    grammar = gramlet.compile(
        'S -> "ab" | "a" "b" [2] | A "^^c" "d" A\nA -> any except "b"\nmarks "^^"'
    )
    tables = bind(grammar, ["b", "x"], "characters")
    assert tables.units == ("b", "x", "a", "^^", "c", "d")
    assert rules(tables) == [
        ("S", ["a", "b"], 3),
        ('"^^ c d"', ["^^", "c", "d"], 1),
        ("S", ["A", '"^^ c d"', "A"], 1),
        *[("A", [unit], 1) for unit in "xacd"],
    ]
    assert tables.hidden.tolist() == [False, False, True]
    assert rules(bind(grammar, [], "tokens"))[:2] == [("S", ["ab"], 1), ("S", ["a", "b"], 2)]


@given(grammars())
def test_extending_keeps_all_numbers_and_equals_binding_anew(grammar):
    before = bind(grammar, "a", "characters")
    after = extend(before, grammar, "abzz", "characters")
    validate(after)
    for name in ARRAYS:
        old = getattr(before, name)
        assert np.array_equal(getattr(after, name)[: len(old)], old)
    anew = bind(grammar, after.units, "characters")
    assert strings_up_to(after, 0, 3, range(3)) == pytest.approx(
        strings_up_to(anew, 0, 3, range(3))
    )


@pytest.mark.parametrize(
    ("text", "units"),
    [
        ("t͡ʃʰa  e\u0301", ["t͡ʃ", "ʰ", "a", "é"]),
        ("k͜p̚t̪͡s", ["k͜p̚", "t̪͡s"]),
        ("_t10a_t1*", ["_t10", "a", "_t1", "*"]),
    ],
)
def test_cutting_characters(text, units):
    assert cut(text, "characters", ("_t1", "_t10", "*")) == units
