import csv
import io
import json

import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from reference.corpora import gold, texts, units

from gramlet import GramletError
from gramlet.runtime.data.examples import Examples
from gramlet.runtime.data.reader import read_corpus
from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import utterances

MORPHS = st.lists(st.text("abkşი'", min_size=1, max_size=3), min_size=1, max_size=3)
ANALYSES = st.lists(MORPHS, min_size=3, max_size=12, unique_by="".join).map(
    lambda rows: [["kit", "ab"], *rows, ["ev", "ler"]]
)


@st.composite
def saved(draw, columns, *, header):
    """A table in a random dialect, with its columns in any order, as people leave them."""
    names = draw(st.permutations(list(columns)))
    rows = list(zip(*(columns[name] for name in names), strict=True))
    separator = draw(st.sampled_from(["\t", ",", ";", *["json"] * header]))
    if separator == "json":
        return "".join(json.dumps(dict(zip(names, row, strict=True))) + "\n" for row in rows)
    rows.insert(draw(st.integers(1, len(rows))), draw(st.sampled_from([[], [""] * len(names)])))
    case = draw(st.sampled_from([str.lower, str.upper, str.title]))
    title = draw(st.sampled_from([[], [["My notes"], []], [["# from the field"]]]))
    csv.writer(
        stream := io.StringIO(),
        delimiter=separator,
        quoting=draw(st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL, csv.QUOTE_NONNUMERIC])),
        lineterminator=draw(st.sampled_from(["\n", "\r\n"])),
    ).writerows([*title, *[list(map(case, names))] * header, *rows])
    return stream.getvalue().encode(draw(st.sampled_from(["utf-8", "utf-8-sig", "utf-16"])))


@settings(max_examples=80)
@given(st.data(), ANALYSES, st.booleans(), st.sampled_from([None, "wordlist"]))
def test_a_word_list_reads_back_from_any_dialect(read, data, analyses, header, named):
    words = list(map("".join, analyses))
    style = data.draw(st.sampled_from([int, "{:,}".format, "{:.1e}".format]))
    columns = {"word": words, "count": [style(7919 * (n + 1)) for n in range(len(words))]}
    if data.draw(st.booleans()):
        columns["rank"] = range(len(words))
    if header and data.draw(st.booleans()):
        columns["note"] = ['a "noun", or; not'] * len(words)
    corpus = read(data.draw(saved(columns, header=header)), format=named)
    assert (texts(corpus), gold(corpus)) == (words, None)


@settings(max_examples=80)
@given(st.data(), ANALYSES, st.booleans(), st.sampled_from([" ", " @@", *"-+/|·", " + "]))
def test_a_gold_table_reads_back_from_any_dialect(read, data, analyses, header, sign):
    words = list(map("".join, analyses))
    columns = {"word": words, "morphs": list(map(sign.join, analyses))}
    if data.draw(st.booleans()):
        columns["pos"] = ["NOUN"] * len(words)
    table = data.draw(saved(columns, header=header))
    corpus = read(table, "gold.txt")
    assert (texts(corpus), gold(corpus)) == (words, list(map(" ".join, analyses)))
    assert gold(read("\n".join(words), gold=corpus.name)) == gold(corpus)


@given(st.data(), ANALYSES, st.sampled_from(["utterance", "said"]))
def test_utterances_read_back_from_any_dialect(read, data, lines, name):
    said = [f'{" ".join(line)} , "so"' for line in lines]
    columns = {"id": range(len(said)), "speaker": ["MOT"] * len(said), name: said}
    table = data.draw(saved(columns, header=True))
    assert gold(read(table, column=name if name == "said" else ())) == said


@given(st.data(), ANALYSES)
def test_a_ccg_table_reads_back_from_any_dialect(tmp_path_factory, data, analyses):
    rows = [("".join(morphs), "f(a, b)", " ".join(morphs)) for morphs in analyses]
    columns = dict(zip(["form", "lf", "morphemes"], zip(*rows, strict=True), strict=True))
    table = data.draw(saved(columns, header=True))
    path = tmp_path_factory.getbasetemp() / "examples.txt"
    path.write_bytes(table.encode() if isinstance(table, str) else table)
    assert list(Examples.read(path, column="form").cells()) == rows


@pytest.mark.parametrize("named", [None, "wordlist"])
@pytest.mark.parametrize(
    ("contents", "words"),
    [
        ("9 sang\n4 2001\n3 2,500\n2 1,4-diol\n1 sung\n", "sang 2001 2,500 1,4-diol sung"),
        ("1 sang 90\n2 sung 80\n3 sings 70\n", "sang sung sings"),
        ("sang 90,210\nsung 8,001\nsings 70\n", "sang sung sings"),
        ("sang 90 210\nsung 8\xa0001\nsings 70\ngive up 3\n", "sang sung sings giveup"),
        ("tag\tform\tn\nV\tsang\t3\nV\tsung\t2\n", "sang sung"),
        ("sang\tNA\nsung\t2\nsings\t?\nsing\t1\n", "sang sung sings sing"),
        ("sang\nsung\t2\nsings\t4\nsing\t1\n", "sang sung sings sing"),
        ("sang n/a\nsung 2\nsings 4\nsing 1\n", "sang sung sings sing"),
        ("# made by hand, in May\n3 sang\n# more\n2 sung\n1 #tag\n", "sang sung #tag"),
        ("word count\nsang 3\nsung 2\nsings 1\n", "sang sung sings"),
        ("Sözcük;Sıklık\nsang;3\nsung;2,5\n", "sang sung"),
        ('"word","n"\n"1","sang",3\n"2","sung",2\n', "sang sung"),
        (",word,pos\n0,sang,V\n1,sung,V\n", "sang sung"),
        ('sang,3\n",2\nsung,1\n', 'sang " sung'),
        ("word\t12\nform\t3\ncount\t1\n", "word form count"),
        ('word\tnote\tn\nsang\t"two\nlines"\t2\nsung\t\t1\n', "sang sung"),
        ("1. sang\n2. sung\n3. sings\n", "sang sung sings"),
        ("sang (30)\nsung (1,200)\n", "sang sung"),
        ("sang: 30\nsung: 2\n", "sang sung"),
        ("| word | n |\n|---|--:|\n| sang | 3 |\n| sung | 2 |\n", "sang sung"),
        ("sang\t3\nsung\t2\ntotal\t9\nsum\t1\n", "sang sung total sum"),
        ("word,count\nsang,#REF!\nsung,2\nsings,1\n", "sang sung sings"),
        ("word;\nsang;\n\nsung;\n", "sang sung"),
    ],
)
def test_word_lists_as_people_write_them(read, contents, words, named):
    assert texts(read(contents, format=named)) == words.split()


@pytest.mark.parametrize(
    ("contents", "note"),
    [
        ("word;count\nsang;1.200\nsung;34\nTotal;1.234\n", ":4: .* total"),
        ("sang\t62.5%\nsung\t37.5%\n\nGRAND TOTAL:\t100%\n", ":4: .* total"),
        ("Word,Frequency,\n(form),raw,per 1000\nsang,3,0.5\nsung,2,0.3\n", ":2: .* header"),
        ("mot\tfréquence\nsang\t3\nsung\t2\n", ":1: .* header"),
    ],
)
def test_a_total_or_a_further_header_is_no_word(read, contents, note):
    with pytest.warns(UserWarning, match=note):
        assert texts(read(contents)) == ["sang", "sung"]


@pytest.mark.parametrize("top", ["My list\n\nWord", "sep=,\nword"])
def test_one_column_may_have_a_title(read, top):
    assert texts(read(f"{top}\nsang\nform\n", "a.csv")) == ["sang", "form"]


def test_a_column_of_lemmas_is_no_gold(read):
    table = "gloss,stem,type\nsee a dog,see a dog,order\nsaw it,see it,order\n"
    with pytest.raises(GramletError, match="--column"):
        read(table)
    assert gold(read(table, column="gloss")) == ["see a dog", "saw it"]


@pytest.mark.parametrize(
    ("contents", "column"),
    [
        ("sang\tV\nsung\tV\n", 1),
        ("sang\tn\nsung\tv\n", 1),
        ("V;sang\nV;sung\n", "2"),
        ("sang V 3\nsung V 2\n", 1),
        ("who,said\nMOT,sang\nFAT,sung\n", "Said"),
        ("word\ttext\nsang\tshe sang\nsung\twas sung\n", "word"),
        ('{"who": "MOT", "said": "sang"}\n{"said": "sung", "who": null}\n', "said"),
        ('{"t": {"en": "sang", "fr": "a"}}\n{"t": {"en": "sung", "fr": "b"}}\n', "t.en"),
        ("MOT: sang\nFAT: sung\n", 2),
    ],
)
def test_an_ambiguous_table_asks_for_its_column(read, contents, column):
    with pytest.raises(GramletError, match=r"is a table with the columns .* --column"):
        read(contents)
    assert texts(read(contents, column=column)) == ["sang", "sung"]
    assert len(read(contents, format="plain").filled()) == len(contents.splitlines())


@pytest.mark.parametrize("separator", " |")
def test_a_column_of_tags_makes_a_table_of_any_separator(read, separator):
    table = "sang VERB\nsongs NOUN\nsung VERB\n".replace(" ", separator)
    with pytest.raises(GramletError, match="--column"):
        read(table)
    assert texts(read(table, column=1)) == ["sang", "songs", "sung"]


def test_a_column_overrides_the_header_and_must_exist(read):
    table = "word,lemma,cut\nsings,sing,sing-s\n"
    assert texts(read(table, column="lemma")) == ["sing"]
    assert gold(read(table, column=["1", "gold=cut"])) == ["sing s"]
    with pytest.raises(GramletError, match="no column stem; it has word, lemma, cut"):
        read(table, column="stem")


@pytest.mark.parametrize(
    "contents",
    [
        "Yes, he said.\nNo, she said, never.\nWell, well.\nFine\n",
        "the word count is high\nit is\n",
        "see the dog\n2 big dogs and cats ran 5 miles last week\n",
        "# 6 b\n6 k & t I n 6 h & t\n",
        "bye, bye!\nsee you\nsoon, I hope\nyes\n",
    ],
)
def test_text_is_not_taken_for_a_table(read, contents):
    assert gold(read(contents)) == contents.splitlines()


def test_a_csv_of_one_column_or_of_tagged_phones(read):
    assert gold(read('Text\n"yes, it is"\nis it\n', "a.csv")) == ["yes, it is", "is it"]
    corpus = read("id,phones\n1,h aɪ ;eword j uː ;eword\n2,j uː ;eword\n")
    assert (units(corpus), gold(corpus)) == (["h aɪ j uː", "j uː"], ["haɪ juː", "juː"])
    with pytest.raises(GramletError, match=r"b\.csv:3: this row has 3 cells"):
        read("id,text\n1,is it\n2,yes, it is\n", "b.csv")


@pytest.mark.parametrize(
    "contents", ['[{"text": "a b"}]', '<?xml version="1.0"?>\n<a/>', "\\t a b\n\\g x y\n"]
)
def test_other_kinds_of_file_are_not_learned_as_text(read, contents):
    with pytest.raises(GramletError, match=r"looks like .*--format plain"):
        read(contents)


@pytest.mark.parametrize(
    ("row", "expected"),
    [
        ("eu:ssa\teu\\::eu ssa:+INE", "eu: ssa"),
        ("No , sang\tNo , s @@ang", "No , s ang"),
        ("a,bs\ta,b s, a , bs", "a,b s"),
        ("p+ka\tp+-ka", "p+ ka"),
        ("p+ka\tp++ka", "p+ ka"),
        ("e-mails\te-mail-s", "e-mail s"),
        ("sings\tsing/STM s/SUF", "sing s"),
        ("Sings\tsing:ROOT/s:END", "Sing s"),
        ("sings\tsing\ts", "sing s"),
        ("sings,sing s, sin gs", "sing s"),
    ],
)
def test_signs_of_a_word_are_letters_in_its_analysis(read, row, expected):
    assert gold(read(row, format="morphs")) == [expected]


def test_a_table_of_morphs_may_be_partial_and_of_tokens(read):
    corpus = read("sings\tsing s\nsang\nsung\t\nsing\n")
    assert (len(texts(corpus)), gold(corpus)) == (4, ["sing s"])
    corpus = read("s ih ng z\ts ih ng + z\ns ae ng\ts ae ng\n", units="tokens")
    assert (units(corpus), gold(corpus)) == (["s ih ng z", "s ae ng"], ["sihng z", "saeng"])


def test_a_quote_in_a_tab_separated_cell_is_text(tmp_path):
    rows = [('"ata', "father"), ('"ana"', "mother"), ('o"', "he"), ("ev", "house")]
    (tmp_path / "t").write_text("".join(f"{word}\t{lf}\n" for word, lf in [("word", "lf"), *rows]))
    assert [row[:2] for row in Examples.read(tmp_path / "t").cells()] == rows


FRAME = pd.DataFrame({"who": ["MOT", "FAT", "MOT"], "said": ["a b", None, "c\nd"]})


@pytest.mark.parametrize("table", [FRAME, FRAME.to_dict("records"), FRAME.to_dict("list")])
def test_a_data_frame_gives_a_column_and_never_its_names(table):
    with pytest.raises(GramletError, match=r"columns who, said; .*--column"):
        read_corpus(table)
    assert list(read_corpus(table, None, Reading(column="said")).text) == ["ab", "", "cd"]
    [rows] = utterances(table, Reading("plain", "characters"), "said")
    assert [words for _, words in rows] == [["a", "b"], [], ["c", "d"]]


def test_a_series_a_plainly_named_column_and_counts_need_no_option():
    assert list(read_corpus(pd.Series(["a b", None, "c"])).text) == ["ab", "", "c"]
    assert gold(read_corpus(FRAME.rename(columns={"said": "text"}))) == ["a b", "c d"]
    assert texts(read_corpus(pd.DataFrame([["sang", 3], ["sung", 2]]))) == ["sang", "sung"]
    assert texts(read_corpus({"sang": 3, "sung": 2})) == ["sang", "sung"]
    frame = pd.DataFrame({"Word": ["evler"], "sense": ["pl(ev)"], "morphemes": [None]})
    assert list(Examples.given(frame, {"lf": "sense"}).cells()) == [("evler", "pl(ev)", "")]
