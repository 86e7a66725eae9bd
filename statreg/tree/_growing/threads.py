"""Threads that run a fit's tasks, while the main thread shows progress and hears Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from itertools import pairwise
from queue import SimpleQueue
from typing import TypeVar

import numpy as np

from statreg._arrays import Ints
from statreg._progress import Progress
from statreg._threads import thread_count
from statreg.tree._growing.kernels.engine import worth_compiling

T = TypeVar("T")

_STEPS_WORTH_THREADS = 3_000_000
_ROWS_WORTH_A_THREAD = 10_000


class Workers:
    """Runs tasks and returns their results in the tasks' order, whatever the number of threads."""

    def __init__(self, steps: float, n_jobs: int | None, progress: Progress) -> None:
        self._threads, self._progress = thread_count(n_jobs), progress
        self.compiled = worth_compiling(steps)
        self._threaded = self.compiled and steps > _STEPS_WORTH_THREADS
        self._threads_per_task = 1
        self._stopped = threading.Event()
        self._reports: SimpleQueue[int] = SimpleQueue()

    def report(self, rows: int) -> None:
        """Count rows that a task is done with, and end the task if the fit has been stopped."""
        if self._stopped.is_set():
            raise InterruptedError
        (self._reports.put if self._threaded else self._progress.advance)(rows)

    def share(self, work: Callable[[slice], T], sizes: Ints) -> list[T]:
        """Within a task, work on stretches of nodes of these sizes, if threads are to spare."""
        ends = np.cumsum(sizes)
        count = min(self._threads_per_task, int(sizes.sum()) // _ROWS_WORTH_A_THREAD)
        if count < 2:
            return [work(slice(None))]
        cuts = np.searchsorted(ends - sizes / 2, ends[-1] * np.arange(1, count) / count)
        first, *others = (slice(*pair) for pair in pairwise(sorted({0, *cuts, len(sizes)})))
        with ThreadPoolExecutor(count - 1) as pool:
            futures = [pool.submit(work, part) for part in others]
            return [work(first), *(future.result() for future in futures)]

    def map(self, task: Callable[[int], T], count: int) -> list[T]:
        if not self._threaded:
            return [task(i) for i in range(count)]
        self._threads_per_task = max(1, self._threads // max(1, count))
        pool = ThreadPoolExecutor(self._threads)
        try:
            futures = [pool.submit(task, i) for i in range(count)]
            waiting = set(futures)
            while waiting:
                finished, waiting = wait(waiting, timeout=0.1, return_when=FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                while not self._reports.empty():
                    self._progress.advance(self._reports.get())
            return [future.result() for future in futures]
        except BaseException:
            self._stopped.set()
            raise
        finally:
            pool.shutdown(wait=False, cancel_futures=True)
