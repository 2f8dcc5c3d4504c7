from hypothesis import given

import gramlet
from gramlet import ccg, testing
from gramlet.cli import main

SENTENCES = r"""
atom S : t
atom NP : e
atom PP : e
combinators >B, >T NP
entry "kim" = NP[sg] : kim
entry "" = NP[pl] : they
entry "sees" = (S\NP[sg])/NP : \y x. see(x, y)
entry "and" = (X\X)/X : \p q. and(q, p)
type verb = S\NP : \x. f(x)
"""
INVENTORY = gramlet.compile(SENTENCES)


@given(testing.derivations(INVENTORY, longest=7))
def test_a_drawn_derivation_has_the_start_category_and_its_meaning(derivation):
    assert derivation.category == "S" and len(derivation.items) <= 7
    assert ccg.derives(INVENTORY, derivation.form, derivation.lf)


@given(testing.strings(KNOWN := gramlet.compile(SENTENCES.partition("type")[0])))
def test_the_entries_accept_their_strings(text):
    assert testing.accepts(KNOWN, text)
    assert not testing.accepts(KNOWN, f"{text} x")


def test_the_command_finds_the_least_counterexample_and_idle_entries(tmp_path, capsys):
    (path := tmp_path / "g.ag").write_text(r"""
        atom S : t
        atom NP : e
        atom PP : e
        entry "it" = NP : it
        entry "the" = NP/NP : \x. the(x)
        entry "rains" = S\NP : \_. rain
        affix "̀" = S\S : \x. ask(x)
        entry "there" = PP : there
    """)
    assert main(["test", str(path)]) == 1
    out, err = capsys.readouterr()
    assert "FAIL  each generated string parses" in out
    assert 'counterexample: "it rains\u0300" : ask(rain)' in out  # the accent joins the s
    assert 'no derivation of S can use entry "there"' in err and 'entry "the"' not in err
