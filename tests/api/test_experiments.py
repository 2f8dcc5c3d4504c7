import json
import shutil
import signal
from pathlib import Path

import pytest

import gramlet
from gramlet.api import trials
from gramlet.api.experiments import experiment, load_experiment
from gramlet.cli import main
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.files.tsv import read_table

LINES = locate("child-directed").read_text().splitlines()[:60]
PLAN = {
    "grammar": ["unigram", "colloc"],
    "corpus": "text.txt",
    "seed": [1, 2],
    "sweeps": 6,
    "chains": 2,
}
STORED = Path(__file__).parent / "stored-experiment-1.json"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("\n".join(LINES))


def stamps(output):
    return {path.parent: path.stat().st_mtime_ns for path in Path(output).glob("runs/*/run.json")}


def results_of(output):
    paths = [*Path(output).glob("runs/*/*.tsv"), *Path(output).glob("runs/*/*.txt")]
    paths.append(Path(output, "results.tsv"))
    return {path.relative_to(output): path.read_text() for path in paths}


def test_each_row_is_the_run_that_its_options_give():
    experiment(PLAN, "out", jobs=2)
    rows = list(read_table(Path("out/results.tsv")))
    assert len(rows) == 4
    for row in rows:
        model = gramlet.fit(row["grammar"], LINES, sweeps=6, chains=2, seed=int(row["seed"]))
        assert float(row["token_f"]) == model.scores["token"].f
        lasts = [sweep["token_f"] for sweep in model.trace() if sweep["sweep"] == 6]
        assert float(row["last_token_f"]) == pytest.approx(sum(lasts) / 2, abs=1e-6)
        assert gramlet.load(Path("out", row["folder"])).segmentation == model.segmentation


def test_runs_are_kept_until_what_decides_them_changes():
    Path("own.ag").write_text("S -> Word+\n@Word -> any+\n")
    plan = PLAN | {"grammar": "own.ag", "seed": 1}
    first = experiment(plan, "out").runs[0]
    before = stamps("out")
    Path("own.ag").write_text("# A comment.\nS -> Word+\n@Word -> any+\n")
    Path("text.txt").rename("moved.txt")
    plan |= {"corpus": "moved.txt"}
    assert experiment(plan | {"seed": [1, 2]}, "out").runs[0].folder == first.folder
    Path("own.ag").write_text("S -> Word+\n@Word -> any any*\n")
    assert experiment(plan, "out").finished
    Path("moved.txt").write_text("\n".join(LINES[:9]))
    assert experiment(plan, "out").runs[0].scores["utterances"] == 9
    assert len(stamps("out")) == 4
    assert before.items() <= stamps("out").items()


def test_an_interrupted_experiment_ends_as_an_unbroken_one(monkeypatch):
    plan, fit = PLAN | {"sweeps": 12}, trials.fit

    def interrupted_fit(callback, **options):
        def watch(sweep):
            if (options["seed"], sweep.chain, sweep.sweep) == (2, 1, 8):
                signal.raise_signal(signal.SIGINT)
                assert callback.__self__.stop.wait(30)
            callback(sweep)

        return fit(callback=watch, **options)

    with monkeypatch.context() as patch:
        patch.setattr(trials, "fit", interrupted_fit)
        stopped = experiment(plan, "out", jobs=1)
    assert [run.status for run in stopped.runs] == ["finished", "interrupted", "waiting", "waiting"]
    assert not stopped.runs[1].scores
    assert experiment(plan, "out", jobs=2).finished
    experiment(plan, "unbroken", jobs=1)
    assert results_of("out") == results_of("unbroken")


def test_failed_runs_leave_the_rest_and_are_tried_again(capsys):
    Path("plan.toml").write_text(
        'grammar = ["own.ag", "unigram"]\ncorpus = "text.txt"\nsweeps = 4\nburn-in = [9, 2]'
    )
    assert main(["experiment", "plan.toml", "-o", "out"]) == 1
    output, errors = capsys.readouterr()
    assert "2 of 4 runs failed: there is no grammar `own.ag`" in errors
    assert "1 of 4 runs failed: no sample would be kept" in errors
    assert f"{load_experiment('out').runs[3].scores['token_f']:.3f}" in output
    Path("own.ag").write_text("S -> Word+\n@Word -> any+\n")
    assert main(["experiment", "plan.toml", "-o", "out", "--with", "burn-in=2"]) == 0


def test_a_file_that_changes_meanwhile_is_not_taken_for_the_old_one(monkeypatch):
    fit = trials.fit

    def fit_and_edit(**options):
        fit(**options)
        Path("text.txt").write_text("an edit")

    monkeypatch.setattr(trials, "fit", fit_and_edit)
    first, second = experiment(PLAN | {"grammar": "unigram"}, "out", jobs=1).runs
    assert (first.status, second.status) == ("finished", "failed")
    assert "changed while" in second.error


def conllu(lines):
    def sentence(line):
        words = (f"{n}\t{word}" + "\t_" * 8 + "\n" for n, word in enumerate(line.split(), 1))
        return f"# text = {line}\n{''.join(words)}\n"

    return "".join(map(sentence, lines))


@pytest.mark.parametrize(
    ("name", "text", "options"),
    [
        ("spaced.txt", "\r\n\r\n".join(LINES), {}),
        ("bank.conllu", conllu(LINES), {}),
        (
            "talk.cha",
            "@Begin\n" + "".join(f"*MOT:\t{x} .\n*CHI:\tno .\n" for x in LINES) + "@End\n",
            {},
        ),
        ("bare.txt", "\n".join(LINES).replace(" ", ""), {"gold": "text.txt"}),
    ],
    ids=["plain", "conllu", "chat", "gold"],
)
def test_a_prefix_is_the_first_utterances(name, text, options):
    Path(name).write_text(text)
    plan = {"grammar": "unigram", "corpus": name, "sweeps": 4, "chains": 1, **options}
    short, whole, long = experiment(plan | {"prefix": [25, "all", 61]}, "out").runs
    expected = gramlet.fit("unigram", LINES[:25], sweeps=4, chains=1)
    assert not short.error
    assert short.scores["token_f"] == expected.scores["token"].f
    assert (short.scores["utterances"], whole.scores["utterances"]) == (25, 60)
    assert "60 utterances, too few" in long.error


def test_files_are_found_beside_the_plan_but_those_on_the_command_line_are_not():
    Path("plans").mkdir()
    Path("plans/text.txt").write_text("\n".join(LINES[:7]))
    Path("plans/plan.toml").write_text('grammar = "unigram"\ncorpus = "text.txt"\nsweeps = 2')
    for changes, size in ([], 7), (["--corpus", "text.txt"], 60):
        assert main(["experiment", "plans/plan.toml", "-o", "out", *changes]) == 0
        assert load_experiment("out").runs[0].scores["utterances"] == size


def test_the_ccg_plan_gives_the_papers_tables():
    from gramlet import ccg

    result = experiment("ccg-paper", "out", changes={"prefix": 60, "folds": 2}, jobs=1)
    assert result.finished
    model = ccg.fit(
        "turkish-nouns", "turkish-sample", prefix=60, learner="belief", units="syllables", folds=2
    )
    lexicons, recognition, _, matches = (table.rows["syllables",] for table in result.tables())
    assert [cell.mean for cell in lexicons] == [
        len(model.lexicon),
        *model.scores["lexicon"].as_json().values(),
    ]
    assert recognition[3].mean == model.record["folds"]["recognition"]["deviation"]["recall"]
    assert matches[1].mean == model.record["matches"]["stems"]["exact"]
    with pytest.raises(gramlet.GramletError, match="`rate` does not apply to any run"):
        experiment(PLAN | {"rate": 0.5}, "other")


def test_options_and_params_apply_where_they_exist():
    runs = [{"grammar": name} for name in ("unigram", "unigram-syll")]
    runs.append({"grammar": "word-grammar", "corpus": "turkish-sample", "learner": "belief"})
    plan = {"corpus": "child-directed", "prefix": 20, "sweeps": 2, "skip_unparsable": True}
    result = experiment(plan | {"set": {"medial_syllables": 2}, "runs": runs}, "out", jobs=1)
    assert result.finished
    params = [gramlet.load(f"out/runs/{run.folder}").options.set for run in result.runs]
    assert params == [{}, {"medial_syllables": "2"}, {}]
    with pytest.raises(gramlet.GramletError, match=r"`set\.vowles` does not apply to any run"):
        experiment(plan | {"set": {"vowles": "a"}, "runs": runs}, "other")


def test_nothing_of_anothers_is_replaced():
    Path("results.tsv").write_text("mine")
    gramlet.fit("unigram", LINES, "single", sweeps=2, chains=1)
    for output, message in (".", "is no experiment"), ("single", "holds a single run"):
        with pytest.raises(gramlet.GramletError, match=message):
            experiment(PLAN, output)
    assert Path("results.tsv").read_text() == "mine"


def test_a_run_that_is_named_after_an_option_that_it_lacks_is_kept(monkeypatch):
    """As the first release named them."""
    Path("t.tsv").write_text("word\tlf\nev\thouse\nevler\tpl(house)\n")
    plan = {"grammar": "word-grammar", "corpus": "t.tsv", "learner": ["belief", "sampler"]}
    plan |= {"sweeps": 2, "chains": 1}
    named = trials.identity.folder_name
    with monkeypatch.context() as patch:
        patch.setattr(trials.identity, "folder_name", lambda x, y: named(plan | {"seed": 0} | x, y))
        experiment(plan, "out")
    before = stamps("out")
    assert experiment(plan, "out").finished and stamps("out") == before


def test_edited_tables_are_kept():
    plan = PLAN | {"grammar": "unigram", "seed": 1}
    experiment(plan, "out")
    for name in ("results.tsv", "tables.tex"):
        Path("out", name).write_text("mine")
    for seed in (2, 3):
        with pytest.warns(UserWarning, match="keeps your edits"):
            experiment(plan | {"seed": seed}, "out")
    assert {Path("out", name).read_text() for name in ("results.tsv", "tables.tex")} == {"mine"}
    assert [row["seed"] for row in read_table(Path("out/results.new.tsv"))] == ["3"]
    tables = {path.name for path in Path("out").glob("tables*")}
    assert tables == {"tables.md", "tables.tex", "tables.new.tex"}


def test_a_label_is_no_formula_in_a_spreadsheet():
    experiment(PLAN | {"name": "=1+1", "grammar": "unigram", "seed": 1}, "out")
    assert "\t'=1+1\t" in Path("out/results.tsv").read_text()


def test_the_first_format_still_opens(capsys):
    shutil.copyfile(STORED, "run.json")
    assert main(["experiment", ".", "--table", "markdown", "--compare", "colloc", "unigram"]) == 0
    output = " ".join(capsys.readouterr().out.split())
    assert "| colloc | 0.750 ± 0.071 |" in output
    assert "| token F | +0.200 | -0.104 to +0.504 | 0.11 |" in output
    manifest = json.loads(STORED.read_text())
    manifest["runs"][0]["folder"] = "../elsewhere"
    Path("run.json").write_text(json.dumps(manifest))
    with pytest.raises(gramlet.GramletError, match="outside the experiment"):
        load_experiment(".")
