import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from reference.corpora import gold, units

from gramlet import GramletError
from gramlet.runtime.data.corpus import Cutting, encode
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import open_like, open_source
from gramlet.runtime.data.syllables import Syllabifier

LINES = ["stop a pasta", "tasty planet", "pat a plum", "apt", "pst"]


def slow_syllables(text, vowels, onsets):
    nuclei = [place for place, letter in enumerate(text) if letter in vowels]
    starts = [
        min(n for n in range(before + 1, vowel + 1) if n == vowel or text[n:vowel] in onsets)
        for before, vowel in zip(nuclei, nuclei[1:], strict=False)  # noqa: RUF007
    ]
    return [text[a:b] for a, b in zip([0, *starts], [*starts, len(text)], strict=True) if a < b]


@given(st.lists(st.text("aist]", max_size=9)), st.lists(st.text("st]", min_size=1, max_size=3)))
def test_syllables_equal_the_obvious_ones(lines, onsets):
    syllabifier = Syllabifier("characters", ("a", "i"), tuple(map(" ".join, onsets)))
    corpus = encode(
        "", enumerate([line] for line in lines), Cutting("tokens", (), None, syllabifier)
    )
    found = [corpus.line(line) for line in range(len(lines))]
    assert found == [slow_syllables(line, "ai", onsets) for line in lines]


def test_onsets_begin_utterances_and_gold_plays_no_part(read):
    corpus = read("\n".join([*LINES, "plot"]), units="syllables", vowels="aeiouy")
    assert units(corpus)[:5] == ["sto pa pa sta", "ta sty plan et", "pa ta plum", "apt", "pst"]
    assert gold(corpus)[:5] == LINES
    joined = read("\n".join([*LINES, "plot"]).replace(" ", ""), units="syllables", vowels="aeiouy")
    assert np.array_equal(joined.units, corpus.units)


def test_phones_of_several_letters_and_found_vowels(read):
    corpus = read("tʃ aɪ ;eword t ʃ uː ;eword\nʃ uː ;eword tʃ aɪ ;eword\n", units="syllables")
    assert units(corpus) == ["tʃaɪt ʃuː", "ʃuː tʃaɪ"]
    corpus = read("b aa | t iy\nt iy b | aa\n", units="syllables", boundary="|", vowels="aa,iy")
    assert (units(corpus), gold(corpus)) == (["baa tiy", "tiy baa"], ["baa tiy", "tiyb aa"])


def test_new_text_takes_the_vowels_and_onsets_of_the_training_text():
    trained = open_source(LINES, Reading(units="syllables", vowels="aeiouy")).reading
    opened = open_like(["plustoplzo"], Reading(**vars(trained)))
    assert units(encode("", opened.rows(), Cutting.of(opened.reading))) == ["plu stoplz o"]


def test_vowels_need_syllables(read):
    with pytest.raises(GramletError, match="--set vowels"):
        read("a b", vowels="a")
    with pytest.raises(GramletError, match="no vowels"):
        read("a b", units="syllables", vowels="o")
