"""Shares cores, or a cluster's workers, among the runs of an experiment."""

import math
import threading
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Executor, Future, ThreadPoolExecutor, wait
from typing import NamedTuple

from gramlet.runtime.runs.cluster import Cluster
from gramlet.runtime.runs.driver import available_cores


class Work(NamedTuple):
    chains: int
    perform: Callable[[int], object]  # given how many of its chains may run at once


def perform_all(
    works: Sequence[Work], jobs: int | None, executor: Executor | None, stop: threading.Event
) -> Iterator[tuple[int, BaseException | None]]:
    """Each work's place and what it raised, as it ends. None begins once `stop` is set."""
    cluster = executor if isinstance(executor, Cluster) else None
    capacity = _Capacity(jobs, cluster)
    waiting = deque(enumerate(works))
    running: dict[Future[object], tuple[int, int]] = {}
    with ThreadPoolExecutor(len(works) or 1) as threads:
        try:
            while running or (waiting and not stop.is_set()):
                used = sum(share for _, share in running.values())
                if stop.is_set():
                    if cluster:
                        cluster.abandon()
                elif waiting and (
                    share := capacity.share(waiting[0][1].chains, used, len(waiting))
                ):
                    place, work = waiting.popleft()
                    running[threads.submit(work.perform, share)] = place, share
                    continue
                for future in wait(running, 0.2, FIRST_COMPLETED).done:
                    yield running.pop(future)[0], future.exception()
        except BaseException:
            stop.set()  # or leaving the pool would wait for the runs to finish
            if cluster:
                cluster.abandon()
            raise


class _Capacity(NamedTuple):
    jobs: int | None
    cluster: Cluster | None

    def share(self, chains: int, used: int, waiting: int) -> int:
        """How many chains of the next run may go at once. With none, it must wait."""
        if self.cluster and not self.jobs:
            # Workers come and go. A few spare chains keep them busy while others are being stored.
            return chains if used <= self.cluster.threads() * 1.25 else 0
        free = (self.jobs or available_cores()) - used
        # A divisor of the chains keeps its cores busy to the end. The last runs take what is left.
        return free and max(math.gcd(chains, free), min(chains, free // waiting))
