"""Learning with any grammar: `fit` begins a run, `resume` goes on with one, and `load` opens it."""

import os
import warnings
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gramlet.runtime.files import results
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.learners.registry import learner_for, learner_without_grammar, open_run
from gramlet.runtime.runs import inputs, pipeline
from gramlet.runtime.runs.correcting import corrected, read_known
from gramlet.runtime.runs.folder import Manifest
from gramlet.runtime.runs.learner import Learner
from gramlet.runtime.runs.model import Model
from gramlet.runtime.runs.options import Options, Running
from gramlet.runtime.schema import options_of

if TYPE_CHECKING:  # only a grammar needs the compiler, which is slow to import
    from gramlet.api.grammars import Compilable


def fit(
    grammar: "Compilable", corpus: Any, output: Location | None = None, **options: Any
) -> Model:
    """Learn from `corpus`: a path, the name of a corpus, a data frame, or its lines or rows.

    `grammar` may also name a baseline: "tp", "dibs", "puddle" or "random".

    The options are those of `gramlet run`. Without `output` the model lasts until it is dropped
    or saved. `callback` gets a `Sweep` after every sweep, and may raise StopIteration to stop.
    After that or Ctrl-C, the model holds what was learned so far and is not `finished`.
    """
    running = Running.among(options)
    chosen = Options.of(
        {name: options[name] for name in options if name not in options_of(Running)}
    )
    path = None if output is None else Path(output)
    if path:
        results.check_vacant(path, overwrite=running.overwrite)
    rules, method = _grammar_and_learner(grammar, chosen)
    chosen.allow_only(method.option_names(), method.title)
    files = inputs.files_of(chosen, corpus) | _grammar_file(grammar)
    inputs.check_outputs(path, running, files.values())
    text, reading = method.read(rules, corpus, chosen)
    name = str(grammar) if "grammar" in files or rules is None else None
    manifest = Manifest(
        learner=method.name,
        inputs=inputs.described(files, text, name),
        keep_samples=running.samples is not None,
    )
    params = {name: str(value) for name, value in (chosen.set or {}).items()}
    chosen = replace(chosen, **vars(reading), set=params)
    return pipeline.begin(pipeline.new_run(method, rules, text, chosen, manifest, path), running)


def resume(
    folder: Location, sweeps: int | None = None, *, known: Any = None, **options: Any
) -> Model:
    """Finish the run in `folder` as if it had never stopped, or take it on to `sweeps` in all.

    `known` adds right analyses to any that the run has, and a finished run then makes a few more
    sweeps. `samples` needs a run that was begun with it; `overwrite` lets it
    replace a file.
    """
    running, path = Running.of(options), Path(folder)
    with results.locked_if_result(path):
        run = open_run(path)
        files = inputs.files_of(Options(known=known), None)
        inputs.check_correction(path, files.get("known"))
        inputs.check_outputs(path, running, files.values(), run.manifest.inputs.values())
        pipeline.check_samples(run, running)
        if known is not None:
            Options(known=known).allow_only(run.method.option_names(), run.method.title)
            given = read_known(run.method, run.grammar, known, run.options, run.corpus)
            run = corrected(run, given, inputs.description(files.get("known")), sweeps)
        return pipeline.go_on(run, sweeps, running)


def load(folder: Location, *, chains: int | None = None) -> Model:
    """The model that a run left in `folder`. New text is put to its `chains` best chains."""
    run = open_run(Path(folder))
    model = run.method.finish(run)
    model.check()
    model.consult(Options(chains=chains).chains)
    if not model.finished:
        message = (
            f"the run in {run.path} is not finished; `gramlet resume {run.path}` goes on with it"
        )
        warnings.warn(message, stacklevel=2)
    return model


def _grammar_and_learner(grammar: "Compilable", options: Options) -> tuple[Any, type[Learner]]:
    if not (method := learner_without_grammar(grammar)):
        from gramlet.api.grammars import compiled

        rules = compiled(grammar, options.set)
        return rules, learner_for(rules, options)
    if options.set:
        raise GramletError(f"--set does not apply to {method.title}, which has no grammar")
    return None, method


def _grammar_file(grammar: "Compilable") -> dict[str, Path]:
    if isinstance(grammar, str | os.PathLike) and not learner_without_grammar(grammar):
        from gramlet.api.grammars import locate

        with suppress(GramletError, OSError, ValueError):  # it was the grammar's text
            return {"grammar": locate(grammar)}
    return {}
