"""The response as the kernels take it, and what a node's value means for each method."""

import math
from dataclasses import dataclass, field, fields

import numpy as np

from statreg._arrays import Floats, Ints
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


@dataclass(frozen=True, eq=False)
class Outcome(Units):
    """The response of each row, as the kernels take it."""

    y: Floats
    slot: Rows
    weight: Floats
    mass: Floats

    @property
    def units(self) -> Units:
        return Units(**{item.name: getattr(self, item.name) for item in fields(Units)})

    def rate_prior(self, rows: Rows) -> tuple[float, float]:
        """Return the events and the exposure that shrinkage adds to every node."""
        events = float(self.weight[rows] @ self.y[rows]) if self.shrink else 0.0
        if not events:
            return 0.0, 0.0
        shape = 1 / self.shrink**2
        return shape, shape / (events / float(self.mass[rows].sum()))

    def errors(self, rows: Rows | Ints, values: Floats) -> Floats:
        """Return the unweighted loss of predicting these values for rows of positive weight."""
        if self.has_classes:
            return self.class_loss[self.slot[rows], values.astype(np.intp)]
        if self.method == POISSON:
            return rate_deviances(self.y[rows], values * self.mass[rows] / self.weight[rows])
        return np.square(self.y[rows] - values)


def rate_deviances(events: Floats, expected: Floats) -> Floats:
    with np.errstate(divide="ignore", invalid="ignore"):
        logs = np.where(events > 0, events * np.log(events / expected), 0.0)
    deviances: Floats = 2 * (logs - (events - expected))
    return deviances


def numeric_outcome(y: Floats, weight: Floats) -> Outcome:
    low, high = float(y.min()), float(y.max())
    # Both steps are exact: the subtraction of near neighbours, and scaling by a power of two.
    origin = low if high / 2 - low / 2 < abs(low) * 1e-5 else 0.0
    unit = math.ldexp(1, math.frexp(max(abs(low - origin), abs(high - origin)))[1] - 1)
    slot = np.zeros(len(y), np.uint32)
    return Outcome(
        (y - origin) / unit, slot, weight, weight, method=ANOVA, origin=origin, unit=unit
    )


def rate_outcome(exposure: Floats, events: Floats, weight: Floats, shrink: float) -> Outcome:
    slot = np.zeros(len(events), np.uint32)
    return Outcome(np.array(events), slot, weight, weight * exposure, method=POISSON, shrink=shrink)


def class_outcome(
    codes: Ints, weight: Floats, split: str, prior: Floats | None, loss: Floats
) -> Outcome:
    shares = np.bincount(codes, weight, minlength=len(loss))
    shares = shares / shares.sum()
    prior = shares if prior is None else prior
    altered = prior * loss.sum(axis=1) if len(loss) > 1 else prior
    divisor = np.where(shares > 0, shares, np.inf)  # a class without weight plays no part
    class_mass, prior_ratio = altered / altered.sum() / divisor, prior / divisor
    return Outcome(
        method=GINI if split == "gini" else INFORMATION,
        y=np.ones(len(codes)),
        slot=codes.astype(np.uint32),
        weight=weight,
        mass=weight * class_mass[codes],
        class_mass=class_mass,
        class_loss=np.ascontiguousarray(loss * prior_ratio[:, None]),
        prior=prior,
        loss=loss,
    )
