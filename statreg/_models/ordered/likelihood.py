"""The chance of class k or lower is F(cutpoint k - linear predictor)."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import add
from typing import NamedTuple

import numpy as np
import scipy

from statreg._arrays import Floats
from statreg._contract.links import LINKS
from statreg._lstsq import fold_blocks
from statreg._models.likelihood.newton import Point
from statreg._models.likelihood.record import Likelihood
from statreg._models.regression.observations import Observations
from statreg._parts import Parts

FAR = 1e100  # the cutpoints below the first class and above the last


class Tails(NamedTuple):
    below: Floats
    above: Floats
    density: Floats
    bend: Floats  # the slope of the density


def _logistic(z: Floats) -> Tails:
    odds = np.exp(np.clip(z, -700, 700))
    above = 1 / (1 + odds)
    below = odds * above
    return Tails(below, above, below * above, below * above * (above - below))


def _normal(z: Floats) -> Tails:
    density = np.exp(-(z**2) / 2) / np.sqrt(2 * np.pi)
    return Tails(scipy.special.ndtr(z), scipy.special.ndtr(-z), density, -z * density)


def _extreme(z: Floats) -> Tails:
    hazard = np.exp(np.clip(z, -700, 50))
    above = np.exp(-hazard)
    return Tails(-np.expm1(-hazard), above, hazard * above, hazard * above * (1 - hazard))


DISTRIBUTIONS: dict[str, Callable[[Floats], Tails]] = {
    "logit": _logistic,
    "probit": _normal,
    "cloglog": _extreme,
}


def between(low: Tails, high: Tails) -> Floats:
    """Subtract in the nearer tail, which keeps the digits of a small chance."""
    return np.where(low.below > 0.5, low.above - high.above, high.below - low.below)


@dataclass(frozen=True)
class Cumulative(Likelihood):
    """The parameters are the slopes and the cutpoints.

    Along the `loose` directions of the basis, each later cutpoint has further slopes of its own.
    """

    link: str
    totals: Floats  # the weight of each class
    loose: Floats | None = None

    def start(self) -> Floats:
        shares = self.totals.cumsum()[:-1] / self.totals.sum()
        level = self.parts.reduce(_offset_sum, add) / self.basis.weight
        return np.append(np.zeros(self.basis.width), LINKS[self.link].apply(shares) + level)

    def at(self, parameters: Floats) -> Point:
        return self.parts.reduce(partial(_point, self.without_rows(), parameters), Point.__add__)

    def scores(self, parameters: Floats) -> Parts[tuple[Observations, Floats]]:
        return self.parts.map(partial(_scores, self.without_rows(), parameters))

    def to_coefficients(self) -> Floats:
        """The intercept is zero, so the cutpoints take up what centring the columns moved."""
        slopes, cuts = self.basis.coefficients(), self.basis.extras
        matrix = scipy.linalg.block_diag(slopes, np.eye(cuts))
        matrix[len(slopes) :] -= matrix[0]
        matrix[0] = 0
        return np.asarray(matrix)

    def ends(
        self, parameters: Floats, part: Observations, rows: slice
    ) -> list[tuple[Floats, Tails]]:
        """For the cutpoints below and above each row's class, give the design and the tails."""
        columns, cuts = self.basis.block(part.design, rows), self.basis.extras
        offset = 0.0 if part.frame.offset is None else part.frame.offset[rows]
        ends = []
        for cut, beyond in ((part.response[rows] - 1, -FAR), (part.response[rows], FAR)):
            is_own = cut == np.arange(cuts)[:, None]
            pieces = [-columns, is_own]
            if self.loose is not None:
                pieces += [own * (self.loose.T @ columns) for own in is_own[1:]]
            design = np.vstack(pieces)
            z = np.where((cut < 0) | (cut == cuts), beyond, parameters @ design - offset)
            ends.append((design, DISTRIBUTIONS[self.link](z)))
        return ends


def _offset_sum(part: Observations) -> float:
    return float((part.weights_or_ones * part.offset).sum())


def _point(model: Cumulative, parameters: Floats, part: Observations) -> Point:
    def point(rows: slice) -> Point:
        (lower, low), (upper, high) = model.ends(parameters, part, rows)
        weights = np.ones(lower.shape[1]) if part.weights is None else part.weights[rows]
        chances = np.where(weights > 0, between(low, high), 1)
        scores = upper * (high.density / chances) - lower * (low.density / chances)
        shares = weights / chances
        information = (scores * weights) @ scores.T
        information += (lower * (shares * low.bend)) @ lower.T
        information -= (upper * (shares * high.bend)) @ upper.T
        return Point(float(weights @ np.log(chances)), scores @ weights, information)

    design = part.design
    return fold_blocks(design.rows, 4 * len(parameters), design.threads, point, Point.__add__)


def _scores(
    model: Cumulative, parameters: Floats, part: Observations
) -> tuple[Observations, Floats]:
    (lower, low), (upper, high) = model.ends(parameters, part, slice(None))
    chances = np.where(part.weights_or_ones > 0, between(low, high), 1)
    return part, (upper * high.density - lower * low.density) / chances
