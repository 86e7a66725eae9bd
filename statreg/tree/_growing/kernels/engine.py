"""Run kernels as plain Python or compiled, by the size of the job."""

import threading
import zlib
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, partial
from pathlib import Path
from types import FunctionType
from typing import Any, TypeVar, cast

import numpy as np

F = TypeVar("F", bound=Callable[..., Any])

# A step is one row looked at for one predictor, a microsecond or two in plain Python. This many
# take about as long as loading numba.
_STEPS_WORTH_COMPILING = 300_000

_unregistered: list[Callable[..., Any]] = []
_loaded: set[Callable[..., Any]] = set()
_lock = threading.Lock()


def helper(function: F) -> F:
    """Mark a function that kernels call."""
    _unregistered.append(function)
    return function


def worth_compiling(steps: float) -> bool:
    return steps > _STEPS_WORTH_COMPILING


def is_loaded(kernel: Callable[..., Any]) -> bool:
    return kernel in _loaded


@dataclass(frozen=True)
class Engine:
    """`engine(kernel)(...)` calls a kernel. Compiled, it releases the interpreter's lock."""

    compiled: bool

    def __call__(self, kernel: F) -> F:
        if not self.compiled:
            return cast(F, partial(_run_plainly, kernel))
        with _lock:
            _loaded.add(kernel)
            return cast(F, _dispatcher(kernel))


def _run_plainly(kernel: Callable[..., Any], *args: object) -> Any:
    with np.errstate(all="ignore"):
        return kernel(*args)


@cache
def _dispatcher(kernel: Callable[..., Any]) -> Any:
    import numba
    from numba.extending import register_jitable

    while _unregistered:
        register_jitable(error_model="numpy")(_unregistered.pop())
    # numba notices changes in the kernel's own file only. A name that covers all files mends that.
    entry = FunctionType(kernel.__code__, kernel.__globals__)
    entry.__qualname__ = f"{kernel.__name__}_{_fingerprint()}"
    try:
        return numba.njit(entry, nogil=True, error_model="numpy", cache=True)
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        return numba.njit(entry, nogil=True, error_model="numpy")


@cache
def _fingerprint() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"
