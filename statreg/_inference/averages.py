"""Averages of predictions over rows, with their gradients in the parameters.

A gradient is the design's rows, summed with the slopes of the outcome as weights. So no matrix of
rows by parameters is made, and the sums of partitions add up.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from statreg._arrays import Floats, Ints
from statreg._contract import Combinations, Fitted, Parametric
from statreg._contract.links import IDENTITY
from statreg._design import ModelFrame, design_of, incomplete
from statreg._lstsq import Design

Weighted = Sequence[tuple[ModelFrame, Floats]]  # the same rows at other values, with multipliers


class Quantities(NamedTuple):
    """Smooth functions of the parameters. A value is NaN where the model is not defined."""

    values: Floats
    gradients: Floats  # with one more axis, for the parameters

    def take(self, positions: Ints | int | slice) -> "Quantities":
        return Quantities(self.values[positions], self.gradients[positions])

    def minus(self, other: "Quantities") -> "Quantities":
        return Quantities(self.values - other.values, self.gradients - other.gradients)

    def log(self) -> "Quantities":
        positive = np.where(self.values > 0, self.values, np.nan)
        return Quantities(np.log(positive), self.gradients / positive[..., None])

    def flat(self) -> "Quantities":
        return Quantities(self.values.ravel(), self.gradients.reshape(self.values.size, -1))


def estimated(fit: Parametric, quantities: Quantities) -> Combinations:
    """Give errors by the delta method, and NaN where the data cannot tell."""
    values, gradients = quantities.flat()
    is_defined = np.isfinite(values) & np.isfinite(gradients).all(axis=1)
    gradients = np.where(is_defined[:, None], gradients, 0.0)
    _, errors, df = fit.estimates.combine(gradients)
    blank = np.where(is_defined & fit.estimates.estimable(gradients), 0, np.nan)
    return Combinations(values + blank, errors + blank, df)


def summed(
    fit: Fitted, frames: Weighted, groups: Ints, count: int, on_link: bool = False
) -> Quantities:
    """Sum multiplier * prediction over all frames, by group and by outcome."""
    if isinstance(fit, Parametric) and (on_link or fit.link is IDENTITY) and not fit.outcomes:
        return _linear_sums(fit, frames, groups, count)
    answers = [(fit.respond(frame), multipliers) for frame, multipliers in frames]
    by_row = np.asarray(sum(values * multipliers for (values, _), multipliers in answers))
    values = np.array([_by_group(own, groups, count) for own in by_row]).T
    if not isinstance(fit, Parametric):
        return Quantities(values, np.empty((*values.shape, 0)))
    designs = [fit.gradient_design(frame) for frame, _ in frames]
    weighted = [slopes * multipliers for (_, slopes), multipliers in answers]
    outcomes, equations, _ = weighted[0].shape
    gradients = np.zeros((count, outcomes, len(fit.estimates.values)))
    for k, j in np.ndindex(outcomes, equations):
        gradients[:, k] += _gradient(fit, j, designs, [w[k, j] for w in weighted], groups, count)
    return Quantities(values, gradients)


def _linear_sums(fit: Parametric, frames: Weighted, groups: Ints, count: int) -> Quantities:
    """Take the values from the gradients, so that a large mean costs a slope no digits."""
    designs = [design_of(fit.layout, frame, 1) for frame, _ in frames]
    gradients = _gradient(fit, 0, designs, [own for _, own in frames], groups, count)
    offsets = sum(
        np.where(incomplete(frame), np.nan, 0.0 if frame.offset is None else frame.offset) * own
        for frame, own in frames
    )
    values = linear_values(fit, gradients) + _by_group(np.asarray(offsets), groups, count)
    return Quantities(values[:, None], gradients[:, None])


def linear_values(fit: Parametric, rows: Floats) -> Floats:
    """Evaluate combinations of the parameters, of which some may be undefined."""
    is_defined = np.asarray(np.isfinite(rows).all(axis=1))
    values = fit.estimates.combine(np.where(is_defined[:, None], rows, 0.0)).estimates
    return np.asarray(np.where(is_defined, values, np.nan))


def _gradient(
    fit: Parametric,
    equation: int,
    designs: list[Design],
    multipliers: list[Floats],
    groups: Ints,
    count: int,
) -> Floats:
    """Sum one linear predictor's combinations of the parameters, by group."""
    first = designs[0]
    anchor = np.zeros(first.width)  # measured from which, columns far from zero keep their digits
    if first.rows:
        own = first.block(slice(1))[first.dense_columns, 0]
        anchor[first.dense_columns] = np.where(np.isfinite(own), own, 0)
    pairs = zip(designs, multipliers, strict=True)
    rows = np.sum([design.group_sums(anchor, own, groups, count) for design, own in pairs], 0).T
    totals = _by_group(np.asarray(sum(multipliers)), groups, count)[:, None]
    constant = fit.equations(np.zeros((1, first.width)))[equation]
    return np.asarray(fit.equations(rows + totals * anchor)[equation] + (totals - 1) * constant)


def _by_group(values: Floats, groups: Ints, count: int) -> Floats:
    sums = values.sum(keepdims=True) if count == 1 else np.bincount(groups, values, count)
    return np.asarray(sums, dtype=float)
