"""Runs the chains of a job in steps, on threads or on any executor, and stores each step."""

import os
import signal
import threading
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from contextlib import contextmanager
from typing import Protocol

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.runs.job import Checkpoint, Job, Step, Sweep
from gramlet.runtime.runs.step import advance

Observer = Callable[[Sweep], object]

CHECKPOINT_SECONDS = 5.0
_UNITS_PER_INTERVAL = 1_000_000  # a larger corpus takes longer to store, so its steps are longer


class Store(Protocol):
    def checkpoint(self, chain: int) -> Checkpoint | None: ...

    def record(self, chain: int, step: Step) -> None: ...


def available_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def checked_jobs(jobs: int | None) -> int | None:
    if jobs is not None and jobs < 1:
        raise GramletError("--jobs must be at least 1")
    return jobs


class Driver:
    """Chains take turns, so that a run that stops early has them all about as far along.

    `observe` sees every sweep, one at a time, and may raise StopIteration to end the run. With an
    `executor` it sees them when their step returns, and stopping drops the steps under way.
    """

    def __init__(
        self,
        job: Job,
        store: Store,
        *,
        jobs: int | None = None,
        executor: Executor | None = None,
        observe: Observer | None = None,
        seconds: float = CHECKPOINT_SECONDS,
    ) -> None:
        self._job, self._store, self._executor, self._observer = job, store, executor, observe
        self._slots = jobs or (job.settings.chains if executor else available_cores())
        self._seconds = seconds * max(1, len(job.positions) / _UNITS_PER_INTERVAL)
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
        waiting = deque(range(1, self._job.settings.chains + 1))
        running: dict[Future[Step], int] = {}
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

    def _submit(self, chain: int, threads: Executor) -> Future[Step] | None:
        checkpoint = self._store.checkpoint(chain)
        if checkpoint and checkpoint.state.sweeps >= self._job.settings.sweeps:
            return None
        seconds = self._seconds if checkpoint else self._seconds / 5  # soon have something to keep
        work = (self._job, chain, checkpoint, seconds)
        if self._executor:
            return self._executor.submit(advance, *work)
        return threads.submit(advance, *work, self._stop.is_set, self._observe)

    def _accept(self, chain: int, step: Step) -> None:
        if step.sweeps:
            self._store.record(chain, step)
        if self._executor:
            for sweep in step.sweeps:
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


@contextmanager
def stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    """The first Ctrl-C or termination sets `stop`. A second has its usual effect."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = {number: signal.getsignal(number) for number in (signal.SIGINT, signal.SIGTERM)}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def request(*_: object) -> None:
        restore()
        stop.set()

    for number in usual:
        signal.signal(number, request)
    try:
        yield
    finally:
        restore()
