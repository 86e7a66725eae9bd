"""What was learned from the training data, and the rows that a model sees."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any, Literal

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design.evaluate import Learned, Scope, require_columns
from statreg._design.operators import numbers, vector
from statreg._design.tables import as_table
from statreg._design.values import Contrast, Factor, Kind, Numbers, Value, as_text
from statreg._errors import DataError, Note, listing, suggestion
from statreg._formula import Formula, Node

LOGICAL_LEVELS = ("FALSE", "TRUE")


@dataclass(frozen=True)
class Variable:
    """One expression of a formula, as it came out on the training rows."""

    label: str
    node: Node
    kind: Kind | Literal["factor", "matrix"]
    levels: tuple[str, ...] = ()  # of a factor, and of a logical predictor in a regression
    ordered: bool = False
    contrast: Contrast | None = None  # set by C()
    columns: tuple[str, ...] = ()  # of a matrix
    positional: bool = False  # made from row positions, as I(1:32) is, and so unfit for new rows

    def settle(self, value: Value) -> Value:
        """Recode to this variable's levels, if it has any. Other levels become missing."""
        if self.kind != "factor" and not self.levels:
            return value
        codes = as_text(vector(value)).codes_in(self.levels)
        return Factor(codes, self.levels, self.ordered)


@dataclass(frozen=True)
class Schema:
    formula: Formula
    response: Variable
    predictors: Mapping[str, Variable]  # by label, in the formula's order
    offsets: tuple[Variable, ...]
    weights: Node | None
    learned: Learned

    @property
    def predictor_columns(self) -> list[str]:
        """The columns that new data needs for a prediction."""
        variables = (*self.predictors.values(), *self.offsets)
        return list(dict.fromkeys(c for v in variables for c in self.learned.row_columns(v.node)))


@dataclass(frozen=True)
class Grouping:
    codes: Ints  # positions in labels, which may hold more than occur
    labels: pd.Index


@dataclass(frozen=True)
class ModelFrame:
    """Evaluated variables. A factor's codes refer to the levels of its Variable."""

    index: pd.Index
    predictors: Mapping[str, Value]
    response: Value | None = None
    weights: Floats | None = None
    offset: Floats | None = None
    clusters: tuple[Grouping, ...] = ()
    rows: Ints | None = None  # positions in the user's frame; None where no row was left out
    notes: tuple[Note, ...] = ()

    def __len__(self) -> int:
        return len(self.index)

    def row_labels(self) -> pd.Index:
        """The index for a result. Renaming it there must not reach the model."""
        return self.index.copy()


def evaluate_rows(
    schema: Schema,
    data: Any,
    *,
    unseen: Literal["error", "missing"] = "error",
    response: bool = False,
    weights: bool = False,
) -> ModelFrame:
    """Evaluate the predictors on new data. Every row stays, with its missing values."""
    table = as_table(data)
    scope = Scope(table, schema.learned)
    require_columns(table, schema.predictor_columns)

    def evaluate(variable: Variable) -> Value:
        if variable.positional:
            raise DataError(
                f"{variable.label} is made from row positions, which new data does not share. "
                "Add it to the data as a column and fit again."
            )
        value = scope.evaluate(variable.node)
        settled = variable.settle(value)
        if variable.kind == "factor" and unseen == "error":
            _refuse_unseen(variable, as_text(vector(value)), settled)
        return settled

    frame = ModelFrame(
        table.index,
        {label: evaluate(variable) for label, variable in schema.predictors.items()},
        offset=total_offset([evaluate(variable) for variable in schema.offsets]),
    )
    if response:
        require_columns(table, schema.learned.row_columns(schema.response.node))
        frame = replace(frame, response=evaluate(schema.response))
    if weights and schema.weights is not None:
        require_columns(table, schema.learned.row_columns(schema.weights))
        values = numbers(scope.evaluate(schema.weights)).values
        frame = replace(frame, weights=np.broadcast_to(values, len(table)))
    return replace(frame, notes=tuple(dict.fromkeys(scope.notes)))


def total_offset(offsets: list[Value]) -> Floats | None:
    parts = [value.values for value in offsets if isinstance(value, Numbers)]
    return sum(parts[1:], parts[0]) if parts else None


def _refuse_unseen(variable: Variable, found: Factor, settled: Value) -> None:
    lost = found.codes[settled.missing() & ~found.missing()]
    if len(lost):
        levels = [found.levels[code] for code in pd.unique(lost)]
        raise DataError(
            f"{variable.label} has the level {listing(map(repr, levels))}, which the model was "
            f"not fitted on.{suggestion(levels[0], variable.levels[:1000])} The known levels are "
            f"{listing(map(repr, variable.levels), 12)}. Correct or drop those rows."
        )
