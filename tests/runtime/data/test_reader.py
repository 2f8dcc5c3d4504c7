import gzip
import io
import sys
import unicodedata

import pytest
from reference.corpora import gold, units

import gramlet
from gramlet import GramletError
from gramlet.runtime.data import corpus as corpus_module
from gramlet.runtime.data.reader import read_corpus
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.statistics import statistics

CLEAN = "café au lait\nşu çocuk\n"
WORDSEG = "b ax ;esyll n ae ;esyll ;eword iy t ;esyll ;eword\n"
CONLLU = "# text = del mar\n" + "".join(
    "\t".join([number, form, *"________"]) + "\n" if form else "\n"
    for number, form in [
        *[("1-2", "del"), ("1", "de"), ("2", "el"), ("3", "mar"), ("3.1", "x")],
        *[("", ""), ("1", "sí"), ("2", "#")],
    ]
)
CHAT = """@UTF8
@Begin
@Participants:\tCHI Target_Child, MOT Mother, FAT Father
*MOT:\tlook at <the big> [/] the
\tdoggie , (be)cause !
%mor:\tv|look
*CHI:\tdoggie go .
*MOT:\tit's xxx .
*FAT:\tice+cream &=laughs now ?
@End
"""
MORPHS = "walks\twalk s\nwalkers\twalk er s, walker s\n"
FILES = {
    "plain": CLEAN,
    "wordseg": WORDSEG,
    "conllu": CONLLU,
    "chat": CHAT,
    "wordlist": "12 walks\n3 walkers\n",
    "morphs": MORPHS,
}


@pytest.mark.parametrize(
    "saved",
    [
        CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        CLEAN.replace("\n", " \n\n"),
        CLEAN.replace(" ", "\t"),
        CLEAN.replace(" ", "  "),
        CLEAN.replace(" ", "\xa0"),
        CLEAN.strip(),
        unicodedata.normalize("NFD", CLEAN),
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        ("\ufeff" + CLEAN).encode("utf-16-be"),
        gzip.compress(CLEAN.encode(), mtime=0),
    ],
)
def test_a_file_as_users_save_it_reads_as_the_clean_one(read, saved):
    corpus, clean = read(saved), read(CLEAN)
    assert (corpus.alphabet, corpus.units.tolist()) == (clean.alphabet, clean.units.tolist())
    assert gold(corpus) == CLEAN.splitlines()


@pytest.mark.parametrize("name", FILES)
@pytest.mark.parametrize("change", [("\n", "\r\n"), ("\t", "  "), (" ", "  ")])
def test_every_format_bears_other_spacing(read, name, change):
    clean, changed = read(FILES[name], format=name), read(FILES[name].replace(*change), format=name)
    assert (units(changed), gold(changed)) == (units(clean), gold(clean))


def test_another_encoding_and_standard_input(read, monkeypatch):
    assert gold(read(CLEAN.encode("cp1254"), encoding="cp1254")) == CLEAN.splitlines()
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(gzip.compress(CLEAN.encode()))))
    assert gold(read_corpus("-")) == CLEAN.splitlines()


@pytest.mark.parametrize("contents", ["", " \n\n", "\ufeff"])
def test_an_empty_file_is_an_error(read, contents):
    with pytest.raises(GramletError, match="is empty"):
        read(contents)


def test_characters_are_whole_letters(read):
    assert units(read("t͡ʃa̰ 他İი")) == ["t͡ʃ a̰ 他 İ ი"]


def test_blocks_of_rows_join_up(read, monkeypatch):
    monkeypatch.setattr(corpus_module, "_BLOCK", 2)
    corpus = read("a b\n\nc a\nb\nd d\n")
    assert list(corpus.text) == ["ab", "", "ca", "b", "dd"]
    assert gold(corpus) == ["a b", "c a", "b", "d d"]


def test_marks_and_edges_are_units_but_not_text(read):
    grammar = gramlet.compile('S -> "<<" any+ ">>"\nmarks "*", "_t1"\nedges "<<" ">>"')
    corpus = read("_t1 a*b c\n\n*\n", grammar=grammar)
    assert units(corpus) == ["<< _t1 a * b c >>", "<< * >>"]
    assert (list(corpus.text), gold(corpus)) == (["abc", "", ""], ["ab c"])


def test_tokens_with_a_boundary_and_ignored_text(read):
    corpus = read("dh ah0|d ao1 g |\n", units="tokens", boundary="|", ignore=["0", "1"])
    assert (units(corpus), gold(corpus)) == (["dh ah d ao g"], ["dhah daog"])
    corpus = read("the dog\n", name="c.yld")
    assert (units(corpus), gold(corpus)) == (["the dog"], None)


def test_wordseg_by_phone_by_syllable_and_by_options(read):
    by_phone = read(WORDSEG, format="wordseg")
    by_syllable = read(WORDSEG, format="wordseg", units="syllables")
    by_options = read(WORDSEG, units="tokens", boundary=";eword", ignore=";esyll")
    assert units(by_phone) == units(by_options) == ["b ax n ae iy t"]
    assert units(by_syllable) == ["bax nae iyt"]
    assert gold(by_phone) == gold(by_syllable) == gold(by_options) == ["baxnae iyt"]


def test_conllu_gives_written_tokens(read):
    corpus = read(CONLLU, name="c.conllu")
    assert (gold(corpus), corpus.numbers.tolist()) == (["del mar", "sí #"], [2, 8])
    with pytest.raises(GramletError, match=r"c.conllu:10: this is not CoNLL-U"):
        read(CONLLU + "stray words\n", name="c.conllu")


def test_chat_gives_what_the_chosen_speakers_said(read, tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.cha").write_text(CHAT)
    assert gold(read(CHAT, name="a.cha")) == ["look at the doggie because", "icecream now"]
    assert gold(read(CHAT, name="b.cha", speakers=["chi"])) == ["doggie go"]
    assert gold(read_corpus(tmp_path, None, Reading(speakers="FAT"))) == ["icecream now"] * 2
    with pytest.raises(GramletError, match="no utterances by BRO"):
        read(CHAT, name="a.cha", speakers=["BRO"])


@pytest.mark.parametrize(
    "contents",
    [
        "cat\ndogs\n",
        "12 cat\n3 dogs\n",
        "cat\t1,200\ndogs\t3\n",
        "My nouns\n\nword\tcount\tnote\ncat\t1.2e3\ta pet\n\t\t\ndogs\t3\t\n",
        "Word;Count\ncat;12\ndogs;3\n",
        '"word","freq"\n"cat","12"\n"dogs",3\n',
    ],
)
def test_word_lists(read, contents):
    corpus = read(contents, format="wordlist")
    assert (units(corpus), gold(corpus)) == (["c a t", "d o g s"], None)


def test_a_rare_space_does_not_make_gold(read):
    assert read("walk\n" * 50 + "give up\n").gold is None


@pytest.mark.parametrize(
    "row",
    [
        '"walks","walk s"',
        "walks;walk s",
        "walk s\twalks",
        "walks\twalk s\ta verb",
        "walks\twalk s",
        "walks\twalk:walk_V ~:+PRES s:+3SG",
        "walks\twalk @@s\t100",
    ],
)
def test_gold_tables(read, row):
    assert gold(read(row, format="morphs")) == ["walk s"]


def test_gold_by_word_says_what_it_leaves_out(read):
    table = [*MORPHS.splitlines(), *(f"{stem}s\t{stem} s" for stem in "ab"), "ran\trun ed"]
    with pytest.warns(UserWarning) as caught:
        corpus = read("walkers\nran\nwalks\nwalks\n", gold=table)
    assert (gold(corpus), corpus.gold.lines.tolist()) == (["walk er s", "walk s"], [0, 0, 2])
    assert [str(each.message).split()[1:3] for each in caught] == [
        ["input:3:", "as"],
        ["input:5:", "ran"],
    ]


def test_gold_by_line_may_be_joined_tokens(read):
    assert gold(read("dh ah d ao g\n", units="tokens", gold=["", "dhah daog"])) == ["dhah daog"]


@pytest.mark.parametrize("name", FILES)
def test_each_format_is_recognised(read, name):
    found, named = read(FILES[name]), read(FILES[name], format=name)
    assert (units(found), gold(found)) == (units(named), gold(named))


@pytest.mark.parametrize("name", ["wordseg", "conllu", "chat"])
def test_a_named_format_holds_against_any_sign(read, name):
    with pytest.warns(UserWarning, match=f"looks like .*--format {name}"):
        corpus = read(FILES[name], format="plain")
    assert list(corpus.text) == ["".join(line.split()) for line in FILES[name].splitlines()]


def test_spaced_phones_and_ccg_tables_are_not_read_as_words(read):
    phones = " ".join("abcdefghijklmnopqrstuvw") + " ah sh\n"
    with pytest.raises(GramletError, match="--units tokens"):
        read(phones * 30)
    with pytest.raises(GramletError, match="CCG inventory"):
        read("word\tlf\nodaya\tdat(oda)\n")


@pytest.mark.parametrize(
    ("name", "options", "expected"),
    [
        ("brent/br-phono.txt", {}, {"utterances": 9790, "words": 33399, "units": 95809}),
        ("chinese/zh_gsdsimp-ud-dev.conllu", {}, {"utterances": 500, "words": 12663}),
        ("czech/ces.word.dev.tsv", {"format": "morphs"}, {"utterances": 4000}),
        ("georgian/georgian.traindev", {}, {"utterances": 50507}),
        ("wordseg/tagged.txt", {"format": "wordseg"}, {"utterances": 301}),
    ],
)
def test_real_corpora(corpora, name, options, expected):
    found = statistics(read_corpus(corpora / name, None, Reading(**options)))
    assert {key: found[key] for key in expected} == expected
