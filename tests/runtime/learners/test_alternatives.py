"""The N best segmentations, against a sum over every tree."""

import math
from collections import Counter
from itertools import product

import pytest

import gramlet
from gramlet.cli import main

TEXT = ["ab ab c", "c ab", "ab", "abc c", "b a", "ca ab"] * 3
GRAMMARS = {
    "nested": "S -> Phrase+\n@Phrase -> Word Word?\n@Word -> any+",
    "marked": 'edges "<" ">"\nmarks "*"\nS -> "<" Word+ ">"\n@Word -> "*"? any+',
    "rigid": "S -> Word+\n@Word -> any any | any any any | any",
}


def by_enumeration(model, text):
    """The mean over chains of each segmentation's share of the trees."""
    [corpus], found = model.batches(text), Counter()
    for chain in model._appliers:
        parses = chain.parses(corpus.line(0), 100_000)
        total = sum(math.exp(parse.log_probability) for parse in parses)
        for tree, logarithm in parses:
            words = chain.written(tree).translate(str.maketrans("", "", "<*>"))
            found[tuple(words.split())] += math.exp(logarithm) / total / len(model._appliers)
    return found


@pytest.mark.parametrize("name", GRAMMARS)
def test_they_are_the_best_with_their_exact_probabilities(name):
    model = gramlet.fit(GRAMMARS[name], TEXT, sweeps=4, chains=2)
    texts = ["abcab", "a", "", "xabc", "ab*cab" if name == "marked" else "ccaab"]
    for count in (1, 4, 100):
        for text, found in zip(texts, model.segmentations(texts, count), strict=True):
            exact = by_enumeration(model, text)
            assert len({tuple(segments) for segments, _ in found}) == min(count, len(exact))
            chances = [chance for _, chance in found]
            assert chances == pytest.approx([exact[tuple(each.segments)] for each in found])
            assert chances == pytest.approx([chance for _, chance in exact.most_common(count)])


def test_a_baselines_gaps_are_independent():
    model = gramlet.fit("dibs", TEXT)
    gaps = model.boundaries("abcab")
    chances = sorted(map(math.prod, product(*((p, 1 - p) for p in gaps))), reverse=True)
    found = model.segmentations("abcab", 3)
    assert [each.probability for each in found] == pytest.approx(chances[:3])
    assert found[0].segments == model.segment("abcab")
    model = gramlet.fit("tp", TEXT)
    assert model.segmentations("cabab", 3) == [(model.segment("cabab"), 1.0)]


def test_a_known_line_has_no_alternative():
    model = gramlet.fit("dibs", TEXT, known=["a bca b", "ab c", "abc a"])
    assert model.segmentations("abcab") == [(["a", "bca", "b"], 1.0)]


def test_the_command(tmp_path, capsys):
    model = gramlet.fit("S -> Word+\n@Word -> any any", ["abab", "abba"], sweeps=2, chains=1)
    (text := tmp_path / "text.txt").write_text("abab\n\naba\n")
    assert main(["segment", str(model.path), str(text), "-n", "3", "--separator", "+"]) == 0
    assert capsys.readouterr().out == "ab+ab\t1\n\n\naba\t0\n\n"
    assert main(["segment", str(model.path), str(text), "-n", "3", "--threshold", "0.3"]) == 1
    assert "--threshold does not apply to -n" in capsys.readouterr().err
