"""gramlet.testing, as a user's tests would call it."""

import pytest
from hypothesis import find, given, settings
from hypothesis import strategies as st

import gramlet
from gramlet.testing import accepts, assert_agree, disagreement, grammars, strings, trees


@settings(max_examples=30)
@given(grammars(), st.data())
def test_a_grammar_accepts_its_strings(grammar, data):
    assert accepts(grammar, data.draw(strings(grammar, alphabet="ab")))


@given(trees("syllables", alphabet="ptka", longest=6))
def test_trees_keep_to_the_alphabet_and_the_length(tree):
    assert tree.symbol == "Word" and len(tree.units()) <= 6
    assert "a" in tree.units() and set(tree.units()) <= set("ptka")


def test_strings_shrink_to_a_shortest():
    assert find(strings('S -> "(" S ")" S | "x"'), lambda text: "((" in text) == "((x)x)x"


def test_strings_are_lines_of_a_corpus():
    grammar = 'S -> "^" "ab" "cd" "$"\nedges "^" "$"\nunits tokens'
    assert find(strings(grammar), bool) == "ab cd"
    assert accepts(grammar, "ab cd") and not accepts(grammar, "abcd") and not accepts(grammar, "")
    with pytest.raises(gramlet.GramletError, match="no string"):
        strings("syllables", alphabet="pt")


def test_agreement_on_strings_and_on_probabilities():
    left, right = 'S -> "a" | S "a"', 'S -> "a"+'
    assert_agree(left, right, 12, probabilities=True)
    assert disagreement(right, 'S -> "a"{1,3}', 3) is None
    assert disagreement(right, 'S -> "a"{1,3}', 9) == (("a",) * 4, 1 / 16, 0)
    with pytest.raises(AssertionError, match=r"'a': the first gives it probability 0\.5 "):
        assert_agree(right, 'S -> "a"{1,3}', 3, probabilities=True)


def test_agreement_finds_the_one_unit_that_differs():
    assert disagreement("S -> any+", 'S -> any (any except "q")*', 8).units == ("a", "q")
    assert_agree("unigram-syll", "colloc3-syll", 8)
