import errno
import itertools
import json
import multiprocessing
import os
import random
import shutil
import signal
import time
from pathlib import Path

import numpy as np
import pytest

import gramlet
from gramlet import GramletError
from gramlet.data.generators.child_directed import sample
from gramlet.runtime.runs.archives import sha256

LINES = sample().splitlines()[:100]
STORED = Path(__file__).parent / "version-1"


def fit(folder, **options):
    return gramlet.fit("colloc", LINES, folder, sweeps=16, chains=2, checkpoint_every=0, **options)


def results(folder):
    return [(folder / name).read_bytes() for name in ("segmentation.txt", "trace.tsv", "run.json")]


@pytest.fixture(scope="module")
def whole(tmp_path_factory):
    return fit(tmp_path_factory.mktemp("whole")).path


@pytest.fixture
def copy(whole, tmp_path):
    return shutil.copytree(whole, tmp_path / "copy")


def fail_at_sync(number, failure):
    """A stand-in for os.fsync that first cuts the file short, as a failure in mid-write does."""
    calls = itertools.count(1)

    def sync(descriptor):
        if next(calls) == number:
            os.ftruncate(descriptor, os.fstat(descriptor).st_size - 7)
            failure()

    return sync


def run_until_killed(folder, sync):
    if sync:
        os.fsync = fail_at_sync(sync, lambda: os.kill(os.getpid(), signal.SIGKILL))
    fit(folder)
    signal.pause()


@pytest.mark.filterwarnings("ignore:.*fork")
@pytest.mark.parametrize("kill", range(20))
def test_a_killed_run_resumes_to_the_identical_result(whole, tmp_path, kill):
    """Half of the kills come at a random time, and half in the middle of a random write."""
    chance, folder = random.Random(kill), tmp_path / "out"
    sync = chance.randrange(5, 73) if kill % 2 else None
    process = multiprocessing.get_context("fork").Process(
        target=run_until_killed, args=(folder, sync)
    )
    process.start()
    if not sync:
        while process.is_alive() and not folder.exists():
            time.sleep(0.002)
        time.sleep(chance.uniform(0, 0.1))
        process.kill()
    process.join(60)
    status = process.exitcode
    process.kill()
    assert status == -signal.SIGKILL
    gramlet.resume(folder)
    assert results(folder) == results(whole)
    assert not list(folder.rglob("*.partial"))


@pytest.mark.parametrize("sync", [6, 7, 31, 69, 72, 75])
def test_a_full_disk_loses_nothing(whole, tmp_path, monkeypatch, sync):
    def full():
        raise OSError(errno.ENOSPC, "No space left on device")

    monkeypatch.setattr(os, "fsync", fail_at_sync(sync, full))
    with pytest.raises(GramletError, match=r"No space left.*gramlet resume"):
        fit(tmp_path)
    gramlet.resume(tmp_path)
    assert results(tmp_path) == results(whole)


@pytest.mark.parametrize(
    "name",
    ["run.json", *(f"model/{part}.npz" for part in ("grammar", "tables", "corpus", "chain-2"))],
)
@pytest.mark.parametrize("harm", ["truncate", "flip", "empty", "delete"])
def test_a_damaged_file_is_refused_by_name(copy, name, harm):
    data = bytearray((copy / name).read_bytes())
    data[len(data) // 2] ^= 0xFF
    (copy / name).write_bytes({"truncate": data[:200], "flip": data}.get(harm, b""))
    if harm == "delete":
        (copy / name).unlink()
    for use in (gramlet.load, gramlet.resume):
        with pytest.raises(GramletError, match=name):
            use(copy)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"format_version": 3}, "newer Gramlet"),
        ({"format": "other"}, "not a model"),
        ({"settings": {}}, "damaged"),
        ({"reading": {"units": 3}}, "run.json"),
    ],
)
def test_a_foreign_or_newer_manifest_is_refused(copy, change, message):
    (copy / "run.json").write_text(json.dumps(json.loads((copy / "run.json").read_text()) | change))
    with pytest.raises(GramletError, match=message):
        gramlet.load(copy)


def test_a_checkpoint_of_another_run_is_refused(copy, tmp_path):
    shutil.copy(fit(tmp_path / "other", seed=5).path / "model/chain-1.npz", copy / "model")
    with pytest.raises(GramletError, match="another run"):
        gramlet.load(copy)


@pytest.mark.parametrize(
    ("part", "array"),
    [
        *(("tables", "rule_children"), ("corpus", "units"), ("corpus", "offsets")),
        *(("chain-1", "items"), ("chain-1", "node_symbol"), ("chain-1", "item_offsets")),
    ],
)
def test_numbers_out_of_range_never_reach_a_kernel(copy, part, array):
    path = copy / "model" / f"{part}.npz"
    arrays = dict(np.load(path))
    arrays[array] = arrays[array].astype(np.result_type(arrays[array], np.int32))
    arrays[array][3] = 10**8
    np.savez(path, **arrays)
    if part != "chain-1":
        manifest = json.loads((copy / "run.json").read_text())
        manifest["files"][path.name] = sha256(path)
        (copy / "run.json").write_text(json.dumps(manifest))
    with pytest.raises(GramletError, match=path.name):
        gramlet.load(copy).segment("lookatit")
    with pytest.raises(GramletError, match=path.name):
        gramlet.resume(copy, 20)


def test_a_model_of_format_version_1_still_works(tmp_path):
    model = gramlet.load(shutil.copytree(STORED, tmp_path / "stored"))
    written = (STORED / "segmentation.txt").read_text().splitlines()
    assert model.segmentation == [line.split() for line in written]
    # What the release that wrote the model gave.
    assert model.log_probability("thecatbitesthedog") == pytest.approx(-14.79756, abs=1e-4)
    assert model.segment("thecatbitesthedog")[:2] == ["the", "cat"]
    assert gramlet.resume(model.path, model.settings.sweeps + 2).finished
    again = gramlet.load(model.path)
    assert again.sweeps == [42, 42] and again.trace()[:40] == model.trace()[:40]
