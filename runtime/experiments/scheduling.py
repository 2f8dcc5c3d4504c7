"""Shares the cores among the runs of an experiment."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from typing import NamedTuple


class Work(NamedTuple):
    chains: int
    perform: Callable[[int], object]  # given how many of its chains may run at once


def perform_all(
    works: Sequence[Work], jobs: int, stop: threading.Event
) -> Iterator[tuple[int, BaseException | None]]:
    """Each work's place and what it raised, as it ends. None begins once `stop` is set."""
    waiting = deque(enumerate(works))
    running: dict[Future[object], tuple[int, int]] = {}
    with ThreadPoolExecutor(jobs) as threads:
        try:
            while running or (waiting and not stop.is_set()):
                free = jobs - sum(share for _, share in running.values())
                if waiting and free and not stop.is_set():
                    place, work = waiting.popleft()
                    share = _share(work.chains, free, len(waiting) + 1)
                    running[threads.submit(work.perform, share)] = place, share
                    continue
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    yield running.pop(future)[0], future.exception()
        except BaseException:
            stop.set()  # or leaving the pool would wait for the runs to finish
            raise


def _share(chains: int, free: int, waiting: int) -> int:
    """A divisor of the chains keeps its cores busy to the end. The last runs take what is left."""
    return max(math.gcd(chains, free), min(chains, free // waiting))
