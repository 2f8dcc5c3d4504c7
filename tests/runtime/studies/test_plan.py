import pytest

from gramlet import GramletError
from gramlet.runtime.studies.plan import read_plan, shipped, value_of

BASE = 'grammar = "unigram"\ncorpus = "child-directed"\n'


@pytest.fixture
def read(tmp_path):
    def read(text, encoding="utf-8", **changes):
        (tmp_path / "plan.toml").write_bytes(text.encode(encoding))
        return read_plan(tmp_path / "plan.toml", changes)

    return read


def column(plan, *names):
    return [tuple(run.get(name) for name in names) for run in plan.runs]


def test_lists_multiply_out_and_repeats_count_once(read):
    plan = read(BASE + "burn-in = [1, 2]\nconcentration = [1, 1.0, 0.5]")
    assert column(plan, "burn_in", "concentration") == [(1, 1), (1, 0.5), (2, 1), (2, 0.5)]


def test_a_repeatable_option_takes_a_list_as_one_value(read):
    assert column(read(BASE + 'ignore = ["a", "b"]'), "ignore") == [(["a", "b"],)]
    assert column(read(BASE + 'segment = [["A"], ["B"]]'), "segment") == [(["A"],), (["B"],)]


def test_params_multiply_and_may_be_lists(read):
    plan = read(BASE + '[set]\nLevels = [1, 2]\ntags = [["a", "b"]]')
    assert column(plan, "set.Levels", "set.tags") == [(1, ["a", "b"]), (2, ["a", "b"])]


def test_sections_override_the_top_and_changes_override_both(read):
    text = BASE + "sweeps = 5\nchains = 1\n[[runs]]\nchains = [2, 3]\nsweeps = 6\n[[runs]]\n"
    assert column(read(text), "sweeps", "chains") == [(6, 2), (6, 3), (5, 1)]
    assert column(read(text, sweeps=9), "sweeps", "chains") == [(9, 2), (9, 3), (9, 1)]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_plan_saved_on_windows_is_the_same(read, encoding):
    text = BASE + 'set.vowels = "aöı"\n'
    assert read(text.replace("\n", "\r\n"), encoding) == read(text)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("swepes = 3", r"plan.toml:3: `swepes` is unknown here; did you mean `sweeps`"),
        ("jobs = 3", "`jobs` is unknown"),
        ('sweeps = "3"', "plan.toml:3: `sweeps` takes a whole number"),
        ("sweeps = true", "takes a whole number"),
        ("seed = []", "empty list"),
        ("prefix = 0.5", "number of utterances"),
        ("runs = 8", "list seeds"),
        ("set.day = 2020-01-01", "takes a number, text"),
        ("sweeps = ", "not valid TOML.*line 3"),
        ("burn-in = 1\nburn_in = 2", "`burn_in` is given twice"),
        ('[table]\ncolumns = "chains"', "which no run sets"),
        ("[table]\nsweeps = 3", "go above the first"),
        (f"seed = {list(range(200))}\nthin = {list(range(1, 101))}", "20,000 runs"),
    ],
)
def test_faults_name_their_cause(read, text, message):
    with pytest.raises(GramletError, match=message):
        read(BASE + text)


def test_values_on_the_command_line():
    texts = ["3", "0.5", "false", "colloc", "[a, 2]", '["a,b"]']
    assert list(map(value_of, texts)) == [3, 0.5, False, "colloc", ["a", 2], ["a,b"]]


def test_shipped_plans():
    plans = {name: read_plan(name, {}) for name in shipped()}
    assert len(set(column(plans["johnson-2008"], "grammar", "concentration"))) == 24
    assert set(column(plans["johnson-2008"], "sweeps", "discount", "chains")) == {(5000, 0, 1)}
    assert column(plans["johnson-2014"], "sweeps", "chains") == [(2000, 8)] * 2
    assert len(plans["ccg-paper"].layouts) == 4
