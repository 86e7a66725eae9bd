"""Tests on the residuals, each with the size of what it finds. All reduce over partitions."""

import math
from dataclasses import dataclass, replace
from functools import partial
from operator import add

import numpy as np
from scipy import special

from statreg._arrays import Floats
from statreg._document import apa
from statreg._lstsq import Dense, Design, Problem, solve
from statreg._models.regression.diagnostics.influence import Influence
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression
from statreg._parts import Parts

MOST_SHAPIRO_ROWS = 5_000  # beyond which the test's p-value is not known


@dataclass(frozen=True)
class Finding:
    """All NaN where a test does not apply."""

    statistic: float = math.nan
    p_value: float = math.nan
    size: float = math.nan  # of the departure; unlike the statistic, it does not grow with the rows
    symbol: str = "statistic"  # in a sentence, with its degrees of freedom
    df: tuple[float, ...] = ()

    @property
    def phrase(self) -> str:
        statistic = apa.statistic_clause(
            self.symbol, self.statistic, *self.df, bounded=self.symbol == "W"
        )
        return apa.phrase(statistic, apa.p_clause(self.p_value))


def breusch_pagan(fit: Regression, rows: Parts[FittedRows], *, levelled: bool = False) -> Finding:
    """Koenker's studentized form. The size is the fitted variance's coefficient of variation.

    Many coefficients make residuals unequal and alike, which `levelled` allows for.
    """
    problems = rows.map(partial(_squares_on_design, fit.scale, levelled))
    squares = solve(problems, fit.nobs, fit.options.tol, refined=False)
    df = squares.rank - 1
    if df < 1 or fit.df_residual < 2 or squares.response_spread < 1e-10 * squares.response_norm:
        return Finding()
    statistic = fit.nobs * max(0.0, 1 - (squares.residual_norm / squares.response_spread) ** 2)
    statistic *= fit.df_residual / fit.nobs if levelled else 1
    beyond_chance = math.sqrt(max(0.0, statistic - df)) * squares.response_spread
    return Finding(
        statistic, special.chdtrc(df, statistic), beyond_chance / fit.df_residual, "χ²", (df,)
    )


def _squares_on_design(scale: float, levelled: bool, fitted: FittedRows) -> Problem:
    part = fitted.part
    design = part.design
    if not design.intercept:
        design = widened(design, np.ones((1, design.rows)))
    has_weight = None if part.weights is None else (part.weights > 0).astype(float)
    squares = (fitted.pearson_residuals / scale) ** 2
    if levelled:
        squares[part.counted] = np.nan_to_num(_levelled(scale, fitted) ** 2, nan=1.0)
    return Problem(design, squares, has_weight)


def _levelled(scale: float, fitted: FittedRows) -> Floats:
    """Return residuals of equal variance; NaN for a row that decides its own fit."""
    rows = Influence(scale, fitted)
    return rows.pearson / np.sqrt(rows.room)


def widened(design: Design, columns: Floats) -> Design:
    width = design.width + len(columns)
    extra = Dense(range(design.width, width), (columns,))
    return replace(design, width=width, dense=(*design.dense, extra))


def shapiro_wilk(fit: Regression, rows: Parts[FittedRows], *, levelled: bool = False) -> Finding:
    """Test a fixed sample where there are too many rows. The size is 1 - W."""
    from scipy.stats import shapiro

    share = MOST_SHAPIRO_ROWS / fit.nobs
    sample = rows.reduce(partial(_sample, fit.scale, levelled, share), np.append)
    if len(sample) < 3 or fit.df_residual < 2 or not np.ptp(sample):
        return Finding()
    statistic, p_value = shapiro(sample[:MOST_SHAPIRO_ROWS])
    # Residuals that are alike, as the two of a pair are, repeat their evidence.
    power = fit.df_residual / fit.nobs if levelled else 1
    return Finding(statistic, p_value**power, 1 - statistic, "W")


def _sample(scale: float, levelled: bool, share: float, fitted: FittedRows) -> Floats:
    residuals = _levelled(scale, fitted) if levelled else Influence(scale, fitted).pearson
    residuals = residuals[~np.isnan(residuals)]
    count = min(len(residuals), math.ceil(share * len(residuals) - 1e-6))
    return np.random.default_rng(0).choice(residuals, count, replace=False)


def dispersion(fit: Regression, rows: Parts[FittedRows]) -> Finding:
    """Pearson's statistic per degree of freedom, for a family that fixes it at 1.

    Small counts make it vary more than chi-squared does, so the reference has its true variance.
    """
    pearson, extra_variance, grouped = rows.reduce(_pearson_sums, add)
    if fit.family.outcome == "event" and not grouped:
        return Finding()  # a single yes or no cannot vary more than its mean allows
    ratio = pearson / fit.df_residual
    df = fit.df_residual / max(1.0, 1 + extra_variance / (2 * fit.nobs))
    return Finding(ratio, special.chdtrc(df, ratio * df), ratio - 1, "dispersion")


def _pearson_sums(fitted: FittedRows) -> Floats:
    part, family = fitted.part, fitted.family
    y, weights = part.response[part.counted], part.weights_or_ones[part.counted]
    residuals, variance = fitted.pearson_residuals, family.variance(fitted.mu[part.counted])
    # Means at the very edge say nothing of dispersion, and would swamp the sum.
    kurtosis = (
        1 / np.maximum(variance, 1e-2 / weights) - 6 * (family.outcome == "event")
    ) / weights
    return np.array([residuals @ residuals, kurtosis.sum(), np.count_nonzero((y > 0) & (y < 1))])
