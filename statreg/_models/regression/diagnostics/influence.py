"""Leverage, and how far each row moves the fit. A GLM's are Williams's (1987) approximations."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from statreg._arrays import Floats, norm
from statreg._contract.links import EPSILON
from statreg._lstsq import Solution, join_blocks
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression


@dataclass(frozen=True)
class Influence:
    """Measures for the rows of one part that have weight. Residuals are in units of `scale`."""

    scale: float
    fitted: FittedRows

    @property
    def index(self) -> pd.Index:
        return self.fitted.part.frame.index[self.fitted.part.counted]

    @cached_property
    def hat(self) -> Floats:
        design, solution = self.fitted.part.design, self.fitted.solution

        def leverages(rows: slice) -> Floats:
            return np.asarray(np.square(orthonormal_rows(self.fitted, rows)).sum(axis=0))

        _ = self.fitted.working_weights  # cached before the threads ask for it
        hat = join_blocks(design.rows, design.width, design.threads, leverages)
        hat[hat > 1 - _rounding_of_hat(solution)] = 1.0
        return hat[self.fitted.part.counted]

    @cached_property
    def room(self) -> Floats:
        """1 - hat, and NaN for a row that decides its own fit."""
        return np.where(self.hat < 1, 1 - self.hat, np.nan)

    @cached_property
    def pearson(self) -> Floats:
        return self._scaled(self.fitted.pearson_residuals)

    @cached_property
    def deviance(self) -> Floats:
        return self._scaled(self.fitted.deviance_residuals)

    @property
    def rstandard(self) -> Floats:
        return self.deviance / np.sqrt(self.room)

    @property
    def cooks_distance(self) -> Floats:
        rank = self.fitted.solution.rank or np.nan
        return (self.pearson / self.room) ** 2 * self.hat / rank

    def _scaled(self, residuals: Floats) -> Floats:
        return residuals[self.fitted.part.counted] / (self.scale or np.nan)


def orthonormal_rows(fitted: FittedRows, rows: slice) -> Floats:
    """Return some rows of Q, the orthonormal basis of the weighted design, one in each column."""
    solution, weights = fitted.solution, fitted.working_weights
    whitened = solution.whiten(fitted.part.design.block(rows, solution.shift))
    return whitened if weights is None else whitened * np.sqrt(weights[rows])


def _rounding_of_hat(solution: Solution) -> float:
    conditions = norm(solution.inverse) * norm(solution.triangle.T)
    return 50 * EPSILON * float((conditions ** (1 if solution.method == "qr" else 2)).sum())


def influence_table(fit: Regression) -> pd.DataFrame:
    rows = Influence(fit.scale, fit.fitted_rows("Listing each row's influence"))
    hat, room, deviance = rows.hat, rows.room, rows.deviance
    with np.errstate(all="ignore"):
        scale_without = _scale_without(fit, deviance @ deviance - deviance**2 / room)
        deleted = np.copysign(np.sqrt(deviance**2 + hat * rows.pearson**2 / room), deviance)
        columns = {
            "hat": hat,
            "cooks_distance": rows.cooks_distance,
            "rstandard": rows.rstandard,
            "rstudent": deleted / scale_without if fit.family.has_dispersion else deleted,
            "dffits": deviance * np.sqrt(hat) / (scale_without * room),
        }
    return pd.DataFrame(columns, index=rows.index)


def dfbetas(fit: Regression) -> pd.DataFrame:
    rows = Influence(fit.scale, fit.fitted_rows("Listing each row's influence"))
    solution, deviance = fit.solution, rows.deviance
    directions = solution.shifted(np.eye(len(fit.names))[solution.kept])[:, solution.kept]
    directions = directions @ solution.inverse
    basis = orthonormal_rows(rows.fitted, slice(None))[:, rows.fitted.part.counted]
    pulls = basis.T @ (directions.T / norm(directions))
    with np.errstate(all="ignore"):
        scale_without = _scale_without(fit, deviance @ deviance - deviance**2 / rows.room)
        moves = pulls * (deviance / (rows.room * scale_without))[:, None]
    alone = rows.hat == 1
    moves[alone] = np.where(np.abs(pulls[alone]) < 1e-8, 0.0, np.nan)
    return pd.DataFrame(moves, rows.index, [fit.names[at] for at in solution.kept])


def _scale_without(fit: Regression, left: Floats) -> Floats:
    """`left` is the deviance without each row."""
    df = fit.df_residual - 1 if fit.df_residual > 1 else np.nan
    return np.sqrt(np.maximum(0, left) / df)
