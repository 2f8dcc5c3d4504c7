from itertools import accumulate, pairwise
from math import nan
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramlet import GramletError, evaluate
from gramlet.runtime.data.scores import Gold, Score, Scorer
from gramlet.runtime.data.segmentation import Segmentation


@st.composite
def cut_lines(draw):
    """Lines, each cut once as a prediction and then once or more as gold."""
    lines = []
    for text in draw(st.lists(st.text("abი", min_size=1, max_size=6), min_size=1, max_size=5)):
        gaps = st.lists(st.sampled_from(["", " "]), min_size=len(text), max_size=len(text))
        cuts = draw(st.lists(gaps, min_size=2, max_size=4))
        lines.append(["".join(map(str.__add__, text, each)).split() for each in cuts])
    return lines


def edges(words):
    return list(accumulate(map(len, words), initial=0))


def slow_scores(lines):
    def score(items):
        found, wanted = (
            {x for n, line in enumerate(lines) for x in items(n, line[side])} for side in (0, 1)
        )
        return Score.counted(len(found & wanted), len(found), len(wanted), len(lines))

    def share(one, other):
        one, other = set(edges(one)[1:-1]), set(edges(other)[1:-1])
        return len(one & other) / len(one) if one else 1

    long = [line for line in lines if len("".join(line[0])) > 1]
    precisions = [max(share(line[0], gold) for gold in line[1:]) for line in long]
    recalls = [max(share(gold, line[0]) for gold in line[1:]) for line in long]
    return {
        "token": score(lambda n, words: [(n, span) for span in pairwise(edges(words))]),
        "type": score(lambda n, words: words),
        "boundary": score(lambda n, words: [(n, edge) for edge in edges(words)[1:-1]]),
        "boundary_with_edges": score(lambda n, words: [(n, edge) for edge in edges(words)]),
        "bpr": Score.of(mean(precisions or [nan]), mean(recalls or [nan]), len(long)),
    }


@given(cut_lines())
def test_scores_equal_the_obvious_ones(lines):
    predicted = Segmentation.of(" ".join(line[0]) for line in lines)
    analyses = [(n, " ".join(gold)) for n, line in enumerate(lines) for gold in line[1:]]
    gold = Gold(np.array([n for n, _ in analyses]), Segmentation.of(a for _, a in analyses).starts)
    found = Scorer(predicted, gold).scores(predicted.starts)
    for name, score in slow_scores(lines).items():
        assert vars(found[name]) == pytest.approx(vars(score), nan_ok=True), name


@given(st.lists(st.text("a𝄞 \t", max_size=6)))
def test_a_segmentation_writes_the_lines_it_read(lines):
    assert list(Segmentation.of(lines)) == [" ".join(line.split()) for line in lines]


def test_the_ice_cream_example():
    found = evaluate(["ice icecream is ice cream"], ["ice ice cream is icecream"])
    assert (found["token"].f, found["type"].f) == pytest.approx((0.4, 1))
    assert found.mistakes == {
        "oversegmented": [("icecream", "ice cream", 1)],
        "undersegmented": [("ice cream", "icecream", 1)],
        "crossing": [],
    }


def test_bpr_takes_the_best_alternative_and_finds_words_in_any_order():
    gold = ["cats\tcat s", "walkers\twalk er s, walker s"]
    found = evaluate([["walker", "s"], ["other"], ["c", "at", "s"]], gold)
    assert (found["bpr"].precision, found["bpr"].recall, found.lines) == (0.75, 1, 2)


def test_a_gold_boundary_inside_a_character_counts_as_missed():
    assert evaluate(["कमरा", "न ल"], ["कमर ा", "न ल"])["boundary"].recall == 0.5


@pytest.mark.parametrize(
    ("predicted", "message"),
    [
        (["a b", "", "c x"], "the input:3 and the input:2 differ"),
        (["a b"], "ends early"),
        (["a", "b c d"], "the input:1 and the input:1 differ"),
    ],
)
def test_the_first_line_that_disagrees_is_named(predicted, message):
    with pytest.raises(GramletError, match=message):
        evaluate(predicted, ["ab", "c d"])
