"""A real scheduler and two worker processes, on loopback and each in a folder of its own."""

import os
import signal
import socket
import subprocess
import sys
import threading
import time
from contextlib import ExitStack
from pathlib import Path

import pytest

import gramlet
from gramlet.cli import main
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.runs import cluster as clusters

distributed = pytest.importorskip("distributed")
psutil = pytest.importorskip("psutil")

LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]
PLAN = """
corpus = "text.txt"
seed = [1, 2]
chains = 2
sweeps = 10
[[runs]]
grammar = ["unigram", "colloc"]
[[runs]]
grammar = "turkish-nouns"
corpus = "turkish-sample"
prefix = 40
"""


class Processes(ExitStack):
    def __init__(self, folder):
        super().__init__()
        self.folder, self.file, self.workers = folder, folder / "scheduler.json", {}

    def start(self, name, program, *options):
        (self.folder / name).mkdir()
        process = subprocess.Popen(
            [sys.executable, "-m", f"distributed.cli.{program}", *options, *LOOPBACK],
            cwd=self.folder / name,
            env=os.environ | {"DASK_TEMPORARY_DIRECTORY": str(self.folder / name)},
            stderr=self.enter_context((self.folder / f"{name}.log").open("w")),
        )
        self.callback(process.wait)
        self.callback(process.kill)
        return process

    def start_scheduler(self):
        options = ["--port", "0", "--scheduler-file", self.file]
        self.scheduler = self.start("scheduler", "dask_scheduler", *options)
        wait_until(lambda: self.file.exists() and self.file.stat().st_size)
        self.client = distributed.Client(scheduler_file=self.file, set_as_default=False)
        self.callback(self.client.close)
        self.address = self.client.scheduler.address

    def start_workers(self):
        for name in "first", "second":
            options = [self.address, "--no-nanny", "--nthreads", "1", "--name", name]
            self.workers[name] = self.start(name, "dask_worker", *options)
        self.client.wait_for_workers(2, timeout=120)


def wait_until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


def results_of(output):
    paths = [path for path in Path(output).rglob("*") if path.suffix in (".tsv", ".txt", ".md")]
    assert len(paths) >= 3
    return {path.relative_to(output): path.read_text() for path in paths}


def in_background(action):
    thread = threading.Thread(target=action, daemon=True)
    thread.start()
    return thread


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("text.txt").write_text("\n".join(locate("child-directed").read_text().split("\n")[:200]))
    Path("plan.toml").write_text(PLAN)


def test_a_cluster_gives_the_local_output_whatever_befalls_it(tmp_path, capsys):
    """One story, since starting the processes takes longer than all that they do."""
    run = ["run", "colloc", "text.txt", "--sweeps", "30", "--checkpoint-every", "0.02", "-q"]
    experiment = ["experiment", "plan.toml", "-q"]
    assert main([*run, "-o", "local", "--samples", "local/samples.txt"]) == 0
    assert main([*experiment, "-o", "local-grid"]) == 0
    with Processes(tmp_path) as cluster:
        cluster.start_scheduler()
        remote = ["--scheduler", cluster.address]

        def has_tasks():
            return cluster.client.run_on_scheduler(lambda dask_scheduler: len(dask_scheduler.tasks))

        # Ctrl-C ends the wait for workers that have not come.
        in_background(lambda: (wait_until(has_tasks), os.kill(os.getpid(), signal.SIGINT)))
        assert main([*experiment, "-o", "grid", *remote]) == 130
        wait_until(lambda: not has_tasks())

        cluster.start_workers()
        for process in cluster.scheduler, *cluster.workers.values():
            sockets = psutil.Process(process.pid).net_connections()
            assert {each.laddr.ip for each in sockets} == {"127.0.0.1"}
        assert main([*run, "-o", "remote", "--samples", "remote/samples.txt", *remote]) == 0
        assert results_of("remote") == results_of("local")
        assert main([*experiment, "-o", "grid", "--scheduler", str(cluster.file)]) == 0
        assert results_of("grid") == results_of("local-grid")

        check_a_killed_worker(cluster)
        check_another_version(cluster)
        check_another_dask(cluster)

        # Without a worker the run waits, and without a scheduler it ends with its work kept.
        cluster.workers["second"].kill()
        wait_until(lambda: not has_tasks() and not cluster.client.nthreads())
        killer = in_background(
            lambda: (wait_until(has_tasks), cluster.client.close(), cluster.scheduler.kill())
        )
        capsys.readouterr()
        with pytest.MonkeyPatch.context() as patch:
            patch.setattr(clusters, "CONNECT_SECONDS", 2)
            assert main([*run, "-o", "lost", "--samples", "lost/samples.txt", *remote]) == 1
        killer.join()
        assert "the connection was lost" in capsys.readouterr().err
    assert main(["resume", "lost", "--samples", "lost/samples.txt", "-q"]) == 0
    assert results_of("lost") == results_of("local")


def check_a_killed_worker(cluster):
    victim = cluster.workers["first"]
    workers = cluster.client.scheduler_info()["workers"]
    [address] = [address for address, worker in workers.items() if worker["name"] == "first"]

    def kill_at_work(sweep):
        if victim.poll() is None and sweep.sweep > 3:
            victim.send_signal(signal.SIGSTOP)  # so that it cannot finish what it is seen to hold
            if cluster.client.processing()[address]:
                victim.kill()
                victim.wait()
            else:
                victim.send_signal(signal.SIGCONT)

    options = {"sweeps": 30, "samples": "killed/samples.txt", "checkpoint_every": 0.005}
    gramlet.fit(
        "colloc", "text.txt", "killed", scheduler=cluster.address, callback=kill_at_work, **options
    )
    assert victim.returncode == -signal.SIGKILL
    assert results_of("killed") == results_of("local")


def check_another_dask(cluster):
    from distributed import versions

    own = versions.get_versions()
    older = own | {"packages": own["packages"] | {"distributed": "2020.1.0"}}
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(versions, "get_versions", lambda *_: older)
        with clusters.connected(cluster.address) as executor:
            executor._client.close()  # as the scheduler does to a client that it cannot follow
            with pytest.raises(gramlet.GramletError, match="another version of Dask"):
                executor.submit(int).result()


def check_another_version(cluster):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(clusters, "version", lambda name: "0.0")
        with pytest.raises(
            gramlet.GramletError, match=r"a worker has Gramlet .* this machine 0\.0"
        ):
            gramlet.fit("unigram", "text.txt", scheduler=cluster.address)


def test_a_scheduler_that_is_not_there_is_an_error_that_leaves_nothing(monkeypatch, capsys):
    monkeypatch.setattr(clusters, "CONNECT_SECONDS", 0.2)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        causes = {
            f"tcp://127.0.0.1:{deaf.getsockname()[1]}": "cannot reach a Dask scheduler",
            "": "needs an address",
            "missing.json": "no scheduler file",
            "text.txt": "is no scheduler file",
        }
        for address, cause in causes.items():
            assert main(["experiment", "plan.toml", "-o", "out", "--scheduler", address]) == 1
            assert cause in capsys.readouterr().err
    assert not Path("out").exists()
