"""Evaluate one part of the training data and drop its unusable rows, keeping the reasons."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import reduce
from itertools import compress

import numpy as np
import pandas as pd

from statreg._arrays import Bools, Floats, Ints, side_by_side
from statreg._design.evaluate import Learned, Scope
from statreg._design.functions.survival import is_strata
from statreg._design.levels import (
    MAX_COLUMNS,
    check_coefficient_count,
    check_level_count,
    refuse_measurements,
)
from statreg._design.operators import numbers, stretched
from statreg._design.schema import Grouping
from statreg._design.tables import Table
from statreg._design.values import Factor, Matrix, Numbers, Value
from statreg._errors import DataError, Note
from statreg._formula import Constant, Formula, Node, deparse, error_at, logarithm, walk
from statreg._stored import stored

_MANY_ROWS = 10_000


@stored
@dataclass(frozen=True)
class RowCounts:
    """What happened to the rows. The counts of partitions add up."""

    total: int = 0
    selected: int = 0  # by subset
    kept: int = 0
    weighted: int = 0  # kept, with a weight above zero
    missing: Counter[str] = field(default_factory=Counter)  # dropped rows, by column
    produced: Counter[str] = field(default_factory=Counter)  # by the term that made the NA
    levels: Mapping[str, Counter[str]] = field(default_factory=dict)  # kept rows, by variable
    notes: tuple[Note, ...] = ()
    uninformative: int = 0  # complete rows that the model then left out, such as singletons

    @property
    def dropped(self) -> int:
        """For missing values."""
        return self.selected - self.kept - self.uninformative

    def __add__(self, other: RowCounts) -> RowCounts:
        levels = {label: counts + other.levels[label] for label, counts in self.levels.items()}
        for label, counts in levels.items():
            check_level_count(len(counts), label)
        return RowCounts(
            self.total + other.total,
            self.selected + other.selected,
            self.kept + other.kept,
            self.weighted + other.weighted,
            self.missing + other.missing,
            self.produced + other.produced,
            levels,
            tuple(dict.fromkeys(self.notes + other.notes)),
        )


@dataclass(frozen=True)
class Kept:
    """The usable rows of one part, before the levels are settled over all parts."""

    table: Table
    index: pd.Index
    rows: Ints | None
    values: Mapping[str, Value]
    weights: Floats | None
    clusters: tuple[Grouping, ...]
    row_counts: RowCounts


@stored
@dataclass(frozen=True)
class Needs:
    """What a kind of model asks of its predictors."""

    complete_rows: bool = True  # otherwise a row stays while it has one predictor
    coefficients: bool = True  # otherwise factors keep unused levels, and logicals stay numbers
    times: bool = False  # the response may be Surv()
    sections: bool = False  # whether it can absorb factors and use instruments


@dataclass(frozen=True)
class RowRule:
    """Evaluates a table, and keeps the rows that the model can use."""

    formula: Formula
    learned: Learned
    weights: Node | None
    subset: Node | None
    clusters: tuple[str, ...]
    complete: tuple[Node, ...]
    needs: Needs

    def __call__(self, table: Table) -> Kept:
        scope = Scope(table, self.learned)
        nodes = {**self.formula.variables, **{deparse(node): node for node in self.complete}}
        values = {label: _per_row(node, scope) for label, node in nodes.items()}
        if self.weights is not None:
            nodes["(weights)"] = self.weights
            values["(weights)"] = numbers(_per_row(self.weights, scope))
        clusters = {name: Grouping(*pd.factorize(table.series(name))) for name in self.clusters}
        doubtful = _not_all_finite(values, len(table))
        gaps = {label: gap for label in doubtful if (gap := values[label].missing()).any()}
        gaps |= {f"({n})": gap for n, group in clusters.items() if (gap := group.codes < 0).any()}
        selected = self._selected(scope)
        if not self.needs.complete_rows:
            gaps = self._fatal(gaps)
        dropped = self._dropped(gaps, selected)
        rows = None if dropped is None and selected is None else _rows(selected, dropped)
        index = table.index if rows is None else table.index[rows]
        missing, produced = self._blame(gaps, dropped, nodes, scope)
        if rows is not None:
            values = {label: value.take(rows) for label, value in values.items()}
            clusters = {n: Grouping(g.codes[rows], g.labels) for n, g in clusters.items()}
        self._refuse_infinite({label: values[label] for label in doubtful}, index)
        weights = None if self.weights is None else _checked_weights(values["(weights)"], index)
        row_counts = RowCounts(
            total=len(table),
            selected=len(table) if selected is None else int(selected.sum()),
            kept=len(index),
            weighted=len(index) if weights is None else int(np.count_nonzero(weights)),
            missing=missing,
            produced=produced,
            levels={
                label: self._level_counts(value, label)
                for label in (self.formula.response, *self.formula.regressors)
                if isinstance(value := values[label], Factor)
            },
            notes=tuple(dict.fromkeys(scope.notes)),
        )
        return Kept(table, index, rows, values, weights, tuple(clusters.values()), row_counts)

    def _level_counts(self, value: Factor, label: str) -> Counter[str]:
        counts = value.counts()
        used = list(compress(value.levels, counts.tolist()))
        # Refuse now what would be refused later, before so many levels are counted and sorted.
        if len(used) > MAX_COLUMNS:
            if not value.declared:
                refuse_measurements(self.formula.variables[label], used, len(value))
            is_term = label != self.formula.response and not is_strata(
                self.formula.variables[label]
            )
            if self.needs.coefficients and is_term:
                check_coefficient_count(label, len(used), len(value))
            check_level_count(len(used), label)
        return Counter(dict(zip(used, counts[counts > 0].tolist(), strict=True)))

    def _selected(self, scope: Scope) -> Bools | None:
        if self.subset is None:
            return None
        value = scope.evaluate(self.subset)
        if not (isinstance(value, Numbers) and value.kind == "logical"):
            raise DataError(
                'subset must be true or false for each row, such as subset="year > 2000". '
                "To pick rows by position or label, use data.iloc or data.loc."
            )
        if len(value) not in (1, len(scope.table)):
            raise DataError(f"subset has {len(value)} values for {len(scope.table)} rows.")
        return np.asarray(stretched(value, len(scope.table)).values == 1)

    def _dropped(self, gaps: dict[str, Bools], selected: Bools | None) -> Bools | None:
        if not gaps:
            return None
        dropped: Bools = reduce(np.logical_or, gaps.values())
        return dropped if selected is None else dropped & selected

    def _fatal(self, gaps: dict[str, Bools]) -> dict[str, Bools]:
        """A missing predictor costs a row only where all of them are missing."""
        predictors = self.formula.predictors
        fatal = {n: gaps[n] for n in (self.formula.response, *self.formula.offsets) if n in gaps}
        if predictors and all(label in gaps for label in predictors):
            none_present = reduce(np.logical_and, (gaps[label] for label in predictors))
            fatal |= dict.fromkeys(predictors, none_present)
        return fatal

    def _blame(
        self, gaps: dict[str, Bools], dropped: Bools | None, nodes: dict[str, Node], scope: Scope
    ) -> tuple[Counter[str], Counter[str]]:
        """Charge each dropped row to the columns that it misses, or else to the term."""
        by_column: dict[str, Bools] = {}
        produced: Counter[str] = Counter()
        if dropped is None:
            return Counter(), Counter()
        for label, gap in gaps.items():
            unexplained = lost = gap & dropped
            for column in self.learned.row_columns(nodes[label]) if label in nodes else ():
                absent = scope.table.value(column).missing() & lost
                by_column[column] = by_column.get(column, False) | absent
                unexplained = unexplained & ~absent
            if label not in nodes:
                by_column[label[1:-1]] = by_column.get(label[1:-1], False) | lost
            elif Constant("NA") in walk(nodes[label]):
                by_column[label] = unexplained  # the user asked for these to be missing
            else:
                produced[deparse(nodes[label])] = int(unexplained.sum())
        return +Counter({name: int(lost.sum()) for name, lost in by_column.items()}), +produced

    def _refuse_infinite(self, values: Mapping[str, Value], index: pd.Index) -> None:
        used = {self.formula.response, *self.formula.offsets, "(weights)"}
        used.update(self.formula.regressors if self.needs.complete_rows else ())
        for label, value in values.items():
            if label in used and not isinstance(value, Factor) and np.isinf(value.values).any():
                rows = np.asarray(np.isinf(value.values).reshape(len(value), -1).any(axis=1))
                is_log = logarithm(self.formula.variables.get(label, Constant("NA")))
                cause = " The log of zero is -Inf; log1p(x) allows zeros." if is_log else ""
                raise DataError(
                    f"{_role(label)} is infinite in {rows.sum():,} of the rows, first in row "
                    f"{row_label(index, rows)}.{cause} Correct those rows, or leave them out with "
                    "subset."
                )


def row_label(index: pd.Index, where: Bools) -> str:
    """Name the first row that is true, for a message."""
    return repr(index[[int(where.argmax())]].tolist()[0])


def _role(label: str) -> str:
    return "The weight" if label == "(weights)" else label


def _per_row(node: Node, scope: Scope) -> Value:
    value, count = scope.evaluate(node), len(scope.table)
    if len(value) == count:
        return value
    if len(value) == 1 and not scope.depends_on_rows(node):
        message = "This is one value, the same for every row. A term must vary with a column."
    else:
        message = f"This has {len(value):,} values, and the data has {count:,} rows."
    raise error_at(node.span, message)


def _not_all_finite(values: Mapping[str, Value], count: int) -> list[str]:
    """List the variables that may hold NA or Inf. A sum finds out without a temporary array."""
    plain = {label: v.values for label, v in values.items() if isinstance(v, Numbers)}
    with np.errstate(all="ignore"):
        if count < _MANY_ROWS:
            sums = [column.sum() for column in plain.values()]
        else:
            ones = np.ones(count)
            runs = side_by_side(list(plain.values()))
            sums = [total for run in runs for total in _row_sums(run, ones)]
    finite = {label for label, total in zip(plain, sums, strict=True) if abs(total) < np.inf}
    return [label for label in values if label not in finite]


def _row_sums(matrix: Floats, ones: Floats) -> Floats:
    suits_blas = len(matrix) > 1 and min(matrix.strides) == matrix.itemsize
    return np.asarray(matrix @ ones if suits_blas else matrix.sum(axis=1))


def _rows(selected: Bools | None, dropped: Bools | None) -> Ints:
    if dropped is None:
        assert selected is not None
        return np.flatnonzero(selected)
    return np.flatnonzero(~dropped if selected is None else selected & ~dropped)


def _checked_weights(value: Value, index: pd.Index) -> Floats:
    assert not isinstance(value, Factor | Matrix)
    if (bad := ~(value.values >= 0)).any():
        first = value.values[bad][0]
        raise DataError(
            f"The weight of row {row_label(index, bad)} is "
            f"{'missing' if np.isnan(first) else f'negative ({first:g})'}. "
            "Weights must be zero or more; a zero leaves a row out of the fit."
        )
    return value.values
