"""Runs the chains of a job in stretches, on threads or on any executor, and stores each stretch."""

import os
import threading
from collections import deque
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import Protocol

from gramlet.runtime.files.signals import stopping_on_signals
from gramlet.runtime.runs.step import Checkpoint, Job, Observer, Stretch, Sweep, advance

_UNITS_PER_INTERVAL = (
    1_000_000  # a larger corpus takes longer to store, so its stretches are longer
)


class Store(Protocol):
    def checkpoint(self, chain: int) -> Checkpoint | None: ...

    def store(self, chain: int, stretch: Stretch) -> None: ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Driver:
    """Chains take turns, so that a run that stops early has them all about as far along.

    `observe` sees every sweep, one at a time, and may raise StopIteration to end the run. With an
    `executor` it sees them when their stretch returns, and stopping drops the stretches under way.
    """

    def __init__(
        self,
        job: Job,
        store: Store,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        observe: Observer | None = None,
        seconds: float,
    ) -> None:
        self._job, self._store, self._executor, self._observer = job, store, executor, observe
        self._slots = jobs or (job.learner.schedule.chains if executor else available_cores())
        self._seconds = seconds * max(1, len(job.learner.corpus.units) / _UNITS_PER_INTERVAL)
        self._stop = threading.Event()
        self._one_observer = threading.Lock()
        self._failure: BaseException | None = None

    def run(self) -> None:
        """Returns when all chains have finished or, on Ctrl-C, have been stored."""
        with stopping_on_signals(self._stop), ThreadPoolExecutor(self._slots) as threads:
            try:
                self._take_turns(threads)
            finally:
                self._stop.set()
        if self._failure:
            raise self._failure

    def _take_turns(self, threads: Executor) -> None:
        waiting = deque(range(1, self._job.learner.schedule.chains + 1))
        running: dict[Future[Stretch], int] = {}
        while True:
            while waiting and len(running) < self._slots and not self._stop.is_set():
                chain = waiting.popleft()
                if future := self._submit(chain, threads):
                    running[future] = chain
            if not running or (self._executor and self._stop.is_set()):
                break
            for future in wait(running, 0.1, FIRST_COMPLETED).done:
                waiting.append(running.pop(future))
                if not (self._stop.is_set() and isinstance(future.exception(), InterruptedError)):
                    self._accept(waiting[-1], future.result())
        for future in running:
            future.cancel()

    def _submit(self, chain: int, threads: Executor) -> Future[Stretch] | None:
        checkpoint = self._store.checkpoint(chain)
        if checkpoint and checkpoint.sweeps >= self._job.learner.schedule.sweeps:
            return None
        seconds = self._seconds if checkpoint else self._seconds / 5  # soon have something to keep
        work = (self._job, chain, checkpoint, seconds)
        if self._executor:
            return self._executor.submit(advance, *work)
        return threads.submit(advance, *work, self._stop.is_set, self._observe)

    def _accept(self, chain: int, stretch: Stretch) -> None:
        self._store.store(chain, stretch)
        if self._executor:
            for sweep in stretch.sweeps:
                self._observe(sweep)

    def _observe(self, sweep: Sweep) -> None:
        with self._one_observer:
            try:
                if self._observer and not self._stop.is_set():
                    self._observer(sweep)
            except (StopIteration, KeyboardInterrupt):
                self._stop.set()
            except Exception as error:  # raised once the chains' work is safe
                self._failure = error
                self._stop.set()
