"""The deviance of a generalized linear mixed model, by Laplace's approximation.

At the mode û of the random effects it is the sum of the rows' deviances, û'û and log|A|, where the
weights W in A are the expected information, as in lme4. Only log|A| notices that the mode moves
with the parameters: through W, by c = W' diag(ZΛA⁻¹Λ'Z'). One solve, s = H⁻¹Λ'Z'c with the
observed information H, carries that to all parameters at once.
"""

from __future__ import annotations

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats
from statreg._models.mixed.numerics.factor import Factorization
from statreg._models.mixed.numerics.rows import Bases, Rows
from statreg._models.mixed.numerics.system import (
    Covariances,
    Modes,
    Pair,
    Roots,
    System,
    cell_sums,
)
from statreg._models.regression.families import Family

_CANONICAL = {("binomial", "logit"), ("poisson", "log")}
_AT_MODE = 1e-9  # the largest change of a linear predictor that is not worth a step
_SURE_STEP = 1e-2  # below it, a Newton step needs no check
_MOST_STEPS = 100
_DIFFERENCE = 1e-5


@dataclass(frozen=True)
class Outcomes:
    family: Family
    response: Floats
    weights: Floats

    @property
    def is_canonical(self) -> bool:
        return (self.family.name, self.family.link.name) in _CANONICAL

    def deviance(self, eta: Floats) -> float:
        mu = self.family.link.inverse(eta)
        if not self.family.allows(eta, mu):
            return np.inf
        return float(self.weights @ self.family.unit_deviance(self.response, mu))

    def score_and_weight(self, eta: Floats) -> tuple[Floats, Floats]:
        """Return the slope of each row's log-likelihood, and its expected information."""
        mu = self.family.link.inverse(eta)
        variance = self.family.variance(mu)
        if self.is_canonical:
            return self.weights * (self.response - mu), self.weights * variance
        slope = self.family.link.slope(eta)
        ratio = self.weights * slope / variance
        return ratio * (self.response - mu), ratio * slope

    def observed_and_bend(self, eta: Floats) -> tuple[Floats, Floats]:
        """Return the observed information, and the slope of the expected one."""
        if self.is_canonical:
            mu = self.family.link.inverse(eta)
            weight = self.weights * self.family.variance(mu)
            return weight, weight * (1 - 2 * mu) if self.family.outcome == "event" else weight
        step = _DIFFERENCE * np.maximum(np.abs(eta), 1e-2)
        ahead, behind = self.score_and_weight(eta + step), self.score_and_weight(eta - step)
        return (behind[0] - ahead[0]) / (2 * step), (ahead[1] - behind[1]) / (2 * step)


class _Quadratic(NamedTuple):
    """The rows' log-likelihood about some linear predictor."""

    eta: Floats
    score: Floats
    weight: Floats
    products: dict[Pair, Floats]  # Z'WZ


@dataclass(frozen=True)
class LaplaceEvaluation:
    deviance: float  # less that of the saturated model
    by_covariance: list[Floats]
    determined: list[Floats]
    by_coefficient: Floats
    information: Floats


class _Mode(NamedTuple):
    spherical: Floats
    about: _Quadratic
    factor: Factorization


class LaplaceDeviance:
    """The free coefficients are changes from the fit without groups, in units of `unit`."""

    def __init__(self, rows: Rows, bases: Bases, outcomes: Outcomes, eta: Floats) -> None:
        """`eta` is the linear predictor of the fit without groups."""
        self.bases, self.outcomes, self._base = bases, outcomes, eta
        self._codes = [codes.astype(np.intp) for codes in rows.codes]
        self._meetings = {p: bases.shape.meetings(p, self._codes) for p in bases.shape.pairs}
        self.system = System(bases.shape, {pair: met[0] for pair, met in self._meetings.items()})
        self._random = bases.random_columns(rows, slice(None))
        # A unit step moves the linear predictor by about 1, or by its own size if that is larger.
        total = float(outcomes.score_and_weight(eta)[1].sum())
        self.unit = np.sqrt(total) * max(1.0, float(np.abs(eta).mean()) / 10)
        self._fixed = bases.fixed_columns(rows, slice(None)) * self.unit
        self._last = self._about(eta)
        self.products = self._last.products

    def __call__(self, roots: Roots, coefficients: Floats) -> LaplaceEvaluation | None:
        covariances = Covariances(self.system.shape, roots)
        try:
            with np.errstate(all="ignore"):
                return self._evaluate(covariances, self._mode(covariances, coefficients))
        except np.linalg.LinAlgError:
            return None

    def modes(self, roots: Roots, coefficients: Floats) -> list[Modes]:
        covariances = Covariances(self.system.shape, roots)
        mode = self._mode(covariances, coefficients)
        factor = self._expected_factor(covariances, mode)
        return covariances.modes(self.system, mode.spherical, factor.inverse_entries())

    def _evaluate(self, covariances: Covariances, mode: _Mode) -> LaplaceEvaluation:
        system, (eta, score, weight, _), spherical = self.system, mode.about, mode.spherical
        factor = self._expected_factor(covariances, mode)
        inverse = factor.inverse_entries()
        observed, bend = self.outcomes.observed_and_bend(eta)
        pull = bend * self._leverages(covariances, inverse)
        exact = mode.factor
        if not self.outcomes.is_canonical and (observed < 0).any():
            exact = system.factor(covariances.scaled(self._products(observed)))
        (carried,) = exact.solve(self._gathered(covariances, pull[None]))
        pull -= observed * self._scattered(covariances, carried)
        determined = system.determined(inverse)
        seen = system.term_sums((spherical - carried)[None], spherical[None])
        weighted = self._fixed * weight
        mixed = self._gathered(covariances, weighted)
        deviance = self.outcomes.deviance(eta) + spherical @ spherical + factor.log_determinant
        if not np.isfinite(deviance + pull.sum()):
            raise np.linalg.LinAlgError
        return LaplaceEvaluation(
            deviance=float(deviance),
            by_covariance=covariances.unscaled(list(map(np.subtract, determined, seen))),
            determined=covariances.unscaled(determined),
            by_coefficient=self._fixed @ (pull - 2 * score),
            information=weighted @ self._fixed.T - mode.factor.solve(mixed) @ mixed.T,
        )

    def _mode(self, covariances: Covariances, coefficients: Floats) -> _Mode:
        """Newton's method, whose first step reuses the quadratic of the last mode."""
        fixed, about = self._base + coefficients @ self._fixed, self._last

        def penalized(spherical: Floats, eta: Floats) -> float:
            return self.outcomes.deviance(eta) + float(spherical @ spherical)

        spherical, eta = np.zeros(self.system.order.size), fixed
        for _ in range(_MOST_STEPS):
            factor = self.system.factor(covariances.scaled(about.products))
            target = about.score + about.weight * (about.eta - fixed)
            (further,) = factor.solve(self._gathered(covariances, target[None]))
            moved = fixed + self._scattered(covariances, further)
            change = np.abs(moved - about.eta).max()
            if change < _AT_MODE * max(1.0, np.abs(moved).max()):
                self._last = about
                return _Mode(further, about, factor)
            if not change < _SURE_STEP:
                now = penalized(spherical, eta)
                for _ in range(30):
                    if penalized(further, moved) <= now < np.inf or now == np.inf:
                        break
                    further, moved = (further + spherical) / 2, (moved + eta) / 2
            spherical, eta = further, moved
            about = self._about(eta)
        raise np.linalg.LinAlgError

    def _about(self, eta: Floats) -> _Quadratic:
        score, weight = self.outcomes.score_and_weight(eta)
        if not self.outcomes.is_canonical:
            weight = np.maximum(self.outcomes.observed_and_bend(eta)[0], 0)
        return _Quadratic(eta, score, weight, self._products(weight))

    def _expected_factor(self, covariances: Covariances, mode: _Mode) -> Factorization:
        if self.outcomes.is_canonical:
            return mode.factor
        _, weight = self.outcomes.score_and_weight(mode.about.eta)
        return self.system.factor(covariances.scaled(self._products(weight)))

    def _products(self, weight: Floats) -> dict[Pair, Floats]:
        weighted = [columns * weight for columns in self._random]
        return {
            (g, h): cell_sums(weighted[g], self._random[h], at, len(keys))
            for (g, h), (keys, at) in self._meetings.items()
        }

    def _gathered(self, covariances: Covariances, values: Floats) -> Floats:
        """Return Λ'Z' times each row of values."""
        groupings = zip(
            covariances.by_grouping,
            self._random,
            self._codes,
            self.system.shape.levels,
            strict=True,
        )
        return self.system.join(
            [root.T @ cell_sums(values, z, codes, count) for root, z, codes, count in groupings]
        )

    def _scattered(self, covariances: Covariances, spherical: Floats) -> Floats:
        """Return ZΛu."""
        total = np.zeros(len(self._base))
        effects = self.system.split(spherical[None])
        for root, own, columns, codes in zip(
            covariances.by_grouping, effects, self._random, self._codes, strict=True
        ):
            for effect, column in zip(root @ own[0], columns, strict=True):
                total += effect.take(codes) * column
        return total

    def _leverages(self, covariances: Covariances, inverse: Floats) -> Floats:
        """Return the diagonal of ZΛA⁻¹Λ'Z'."""
        roots, total = covariances.by_grouping, np.zeros(len(self._base))
        for (g, h), (_, at) in self._meetings.items():
            blocks = inverse.take(self.system.places[g, h])
            blocks = roots[h] @ np.tensordot(roots[g], blocks, 1) * (1 if g == h else 2)
            for i, j in np.ndindex(blocks.shape[:2]):
                total += blocks[i, j].take(at) * self._random[g][i] * self._random[h][j]
        return total
