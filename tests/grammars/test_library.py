import pytest

from gramlet.api.grammars import compilation
from gramlet.cli import main
from gramlet.dsl import library
from gramlet.dsl.diagnostics import Source
from gramlet.dsl.syntax.formatter import format_source


@pytest.mark.parametrize("name", library.names())
def test_it_is_clean_formatted_and_passes_its_own_tests(name):
    source = Source.read(library.find(name))
    compiled = compilation(name)
    assert compiled.examples and not compiled.warnings
    assert format_source(source) == source.text
    assert main(["test", name, "--count", "10"]) == 0


def test_function_words_is_short():
    lines = library.find("function-words").read_text("utf-8").splitlines()
    assert len([x for x in lines if x and not x.startswith(("#", "import", "test"))]) <= 15


def test_the_adapted_symbols_are_those_of_the_papers():
    syllable = {"Onset", "OnsetI", "Nucleus", "Coda", "CodaF"}
    for top, above in (("unigram", {"Word"}), ("colloc", {"Colloc", "Word"})):
        for kind, below in (("", set()), ("-morph", {"Stem", "Suffix"}), ("-syll", syllable)):
            assert set(compilation(top + kind).grammar.adaptors) == above | below
