"""Lists given with --set, as people type and save them."""

import pytest

import gramlet

GRAMMAR = "param prefixes = []\nparam suffixes = []\nparam signs = []\nS -> any"


def given(name, value):
    return list(gramlet.compile(GRAMMAR, set={name: value}).given[name])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        "lär\nde\n",
        "-lär \r\n\r\n-de\r\n",
        '"lär"\r\n"de"\r\n',
        "lär,,\r\n,,\r\nde,,\r\n",
        "lär\t1,200\nde\t7\n",
        "1;lär\n2;de\n",
        "lär, de\n",
        "12 lär\n7 de\n",
        "# from my notes\nlär\nde\n",
        "```\nsuffix\tcount\nlär\t12\nde\t7\n```\n",
        "Suffix\nlär\nde\n",
        "sep=;\nMy affixes;\nPrefixes;SUFFIXES\nön;lär\n;de\nal;\n",
        "###PREFIXES###\nön\n\n###SUFFIXES###\nlär\nde\n",
    ],
)
def test_every_way_of_saving_gives_the_same_items(text, encoding, tmp_path):
    (tmp_path / "list.txt").write_bytes(text.encode(encoding))
    assert given("suffixes", f"@{tmp_path / 'list.txt'}") == ["lär", "de"]


def test_signs_and_inner_hyphens_stay(tmp_path):
    items = [",", '"', ";", "-", "ə-", "a,b", "#", "t ʃ"]
    (tmp_path / "list.txt").write_text(" \n".join(items), "utf-8")
    assert given("signs", tmp_path / "list.txt") == items
    assert given("prefixes", "un-,re,e-x-") == ["un", "re", "e-x"]
    assert given("suffixes", '["-ed"]') == ["-ed"]


@pytest.mark.parametrize(
    ("text", "message"),
    [("###PREFIXES###\nun\n", "no section"), ("ed,past\ns,plural\n", "several columns")],
)
def test_an_unclear_file_is_refused(text, message, tmp_path):
    (tmp_path / "list.txt").write_text(text)
    with pytest.raises(gramlet.GramletError, match=message):
        given("suffixes", tmp_path / "list.txt")
