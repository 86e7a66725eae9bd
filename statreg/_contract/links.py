"""Link functions. As in R, means stay one rounding step inside the range of their family."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
import scipy

from statreg._arrays import Floats

EPSILON = 2.0**-52

Curve = Callable[[Floats], Floats]


@dataclass(frozen=True)
class Link:
    name: str
    apply: Curve  # mean to linear predictor
    inverse: Curve
    slope: Curve  # of the inverse
    needs_positive: bool = False  # linear predictors
    ends_at_zero: bool = False  # an interval of linear predictors cannot cross it

    def interval(self, eta: Floats, margins: Floats) -> tuple[Floats, Floats]:
        """Carry an interval over to the scale of the mean."""
        low, high = eta - margins, eta + margins
        if self.needs_positive or self.ends_at_zero:
            low = np.where(eta > 0, np.maximum(low, 0.0), low)
            high = np.where((eta < 0) & (high >= 0), -0.0, high)
        with np.errstate(all="ignore"):
            ends = self.inverse(low), self.inverse(high)
        return np.minimum(*ends), np.maximum(*ends)


def _inside(probability: Floats) -> Floats:
    return np.clip(probability, EPSILON, 1 - EPSILON)


def _positive(values: Floats) -> Floats:
    return np.maximum(values, EPSILON)


def _odds(eta: Floats) -> Floats:
    """Beyond 30, the probability counts as 0 or 1."""
    odds = np.exp(np.clip(eta, -30, 30))
    odds[eta > 30], odds[eta < -30] = 1 / EPSILON, EPSILON
    return odds


def _logistic(eta: Floats) -> Floats:
    odds = _odds(eta)
    return odds / (1 + odds)


def _logistic_slope(eta: Floats) -> Floats:
    odds = _odds(eta)
    return odds / (1 + odds) ** 2


LINKS = {
    link.name: link
    for link in (
        Link("identity", np.asarray, np.asarray, np.ones_like),
        Link("log", np.log, lambda eta: _positive(np.exp(eta)), lambda eta: _positive(np.exp(eta))),
        Link("logit", lambda mu: scipy.special.logit(mu), _logistic, _logistic_slope),
        Link(
            "probit",
            lambda mu: scipy.special.ndtri(mu),
            lambda eta: _inside(scipy.special.ndtr(eta)),
            lambda eta: _positive(np.exp(-(eta**2) / 2) / np.sqrt(2 * np.pi)),
        ),
        Link(
            "cauchit",
            lambda mu: np.tan(np.pi * (mu - 0.5)),
            lambda eta: _inside(np.arctan2(1, -eta) / np.pi),
            lambda eta: _positive(1 / (np.pi * (1 + eta**2))),
        ),
        Link(
            "cloglog",
            lambda mu: np.log(-np.log1p(-mu)),
            lambda eta: _inside(-np.expm1(-np.exp(eta))),
            lambda eta: _positive(np.exp(eta - np.exp(eta))),
        ),
        Link("inverse", np.reciprocal, np.reciprocal, lambda eta: -1 / eta**2, ends_at_zero=True),
        Link("sqrt", np.sqrt, np.square, lambda eta: 2 * eta, needs_positive=True),
        Link(
            "1/mu^2",
            lambda mu: 1 / mu**2,
            lambda eta: 1 / np.sqrt(eta),
            lambda eta: -0.5 / eta**1.5,
            needs_positive=True,
        ),
    )
}
IDENTITY = LINKS["identity"]
EXACT_LOG = Link("log", np.log, np.exp, np.exp)  # leaves the smallest values as they are
