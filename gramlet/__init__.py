"""Gramlet: compile a grammar, then learn with it.

Names load on first use, so that checking a grammar never waits for Numba.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from gramlet.runtime.tables.errors import GramletError as GramletError

__version__ = "0.1.0"

_HOMES = {
    "GramletError": "gramlet.runtime.tables.errors",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'gramlet' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)


def __dir__() -> list[str]:
    return __all__
