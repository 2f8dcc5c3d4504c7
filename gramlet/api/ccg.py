"""CCG word grammars from Python. `gramlet.ccg` exports these names."""

import hashlib
import os
import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import Executor
from contextlib import nullcontext
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from gramlet.api.grammars import compile
from gramlet.api.progress import showing_progress
from gramlet.dsl.syntax.nodes import collector_paused
from gramlet.runtime.data.catalogue import locate
from gramlet.runtime.data.examples import COLUMNS, Examples
from gramlet.runtime.files import results
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.learners.ccg import comparison, folder
from gramlet.runtime.learners.ccg.kinds import is_lexicon
from gramlet.runtime.learners.ccg.learning import lexicon_of
from gramlet.runtime.learners.ccg.lexicons.grammar import WordGrammar
from gramlet.runtime.learners.ccg.lexicons.lexicon import Item, Lexicon
from gramlet.runtime.learners.ccg.model import Model
from gramlet.runtime.learners.ccg.options import Options
from gramlet.runtime.learners.ccg.run import run_learner
from gramlet.runtime.learners.ccg.signs.graph import SignGraph
from gramlet.runtime.learners.ccg.task import KNOWN, Task
from gramlet.runtime.learners.ccg.units import allowed_cuts
from gramlet.runtime.runs.cluster import connected
from gramlet.runtime.runs.driver import Observer, checked_jobs
from gramlet.runtime.studies import paper

Table = Location | Examples | Iterable[Sequence[str] | Mapping[str, str]]


@dataclass(frozen=True)
class _Running:
    """The options that have no effect on the result."""

    jobs: int | None
    executor: Executor | None
    scheduler: str | None
    callback: Observer | None
    progress: bool

    def learn(self, inventory: Inventory, examples: Examples, options: Options) -> Model:
        with connected(self.scheduler, self.executor) as executor:
            if executor:
                run = executor.submit(run_learner, inventory, examples, options, None, 1).result()
            else:
                shown = self.progress and options.learner == "sampler"
                with showing_progress(options.schedule(), {}, self.callback, shown) as observe:
                    run = run_learner(inventory, examples, options, observe, self.jobs)
        return Model(inventory, run.lexicon, run.record, lambda: run.training)


def fit(
    grammar: Inventory | Location,
    examples: Table,
    output: Location | None = None,
    *,
    set: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    callback: Observer | None = None,
    progress: bool = False,
    **options: Any,
) -> Model:
    """Learn a lexicon from a table's file or name, or from rows of word, lf and perhaps morphemes.

    `options` are the fields of `Options`, such as learner="belief" and units="syllables".
    `callback` gets a `Sweep` after each of the sampler's, and may raise StopIteration to stop.
    An `executor`, or a Dask `scheduler`, gets the whole run as one task, with no callback.
    """
    chosen = Options(**options)
    if idle := chosen.idle():
        names = ", ".join(f"--{name.replace('_', '-')}" for name in idle)
        warnings.warn(f"--learner {chosen.learner} takes no notice of {names}", stacklevel=2)
    if output is not None:
        results.check_vacant(Path(output), overwrite=overwrite)
    running = _Running(checked_jobs(jobs), executor, scheduler, callback, progress)
    # Looking for cycles among all the signs took two fifths of the time. Folds do leave some.
    with nullcontext() if chosen.folds else collector_paused():
        inventory, table = inventory_of(grammar, set), examples_of(examples, encoding)
        model = running.learn(inventory, table, chosen)
        model.record["inputs"] = _inputs(grammar, inventory, table)
        if output is not None:
            model.save(output, overwrite=overwrite)
    return model


def load(path: Location) -> Model:
    """The model that a run left in a folder."""
    path = Path(path)
    return Model(*folder.read_model(path), lambda: folder.read_training(path), path)


def resume(
    path: Location,
    sweeps: int | None = None,
    *,
    jobs: int | None = None,
    executor: Executor | None = None,
    scheduler: str | None = None,
    callback: Observer | None = None,
    progress: bool = False,
) -> Model:
    """Finish the run in a folder, or extend it to `sweeps`. CCG runs are short and keep no chains,
    so it is made again from the stored examples; the folder changes only once that is done."""
    old = load(path)
    options = old.options if sweeps is None else replace(old.options, sweeps=sweeps)
    if "sweeps" in options.idle():
        raise GramletError(f"--sweeps is for the sampler; {path} is by --learner {options.learner}")
    if old.finished and options == old.options:
        return old
    running = _Running(checked_jobs(jobs), executor, scheduler, callback, progress)
    model = running.learn(old.inventory, old.training.examples, options)
    if not model.finished:
        raise KeyboardInterrupt
    model.record["inputs"] = old.record.get("inputs")
    model.save(path, overwrite=True)
    return model


def known(grammar: Inventory | Location, *, set: Mapping[str, Any] | None = None) -> WordGrammar:
    """The entries of an inventory, to parse and generate with before any learning."""
    inventory = inventory_of(grammar, set)
    items = (Item(entry.form, *map(str, entry.sign)) for entry in inventory.entries)
    return WordGrammar(Lexicon(dict.fromkeys(items, KNOWN)), inventory.start)


def derives(grammar: Inventory | Location, word: str, lf: str | None = None) -> bool:
    """Whether the types and entries can give `word` this meaning; without one, the entries any."""
    if lf is None:
        return known(grammar).count_readings(word) > 0
    examples = examples_of([(word, lf)])
    task = Task(
        SignGraph(inventory_of(grammar)), examples, allowed_cuts(examples, "characters", None)
    )
    return bool(task.weigher(unseen=1.0).totals()[0])


def compare(
    predicted: WordGrammar | Lexicon | Location,
    gold: WordGrammar | Lexicon | Location,
    *,
    encoding: str | None = None,
) -> comparison.Comparison:
    """Each is a lexicon, a model, or the path of either. `gold` may also be a table of examples
    with morphemes, which is read by the model's inventory or else by word-grammar."""
    if isinstance(predicted, str | os.PathLike) and os.path.isdir(predicted):
        predicted = load(predicted)
    if (
        isinstance(gold, str | os.PathLike)
        and not os.path.isdir(gold)
        and not is_lexicon(gold, encoding)
    ):
        inventory = (
            predicted.inventory if isinstance(predicted, Model) else inventory_of("word-grammar")
        )
        gold = lexicon_of(SignGraph(inventory), examples_of(gold, encoding), Options("gold"))
    return comparison.compare(_lexicon(predicted, encoding), _lexicon(gold, encoding))


def paper_tables(
    grammar: Inventory | Location,
    examples: Table,
    *,
    folds: int = 10,
    seed: int = 0,
    sampler: bool = True,
    set: Mapping[str, Any] | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
) -> list[paper.Table]:
    """The equivalents of Tables 1 to 4 of Çöltekin and Bozşahin, for examples with morphemes."""
    Options(folds=folds, seed=seed)
    graph, table = SignGraph(inventory_of(grammar, set)), examples_of(examples, encoding)
    return paper.paper_tables(graph, table, folds, seed, sampler, checked_jobs(jobs))


def inventory_of(grammar: Inventory | Location, set: Mapping[str, Any] | None = None) -> Inventory:
    compiled = compile(grammar, set=set) if isinstance(grammar, str | os.PathLike) else grammar
    if not isinstance(compiled, Inventory):
        raise GramletError(
            "this is an adaptor grammar; a CCG inventory, such as word-grammar, is needed"
        )
    return compiled


def examples_of(table: Table, encoding: str | None = None) -> Examples:
    if isinstance(table, Examples):
        return table
    if isinstance(table, str | os.PathLike):
        return Examples.read(table if table == "-" else locate(table), encoding)
    rows: Any = table.to_dict("records") if hasattr(table, "to_dict") else table  # a data frame
    return Examples.of(((n, _cells(n, row)) for n, row in enumerate(rows, 1)), "examples")


def _cells(number: int, row: Any) -> list[str]:
    cells = [row.get(column) for column in COLUMNS] if isinstance(row, Mapping) else row
    if isinstance(cells, str) or len(cells) not in (2, 3):
        raise GramletError(f"examples:{number}: a row is a word, its lf and perhaps its morphemes")
    return [cell if isinstance(cell, str) else "" for cell in cells]


def _inputs(
    grammar: Inventory | Location, inventory: Inventory, examples: Examples
) -> dict[str, Any]:
    """The hashes are of what was read, so a table saved another way has the same one."""
    name = (
        os.fspath(grammar)
        if isinstance(grammar, str | os.PathLike) and "\n" not in str(grammar)
        else None
    )
    texts = {
        "grammar": (name, inventory.rules_text() + repr(inventory.spelling.rules)),
        "corpus": (examples.name, "\n".join(map("\t".join, examples.cells()))),
    }
    return {
        kind: {"name": name, "sha256": hashlib.sha256(text.encode()).hexdigest()}
        for kind, (name, text) in texts.items()
    }


def _lexicon(source: WordGrammar | Lexicon | Location, encoding: str | None) -> Lexicon:
    if isinstance(source, str | os.PathLike):
        return load(source).lexicon if os.path.isdir(source) else Lexicon.read(source, encoding)
    return source.lexicon if isinstance(source, WordGrammar) else source
