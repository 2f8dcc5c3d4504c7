import json
import shutil
from pathlib import Path

import pytest

from gramlet import ccg
from gramlet.cli import main

STORED = Path(__file__).parent.parent / "runtime/learners/ccg/stored/version-1"
TABLE = """\
word	lf	morphemes
oda	room	oda
odaya	dat(room)	oda-ya
masaya	dat(table)	masa-ya
odalar	plu(room)	oda-lar
ev	house	ev
eve	dat(house)	ev-e
evlere	dat(plu(house))	ev-ler-e
o	dat(plu(he))	o
"""


@pytest.fixture
def gramlet(tmp_path, monkeypatch, capsys):
    monkeypatch.chdir(tmp_path)
    Path("t.tsv").write_text(TABLE, encoding="utf-8")

    def run(command, status=0):
        code, (out, err) = main(command.split()), capsys.readouterr()
        assert code == status, err
        return out + err

    return run


@pytest.mark.parametrize("learner", ["gold", "belief", "sampler"])
def test_run_then_use(gramlet, learner):
    shown = gramlet(f"run turkish-nouns t.tsv -o out --learner {learner}")
    assert "No derivation fits 1 of 8 words" in shown
    assert "line 9: o, dat(plu(he)): 3 constants need 3 units, and it has 1" in shown
    assert Path("out/lexicon.tsv").read_text().startswith("form\tcategory\tlf\tweight\n")
    lines = Path("out/segmentation.txt").read_text().splitlines()
    assert (len(lines), lines[1], lines[-1]) == (8, "oda ya", "o")
    assert json.loads(Path("out/run.json").read_text())["unparsed"][0]["line"] == 9

    Path("t.tsv").unlink()
    assert "N[dat] : dat(plu(table))" in gramlet("parse out masalarya")
    assert "no reading" in gramlet("parse out kedi", 1)
    assert json.loads(gramlet("parse out eve --json"))["readings"][0]["lf"] == "dat(house)"
    forms = gramlet("generate out --lf dat(table)").splitlines()
    assert sorted(line.split("\t")[1] for line in forms) == ["masa-e", "masa-ya"]
    assert "no item for cat" in gramlet("generate out --lf dat(cat)", 1)
    Path("new.txt").write_text("odalar kedi\n\neve\n")
    assert gramlet("segment out new.txt").startswith("oda lar kedi\n\nev e\n1 of 3 words")


def test_eval_takes_folders_lexicons_and_tables(gramlet):
    gramlet("run turkish-nouns t.tsv -o gold --learner gold")
    gramlet("run turkish-nouns t.tsv -o out --learner belief --units syllables")
    results = [
        json.loads(gramlet(f"eval {pair} --json"))
        for pair in ("out gold", "out/lexicon.tsv gold/lexicon.tsv", "out t.tsv")
    ]
    assert results[0] == results[1] == results[2] == ccg.load("out").record["matches"]
    assert results[0]["stems"]["gold"] == 3
    assert "near" in gramlet("eval out gold")


def test_folds_and_the_papers_tables(gramlet):
    assert "Held-out text: mean over 4 folds" in gramlet(
        "run turkish-nouns t.tsv -o out --learner gold --folds 4"
    )
    tables = json.loads(gramlet("compare turkish-nouns t.tsv --folds 4 --no-sampler --json"))
    assert tables[0]["rows"][0] == ["gold", 7, 100, 100, 100]
    recall = ccg.load("out").record["folds"]["recognition"]["mean"]["recall"]
    assert tables[1]["rows"][0][3] == pytest.approx(100 * recall)
    assert "| exact: morphemes in gold" in gramlet("compare turkish-nouns t.tsv --folds 2")
    assert "too few for 9 folds" in gramlet("run turkish-nouns t.tsv -o more --folds 9", 1)


def test_resuming_gives_the_result_of_an_unbroken_run(gramlet):
    def stop(sweep):
        raise StopIteration

    assert not ccg.fit("turkish-nouns", "t.tsv", "broken", sweeps=10, callback=stop).finished
    gramlet("resume broken")
    assert ccg.load("broken").finished
    gramlet("resume broken --sweeps 14")
    gramlet("run turkish-nouns t.tsv -o whole --sweeps 14")
    for name in ("lexicon.tsv", "segmentation.txt", "trace.tsv", "run.json"):
        assert Path("broken", name).read_text() == Path("whole", name).read_text()


@pytest.mark.parametrize(
    ("command", "message"),
    [
        ("run turkish-nouns t.tsv -o out --learner belief --rate 2", "--rate must be above 0"),
        ("run turkish-nouns t.tsv -o out --units tokens", "--units must be one of"),
        (
            "run turkish-nouns t.tsv -o out --segment Word",
            "--segment does not apply to the CCG sampler",
        ),
        ("run turkish-nouns child-directed -o out", "the column `word` is missing"),
        ("run nothing.ag t.tsv -o out", "t.tsv:2: no derivation fits this word or any other"),
        ("run nothing.ag t.tsv -o out --units syllables", "needs a rule in the grammar"),
        ("parse turkish-nouns oda", "this inventory has no entries"),
        ("generate nothing.ag", "add --lf"),
        ("data nouns t.tsv", "t.tsv:1: this is not CoNLL-U"),
    ],
)
def test_mistakes_are_explained_and_leave_nothing_behind(gramlet, command, message):
    Path("nothing.ag").write_text('atom N : e\nentry "su" = N : water\n')
    assert message in gramlet(command, 1)
    assert not Path("out").exists()


def test_a_result_is_not_overwritten_unasked(gramlet):
    gramlet("compile turkish-nouns -o nouns.npz")
    gramlet("run nouns.npz t.tsv -o out --learner gold")
    assert "already holds a result" in gramlet("run nouns.npz t.tsv -o out", 1)
    gramlet("run nouns.npz t.tsv -o out --learner belief --force")
    assert ccg.load("out").options.learner == "belief"


def test_nouns_of_a_real_treebank_can_be_learned_from(gramlet, corpora):
    shutil.copy(corpora / "turkish/tr_gb-ud-test.conllu", "tr.conllu")
    gramlet("data nouns tr.conllu -o nouns.tsv")
    assert "exists" in gramlet("data nouns tr.conllu -o nouns.tsv", 1)
    model = ccg.fit("turkish-nouns", "nouns.tsv", sweeps=20, chains=1)
    assert model.generate("plur(çocuk)", 1)[0].form == "çocuklar"


def test_a_stored_model_of_version_1_still_opens(gramlet):
    shutil.copytree(STORED, "old")
    model = ccg.load("old")
    assert model.parse("masalar")[0].lf == "plu(table)"
    assert model.segmentation[1] == ["oda", "ya"]
    assert model.unparsed[0]["line"] == 9 and len(model.trace()) == 4
    assert ccg.resume("old", 6).segmentation[1] == ["oda", "ya"]


@pytest.mark.parametrize(
    ("name", "old", "new", "message"),
    [
        ("run.json", b'"format_version": 1', b'"format_version": 2', "newer Gramlet"),
        ("run.json", b'"settings"', b'"other"', "run.json is damaged"),
        ("model/inventory.npz", b"PK", b"XX", "inventory.npz"),
        ("lexicon.tsv", b"dat(x)", b"dat(x", "lexicon.tsv:"),
    ],
)
def test_a_damaged_or_newer_model_is_refused(gramlet, name, old, new, message):
    path = shutil.copytree(STORED, Path("old")) / name
    path.write_bytes(path.read_bytes().replace(old, new))
    assert message in gramlet("parse old oda", 1)
