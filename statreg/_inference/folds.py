"""Deal rows into folds for cross-validation. Only their number, their order and the seed count."""

from collections.abc import Callable
from functools import partial
from numbers import Integral
from typing import TypeVar

import numpy as np

from statreg._arrays import Bools, Ints
from statreg._errors import StatregError
from statreg._parts import InMemory, Parts, numbered

T = TypeVar("T")

_RUN = 2**20  # rows of a Dask frame that are shuffled together, so that memory stays bounded


def deal(
    parts: Parts[T], counted: Callable[[T], Bools], rows: int, folds: int, seed: int
) -> Parts[tuple[T, Ints]]:
    """Give each part the fold of each of its rows, from 0; or -1 where `counted` is false.

    `rows` is the number of counted rows in all parts.
    """
    if not (isinstance(folds, Integral) and 2 <= folds <= rows):
        raise StatregError(
            f"folds={folds!r} is not possible. Give a whole number from 2 to the {rows:,} rows."
        )
    if not (isinstance(seed, Integral) and seed >= 0):
        raise StatregError(f"seed={seed!r} is not possible. Give a whole number from 0 up.")
    run = rows if isinstance(parts, InMemory) else _RUN
    started = numbered(parts, partial(_count, counted))
    return started.map(partial(_deal_part, counted, rows, run, folds, seed))


def _count(counted: Callable[[T], Bools], part: T) -> int:
    return int(np.count_nonzero(counted(part)))


def _deal_part(
    counted: Callable[[T], Bools], rows: int, run: int, count: int, seed: int, own: tuple[T, int]
) -> tuple[T, Ints]:
    part, start = own
    folds = np.full(len(is_counted := counted(part)), -1)
    stop, first = start + np.count_nonzero(is_counted), start - start % run
    if stop > start:
        shuffled = [
            at + np.random.default_rng([seed, at] if at else seed).permutation(min(run, rows - at))
            for at in range(first, stop, run)
        ]
        folds[is_counted] = np.concatenate(shuffled)[start - first : stop - first] % count
    return part, folds
