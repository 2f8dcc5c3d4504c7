"""The contents of the page about an experiment."""

import json
import math
import re
from collections import Counter, defaultdict
from dataclasses import replace
from typing import Any

import numpy as np

from gramlet.runtime.files import results
from gramlet.runtime.files.grids import Grid
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.messages import counted
from gramlet.runtime.runs.archives import blaming
from gramlet.runtime.runs.options import Options
from gramlet.runtime.runs.schedule import Schedule
from gramlet.runtime.schema import options_of
from gramlet.runtime.studies.record import RUNS, Record, Trial, shown
from gramlet.runtime.studies.reports import convergence, plots
from gramlet.runtime.studies.reports.page import short_names
from gramlet.runtime.studies.reports.sampling import curve
from gramlet.runtime.studies.reports.traces import Trace, read_trace
from gramlet.runtime.studies.tabulation import Table, grouped, row_factors, tables_of, usual_scores

MOST_DRAWN = 48  # settings with curves; the others have only a verdict
_FILES = ("grammar", "corpus", *(name for name, each in options_of(Options).items() if each.file))
_FOLDERS = re.compile(r"(?<![^\s`'\"@(])(?:[A-Za-z]:|~)?(?:[/\\][^\s/\\]+)+[/\\](?=\S)")
_CURVES = ("log_probability", "token_f")


def contents(record: Record) -> dict[str, Any]:
    record = _without_paths(record)
    factors = row_factors(record)
    settings: list[dict[str, Any]] = []
    for labels, runs in grouped(record.runs, factors).items():
        name = ", ".join(
            f"{factor} {label}" for factor, label in zip(factors, labels, strict=True) if label
        )
        if setting := _setting(record, runs, drawn=len(settings) < MOST_DRAWN):
            settings.append({"name": name, **setting})
    statuses = Counter(run.status for run in record.runs)
    verdicts = Counter(setting["verdict"][:2] for setting in settings)
    return {
        "title": record.title or f"Experiment {record.path.resolve().name}",
        "facts": [
            counted(len(record.runs), "run"),
            *(f"{n:,} {each}" for each, n in statuses.items()),
        ],
        "finished": not (statuses["waiting"] or statuses["interrupted"]),
        "tables": [(table.grid(), _plot(record, table)) for table in tables_of(record)],
        "settings": settings,
        "verdicts": verdicts.most_common(),
        "runs": _runs(record),
        "provenance": _shared(record),
    }


def _without_paths(record: Record) -> Record:
    """Pages get passed on, and need not tell where their author keeps files."""
    paths = {
        value
        for run in record.runs
        for name, value in run.options.items()
        if isinstance(value, str) and (name in _FILES or value.startswith("@"))
    }
    names = short_names(paths)

    def shortened(run: Trial) -> Trial:
        options = {key: names.get(str(value), value) for key, value in run.options.items()}
        return replace(run, options=options, error=_FOLDERS.sub("", run.error))

    return replace(record, runs=list(map(shortened, record.runs)))


def _setting(record: Record, runs: list[Trial], *, drawn: bool) -> dict[str, Any] | None:
    """Runs that differ only in their seeds sample one posterior, so their chains are compared."""
    pooled: Trace = {}
    alike: dict[int, list[int]] = defaultdict(list)
    burn_in = 0
    for run in runs:
        folder = record.path / RUNS / run.folder
        if run.status != "finished" or not (folder / "trace.tsv").exists():
            continue
        with blaming(folder / results.MANIFEST):
            stated = json.loads((folder / results.MANIFEST).read_bytes())
            schedule = {key: stated["settings"][key] for key in ("sweeps", "burn_in")}
            burn_in = Schedule.of(Options(**schedule)).burn_in
        with blaming(folder / "trace.tsv"):
            trace = read_trace(read_lines(folder / "trace.tsv"))
        earlier = len(pooled.get("log_probability", ()))
        for name, chains in trace.items():
            pooled.setdefault(name, {}).update({earlier + n: each for n, each in chains.items()})
        for group, members in enumerate(stated.get("peers", [trace.get("log_probability", ())])):
            alike[group] += [earlier + chain for chain in members]
    peers = list(alike.values())
    if "log_probability" not in pooled:
        return None
    return {
        "verdict": convergence.verdict(pooled, burn_in, peers, "give the plan more `sweeps`"),
        "r_hat": max(convergence.r_hats(pooled, burn_in, peers).values(), default=None),
        "chains": counted(len(pooled["log_probability"]), "chain"),
        "curves": [curve(pooled, name, burn_in) for name in _CURVES if drawn and name in pooled],
    }


def _plot(record: Record, table: Table) -> plots.Plot | None:
    if not table.across or len(table.rows) > len(plots.COLOURS):
        return None
    rows = {
        ", ".join(labels): np.array(
            [(cell.mean if cell.values else math.nan, cell.deviation or 0) for cell in cells]
        )
        for labels, cells in table.rows.items()
    }
    scored = np.flatnonzero(np.isfinite([pairs[:, 0] for pairs in rows.values()]).any(axis=0))
    if not len(scored):
        return None
    columns = list(grouped(record.runs, [table.across]).values())
    places = [_place(columns[column], table.across) for column in scored]
    labels: Any = [table.columns[column] for column in scored] if None in places else places
    return plots.by_option("", table.across, labels, {key: rows[key][scored] for key in rows})


def _place(runs: list[Trial], option: str) -> float | None:
    """Where a column stands on a numeric axis. The prefix "all" stands at the corpus's size."""
    value = runs[0].options.get(option)
    sizes = {run.scores["utterances"] for run in runs if "utterances" in run.scores}
    if option == "prefix" and value == "all" and len(sizes) == 1:
        return sizes.pop()
    return value if type(value) in (int, float) else None


def _runs(record: Record) -> Grid:
    factors = record.factors() or ["grammar"]
    known = record.score_names()
    chief = (*usual_scores(known)[:1], "lexicon_f", "token_f", "last_token_f")
    scores = [name for name in dict.fromkeys(chief) if name in known]
    rows = [[*factors, "status", "folder", *scores]]
    for run in record.runs:
        status = f"{run.status}: {run.error}" if run.error else run.status
        numbers = [f"{run.scores[name]:.3f}" if name in run.scores else "" for name in scores]
        labels = [shown(run.options.get(name)) for name in factors]
        rows.append([*labels, status, run.folder and f"{RUNS}/{run.folder}", *numbers])
    note = "gramlet report on a run's folder shows what it learned."
    return Grid("", rows, len(factors) + 2, note)


def _shared(record: Record) -> dict[str, str]:
    factors, options = record.factors(), record.runs[0].options
    return {name: shown(value) for name, value in options.items() if name not in factors}
