"""The single runs of an experiment: finding their inputs, and starting or resuming them."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cache, partial
from pathlib import Path

from gramlet.api.grammars import compile
from gramlet.api.trial_learners import check_options, make_run
from gramlet.runtime.files import results
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.inventory import Inventory
from gramlet.runtime.runs import stored
from gramlet.runtime.runs.settings import Settings
from gramlet.runtime.studies import identity
from gramlet.runtime.studies.plan import PARAM, Options
from gramlet.runtime.studies.record import RUNS, Record, Run, scores_of
from gramlet.runtime.studies.scheduling import Work

Compiled = tuple[Grammar | Inventory, str]  # with its digest

_FILES = ("grammar", "corpus", "gold")


class Trials:
    """Files are looked for beside the plan, in `folder`, unless the caller `changed` the option."""

    def __init__(
        self,
        record: Record,
        folder: Path,
        changed: set[str],
    ) -> None:
        self.record, self.stop = record, threading.Event()
        self.executor: Executor | None = None
        self._folder, self._changed = folder, changed
        self._compiled, self._corpus_digest = cache(_compiled), cache(identity.corpus_digest)

    def prepare(self) -> None:
        """Read every run's inputs, so that a fault in the last run shows at once."""
        failures = []
        for run in self.record.runs:
            try:
                run.folder = self._name(run, self._compiled, self._corpus_digest)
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
        samples = run.options.get("learner", "sampler") == "sampler"
        chains = run.options.get("chains", Settings.of().chains) if samples else 1
        return Work(max(chains, 1), partial(self._perform, run))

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
        options = self._located(run)
        if self._name(run, _compiled, identity.corpus_digest) != run.folder:
            raise GramletError("its files changed while the experiment ran; run it again")
        running = {"jobs": jobs, "executor": self.executor, "callback": self._watch}
        grammar, _ = self._compiled(options["grammar"], json.dumps(options["set"]))
        make_run(grammar, options, self._path(run), **running)

    def _watch(self, _: object) -> None:
        if self.stop.is_set():
            raise StopIteration

    def _path(self, run: Run) -> Path:
        return self.record.path / RUNS / run.folder

    def _name(
        self, run: Run, compiled: Callable[[str, str], Compiled], digest_of: Callable[[str], str]
    ) -> str:
        options = self._located(run)
        grammar, digest = compiled(options["grammar"], json.dumps(options["set"]))
        check_options(grammar, options)
        digests = {name: digest_of(options[name]) for name in _FILES[1:] if name in options}
        return identity.folder_name(run.options, digests | {"grammar": digest})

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


def _compiled(source: str, params: str) -> Compiled:
    grammar = compile(source, set=json.loads(params))
    return grammar, identity.grammar_digest(grammar)


def _described(failure: Exception) -> str:
    if isinstance(failure, GramletError):
        return failure.report().removeprefix("error: ")
    return f"{type(failure).__name__}: {failure}"
