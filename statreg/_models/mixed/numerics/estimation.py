"""From a deviance to estimates, their uncertainty, and the likelihood to profile."""

from __future__ import annotations

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np

from statreg._arrays import Floats, norm
from statreg._models.mixed.numerics.factor import threads_for
from statreg._models.mixed.numerics.intervals import Likelihood, Slopes, Target, profile_limits
from statreg._models.mixed.numerics.laplace import LaplaceDeviance, LaplaceEvaluation
from statreg._models.mixed.numerics.linear import Held, LinearDeviance, LinearEvaluation
from statreg._models.mixed.numerics.newton import PROBE
from statreg._models.mixed.numerics.optimizer import Optimum, minimize
from statreg._models.mixed.numerics.rows import Bases
from statreg._models.mixed.numerics.system import Modes, Pair, Roots

_FAR = 4.0
_SAMPLED_LEVELS = 100


@dataclass(frozen=True)
class Estimation(ABC):
    """Everything is on the columns of the `Bases`, and coefficients are changes from their fit."""

    deviance: LinearDeviance | LaplaceDeviance

    @property
    def bases(self) -> Bases:
        return self.deviance.bases

    @abstractmethod
    def variance_limits(self, target: Target, quantile: float) -> Floats:
        """Profile a standard deviation or a correlation."""

    @abstractmethod
    def coefficient_limits(self, combination: Floats, quantile: float) -> Floats:
        """Profile a combination of the coefficients. The limits are distances from its estimate."""

    def _profile(self, likelihood: Likelihood, target: Target, quantile: float) -> Floats:
        with threads_for(self.deviance.system.order):
            return profile_limits(likelihood, target, quantile)

    def _units(self, unit: float) -> list[Floats]:
        return [unit * self.bases.to_data_units(term) for term in range(len(self.bases.random))]


@dataclass(frozen=True)
class LinearEstimation(Estimation):
    deviance: LinearDeviance
    optimum: Optimum[LinearEvaluation]

    @staticmethod
    def of(deviance: LinearDeviance, advance: Callable[[], None]) -> LinearEstimation:
        # Groups that differ by half the residual standard deviation.
        starts = list(_starts(deviance.bases, deviance.products, np.sqrt(deviance.count) / 2))
        with threads_for(deviance.system.order):
            return LinearEstimation(deviance, minimize(deviance, starts, np.empty(0), advance))

    @property
    def unit(self) -> float:
        """That of the response in the evaluations."""
        return self.bases.fixed.residual_norm

    def modes(self) -> list[Modes]:
        with threads_for(self.deviance.system.order):
            return self.deviance.modes(self.optimum.roots)

    def covariance_changes(self) -> Floats:
        """Say how the covariance of the coefficients changes with one standard error of each of
        some independent parameters.
        """
        optimum = self.optimum
        sides = zip(optimum.ahead, optimum.behind, strict=True)
        slopes = np.array([(a.covariance - b.covariance) / (2 * PROBE) for a, b in sides])
        # The slopes follow the best residual variance, whose own error is independent of them.
        by_variance = optimum.evaluation.covariance * np.sqrt(2 / self.deviance.df)
        return np.concatenate([np.tensordot(optimum.spread().T, slopes, 1), by_variance[None]])

    def variance_limits(self, target: Target, quantile: float) -> Floats:
        def slopes(roots: Roots, others: Floats) -> Slopes | None:
            found = self.deviance(roots, np.empty(0), float(np.exp(others[0])))
            return (
                None
                if found is None
                else Slopes(found.deviance, found.by_covariance, found.by_held[:1])
            )

        limits = self._profile(self._likelihood(slopes), target, quantile)
        return self.unit * np.exp(limits / 2) if target.term is None else limits

    def coefficient_limits(self, combination: Floats, quantile: float) -> Floats:
        best, length = self.optimum.evaluation, float(norm(combination))
        direction = combination / length
        centre = direction @ best.coefficients
        step = 10 * np.sqrt(direction @ best.covariance @ direction)

        def slopes(roots: Roots, others: Floats) -> Slopes | None:
            held = Held(direction, centre + step * others[1])
            found = self.deviance(roots, np.empty(0), float(np.exp(others[0])), held)
            return (
                None
                if found is None
                else Slopes(found.deviance, found.by_covariance, found.by_held * [1, step])
            )

        limits = self._profile(self._likelihood(slopes, 0.0), Target(), quantile)
        return np.asarray(limits * step * length * self.unit)

    def _likelihood(
        self, slopes: Callable[[Roots, Floats], Slopes | None], *more: float
    ) -> Likelihood:
        others = np.array([np.log(self.optimum.evaluation.variance), *more])
        return Likelihood(slopes, self.optimum.roots, others, True, self._units(self.unit))


@dataclass(frozen=True)
class LaplaceEstimation(Estimation):
    deviance: LaplaceDeviance
    optimum: Optimum[LaplaceEvaluation]

    @staticmethod
    def of(deviance: LaplaceDeviance, advance: Callable[[], None]) -> LaplaceEstimation:
        bases = deviance.bases
        # Groups that differ by a half on the link's scale.
        starts = list(_starts(bases, deviance.products, deviance.unit / 2))
        with threads_for(deviance.system.order):
            optimum = minimize(deviance, starts, np.zeros(bases.fixed.rank), advance)
        return LaplaceEstimation(deviance, optimum)

    def modes(self) -> list[Modes]:
        with threads_for(self.deviance.system.order):
            return self.deviance.modes(self.optimum.roots, self.optimum.coefficients)

    def variance_limits(self, target: Target, quantile: float) -> Floats:
        return self._profile(self._likelihood(np.eye(self.bases.fixed.rank)), target, quantile)

    def coefficient_limits(self, combination: Floats, quantile: float) -> Floats:
        axes = np.linalg.qr(combination[:, None], "complete")[0][:, ::-1]
        limits = self._profile(self._likelihood(axes), Target(), quantile)
        return np.sort(limits * (combination @ axes[:, -1]) * self.deviance.unit)

    def _likelihood(self, axes: Floats) -> Likelihood:
        """Measure the coefficients from their estimates, along some axes."""

        def slopes(roots: Roots, others: Floats) -> Slopes | None:
            found = self.deviance(roots, self.optimum.coefficients + axes @ others)
            return (
                None
                if found is None
                else Slopes(found.deviance, found.by_covariance, found.by_coefficient @ axes)
            )

        return Likelihood(slopes, self.optimum.roots, np.zeros(len(axes)), False, self._units(1.0))


def _starts(bases: Bases, products: Mapping[Pair, Floats], size: float) -> Iterator[Roots]:
    """`size` is on columns of length 1 over all rows, and `products` are the blocks of Z'WZ.

    Where a group's columns are nearly alike, as 1 and a year are, only large variances reach what
    tells them apart. The deviance then may have a second minimum out there.
    """
    shape = bases.shape
    usual = [
        size / np.sqrt(shape.levels[term.grouping]) * np.eye(basis.rank)
        for basis, term in zip(bases.random, shape.terms, strict=True)
    ]
    yield usual
    reaches = [_reach(products[g, g]) for g in range(len(shape.levels))]
    if max(reaches) > _FAR:
        yield [root * reaches[term.grouping] for root, term in zip(usual, shape.terms, strict=True)]


def _reach(blocks: Floats) -> float:
    """Say how many times a typical level's longest direction is as long as its shortest."""
    squares = np.linalg.eigvalsh(blocks[..., :: 1 + blocks.shape[-1] // _SAMPLED_LEVELS].T)
    ratios = [own[-1] / own[own > 1e-10 * own[-1]][0] for own in squares if own[-1] > 0]
    return float(np.sqrt(np.median(ratios or [1.0])))
