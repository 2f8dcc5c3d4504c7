"""Each grammar in bad/ must draw exactly the messages in its .expected file.

After changing a message, run with GRAMLET_BLESS=1 and read the difference.
"""

import os
import pickle
from contextlib import suppress
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gramlet.cli import main
from gramlet.dsl import library
from gramlet.dsl.compiler import compile_source
from gramlet.dsl.diagnostics import GrammarError, Report, Source, render
from gramlet.dsl.editor.hover import describe
from gramlet.dsl.editor.index import Index
from gramlet.dsl.passes.imports import Files
from gramlet.dsl.passes.unrolling import unroll
from gramlet.dsl.syntax.tokens import RESERVED, STATEMENT_KEYWORDS, scan
from gramlet.runtime.ir.binding import bind
from gramlet.runtime.ir.validation import validate

BAD = Path(__file__).parent / "bad"
FILES = sorted([*BAD.glob("*.ag"), *BAD.glob("*.lt")])
SAMPLES = [path.read_text("utf-8") for path in [*sorted(library.FOLDER.glob("*.ag")), *FILES]]
PIECES = [*sorted(RESERVED | STATEMENT_KEYWORDS), *'@|?+*(){}[],=~:.\\/"#<>\n-', "->", "-->", ".."]
PIECES += ["Word", "Word<n>", "n", '"a"', '""', "0", "2", "1e999", "0.5", "999999", "[]", "\r"]


@pytest.mark.parametrize("path", FILES, ids=lambda path: path.name)
def test_bad_grammar(path, monkeypatch, capsys):
    monkeypatch.chdir(BAD)
    first = path.read_text("utf-8").splitlines()[0]
    options = first.split()[2:] if first.startswith("# options:") else []
    status = main(["check", path.name, *options])
    shown = capsys.readouterr().err
    expected = path.with_suffix(".expected")
    if os.environ.get("GRAMLET_BLESS"):
        expected.write_text(shown, "utf-8")
    assert shown == expected.read_text("utf-8")
    assert status == ("error:" in shown)
    assert shown.count("= help: ") == shown.count("error: ") + shown.count("warning: ") > 0


def compiles_or_explains(text, name="fuzzed.ag"):
    source = Source(name, text)
    try:
        grammar = compile_source(source).grammar
    except GrammarError as error:
        assert "error: " in render(error.diagnostics)
        assert all(diagnostic.help for diagnostic in error.diagnostics)
    else:
        validate(bind(getattr(grammar, "spelling", grammar), "ab", "characters"))
    with suppress(GrammarError):
        index = Index(unroll(Files(source, Report()), {}, Report()))
        for mention in index.mentions[-1:]:
            describe(index, mention)


@st.composite
def mutants(draw):
    text = draw(st.sampled_from([text for text in SAMPLES if "1000" not in text]))
    for _ in range(draw(st.integers(1, 3))):
        spans = [token.span for token in scan(Source("", text)) if token.type != "COMMENT"]
        if spans:
            _, start, end = draw(st.sampled_from(spans))
            other = draw(
                st.sampled_from(["", *PIECES]) | st.sampled_from(spans).map(lambda s: s.text)
            )
            text = f"{text[:start]} {other} {text[draw(st.sampled_from([start, end])) :]}"
    return text


@settings(max_examples=150)
@given(
    st.text() | st.lists(st.sampled_from(PIECES)).map(" ".join), st.sampled_from(["a.ag", "a.lt"])
)
def test_any_text_compiles_or_gets_diagnostics(text, name):
    compiles_or_explains(text, name)


@settings(max_examples=250)
@given(mutants())
def test_a_mutated_grammar_compiles_or_gets_diagnostics(text):
    compiles_or_explains(text, "a.lt" if text.lstrip().startswith("1") else "a.ag")


@pytest.mark.parametrize(
    "text",
    [
        "A -> " + "(" * 5000,
        "param a = " + "[" * 5000 + "]" * 5000,
        "for n in 1..2 {\n" * 2000 + "}\n" * 2000,
        "atom N : e\ntype a = " + "N/" * 5000 + "N : c",
        "atom N : " + "e -> " * 5000 + "e",
        "atom N : e\ntype a = N : f" + "(x)" * 5000,
        "".join(f"param p{n} = p{n + 1}\n" for n in range(2000)),
        "param p0 = [a]\n" + "".join(f"param p{n + 1} = [p{n}, p{n}]\n" for n in range(40)),
        "for n in 1..1e15 { A -> n }",
        'A -> ((("a"{1000}){1000}){1000}){1000}',
        "A -> " + '"a"? ' * 100,
        "A -> " + " ".join(f"B{n}" for n in range(900)),
        "A -> any\nfor n in 1..40000 { marks [1..99999] }",
        "param big = 1..99999\nA -> any\nfor n in 1..40000 { fixed big }",
    ],
    ids=range(14),
)
def test_hostile_sizes_are_refused(text):
    with pytest.raises(GrammarError) as raised:
        compile_source(Source("big.ag", text))
    assert len(str(raised.value)) < 50_000


def test_long_chains_of_symbols_do_not_recurse():
    text = "".join(f"A{n} -> A{n + 1}\n" for n in range(3000)) + 'A3000 -> "a" any except A3001'
    assert len(compile_source(Source("a.ag", text + '\nA3001 -> "b"')).grammar.rules) == 3001


def test_control_characters_do_not_reach_the_terminal():
    with pytest.raises(GrammarError) as raised:
        compile_source(Source("a.ag", 'A -> B "\x1b[2J"'))
    assert "\x1b" not in str(raised.value)


def test_the_error_can_cross_to_another_process():
    with pytest.raises(GrammarError) as raised:
        compile_source(Source("a.ag", "A -> B"), {"x": 1})
    assert str(pickle.loads(pickle.dumps(raised.value))) == str(raised.value)
