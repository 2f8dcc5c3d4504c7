"""A Dask scheduler as an executor. Each task carries its data, so no disk is shared.

Nothing is stored on a worker between tasks: when one dies, Dask runs its task elsewhere, and the
task gives the same sweeps there.
"""

import json
import os
import re
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, Future, InvalidStateError
from contextlib import contextmanager, suppress
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from gramlet.runtime.ir.errors import GramletError
from gramlet.runtime.messages import missing_extra

CONNECT_SECONDS = 10
_COUNT_SECONDS = 2.0


class ClusterError(GramletError):
    """The cluster is at fault, not the run."""


@contextmanager
def connected(address: str | None, executor: Executor | None = None) -> Iterator[Executor | None]:
    """The cluster at `address`, which may also name a scheduler file. Without one, `executor`."""
    if address is None:
        yield executor
        return
    if executor is not None:
        raise GramletError("give a scheduler or an executor, not both")
    with warnings.catch_warnings(record=True, action="always") as greeting:
        client = _client(address)
    # Dask compares versions as it connects. A mismatch may do no harm, or may break the line.
    mismatch = any(re.search(r"\| (dask|distributed) ", str(each.message)) for each in greeting)
    with client, warnings.catch_warnings():
        warnings.filterwarnings(
            "ignore", "Sending large graph"
        )  # scattered data dies with its worker
        cluster = Cluster(client, address, mismatch)
        if not cluster.threads():
            warnings.warn(f"the scheduler {address} has no workers yet; waiting", stacklevel=3)
        yield cluster


class Cluster(Executor):
    def __init__(self, client: Any, address: str, other_dask: bool = False) -> None:
        self._other_dask = other_dask
        self._client, self._address, self._version = client, address, version("gramlet")
        self._tasks: dict[Future[Any], Any] = {}  # Dask forgets a task that nothing refers to
        self._abandoned = False
        self._threads, self._counted = 0, -_COUNT_SECONDS

    def threads(self) -> int:
        """How many tasks the workers could run at once, when they were last counted."""
        if time.monotonic() - self._counted >= _COUNT_SECONDS and self._client.status == "running":
            with suppress(OSError):  # a lost connection shows in the tasks
                self._threads = sum(self._client.nthreads().values())
            self._counted = time.monotonic()
        return self._threads

    def abandon(self) -> None:
        """End the tasks under way, and all later ones, as Ctrl-C would. They may have no worker."""
        self._abandoned = True
        for future in list(self._tasks):
            with suppress(InvalidStateError):
                future.set_exception(KeyboardInterrupt())

    def submit(
        self, function: Callable[..., Any], /, *arguments: Any, **keywords: Any
    ) -> Future[Any]:
        if self._abandoned:
            raise KeyboardInterrupt
        call = partial(function, *arguments, **keywords)  # so that Dask does not look inside them
        try:
            task = self._client.submit(_perform, self._version, call, pure=False)
        except Exception as failure:
            raise self._explained(failure) from None
        future: Future[Any] = Future()
        self._tasks[future] = task
        future.add_done_callback(lambda done: self._tasks.pop(done).release())
        task.add_done_callback(partial(self._settle, future))
        return future

    def _settle(self, future: Future[Any], task: Any) -> None:
        with suppress(InvalidStateError):  # it was given up meanwhile
            try:
                future.set_result(None if future.done() else task.result())
            except BaseException as failure:  # Dask's cancellation is no Exception
                future.set_exception(self._explained(failure))

    def _explained(self, failure: BaseException) -> BaseException:
        from distributed import KilledWorker

        if isinstance(failure, GramletError):
            return failure
        if self._other_dask:
            here = version("distributed")
            cause = f"the cluster has another version of Dask than {here}, here; install the same"
        elif isinstance(failure, KilledWorker):
            cause = "several workers died on the same chain, perhaps for lack of memory"
        elif self._client.status != "running" or "Cancelled" in type(failure).__name__:
            cause = "the connection was lost"
        elif isinstance(failure, ImportError) or "deserializ" in str(failure):
            cause = f"the scheduler and every worker need Gramlet {self._version} installed"
        else:
            return failure
        return ClusterError(f"scheduler {self._address}: {cause}. The last checkpoints are safe")


def _perform(wanted: str, call: Callable[[], Any]) -> Any:
    if (found := version("gramlet")) != wanted:
        raise ClusterError(
            f"a worker has Gramlet {found}, and this machine {wanted}; install the same"
        )
    return call()


def _client(address: str) -> Any:
    try:
        from distributed import Client
    except ImportError:
        raise missing_extra("--scheduler needs Dask", "cluster") from None
    if address.endswith(".json") or os.path.isfile(address):
        address = _address_in(address)
    if not address.strip():  # Dask would start a cluster of its own
        raise GramletError("--scheduler needs an address, such as tcp://HOST:8786")
    try:
        return Client(address, timeout=CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, KeyError, RuntimeError) as error:
        raise ClusterError(f"cannot reach a Dask scheduler at {address}: {error}") from None


def _address_in(path: str) -> str:
    """Dask itself would wait for ever for a file that is missing."""
    try:
        return str(json.loads(Path(path).read_bytes())["address"])
    except FileNotFoundError:
        raise GramletError(f"there is no scheduler file {path}") from None
    except (ValueError, LookupError, TypeError):
        raise GramletError(f"{path} is no scheduler file: it names no address") from None
