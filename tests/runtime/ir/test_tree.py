import json
from xml.etree import ElementTree

import nltk

import gramlet
from gramlet import Tree

TREE = Tree("S", (Tree("Word", ("(", "<&")), Tree("Bit", (Tree("Word", ("%", "\\")),)), ")"))


def test_renderings():
    assert TREE.py_cfg() == r"(S (Word \( <&) (Bit (Word \% \\)) \))"
    assert nltk.Tree.fromstring(TREE.brackets()).leaves() == ["-LRB-", "<&", "%", "-BSL-", "-RRB-"]
    assert json.loads(TREE.json())["children"][::2] == [
        {"symbol": "Word", "children": ["(", "<&"]},
        ")",
    ]
    assert TREE.only({"Word"}).py_cfg() == r"(S (Word \( <&) (Word \% \\) \))"
    assert TREE.spans() == [("Word", 0, 2), ("Word", 2, 4), ("Bit", 2, 4), ("S", 0, 5)]


def test_drawings_keep_text_as_text():
    labels = [node.text for node in ElementTree.fromstring(TREE._repr_svg_()) if node.text]
    assert labels == ["S", "Word", "(", "<&", "Bit", "Word", "%", "\\", ")"]
    table = ElementTree.fromstring(gramlet.compile('@S -> "<b>" | "&" [2]')._repr_html_())
    assert list(table.itertext()) == ["@S", "→", '"<b>"', "|", '"&" [2]']


def test_depth_is_no_limit():
    def deep():
        tree = Tree("S", ("a",))
        for _ in range(4999):
            tree = Tree("S", ("a", tree))
        return tree

    tree = deep()
    assert tree == deep() and hash(tree) == hash(deep()) and len(tree.only(()).children) == 5000
    for text in (repr(tree), tree.py_cfg(), tree.json(), tree.svg()):
        assert text.count("S") == 5000
