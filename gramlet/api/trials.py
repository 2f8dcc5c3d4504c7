"""The single runs of an experiment: finding their inputs, and starting or resuming them."""

import json
import threading
from collections import defaultdict
from collections.abc import Callable
from concurrent.futures import Executor
from functools import cache, partial
from pathlib import Path
from typing import Any, NamedTuple

from gramlet.api.grammars import compiled, params_of
from gramlet.api.learning import fit, resume
from gramlet.runtime.files import results
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.registry import learner_for, learner_named, learner_without_grammar
from gramlet.runtime.runs.archives import blaming
from gramlet.runtime.runs.options import Options
from gramlet.runtime.schema import options_of
from gramlet.runtime.studies import identity
from gramlet.runtime.studies.plan import PARAM, Setting
from gramlet.runtime.studies.record import RUNS, Record, Trial, scores_of
from gramlet.runtime.studies.scheduling import Work

_TEXTS = ("corpus", *(name for name, option in options_of(Options).items() if option.file))


class _Compiled(NamedTuple):
    grammar: Any  # None if the learner needs none
    digest: str
    params: dict[str, Any]  # those of the plan that the grammar has


class Trials:
    """Files are looked for beside the plan, in `folder`, unless the caller `changed` the option.

    An option or a param applies to the runs that have it, and must apply to some.
    """

    def __init__(self, record: Record, folder: Path, changed: set[str]) -> None:
        self.record, self.stop = record, threading.Event()
        self.executor: Executor | None = None
        self._folder, self._changed = folder, changed
        self._compiled, self._corpus_digest = cache(_compiled), cache(identity.corpus_digest)

    def prepare(self) -> None:
        """Read every run's inputs, so that a fault in the last run shows at once."""
        failures, used = [], set()
        for trial in self.record.runs:
            try:
                trial.folder = self._name(trial, self._compiled, self._corpus_digest)
                options = self._applied(trial)
                used |= {*options, *(PARAM + name for name in options["set"])}
            except (GramletError, OSError) as failure:
                failures.append(failure)
                used |= trial.options.keys()
                self.conclude(trial, failure)
        if len(failures) == len(self.record.runs):
            raise failures[0]
        names = self.record.option_names()
        if "grammar" in self._changed:  # the plan's options may be for the grammars that went
            names = [name for name in names if name in self._changed]
        for name in names:
            if name not in (*used, "name", "prefix"):
                raise GramletError(f"`{name}` does not apply to any run of the plan")

    def pending(self) -> list[list[Trial]]:
        """The runs that are still to be made. Those that share a folder are made once."""
        twins = defaultdict(list)
        for trial in self.record.runs:
            if trial.folder:
                self.conclude(trial, None)
            if trial.status in ("waiting", "interrupted"):
                twins[trial.folder].append(trial)
        return list(twins.values())

    def work(self, trial: Trial) -> Work:
        options = self._applied(trial)
        usual = self._method(options).defaults.get("chains", 1)
        return Work(max(options.get("chains", usual), 1), partial(self._perform, trial))

    def conclude(self, trial: Trial, failure: BaseException | None) -> None:
        """Bring `trial` up to date with its folder."""
        if isinstance(failure, Exception):
            trial.status, trial.error = "failed", _described(failure)
        elif (manifest := self._path(trial) / results.MANIFEST).exists():
            try:
                with blaming(manifest):
                    contents = json.loads(manifest.read_bytes())
                    finished = contents["status"] == "finished"
                    trial.scores = scores_of(contents) if finished else {}
                trial.status = "finished" if finished else "interrupted"
            except GramletError as damage:
                self.conclude(trial, GramletError(f"{damage}; delete its folder to run it again"))

    def _perform(self, trial: Trial, jobs: int) -> None:
        if self._name(trial, _compiled, identity.corpus_digest) != trial.folder:
            raise GramletError("its files changed while the experiment ran; run it again")
        running: dict[str, Any] = {"jobs": jobs, "executor": self.executor, "callback": self._watch}
        if results.format_of(path := self._path(trial)):
            resume(path, **running)
        else:
            fit(output=path, **self._applied(trial), **running)

    def _watch(self, _: object) -> None:
        if self.stop.is_set():
            raise StopIteration

    def _path(self, trial: Trial) -> Path:
        return self.record.path / RUNS / trial.folder

    def _name(
        self,
        trial: Trial,
        compile: Callable[[str, str], _Compiled],
        digest_of: Callable[[str], str],
    ) -> str:
        """An option that a run lacks is no part of its name, so no run is made again for it."""
        located, applied = self._located(trial), self._applied(trial)
        digests = {name: digest_of(applied[name]) for name in _TEXTS if name in applied}
        digests["grammar"] = compile(located["grammar"], json.dumps(located["set"])).digest
        stored = identity.folder_name(trial.options, digests)  # as Gramlet 0.1.0 named it
        if (self.record.path / RUNS / stored).is_dir():
            return stored
        names = {*applied, *(PARAM + name for name in applied["set"])}
        return identity.folder_name(
            {x: trial.options[x] for x in names & {*trial.options}}, digests
        )

    def _applied(self, trial: Trial) -> Setting:
        """What `fit` gets: the options and params that this run has."""
        options = self._located(trial)
        taken = {"grammar", "corpus", *self._method(options).option_names()}
        params = self._compiled(options["grammar"], json.dumps(options["set"])).params
        if options.get("prefix") == "all":
            del options["prefix"]
        return {name: value for name, value in options.items() if name in taken} | {"set": params}

    def _method(self, options: Setting) -> Any:
        grammar = self._compiled(options["grammar"], json.dumps(options["set"])).grammar
        if grammar is None:
            return learner_named(options["grammar"])
        return learner_for(grammar, Options(learner=options.get("learner")))

    def _located(self, trial: Trial) -> Setting:
        options: Setting = {"set": {}}
        for name, value in trial.options.items():
            if name.startswith(PARAM):
                listed = isinstance(value, str) and value.startswith("@")
                options["set"][name.removeprefix(PARAM)] = (
                    f"@{self._beside_plan(name, value[1:])}" if listed else value
                )
            else:
                is_file = name in ("grammar", *_TEXTS)
                options[name] = self._beside_plan(name, value) if is_file else value
        return options

    def _beside_plan(self, option: str, name: str) -> str:
        path = self._folder / name
        try:
            found = path.is_file() or (option == "corpus" and any(path.rglob("*.cha")))
        except OSError:  # a grammar's text may be too long for a file's name
            return name
        return str(path) if found and option not in self._changed else name


def _compiled(source: str, params: str) -> _Compiled:
    if method := learner_without_grammar(source):
        return _Compiled(None, method.name, {})
    given = json.loads(params)
    own = {name: given[name] for name in given if name in params_of(source)}
    grammar = compiled(source, own)
    return _Compiled(grammar, identity.grammar_digest(grammar), own)


def _described(failure: Exception) -> str:
    if isinstance(failure, GramletError):
        return failure.report().removeprefix("error: ")
    return f"{type(failure).__name__}: {failure}"
