"""What `words`, `character-words` and `morphs` promise beyond their `test` lines."""

import random

import pytest

import gramlet
from gramlet.cli import main

SPEECH = ["seethedog", "thedog", "seeaball", "aball", "look"] * 4
CHINESE = ["我们喜欢音乐。", "他们也喜欢音乐，我们知道。", "今天他们学习。"] * 4


def learned(grammar, lines, **options):
    return gramlet.fit(grammar, lines, sweeps=20, jobs=1, **options).segmentation


def test_a_line_without_a_vowel_is_one_word_and_other_words_keep_their_consonants():
    *speech, hum, nasal = learned("words", [*SPEECH, "hm", "n"])
    assert (hum, nasal) == (["hm"], ["n"])
    assert all(set(word) & set("aeiou") for line in speech for word in line)


def test_words_names_the_grammar_for_chinese(tmp_path, capsys):
    corpus = tmp_path / "chinese.txt"
    corpus.write_text("\n".join(CHINESE), "utf-8")
    assert main(["run", "words", str(corpus), "-o", str(tmp_path / "out")]) == 1
    assert "character-words" in capsys.readouterr().err


def test_punctuation_stands_alone_and_numbers_and_latin_words_stay_whole():
    *plain, mixed = learned("character-words", [*CHINESE, "我们……「Python」、12.75%、1。"])
    assert mixed[-9:] == ["……", "「", "Python", "」", "、", "12.75%", "、", "1", "。"]
    assert all(line[-1] == "。" for line in plain)


@pytest.mark.parametrize(
    ("grammar", "param", "pieces"),
    [
        ("words", "words", ["balimo", "tuk", "seranopi", "ke", "dolfa", "nugi"]),
        ("character-words", "words", ["图书馆", "在", "巧克力", "买", "莫名其妙", "朋友"]),
        ("morphs", "stems", ["balimo", "tuk", "seranop", "kesh", "dolfa", "nugi"]),
    ],
)
def test_a_list_gives_the_cuts_that_three_lines_are_too_few_to_find(grammar, param, pieces):
    lines = [random.Random(0).sample(pieces, 6)[start : start + 2] for start in (0, 2, 4)]
    text = ["".join(line) for line in lines]
    assert learned(grammar, text, set={param: pieces}) == lines
    assert learned(grammar, text) != lines


def test_a_stem_can_be_one_character():
    endings = ["きます", "いた", "かない", "けば", "こう"]
    stems = "書聞歩働泣咲置巻磨招描届続動開引焼吹抜浮"
    found = learned("morphs", [stem + ending for stem in stems for ending in endings])
    assert sum(len(morphs[0]) == 1 for morphs in found) > len(found) / 2
