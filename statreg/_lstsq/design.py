"""A design matrix that is never stored whole: blocks of its rows are made when they are needed.

A block has one row for each column of the design, so that each column is contiguous.
"""

from dataclasses import dataclass
from functools import cached_property
from operator import add

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._lstsq.blocks import fold_blocks, join_blocks


@dataclass(frozen=True)
class Lookup:
    """Columns whose values follow from a code: row i holds table[:, codes[i]]."""

    codes: Ints
    table: Floats


@dataclass(frozen=True)
class Dense:
    """Every product of one column from each part, the first part varying fastest."""

    columns: range
    parts: tuple[Floats | Lookup, ...]  # an array has one row for each of its columns

    def block(self, rows: slice | Ints) -> Floats:
        product, *others = (
            part.table.take(part.codes[rows], axis=1) if isinstance(part, Lookup) else part[:, rows]
            for part in self.parts
        )
        for other in others:
            product = (other[:, None] * product).reshape(len(other) * len(product), -1)
        return product


@dataclass(frozen=True)
class _Picked(Dense):
    rows: Ints

    def block(self, rows: slice | Ints) -> Floats:
        return super().block(self.rows[rows])


@dataclass(frozen=True)
class Indicator:
    """Columns of which each row fills at most one: column codes[i] holds values[i], or 1.

    The code len(columns) fills none.
    """

    columns: range
    codes: Ints
    values: Floats | None = None

    def times(self, rows: slice, numbers: Floats) -> Floats:
        return numbers if self.values is None else numbers * self.values[rows]

    def sums(self, rows: slice, numbers: Floats) -> Floats:
        """Return the products of these columns with one other column."""
        count = len(self.columns)
        sums = np.bincount(self.codes[rows], self.times(rows, numbers), count + 1)
        return np.asarray(sums[:count], dtype=float)


@dataclass(frozen=True)
class Design:
    """With an intercept, column 0 is all ones and belongs to no Dense or Indicator."""

    rows: int
    width: int
    intercept: bool
    dense: tuple[Dense, ...]
    indicators: tuple[Indicator, ...] = ()
    threads: int = 1

    @cached_property
    def dense_columns(self) -> Ints:
        return np.array([at for dense in self.dense for at in dense.columns], dtype=np.intp)

    def take(self, rows: Ints) -> "Design":
        """Keep some rows, without a copy of the dense columns."""
        dense = tuple(_Picked(own.columns, own.parts, rows) for own in self.dense)
        indicators = tuple(
            Indicator(
                own.columns, own.codes[rows], None if own.values is None else own.values[rows]
            )
            for own in self.indicators
        )
        return Design(len(rows), self.width, self.intercept, dense, indicators, self.threads)

    def fill_dense(self, rows: slice, shift: Floats, out: Floats) -> None:
        """Write the dense columns, less their shift, into consecutive rows of `out`."""
        at = 0
        for dense in self.dense:
            start, stop = dense.columns.start, dense.columns.stop
            np.subtract(dense.block(rows), shift[start:stop, None], out=out[at : at + stop - start])
            at += stop - start

    def block(self, rows: slice, shift: Floats | None = None, out: Floats | None = None) -> Floats:
        """Return all columns, less their shift. That of the intercept is 0."""
        count = len(range(self.rows)[rows])
        out = np.empty((self.width, count)) if out is None else out
        out[: self.intercept] = 1.0
        for dense in self.dense:
            span = slice(dense.columns.start, dense.columns.stop)
            np.subtract(
                dense.block(rows), 0.0 if shift is None else shift[span, None], out=out[span]
            )
        for indicator in self.indicators:
            own = out[indicator.columns.start : indicator.columns.stop]
            codes, values = indicator.codes[rows], indicator.times(rows, np.ones(count))
            filled = np.flatnonzero(codes < len(own))
            own[:] = 0.0
            own[codes[filled], filled] = values[filled]
            if shift is not None and shift[indicator.columns].any():
                own -= shift[indicator.columns, None]
        return out

    def block_times(self, rows: slice, coef: Floats, shift: Floats) -> Floats:
        """Return coef @ block, for one vector or a stack of them, without making dummies."""
        if len(self.dense) == 1 and not shift.any():
            dense = self.dense[0].block(rows)
        else:
            dense = np.empty((len(self.dense_columns), len(range(self.rows)[rows])))
            self.fill_dense(rows, shift, dense)
        total = coef[..., self.dense_columns] @ dense
        if self.intercept:
            total += coef[..., :1]
        for indicator in self.indicators:
            own = coef[..., indicator.columns.start : indicator.columns.stop]
            padded = np.concatenate([own, np.zeros_like(own[..., :1])], axis=-1)
            total += indicator.times(rows, padded.take(indicator.codes[rows], axis=-1))
            if shift[indicator.columns].any():
                total -= own @ shift[indicator.columns, None]
        return total

    def times(self, coef: Floats, shift: Floats) -> Floats:
        """Return (X - shift) @ coef."""
        width = len(self.dense_columns) + 2
        return join_blocks(
            self.rows, width, self.threads, lambda b: self.block_times(b, coef, shift)
        )

    def group_sums(self, shift: Floats, multiplier: Floats, codes: Ints, count: int) -> Floats:
        """Sum the rows of (X - shift) * multiplier within groups. Returns columns by groups."""

        def sums(rows: slice) -> Floats:
            groups, factor = codes[rows], multiplier[rows]
            dense = np.empty((len(self.dense_columns), len(groups)))
            self.fill_dense(rows, shift, dense)
            dense *= factor
            out = np.empty((self.width, count))
            out[: self.intercept] = np.bincount(groups, factor, count)
            for at, column in zip(self.dense_columns, dense, strict=True):
                out[at] = np.bincount(groups, column, count)
            for indicator in self.indicators:
                size = len(indicator.columns)
                cells = indicator.codes[rows] * count + groups
                table = np.bincount(cells, indicator.times(rows, factor), (size + 1) * count)
                out[indicator.columns] = table.reshape(size + 1, count)[:size]
            return out

        width = len(self.dense_columns) + 1
        least_rows = max(16_384, 2 * count * self.width // width)
        return fold_blocks(self.rows, width, self.threads, sums, add, least_rows)


@dataclass(frozen=True)
class Problem:
    """Minimise the sum of weights * (response - X @ coef)**2 over one part of the rows.

    The solver works on the augmented columns [1, X without its intercept, response]. The column
    of ones is there even without an intercept, because it tells how much each column varies.
    """

    design: Design
    response: Floats
    weights: Floats | None = None

    @property
    def lead(self) -> int:
        """The augmented position of the design's first column."""
        return int(not self.design.intercept)

    @property
    def width(self) -> int:
        return self.lead + self.design.width + 1

    def block(self, rows: slice, shift: Floats) -> Floats:
        """Return the augmented columns less their shift, not weighted."""
        response = self.response[rows]
        out = np.empty((self.width, len(response)))
        out[0] = 1.0
        self.design.block(rows, shift[self.lead : -1], out[self.lead : -1])
        np.subtract(response, shift[-1], out=out[-1])
        return out

    def weighted(self, rows: slice, block: Floats) -> Floats:
        """Multiply a block, in place, by the roots of the weights."""
        if self.weights is not None:
            block *= np.sqrt(self.weights[rows])
        return block
