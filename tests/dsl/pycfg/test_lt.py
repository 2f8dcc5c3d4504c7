"""py-cfg's grammars: reading them, converting them, and writing ours for it."""

import math
import os
import subprocess
from dataclasses import replace

import pytest
from hypothesis import given

import gramlet
from gramlet.dsl.compiler import compile_source
from gramlet.dsl.diagnostics import Source
from gramlet.dsl.pycfg.converter import write_ag
from gramlet.dsl.pycfg.writer import matching_options, write_lt
from gramlet.runtime.ir.grammar import Beta, Gamma, PitmanYor, Rule, Unit
from gramlet.runtime.ir.grounding import ground_rules, kind_of
from gramlet.testing import assert_agree, grammars


def read(text):
    return compile_source(Source("g.lt", text)).grammar


def converted(grammar):
    compiled = compile_source(Source("g.ag", write_ag(grammar)))
    assert compiled.warnings == []
    return compiled.grammar


def shapes(grammar):
    """A fingerprint of the start symbol that ignores the names of unadapted symbols.

    It covers every weight, adaptor and unit, at any depth, unlike a comparison of short strings.
    """
    rules = ground_rules(grammar, [], kind_of(grammar))
    colours = {symbol: hash(grammar.adaptors.get(symbol)) for symbol in rules}
    for _ in range(25):
        colours = {
            symbol: hash(
                (
                    colours[symbol],
                    frozenset(
                        sorted(
                            (tuple(colours.get(c) or hash(c) for c in children), w)
                            for children, w in own.items()
                        )
                    ),
                )
            )
            for symbol, own in rules.items()
        }
    return colours[grammar.start]


def test_py_cfgs_meaning():
    grammar = read(
        "0 1 S --> A B C x\r\n\n2 0.5 10 A -->a\nA --> a\n1 0.1 1000 A\t-->\tb\n"
        "B --> b\n1 1 B --> c\n1 0 C --> B"
    )
    assert grammar.rules[:3] == (
        Rule("S", ("A", "B", "C", Unit("x")), 1),
        Rule("A", (Unit("a"),), 3),
        Rule("A", (Unit("b"),), 1),
    )
    assert grammar.adaptors == {"A": PitmanYor(0.5, 10), "C": PitmanYor(0, Gamma())}
    assert read("A --> a").adaptors == {"A": PitmanYor(Beta(), Gamma())}


def test_conversion_folds_repetitions_and_options():
    text = """1 1 Words --> Word
        1 1 Words --> Word Words
        1 0 5 Word --> Onset-1 any
        1 0 5 Word --> any
        1 1 Onset-1 --> Cs
        1 1 Cs --> C Cs
        1 1 Cs --> C
        1 1 More --> C More
        1 1 More --> C
        2 1 any --> " More
        1 1 C --> sh
    """
    assert [" ".join(line.split()) for line in write_ag(read(text)).splitlines()] == [
        "Words -> Word+",
        "@Word(discount=0, concentration=5) -> Onset_2D1? _any",
        "Onset_2D1 -> C+",
        "More -> C More?",  # folding it too would make it share its counts with Cs
        '_any -> "\\"" More [2]',
        'C -> "sh"',
        "",
        "units tokens",
    ]
    assert_agree(read(text), converted(read(text)), 7, probabilities=True)


@given(grammars())
def test_there_and_back_keeps_the_distribution(grammar):
    as_lt = read(write_lt(grammar, "ab", "characters"))
    assert len(as_lt.adaptors) == len(grammar.adaptors)
    assert_agree(grammar, as_lt, 4, alphabet="ab", probabilities=True)
    assert_agree(as_lt, converted(as_lt), 4, alphabet="ab", probabilities=True)


def test_every_public_grammar_loads_and_converts(corpora):
    paths = sorted((corpora.parent / "py-cfg-grammars").glob("*.lt"))
    if not paths:
        pytest.skip("no folder py-cfg-grammars beside GRAMLET_CORPORA")
    warnings = []
    for path in paths:
        compiled = compile_source(Source.read(path))
        warnings += [warning.message for warning in compiled.warnings]
        before, after = compiled.grammar, converted(compiled.grammar)
        assert before.adaptors == after.adaptors
        assert_agree(before, after, 3 if "georgian" in path.name else 5, probabilities=True)
        if before.start in before.rules[1].children:  # a repeating start gains one certain rule
            after = replace(after, start=after.rules[0].children[0])
        assert shapes(before) == shapes(after), path.name
    assert [text for text in warnings if "terminal" in text] == [
        "`Colloc2` has no rules, so it is a terminal"
    ]


def test_what_lt_cannot_say_is_said():
    grammar = gramlet.compile('S -> A B\n@A(concentration=5) -> "a"\n@B -> "b"')
    assert "for all adaptors or none" in matching_options(grammar)[1]
    assert matching_options(gramlet.compile("unigram")) == [
        "note: run py-cfg with -D -E -R -1 -e 1 -f 1 -g 100 -h 0.01"
    ]


@pytest.mark.skipif("PYCFG" not in os.environ, reason="set PYCFG to the py-cfg unrolled")
def test_py_cfg_reads_the_model_that_we_write(tmp_path):
    text = (
        'S -> A+ "(" F\n@A(discount=0.25, concentration=2) -> "S" any [3] | "x"\nF -> "a" | "%" [3]'
    )
    grammar = gramlet.compile(f"{text}\nfixed F")
    (tmp_path / "g.lt").write_text(write_lt(grammar, ["S", "a"], "characters"))
    command = [os.environ["PYCFG"], "-E", "-n", "1", "-C", "-A", "trees", "-F", "trace", "g.lt"]
    subprocess.run(command, input="S a ( %\n", text=True, cwd=tmp_path, check=True)
    trace = [line for line in (tmp_path / "trace").read_text().splitlines() if line[0] != "#"]
    expected = 1 / 2 * 3 / 4 * 1 / 5 * 3 / 4  # A+, A, any (of five units), F
    assert float(trace[-1].split()[3]) == pytest.approx(-math.log(expected), rel=1e-4)
    tree = gramlet.Tree("A", ("S", "a"))
    assert (tmp_path / "trees").read_text().split() == [*tree.py_cfg().split(), r"\(", r"\%"]
