"""The single runs of an experiment: finding their inputs, and starting or resuming them."""

import json
import threading
from collections import defaultdict
from collections.abc import Sequence
from concurrent.futures import Executor
from functools import cache, partial
from inspect import signature
from pathlib import Path
from typing import Any, get_args, get_origin

from gramlet.api.grammars import compile
from gramlet.api.learning import fit, resume
from gramlet.runtime.experiments import identity
from gramlet.runtime.experiments.plan import PARAM, Kinds, Options
from gramlet.runtime.experiments.prefixes import shortened
from gramlet.runtime.experiments.record import RUNS, Record, Run, scores_of
from gramlet.runtime.experiments.scheduling import Work
from gramlet.runtime.files import results
from gramlet.runtime.models import stored
from gramlet.runtime.tables.errors import GramletError
from gramlet.runtime.tables.grammar import Grammar
from gramlet.runtime.tables.inventory import Inventory

_FILES = ("grammar", "corpus", "gold")
_NOT_IN_PLANS = {"output", "set", "samples", "overwrite", "jobs", "executor", "callback"}
_NOT_IN_PLANS |= {"progress", "checkpoint_every", "scheduler"}


def option_kinds() -> Kinds:
    """What a plan may hold follows from what `fit` takes."""
    parameters = signature(fit).parameters.values()
    return {
        each.name: _kind(each.annotation) for each in parameters if each.name not in _NOT_IN_PLANS
    }


def _kind(annotation: Any) -> type:
    if get_origin(annotation) is Sequence:
        return list
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in (bool, float, int) if kind in kinds), str)


class Trials:
    """Files are looked for beside the plan, in `folder`, unless the caller `changed` the option."""

    def __init__(
        self,
        record: Record,
        folder: Path,
        changed: set[str],
        executor: Executor | None,
        stop: threading.Event,
    ) -> None:
        self.record, self.stop = record, stop
        self._folder, self._changed, self._executor = folder, changed, executor
        self._compiled, self._corpus_digest = cache(_compiled), cache(identity.corpus_digest)

    def prepare(self) -> None:
        """Read every run's inputs, so that a fault in the last run shows at once."""
        failures = []
        for run in self.record.runs:
            try:
                run.folder = identity.folder_name(run.options, self._digests(run))
            except (GramletError, OSError) as failure:
                failures.append(failure)
                self.conclude(run, failure)
        if len(failures) == len(self.record.runs):
            raise failures[0]

    def pending(self) -> list[list[Run]]:
        """The runs that are still to be made. Those that share a folder are made once."""
        twins = defaultdict(list)
        for run in self.record.runs:
            if run.folder:
                self.conclude(run, None)
            if run.status in ("waiting", "interrupted"):
                twins[run.folder].append(run)
        return list(twins.values())

    def work(self, run: Run) -> Work:
        return Work(max(run.options.get("chains", 4), 1), partial(self._perform, run))

    def conclude(self, run: Run, failure: BaseException | None) -> None:
        """Bring `run` up to date with its folder."""
        if isinstance(failure, Exception):
            run.status, run.error = "failed", _described(failure)
        elif (manifest := self._path(run) / results.MANIFEST).exists():
            try:
                with stored.reading(manifest):
                    contents = json.loads(manifest.read_bytes())
                    finished = contents["status"] == "finished"
                    run.scores = scores_of(contents) if finished else {}
                run.status = "finished" if finished else "interrupted"
            except GramletError as damage:
                self.conclude(run, GramletError(f"{damage}; delete its folder to run it again"))

    def _perform(self, run: Run, jobs: int) -> None:
        path = self._path(run)
        running: dict[str, Any] = {
            "jobs": jobs,
            "executor": self._executor,
            "callback": self._watch,
        }
        if results.format_of(path):
            resume(path, **running)
            return
        options = self._located(run)
        grammar, _ = self._grammar(options)
        options.pop("name", None)
        if (count := options.pop("prefix", "all")) != "all":
            options = shortened(options, count, grammar.units)
        fit(output=path, **options, **running)

    def _watch(self, _: object) -> None:
        if self.stop.is_set():
            raise StopIteration

    def _path(self, run: Run) -> Path:
        return self.record.path / RUNS / run.folder

    def _digests(self, run: Run) -> dict[str, str]:
        options = self._located(run)
        read = {name: self._corpus_digest(options[name]) for name in _FILES[1:] if name in options}
        return read | {"grammar": self._grammar(options)[1]}

    def _grammar(self, options: Options) -> tuple[Grammar | Inventory, str]:
        return self._compiled(options["grammar"], json.dumps(options["set"]))

    def _located(self, run: Run) -> Options:
        """The options as `fit` takes them."""
        options: Options = {"set": {}}
        for name, value in run.options.items():
            if name.startswith(PARAM):
                listed = isinstance(value, str) and value.startswith("@")
                options["set"][name.removeprefix(PARAM)] = (
                    f"@{self._beside_plan(name, value[1:])}" if listed else value
                )
            else:
                options[name] = self._beside_plan(name, value) if name in _FILES else value
        return options

    def _beside_plan(self, option: str, name: str) -> str:
        path = self._folder / name
        try:
            found = path.is_file() or (option == "corpus" and any(path.rglob("*.cha")))
        except OSError:  # a grammar's text may be too long for a file's name
            return name
        return str(path) if found and option not in self._changed else name


def _compiled(source: str, params: str) -> tuple[Grammar | Inventory, str]:
    grammar = compile(source, set=json.loads(params))
    return grammar, identity.grammar_digest(grammar)


def _described(failure: Exception) -> str:
    if isinstance(failure, GramletError):
        return failure.report().removeprefix("error: ")
    return f"{type(failure).__name__}: {failure}"
