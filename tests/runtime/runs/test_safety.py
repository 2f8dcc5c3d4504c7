"""No run loses an input, an edit or an earlier result, whichever its learner."""

import itertools
import multiprocessing
import os
import pickle
import random
import shutil
import signal
import time
import warnings
from pathlib import Path

import pytest

import gramlet
from gramlet import GramletError
from gramlet.cli import main
from gramlet.data.generators.child_directed import sample
from gramlet.runtime.engine.chain import Chain

LINES = sample().splitlines()[:60]
INPUTS = {
    "adaptor": ("colloc", LINES, {}),
    "ccg": ("turkish-nouns", "turkish-sample", {"prefix": 80}),
}
OUTPUTS = ("segmentation.txt", "lexicon.tsv", "trace.tsv", "run.json")
STORED_CCG = Path(__file__).parents[1] / "learners/ccg/stored/version-1"
each_learner = pytest.mark.parametrize("kind", INPUTS)
forking = pytest.mark.filterwarnings("ignore:.*fork")


@pytest.fixture(autouse=True)
def working_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def fit(kind, output="out", **options):
    grammar, corpus, more = INPUTS[kind]
    return gramlet.fit(grammar, corpus, output, **{"sweeps": 8, "chains": 2} | more | options)


def outputs(folder="out"):
    return [Path(folder, name).read_bytes() for name in OUTPUTS]


def in_child(work):
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    return process


@forking
def test_a_ccg_run_killed_at_twenty_random_moments_resumes_to_the_unbroken_result():
    options = {"sweeps": 24, "checkpoint_every": 0}
    fit("ccg", "whole", **options)
    progress = set()
    for kill in range(20):
        chance, folder, seen = random.Random(kill), f"killed-{kill}", []
        sweeps, moment = itertools.count(1), chance.randrange(1, 48)

        def arm(_, sweeps=sweeps, moment=moment, delay=chance.uniform(1e-4, 0.01)):  # noqa: B008
            if next(sweeps) == moment:
                signal.setitimer(signal.ITIMER_REAL, delay)  # its default effect is to kill

        def run(folder=folder, arm=arm):
            signal.signal(signal.SIGALRM, signal.SIG_DFL)
            fit("ccg", folder, callback=arm, **options)
            time.sleep(60)

        (process := in_child(run)).join(60)
        assert process.exitcode == -signal.SIGALRM
        gramlet.resume(folder, callback=seen.append)
        assert outputs(folder) == outputs("whole")
        progress.add(48 - len(seen))
    assert len(progress) > 8 and max(progress) > 30  # it went on from its checkpoints


@forking
@each_learner
@pytest.mark.parametrize("number", [signal.SIGKILL, signal.SIGTERM])
def test_a_signal_at_any_rename_leaves_the_old_result_or_the_new(kind, number):
    small = {"sweeps": 2, "chains": 1}
    fit(kind, "old", **small)
    fit(kind, "new", seed=1, **small)
    ended_as = []
    for rename in itertools.count(1):
        folder, calls = shutil.copytree("old", f"out-{rename}"), itertools.count(1)

        def replace(rename=rename, folder=folder, calls=calls):
            def interrupted(move):
                def moved(*paths):
                    move(*paths)
                    if next(calls) == rename:
                        os.kill(os.getpid(), number)

                return moved

            os.rename, os.replace = interrupted(os.rename), interrupted(os.replace)
            fit(kind, folder, seed=1, overwrite=True, **small)
            os._exit(7 if next(calls) <= rename else 0)

        (process := in_child(replace)).join(60)
        with warnings.catch_warnings(action="ignore"):
            assert gramlet.load(folder).segmentation
        gramlet.resume(folder)
        ended_as.append([outputs("old"), outputs("new")].index(outputs(folder)))
        if process.exitcode == 7:
            break
    assert ended_as == sorted(ended_as) and ended_as[-1] == 1 and len(ended_as) > 10


def test_a_forced_run_that_fails_leaves_the_old_result(monkeypatch, capsys):
    fit("adaptor")
    before = outputs()

    def start(*arguments, **options):
        raise MemoryError

    monkeypatch.setattr(Chain, "start", start)
    assert main(["run", "unigram", "child-directed", "-o", "out", "--force"]) == 1
    assert "error: out of memory" in capsys.readouterr().err
    assert outputs() == before and gramlet.load("out").finished


@each_learner
@pytest.mark.parametrize("name", ["lexicon.tsv", "segmentation.txt"])
def test_an_edited_result_is_kept(kind, name):
    fit(kind)
    path = Path("out", name)
    path.write_text(edited := path.read_text().removesuffix("\n").rpartition("\n")[0] + "\n")
    for sweeps in (16, 32):
        with pytest.warns(UserWarning, match="keeps your edits"):
            gramlet.resume("out", sweeps)
    assert path.read_text() == edited
    fit(kind, "long", sweeps=32)
    assert path.with_stem(f"{path.stem}.new").read_text() == Path("long", name).read_text()
    with pytest.warns(UserWarning, match="kept as"):
        fit(kind, overwrite=True)
    assert path.with_stem(f"{path.stem}.old").read_text() == edited
    assert not path.with_stem(f"{path.stem}.new").exists()


def test_an_edit_to_a_model_of_version_1_is_kept():
    path = shutil.copytree(STORED_CCG, Path("old")) / "lexicon.tsv"
    path.write_text(edited := path.read_text() + "kedi\tN\tcat\t0.5\n")
    assert gramlet.load("old").parse("kedilar")[0].lf == "plu(cat)"
    with pytest.warns(UserWarning, match="kept as"):
        assert gramlet.resume("old", 8).finished
    assert Path("old/lexicon.old.tsv").read_text() == edited
    assert gramlet.load("old").segmentation[1] == ["oda", "ya"]


@pytest.mark.parametrize(
    ("command", "spared"),
    [
        ("run g.ag c.txt -o new --samples g.ag", "g.ag"),
        ("run g.ag c.txt -o new --samples items.txt --set items=@items.txt", "items.txt"),
        ("resume out --samples c.txt", "c.txt"),
        ("resume out --samples moved.txt", "moved.txt"),
        ("run g.ag out/segmentation.txt -o out", "out/segmentation.txt"),
        ("run g.ag c.txt --gold out/segmentation.txt -o out", "out/segmentation.txt"),
        ("run out/model/grammar.npz c.txt -o out", "out/model/grammar.npz"),
        ("run g.ag c.txt -o grid", "grid/run.json"),
    ],
)
def test_no_command_overwrites_its_input(command, spared, capsys):
    Path("g.ag").write_text('param items = ["a"]\nS -> Word+\n@Word -> any+ | items\n')
    Path("items.txt").write_text("look\n")
    for name in ("c.txt", "moved.txt"):
        Path(name).write_text("\n".join(LINES))
    gramlet.fit("g.ag", "c.txt", "out", sweeps=2, chains=1, samples="samples.txt")
    gramlet.experiment({"grammar": "g.ag", "corpus": "c.txt", "sweeps": 2, "chains": 1}, "grid")
    before = Path(spared).read_bytes()
    assert main([*command.split(), "--force"]) == 1
    assert capsys.readouterr().err.startswith("error: ")
    assert Path(spared).read_bytes() == before


@each_learner
@pytest.mark.parametrize("again", ["resume", "force"])
def test_a_new_result_keeps_the_modes_and_drops_the_stale_page(kind, again):
    page = gramlet.report(fit(kind))
    private = [Path("out", name) for name in (*OUTPUTS, "model/corpus.npz", "model/chain-1.npz")]
    for path in private:
        path.chmod(0o600)
    gramlet.resume("out", 16) if again == "resume" else fit(kind, overwrite=True, jobs=1)
    assert not page.exists()
    assert {path.stat().st_mode & 0o777 for path in private} == {0o600}


@pytest.mark.parametrize(
    ("kind", "options"),
    [
        ("adaptor", {"concentration": 1e-30}),
        ("adaptor", {"rate": 0.5}),
        ("adaptor", {"init": "belief"}),
        ("adaptor", {"anneal_sweeps": 2}),
        ("ccg", {"threshold": 7}),
        ("ccg", {"threshold": 0.7}),
        ("ccg", {"skip_unparsable": True}),
        ("ccg", {"passes": 2}),
        ("ccg", {"learner": "belief", "sweeps": 4}),
    ],
)
def test_an_option_that_would_have_no_effect_is_refused_by_name(kind, options):
    with pytest.raises(GramletError, match="--" + list(options)[-1].replace("_", "-")):
        fit(kind, **options)
    assert not Path("out").exists()


@each_learner
@pytest.mark.parametrize("log", ["chain-1.trace", "chain-2.samples"])
def test_a_flipped_bit_in_a_log_is_refused_by_name(kind, log):
    fit(kind, samples="samples.txt")
    data = bytearray(Path("out/model", log).read_bytes())
    data[20] ^= 1
    Path("out/model", log).write_bytes(data)
    with pytest.raises(GramletError, match=f"{log} is damaged"):
        gramlet.resume("out", 10, samples="more.txt")


def test_a_flipped_bit_in_stored_examples_is_refused_by_name():
    path = shutil.copytree(STORED_CCG, Path("old")) / "model/examples.tsv"
    path.write_bytes(path.read_bytes().replace(b"(table)", b"(tabld)"))
    with pytest.raises(GramletError, match=r"examples\.tsv is damaged"):
        gramlet.load("old")


@each_learner
def test_a_model_that_has_been_used_can_be_sent_to_a_worker(kind):
    model, text = fit(kind, None), "odalar" if kind == "ccg" else "lookatthedog"
    answers = model.segment(text), str(model.parse(text)), model.segmentation, model.scores
    copy = pickle.loads(pickle.dumps(model))
    assert (copy.segment(text), str(copy.parse(text)), copy.segmentation, copy.scores) == answers
