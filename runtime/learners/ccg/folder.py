"""The output folder of a CCG run, which is all that is needed to use its lexicon or run it again.

run.json  lexicon.tsv  segmentation.txt  trace.tsv  model/inventory.npz  model/examples.tsv
"""

from pathlib import Path
from typing import Any

from gramlet.runtime.data.examples import COLUMNS, Examples
from gramlet.runtime.data.sheets import read_sheet
from gramlet.runtime.files import results
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.files.tsv import read_table, write_table
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.ir.storage import load_grammar, save_grammar
from gramlet.runtime.learners.ccg.kinds import FORMAT
from gramlet.runtime.learners.ccg.lexicons.lexicon import Lexicon
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.run import Run, Training

VERSION = 1

_INVENTORY, _EXAMPLES = Path("model/inventory.npz"), Path("model/examples.tsv")
_MANIFEST_OWN = ("format", "format_version", "versions")


def write_run(run: Run, folder: Path, *, overwrite: bool = False) -> None:
    examples, trace = run.training.examples, run.training.trace
    columns = list(dict.fromkeys(["chain", "sweep", *(name for row in trace for name in row)]))
    with results.new_result(folder, overwrite=overwrite) as staging:
        (staging / "model").mkdir()
        with replacing(staging / _INVENTORY, binary=True) as stream:
            save_grammar(run.inventory, stream)
        rows = (
            (*cells, line) for cells, line in zip(examples.cells(), examples.lines, strict=True)
        )
        write_table(staging / _EXAMPLES, (*COLUMNS, "line"), rows)
        run.lexicon.write(staging / "lexicon.tsv")
        with replacing(staging / "segmentation.txt") as stream:
            stream.writelines(f"{' '.join(morphs)}\n" for morphs in run.training.segmentation)
        write_table(
            staging / "trace.tsv", columns, ([row.get(c, "") for c in columns] for row in trace)
        )
        record = {name: value for name, value in run.record.items() if name not in _MANIFEST_OWN}
        results.write_manifest(staging, FORMAT, VERSION, record)


def read_model(folder: Path) -> tuple[Inventory, Lexicon, dict[str, Any]]:
    """The inventory, the lexicon as `lexicon.tsv` has it now, and the record."""
    record = results.read_manifest(folder, FORMAT, VERSION)
    try:
        Options(**record["settings"])
        if record["status"] not in ("finished", "interrupted"):
            raise ValueError("unknown status")
    except (GramletError, KeyError, TypeError, ValueError) as error:
        raise GramletError(f"{folder / results.MANIFEST} is damaged: {error}") from None
    inventory = load_grammar(folder / _INVENTORY)
    if not isinstance(inventory, Inventory):
        raise GramletError(f"{folder / _INVENTORY} is no CCG inventory")
    return inventory, Lexicon.read(folder / "lexicon.tsv"), record


def read_training(folder: Path) -> Training:
    path = folder / _EXAMPLES
    try:
        rows = [(int(cells[0]), cells[1:]) for _, cells in read_sheet(path, ("line", *COLUMNS))]
        trace = [
            {name: float(cell) for name, cell in row.items() if cell}
            for row in read_table(folder / "trace.tsv")
        ]
    except ValueError as error:
        raise GramletError(f"{folder} is damaged: {error}") from None
    segmentation = [line.split() for line in read_lines(folder / "segmentation.txt")]
    return Training(Examples.of(rows, str(path)), segmentation, trace)
