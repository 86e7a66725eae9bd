"""Threads that run a fit's tasks, while the main thread shows progress and hears Ctrl-C."""

from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from typing import TypeVar

import numpy as np

from statreg._arrays import Ints
from statreg._progress import Progress
from statreg._threads import thread_count
from statreg.tree._growing.kernels.engine import worth_compiling
from statreg.tree._growing.kernels.layout import ROWS_DONE, STOP

T = TypeVar("T")

_STEPS_WORTH_THREADS = 1_000_000
_TASKS_AT_ONCE = 256


class Workers:
    """Runs tasks and returns their results in the tasks' order, whatever the number of threads."""

    def __init__(self, steps: float, n_jobs: int | None, progress: Progress) -> None:
        self._threads, self._progress = thread_count(n_jobs), progress
        self.compiled = worth_compiling(steps)
        self._threaded = self.compiled and steps > _STEPS_WORTH_THREADS

    def map(self, task: Callable[[int, Ints], T], count: int) -> list[T]:
        """Call task(i, signals) for each i. A task counts its rows and looks for STOP there."""
        signals = np.zeros((count, 8), np.int64)  # a cache line for each task
        results: list[T] = []
        if self._threaded:
            for start in range(0, count, _TASKS_AT_ONCE):
                results += self._in_threads(task, start, signals[start : start + _TASKS_AT_ONCE])
            return results
        for i in range(count):
            results.append(task(i, signals[i]))
            self._progress.advance(int(signals[i, ROWS_DONE]))
        return results

    def _in_threads(self, task: Callable[[int, Ints], T], start: int, signals: Ints) -> list[T]:
        pool, shown = ThreadPoolExecutor(self._threads), 0
        try:
            futures = [pool.submit(task, start + i, own) for i, own in enumerate(signals)]
            waiting = set(futures)
            while waiting:
                finished, waiting = wait(waiting, timeout=0.1, return_when=FIRST_EXCEPTION)
                for future in finished:
                    future.result()
                done = int(signals[:, ROWS_DONE].sum())
                self._progress.advance(done - shown)
                shown = done
            return [future.result() for future in futures]
        finally:
            signals[:, STOP] = 1
            pool.shutdown(wait=False, cancel_futures=True)
