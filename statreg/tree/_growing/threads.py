"""Threads that run a fit's tasks, while the main thread shows progress and hears Ctrl-C."""

import threading
from collections.abc import Callable
from concurrent.futures import FIRST_EXCEPTION, ThreadPoolExecutor, wait
from queue import SimpleQueue
from typing import TypeVar

from statreg._progress import Progress
from statreg._threads import thread_count
from statreg.tree._growing.kernels.engine import worth_compiling

T = TypeVar("T")

_STEPS_WORTH_THREADS = 3_000_000


class Workers:
    """Runs tasks and returns their results in the tasks' order, whatever the number of threads."""

    def __init__(self, steps: float, n_jobs: int | None, progress: Progress) -> None:
        self._threads, self._progress = thread_count(n_jobs), progress
        self.compiled = worth_compiling(steps)
        self._threaded = self.compiled and steps > _STEPS_WORTH_THREADS
        self._stopped = threading.Event()
        self._reports: SimpleQueue[int] = SimpleQueue()

    def report(self, rows: int) -> None:
        """Count rows that a task is done with, and end the task if the fit has been stopped."""
        if self._stopped.is_set():
            raise InterruptedError
        (self._reports.put if self._threaded else self._progress.advance)(rows)

    def map(self, task: Callable[[int], T], count: int) -> list[T]:
        if not self._threaded:
            return [task(i) for i in range(count)]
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
