"""The pages as headless Chromium shows them."""

import html
import json
import os
import re
import shutil
import subprocess
from collections import Counter

import pytest

import gramlet
from gramlet import ccg
from gramlet.cli import main
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.studies.reports import listings

LINES = locate("child-directed").read_text().splitlines()[:120]
MARKUP = [
    "</script><script>document.title='ran'</script>",
    "<img/src=x/onerror=document.title='ran'>",
    "<!--<script>",
    "</text></svg><b>bold</b>",
    "{{7*7}}&lt;$\\frac$\"'",
    "𝔞e\u0308\u0301\u202eabc",
]
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *("--disable-background-networking", "--disable-component-update"),
    *("--host-resolver-rules=MAP * ~NOTFOUND", "--allow-file-access-from-files", "--dump-dom"),
    *["--no-sandbox"] * (hasattr(os, "geteuid") and os.geteuid() == 0),
]
# A page allows no script but its own, so it is driven from a frame round it.
FRAME = """<!doctype html><meta charset="utf-8"><pre></pre><script>
function probe(page) {
  const all = (selector, from = page) => [...from.querySelectorAll(selector)];
  const texts = (selector, from) => all(selector, from).map((each) => each.textContent);
  const rows = (selector) => all(`${selector} tr:not([hidden])`).map((row) => texts("td", row));
  const enter = (id, value, property = "value") => {
    page.getElementById(id)[property] = value;
    page.getElementById(id).dispatchEvent(new Event("input"));
  };
  const seen = {
    title: page.title,
    foreign: all("img, b, [onerror], [src], link").length,
    overflows: page.documentElement.scrollWidth > page.documentElement.clientWidth,
  };
  PROBE
  document.querySelector("pre").textContent = JSON.stringify(seen);
}
</script><iframe src="PAGE" width="420" onload="probe(this.contentDocument)"></iframe>"""
ALL_UTTERANCES = """
  page.getElementById("utterances-more").click();
  seen.cut = all("#utterances-list .text").map((text) =>
    [...text.childNodes].map((n) => n.data ?? (n.matches(".cut") ? " " : "")).join(""));
"""


def look(page, probe, *flags):
    if not (browser := shutil.which("chromium")):
        pytest.skip("there is no chromium on PATH")
    frame = page.with_name("frame.html")
    frame.write_text(FRAME.replace("PAGE", page.name).replace("PROBE", probe), encoding="utf-8")
    profile = f"--user-data-dir={page.with_name('profile')}"
    command = [browser, *FLAGS, *flags, profile, frame.as_uri()]
    done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, check=True)
    found = re.search("<pre>(.+?)</pre>", done.stdout, re.DOTALL)
    assert found, done.stderr
    seen = json.loads(html.unescape(found[1]))
    assert (seen["foreign"], seen["overflows"]) == (0, False)
    return seen


def unguarded(page):
    """Without its security policy, so that escaping alone must keep text as text."""
    text, count = re.subn("<meta http-equiv.*>", "", page.read_text(encoding="utf-8"))
    assert count == 1
    page.write_text(text, encoding="utf-8")
    return page


def test_a_run(tmp_path):
    model = gramlet.fit("colloc", LINES, tmp_path / "run", sweeps=40, chains=2)
    assert main(["report", str(model.path)]) == 0
    seen = look(
        model.path / "report.html",
        ALL_UTTERANCES
        + """
        seen.shades = all("#utterances-list .text").map((text) =>
          all(".gap", text).map((gap) => +gap.style.getPropertyValue("--share")));
        seen.faults = [".extra", ".missed"].map((kind) => all(`#utterances-list ${kind}`).length);
        enter("utterances-order", "errors");
        seen.wrong = texts("#utterances-count")[0];
        seen.headlines = texts(".headlines dd");
        seen.verdict = texts(".verdict")[0];
        seen.plots = texts(".plot figcaption");
        seen.mistakes = rows(".mistakes .grid:nth-child(2) tbody");
        enter("lexicon-search", "^t");
        seen.words = rows("#lexicon-list");
        enter("lexicon-search", "");
        enter("lexicon-group", 1, "selectedIndex");
        seen.collocations = rows("#lexicon-list");
        enter("words-group", 1, "selectedIndex");
        seen.alarms = rows("#words-list");
        enter("rules-search", "^Colloc+$");
        seen.rules = rows("#rules-list");
        const drawn = () => all("#drawings svg").filter((svg) => svg.checkVisibility());
        seen.trees = [drawn().map((svg) => svg.textContent)];
        page.getElementById("all-symbols").click();
        seen.trees.push(drawn().map((svg) => svg.textContent));
        page.getElementById("drawings-more").click();
        seen.captions = texts("#drawings bdi");
        """,
    )
    found = [" ".join(words) for words in model.segmentation]
    assert seen["cut"] == found
    for shades, votes in zip(seen["shades"], model.votes(), strict=True):
        assert [s for s in shades if s] == pytest.approx([v for v in votes if v], abs=0.0051)
    faults = Counter()
    for ours, gold in zip(map(cuts, found), map(cuts, LINES), strict=True):
        faults.update(extra=len(ours - gold), missed=len(gold - ours), lines=ours != gold)
    assert seen["faults"] == [faults["extra"], faults["missed"]]
    assert seen["wrong"] == f"Showing 16 of {faults['lines']}: only those with errors."
    assert seen["headlines"][0] == f"{model.scores['token'].f:.3f}"
    assert "Split R-hat reaches" in seen["verdict"]
    assert {"Log probability", "Token F", "Concentration", "Frequency by rank: segments"} <= {
        *seen["plots"]
    }
    mistakes = gramlet.evaluate(found, LINES, top=15).mistakes["undersegmented"]
    assert seen["mistakes"] == [list(map(str, mistake)) for mistake in mistakes]
    words, collocations = (
        [
            [str(rank), form, str(count)]
            for rank, (_, form, count) in enumerate(model.lexicon(name), 1)
        ]
        for name in ("Word", "Colloc")
    )
    assert seen["words"] == [row for row in words if row[1].startswith("t")][:18] != []
    alarms = sorted(model.words(), key=lambda row: -row["false_alarms"])[:18]
    assert [row[1:] for row in seen["alarms"]] == [list(map(str, x.values())) for x in alarms]
    rules = [rule for rule in model.rules() if rule["symbol"] == "Colloc+"]
    assert [(row[2], float(row[5])) for row in seen["rules"]] == [
        (rule["expansion"], pytest.approx(rule["probability"], rel=0.006)) for rule in rules
    ]
    assert len(rules) == 2
    assert len(seen["captions"]) > 40
    assert {text.replace(" ", "") for text in seen["captions"]} <= set(
        map("".join, model.segmentation)
    )
    assert "`gramlet resume run --sweeps 80`" in seen["verdict"] or "slow mixing" in seen["verdict"]
    assert seen["collocations"] == collocations[:18]
    assert [["Phoneme" in tree for tree in trees] for trees in seen["trees"]] == [
        [False] * 6,
        [True] * 6,
    ]


def cuts(line):
    return {len("".join(line.split()[:count])) for count in range(len(line.split()))}


def test_corpus_text_stays_text(tmp_path):
    corpus = tmp_path / "private" / "<b>&.txt"
    corpus.parent.mkdir()
    corpus.write_text("\n".join(f"{text} {text}" for text in MARKUP), encoding="utf-8")
    grammar = tmp_path / "private" / "marked.lt"
    units = {unit for text in MARKUP for unit in text.split()}
    rules = ["1 1 S --> <b>", "1 1 S --> <b> S", *(f"<b> --> {unit}" for unit in sorted(units))]
    grammar.write_text("\n".join(rules), encoding="utf-8")
    options = {"sweeps": 2, "chains": 1, "units": "tokens", "segment": ["<b>"], "format": "plain"}
    gold = [text * 2 for text in MARKUP[:-1]] + [f"{MARKUP[-1]} {MARKUP[-1]}"]
    model = gramlet.fit(grammar, corpus, tmp_path / "run", gold=gold, **options)
    page = unguarded(gramlet.report(model.path))
    seen = look(
        page,
        ALL_UTTERANCES
        + """
        seen.forms = rows("#lexicon-list").map((row) => row[1]);
        seen.leaves = texts("#drawings .brief text[font-weight]");
        seen.mistakes = rows(".mistakes tbody").map((row) => row[0]);
        """,
    )
    assert seen["title"] == "marked.lt on <b>&.txt"
    assert seen["cut"] == [" ".join(words) for words in model.segmentation]
    assert set(MARKUP[:5]) <= set(seen["forms"]) == set(seen["leaves"])
    assert sorted(seen["mistakes"]) == sorted(gold[:-1])
    assert "private" not in page.read_text(encoding="utf-8")


def test_a_ccg_run(tmp_path):
    rows = [("ev", "house", "ev"), ("evler", "plu(house)", "ev-ler"), ("o", "dat(room)", "")]
    rows += [(text, f"thing{n}", text) for n, text in enumerate(MARKUP[:2])]
    rows += [(f"{text}ler", f"plu(thing{n})", f"{text} ler") for n, text in enumerate(MARKUP[:2])]
    model = ccg.fit("turkish-nouns", rows, tmp_path / "run", sweeps=10, chains=2)
    seen = look(
        unguarded(gramlet.report(model.path)),
        ALL_UTTERANCES
        + """
        seen.affixes = rows("#lexicon-list").map((row) => row.slice(1, 4));
        seen.derivations = all("#drawings table").map((table) => texts("th", table).join(" "));
        seen.errors = texts("#errors")[0];
        enter("utterances-search", "plu(house)");
        seen.meant = texts("#utterances-list .text");
        """,
    )
    assert seen["title"] == "turkish-nouns on examples"
    assert seen["cut"] == [" ".join(morphs) for morphs in model.segmentation]
    assert seen["derivations"] == [line for line in seen["cut"] if line != "o"]
    assert seen["affixes"] == [["ler", "N[plu]\\N", "\\x. plu(x)"]]
    assert seen["meant"] == ["evler"]
    assert "No derivation fits 1 word" in seen["errors"]


WHOLE = "S -> Word\n@Word -> any+"


def test_search_tells_case_apart_and_names_its_filter(tmp_path):
    model = gramlet.fit(WHOLE, ["tin", "tIn", "bIN", "Zoo"], tmp_path, sweeps=2, chains=1)
    seen = look(
        gramlet.report(model),
        """
        seen.found = ["in$", "zoo"].map((query) => {
          enter("lexicon-search", query);
          return [rows("#lexicon-list").map((row) => row[1]), texts("#lexicon-count")[0]];
        });
        """,
    )
    assert seen["found"] == [
        [["tin"], "Showing 1 of 1: Word, matching “in$”."],
        [["Zoo"], "Showing 1 of 1: Word, matching “zoo” in any case."],
    ]


def test_after_back_the_controls_and_the_list_agree(tmp_path):
    page = gramlet.report(gramlet.fit(WHOLE, ["one", "two"], tmp_path, sweeps=2, chains=1))
    (tmp_path / "away.html").write_text("away")
    seen = look(
        page,
        """
        const visit = (window.visits = (window.visits ?? 0) + 1), frame = page.defaultView;
        if (visit === 1) enter("lexicon-search", "one");
        if (visit === 1) return setTimeout(() => (frame.location.href = "away.html"), 50);
        if (visit === 2) return setTimeout(() => frame.history.back(), 50);
        return setTimeout(() => {
          seen.state = [page.getElementById("lexicon-search").value, rows("#lexicon-list").length];
          document.querySelector("pre").textContent = JSON.stringify(seen);
        }, 200);
        """,
        "--virtual-time-budget=5000",
    )
    assert seen["state"] in (["", 2], ["one", 1])


def test_right_to_left_trees_read_rightly_in_joined_letters(tmp_path):
    grammar = "S -> Word Word\n@Word -> any any any"
    model = gramlet.fit(grammar, ["كتبولد"], tmp_path, sweeps=2, chains=1)
    seen = look(
        gramlet.report(model),
        """
        seen.leaves = all("#drawings .brief text[font-weight]")
          .sort((one, other) => other.getBoundingClientRect().x - one.getBoundingClientRect().x)
          .map((leaf) => leaf.textContent);
        seen.caption = texts("#drawings figcaption")[0];
        """,
    )
    assert (seen["leaves"], seen["caption"]) == (["كتب", "ولد"], "line 1: كتب ولد")


def test_a_second_gold_analysis_is_right_and_partial_gold_is_disclosed(tmp_path):
    (tmp_path / "gold.tsv").write_text("abcd\ta bcd, ab cd\nefgh\te fgh\n")
    words, grammar = ["abcd", "efgh", "ijkl"], "S -> Word Word\n@Word -> any any"
    model = gramlet.fit(grammar, words, tmp_path / "run", gold=tmp_path / "gold.tsv", sweeps=2)
    seen = look(
        gramlet.report(model),
        """
        seen.faults = all("#utterances-list li").map((row) => all(".extra, .missed", row).length);
        seen.head = [texts(".facts")[0], texts(".headlines dt")[0]];
        seen.over = all("#utterances-list .gap:not(.cut)").map((gap) => gap.offsetWidth);
        """,
    )
    assert seen["faults"] == [0, 2, 0] and seen["over"] == [0]
    assert "the scores cover 2 utterances" in seen["head"][0] and seen["head"][1] == "BPR F"


def test_tied_words_are_named(tmp_path):
    rows = [("ev", "house"), ("odalar", "plu(room)")]
    text = gramlet.report(ccg.fit("word-grammar", rows, tmp_path, learner="belief")).read_text()
    assert re.search("teach nothing, for 1 word.*<td>odalar</td>", text, re.DOTALL)
    assert "<dt>sweeps" not in text and "<dt>chains" not in text


def test_an_experiment_on_paper_in_the_dark_and_with_a_failed_column(tmp_path):
    (corpus := tmp_path / "private" / "text.txt").parent.mkdir()
    corpus.write_text("\n".join(LINES))
    plan = {"grammar": "unigram", "corpus": [str(corpus), str(corpus.with_name("gone.txt"))]}
    plan |= {"prefix": [*range(5, 17), 999], "sweeps": 2, "chains": 1}
    result = gramlet.experiment(plan | {"table": {"columns": "prefix"}}, tmp_path / "grid", jobs=1)
    page = gramlet.report(result.path)
    seen = look(
        page,
        """
        seen.paper = page.defaultView.getComputedStyle(page.body).backgroundColor;
        seen.points = all("#tables svg use[style*='fill: #1f7fd0']").length;
        seen.advice = texts("article")[0];
        for (const rule of page.styleSheets[0].cssRules)
          if (rule.media?.mediaText === "print") rule.media.mediaText = "all";
        page.defaultView.frameElement.width = 700;  // A4, less its margins
        const shown = all("#tables th").filter((cell) => cell.checkVisibility());
        seen.columns = shown.map((cell) => cell.textContent);
        seen.widest = Math.max(...shown.map((cell) => cell.getBoundingClientRect().right));
        """,
        "--force-dark-mode",
    )
    assert "private" not in page.read_text() and "Too short" in seen["advice"]
    assert "give the plan more" in seen["advice"] and seen["paper"] != "rgb(255, 255, 255)"
    assert seen["points"] >= 12
    assert {*map(str, plan["prefix"])} <= {*seen["columns"]} and seen["widest"] <= 700


def test_a_report_never_replaces_a_file_of_the_run(tmp_path):
    (corpus := tmp_path / "text.txt").write_text("ab\n")
    model = gramlet.fit("unigram", corpus, tmp_path / "run", sweeps=2, chains=1)
    for path in (corpus, model.path / "lexicon.tsv"):
        with pytest.raises(gramlet.GramletError, match="a file of the run"):
            gramlet.report(model, path, overwrite=True)


def test_an_experiment(tmp_path):
    plan = {"title": MARKUP[0], "corpus": "child-directed", "prefix": [10, 40], "seed": [1, 2]}
    plan |= {"sweeps": 40, "chains": 1, "table": [{"columns": "prefix"}, {"columns": "name"}]}
    plan["runs"] = [{"name": MARKUP[4], "grammar": "unigram"}, {"name": "x", "grammar": MARKUP[3]}]
    result = gramlet.experiment(plan, tmp_path / "grid", jobs=1)
    seen = look(
        unguarded(gramlet.report(result.path)),
        """
        seen.table = rows("#tables .beside:first-of-type tbody");
        seen.cards = all("article").map((card) =>
          [texts(".note", card)[0], all("svg", card).length]);
        seen.curves = all("#tables svg").length;
        enter("runs-search", "failed ^10$");
        seen.failed = rows("#runs-table tbody");
        """,
    )
    assert seen["title"] == MARKUP[0]
    assert seen["table"] == [
        [*labels, *map(str, cells)] for labels, cells in result.tables()[0].rows.items()
    ]
    assert [("2 chains, split R-hat" in note, plots) for note, plots in seen["cards"]] == [
        (True, 2)
    ] * 2
    assert seen["curves"] == 2
    assert [MARKUP[3] in row[4] for row in seen["failed"]] == [True, True]


@pytest.mark.parametrize("learner", ["belief", "gold"])
def test_a_learner_without_chains_has_no_verdict(tmp_path, learner):
    ccg.fit("turkish-nouns", [("ev", "house", "ev")], tmp_path, learner=learner)
    text = gramlet.report(tmp_path).read_text(encoding="utf-8")
    assert f"the {learner} learner" in text
    assert 'class="verdict' not in text


def test_a_killed_run_without_gold_or_adaptors(tmp_path):
    def stop(sweep):
        raise StopIteration

    gramlet.fit("S -> Word+\nWord -> any+", ["ab", "", "a"], tmp_path, callback=stop, jobs=1)
    (tmp_path / "trace.tsv").unlink()
    with pytest.warns(UserWarning, match="not finished"):
        text = gramlet.report(tmp_path).read_text(encoding="utf-8")
    assert "not finished" in text
    assert "Too short to tell" in text


def test_a_large_run_is_sampled_and_only_reports_are_replaced(tmp_path, monkeypatch):
    monkeypatch.setattr(listings, "MOST_LINES", 3)
    monkeypatch.setattr(listings, "MOST_ENTRIES", 5)
    gramlet.fit("colloc", LINES[:21], tmp_path, sweeps=2, chains=1)
    page = tmp_path / "report.html"
    page.write_text("mine")
    with pytest.raises(gramlet.GramletError, match="--force"):
        gramlet.report(tmp_path)
    text = gramlet.report(tmp_path, overwrite=True).read_text(encoding="utf-8")
    assert gramlet.report(tmp_path).read_text(encoding="utf-8") == text
    utterances, lexicons, *_ = map(json.loads, re.findall('-data">(.*?)</script>', text))
    assert (utterances["size"], [row[0] for row in utterances["rows"]]) == (21, [1, 11, 21])
    assert sum(len(group["rows"]) for group in lexicons) == 5
