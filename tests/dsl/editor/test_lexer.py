from hypothesis import given
from hypothesis import strategies as st
from pygments import token
from pygments.lexers import get_lexer_for_filename

from gramlet.dsl import library
from gramlet.dsl.editor.lexer import GramletLexer


def test_styles():
    found = get_lexer_for_filename("a.ag").get_tokens('@W -> any of "#" [2] # why\nsegment W')
    assert [(text, style) for style, text in found if text.strip()] == [
        *[("@", token.Name.Decorator), ("W", token.Name.Decorator), ("->", token.Operator)],
        *[("any", token.Keyword), ("of", token.Keyword), ('"#"', token.String)],
        *[("[", token.Punctuation), ("2", token.Number), ("]", token.Punctuation)],
        *[("# why", token.Comment.Single), ("segment", token.Keyword), ("W", token.Name)],
    ]


def test_the_library_has_no_error_tokens():
    text = "\n".join(path.read_text("utf-8") for path in library.FOLDER.glob("*.ag"))
    assert token.Error not in {style for style, _ in GramletLexer().get_tokens(text)}


@given(st.text())
def test_no_text_is_lost(text):
    assert "".join(piece for _, _, piece in GramletLexer().get_tokens_unprocessed(text)) == text
