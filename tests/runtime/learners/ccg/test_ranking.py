import shutil

import pytest

import gramlet
from gramlet.runtime.ir.terms import parse_term
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.signs.tables import SignTables

BACK, FRONT = ["kol", "dam", "tuz", "bar", "yol", "kum"], ["dil", "bez", "sim", "tel"]


def rows():
    for stem in BACK + FRONT:
        vowel = "a" if stem in BACK else "e"
        yield stem, stem.upper()
        yield f"{stem}l{vowel}r", f"plu({stem.upper()})"
        yield f"{stem}l{vowel}rk{vowel}", f"dat(plu({stem.upper()}))"
        yield f"{stem}n", f"gen({stem.upper()})"
        yield f"{stem}nk{vowel}", f"dat(own({stem.upper()}))"
    yield from [("pil", "PIL"), ("pul", "PUL"), ("zor", "ZOR"), ("zorn", "own(ZOR)")]


def fit(*statements, **options):
    grammar = "\n".join(['import "word-grammar.ag"', "start N", *statements])
    return gramlet.fit(grammar, list(rows()), chains=1, sweeps=20, **options)


@pytest.fixture(scope="module")
def model():
    return fit()


def test_vowel_harmony_is_learned(model):
    assert model.generate("dat(plu(PIL))", 1)[0].form == "pillerke"
    assert model.generate("dat(plu(PUL))", 1)[0].form == "pullarka"
    shares = [each.probability for each in model.generate("dat(plu(PIL))")]
    assert (len(shares), sum(shares)) == (4, pytest.approx(1))
    assert shares[0] > sum(shares[1:])


def test_an_inventory_may_leave_the_vowels_out():
    assert fit("sounds of suffix = []").generate("plu(PIL)")[0].form == "pillar"


def test_morphotactics_and_memory_rank_the_readings(model):
    best = [model.parse(word, 1)[0].lf for word in ("piln", "pilnke", "zorn")]
    assert best == ["gen(PIL)", "dat(own(PIL))", "own(ZOR)"]


def test_a_changed_weight_holds_even_against_memory(model, tmp_path):
    lexicon = shutil.copytree(model.path, tmp_path / "copy") / "lexicon.tsv"
    lines = lexicon.read_text().splitlines()
    lexicon.write_text(
        "\n".join(f"{x.rsplit(maxsplit=1)[0]}\t1e-9" if "gen(" in x else x for x in lines)
    )
    assert gramlet.load(tmp_path / "copy").parse("koln")[0].lf == "own(KOL)"


def test_a_stem_may_be_unknown_where_the_inventory_says_so(model):
    assert model.parse("semlerke") == []
    opened = fit("unknown stem")
    reading = opened.parse("semlerke")[0]
    assert (reading.morphs, reading.lf) == (["sem", "ler", "ke"], "dat(plu(?))")
    assert opened.parse("pillerke")[0].lf == "dat(plu(PIL))"
    assert opened.count_readings("semlerke") == len(opened.parse("semlerke"))


def test_the_belief_learner_ranks_by_weights_alone():
    forms = gramlet.fit("word-grammar", list(rows()), learner="belief").generate("plu(PIL)")
    assert [(each.form, each.probability) for each in forms] == [("pillar", None), ("piller", None)]


def families(*statements):
    graph = SignGraph(
        gramlet.compile("\n".join(['import "word-grammar.ag"', "start N", *statements]))
    )
    signs = SignTables(graph, ["abc"] * 4, [graph.add(parse_term("plu(cat)")).roots] * 4)
    return dict(zip(signs.family_names, signs.tables.families, strict=True))


def test_the_tables_have_the_caches_that_the_inventory_states():
    assert families()["suffix"].concentration == 4**-1.5
    assert {"core", "ending", "suffix in context"} <= families().keys()
    changed = families(
        "cache core of stem none",
        "cache context of suffix none",
        "cache forms of suffix (concentration=2, shrink=0.5)",
    )
    assert changed.keys() == {"stem", "suffix", "prefix", "prefix in context"}
    assert changed["suffix"].concentration == 1
