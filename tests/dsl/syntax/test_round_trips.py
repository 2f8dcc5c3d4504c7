"""Printing and formatting change nothing but the layout."""

import unicodedata
from copy import deepcopy
from random import Random

from hypothesis import Phase, given, settings
from hypothesis import strategies as st

from gramlet.api.grammars import compilation
from gramlet.dsl.diagnostics import Report, Source
from gramlet.dsl.syntax import nodes
from gramlet.dsl.syntax.formatter import format_source
from gramlet.dsl.syntax.parser import parse
from gramlet.dsl.syntax.printer import show_file
from gramlet.dsl.syntax.tokens import scan
from gramlet.testing import grammar_texts


def some(strategy, least=1):
    return st.lists(strategy, min_size=least, max_size=3).map(tuple)


def nested(leaf, extend):
    return st.recursive(leaf, extend, max_leaves=4)


names = st.sampled_from(["A", "Söz", "n", "_t0", "C<n-1>", "<x>y", "词"]).map(nodes.Name)
letters = st.characters(exclude_characters="\r\n", exclude_categories=["Cs"]) | st.sampled_from(
    '"\\#'
)
strings = st.text(letters, max_size=4).map(lambda s: nodes.String(unicodedata.normalize("NFC", s)))
class_names = st.sampled_from(["ipa.vowels", "script.Han"]).map(nodes.ClassName)
numbers = st.floats(allow_nan=False).map(nodes.Number)
words = names | strings
scalars = names | numbers | st.builds(nodes.Offset, names, st.integers(-3, 3))
values = nested(
    scalars | strings | class_names | st.builds(nodes.Range, scalars, scalars),
    lambda inner: st.builds(nodes.List, some(inner, 0)),
)


def items_of(primaries):
    return (
        primaries
        | st.builds(nodes.Postfix, primaries, st.sampled_from("?+*"))
        | st.builds(nodes.Counted, primaries, scalars, st.none() | scalars)
    )


def alternatives_of(primaries):
    return some(st.builds(nodes.Alternative, some(items_of(primaries)), st.none() | scalars))


operands = some(words | class_names | st.builds(nodes.List, some(values, 0)), 0)
classes = st.builds(nodes.AnyUnit, operands, operands)
primaries = nested(words | classes, lambda inner: st.builds(nodes.Group, alternatives_of(inner)))
adaptor_settings = st.builds(nodes.Setting, names, st.tuples(values)) | st.builds(
    nodes.Setting, names, some(values), names
)
variables = st.just(nodes.Name("?v"))
glosses = st.sampled_from(["3SG.POSS", "PST.EVID", "1", "in", "for", "of"]).map(nodes.Name)
categories = nested(
    st.builds(nodes.AtomicCategory, names, some(words | variables, 0))
    | st.builds(nodes.AtomicCategory, variables),
    lambda inner: st.builds(nodes.Functor, inner, st.sampled_from("/\\"), inner),
)
terms = nested(
    words | glosses,
    lambda inner: (
        st.builds(nodes.Lambda, some(names), inner) | st.builds(nodes.Call, inner, some(inner))
    ),
)
semantic_types = nested(names, lambda inner: st.builds(nodes.FunctionType, inner, inner))
restrictions = some(st.builds(nodes.Restriction, names, values, st.booleans()), 0)
combinators = st.builds(nodes.Combinator, st.sampled_from([">B", "<T"]), st.none() | categories)
rules = st.builds(
    nodes.Rule, names, alternatives_of(primaries), st.booleans(), some(adaptor_settings, 0)
)
statements = nested(
    st.one_of(
        rules,
        st.builds(nodes.Param, names, values),
        st.builds(nodes.Committee, names, values),
        st.builds(nodes.Threshold, names | st.floats(0, 2).map(nodes.Number)),
        st.builds(nodes.Refuse, some(class_names), strings),
        st.builds(nodes.Import, strings),
        st.builds(nodes.Start, categories),
        st.builds(nodes.Segment, some(names)),
        st.builds(nodes.Fixed, some(items_of(words))),
        st.builds(nodes.Marks, some(values)),
        st.builds(nodes.Edges, words, words),
        st.builds(nodes.Units, names),
        st.builds(nodes.TestLine, names, words, st.none() | terms),
        st.builds(nodes.Atom, names, semantic_types),
        st.builds(nodes.LexicalType, names, categories, terms, restrictions),
        st.builds(nodes.Entry, words, categories, terms, st.booleans()),
        st.builds(nodes.Combinators, some(combinators)),
        *(st.builds(kind, some(names)) for kind in (nodes.Silent, nodes.Unknown)),
        *(st.builds(kind, names) for kind in (nodes.Meanings, nodes.Neighbours, nodes.Reads)),
        st.builds(nodes.Sounds, some(names), values),
        st.builds(nodes.Cache, some(names), names, some(adaptor_settings, 0)),
        st.builds(nodes.Cache, some(names), names, st.just(()), names),
        st.builds(nodes.Syllables, some(st.tuples(names, words))),
        st.builds(nodes.Spelling, alternatives_of(primaries)),
    ),
    lambda inner: st.one_of(
        st.builds(kind, names, values, some(inner, 0)) for kind in (nodes.Loop, nodes.Condition)
    ),
)


@st.composite
def files(draw):
    return deepcopy(draw(some(statements | rules)))  # else Hypothesis prints a failure for ever


def parsed(text):
    report = Report()
    found = parse(Source("a.ag", text), report)
    report.raise_errors()
    return found


def formatted(text):
    return format_source(Source("a.ag", text))


def comments(text):
    return [token.text.rstrip() for token in scan(Source("", text)) if token.type == "COMMENT"]


def untidy(text, seed):
    """With spaces, comments and line breaks inside brackets, before bars and between statements."""
    random, pieces, depth, counting = Random(seed), [], 0, False
    for number, token in enumerate(scan(Source("", text))):
        gaps = [" ", " ", " ", "  \t"]
        if (depth and not counting) or token.type in ("|", "NEWLINE"):
            gaps += ["\n", f" #{number} \n", f"\n\n\n # {number}\n"]
        pieces += [random.choice(gaps), token.text]
        depth += (token.type in ("(", "[")) - (token.type in (")", "]"))
        counting = token.type in ("{", "atom") or (counting and token.type not in ("}", "NEWLINE"))
    return "".join(pieces)


@settings(max_examples=80, phases=[Phase.generate])  # shrinking these takes minutes
@given(files())
def test_print_then_parse_is_the_identity(file):
    assert parsed(show_file(file)) == file


@settings(max_examples=80, phases=[Phase.generate])
@given(files(), st.integers())
def test_formatting_keeps_the_tree_and_the_comments_and_is_idempotent(file, seed):
    text = untidy(show_file(file), seed)
    once = formatted(text)
    assert parsed(once) == file
    assert comments(once) == comments(text)
    assert formatted(once) == once


@settings(max_examples=25)
@given(st.builds(untidy, grammar_texts(), st.integers()))
def test_formatting_never_changes_the_grammar(text):
    assert compilation(formatted(text)).grammar == compilation(text).grammar


def test_layout():
    text = """

# Title
Sentence→Word +   # all
@Word( discount = 0 )->Stem Suffix ?|"a" [ 2.50 ] # two
# the rest
|"b"


for n in 1 .. 3{A<n>->B}
for n in [a,b]{ # each
A->B{ 1, 2 }
}
type stem=N:c
type suffix=N[f]\\N:\\x.f(x)"""
    expected = """# Title
Sentence          -> Word+                     # all
@Word(discount=0) -> Stem Suffix? | "a" [2.5]  # two
    # the rest
                   | "b"

for n in 1..3 { A<n> -> B }
for n in [a, b] {  # each
    A -> B{1,2}
}
type stem   = N      : c
type suffix = N[f]\\N : \\x. f(x)
"""
    assert formatted(text) == expected
    assert formatted(text.replace("\n", "\r\n")) == expected.replace("\n", "\r\n")
