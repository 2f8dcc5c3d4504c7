from itertools import accumulate, combinations, pairwise, product
from math import isnan, log2, nan
from statistics import mean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gramlet import GramletError, evaluate
from gramlet.runtime.data.reader import read_corpus
from gramlet.runtime.data.scores import Gold, Score, Scorer
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.statistics import statistics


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
    for name, tally in Scorer(predicted, gold).tallies(predicted.starts).items():
        with np.errstate(invalid="ignore"):
            shares = tally.sum(axis=0)[::2] / tally.sum(axis=0)[1::2]
        assert shares == pytest.approx([found[name].precision, found[name].recall], nan_ok=True)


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


def test_zero_of_zero_is_not_a_number():
    boundary = evaluate(["cat", "dog"], ["cat", "dog"])["boundary"]
    assert all(map(isnan, (boundary.precision, boundary.recall, boundary.f)))
    boundary = evaluate(["cat", "dog"], ["cat", "do g"])["boundary"]
    assert (isnan(boundary.precision), boundary.recall, boundary.f) == (True, 0, 0)
    assert Score(**boundary.as_json()) == boundary


def test_a_guess_may_have_alternatives_and_is_named_if_it_misspells():
    gold = ["singers\tsing @@er @@s", "unwell\tun @@well"]
    with pytest.warns(UserWarning, match="input:2: unwell is not spelled.* scored as uncut"):
        found = evaluate(["singers\tsi ngers, sing er s", "unwell\tun @@wel"], gold)
    assert (found["bpr"].precision, found["bpr"].recall, found["boundary"].recall) == (1, 0.5, 0)


@given(cut_lines())
def test_the_adjusted_rand_index_equals_a_count_of_pairs(lines):
    sides = [[word for line in lines for word in line[side]] for side in (0, 1)]
    labels = [[n for n, word in enumerate(words) for _ in word] for words in sides]
    pairs = [(a == b, c == d) for (a, c), (b, d) in combinations(zip(*labels, strict=True), 2)]
    neither, gold, found, both = map(pairs.count, product([False, True], repeat=2))
    spread = (both + gold) * (gold + neither) + (both + found) * (found + neither)
    expected = 2 * (both * neither - gold * found) / spread if spread else nan
    index = evaluate(*([line[side] for line in lines] for side in (0, 1))).adjusted_rand_index
    assert index == pytest.approx(expected, nan_ok=True)


def test_the_adjusted_rand_index_is_of_the_gold_s_phones():
    tagged = evaluate(["aab ccdd"], ["aa ;eword b cc dd ;eword"]).adjusted_rand_index
    assert tagged == pytest.approx(evaluate(["ab cd"], ["a bcd"]).adjusted_rand_index)


def test_an_interval_is_that_of_the_binomial():
    """Boundary recall is the share of lines that are cut."""
    found = evaluate(["a b"] * 300 + ["ab"] * 100, ["a b"] * 400, intervals=True, resamples=20_000)
    error = (0.75 * 0.25 / 400) ** 0.5
    expected = (0.75 - 1.96 * error, 0.75 + 1.96 * error)
    assert found.intervals["boundary"]["recall"] == pytest.approx(expected, abs=1.5 / 400)
    assert found.intervals["boundary"]["precision"] == (1, 1)


def test_the_paired_test_equals_the_one_that_tries_every_swap():
    gold = ["a b c", "d e", "f g h", "ij k", "l mn", "o p"]
    one = ["a b c", "d e", "f gh", "ij k", "lm n", "o p"]
    other = ["ab c", "de", "fgh", "i j k", "l mn", "o p"]

    def token_f(lines):
        return slow_scores([[a.split(), b.split()] for a, b in zip(lines, gold, strict=True)])[
            "token"
        ].f

    orders = product(*([pair, pair[::-1]] for pair in zip(one, other, strict=True)))
    gaps = [token_f(a) - token_f(b) for a, b in (zip(*each, strict=True) for each in orders)]
    exact = mean(abs(gap) >= abs(gaps[0]) - 1e-9 for gap in gaps)
    found = evaluate(one, gold, against=other, resamples=20_000).differences["token"]
    assert found.f == pytest.approx(gaps[0])
    assert found.low < found.f < found.high
    assert found.p == pytest.approx(exact, abs=4 * (exact * (1 - exact) / 20_000) ** 0.5)
    assert evaluate(one, gold, against=one).differences["token"] == (0, 0, 0, 1)
    with pytest.raises(GramletError, match="differ in their text"):
        evaluate(one, gold, against=other[::-1])


def test_statistics_equal_the_obvious_ones():
    lines = ["a bb a cc", "bb", "dd a a bb e", "a", "cc a bb f"]
    words = " ".join(lines).split()
    shares = [words.count(word) / len(words) for word in words]
    found = statistics(read_corpus(lines))
    assert (found["one_word_utterances"], found["units_seen_once"]) == (2, 2)
    windows = [len(set(words[n : n + 10])) / 10 for n in range(len(words) - 10)]
    assert found["mattr"] == pytest.approx(mean(windows))
    entropy = -sum(share * log2(share) for share in shares) / (len("".join(words)) - 1)
    assert found["segmentation_entropy"] == pytest.approx(entropy)


def test_text_that_looks_like_a_table_can_be_named_plain():
    lines = ["the\tdog", "a\tcat"]
    with pytest.raises(GramletError, match="--format plain"):
        evaluate(lines, lines)
    assert evaluate(lines, ["the\tdog", "ac\tat"], format="plain")["token"].f == 0.5
