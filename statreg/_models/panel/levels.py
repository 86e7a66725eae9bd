"""The levels of an absorbed factor. They may be millions, so numbers never become text."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import Factor, Matrix, Numbers, Value, as_text, sort_text
from statreg._errors import DataError
from statreg._stored import stored


@stored
@dataclass(frozen=True, eq=False)
class Levels:
    """For each variable that ^ combines, its value at each level."""

    values: tuple[Numbers | Factor, ...]

    def __len__(self) -> int:
        return len(self.values[0])

    @staticmethod
    def among(name: str, values: Sequence[Value]) -> tuple[Ints, Levels]:
        """Return the levels that some rows have, and each row's code; -1 where it misses one."""
        vectors = [_checked(name, value) for value in values]
        codes, rows = _numbered(_keys(vectors[0]))
        for vector in vectors[1:]:
            own, own_rows = _numbered(_keys(vector))
            cells = np.where((codes < 0) | (own < 0), np.nan, codes * float(len(own_rows)) + own)
            codes, rows = _numbered(cells)
        return codes, Levels(tuple(vector.take(rows) for vector in vectors))

    def positions_of(self, other: Levels) -> Ints:
        """Find other levels among these; -1 for one that is not."""
        if other is self:
            return np.arange(len(self))
        return np.asarray(self._index.get_indexer(other._index))

    def union(self, other: Levels) -> Levels:
        if not len(new := np.flatnonzero(self.positions_of(other) < 0)):
            return self
        pairs = zip(self.values, other.take(new).values, strict=True)
        return Levels(tuple(_joined(*pair) for pair in pairs))

    def take(self, positions: Ints) -> Levels:
        return Levels(tuple(value.take(positions) for value in self.values))

    def labels(self) -> list[str]:
        """As in fixest, the parts of a combination are joined by _."""
        texts = (_texts(as_text(value)) for value in self.values)
        return ["_".join(parts) for parts in zip(*texts, strict=True)]

    def order(self) -> Ints:
        """Sort as R sorts a factor's levels."""
        return np.lexsort([_ranks(value) for value in reversed(self.values)])

    @cached_property
    def _index(self) -> pd.Index:
        keys = [v.values + 0.0 if isinstance(v, Numbers) else _texts(v) for v in self.values]
        return pd.Index(keys[0]) if len(keys) == 1 else pd.MultiIndex.from_arrays(keys)


def _checked(name: str, value: Value) -> Numbers | Factor:
    if isinstance(value, Matrix):
        raise DataError(f"{name} has several columns, and cannot be absorbed. Put it before the |.")
    if isinstance(value, Numbers) and value.kind == "integer":
        ends = np.fmin.reduce(value.values, initial=0), np.fmax.reduce(value.values, initial=0)
        as_text(replace(value, values=np.array(ends)))  # refuses those too long to tell apart
    return value


def _keys(value: Numbers | Factor) -> Floats:
    if isinstance(value, Numbers):
        return value.values
    return np.where(value.codes < 0, np.nan, value.codes)


def _numbered(keys: Floats) -> tuple[Ints, Ints]:
    """Number the distinct keys, and find a row for each. Compact whole ones need no hashing."""
    low, high = (keys.min(), keys.max()) if len(keys) else (np.nan, np.nan)
    if high < low + 4 * len(keys) and ((slots := (keys - low).astype(np.intp)) + low == keys).all():
        rows = np.full(int(high - low) + 1, -1)
        rows[slots] = np.arange(len(keys))
        return (np.cumsum(rows >= 0, dtype=np.int32) - 1).take(slots), rows[rows >= 0]
    codes, distinct = pd.factorize(keys)
    rows = np.empty(len(distinct) + 1, dtype=np.intp)
    rows[codes] = np.arange(len(keys))
    return codes.astype(np.int32), rows[:-1]


def _texts(value: Factor) -> np.ndarray:
    return np.array(value.levels, dtype=object)[value.codes]


def _joined(one: Numbers | Factor, other: Numbers | Factor) -> Numbers | Factor:
    if isinstance(one, Numbers) and isinstance(other, Numbers):
        return replace(one, values=np.append(one.values, other.values))
    assert isinstance(one, Factor) and isinstance(other, Factor)
    other = other.on_levels(one.levels)
    return replace(one, codes=np.append(one.codes, other.codes), levels=other.levels)


def _ranks(value: Numbers | Factor) -> Floats | Ints:
    if isinstance(value, Numbers):
        return value.values
    return value.codes if value.declared else value.codes_in(sort_text(value.levels))
