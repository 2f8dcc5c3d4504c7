"""Writing the HTML page about a run or an experiment."""

from importlib.util import find_spec
from pathlib import Path
from typing import Any

from gramlet.runtime.files import results
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import file_exists, missing_extra
from gramlet.runtime.runs.inputs import is_input
from gramlet.runtime.studies import record

_PARTS = (*results.ENTRIES, *record.OUTPUTS, record.RUNS)


def report(folder: Location, output: Location | None = None, *, overwrite: bool = False) -> Path:
    """Write the page about the run or experiment in `folder`, by default to its report.html.

    An earlier report is replaced, and any other file only with `overwrite`. Returns the path.
    """
    folder = Path(folder)
    path = Path(output) if output is not None else folder / "report.html"
    if path.is_dir():
        raise GramletError(f"{path} is a folder; name a file, such as {path / 'report.html'}")
    if any(path.resolve().is_relative_to(folder.resolve() / name) for name in _PARTS) or is_input(
        path, folder
    ):
        raise GramletError(f"{path} is a file of the run; choose another name")
    if path.is_file() and path.stat().st_size and not (overwrite or results.is_report(path)):
        raise file_exists(path)
    text = report_html(folder)
    with replacing(path) as stream:
        stream.write(text)
    return path


def report_html(folder: Location) -> str:
    if missing := [name for name in ("jinja2", "matplotlib", "arviz_stats") if not find_spec(name)]:
        raise missing_extra(f"reports need {' and '.join(missing)}", "report")
    from gramlet.runtime.studies.reports.page import render

    return render(*_contents(Path(folder)))


def _contents(folder: Path) -> tuple[str, dict[str, Any]]:
    if results.format_of(folder) == record.FORMAT:
        from gramlet.runtime.studies.reports import experiment

        return "experiment.html", experiment.contents(record.Record.open(folder))
    from gramlet.api.learning import load
    from gramlet.runtime.studies.reports import run

    return "run.html", run.contents(load(folder))
