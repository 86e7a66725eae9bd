"""Run kernels as plain Python or compiled, whichever answers sooner."""

import sys
import threading
import zlib
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import FunctionType
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

P = ParamSpec("P")
R = TypeVar("R")
F = TypeVar("F", bound=Callable[..., Any])

# A step is one row looked at for one predictor, about three microseconds in plain Python.
_STEPS_WORTH_LOADING = 300_000
_STEPS_WORTH_COMPILING = 3_000_000

# Kernels allocate nothing, so they can do without numba's reference counts, which threads fight
# over and which would cost more than the work on a small node.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}

_unregistered: list[tuple[Callable[..., Any], bool]] = []
_lock = threading.Lock()
_steps = 0.0
_announced = False


def kernel(function: F) -> F:
    """Mark a function that compiled code may call."""
    _unregistered.append((function, False))
    return function


def inlined(function: F) -> F:
    """Mark a kernel that is called for every row, where a call would cost more than its work."""
    _unregistered.append((function, True))
    return function


def worth_compiling(steps: float) -> bool:
    """Choose the way for a job. Many small jobs add up to a large one."""
    global _steps
    _steps += steps
    return _steps > _STEPS_WORTH_COMPILING or (_steps > _STEPS_WORTH_LOADING and _is_on_disk())


def run(compiled: bool, function: Callable[P, R], *args: P.args, **kwargs: P.kwargs) -> R:
    """Call a kernel. Compiled, it releases the interpreter's lock."""
    if not compiled:
        with np.errstate(all="ignore"):
            return function(*args, **kwargs)
    return cast(R, prepare(function, *args)(*args))


_ready: dict[Callable[..., Any], Any] = {}


def prepare(function: Callable[..., Any], *args: object) -> Any:
    """Load the kernel's machine code for arguments like these, or compile it and say so."""
    if function not in _ready:
        with _lock:
            if function not in _ready:
                _ready[function] = _load(function, args)
    return _ready[function]


def _load(function: Callable[..., Any], args: tuple[object, ...]) -> Any:
    import numba
    from numba.core import event
    from numba.extending import register_jitable

    while _unregistered:
        callee, inline = _unregistered.pop()
        register_jitable(forceinline=inline, **_OPTIONS)(callee)
    # numba notices changes in the entry's own file only. A name that covers all files mends that.
    entry = FunctionType(function.__code__, function.__globals__)
    entry.__qualname__ = f"{function.__name__}_{_fingerprint()}"
    try:
        dispatcher = numba.njit(entry, nogil=True, cache=True, **_OPTIONS)
    except RuntimeError:  # no folder can be written, so each process compiles for itself
        dispatcher = numba.njit(entry, nogil=True, **_OPTIONS)
    listener = type("Announcer", (event.Listener,), {"on_start": _announce, "on_end": _announce})
    if not numba.config.DISABLE_JIT:
        with event.install_listener("numba:compile", listener()):
            dispatcher.compile(tuple(map(numba.typeof, args)))
    return dispatcher


def _announce(*_: object) -> None:
    global _announced
    if not _announced and sys.stderr is not None:
        print(
            "statreg is compiling its tree code for large data. This takes up to a minute, once.",
            file=sys.stderr,
        )
    _announced = True


@cache
def _fingerprint() -> str:
    sources = sorted(Path(__file__).parent.glob("*.py"))
    return f"{zlib.crc32(b''.join(path.read_bytes() for path in sources)):08x}"


@cache
def _is_on_disk() -> bool:
    import numba

    try:  # numba chooses one folder for all the files here, and compiles nothing to name it
        folder = numba.njit(kernel, cache=True).stats.cache_path
    except (RuntimeError, AttributeError):  # no folder can be written, or numba is switched off
        return False
    return any(Path(folder).glob(f"*grow_{_fingerprint()}*.nbi"))
