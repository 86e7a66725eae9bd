"""Work through rows in blocks that fit the processor's cache, on several threads.

Blocks and the order of merging depend on the shape alone, never on the number of threads.
"""

import threading
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from functools import cache, reduce
from typing import Any, TypeVar

import numpy as np

from statreg._arrays import Floats

U = TypeVar("U")

MAX_BLOCK_ROWS = 8192
_BLOCK_CELLS = 170_000
_BLOCKS_PER_TASK = 16
_STRIP = 512
_NARROW = 40
_WIDE = 150  # from this many columns on, BLAS's own threads do better than ours

_lock = threading.Lock()
_limits: list[Any] = []


def fold_blocks(
    rows: int,
    width: int,
    threads: int,
    work: Callable[[slice], U],
    merge: Callable[[U, U], U],
    least_rows: int = 1024,
) -> U:
    """Apply `work` to each block of rows, and merge the pieces in row order."""
    size = min(MAX_BLOCK_ROWS, 4 * width if width > _WIDE else _BLOCK_CELLS // max(1, width))
    size = max(-(-size // _STRIP) * _STRIP, least_rows)

    def fold(starts: range) -> U:
        with np.errstate(all="ignore"):
            return reduce(merge, (work(slice(at, min(at + size, rows))) for at in starts))

    starts = range(0, max(1, rows), size)
    if len(starts) == 1:
        return fold(starts)
    if width > _WIDE:
        with blas_threads(threads):
            return fold(starts)
    per_task = max(1, min(_BLOCKS_PER_TASK, len(starts) // 4))
    tasks = [starts[at : at + per_task] for at in range(0, len(starts), per_task)]
    with blas_threads(1), np.errstate(all="ignore"):
        if threads == 1 or len(starts) < 4:
            return reduce(merge, map(fold, tasks))
        pool = ThreadPoolExecutor(threads)
        try:
            return reduce(merge, pool.map(fold, tasks))
        finally:
            pool.shutdown(cancel_futures=True)


def join_blocks(rows: int, width: int, threads: int, work: Callable[[slice], Floats]) -> Floats:
    """Compute one number for each row, block by block."""
    joined = np.empty(rows)
    fold_blocks(rows, width, threads, lambda b: joined.__setitem__(b, work(b)), lambda *_: None)
    return joined


def self_products(block: Floats) -> Floats:
    """Return block @ block.T.

    BLAS multiplies small matrices twice as fast as it forms the symmetric product of a narrow
    one. So the block is cut into strips, and one row is left out to make the product general.
    """
    width, rows = block.shape
    if not 1 < width <= _NARROW or rows % _STRIP or not rows:
        return block @ block.T
    strips = block.reshape(width, -1, _STRIP).transpose(1, 0, 2)
    products = np.empty((width, width))
    products[1:] = (strips[:, 1:] @ strips.transpose(0, 2, 1)).sum(axis=0)
    products[0, 0], products[0, 1:] = block[0] @ block[0], products[1:, 0]
    return products


@cache
def _controller() -> Any:
    import scipy.linalg  # noqa: F401 - it has a BLAS of its own, which must be loaded to be found
    from threadpoolctl import ThreadpoolController

    return ThreadpoolController().select(user_api="blas")


@contextmanager
def blas_threads(most: int) -> Iterator[None]:
    """The limit is global, so among concurrent fits the first sets it and the last lifts it."""
    with _lock:
        now = [library.num_threads for library in _controller().lib_controllers]
        _limits.append(_limits[0] if _limits else _controller().limit(limits=min([most, *now])))
    try:
        yield
    finally:
        with _lock:
            limit = _limits.pop()
            if not _limits:
                limit.restore_original_limits()
