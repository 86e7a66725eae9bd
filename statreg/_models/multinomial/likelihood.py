"""Each class but the first has a linear predictor: the log of its odds against the first."""

from dataclasses import dataclass
from functools import partial
from itertools import combinations_with_replacement

import numpy as np

from statreg._arrays import Floats
from statreg._lstsq import fold_blocks
from statreg._models.likelihood.basis import Basis
from statreg._models.likelihood.newton import Point
from statreg._models.likelihood.record import Likelihood
from statreg._models.regression.observations import Observations
from statreg._parts import Parts


def log_chances(predictors: Floats) -> Floats:
    """Take a row for each class but the first, and return one for each class."""
    logs = np.vstack([np.zeros(predictors.shape[1]), predictors])
    logs -= logs.max(axis=0)
    return np.asarray(logs - np.log(np.exp(logs).sum(axis=0)))


@dataclass(frozen=True)
class Multinomial(Likelihood):
    def start(self) -> Floats:
        return np.zeros(self.basis.size)

    def at(self, parameters: Floats) -> Point:
        return self.parts.reduce(partial(_point, self.basis, parameters), Point.__add__)

    def scores(self, parameters: Floats) -> Parts[tuple[Observations, Floats]]:
        return self.parts.map(partial(_scores, self.basis, parameters))

    def to_coefficients(self) -> Floats:
        return np.asarray(np.kron(np.eye(self.basis.equations), self.basis.coefficients()))


def _fitted(
    basis: Basis, parameters: Floats, part: Observations, rows: slice
) -> tuple[Floats, Floats, Floats]:
    """Return the columns and, for each class, whether a row has it and the log of its chance."""
    columns = basis.block(part.design, rows)
    is_own = part.response[rows] == np.arange(basis.equations + 1)[:, None]
    logs = log_chances(parameters.reshape(basis.equations, basis.width) @ columns)
    return columns, is_own, logs


def _point(basis: Basis, parameters: Floats, part: Observations) -> Point:
    count, width = basis.equations, basis.width

    def point(rows: slice) -> Point:
        columns, is_own, logs = _fitted(basis, parameters, part, rows)
        weighted = columns if part.weights is None else columns * part.weights[rows]
        chances, own_logs = np.exp(logs[1:]), (logs * is_own).sum(axis=0)
        information = np.empty((count, width, count, width))
        for j, k in combinations_with_replacement(range(count), 2):
            spread = chances[j] * ((j == k) - chances[k])
            information[j, :, k] = information[k, :, j] = (weighted * spread) @ columns.T
        value = own_logs.sum() if part.weights is None else own_logs @ part.weights[rows]
        score = (is_own[1:] - chances) @ weighted.T
        return Point(float(value), score.ravel(), information.reshape(basis.size, basis.size))

    design = part.design
    return fold_blocks(design.rows, 3 * (width + count), design.threads, point, Point.__add__)


def _scores(basis: Basis, parameters: Floats, part: Observations) -> tuple[Observations, Floats]:
    columns, is_own, logs = _fitted(basis, parameters, part, slice(None))
    residuals = is_own[1:] - np.exp(logs[1:])
    return part, (residuals[:, None] * columns).reshape(basis.size, part.design.rows)
