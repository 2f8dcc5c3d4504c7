"""The course of every run: settle the options, drive the chains, score, and write the results."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from itertools import pairwise
from pathlib import Path
from typing import Any
from warnings import catch_warnings, warn

import msgspec
import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.data.scores import Score
from gramlet.runtime.data.segmentation import Segmentation
from gramlet.runtime.data.sources import batched
from gramlet.runtime.files import results
from gramlet.runtime.files.atomic import replacing
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import OUT_OF_MEMORY, say
from gramlet.runtime.runs import held_out
from gramlet.runtime.runs.cluster import connected
from gramlet.runtime.runs.correcting import read_known
from gramlet.runtime.runs.driver import Driver
from gramlet.runtime.runs.folder import Manifest, Run
from gramlet.runtime.runs.known import Known
from gramlet.runtime.runs.learner import Learner
from gramlet.runtime.runs.model import TEST, Model
from gramlet.runtime.runs.options import Options, Running
from gramlet.runtime.runs.progress import showing_progress
from gramlet.runtime.runs.schedule import Schedule
from gramlet.runtime.runs.step import Job
from gramlet.runtime.runs.temporary import TemporaryFolder


def new_run(
    method: type[Learner],
    grammar: Any,
    corpus: Corpus,
    options: Options,
    manifest: Manifest | None = None,
    path: Path | None = None,
    known: Known | None = None,
) -> Run:
    """A run that has been found sound. Without a path, it gets a temporary folder."""
    if options.known is not None:
        known = read_known(method, grammar, options.known, options, corpus)
    corpus, test = held_out.set_apart(method, grammar, corpus, options)
    corpus = _prefix_of(corpus, options.prefix)
    if options.folds:
        _check_folds(corpus, options.folds)
    is_open = known and options.threshold is None  # the known lines will choose one
    options = replace(method.settle(grammar, corpus, options), gold=None, test=None, known=None)
    options = replace(options, threshold=None) if is_open else options
    schedule = Schedule.of(options)
    options = schedule.written_into(options)
    manifest = manifest or Manifest(learner=method.name, inputs={"corpus": {"name": corpus.name}})
    temporary = TemporaryFolder() if path is None else None
    path = temporary.path if temporary else Path(path or ".")
    run = Run(path, method, grammar, corpus, options, schedule, corpus.filled(), {}, manifest)
    run.known, run.test, run.temporary = known, test, temporary
    run.prepare()
    return run


def begin(run: Run, running: Running) -> Model:
    with _connected(running) as running:
        results.check_vacant(run.path, overwrite=running.overwrite)
        if not run.path.exists():
            run.create()
        with results.locked(run.path):
            if not run.is_stored:
                results.check_vacant(run.path, overwrite=running.overwrite)
                if not results.format_of(run.path):
                    run.create()
            return _carry_out(run, running)


def check_samples(run: Run, running: Running) -> None:
    """Before a stored run goes on."""
    if running.samples and not run.manifest.keep_samples:
        raise GramletError(f"{run.path} has no samples: the run was begun without --samples")
    if run.manifest.keep_samples and not running.samples:
        warn("this run keeps its samples; --samples FILE writes them", stacklevel=2)


def go_on(run: Run, sweeps: int | None, running: Running) -> Model:
    """Finish a stored run, or take it on to `sweeps`. The caller holds its folder's lock."""
    if run.checkpoints and run.learner.fingerprint == run.manifest.fingerprint:
        run.check_states()
    run.chains.check_logs()
    schedule, afresh = _extension(run, sweeps)
    written = all((run.path / name).exists() for name in run.manifest.results or results.RESULTS)
    if run.finished and schedule == run.schedule and written:
        return _with_samples(run.method.finish(run), running)
    run = run.reopened(options=schedule.written_into(run.options), schedule=schedule)
    manifest = run.manifest
    results.remove_leftovers(run.path)
    results.remove_leftovers(run.path / "model")
    with _connected(running) as running:
        if afresh or not run.is_stored or run.learner.fingerprint != manifest.fingerprint:
            run.manifest = msgspec.structs.replace(manifest, identity="")
        else:
            run.write_manifest(run.path)
        return _carry_out(run, running)


def learn_apart(
    method: type[Learner],
    grammar: Any,
    corpus: Corpus,
    options: Options,
    running: Running,
    known: Known | None = None,
) -> Model:
    """A whole run in a temporary folder, as a part of some larger job."""
    quiet = Running(jobs=running.jobs, executor=running.executor)
    with catch_warnings(action="ignore", category=UserWarning):
        model = begin(new_run(method, grammar, corpus, options, known=known), quiet)
    if not model.finished:
        raise KeyboardInterrupt  # half a run must not be scored as a whole one
    return model


def _extension(run: Run, sweeps: int | None) -> tuple[Schedule, bool]:
    """The new schedule, and whether the chains must start again."""
    if sweeps is None:
        return run.schedule, False
    Options(sweeps=sweeps).allow_only(run.method.defaults, run.method.title)
    done = max((checkpoint.sweeps for checkpoint in run.checkpoints.values()), default=0)
    if not run.method.extends_afresh:
        return run.schedule.extended(sweeps, done), False
    left_open: dict[str, Any] = dict.fromkeys(run.schedule.automatic)
    whole = Schedule.of(replace(run.options, sweeps=sweeps, **left_open))
    return whole, sweeps < done or whole != run.schedule.extended(sweeps, done)


@contextmanager
def _connected(running: Running) -> Iterator[Running]:
    with connected(running.scheduler, running.executor) as executor:
        yield replace(running, scheduler=None, executor=executor)


def _carry_out(run: Run, running: Running) -> Model:
    try:
        _drive(run, running)
        if not run.checkpoints:
            raise KeyboardInterrupt  # it came before any sweep, so there is nothing to show
        return _with_samples(_conclude(run, running), running)
    except MemoryError:
        raise GramletError(OUT_OF_MEMORY) from None
    except OSError as error:
        if error.filename is None:
            raise
        raise GramletError(
            f"{error.filename}: {error.strerror}. The last checkpoint is safe: "
            f"once that is mended, go on with `gramlet resume {run.path}`"
        ) from None


def _drive(run: Run, running: Running) -> None:
    learner = run.learner
    learner.warm_up()
    for remark in learner.remarks() if running.progress else ():
        say(remark)
    done = {chain: checkpoint.sweeps for chain, checkpoint in run.checkpoints.items()}
    del run.checkpoints  # they would soon be stale, and they are large
    shown = running.progress and run.options.sweeps is not None
    with showing_progress(run.schedule, done, running.callback, shown) as observe:
        Driver(
            Job(learner, run.gold, run.manifest.keep_samples),
            run,
            jobs=running.jobs,
            executor=running.executor,
            observe=observe,
            seconds=running.checkpoint_every,
        ).run()


def _conclude(run: Run, running: Running) -> Model:
    model = run.method.finish(run)
    facts, finished = model.facts(), min(model.sweeps) >= run.schedule.sweeps
    try:
        if finished and run.test:
            facts["scores"] = facts.get("scores", {}) | {TEST: held_out.scores_of(model, run.test)}
        if finished and run.options.folds:
            facts["folds"] = _cross_validated(run, running)
    except KeyboardInterrupt:  # what was learned from the whole corpus is worth keeping
        finished = False
    status = "finished" if finished else "interrupted"
    with run.concluding(status, model.cut_text.starts, model.conclusions(), facts) as staging:
        model.write_results(staging)
    return model


def _prefix_of(corpus: Corpus, count: int | None) -> Corpus:
    filled = corpus.filled()
    if count is None or count == len(filled):
        return corpus
    if count > len(filled):
        raise GramletError(
            f"{corpus.name} has {len(filled):,} utterances, too few for prefix = {count}"
        )
    return corpus.take(np.arange(filled[count - 1] + 1))


def _check_folds(corpus: Corpus, folds: int) -> None:
    if folds > (size := len(corpus.filled())):
        raise GramletError(f"{corpus.name} has {size} utterances: too few for {folds} folds")
    if not (corpus.gold or corpus.meanings):
        raise GramletError(f"--folds needs gold, and {corpus.name} has none")


def _cross_validated(run: Run, running: Running) -> dict[str, Any]:
    """Hold out each contiguous part in turn. Per score: its mean, its deviation and each part's."""
    lines, folds = run.corpus.filled(), run.options.folds or 1
    options = replace(run.options, folds=None, prefix=None, hold_out=None)
    found: dict[str, list[Score]] = {}
    for start, end in pairwise(len(lines) * fold // folds for fold in range(folds + 1)):
        rest = run.corpus.take(np.delete(lines, slice(start, end)))
        model = learn_apart(run.method, run.grammar, rest, options, running, run.known)
        for name, score in model.held_out_scores(run.corpus.take(lines[start:end])).items():
            found.setdefault(name, []).append(score)
    return {name: _spread(scores) for name, scores in found.items()}


def _spread(scores: list[Score]) -> dict[str, Any]:
    parts = ("precision", "recall", "f")
    values = np.array([[getattr(score, part) for part in parts] for score in scores])
    deviation = values.std(axis=0, ddof=1) if len(values) > 1 else np.full(len(parts), np.nan)
    return {
        "mean": dict(zip(parts, values.mean(axis=0).tolist(), strict=True)),
        "deviation": dict(zip(parts, deviation.tolist(), strict=True)),
        "folds": scores,
    }


def _with_samples(model: Model, running: Running) -> Model:
    """Write every kept segmentation, chain by chain, with a blank line after each."""
    if running.samples is None:
        return model
    run, text = model.run, model.run.corpus.text
    size, samples = len(text.codes), run.chains.samples(run.schedule.burn_in)
    with replacing(Path(running.samples)) as stream:
        for batch in batched(samples, max(100_000 // (size + len(text)), 1)):
            # Each copy ends with its last offset twice, which makes the blank line.
            offsets = np.add.outer(np.arange(len(batch)) * size, [*text.offsets[1:], size])
            copies = np.tile(text.codes, len(batch)), np.append(0, offsets)
            starts = np.concatenate([sample[:size] for sample in batch])
            stream.writelines(Segmentation(*copies, starts).blocks())
    return model
