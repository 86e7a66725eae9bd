"""The estimates of a model's parameters, and how sure they are."""

import math
from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import scipy

from statreg._arrays import Bools, Floats
from statreg._contract.options import Errors
from statreg._contract.tails import f_tail, t_tails
from statreg._errors import StatregError
from statreg._lstsq import Design
from statreg._stored import stored


class Combinations(NamedTuple):
    """Estimates of several quantities. Infinite degrees of freedom give z in place of t."""

    estimates: Floats
    errors: Floats
    df: Floats | float  # an array where each has its own

    @property
    def statistics(self) -> Floats:
        with np.errstate(all="ignore"):
            return self.estimates / self.errors

    @property
    def p_values(self) -> Floats:
        """Two-sided."""
        return t_tails(self.statistics, self.df)

    def limits(self, level: float) -> Floats:
        """Return Wald's confidence intervals, one in each row."""
        return self.estimates[:, None] + np.outer(self.margins(level), [-1, 1])

    def margins(self, level: float) -> Floats:
        """Return half the width of each confidence interval."""
        with np.errstate(all="ignore"):
            return critical_value(level, self.df) * self.errors


@stored
class Test(NamedTuple):
    """An F test, or a chi-squared test where the denominator's degrees of freedom are infinite."""

    df: int
    df_denominator: float
    statistic: float
    p_value: float

    @staticmethod
    def of(chi_squared: float, df: int, df_denominator: float) -> "Test":
        size = float(np.maximum(chi_squared, 0)) if df > 0 else math.nan
        if df_denominator == math.inf:
            return Test(df, math.inf, size, float(scipy.special.chdtrc(df, size)))
        ratio = size / max(1, df)
        return Test(df, df_denominator, ratio, f_tail(ratio, df, df_denominator))


@dataclass(frozen=True, eq=False)
class Estimates(ABC):
    """`rows` hold one combination of the parameters in each row. Aliased ones count as zero."""

    errors: Errors
    df: float  # of the tests, as far as they share them

    @property
    @abstractmethod
    def values(self) -> Floats:
        """NaN where aliased."""

    @abstractmethod
    def coefficients(self) -> Combinations:
        """Return each parameter by itself."""

    @abstractmethod
    def covariance(self) -> Floats: ...

    @abstractmethod
    def combine(self, rows: Floats) -> Combinations: ...

    @abstractmethod
    def estimable(self, rows: Floats) -> Bools:
        """Tell the combinations for which the choice of aliased parameters is immaterial."""

    def order_dependent(self) -> Bools:
        """Tell the parameters that have a value only because others were taken as aliased."""
        has_value = ~np.isnan(self.values)
        return (
            ~has_value if has_value.all() else has_value & ~self.estimable(np.eye(len(has_value)))
        )

    @abstractmethod
    def wald(self, rows: Floats, values: Floats) -> Test:
        """Test that independent combinations have these values; NaN where the errors cannot."""

    @abstractmethod
    def apply(self, design: Design) -> Floats:
        """Return the estimate for each row of a design, without building it."""


def critical_value(level: float, df: Floats | float) -> Floats:
    check_level(level)
    tail = (1 - level) / 2
    lower = np.where(np.isinf(df), scipy.special.ndtri(tail), scipy.special.stdtrit(df, tail))
    return np.asarray(-lower)


def check_level(level: float) -> None:
    if not (isinstance(level, float) and 0 < level < 1):
        raise StatregError(f"level={level!r} is not possible. Give a share, such as 0.95.")
