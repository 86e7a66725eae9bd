"""The record of a model that is fitted by Newton's method."""

from __future__ import annotations

import math
from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np

from statreg._arrays import Floats
from statreg._contract import Account, Comparison, Errors, Parametric, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Labels
from statreg._document.blocks import Block, Picture
from statreg._errors import DataError
from statreg._lstsq import Solution
from statreg._models.likelihood import anova
from statreg._models.likelihood.basis import Basis
from statreg._models.likelihood.newton import Maximum, Point, maximize
from statreg._models.regression.covariance import Covariance
from statreg._models.regression.observations import Observations
from statreg._models.regression.submodels import lost_directions
from statreg._parts import Absent, Parts
from statreg._stored import kept

if TYPE_CHECKING:
    from statreg._models.regression.diagnostics.diagnosis import Diagnosis


@dataclass(frozen=True)
class Likelihood(ABC):
    """A kind's likelihood, on the training rows, as a function of its basis's parameters."""

    parts: Parts[Observations]
    basis: Basis

    @abstractmethod
    def start(self) -> Floats:
        """Give possible parameters, in which no column but the intercept has an effect."""

    @abstractmethod
    def at(self, parameters: Floats) -> Point: ...

    @abstractmethod
    def scores(self, parameters: Floats) -> Parts[tuple[Observations, Floats]]:
        """Give each row's share of the score for a weight of 1, as parameters by rows."""

    @abstractmethod
    def to_coefficients(self) -> Floats:
        """Give the matrix that turns the parameters into those that the user sees."""

    def without_rows(self) -> Self:
        """Return a copy that is small enough to send to workers."""
        return replace(self, parts=Absent())

    def maximum(self, progress: bool | None) -> Maximum:
        with self.parts.bar("Fitting", None, progress) as bar:
            found = maximize(self.at, self.start(), bar=bar)
        if math.isnan(found.value):  # at the start, nothing but an offset has an effect
            raise DataError(
                "The offset varies so much that the model gives some rows no chance at all. An "
                "offset is on the scale of the linear predictor, so an exposure needs its "
                "logarithm, as in offset(log(years))."
            )
        return found

    def covariance(self, maximum: Maximum) -> Covariance:
        """With classical errors."""
        matrix, effects = self.to_coefficients(), maximum.standardized(maximum.at)
        solution = self.basis.restated(matrix @ maximum.at, matrix @ maximum.root, effects)
        return Covariance(Errors(), math.inf, solution, 1.0, None)


@dataclass(frozen=True, eq=False)
class LikelihoodFit(Parametric):
    """`estimates` has a coefficient for each design column, even one that is not `shown`."""

    estimates: Covariance  # of the kind that the user chose
    basis: Basis
    maximum: Maximum

    @abstractmethod
    def rebuilt(self) -> Likelihood:
        """Make the likelihood again from the rows."""

    @abstractmethod
    def fit_sentences(self) -> Iterator[str]:
        """Say in a report how well the model fits."""

    def diagnose(self, labels: Labels | None = None) -> Diagnosis | None:
        """Test the kind's own assumption, if it has one."""
        return None

    def check_pictures(self, labels: Labels) -> Iterator[Picture]:
        yield from ()

    @cached_property
    def likelihood(self) -> Likelihood:
        return self.rebuilt()

    @property
    def parts(self) -> Parts[Observations]:
        return self.likelihood.parts

    @property
    def solution(self) -> Solution:
        """That of the design alone."""
        return self.basis.solution

    @property
    def classical(self) -> Covariance:
        return Covariance(Errors(), math.inf, self.estimates.solution, 1.0, None)

    @property
    def rank(self) -> int:
        return self.basis.size

    @property
    def log_likelihood(self) -> float:
        return self.maximum.value

    @property
    def deviance(self) -> float:
        return -2 * self.log_likelihood

    @property
    def predictors(self) -> frozenset[int]:
        """All design columns but the intercept."""
        return frozenset(range(self.layout.intercept, len(self.layout.names)))

    @kept
    def null_deviance(self) -> float:
        return -2 * self.submodel(self.predictors).value

    def lost(self, without: frozenset[int]) -> Floats:
        """Return the directions of the parameters that only these design columns reach."""
        return self.basis.lifted(lost_directions(self.solution, without))

    def submodel(self, without: frozenset[int]) -> Maximum:
        if not (lost := self.lost(without)).size:
            return self.maximum
        free = np.linalg.qr(lost, mode="complete").Q[:, lost.shape[1] :]
        return maximize(self.likelihood.at, self.likelihood.start(), free)

    def wald(self, directions: Floats, origin: Floats | float = 0.0) -> float:
        """Return chi-squared for the parameters being at `origin` along some directions."""
        effects = self.maximum.standardized(self.maximum.at - origin)
        axes = np.linalg.qr(self.maximum.root.T @ directions)[0]
        return self.estimates.wald_along(effects, axes)

    def overall_test(self) -> Test:
        """Test all terms at once: by the likelihood ratio, or with other errors by Wald's test."""
        lost = self.lost(self.predictors)
        if self.estimates.errors.is_classical:
            return Test.of(self.null_deviance - self.deviance, lost.shape[1], math.inf)
        return Test.of(self.wald(lost), lost.shape[1], self.estimates.df)

    def statistics(self) -> dict[str, float]:
        test = self.overall_test()
        return {
            "nobs": self.cases,
            "df_residual": self.df_residual,
            "deviance": self.deviance,
            "log_likelihood": self.log_likelihood,
            "aic": self.criterion(2),
            "bic": self.bic,
            "null_deviance": self.null_deviance,
            "statistic": test.statistic,
            "p_value": test.p_value,
        }

    def misfit(self, without: frozenset[int], like: Self) -> tuple[int, float]:
        return self.rank - self.lost(without).shape[1], -2 * self.submodel(without).value

    def deviance_at(self, misfit: float) -> float:
        return misfit

    def test_terms(self, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
        return anova.test_terms(self, type, comparisons)

    def test_nested(self, models: Sequence[Self]) -> Tests:
        return anova.test_nested(models)

    def sections(self, labels: Labels) -> Iterator[Block]:
        from statreg._models.likelihood.report import sections

        return sections(self, labels)

    def account(self, labels: Labels, *, checks: bool) -> Account:
        from statreg._models.likelihood.report import account

        return account(self, labels, checks)
