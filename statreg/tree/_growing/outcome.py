"""The response as the kernels take it, and what a node's value means for each method."""

import math
from dataclasses import dataclass, field, replace

import numpy as np

from statreg._arrays import Floats
from statreg._stored import stored
from statreg.tree._growing.kernels.layout import ANOVA, GINI, INFORMATION, POISSON, Rows


@stored
@dataclass(frozen=True, eq=False, kw_only=True)
class Units:
    """How to read the kernels' results back. It holds no rows."""

    method: int
    # A numeric response is origin + unit * y, so that sums neither overflow nor lose digits.
    origin: float = 0.0
    unit: float = 1.0
    shrink: float = 0.0
    class_mass: Floats = field(default_factory=lambda: np.ones(1))
    class_loss: Floats = field(default_factory=lambda: np.zeros((1, 1)))
    prior: Floats = field(default_factory=lambda: np.ones(1))
    loss: Floats = field(default_factory=lambda: np.zeros((1, 1)))

    @property
    def has_classes(self) -> bool:
        return self.method in (GINI, INFORMATION)

    def in_response_units(self, values: Floats) -> Floats:
        return self.origin + self.unit * values

    def in_risk_units(self, risks: Floats) -> Floats:
        with np.errstate(over="ignore", under="ignore"):
            return risks * self.unit * self.unit

    def class_shares(self, tallies: Floats) -> Floats:
        """Return, by node and class, the probability of being in both. Node 0 is the root."""
        weights = tallies[:, :-1]
        return weights * (self.prior / np.where(weights[0] > 0, weights[0], np.inf))

    def probabilities(self, tallies: Floats) -> Floats:
        adjusted = self.class_shares(tallies)
        total = adjusted.sum(axis=1, keepdims=True, dtype=np.longdouble).astype(float)  # as R sums
        shares: Floats = adjusted / np.where(total > 0, total, np.inf)
        return shares

    def rate_prior_of(self, events: float, exposure: float) -> tuple[float, float]:
        """Return the events and the exposure that shrinkage adds to every node of such a root."""
        if not (self.shrink and events):
            return 0.0, 0.0
        shape = 1 / self.shrink**2
        return shape, shape / (events / exposure)


@dataclass(frozen=True, eq=False)
class Outcome(Units):
    """The response of each row, as the kernels take it."""

    y: Floats
    slot: Rows
    weight: Floats
    mass: Floats

    def of_rows(self, rows: Rows) -> "Outcome":
        names = ("y", "slot", "weight", "mass")
        return replace(self, **{name: getattr(self, name).take(rows) for name in names})

    def rate_prior(self, rows: Rows) -> tuple[float, float]:
        if not self.shrink:
            return 0.0, 0.0
        events, exposure = self.weight[rows] @ self.y[rows], self.mass[rows].sum()
        return self.rate_prior_of(float(events), float(exposure))

    def errors(self, values: Floats) -> Floats:
        """Return the unweighted loss of predicting these values, for rows of positive weight."""
        if self.has_classes:
            return self.class_loss[self.slot, values.astype(np.intp)]
        if self.method == POISSON:
            return rate_deviances(self.y, values * self.mass / self.weight)
        return np.square(self.y - values)


def rate_deviances(events: Floats, expected: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.where(events > 0, events * np.log(events / expected), 0.0)
    deviances: Floats = 2 * (logs - (events - expected))
    return deviances


def numeric_units(low: float, high: float) -> Units:
    # Both steps are exact: the subtraction of near neighbours, and scaling by a power of two.
    origin = low if high / 2 - low / 2 < abs(low) * 1e-5 else 0.0
    unit = math.ldexp(1, math.frexp(max(abs(low - origin), abs(high - origin)))[1] - 1)
    return Units(method=ANOVA, origin=origin, unit=unit)


def class_units(weights: Floats, split: str, prior: Floats | None, loss: Floats) -> Units:
    """`weights` is that of each class in the whole data."""
    shares = weights / weights.sum()
    prior = shares if prior is None else prior
    altered = prior * loss.sum(axis=1) if len(loss) > 1 else prior
    divisor = np.where(shares > 0, shares, np.inf)  # a class without weight plays no part
    class_mass, prior_ratio = altered / altered.sum() / divisor, prior / divisor
    return Units(
        method=GINI if split == "gini" else INFORMATION,
        class_mass=class_mass,
        class_loss=np.ascontiguousarray(loss * prior_ratio[:, None]),
        prior=prior,
        loss=loss,
    )
