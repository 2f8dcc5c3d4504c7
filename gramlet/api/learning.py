"""Learning from a corpus: `fit` begins a run and `resume` goes on with one."""

import os
import warnings
from collections.abc import Mapping, Sequence
from concurrent.futures import Executor
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Literal

from gramlet.api import preparation
from gramlet.api.model import Model
from gramlet.api.progress import showing_progress
from gramlet.runtime.data.reader import corpus_of
from gramlet.runtime.data.reading import Format, Reading, Units
from gramlet.runtime.data.sources import Source, open_source
from gramlet.runtime.files import results
from gramlet.runtime.files.text import Location
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.ir.grammar import Grammar
from gramlet.runtime.ir.resolution import resolve
from gramlet.runtime.messages import file_exists
from gramlet.runtime.runs.cluster import connected
from gramlet.runtime.runs.driver import CHECKPOINT_SECONDS, Driver, Observer, checked_jobs
from gramlet.runtime.runs.folder import FORMAT, VERSION, ModelFolder
from gramlet.runtime.runs.outcome import Outcome
from gramlet.runtime.runs.scratch import Scratch
from gramlet.runtime.runs.settings import SWEEPS, Settings, default_sweeps


@dataclass(frozen=True)
class _Running:
    """The options that have no effect on the result."""

    jobs: int | None
    callback: Observer | None
    progress: bool
    checkpoint_every: float
    samples: Location | None

    def __post_init__(self) -> None:
        checked_jobs(self.jobs)
        if not self.checkpoint_every >= 0:
            raise GramletError("--checkpoint-every is a number of seconds, 0 or more")


def fit(
    grammar: Grammar | Location,
    corpus: Source,
    output: Location | None = None,
    *,
    sweeps: int | None = None,
    burn_in: int | None = None,
    thin: int | None = None,
    chains: int = 4,
    seed: int = 0,
    init: Literal["batch", "incremental"] = "batch",
    relabel: bool = True,
    anneal: float = 1.0,
    anneal_sweeps: int | None = None,
    threshold: float = 0.5,
    concentration: float | None = None,
    discount: float | None = None,
    set: Mapping[str, Any] | None = None,
    segment: Sequence[str] = (),
    format: Format | None = None,
    units: Units | None = None,
    encoding: str | None = None,
    boundary: str | None = None,
    ignore: Sequence[str] = (),
    speakers: Sequence[str] = (),
    gold: Source | None = None,
    skip_unparsable: bool = False,
    samples: Location | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    callback: Observer | None = None,
    progress: bool = False,
    checkpoint_every: float = CHECKPOINT_SECONDS,
) -> Model:
    """Learn from `corpus`: a path, the name of a corpus, or any iterable of utterances.

    The options are those of `gramlet run`. Without `output` the model lasts until it is dropped
    or saved. `callback` gets a `Sweep` after every sweep, and may raise StopIteration to stop.
    After that or Ctrl-C, the model holds what was learned so far and is not `finished`.
    """
    learner = preparation.adaptor_grammar(grammar, set)
    schedule = (burn_in, thin, chains, seed, init, relabel, anneal, anneal_sweeps, threshold)
    settings = Settings.of(SWEEPS if sweeps is None else sweeps, *schedule)
    running = _Running(jobs, callback, progress, checkpoint_every, samples)
    reading = Reading(format, units, encoding, boundary, ignore, speakers)  # type: ignore[arg-type]
    scratch = Scratch() if output is None else None
    path = scratch.path if scratch else Path(output or ".")
    results.check_vacant(path, overwrite=overwrite)
    _check_samples(samples, path, overwrite, corpus, gold)

    learner = preparation.with_parameters(learner, concentration, discount)
    learner = preparation.with_segments(learner, segment)
    opened = open_source(corpus, reading, units=learner.units)
    text = corpus_of(opened, learner, gold)
    learner = resolve(learner, text.alphabet, text.units, text.offsets)
    if sweeps is burn_in is thin is anneal_sweeps is None:
        settings = Settings.of(default_sweeps(len(text.units)), *schedule)
    tables, lines = preparation.bound(learner, text, skip=skip_unparsable)
    manifest = {
        "inputs": preparation.inputs(grammar, opened, text, gold),
        "settings": {
            "concentration": None if concentration is None else float(concentration),
            "discount": None if discount is None else float(discount),
            "set": {name: str(value) for name, value in (set or {}).items()},
            "segment": list(learner.segments),
            "keep_samples": samples is not None,
        },
    }
    folder = ModelFolder(path, learner, tables, text, lines, opened.reading, settings, manifest)
    with connected(scheduler, executor) as workers:
        folder.create(overwrite=overwrite)
        with results.locked(path):
            return Model(_learn(folder, running, workers, {}))


def resume(
    folder: Location,
    sweeps: int | None = None,
    *,
    samples: Location | None = None,
    overwrite: bool = False,
    jobs: int | None = None,
    scheduler: str | None = None,
    executor: Executor | None = None,
    callback: Observer | None = None,
    progress: bool = False,
    checkpoint_every: float = CHECKPOINT_SECONDS,
) -> Model:
    """Finish the run in `folder` as if it had never stopped, or take it on to `sweeps` in all.

    `samples` needs a run that was begun with it; `overwrite` lets it replace a file.
    """
    running = _Running(jobs, callback, progress, checkpoint_every, samples)
    path = Path(folder)
    results.read_manifest(path, FORMAT, VERSION)  # before locking what may be no folder
    _check_samples(samples, path, overwrite)
    with results.locked(path), connected(scheduler, executor) as workers:
        model = ModelFolder.open(path)
        keeps_samples = model.manifest["settings"].get("keep_samples")
        if samples is not None and not keeps_samples:
            raise GramletError(f"{path} has no samples: the run was begun without --samples")
        if samples is None and keeps_samples:
            warnings.warn("this run keeps its samples; --samples FILE writes them", stacklevel=2)
        done = {number: chain.state.sweeps for number, chain in model.checked_checkpoints().items()}
        if sweeps is not None:
            model.settings = model.settings.extended(sweeps, max(done.values(), default=0))
        model.remove_leftovers()
        model.write_manifest("running")
        return Model(_learn(model, running, workers, done))


def _learn(
    folder: ModelFolder, running: _Running, executor: Executor | None, done: dict[int, int]
) -> Outcome:
    try:
        with showing_progress(folder.settings, done, running.callback, running.progress) as observe:
            Driver(
                folder.job(),
                folder.chains,
                jobs=running.jobs,
                executor=executor,
                observe=observe,
                seconds=running.checkpoint_every,
            ).run()
        return _conclude(folder, running)
    except OSError as error:
        if error.filename is None:
            raise
        raise GramletError(
            f"{error.filename}: {error.strerror}. The last checkpoint is safe: "
            f"once that is mended, go on with `gramlet resume {folder.path}`"
        ) from None


def _conclude(folder: ModelFolder, running: _Running) -> Outcome:
    checkpoints = folder.checkpoints()
    if not checkpoints:
        raise KeyboardInterrupt  # it came before any sweep, so there is nothing to show
    outcome = Outcome(folder, checkpoints)
    outcome.write()
    if running.samples is not None:
        outcome.write_samples(Path(running.samples))
    return outcome


def _check_samples(samples: Location | None, output: Path, overwrite: bool, *inputs: Any) -> None:
    """Find a bad name for the samples before the run, and not after it."""
    if samples is None:
        return
    path, output = Path(samples).resolve(), output.resolve()
    read = [Path(each).resolve() for each in inputs if isinstance(each, str | os.PathLike)]
    if path in read or any(path.is_relative_to(output / name) for name in results.ENTRIES):
        raise GramletError(f"--samples {samples} is a file that the run needs; choose another")
    if samples == "-" or path == output or path.is_dir():
        raise GramletError(f"--samples needs the name of a file, not {samples}")
    if not (path.parent.is_dir() or output.is_relative_to(path.parent)):
        raise GramletError(f"--samples {samples}: there is no folder {Path(samples).parent}")
    if Path(samples).is_file() and Path(samples).stat().st_size and not overwrite:
        raise file_exists(samples)
