"""Each group's values of each column, counted in pieces that merge.

Numbers merge as a tally of their distinct values. Where partitions hold too many for that, the
values lose their last bits, and a second pass fetches those that lie at the quartiles in full.
"""

from __future__ import annotations

import bisect
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._classical.summaries import Moments, Tally
from statreg._design import Factor, Numbers, Table, as_text, sort_text
from statreg._design.column_types import ColumnType, conform, learn_column_types
from statreg._design.levels import check_level_count
from statreg._errors import DataError
from statreg._parts import Parts

CASES = "(cases)"  # the column, if there is one, that says how many cases each row stands for

_MOST_GROUPS = 100
_MOST_VALUES = 20_000  # in a tally of partitions
_CELLS_A_PASS = 2_000_000  # of a frame in memory, whose samples are as large as its columns
_BITS = 52  # of a float, after the first
_QUARTERS = np.linspace(0, 1, 5)


@dataclass(frozen=True)
class Groups:
    """The levels of `by`, then any rows that miss it, and last all rows."""

    by: str | None
    type: ColumnType | None
    levels: tuple[str, ...]
    sizes: tuple[int, ...]

    @property
    def has_missing(self) -> bool:
        return len(self.sizes) > len(self.levels) + 1

    @property
    def names(self) -> tuple[str, ...]:
        return (*self.levels, *(["(missing)"] if self.has_missing else []), "Overall")

    def rows(self, table: Table) -> list[Ints | slice]:
        if self.by is None or self.type is None:
            return [slice(None)]
        codes = as_text(conform(table.value(self.by), self.type, self.by)).codes_in(self.levels)
        wanted = [*range(len(self.levels)), *([-1] if self.has_missing else [])]
        return [*(np.flatnonzero(codes == code) for code in wanted), slice(None)]


@dataclass(frozen=True)
class Sample:
    """One group's numbers."""

    moments: Moments
    numbers: Floats | Tally  # tallied only on demand, since that sorts them
    lost_bits: int = 0

    @staticmethod
    def of(values: Floats, cases: Ints | None) -> Sample:
        if cases is None:
            return Sample(Moments.of(present := _present(values)), present)
        tally = _tally(values, cases)
        return Sample(_moments(tally), tally)

    @cached_property
    def tally(self) -> Tally:
        return self.numbers if isinstance(self.numbers, Tally) else Tally.of(self.numbers)

    @property
    def is_whole(self) -> bool:
        values = self.numbers.values if isinstance(self.numbers, Tally) else self.numbers
        return not self.lost_bits and all((np.floor(x) == x).all() for x in (values[:9], values))

    def rounded(self, bits: int) -> Sample:
        if not bits:
            return self
        shorter = Tally(_truncated(self.tally.values, bits), self.tally.counts)
        return Sample(self.moments, Tally.pooled([shorter]), bits)

    def at_most(self, size: int) -> Sample:
        def fits(bits: int) -> bool:
            shorter = _truncated(self.tally.values, bits)
            return int(np.count_nonzero(shorter[1:] != shorter[:-1])) < size

        if self.moments.n <= size or len(self.tally.values) <= size:
            return self
        return self.rounded(bisect.bisect_left(range(_BITS), True, key=fits))

    def __add__(self, other: Sample) -> Sample:
        bits = max(self.lost_bits, other.lost_bits)
        tally = Tally.pooled([self.rounded(bits).tally, other.rounded(bits).tally])
        return Sample(self.moments + other.moments, tally, bits).at_most(_MOST_VALUES)

    def around_quartiles(self) -> tuple[Floats, Floats, Floats]:
        """Return the values below and above each quartile and end, and how far between it lies."""
        positions = (self.moments.n - 1) * _QUARTERS
        ranks = np.array([np.floor(positions), np.ceil(positions)], dtype=np.intp)
        if isinstance(self.numbers, Tally):
            below, above = self.tally.values[
                self.tally.counts.cumsum().searchsorted(ranks, "right")
            ]
        else:
            below, above = _at_ranks(self.numbers, ranks)
        return below, above, positions % 1


def _at_ranks(values: Floats, ranks: Ints) -> Floats:
    """Select one rank at a time, which numpy does several times faster than all at once."""
    wanted, places = np.unique(ranks, return_inverse=True)
    work, start, found = values.copy(), 0, []
    for rank in wanted:
        rest = work[start:]
        if rank in (start, len(work) - 1):
            found.append(rest.min() if rank == start else rest.max())
        else:
            rest.partition(rank - start)
            found.append(work[rank])
            start = rank + 1
    return np.array(found)[places].reshape(ranks.shape)


def _tally(values: Floats, cases: Ints | None) -> Tally:
    known = ~np.isnan(values)
    if cases is None:
        return Tally.of(values[known])
    return Tally.pooled([Tally(values[known], cases[known])])


def _moments(tally: Tally) -> Moments:
    n, values = tally.n, tally.values
    if not n:
        return Moments.of(values)
    with np.errstate(all="ignore"):  # of one case, and of infinite values
        mean = values[0] + (values - values[0]) @ tally.counts / n
        return Moments(
            n, float(mean), float(np.sqrt((values - mean) ** 2 @ tally.counts / (n - 1)))
        )


@dataclass(frozen=True)
class Column:
    """Numbers have a sample for each group; text has, for each, its counts by level."""

    name: str
    type: ColumnType
    samples: tuple[Sample, ...] = ()
    counts: tuple[pd.Series, ...] = ()

    def __add__(self, other: Column) -> Column:
        counts = tuple(
            pd.concat(both).groupby(level=0, sort=False).sum()
            for both in zip(self.counts, other.counts, strict=True)
        )
        check_level_count(max(map(len, counts), default=0), self.name)
        samples = tuple(a + b for a, b in zip(self.samples, other.samples, strict=True))
        return replace(self, samples=samples, counts=counts)

    @property
    def distinct(self) -> int:
        return len(self.counts[-1] if self.counts else self.samples[-1].tally.values)

    def by_level(self) -> Sequence[pd.Series]:
        """Count each group's levels. Each distinct number is a level."""
        return self.counts or [self._as_levels(sample.tally) for sample in self.samples]

    def _as_levels(self, tally: Tally) -> pd.Series:
        assert self.type.kind not in ("text", "factor")
        text = as_text(Numbers(tally.values, self.type.kind, self.type.zone))
        counts = np.bincount(text.codes, tally.counts, len(text.levels)).astype(np.intp)
        return pd.Series(counts, pd.Index(text.levels, dtype=object))

    def in_order(self, found: Sequence[str]) -> tuple[str, ...]:
        """Put levels in order: as declared, alphabetically, or by size, as numbers come."""
        if self.type.kind == "factor":
            return self.type.levels
        return sort_text(found) if self.type.kind == "text" else tuple(found)


def find_groups(tables: Parts[Table], by: str | None) -> Groups:
    everyone = Groups(None, None, (), (tables.reduce(_size, int.__add__),))
    if by is None:
        return everyone
    (column,) = count_columns(tables, learn_column_types(tables, [by]), [by], everyone)
    if (count := column.distinct) > _MOST_GROUPS:
        rounded = any(sample.lost_bits for sample in column.samples)
        raise DataError(
            f"{by!r} has {'over ' if rounded else ''}{count:,} different values, and at most "
            f"{_MOST_GROUPS} groups fit side by side. Merge them into fewer, for example with "
            "pandas.cut."
        )
    (counts,) = column.by_level()
    levels = tuple(level for level in column.in_order(list(counts.index)) if level in counts.index)
    sizes = [int(counts[level]) for level in levels]
    missing = everyone.sizes[0] - sum(sizes)
    return Groups(
        by, column.type, levels, (*sizes, *([missing] if missing else []), *everyone.sizes)
    )


def _cases(table: Table, rows: Ints | slice) -> Ints | None:
    cases = table.given.get(CASES)
    return cases.values[rows].astype(np.intp) if isinstance(cases, Numbers) else None


def _size(table: Table) -> int:
    return len(table) if (cases := _cases(table, slice(None))) is None else int(cases.sum())


def count_columns(
    tables: Parts[Table], types: Mapping[str, ColumnType], names: Sequence[str], groups: Groups
) -> Iterator[Column]:
    in_memory = len(tables.sample)
    step = max(1, _CELLS_A_PASS // max(1, in_memory))
    parts = tables.map(partial(_with_rows, groups))
    for start in range(0, len(names), step):
        batch = {name: types[name] for name in names[start : start + step]}
        columns = parts.reduce(partial(_count, batch, max(_MOST_VALUES, in_memory)), _add_all)
        yield from _with_exact_quartiles(parts, columns)


_Part = tuple[Table, list[Ints | slice]]


def _with_rows(groups: Groups, table: Table) -> _Part:
    return table, groups.rows(table)


def _count(types: Mapping[str, ColumnType], most_values: int, part: _Part) -> list[Column]:
    table, groups = part
    columns = []
    for name, kind in types.items():
        value = conform(table.value(name), kind, name)
        if isinstance(value, Factor):
            levels = pd.Index(value.levels, dtype=object)
            found = (
                np.bincount(value.codes[rows] + 1, _cases(table, rows), len(levels) + 1)[1:]
                for rows in groups
            )
            counts = (pd.Series(own.astype(np.intp), levels) for own in found)
            columns.append(Column(name, kind, counts=tuple(own[own > 0] for own in counts)))
        else:
            samples = (Sample.of(value.values[rows], _cases(table, rows)) for rows in groups)
            columns.append(Column(name, kind, tuple(own.at_most(most_values) for own in samples)))
    return columns


def _add_all(first: list[Column], second: list[Column]) -> list[Column]:
    return [one + other for one, other in zip(first, second, strict=True)]


def _present(values: Floats) -> Floats:
    return values[~missing] if (missing := np.isnan(values)).any() else values


def _truncated(values: Floats, bits: int) -> Floats:
    """Clear the last bits, which moves values towards zero and keeps their order."""
    return np.asarray((values.view(np.int64) & np.int64(-1 << bits)).view(np.float64))


_Place = tuple[str, int]  # a column and a group


def _with_exact_quartiles(parts: Parts[_Part], columns: list[Column]) -> list[Column]:
    wanted = {
        (column.name, group): (column.type, s.lost_bits, np.concatenate(s.around_quartiles()[:2]))
        for column in columns
        for group, s in enumerate(column.samples)
        if s.lost_bits
    }
    if not wanted:
        return columns
    fetched = parts.reduce(partial(_fetch, wanted), _pool_all)

    def refined(sample: Sample, place: _Place) -> Sample:
        if place not in wanted:
            return sample
        others = ~np.isin(sample.tally.values, wanted[place][2])
        rest = Tally(sample.tally.values[others], sample.tally.counts[others])
        return replace(sample, numbers=Tally.pooled([rest, fetched[place]]))

    return [
        replace(c, samples=tuple(refined(s, (c.name, group)) for group, s in enumerate(c.samples)))
        for c in columns
    ]


def _fetch(
    wanted: Mapping[_Place, tuple[ColumnType, int, Floats]], part: _Part
) -> dict[_Place, Tally]:
    table, groups = part
    fetched = {}
    for (name, group), (kind, bits, rounded) in wanted.items():
        value = conform(table.value(name), kind, name)
        assert isinstance(value, Numbers)
        values = value.values[groups[group]]
        near = np.where(np.isin(_truncated(values, bits), rounded), values, np.nan)
        fetched[name, group] = _tally(near, _cases(table, groups[group]))
    return fetched


def _pool_all(first: dict[_Place, Tally], second: dict[_Place, Tally]) -> dict[_Place, Tally]:
    return {place: Tally.pooled([tally, second[place]]) for place, tally in first.items()}
