"""The design rows of made-up cases, of which only some values are given."""

from collections.abc import Mapping
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._design import Factor, Matrix, ModelFrame, Numbers, Scope, Value, Variable, as_table
from statreg._regression.matrix import design_of, incomplete
from statreg._regression.record import Fit


class Column(NamedTuple):
    """Marks a value as that of a column of the data, from which variables are then computed."""

    name: str


Case = Mapping[str | Column, Any]  # by a variable's label: a number, or a level's position


def design_change(fit: Fit, before: Case, after: Case) -> Floats:
    """Subtract two design rows; NaN where a case cannot exist, as with the log of a negative.

    A variable that the cases leave open is zero in both, and cancels.
    """
    columns = {key.name: [before[key], after[key]] for key in before if isinstance(key, Column)}
    scope = Scope(as_table(columns), fit.schema.learned)

    def pair(variable: Variable) -> Value:
        needed = fit.schema.learned.row_columns(variable.node)
        if needed and all(name in columns for name in needed) and not variable.positional:
            return variable.settle(scope.evaluate(variable.node))
        given = np.array([before.get(variable.label, 0), after.get(variable.label, 0)])
        if variable.levels:
            return Factor(given, variable.levels)
        if variable.kind == "matrix":
            return Matrix(np.outer(given, np.ones(len(variable.columns))), variable.columns)
        return Numbers(given.astype(float))

    frame = ModelFrame(pd.RangeIndex(2), {n: pair(v) for n, v in fit.schema.predictors.items()})
    with np.errstate(all="ignore"):
        change = np.diff(design_of(fit.layout, frame, 1).block(slice(0, 2)), axis=1).T
        return change * np.nan if incomplete(frame).any() else change
