from collections import Counter
from itertools import accumulate
from pathlib import Path
from statistics import fmean, stdev

import pandas as pd
import pytest

import gramlet
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.engine.analyses import Analyses, written_out
from gramlet.runtime.files.tsv import read_table
from gramlet.runtime.learners.chains import state_from

LINES = locate("child-directed").read_text().splitlines()[:80]
GRAMMAR = """
committee shape in [flat, nested]
S -> Top
Top -> Phrase+
if shape in [flat] { Phrase -> Word }
if shape in [nested] { @Phrase -> Word Word? }
@Word -> Body [3] | "D" Body
Body -> Letters
Letters -> any+
"""


def spans(words):
    return set(zip(accumulate(map(len, words)), words, strict=True))


@pytest.mark.parametrize("known", [0, 20])
def test_words_are_counted_against_the_lines_that_are_scored(known):
    model = gramlet.fit("dibs", LINES, known=LINES[:known] or None)
    counts = {name: Counter() for name in ("count", "gold_count", "hits", "false_alarms")}
    for found, line in zip(model.segmentation, LINES, strict=True):
        counts["count"].update(found)
        if line not in LINES[:known]:
            counts["gold_count"].update(line.split())
            counts["hits"].update(word for _, word in spans(found) & spans(line.split()))
            counts["false_alarms"].update(word for _, word in spans(found) - spans(line.split()))
    rows = model.words()
    for name, wanted in counts.items():
        assert {row["form"]: row[name] for row in rows if row[name]} == wanted
    frame = pd.read_csv(model.path / "words.tsv", sep="\t", keep_default_na=False)
    assert frame.equals(pd.DataFrame(rows))
    assert frame["count"].is_monotonic_decreasing
    assert frame.hits.sum() / frame.gold_count.sum() == model.scores["token"].recall


def test_words_without_gold_stay_text():
    model = gramlet.fit("random", ["=1+1", "@a", "=1+1"], cut_rate=0)
    assert (model.path / "words.tsv").read_text() == "form\tcount\n'=1+1\t2\n'@a\t1\n"
    assert model.words() == [{"form": "=1+1", "count": 2}, {"form": "@a", "count": 1}]
    assert model.rules() == list(read_table(model.path / "rules.tsv")) == []


def uses_by_walking(tables, state):
    """Each node's own rules: those under an adapted symbol belong to that one's table."""
    analyses, uses = Analyses(tables, state), Counter()
    for node, root in enumerate(state.node_symbol.tolist()):
        rules = written_out(analyses.nodes, analyses.store.items, [~node])
        depth = -(node >= state.utterances)
        for symbol, rule, begins, _ in analyses.events(root, rules):
            depth += (1 if begins else -1) * (tables.symbol_family[symbol] >= 0)
            uses[rule] += bool(begins and depth == 0)
    return uses


def test_each_member_has_its_own_rules_and_chains():
    model = gramlet.fit(GRAMMAR, LINES, sweeps=3, chains=4)
    rows = {(x["member"], x["symbol"], x["expansion"]): x for x in model.rules()}
    for chains in model.run.learner.peers():
        member, problem = model.run.learner.member_of(chains[0])
        tables = problem.tables
        uses = [uses_by_walking(tables, state_from(model.run.checkpoints[n].state)) for n in chains]
        for rule, parent in enumerate(tables.rule_parent):
            names = [f'"{x}"' for x in tables.units] if tables.rule_spells[rule] else tables.symbols
            expansion = " ".join(names[child] for child in tables.children(rule))
            if tables.symbols[parent] == '"D"':  # the tables' own symbol for a literal
                continue
            row = rows.pop((member.label, tables.symbols[parent], expansion))
            rivals = [other for other, each in enumerate(tables.rule_parent) if each == parent]
            prior = tables.choice_weight[tables.rule_choice]
            learns = tables.symbols[parent] not in member.fixed
            chances = [
                (prior[rule] + learns * x[rule]) / sum(prior[n] + learns * x[n] for n in rivals)
                for x in uses
            ]
            for name, values in {"count": [x[rule] for x in uses], "probability": chances}.items():
                wanted = [fmean(values), stdev(map(float, values))]
                assert [row[name], row[f"{name}_sd"]] == pytest.approx(wanted, rel=1e-6)
    assert not rows
    written = pd.read_csv(model.path / "rules.tsv", sep="\t")
    pd.testing.assert_frame_equal(written, pd.DataFrame(model.rules()))


def test_a_users_own_words_tsv_is_never_lost(tmp_path):
    (own := tmp_path / "words.tsv").write_text("mine\n")
    with pytest.raises(gramlet.GramletError, match=r"words\.tsv exists"):
        gramlet.fit("tp", LINES, tmp_path, overwrite=True)
    model = gramlet.fit("unigram", LINES, tmp_path / "run", sweeps=2, chains=1)
    own = Path(model.path, "words.tsv")
    own.write_text("mine\n")
    with pytest.warns(UserWarning, match="words.new.tsv"):
        gramlet.resume(model, 4)
    assert own.read_text() == "mine\n"
