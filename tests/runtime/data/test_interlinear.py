import pytest

from gramlet import GramletError
from gramlet.runtime.data.interlinear import read_interlinear
from gramlet.runtime.data.reading import Reading

PLAIN = "\\t Evlerde kedi var.\n\\m ev-ler-de kedi var\n\\g house-PL-LOC cat exist\n\\l Cats.\n"
TOOLBOX = r"""\_sh v3.0  400  Text
\id cats

\ref cats.001
\tx Evlerde            kedi
\mb ev    -ler -de     kedi
\ge house -PL  -LOC    cat
\ps n     -num -case   n

\tx var   .
\mb var
\ge exist

\ft There are cats
in the houses.

\ref cats.002
\tx unlocked      blackbird
\mb un- lock -ed  black - bird
\ge REV- lock -PST black - bird
"""
FLEX = """<?xml version="1.0" encoding="utf-8"?>
<document version="2"><interlinear-text><paragraphs><paragraph><phrases>
<phrase><item type="segnum" lang="en">1</item><words>
<word><item type="txt" lang="tr">Evdeyim</item><morphemes>
<morph type="stem"><item type="txt" lang="tr">ev</item><item type="gls" lang="en">big house</item>
<item type="gls" lang="de">Haus</item></morph>
<morph type="suffix"><item type="txt" lang="tr">-de</item>
<item type="gls" lang="en">LOC</item></morph>
<morph type="enclitic"><item type="txt" lang="tr">=yim</item><item type="gls" lang="en">1SG</item>
</morph></morphemes></word>
<word><item type="txt" lang="tr">ya</item></word>
<word><item type="punct" lang="tr">.</item></word>
</words><item type="gls" lang="en">I am at home &amp; well.</item></phrase>
</phrases></paragraph></paragraphs></interlinear-text></document>
"""


def read(text, **options):
    return read_interlinear([text], Reading(**options))


def tiers(text):
    return [
        (" ".join(each.words), list(each.morphs), list(each.glosses), each.translation)
        for each in text.sentences
    ]


def test_toolbox_affixes_join_their_words_and_bundles_share_a_translation():
    translation = "There are cats in the houses."
    assert tiers(read(TOOLBOX)) == [
        ("Evlerde kedi", ["ev-ler-de", "kedi"], ["house-PL-LOC", "cat"], translation),
        ("var .", ["var", ""], ["exist", ""], translation),
        ("unlocked blackbird", ["un-lock-ed", "black-bird"], ["REV-lock-PST", "black-bird"], ""),
    ]


@pytest.mark.parametrize("written", [PLAIN, TOOLBOX])
def test_blocks_give_the_file_back(written):
    text = read(written)
    assert "".join(text.block(each, []) for each in text.sentences) == written


def test_new_tiers_take_the_place_of_old_ones():
    text = read("\\t a\n\\p N\n\\g old\n\\alt 1 a\n\\l A.\n")
    block = text.block(text.sentences[0], [("m", "a"), ("g", "new")])
    assert block == "\\t a\n\\m a\n\\p N\n\\g new\n\\l A.\n"


def test_flextext():
    text = read(FLEX)
    morphs, glosses = ["ev-de=yim", "ya", "."], ["big.house-LOC=1SG", "***", "."]
    assert tiers(text) == [("Evdeyim ya .", morphs, glosses, "I am at home & well.")]
    assert text.sentences[0].line == 3


def test_markers_can_be_named():
    renamed = PLAIN.replace("\\t", "\\po").replace("\\g", "\\gn")
    assert tiers(read(renamed, markers={"text": "po", "gloss": "\\gn"})) == tiers(read(PLAIN))
    with pytest.raises(GramletError, match=r"its markers are \\gn, \\l, \\m, \\po. Name"):
        read(renamed)


def test_a_file_as_editors_save_it(tmp_path):
    saved = (PLAIN + PLAIN).replace("\\g ", "\\g\t").replace("\n", " \r\n")
    (tmp_path / "text").write_text(saved, encoding="utf-16", newline="")
    assert tiers(read_interlinear(tmp_path / "text", Reading())) == tiers(read(PLAIN)) * 2


def test_tiers_that_do_not_line_up_are_named():
    text = read("\\t a - b\n\\g x - y\n\n\\t a b\n\\g x\n\n\\t ab\n\\m a-b\n\\g x\n")
    assert list(text.complaints(["gloss", "pairs"])) == [
        ("gloss", "the text:4: \\t has 2 words and \\g has 1"),
        ("pairs", "the text:7: a-b and x differ in their number of morphs"),
    ]


@pytest.mark.parametrize(
    ("written", "message"),
    [(FLEX[:300], r"the text:\d: the XML is damaged"), ("<document/>", "has no phrases")],
)
def test_bad_xml_is_refused(written, message):
    with pytest.raises(GramletError, match=message):
        read(written)
