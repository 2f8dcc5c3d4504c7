"""Named classes, the vowel finder, and grammars resolved against a corpus."""

import os
import random
from pathlib import Path

import numpy as np
import pytest

import gramlet
from gramlet.runtime.ir.grounding import class_members
from gramlet.runtime.ir.named_classes import units_in_class
from gramlet.runtime.ir.resolution import resolve, unmatched_settings
from gramlet.runtime.ir.units import cut
from gramlet.runtime.ir.vowels import find_vowels
from gramlet.testing import accepts

CORPORA = os.environ.get("GRAMLET_CORPORA")


def encoded(lines, kind="characters"):
    rows, numbers = [cut(line, kind) for line in lines], {}
    units = [numbers.setdefault(unit, len(numbers)) for row in rows for unit in row]
    return list(numbers), np.array(units, np.int32), np.cumsum([0, *map(len, rows)])


def babble(consonants, vowels):
    draw = random.Random(0).choice
    shapes = ["CV", "CV", "CVC", "V", "CCV"]
    lines = ("".join(draw(shapes) for _ in range(4)) for _ in range(400))
    return ["".join(draw(vowels if kind == "V" else consonants) for kind in line) for line in lines]


@pytest.mark.parametrize(
    ("name", "inside", "outside"),
    [
        ("unicode.letters", "a é 语 कि", "1 , a1"),
        ("unicode.digits", "7 ７ ٣ 12", "七 a"),
        ("unicode.punctuation", ", 。 « ...", "+ a"),
        ("script.Han", "语 々", "。 a か"),
        ("script.Katakana", "カ ー", "か 、"),
        ("ipa.vowels", "a ɑ̃ aɪ iː y i̯ n̩ ы ώ ო", "j й ː ˈ ny"),
        ("ipa.consonants", "t tʃ kʲ tː й θ", "a ː ˈ ˥ 1"),
        ("ipa.signs", "ː ˈ ˥˩ ³⁵", "aː t ʰ"),
    ],
)
def test_named_classes(name, inside, outside):
    assert units_in_class(name, f"{inside} {outside}".split()) == inside.split()


@pytest.mark.parametrize(
    ("text", "vowels"),
    [
        ("The sky is blue, my dear!", "aeiuy"),
        ("Мой старый ёжик объел всё", "аеиоыё"),
        ("Η γάτα πίνει νερό", "Ηάίαειό"),
        ("კატა რძეს სვამს", "აე"),
        ("ねこ", "ねこ"),
        ("pst", ""),
        ("", ""),
    ],
)
def test_spelling_settles_a_tiny_corpus(text, vowels):
    assert set(find_vowels(*encoded([text]))) == set(vowels)


@pytest.mark.parametrize(
    ("consonants", "vowels"),
    [
        ("ptkmnsDTNl", "ai6&LQ"),
        ("ptkmnsl", "aixc"),
        ("ptkmny", "aiu"),
        ("aeptkms", "bdo"),
        ("ᚠᚦᚱᚲᚷᚹᚺᚾ", "ᚢᚨᛁ"),
    ],
)
def test_neighbours_settle_codes_and_unknown_scripts(consonants, vowels):
    assert set(find_vowels(*encoded(babble(consonants, vowels)))) == set(vowels)


@pytest.mark.skipif(not CORPORA, reason="needs GRAMLET_CORPORA")
def test_brent_and_the_childes_corpora():
    lines = Path(CORPORA, "brent/br-phono.txt").read_text().splitlines()
    assert set(find_vowels(*encoded(lines))) == set("#%&()*3679AEIOQRUaeiouLM~")
    for path in Path(CORPORA, "childes").glob("*.txt"):
        lines = path.read_text("utf-8").replace(";eword", "").splitlines()[:3000]
        alphabet, units, offsets = encoded(lines, "tokens")
        assert find_vowels(alphabet, units, offsets) == units_in_class("ipa.vowels", alphabet), path


def test_signs_are_no_consonants_and_every_line_has_a_tree():
    lines = ["ˈtaːta", "atːa˥˩", "tˈa:n", "³⁵ma"]
    corpus = encoded(lines)
    grammar = resolve(gramlet.compile("colloc-syll"), *corpus)
    classes = class_members(grammar, sorted(corpus[0]), "characters")
    assert (classes["Vowel"], classes["Consonant"]) == (["a"], ["m", "n", "t"])
    assert all(accepts(grammar, line) for line in lines)
    assert not accepts(grammar, "ːta")


def test_rules_for_signs_drop_out_of_a_corpus_without_them():
    grammar = resolve(gramlet.compile("colloc-syll"), *encoded(["tata mi"]))
    assert grammar.found["corpus.vowels"] == ("a", "i")
    assert [rule.children for rule in grammar.rules if rule.parent == "Nucleus"] == [("Vowel+",)]
    assert not [symbol for symbol in grammar.symbols() if "Sign" in symbol]


@pytest.mark.parametrize("vowels", ["aøy", "a,ø,y", ["a", "ø", "y"]])
def test_set_overrides_the_vowels_and_warns_of_strangers(vowels):
    alphabet, units, offsets = encoded(["tay mi"])
    grammar = resolve(
        gramlet.compile("colloc-syll", set={"vowels": vowels}), alphabet, units, offsets
    )
    assert class_members(grammar, alphabet, "characters")["Vowel"] == ["a", "y"]
    assert list(unmatched_settings(grammar, alphabet, units, "characters")) == [
        "--set vowels: nothing in the corpus matches `ø`"
    ]


def test_a_listed_affix_must_occur_whole():
    alphabet, units, _ = encoded(["walked"])
    grammar = gramlet.compile("param ends = []\nS -> any+ ends", set={"ends": "-ed,-de,-s"})
    (warning,) = unmatched_settings(grammar, alphabet, units, "characters")
    assert warning.endswith("matches `de`, `s`")


def test_y_in_a_longer_token_follows_its_neighbours():
    assert find_vowels(*encoded(["a ny a", "t ʔy k"], "tokens")) == ["a", "ʔy"]
