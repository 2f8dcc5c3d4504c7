"""Times everything around the sweeps: reading, starting, stopping, loading, applying and scoring.

GRAMLET_CORPORA=... python tests/benchmarks/study.py [PART...]

The parts are start, apply, api, overhead, cores, million and memory. Wall times need idle cores.
"""

import os
import random
import signal
import subprocess
import sys
import tempfile
import time
from pathlib import Path

BRENT = Path(os.environ["GRAMLET_CORPORA"]).resolve() / "brent/br-phono.txt"
FIRST_SWEEP = f"""
import os, gramlet
gramlet.fit("colloc3-syll", {str(BRENT)!r}, "first", overwrite=True, callback=lambda _: os._exit(0))
"""


def measure(label, *arguments, during=None):
    """Run Python with these arguments. Prints and returns its wall and CPU seconds."""
    began = time.perf_counter()
    process = subprocess.Popen([sys.executable, *map(str, arguments)], stdout=subprocess.DEVNULL)
    if during:
        during(process)
        began = time.perf_counter()
    _, status, usage = os.wait4(process.pid, 0)
    wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    assert os.waitstatus_to_exitcode(status) in (0, 130), label
    print(
        f"{label:52}{wall:7.2f} s wall{cpu:8.2f} s CPU{usage.ru_maxrss / 1024:7.0f} MB", flush=True
    )
    return wall, cpu


def gramlet(label, *arguments, **options):
    return measure(label, "-m", "gramlet", *arguments, **options)


def run(label, grammar, corpus, *more, **options):
    return gramlet(label, "run", grammar, corpus, "-o", "out", "--force", "-q", *more, **options)


def brent_like(name, count):
    """Distinct utterances of about Brent's length, each the start of one and the end of another."""
    lines, chance, found = [line.split() for line in BRENT.open()], random.Random(0), {}
    while len(found) < count:
        first, second = chance.choices(lines, k=2)
        words = first[: (len(first) + 1) // 2] + second[(len(second) + 1) // 2 :]
        found[" ".join(words) + "\n"] = None
    Path(name).write_text("".join(found))
    return name


def start():
    measure("process start to the end of the first sweep", "-c", FIRST_SWEEP)

    def interrupt(process):
        time.sleep(6)
        process.send_signal(signal.SIGINT)

    run("Ctrl-C to exit, with results written", "colloc3-syll", BRENT, during=interrupt)


def apply():
    run("colloc-syll, 2 chains of 40 sweeps", "colloc-syll", BRENT, "--sweeps", 40, "--chains", 2)
    Path("one.txt").write_text("lUk&tD6bUk\n")
    Path("many.txt").write_text(BRENT.read_text() * 20)
    _, load = gramlet("segment 1 line", "segment", "out", "one.txt")
    _, many = gramlet("segment Brent 20 times over", "segment", "out", "many.txt")
    print(f"  {2 * 20 * 9790 / (many - load):,.0f} utterances a CPU second for each chain")
    gramlet("segment Brent, with probabilities", "segment", "out", BRENT, "--probabilities")
    gramlet("parse Brent", "parse", "out", BRENT)
    gramlet("generate 10,000 utterances", "generate", "out", "-n", 10_000)
    gramlet("eval Brent", "eval", "out", BRENT)


def api():
    """The Python API, once the kernels are loaded."""
    import gramlet

    def timed(label, call, *arguments):
        began = time.process_time()
        result = call(*arguments)
        print(f"{label:52}{time.process_time() - began:7.3f} s CPU", flush=True)
        return result

    measure("import gramlet", "-c", "import gramlet")
    measure("import gramlet, and its learner", "-c", "from gramlet import fit")
    lines = BRENT.read_text().splitlines()
    gramlet.fit("colloc-syll", lines, "api", sweeps=40, chains=2).segment(lines[0])
    timed("compile function-words", gramlet.compile, "function-words")
    model = timed("load", gramlet.load, "api")
    found = timed("segment Brent, 2 chains", model.segment, lines)
    timed("parse 1,000 utterances", list, map(model.parse, lines[:1000]))
    timed("evaluate Brent", gramlet.evaluate, found, lines)
    timed("report", gramlet.report, "api")


def overhead():
    """The CPU time of a run that is not spent in sweeps."""
    import gramlet.cli
    from gramlet.runtime.engine.chain import Chain

    spent, sweep = [], Chain.sweep

    def timed(*arguments):
        began = time.thread_time()
        statistics = sweep(*arguments)
        spent.append(time.thread_time() - began)
        return statistics

    Chain.sweep = timed
    gramlet.cli.main(["run", "colloc3-syll", str(BRENT), "-o", "share", "-q", "--chains", "1"])
    total = time.process_time()
    print(f"outside the sweeps: {1 - sum(spent) / total:.1%} of {total:.1f} s CPU")


def cores():
    options = ["colloc3-syll", BRENT, "--chains", 2, "--jobs"]
    walls = [run(f"2 chains of 1,000 sweeps, --jobs {jobs}", *options, jobs)[0] for jobs in (1, 2)]
    print(f"  {walls[0] / walls[1]:.2f} times as fast")


def million():
    for count in (100_000, 1_000_000):
        corpus = brent_like("large.txt", count)
        gramlet(f"read {count:,} utterances", "data", "stats", corpus)
        run(f"colloc on {count:,}, 4 chains of 2 sweeps", "colloc", corpus, "--sweeps", 2)
        gramlet(f"eval {count:,}", "eval", "out", corpus)


def memory():
    Path("tiny.txt").write_text("ab ab\nab\n")
    for sweeps in (30_000, 100_000):
        run(
            f"{sweeps:,} sweeps of 2 lines",
            "unigram",
            "tiny.txt",
            "--sweeps",
            sweeps,
            "--chains",
            1,
        )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.chdir(folder)
        for part in (overhead, start, apply, api, cores, million, memory):
            if part.__name__ in (sys.argv[1:] or [part.__name__]):
                part()
