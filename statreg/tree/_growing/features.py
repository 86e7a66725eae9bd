"""The columns that a tree can split on."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats
from statreg._design import Factor, Matrix, ModelFrame, Schema, Variable
from statreg._errors import FormulaError
from statreg._stored import stored


@stored
@dataclass(frozen=True)
class Feature:
    """A predictor, or one column of a predictor such as poly(x, 2)."""

    name: str
    variable: Variable
    column: int = 0

    @property
    def levels(self) -> tuple[str, ...]:
        return self.variable.levels

    @property
    def truths(self) -> tuple[str, ...]:
        """The names of a logical predictor's two values."""
        return "FALSE", "TRUE"


def list_features(schema: Schema) -> tuple[Feature, ...]:
    for term in schema.formula.terms:
        if len(term) > 1:
            raise FormulaError(
                f"A tree finds interactions itself, and cannot take the term {':'.join(term)}. "
                f"Write {' + '.join(term)}."
            )
    if not schema.predictors:
        raise FormulaError("A tree needs a predictor to split on. Name one, or write . for all.")
    return tuple(
        Feature(variable.name + suffix * (len(variable.columns) > 1), variable, column)
        for variable in schema.predictors.values()
        for column, suffix in enumerate(variable.columns or ("",))
    )


def feature_matrix(
    features: Sequence[Feature], frame: ModelFrame, wanted: Iterable[int] | None = None
) -> Floats:
    """Return features by rows, with a factor as its codes. Only the wanted ones are filled in."""
    x = np.empty((len(features), len(frame)))
    for position in range(len(features)) if wanted is None else wanted:
        feature = features[position]
        value = frame.predictors[feature.variable.label]
        if isinstance(value, Factor):
            x[position] = value.by_level(np.arange(len(value.levels), dtype=float))
        elif isinstance(value, Matrix):
            x[position] = value.values[:, feature.column]
        else:
            x[position] = value.values
    return x
