"""What each construct means."""

import unicodedata

import pytest
from hypothesis import given, settings
from reference.syntax_matching import source_language

import gramlet
from gramlet.api.grammars import compilation
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.grammar import Beta, Gamma, PitmanYor
from gramlet.runtime.ir.grounding import class_members
from gramlet.runtime.learners.adaptor.enumeration import strings_up_to
from gramlet.testing import grammar_texts


def rules(source, **settings):
    text = compilation(source, settings).grammar.rules_text()
    return [" ".join(line.split()) for line in text.splitlines()]


def members(text, alphabet):
    found = class_members(compilation(text).grammar, alphabet, "characters")
    return {symbol: "".join(units) for symbol, units in found.items()}


@settings(max_examples=100)
@given(grammar_texts())
def test_the_compiled_grammar_derives_the_strings_of_its_source(text):
    tables = bind(compilation(text).grammar, "ab", "characters")
    found = {
        "".join("ab"[unit] for unit in string) for string in strings_up_to(tables, 0, 5, {0, 1})
    }
    assert found == source_language(text, "ab", 5)


@pytest.mark.parametrize(
    ("right", "expected"),
    [
        ('"a" "b"? [3]', ['"a" "b" [3]', '"a" [3]']),
        ('"a" "b"? "b"?', ['"a" "b" "b"', '"a" "b" [2]', '"a"']),
        ('"a"{2} | "a"{1,2} [0.5]', ['"a" "a" [1.5]', '"a" [0.5]']),
        ('("a" [2] | "b") "c" [3]', ['"a" "c" [6]', '"b" "c" [3]']),
        ('"a"\n  # why\n\n  | "b"\nS → "a"', ['"a" [2]', '"b"']),
        ('("a" |\n "b")', ['"a"', '"b"']),
        (r'"\"#\\" # comment', [r'"\"#\\"']),
    ],
)
def test_alternatives_multiply_out_and_weights_add_up(right, expected):
    assert rules(f"S -> {right}") == [f"S -> {side}" for side in expected]


def test_plus_is_one_shared_unadapted_symbol():
    assert rules('@S -> A+ | "b" A* | A{2,}\nA -> "a"') == [
        *("@S -> A+", '@S -> "b" A+', '@S -> "b"', "@S -> A A+", 'A -> "a"'),
        *("A+ -> A", "A+ -> A A+"),
    ]


def test_an_operator_applies_to_the_whole_class():
    assert rules('S -> any except A+\nA -> "a"')[0] == "S -> (any except A)+"


def test_a_class_is_shared_by_its_uses():
    grammar = gramlet.compile("S -> A B\nA -> any\nB -> any")
    assert list(grammar.classes) == ["any"] == list(grammar.hidden)


def test_a_fixed_symbol_freezes_its_own_copy_of_a_class():
    grammar = gramlet.compile("S -> A any+\nA -> any\nfixed A, any+")
    assert set(grammar.classes) == {"A", "any"} and grammar.fixed == {"A", "any+"}


def test_classes_overlap_and_build_on_each_other():
    text = """S -> Vowel Glide Other Either Rare "*"
        Vowel -> any of "aey*"
        Glide -> "y" | "w" | "ka"
        Other -> any except Vowel, Glide
        Either -> any of Other, Glide except "k"
        Rare -> any of "q"
        marks "*"
    """
    assert members(text, "aeywkt*") == {"Vowel": "aey", "Other": "kt", "Either": "ywt", "Rare": ""}


def test_adaptor_parameters_gather_over_rules():
    text = """param shape = 2
        S -> A B
        A(discount=0) -> "a"
        @A(concentration ~ gamma(shape, 3)) -> "b"
        @B(discount ~ beta(2, 5)) -> "b"
    """
    assert gramlet.compile(text).adaptors == {
        "A": PitmanYor(0, Gamma(2, 3)),
        "B": PitmanYor(Beta(2, 5), Gamma(0.01, 100)),
    }


def test_families_over_ranges_and_lists():
    text = """param top = 2
        start L<top>
        for n in 1..top { @L<n> -> L<n-1>+ }
        for tag in [x, "a:"] {
            L0 -> tag T<tag>
            for n in 1..top-1 { T<tag> -> "t"{n} }
            segment T<tag>
        }
    """
    assert rules(text)[:6] == [
        *("@L2 -> L1+", "@L1 -> L0+", 'L0 -> "x" Tx', 'L0 -> "a:" Ta_3A'),
        *('Tx -> "t"', 'Ta_3A -> "t"'),
    ]
    assert rules(text, top="3")[0] == "@L3 -> L2+"
    assert rules(text)[-1] == "segment Tx, Ta_3A"


def test_keywords_of_statements_can_be_names():
    assert rules('param units = 2\nstart -> test{units}\ntest -> "a"')[0] == "start -> test test"


@pytest.mark.parametrize("value", ["ing, s", '["ing", s]', ["ing", "s"], "@seeds.txt"])
def test_a_list_param_is_set_in_any_form(value, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "seeds.txt").write_bytes("\ufeffing \r\n\r\ns".encode())
    text = 'param seeds = []\nparam all = [seeds, "x"]\nS -> all'
    assert rules(text, seeds=value) == ['S -> "ing"', 'S -> "s"', 'S -> "x"']


def test_an_empty_file_of_items_draws_a_warning(tmp_path):
    (tmp_path / "seeds.txt").touch()
    with pytest.warns(gramlet.GrammarWarning, match=r"seeds\.txt is empty"):
        gramlet.compile("prefix-stem-suffix", set={"suffixes": f"@{tmp_path / 'seeds.txt'}"})


def test_a_string_param_stays_a_string():
    assert rules('param v = "a"\nS -> v', v="@@[a,b]") == ['S -> "@[a,b]"']


def test_an_empty_list_takes_its_rules_with_it():
    assert rules('param seeds = []\nS -> "a" Seed*\nSeed -> seeds') == ['S -> "a"']


def test_a_long_list_is_not_an_expansion():
    seeds = [f"w{number}" for number in range(12_000)]
    assert (
        len(gramlet.compile("param seeds = []\nS -> seeds", set={"seeds": seeds}).rules) == 12_000
    )


def test_the_importer_replaces_params_and_rules(tmp_path):
    files = {
        "base.ag": 'param p = "b"\nTop -> A B\n@A -> "a" | "x"\nB -> p\nfixed A\nsegment A\n'
        'marks "*"',
        "left.ag": 'import "base.ag"\nA -> "l" | "m"\nstart A\ntest accepts "l"',
        "right.ag": 'import "base"\nUnused -> Nowhere',
        "main.ag": 'import "left.ag"\nimport "right.ag"\nparam p = "q"\nS -> Top',
    }
    for name, text in files.items():
        (tmp_path / name).write_text(text)
    compiled = compilation(tmp_path / "main.ag")
    assert compiled.warnings == compiled.examples == []
    assert rules(tmp_path / "main.ag") == [
        *("S -> Top", 'A -> "l"', 'A -> "m"', "Top -> A B", 'B -> "q"', 'marks "*"')
    ]


def test_a_file_can_extend_the_library_grammar_of_its_own_name(tmp_path):
    (tmp_path / "colloc.ag").write_text('import "colloc.ag"\nstart Sentence\nPhoneme -> "a"')
    assert 'Phoneme -> "a"' in rules(tmp_path / "colloc.ag")


@pytest.mark.parametrize("suffix", [".ag", ".lt"])
@pytest.mark.parametrize(
    "save",
    [
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r").encode(),
        lambda text: text.encode("utf-16"),
        lambda text: unicodedata.normalize("NFD", text).encode(),
        lambda text: text.replace(" ", "\t\u00a0 ").replace("\n", " \n\n").strip().encode(),
    ],
)
def test_a_file_as_people_save_it(save, suffix, tmp_path):
    text = 'Söz -> Kök+  # ç\n@Kök -> "é"\n  | "ü"\n'
    if suffix == ".lt":
        text = "1 1 Söz --> Kök Kök\nKök --> é\nKök --> ü\n"
    (tmp_path / f"clean{suffix}").write_text(text, "utf-8")
    (tmp_path / f"saved{suffix}").write_bytes(save(text))
    assert gramlet.compile(tmp_path / f"saved{suffix}") == gramlet.compile(
        tmp_path / f"clean{suffix}"
    )


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'S -> A\nA -> "\xe9"', "g.ag:2: this is not UTF-8"),
        (b"\0\1\2", "not text"),
        (b"", "no rules"),
    ],
)
def test_a_file_that_is_no_grammar(data, message, tmp_path):
    (tmp_path / "g.ag").write_bytes(data)
    with pytest.raises(gramlet.GramletError, match=message):
        gramlet.compile(tmp_path / "g.ag")


def test_names_and_warnings_in_the_api():
    with pytest.raises(gramlet.GramletError, match="did you mean `colloc-syll`"):
        gramlet.compile("coloc-syll")
    with pytest.warns(gramlet.GrammarWarning, match="`B` cannot be reached"):
        gramlet.compile('A -> "a"\nB -> "b"')
