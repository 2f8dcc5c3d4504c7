import os
import pickle
import signal
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import gramlet
from gramlet import GramletError
from gramlet.data.generators.child_directed import sample
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.engine.chain import Chain
from gramlet.runtime.runs.options import Options
from gramlet.runtime.runs.schedule import Schedule

LINES = sample().splitlines()[:150]
RESULTS = ("segmentation.txt", "lexicon.tsv", "trace.tsv")


class Remote(ThreadPoolExecutor):
    """Shares nothing with its caller but pickles."""

    def submit(self, function, *arguments):
        function, arguments = pickle.loads(pickle.dumps((function, arguments)))
        return super().submit(lambda: pickle.loads(pickle.dumps(function(*arguments))))


def results(model):
    return [(model.path / name).read_bytes() for name in RESULTS]


def fit(lines=LINES, grammar="colloc", **options):
    return gramlet.fit(grammar, lines, **{"sweeps": 12, "chains": 3} | options)


def test_the_result_depends_on_the_seed_and_not_on_how_the_work_is_divided():
    expected = results(fit(jobs=1))
    assert results(fit(jobs=3, checkpoint_every=0)) == expected
    with Remote(2) as executor:
        assert results(fit(executor=executor, checkpoint_every=0)) == expected
    assert results(fit(seed=1)) != expected


def test_gold_does_not_reach_the_learner():
    blind = fit([line.replace(" ", "") for line in LINES])
    assert blind.scores is None and "token_f" not in blind.trace()[-1]
    assert blind.segmentation == fit().segmentation


def test_the_vote_counts_exactly_the_kept_samples(tmp_path):
    lines = [*LINES, "", "last one"]
    model = fit(lines, burn_in=3, thin=4, samples=tmp_path / "samples")
    rows = (tmp_path / "samples").read_text().split("\n")[:-1]
    samples = [
        rows[start : start + len(lines) + 1] for start in range(0, len(rows), len(lines) + 1)
    ]
    assert len(samples) == 3 * 2 and all(each[-1] == "" for each in samples)
    shares = np.mean([Segmentation.of(each[:-1]).starts for each in samples], axis=0)
    assert np.array_equal(model.shares(), shares)
    assert np.array_equal(model.cut_text.starts, shares > 0.5)
    assert list(map(len, model.votes()[-2:])) == [0, 6]
    scored = [row["sweep"] for row in model.trace() if "token_f" in row and row["chain"] == 2]
    assert scored == [3, 7, 11]


def test_the_lexicon_counts_occurrences_in_the_trees():
    model = fit()
    spelled = Counter(
        (symbol, "".join(tree.units()[start:end]))
        for tree in model.trees()
        for symbol, start, end in tree.spans()
        if symbol in ("Word", "Colloc")
    )
    assert {(symbol, form): count for symbol, form, count in model.lexicon()} == spelled


def test_fixed_parameters_and_annealing_show_in_the_trace():
    trace = fit(chains=1, discount=0, concentration=30, anneal=4, anneal_sweeps=2).trace()
    assert {(row["discount:Word"], row["concentration:Colloc"]) for row in trace} == {(0, 30)}
    assert [row["temperature"] for row in trace[:4]] == [4, 2, 1, 1]


@pytest.mark.parametrize("manner", ["callback", signal.SIGINT, signal.SIGTERM])
def test_a_stopped_run_keeps_its_work_and_resumes(manner):
    def stop(sweep):
        if sweep.sweep == 5 and manner == "callback":
            raise StopIteration
        if sweep.sweep == 5:
            os.kill(os.getpid(), manner)

    stopped = fit(callback=stop, chains=1, sweeps=200)
    assert not stopped.finished and 5 <= stopped.sweeps[0] < 200
    assert len((stopped.path / "segmentation.txt").read_text().splitlines()) == len(LINES)
    assert results(gramlet.resume(stopped.path)) == results(fit(chains=1, sweeps=200))


def test_ctrl_c_while_a_chain_starts_leaves_a_run_to_resume(tmp_path, monkeypatch):
    def start(*arguments, stop, **options):
        os.kill(os.getpid(), signal.SIGINT)
        while not stop():
            time.sleep(0.01)
        raise InterruptedError

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(Chain, "start", start)
        fit(output=tmp_path, jobs=1)
    assert results(gramlet.resume(tmp_path)) == results(fit())


def test_a_failing_callback_loses_no_work(tmp_path):
    with pytest.raises(ZeroDivisionError):
        fit(output=tmp_path, chains=1, callback=lambda sweep: 1 / (sweep.sweep - 4))
    with pytest.warns(UserWarning, match="not finished"):
        assert gramlet.load(tmp_path).sweeps == [4]


@pytest.mark.parametrize(("options", "total"), [({}, 30), ({}, 24), ({"burn_in": 4}, 15)])
def test_an_extended_run_equals_one_that_was_long_from_the_start(options, total, tmp_path):
    short = fit(samples=tmp_path / "short", **options)
    extended = gramlet.resume(short.path, total, samples=tmp_path / "extended")
    direct = fit(sweeps=total, samples=tmp_path / "direct", **options)
    assert results(extended) == results(direct)
    assert (tmp_path / "extended").read_text() == (tmp_path / "direct").read_text()


def test_a_short_extension_adds_to_the_vote():
    model = fit()
    assert gramlet.resume(model.path, 14).kept_samples == 3 * 8
    with pytest.raises(GramletError, match="already made 14"):
        gramlet.resume(model.path, 13)


def test_default_schedules():
    for sweeps, kept in [(1, 1), (20, 10), (1000, 100), (10_000, 500)]:
        chosen = list(filter(Schedule.of(Options(sweeps=sweeps)).keeps, range(1, sweeps + 1)))
        assert len(chosen) == kept and chosen[0] > sweeps // 2


@pytest.mark.parametrize(
    "options",
    [
        *({"sweeps": 0}, {"sweeps": 2.5}, {"burn_in": 12}, {"thin": 7}, {"chains": 0}),
        *({"seed": -1}, {"discount": 1}, {"concentration": float("nan")}, {"jobs": 0}),
        *({"anneal": 0}, {"anneal": 2, "anneal_sweeps": 7}, {"threshold": 1}, {"segment": "Wrd"}),
    ],
)
def test_a_bad_setting_is_named_before_anything_is_written(options, tmp_path):
    with pytest.raises(GramletError, match="--" + list(options)[-1].replace("_", "-")):
        fit(output=tmp_path / "out", **options)
    assert os.listdir(tmp_path) == []


@pytest.mark.parametrize(
    ("grammar", "line", "reason"),
    [
        ('S -> Word+\n@Word -> L+\nL -> any of "ab"', "ab?", r"no rule covers the unit '\?'"),
        ("unigram-syll", "brr", "every tree needs Vowel"),
        ("S -> Word+\n@Word -> any any", "a", "needs 2 or more"),
        ("S -> Word+\n@Word -> any any", "aba", "not in this order or number"),
        ("unigram", "a" * 5001, "5,001 units, and the limit is 5,000"),
    ],
    ids=range(5),
)
def test_an_underivable_line_is_explained_or_passed_through(grammar, line, reason):
    with pytest.raises(GramletError, match=f"(?s)the input:3: .*{reason}.*--skip-unparsable"):
        fit(["abab", "", line, "ab"], grammar)
    with pytest.warns(UserWarning, match="pass through"):
        model = fit(["abab", "", line, "ab"], grammar, skip_unparsable=True)
    assert model.segmentation[1:3] == [[], [line]]
    assert "".join(model.segmentation[3]) == "ab"


def test_where_to_cut():
    grammar = 'S -> A "-" B\nA -> any any\nB -> any'
    with pytest.raises(GramletError, match="--segment"):
        fit(["ab-c"], grammar)
    with pytest.warns(UserWarning, match="outside A"):
        assert fit(["ab-c"], grammar, segment="A").segmentation == [["ab", "-c"]]
    with pytest.warns(UserWarning, match="outside A, B"):
        assert fit(["ab-c"], grammar, segment="[AB]").segmentation == [["ab", "-", "c"]]


def test_chinese_and_long_lines_train(corpora):
    model = fit(corpora / "chinese/zh-dev.txt", chains=1)
    assert np.isfinite([row["log_probability"] for row in model.trace()]).all()
    assert model.scores["token"].f > 0.3
    text = "".join(LINES).replace(" ", "")
    trace = fit([text[:1000], text[-1000:]], chains=1, sweeps=4).trace()
    assert -1e5 < trace[0]["log_probability"] < trace[-1]["log_probability"]
