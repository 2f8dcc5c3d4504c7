"""The folder of an experiment: `run.json` lists its runs, each of which has a folder in `runs`."""

from collections.abc import Mapping
from dataclasses import asdict, dataclass, field
from pathlib import Path
from statistics import fmean
from typing import Any, Literal, Self

from gramlet.runtime.files import results
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.files.tsv import write_table
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs import edits
from gramlet.runtime.runs.archives import blaming
from gramlet.runtime.runs.model import TEST
from gramlet.runtime.studies.plan import Layout, Setting

FORMAT, VERSION = results.EXPERIMENT, 1
RUNS = "runs"
OUTPUTS = ("results.tsv", "tables.md", "tables.tex")

Status = Literal["waiting", "interrupted", "failed", "finished"]


@dataclass(eq=False)
class Trial:
    """One run of a plan, and how it went."""

    options: Setting
    folder: str = ""  # its name under RUNS; none if its inputs could not be read
    status: Status = "waiting"
    error: str = ""
    scores: dict[str, float] = field(default_factory=dict)


@dataclass(eq=False)
class Record:
    path: Path
    title: str
    layouts: list[Layout]
    runs: list[Trial]

    @classmethod
    def open(cls, path: Path) -> Self:
        manifest = results.read_manifest(path, FORMAT, VERSION)
        with blaming(path / results.MANIFEST):
            layouts = [
                Layout(
                    str(each["title"]), tuple(each["scores"]), each["columns"], int(each["digits"])
                )
                for each in manifest["tables"]
            ]
            return cls(path, str(manifest["title"]), layouts, list(map(_run, manifest["runs"])))

    def write(self, tables: Mapping[str, str] | None = None) -> None:
        """With the text of the `tables`, by file, it is final. A file that was edited stays."""
        earlier = {}
        if results.format_of(self.path):
            earlier = results.read_manifest(self.path, FORMAT, VERSION).get("results", {})
        with results.staged(self.path, keep_report=not tables) as staging:
            rows = self.rows()
            write_table(staging / "results.tsv", list(rows[0]), ([*row.values()] for row in rows))
            for name, text in (tables or {}).items():
                with replacing(staging / name) as stream:
                    stream.write(text)
            contents = {
                "title": self.title,
                "tables": [asdict(layout) for layout in self.layouts],
                "runs": [vars(run) for run in self.runs],
                "results": earlier | edits.stage_beside(self.path, staging, earlier),
            }
            results.write_manifest(staging, FORMAT, VERSION, contents)

    def rows(self) -> list[dict[str, Any]]:
        """A row for each run, all with the same columns. None is an empty cell."""
        options, scores = self.option_names(), self.score_names()
        return [
            {name: _cell(run.options.get(name)) for name in options}
            | {"status": run.status}
            | {name: run.scores.get(name) for name in scores}
            | {
                "folder": run.folder and f"{RUNS}/{run.folder}",
                "error": " ".join(run.error.split()),
            }
            for run in self.runs
        ]

    def option_names(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.runs for name in run.options))

    def score_names(self) -> list[str]:
        return list(dict.fromkeys(name for run in self.runs for name in run.scores))

    def factors(self) -> list[str]:
        """The options in which the runs differ."""
        return [
            name
            for name in self.option_names()
            if len({repr(run.options.get(name)) for run in self.runs}) > 1
        ]


def check_usable(path: Path) -> None:
    """An experiment goes on in its own folder, and replaces nothing in any other."""
    kind = results.format_of(path)
    if kind == FORMAT:
        results.read_manifest(path, FORMAT, VERSION)
        return
    if kind:
        raise GramletError(f"{path} holds a single run; choose another folder for the experiment")
    results.check_vacant(path)
    for name in OUTPUTS:
        if (path / name).exists():
            raise GramletError(
                f"{path / name} exists, and {path} is no experiment; choose another folder"
            )


def shown(value: Any) -> str:
    """An option's value as a label."""
    if isinstance(value, list):
        return ", ".join(map(shown, value))
    return "" if value is None else str(value).lower() if isinstance(value, bool) else str(value)


def scores_of(manifest: Mapping[str, Any]) -> dict[str, float]:
    """The numbers in a finished run's manifest. Those of the chains' last samples are averaged."""
    stated = dict(manifest.get("scores") or {})
    tested = {f"{TEST}_{name}": score for name, score in stated.pop(TEST, {}).items()}
    scores = _flat(stated | tested)
    if chains := manifest.get("chains"):
        lasts = [_flat(chain.get("scores")) for chain in chains]
        scores |= {
            f"last_{name}": fmean(last[name] for last in lasts)
            for name in lasts[0]
            if all(name in last for last in lasts)
        }
        scores["log_probability"] = fmean(chain["log_probability"] for chain in chains)
    scores |= _flat(manifest.get("matches"))
    for test, folds in manifest.get("folds", {}).items():
        scores |= _flat({test: folds["mean"]})
        scores |= {f"{name}_sd": value for name, value in _flat({test: folds["deviation"]}).items()}
    sizes = {"items": manifest.get("items"), "utterances": manifest.get("utterances")}
    sizes["utterances"] = sizes["utterances"] or manifest["examples"]  # CCG format version 1
    return scores | {name: size for name, size in sizes.items() if size is not None}


def _flat(scores: Mapping[str, Mapping[str, float]] | None) -> dict[str, float]:
    return {
        f"{name}_{part}": value
        for name, score in (scores or {}).items()
        for part, value in score.items()
        if value is not None and part != "lines"
    }


def _cell(value: Any) -> Any:
    return shown(value) if isinstance(value, list | bool) else value


def _run(stated: Mapping[str, Any]) -> Trial:
    folder = str(stated["folder"])
    if Path(folder).name != folder or folder == "..":
        raise ValueError(f"the run {folder!r} lies outside the experiment")
    scores = {name: value + 0 for name, value in stated["scores"].items()}
    return Trial(dict(stated["options"]), folder, stated["status"], str(stated["error"]), scores)
