"""Running a plan's grid of runs, and tabulating their scores."""

import sys
import time
from collections.abc import Mapping
from concurrent.futures import Executor
from pathlib import Path
from typing import Any

from gramlet.api.trials import Trials
from gramlet.runtime.files import results
from gramlet.runtime.files.grids import Style, render
from gramlet.runtime.files.signals import stopping_on_signals
from gramlet.runtime.files.text import Location
from gramlet.runtime.messages import printable
from gramlet.runtime.runs.cluster import connected
from gramlet.runtime.runs.options import Running
from gramlet.runtime.studies import significance
from gramlet.runtime.studies.plan import read_plan
from gramlet.runtime.studies.record import Record, Trial, check_usable, shown
from gramlet.runtime.studies.scheduling import perform_all
from gramlet.runtime.studies.tabulation import Table, heading, tables_of, usual_scores

_WRITE_SECONDS = 2  # between rewritings of the results, while many short runs end


class Experiment:
    """The runs of a plan and their scores. Made by `experiment` and `load_experiment`."""

    def __init__(self, record: Record) -> None:
        self.record, self.path, self.runs = record, record.path, record.runs

    @property
    def finished(self) -> bool:
        """Whether every run is."""
        return all(run.status == "finished" for run in self.runs)

    def rows(self) -> list[dict[str, Any]]:
        """Those of results.tsv, ready for `pandas.DataFrame`."""
        return self.record.rows()

    def tables(self) -> list[Table]:
        """Those that the plan lays out."""
        return tables_of(self.record)

    def compare(self, first: str, second: str, table: int = 0) -> list[significance.Difference]:
        """Welch's t-test between two rows of a table, for each of its columns."""
        return significance.differences(self.tables()[table], first, second)

    def text(self, style: Style = "terminal", compare: tuple[str, str] | None = None) -> str:
        """The tables or, with `compare`, the tests between two of their rows."""
        tables = self.tables()
        if compare:
            return render([significance.comparison(table, *compare) for table in tables], style)
        return render(map(Table.grid, tables), style)

    def __str__(self) -> str:
        return self.text()

    def _repr_markdown_(self) -> str:
        return self.text("markdown")


def load_experiment(folder: Location) -> Experiment:
    """The experiment in a folder, as it stands. It runs nothing."""
    return Experiment(Record.open(Path(folder)))


def experiment(
    plan: Location | Mapping[str, Any],
    output: Location,
    *,
    changes: Mapping[str, Any] | None = None,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    progress: bool = False,
) -> Experiment:
    """Make those runs of `plan` that `output` lacks, and finish those that were interrupted.

    `plan` is a TOML file, the name of a shipped plan, or a mapping. `changes` replace its options.
    `jobs` chains run at once: here, on a Dask `scheduler` or on any `executor`. A run that fails
    has the status "failed", and the others go on. After Ctrl-C the experiment is not `finished`.
    """
    Running(jobs=jobs, scheduler=scheduler)
    path, changes = Path(output), dict(changes or {})
    read = read_plan(plan, changes)
    check_usable(path)
    record = Record(path, read.title, read.layouts, [Trial(options) for options in read.runs])
    trials = Trials(record, read.folder, set(changes))
    trials.prepare()
    with connected(scheduler, executor) as trials.executor:
        path.mkdir(parents=True, exist_ok=True)
        with results.locked(path), stopping_on_signals(trials.stop):
            try:
                _perform(trials, jobs, _Log(record, progress))
            finally:
                _write(record)
    return Experiment(record)


def _perform(trials: Trials, jobs: int | None, log: "_Log") -> None:
    pending = trials.pending()
    trials.record.write()
    log.begin()
    written = time.monotonic()
    works = [trials.work(twins[0]) for twins in pending]
    for place, failure in perform_all(works, jobs, trials.executor, trials.stop):
        for run in pending[place]:
            trials.conclude(run, failure)
            log.end(run)
        if time.monotonic() - written > _WRITE_SECONDS:
            trials.record.write()
            written = time.monotonic()


def _write(record: Record) -> None:
    grids = list(map(Table.grid, tables_of(record)))
    record.write({"tables.md": render(grids, "markdown"), "tables.tex": render(grids, "latex")})


class _Log:
    def __init__(self, record: Record, wanted: bool) -> None:
        self._runs, self._factors, self._wanted = record.runs, record.factors(), wanted

    def begin(self) -> None:
        self._say(f"{len(self._runs):,} runs, {self._count('finished'):,} already finished")
        for run in self._runs:
            if run.status == "failed":
                self.end(run)

    def end(self, run: Trial) -> None:
        settings = {name: shown(run.options.get(name)) for name in self._factors or ["grammar"]}
        label = " ".join(f"{name}={value}" for name, value in settings.items() if value)
        score = next(iter(usual_scores(run.scores)), None)
        outcome = f"{heading(score)} {run.scores[score]:.3f}" if score else run.status
        cause = f": {run.error.splitlines()[0]}" if run.error else ""
        self._say(
            f"[{self._count('finished', 'failed')}/{len(self._runs)}] {label}: {outcome}{cause}"
        )

    def _count(self, *statuses: str) -> int:
        return sum(run.status in statuses for run in self._runs)

    def _say(self, line: str) -> None:
        if self._wanted:
            print(printable(line), file=sys.stderr, flush=True)
