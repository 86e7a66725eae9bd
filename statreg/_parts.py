"""Rows in parts. A frame in memory is the one-part case of a partitioned one.

Code that is written against `Parts` turns each part into a small piece and merges the pieces, so
it runs unchanged on a cluster.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, replace
from functools import partial
from itertools import accumulate
from operator import add
from typing import Any, Generic, TypeVar, cast
from uuid import uuid4

from statreg._errors import DataError, StatregError
from statreg._progress import Progress

T = TypeVar("T")
U = TypeVar("U")

_Steps = tuple[Callable[[Any], Any], ...]
_FAN_IN = 3  # pieces wait for their merge in memory, and those of a tree are large


class Parts(ABC, Generic[T]):
    @property
    @abstractmethod
    def sample(self) -> T:
        """A part that shows the types: all rows in memory, and otherwise none."""

    @abstractmethod
    def map(self, convert: Callable[[T], U]) -> Parts[U]:
        """Convert each part: at once in memory, and otherwise anew on every pass."""

    @abstractmethod
    def reduce(self, summarize: Callable[[T], U], merge: Callable[[U, U], U]) -> U:
        """Make one pass. `merge` gets neighbours in row order and must not change them."""

    @abstractmethod
    def first(self, summarize: Callable[[T], U | None]) -> U | None:
        """Return the first summary that is not None, reading no further than needed."""

    @abstractmethod
    def whole(self, purpose: str) -> T:
        """Return all rows, or explain that `purpose` cannot be served from partitions."""

    def threads(self, wanted: int) -> int:
        """Say how many threads the work on one part may use."""
        return wanted

    def bar(self, title: str, total: float | None, show: bool | None) -> Progress:
        """Return the progress bar of work that takes many passes."""
        return Progress(title, total, show)


@dataclass(frozen=True)
class InMemory(Parts[T]):
    part: T

    @property
    def sample(self) -> T:
        return self.part

    def map(self, convert: Callable[[T], U]) -> Parts[U]:
        return InMemory(convert(self.part))

    def reduce(self, summarize: Callable[[T], U], merge: Callable[[U, U], U]) -> U:
        return summarize(self.part)

    def first(self, summarize: Callable[[T], U | None]) -> U | None:
        return summarize(self.part)

    def whole(self, purpose: str) -> T:
        return self.part


@dataclass(frozen=True)
class Partitioned(Parts[T]):
    """The partitions of a Dask DataFrame, each put through `steps` where it lives.

    Passes are written as plain task graphs: merging one delayed object for each partition takes
    time in the square of their number.
    """

    graph: Mapping[Any, Any]
    keys: tuple[Any, ...]  # of the partitions, in row order
    empty: Any  # a pandas frame with the columns and no rows
    progress: bool | None
    steps: _Steps = ()

    @staticmethod
    def of(frame: Any, progress: bool | None) -> Partitioned[Any]:
        planned = frame.optimize()
        keys = tuple(planned.__dask_keys__())
        return Partitioned(dict(planned.__dask_graph__()), keys, frame._meta, progress)

    @property
    def sample(self) -> T:
        part: T = _through(self.steps, self.empty)
        return part

    def map(self, convert: Callable[[T], U]) -> Parts[U]:
        return replace(cast(Partitioned[U], self), steps=(*self.steps, convert))

    def reduce(self, summarize: Callable[[T], U], merge: Callable[[U, U], U]) -> U:
        tasks = self._tasks(summarize, self.keys)
        pieces = level = list(tasks)
        while len(level) > 1:
            name, starts = f"merge-{uuid4().hex}", range(0, len(level), _FAN_IN)
            combine = partial(_merge_all, merge)
            merges = {(name, at): (combine, *level[at : at + _FAN_IN]) for at in starts}
            tasks, level = tasks | merges, list(merges)
        with Progress("Reading partitions", len(pieces), self.progress) as bar:
            merged: U = _compute({**self.graph, **tasks}, level[0], pieces, bar)
        return merged

    def first(self, summarize: Callable[[T], U | None]) -> U | None:
        from dask.optimization import cull

        for key in self.keys:
            tasks = self._tasks(summarize, [key])
            needed, _ = cull({**self.graph, **tasks}, list(tasks))
            summary: U | None = _scheduler()(needed, next(iter(tasks)))
            if summary is not None:
                return summary
        return None

    def whole(self, purpose: str) -> T:
        raise DataError(
            f"{purpose} needs all rows at once, and those of a Dask frame stay in their "
            "partitions. Use a frame in memory, such as data.sample(frac=0.01).compute()."
        )

    def threads(self, wanted: int) -> int:
        return 1  # Dask already runs one partition on each core

    def bar(self, title: str, total: float | None, show: bool | None) -> Progress:
        return Progress(title, total, False)  # each pass has its own

    def _tasks(self, summarize: Callable[[T], Any], keys: Iterable[Any]) -> dict[Any, Any]:
        name, work = f"summarize-{uuid4().hex}", partial(_through, (*self.steps, summarize))
        return {(name, at): (work, key) for at, key in enumerate(keys)}


class Absent(Parts[T]):
    """The rows of a model that was saved without them."""

    @property
    def sample(self) -> T:
        return self.whole("This")

    def map(self, convert: Callable[[T], U]) -> Parts[U]:
        return Absent()

    def reduce(self, summarize: Callable[[T], U], merge: Callable[[U, U], U]) -> U:
        return summarize(self.sample)

    def first(self, summarize: Callable[[T], U | None]) -> U | None:
        return summarize(self.sample)

    def whole(self, purpose: str) -> T:
        raise StatregError(
            f"{purpose} needs the training rows, and the model was saved without them. Save it "
            "with rows=True, or fit it again."
        )


def paired(one: Parts[T], other: Parts[U]) -> Parts[tuple[T, U]]:
    """Set two sets of parts side by side, for a pass that needs both."""
    if not (isinstance(one, Partitioned) or isinstance(other, Partitioned)):
        return InMemory((one.sample, other.sample))
    if not (
        isinstance(one, Partitioned)
        and isinstance(other, Partitioned)
        and len(one.keys) == len(other.keys)
    ):
        raise DataError(
            "The models' data is not split into the same partitions. Fit them to one frame."
        )
    name = f"pair-{uuid4().hex}"
    both = enumerate(zip(one.keys, other.keys, strict=True))
    pairs = {(name, at): (tuple, list(keys)) for at, keys in both}
    steps = (partial(_through_both, one.steps, other.steps),)
    graph = {**one.graph, **other.graph, **pairs}
    return Partitioned(graph, tuple(pairs), (one.empty, other.empty), one.progress, steps)


def numbered(parts: Parts[T], size: Callable[[T], int]) -> Parts[tuple[T, int]]:
    """Give each part the total size of the parts before it."""
    if not isinstance(parts, Partitioned):
        return InMemory((parts.sample, 0))
    sizes = parts.map(size).reduce(_listed, add)
    name = f"start-{uuid4().hex}"
    starts = {(name, at): (partial(int, n),) for at, n in enumerate(accumulate([0, *sizes[:-1]]))}
    return paired(parts, Partitioned(starts, tuple(starts), 0, parts.progress))


def _listed(item: T) -> list[T]:
    return [item]


def _through_both(steps: _Steps, other_steps: _Steps, pair: tuple[Any, Any]) -> tuple[Any, Any]:
    return _through(steps, pair[0]), _through(other_steps, pair[1])


def _through(steps: _Steps, part: Any) -> Any:
    for step in steps:
        part = step(part)
    return part


def _merge_all(merge: Callable[[U, U], U], merged: U, *pieces: U) -> U:
    for piece in pieces:
        merged = merge(merged, piece)
    return merged


def _scheduler() -> Any:
    from dask.base import get_scheduler
    from dask.dataframe import DataFrame

    return get_scheduler(cls=DataFrame)


def _compute(graph: dict[Any, Any], root: Any, pieces: list[Any], bar: Progress) -> Any:
    """Run on the user's scheduler, advancing the bar as each piece is made."""
    from dask.callbacks import Callback

    get = _scheduler()
    client: Any = getattr(get, "__self__", None)
    if not hasattr(client, "gather"):
        counted = set(pieces)
        with Callback(posttask=lambda key, *_: bar.advance(key in counted)):
            return get(graph, root)
    from distributed import as_completed

    # A cluster calls no callbacks. The pieces are only watched: they stay on their workers.
    result, *watched = get(graph, [root, *pieces], sync=False)
    for future in as_completed(watched, loop=client.loop):
        future.release()
        bar.advance()
    return result.result()
