import pytest

import gramlet
from gramlet import GramletError, ccg
from gramlet.runtime.ir.inventory import Inventory, SyllableRule

ATOMS = "atom N : e\natom NP : e\natom S : t\nstart N\ntype stem = N : c\n"


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        # The paper's (5b) and (5c).
        (
            r'entry "ler" = N\N : plu',
            r"`N\N` is a 1-place functor, but its logical form is no predicate",
        ),
        (
            r'entry "ler" = N\N : plu',
            r"type transparency asks for one lambda variable for each argument",
        ),
        (
            r'entry "tut" = S\NP\NP : \x. catch(x)',
            "2-place functor, but its logical form is a 1-place",
        ),
        (r'entry "tut" = S\NP\NP : \x. catch(x)', r"as in `\x y. catch(x, y)`"),
        (r"type t = N : \x. f(x)", "`N` takes no argument"),
        (r"type t = (S\NP)\NP : \x y. p(x)", "`y` is never used"),
        (r"type t = (S\NP)\NP : \x x. p(x, x)", "`x` is bound twice"),
        (r"type t = N\N : \x. x(c)", "`x` has the semantic type e, so it cannot take"),
        (r"type t = S\NP : \x. x", "semantic type e, where the category calls for t"),
        (r"type t = (S\NP)\(S\NP) : \x p. f(p(x))", "`p` has the semantic type e"),
        (
            r"type t = (S\S)\(S\NP) : \p x. f(p(x))",
            "semantic type t, where the category calls for e",
        ),
        (r"type t = N\N : \x. f(\y. x)", "a lambda can stand only at the front"),
        (r"type t = NPP : c", "did you mean `NP`?"),
        (r"type t = N\N : \x. f(x) for g in [a]", "`g` is no free name"),
        (r'type t = N\N : \x. "plu"(x)', "the free names of a type are variables"),
        (r'type t = N : c for c in ["a b"]', "cannot be a constant"),
        (r"type t = N : a(b(c(d)))", "at most 3 free names"),
        (r"type stem = NP : c", "`type stem` is declared twice"),
        (r'entry "" = N : c', "cannot be empty"),
        ("atom N : t", "already has the semantic type e"),
        ("syllables onset 1", "needs vowels"),
        ('syllables vowel "a"', "takes `vowels` and `onset`"),
        ("spelling Letter+", "Letter"),
        ("units tokens", "no meaning in a CCG inventory"),
    ],
)
def test_a_bad_statement_is_explained_at_its_line(statement, message):
    with pytest.raises(GramletError) as raised:
        gramlet.compile(ATOMS + statement)
    assert message in str(raised.value)
    assert ":6:" in str(raised.value)


def test_all_errors_come_at_once():
    with pytest.raises(GramletError) as raised:
        gramlet.compile(ATOMS + "type a = N\\N : f\ntype b = X : c\n")
    assert [diagnostic.span.line for diagnostic in raised.value.diagnostics] == [6, 7]


@pytest.mark.parametrize(
    "source",
    ["atom N : e\n", "atom N : e\natom S : t\nstart S\ntype t = N : c\n", "spelling any+\n"],
)
def test_something_must_give_the_start_category(source):
    with pytest.raises(GramletError, match="no type or entry gives"):
        gramlet.compile(source)


EVERYTHING = r"""
import "word-grammar.ag"
atom VP : e -> t
atom S : t
param cases = [acc, dat]
param plurals = ["ler", "lar"]
type suffix = N[case]\N : \x. f(x) for f in cases
type raised = S/VP : \p. p(c)
entry plurals = N[plu]\N : \noun. plu(noun)
syllables vowels "ae" onset 2
"""


def test_imports_params_limits_and_entries():
    inventory = gramlet.compile(EVERYTHING, set={"cases": ["loc", "abl"]})
    assert inventory.rules_text().splitlines() == [
        "start N",
        "type stem = N : c",
        r"type suffix = N[case]\N : \x. f(x) for f in [loc, abl]",
        r"type prefix = N[f]/N : \x. f(x)",
        r"type raised = S/VP : \x. x(c)",
        r'entry "ler" = N[plu]\N : \x. plu(x)',
        r'entry "lar" = N[plu]\N : \x. plu(x)',
    ]
    assert inventory.syllables == SyllableRule("ae", 2)
    assert Inventory.from_data(inventory.to_data(), inventory.spelling) == inventory
    with pytest.raises(GramletError, match="damaged"):
        Inventory.from_data({**inventory.to_data(), "start": 3}, inventory.spelling)


def test_limits_features_and_entries_decide_what_derives():
    slots = gramlet.compile(r"""
        atom N : e
        type stem = N[bare] : c
        type number = N[number]\N[bare] : \x. f(x) for f in [plu]
        type case = N[case]\N : \x. f(x) for f in [acc, dat]
        entry "leri" = N\N[bare] : \x. p3p(plu(x))
    """)
    assert ccg.derives(slots, "abc", "dat(plu(c))")
    assert not ccg.derives(slots, "abc", "plu(dat(c))")
    assert not ccg.derives(slots, "abc", "gen(c)")
    assert ccg.derives(slots, "evleri", "p3p(plu(c))")
    assert not ccg.derives(slots, "evları", "p3p(plu(c))")


def test_a_raised_argument_and_a_functional_atom():
    inventory = gramlet.compile(EVERYTHING + "start S\ntype verb = VP : p\n")
    assert ccg.derives(inventory, "ab", "sleep(ali)")
    assert not ccg.derives(inventory, "a", "sleep(ali)")
