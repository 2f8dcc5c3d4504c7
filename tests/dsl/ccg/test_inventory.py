import json

import pytest

import gramlet
from gramlet import GramletError, ccg
from gramlet.runtime.ir.form_models import Cache, FormModel
from gramlet.runtime.ir.grammar import Gamma, PitmanYor
from gramlet.runtime.ir.inventory import Inventory, SyllableRule
from gramlet.runtime.ir.storage import grammar_from_arrays, grammar_to_arrays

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
        (r"type t = N\N : \x. f(\y. x)", "`y` is never used"),
        (r"type t = N\N : \x. f(\y. y(y, x))", "the category calls for"),
        (r"type t = N\N : \x. (\y. y)(x)", "applied on the spot"),
        (r"type t = S/(S/(S\NP)) : \q. q(\x. x)", "type e, where the category calls for t"),
        (r"type t = (X\X)/X : \p q x. f(p(x), q(x))", "those of ?X are passed on"),
        (r"type t = X/(X\NP) : \p. p", "type e -> ?X, where the category calls for ?X"),
        (r"type t = ?X/N : \x. f(x)", "no argument says what `?X` stands for"),
        (r"type t = N/X : \x. f(x)", "the atom `X` is not declared"),
        ("combinators >S", "there is no combinator `>S`"),
        ("combinators >T", "needs the category that it raises"),
        ("combinators >B NP", "applies to all categories"),
        ("silent stme", "did you mean `stem`?"),
        ("sounds of stem = [tone]", "a `letter` and a `vowel`"),
        ("cache root of stem", "there is no cache `root`"),
        ("cache forms of stem none", "cannot do without"),
        ("cache core of stem (shrink=1)", "needs a fixed concentration"),
        ("cache core of stem (discount=2)", "out of range"),
        ("meanings 99", "out of range"),
        ("reads minds", "unknown input"),
        (r"type t = NPP : c", "did you mean `NP`?"),
        (r"type t = N\N : \x. f(x) for g in [a]", "`g` is no free name"),
        (r'type t = N\N : \x. "plu"(x)', "the free names of a type are variables"),
        (r'type t = N : c for c in ["a b"]', "cannot be a constant"),
        (r"type t = N : a(b(c(d)))", "at most 3 free names"),
        (r"type stem = NP : c", "`type stem` is declared twice"),
        (r'affix "a" = N : c', "attaches to its argument"),
        ("atom N : t", "already has the semantic type e"),
        ("syllables onset 1", "needs vowels"),
        ('syllables vowel "a"', "takes `vowels` and `onset`"),
        ("spelling Letter+", "Letter"),
        ("segment N", "no meaning in a CCG inventory"),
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


def stored_version(inventory):
    arrays = grammar_to_arrays(inventory)
    assert grammar_from_arrays(arrays, "stored") == inventory
    return json.loads(arrays["header"].tobytes())["version"]


@pytest.mark.parametrize(
    ("written", "compiled"),
    [
        (r'entry "and" = (X\X)/X : \p q. and(q, p)', r"(?X\?X)/?X : \x y. and(y, x)"),
        (r'entry "the" = NP[n,c]/N[n] : \x. the(x)', r"NP[?n,c]/N[?n] : \x. the(x)"),
        (r'entry "sheep" = N[?n] : sheep', "N[?n] : sheep"),
        (r'entry "rains" = S\NP : \_. rain', r"S\NP : \_. rain"),
        (r'entry "all" = S/(S\NP) : \p. all(\x. not(p(x)))', r"\x. all(\y. not(x(y)))"),
        (r'entry "" = N[3SG.POSS]\N : \x.3SG.POSS(x)', r'"" = N[3SG.POSS]\N : \x. 3SG.POSS(x)'),
        (r'entry " new  york" = NP : nyc', '"new york"'),
        (r'affix "s" = N\N : \x. plu(x)', 'affix "s"'),
        (r'type t = N : c for c in [1SG, PST.PRT, "*-"]', "for c in [1SG, PST.PRT, *-]"),
        (r"type t = N : c, c in 1..2 for c except [a]", "for c in [1, 2] for c except [a]"),
        (r"combinators >B, <Bx, >T NP, <T S\NP", r"combinators >B, <Bx, >T NP, <T S\NP"),
        ("silent stem", "silent stem"),
    ],
)
def test_what_version_1_cannot_say_is_stored_as_version_2(written, compiled):
    inventory = gramlet.compile(ATOMS + written)
    assert compiled in inventory.rules_text()
    assert stored_version(inventory) == 2
    assert stored_version(gramlet.compile(ATOMS)) == 1


def test_a_letter_that_some_sign_gives_as_a_feature_is_no_variable():
    text = gramlet.compile(rf"""{ATOMS}
        entry "rojo" = N[m]\N[m] : \x. red(x)
        entry "libro" = N[m] : book
    """).rules_text()
    assert r"N[m]\N[m]" in text


def test_the_inventory_states_the_model():
    inventory = gramlet.compile(r"""
        import "word-grammar.ag"
        cache forms of suffix, prefix (discount=0, concentration=2, shrink=1)
        cache context of prefix none
        cache ending of stem (concentration ~ gamma(2, 3))
        sounds of prefix = []
        unknown stem
        meanings 1
        neighbours 0.7
        units tokens
        reads interlinear
    """)
    stem, suffix, prefix = (pattern.forms for pattern in inventory.types)
    assert prefix == FormModel(Cache(PitmanYor(0.0, 2.0), 1.0), sounds=())
    assert (suffix.cache, suffix.context) == (prefix.cache, Cache())
    assert (stem.ending, stem.unknown) == (Cache(PitmanYor(concentration=Gamma(2, 3))), True)
    stated = inventory.meanings, inventory.neighbours, inventory.units, inventory.reads
    assert stated == (1, 0.7, "tokens", "interlinear")
    assert stored_version(inventory) == 2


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
