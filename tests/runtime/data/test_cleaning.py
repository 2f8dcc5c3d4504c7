import pytest
from reference.corpora import gold, texts, units

from gramlet.runtime.data.reading import Reading
from gramlet.runtime.data.sources import open_like, open_source


def test_an_ignored_accent_leaves_its_letter(read):
    assert gold(read("dúdù ọ́mọ\n", ignore=["\u0301", "\u0300"])) == ["dudu ọmọ"]
    assert gold(read("dúdu ma\n", ignore="u")) == ["dúd ma"]
    assert units(read("d ah1 ;eword g ow0 ;eword\n", ignore=["0", "1"])) == ["d ah g ow"]


def test_lowercase_follows_the_language(read):
    assert gold(read("It IS Émile\n", lowercase=True)) == ["it is émile"]
    assert gold(read("Irmak İzmir kıyı\n", lowercase=True)) == ["ırmak izmir kıyı"]
    assert gold(read("aWb\n", lowercase=True, boundary="W")) == ["a b"]


def test_punctuation_goes_but_for_what_is_inside_a_word(read):
    corpus = read("“It's 3.5 — well-made,” he said.\n", drop_punctuation=True)
    assert gold(corpus) == ["It's 3.5 well-made he said"]
    assert read("你好，世界。\n", drop_punctuation=True).gold is None


def test_gold_is_spelled_as_its_corpus(read):
    options = {"lowercase": True, "drop_punctuation": True}
    table = ["Sings!\tSing s !", "X-rays\tX - ray s"]
    assert gold(read("Sings!\nX-rays\n", gold=table, **options)) == ["sing s", "x - ray s"]
    assert gold(read("Oh,Look!\n", gold=["Oh , Look !"], **options)) == ["oh look"]


def test_new_text_is_spelled_as_the_training_text():
    trained = open_source(["kıyı Irmak."], Reading(lowercase=True, drop_punctuation=True)).reading
    assert list(open_like(["Irak mi?"], trained).rows()) == [(1, ["ırak", "mi"])]


def test_word_types(read):
    corpus = read("The cats sang, the cat's 2 (sang).\n\nThe p+ka\n", word_types=True)
    assert (texts(corpus), gold(corpus)) == (["The", "cats", "sang", "the", "cat's", "p+ka"], None)


def words_learned(lines, **options):
    opened = open_source(lines, Reading(**options), of_words=True)
    return ["".join(words) for _, words in opened.rows()]


def test_a_grammar_of_words_takes_the_words_of_running_text():
    lines = ["some birds were singing", "the birds sang"]
    with pytest.warns(UserWarning, match="--word-types"):
        assert words_learned(lines) == ["some", "birds", "were", "singing", "the", "sang"]
    assert words_learned(lines, format="plain") == ["somebirdsweresinging", "thebirdssang"]
    listed = ["sing ing", "bird s", "un kind ness", "ev ler imiz de"]
    with pytest.warns(UserWarning, match="if it is running text, add --word-types"):
        assert words_learned(listed) == ["singing", "birds", "unkindness", "evlerimizde"]
    with pytest.warns(UserWarning, match="--boundary='-'"):
        assert words_learned(["sing-ing", "bird-s"]) == ["sing-ing", "bird-s"]


def test_speech_of_short_words_is_running_text_in_letters_or_in_phones():
    lines = ["ça va", "tu as vu", "il y en a un là", "là", "ça va", "un os", "tu en as un"]
    words = list(dict.fromkeys(" ".join(lines).split()))
    phones = [" ".join(f"{' '.join(word)} ;eword" for word in line.split()) for line in lines]
    with pytest.warns(UserWarning, match="distinct words are learned"):
        assert words_learned(lines) == words
    with pytest.warns(UserWarning, match="distinct words are learned"):
        assert words_learned(phones) == list(map(" ".join, words))
    with pytest.warns(UserWarning, match="add --word-types"):
        assert len(words_learned(phones, format="wordseg")) == len(lines)
