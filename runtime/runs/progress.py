"""Shows each chain's health on standard error while a run goes on."""

import sys
import time
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from datetime import timedelta
from typing import TYPE_CHECKING

from gramlet.runtime.runs.schedule import Schedule
from gramlet.runtime.runs.step import Observer, Sweep

if TYPE_CHECKING:
    from rich.table import Table

_CHAINS_SHOWN = 12
_LOG_SECONDS = 15  # between lines, where standard error is not a terminal


@contextmanager
def showing_progress(
    schedule: Schedule, done: dict[int, int], callback: Observer | None, shown: bool
) -> Iterator[Observer | None]:
    """An observer that calls `callback` and, if `shown`, keeps a display up to date."""
    if not shown:
        yield callback
        return
    from rich.console import Console
    from rich.live import Live

    console = Console(stderr=True)
    live = console.is_jupyter or (console.is_terminal and not console.is_dumb_terminal)
    progress = _Progress(schedule, done, callback, logged=not live)
    with ExitStack() as stack:
        if live:
            stack.enter_context(
                Live(
                    console=console,
                    get_renderable=progress.table,
                    refresh_per_second=2,
                    redirect_stdout=False,
                )
            )
        yield progress.observe
    if not live:
        progress.log()


class _Progress:
    def __init__(
        self, schedule: Schedule, done: dict[int, int], callback: Observer | None, logged: bool
    ) -> None:
        self._schedule, self._callback, self._logged = schedule, callback, logged
        self._done = {chain: done.get(chain, 0) for chain in range(1, schedule.chains + 1)}
        self._latest: dict[int, Sweep] = {}
        self._observed = 0
        self._began = self._last_line = 0.0

    def observe(self, sweep: Sweep) -> None:
        now = time.monotonic()
        if not self._observed:  # time spent on loading says nothing of the time left
            self._began = self._last_line = now
        self._observed += 1
        self._latest[sweep.chain], self._done[sweep.chain] = sweep, sweep.sweep
        if self._logged and now - self._last_line > _LOG_SECONDS:
            self._last_line = now
            self.log()
        if self._callback:
            self._callback(sweep)

    def log(self) -> None:
        for chain, sweep in sorted(self._latest.items())[:_CHAINS_SHOWN]:
            print(f"chain {chain}", self._count(chain), _health(sweep), sep="  ", file=sys.stderr)
        if left := self._time_left():
            print(left, file=sys.stderr)

    def table(self) -> "Table":
        from rich.progress_bar import ProgressBar
        from rich.table import Table

        table = Table.grid(padding=(0, 2))
        for chain, done in list(self._done.items())[:_CHAINS_SHOWN]:
            bar = ProgressBar(self._schedule.sweeps, done, width=14)
            health = _health(self._latest[chain]) if chain in self._latest else ""
            table.add_row(f"chain {chain}", bar, self._count(chain), health)
        table.add_row("", self._time_left())
        return table

    def _count(self, chain: int) -> str:
        return f"{self._done[chain]}/{self._schedule.sweeps}"

    def _time_left(self) -> str:
        left = self._schedule.sweeps * self._schedule.chains - sum(self._done.values())
        if self._observed < 2 or not left:
            return ""
        pace = (time.monotonic() - self._began) / (self._observed - 1)
        return f"{timedelta(seconds=round(left * pace))} left"


def _health(sweep: Sweep) -> str:
    return f"log probability {sweep.log_probability:,.0f}  acceptance {sweep.acceptance:.1%}"
