"""The one place where functions are handed to Numba."""

import contextlib
import hashlib
import logging
from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

import numba
from numba.core import event, types

Function = TypeVar("Function", bound=Callable[..., Any])

# Kernels allocate nothing, so they need no reference counts; and they divide as NumPy does.
_OPTIONS: dict[str, Any] = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def kernel(function: Function) -> Function:
    """Compile a function that only other kernels call."""
    return _widening(numba.njit(no_cpython_wrapper=True, **_OPTIONS)(function))


def inline(function: Function) -> Function:
    """Compile a kernel into its callers: for small steps of inner loops."""
    return _widening(numba.njit(no_cpython_wrapper=True, forceinline=True, **_OPTIONS)(function))


def entry(function: Function) -> Function:
    """Compile a kernel that Python calls. It releases the GIL, and is kept on disk."""
    # Numba's cache misses edits to a callee in another file, so name it after all the sources.
    function.__qualname__ += "_" + _digest_of_kernels(Path(function.__code__.co_filename).parent)
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    with contextlib.suppress(RuntimeError):  # no folder is writable: compile on every start
        compiled.enable_caching()
    return _widening(compiled)


def _widening(compiled: Any) -> Any:
    """Numba would compile a callee anew for each constant, and each width, of an integer."""
    template = compiled.get_call_template

    def widened(kind: types.Type) -> types.Type:
        return types.int64 if isinstance(kind, types.Integer) and kind.signed else types.unliteral(kind)

    compiled.get_call_template = lambda kinds, named: template(tuple(map(widened, kinds)), named)
    return compiled


@cache
def _digest_of_kernels(folder: Path) -> str:
    """Of the engine's sources, and of those beside the kernel that asks."""
    digest = hashlib.sha256(b"checked" if numba.config.BOUNDSCHECK else b"")
    for path in sorted({*Path(__file__).parent.parent.rglob("*.py"), *folder.glob("*.py")}):
        digest.update(path.read_bytes())
    return digest.hexdigest()[:12]


class _ExplainTheWait(event.Listener):
    explained = False

    def on_start(self, started: event.Event) -> None:
        if not self.explained and started.data["dispatcher"].__module__.startswith("gramlet"):
            self.explained = True
            logging.getLogger("gramlet").warning(
                "Compiling Gramlet's kernels for this machine. This happens once, and takes "
                "up to half a minute."
            )

    def on_end(self, ended: event.Event) -> None:
        pass


event.register("numba:compile", _ExplainTheWait())
