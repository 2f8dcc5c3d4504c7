"""Keeping Ctrl-C and termination from cutting work short."""

import signal
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

_ENDING = [
    getattr(signal, name)
    for name in ("SIGINT", "SIGTERM", "SIGHUP", "SIGQUIT")
    if hasattr(signal, name)
]


@contextmanager
def _catching(react: Callable[[int], None]) -> Iterator[None]:
    """The first signal goes to `react`. A second has its usual effect."""
    if threading.current_thread() is not threading.main_thread():
        yield
        return
    usual = {number: signal.getsignal(number) for number in _ENDING}

    def restore() -> None:
        for number, handler in usual.items():
            signal.signal(number, signal.SIG_DFL if handler is None else handler)

    def catch(number: int, _frame: object) -> None:
        restore()
        react(number)

    for number, handler in usual.items():
        # nohup is obeyed. A background job ignores SIGINT too, but `kill -INT` should stop it.
        if handler is not signal.SIG_IGN or number == signal.SIGINT:
            signal.signal(number, catch)
    try:
        yield
    finally:
        restore()


@contextmanager
def stopping_on_signals(stop: threading.Event) -> Iterator[None]:
    with _catching(lambda _: stop.set()):
        yield


@contextmanager
def signals_deferred() -> Iterator[None]:
    """A signal takes effect when the block ends."""
    caught: list[int] = []
    try:
        with _catching(caught.append):
            yield
    finally:
        for number in caught:
            signal.raise_signal(number)
