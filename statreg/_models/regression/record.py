"""The record of a regression."""

from __future__ import annotations

import math
from abc import abstractmethod
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property
from operator import add
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple, TypeAlias

import numpy as np
import pandas as pd

from statreg._contract import Account, Errors, Link, Observed, Parametric, Test
from statreg._design import Labels, ModelFrame
from statreg._document.blocks import Block
from statreg._errors import DataError, StatregError
from statreg._lstsq import Solution
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.families import Family
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.observations import Observations, observations, response_of
from statreg._models.regression.order import Times
from statreg._parts import Parts
from statreg._stored import kept

if TYPE_CHECKING:
    from statreg._models.crosscheck import Opinion
    from statreg._models.likelihood.record import LikelihoodFit
    from statreg._models.regression.diagnostics.diagnosis import Diagnosis

    Designed: TypeAlias = "Regression | LikelihoodFit"  # has a design's `solution` and `parts`

_LEAST_NORM = 1e-305

RowsOf = Callable[[Observations], FittedRows]


class ResidualStyle(NamedTuple):
    """The names of the axes. Residuals that are far from normal by nature are `folded` at zero."""

    fitted: str
    residuals: str
    standardized: str
    folded: bool


@dataclass(frozen=True, eq=False)
class Regression(Parametric):
    estimates: Covariance  # of the kind that the user chose
    family: Family
    scale: float  # sigma, or the root of a GLM's dispersion

    anova_title: ClassVar[str]
    rounding: ClassVar[float]  # the share of the response's size that an exact fit may leave
    remedies: ClassVar[dict[str, str]]  # what to try, by the code of a diagnostic note

    def __post_init__(self) -> None:
        """Below the least normal float, numbers lose their digits and their inverses overflow."""
        norms = self.solution.norms
        is_tiny = (norms > 0) & (norms < _LEAST_NORM)
        if is_tiny.any() or not np.isfinite(self.solution.coef[self.solution.kept]).all():
            raise DataError(
                f"{self.names[np.where(norms > 0, norms, np.inf).argmin()]} is too small, by "
                "itself or beside the response, to compute with. Multiply it by a power of ten."
            )

    @property
    @abstractmethod
    def deviance(self) -> float: ...

    @property
    @abstractmethod
    def rows_of(self) -> RowsOf:
        """Applies the solution to a part of the rows. It can go to workers."""

    @property
    @abstractmethod
    def residual_style(self) -> ResidualStyle: ...

    @abstractmethod
    def solve_again(self, parts: Parts[Observations], rows: int) -> tuple[RowsOf, bool]:
        """Fit the same columns to other rows, and say whether that converged."""

    @abstractmethod
    def fit_sentences(self) -> Iterator[str]:
        """Say in a report how well the model fits."""

    @abstractmethod
    def call(self) -> str:
        """Spell the call as R prints it."""

    @abstractmethod
    def printout(self) -> Iterable[Block]:
        """Give R's summary, up to the notes."""

    @abstractmethod
    def to_r(self) -> str: ...

    @abstractmethod
    def to_statsmodels(self) -> Any: ...

    @abstractmethod
    def second_opinion(self) -> Opinion: ...

    def require_all_coefficients(self, what: str) -> None:
        """Refuse `what` if effects are absorbed."""

    def require_plain(self, what: str) -> None:
        """Refuse `what` if effects are absorbed, or predictors instrumented."""

    def fixed_effects(self) -> pd.DataFrame:
        raise StatregError("This model absorbs no effects. Name them after |, as in y ~ x | g.")

    def diagnosis(self) -> Diagnosis:
        from statreg._models.regression.diagnostics.diagnosis import diagnose

        self.require_plain("Testing the residuals")
        return diagnose(self)

    @cached_property
    def parts(self) -> Parts[Observations]:
        return observations(self.training, self.layout, self.family, self.options.threads)

    @kept
    def is_time_series(self) -> bool:
        """The time may be in an unused column, which a model file never holds."""
        return Times.of(self).has_series

    @property
    def solution(self) -> Solution:
        return self.estimates.solution

    @property
    def link(self) -> Link:
        return self.family.link

    @property
    def rank(self) -> int:
        return self.solution.rank

    @property
    def model_df(self) -> int:
        """The coefficients that the overall test covers."""
        return self.rank - self.layout.intercept

    @property
    def parameter_count(self) -> int:
        """As in R, an estimated variance is a parameter."""
        return self.rank + self.family.has_dispersion

    @property
    def classical(self) -> Covariance:
        df = self.df_residual if self.family.has_dispersion else math.inf
        return Covariance(Errors(), df, self.solution, self.scale, None)

    @property
    def fits_exactly(self) -> bool:
        """Whether the residuals are no more than rounding error."""
        if not self.family.has_dispersion:
            return not self.df_residual or self.deviance < 1e-10
        return not self.scale > self.rounding * self.solution.response_norm / math.sqrt(self.nobs)

    def overall_test(self) -> Test:
        """Test all terms at once."""
        basis = np.eye(self.rank)[:, self.layout.intercept :]
        chi_squared = self.estimates.wald_along(self.solution.effects, basis)
        return Test.of(chi_squared, self.model_df, self.estimates.df)

    def statistics_with(self, **own: float) -> dict[str, float]:
        test = self.overall_test()
        shared = {"nobs": self.nobs, "df_residual": self.df_residual, "deviance": self.deviance}
        criteria = {"aic": self.criterion(2), "bic": self.bic}
        overall = {"statistic": test.statistic, "p_value": test.p_value}
        return shared | {"log_likelihood": self.log_likelihood} | criteria | own | overall

    def normal_likelihood(self, length: float) -> float:
        """Return the log-likelihood of normal errors whose weighted residuals have this length."""
        if not length:
            return math.inf
        log_weights = 0.0 if self.request.weights is None else self.parts.reduce(_log_weights, add)
        log_variance = 2 * math.log(length) - math.log(self.nobs)
        return (log_weights - self.nobs * (math.log(2 * math.pi) + 1 + log_variance)) / 2

    def observed(self, frame: ModelFrame) -> Observed:
        return response_of(frame, self.schema.response.label)

    def sections(self, labels: Labels) -> Iterator[Block]:
        from statreg._models.regression.report import sections

        return sections(self, labels)

    def account(self, labels: Labels, *, checks: bool) -> Account:
        from statreg._models.regression.report import account

        return account(self, labels, checks)

    def fitted_parts(self) -> Parts[FittedRows]:
        return self.parts.map(self.rows_of)

    def fitted_rows(self, purpose: str) -> FittedRows:
        """Return all rows at once, or refuse `purpose`."""
        return self.rows_of(self.parts.whole(purpose))


def _log_weights(part: Observations) -> float:
    return float(np.log(part.weights_or_ones[part.counted]).sum())
