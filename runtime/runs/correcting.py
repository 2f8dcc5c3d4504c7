"""Giving known lines to a run. A stored one takes them in one step, or stays as it was."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from typing import Any

import msgspec
import numpy as np

from gramlet.runtime.data.corpus import Corpus
from gramlet.runtime.files.text import read_lines
from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs import doubts
from gramlet.runtime.runs.chains import ChainFiles
from gramlet.runtime.runs.folder import Run
from gramlet.runtime.runs.inputs import Description
from gramlet.runtime.runs.known import Known
from gramlet.runtime.runs.learner import Learner
from gramlet.runtime.runs.options import Options
from gramlet.runtime.runs.schedule import Schedule
from gramlet.runtime.runs.step import Checkpoint, Stretch

# A correction is made while the user waits, so a larger corpus gets fewer sweeps.
_UNITS_SWEPT, _FEWEST_SWEEPS, _MOST_SWEEPS = 600_000, 6, 60
_OWN_VOTE = 30  # fewer sweeps than this make too noisy a vote by themselves


def read_known(
    method: type[Learner], grammar: Any, source: Any, options: Options, corpus: Corpus
) -> Known:
    """From a list of doubts that has been edited, or as the learner reads any right analyses."""
    if isinstance(source, str) and source == "-":
        source = read_lines(source, options.encoding)
    source = list(source) if isinstance(source, Iterator) else source
    checked = doubts.read_back(source, corpus, options.encoding)
    return Known.of(checked or method.read_analyses(grammar, source, options, corpus))


def corrected(run: Run, given: Known, file: Description, sweeps: int | None) -> Run:
    """`run` with more known lines, ready to go on to `sweeps`. The caller holds the lock."""
    known = run.known.updated(given) if run.known else given
    if run.known and known.says_the_same(run.known):
        return run
    new = run.reopened(known=known, options=_open_threshold(run))
    inputs = _with_file(run.manifest.inputs, file)
    new.manifest = msgspec.structs.replace(new.manifest, identity="", inputs=inputs)
    if not (run.method.takes_corrections and run.checkpoints):
        new.prepare()
        return new  # it starts again, and takes the folder's place at its first checkpoint
    run.check_states()
    run.chains.check_logs()
    new.schedule = _schedule(run, sweeps)
    new.options = new.schedule.written_into(new.options)
    new.prepare()
    new.create(lambda files: _carry_over(run, new, files))
    vars(new).pop("checkpoints", None)
    return new


def _with_file(inputs: Mapping[str, Description], file: Description) -> dict[str, Description]:
    """As known, known-2 and so on."""
    earlier = sum(role.startswith("known") for role in inputs)
    return {**inputs, f"known-{earlier + 1}" if earlier else "known": file}


def _open_threshold(run: Run) -> Options:
    """The known lines choose the threshold, unless the user has."""
    usual = run.method.settle(run.grammar, run.corpus, Options()).threshold
    is_usual = not run.known and run.options.threshold == usual
    return replace(run.options, threshold=None) if is_usual else run.options


def _schedule(run: Run, sweeps: int | None) -> Schedule:
    """The samples so far knew less, so the vote begins anew if there are sweeps enough."""
    schedule = run.schedule
    done = max(checkpoint.sweeps for checkpoint in run.checkpoints.values())
    if done < schedule.burn_in:
        return schedule.extended(sweeps or schedule.sweeps, done)
    if Options(sweeps=sweeps).sweeps is None:
        more = int(np.clip(_UNITS_SWEPT // len(run.corpus.units), _FEWEST_SWEEPS, _MOST_SWEEPS))
        sweeps = max(schedule.sweeps, done + more)
    elif sweeps and sweeps <= done:
        raise GramletError(f"--sweeps is the new total, and the run has already made {done}")
    assert sweeps
    if sweeps - done < _OWN_VOTE:
        return replace(schedule, sweeps=sweeps, thin=1)
    burn_in = done + (sweeps - done) // 3
    anew = Schedule.of(replace(run.options, sweeps=sweeps, burn_in=burn_in, thin=None))
    return replace(anew, automatic=schedule.automatic)


def _carry_over(old: Run, new: Run, files: ChainFiles) -> None:
    """Each chain keeps its analyses and its trace. Lines that it had wrong are analysed again.

    Its earlier vote, if that still counts, is scaled down to a third of the final one.
    """
    learner = new.learner
    for chain, checkpoint in old.checkpoints.items():
        state = learner.restore(chain, checkpoint.state)
        starts = learner.starts(state)
        stored = {**learner.store(state), "sweeps": checkpoint.sweeps}
        kept = min(checkpoint.kept, (new.schedule.sweeps - checkpoint.sweeps + 1) // 2)
        kept *= checkpoint.sweeps > new.schedule.burn_in
        votes = np.zeros(len(starts), np.uint32)
        votes[: len(checkpoint.votes)] = np.rint(
            checkpoint.votes * (kept / max(checkpoint.kept, 1))
        )
        reached = Checkpoint(
            checkpoint.sweeps, stored, checkpoint.log_probability, starts, votes, kept
        )
        files.record(chain, Stretch(reached, [], {}), old.chains.trace_of(chain))
