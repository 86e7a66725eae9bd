"""One part of the training rows as arrays: design, response, weights and offset."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from operator import add

import numpy as np

from statreg._arrays import Bools, Floats, Ints
from statreg._contract import Classes, Observed, Options
from statreg._design import (
    Factor,
    Layout,
    Matrix,
    ModelFrame,
    Training,
    Variable,
    lay_out,
    row_label,
)
from statreg._design.matrix import design_of
from statreg._errors import DataError, FormulaError, listing
from statreg._lstsq import Design, Solution, solve
from statreg._models.regression.families import Family
from statreg._parts import Parts


@dataclass(frozen=True)
class Observations:
    frame: ModelFrame
    design: Design
    response: Floats  # a binomial one as a proportion
    weights: Floats | None  # the user's, times the trials of a cbind() response
    trials: Floats | None  # of a cbind() response

    @property
    def offset(self) -> Floats | float:
        return 0.0 if self.frame.offset is None else self.frame.offset

    @property
    def weights_or_ones(self) -> Floats:
        return np.ones(len(self.response)) if self.weights is None else self.weights

    @property
    def counted(self) -> Bools | slice:
        """Select the rows whose weight is above zero."""
        return slice(None) if self.weights is None or self.weights.all() else self.weights > 0

    def take(self, rows: Ints) -> "Observations":
        """Keep some of these rows."""
        weights, trials = (
            None if own is None else own[rows] for own in (self.weights, self.trials)
        )
        frame, design = self.frame.take(rows), self.design.take(rows)
        return Observations(frame, design, self.response[rows], weights, trials)

    def solver(self, earlier: Solution | None) -> Callable[..., Solution]:
        """Return what solves for such rows, as `solve` does. It may start from `earlier`."""
        return solve


def observations(
    training: Training, layout: Layout, family: Family, threads: int
) -> Parts[Observations]:
    frames, label = training.frames, training.schema.response.label
    return frames.map(partial(observe, layout, label, family, frames.threads(threads)))


def prepare(
    training: Training, family: Family, options: Options
) -> tuple[Layout, Parts[Observations], int]:
    """Check the response, and return the design's layout, its rows, and how many of them count."""
    response = training.schema.response
    check_response(response, family)
    layout = lay_out(training.schema, options.contrasts, training.counts.kept)
    parts = observations(training, layout, family, options.threads)
    nobs = parts.reduce(_count, add) if len(response.columns) == 2 else training.counts.weighted
    if not nobs:
        raise DataError(f"{response.label} has no trials in any row. Check the counts.")
    return layout, parts, nobs


def _count(part: Observations) -> int:
    return int(np.count_nonzero(part.weights_or_ones))


def check_response(variable: Variable, family: Family) -> None:
    label, is_binomial = variable.label, family.outcome == "event"
    if variable.kind == "factor" and not is_binomial:
        raise DataError(
            f"The response {label} holds categories ({listing(map(repr, variable.levels), 4)}), "
            'and this model needs numbers. For two outcomes use glm(family="binomial"), and for '
            "more, polr(), multinom() or rpart()."
        )
    if variable.kind == "factor" and len(variable.levels) < 2:
        raise DataError(
            f"The response {label} is {variable.levels[0]!r} in every row used, so there is "
            "nothing to model. Check subset and the missing values."
        )
    if len(variable.columns) > (2 if is_binomial else 1):
        raise FormulaError(
            f"The response {label} has {len(variable.columns)} columns. fit_each() fits a model to "
            'each; glm(family="binomial") takes cbind(successes, failures).'
        )


def observe(
    layout: Layout, label: str, family: Family, threads: int, frame: ModelFrame
) -> Observations:
    response, trials = response_of(frame, label)
    weights = frame.weights
    if trials is not None:
        weights = trials if weights is None else weights * trials
    _check_range(response, frame, label, family)
    return Observations(frame, design_of(layout, frame, threads), response, weights, trials)


def response_of(frame: ModelFrame, label: str) -> Observed:
    """Return the response as numbers, and the trials if it is cbind(successes, failures)."""
    value = frame.response
    assert value is not None
    if isinstance(value, Factor):
        return Observed(value.by_level(np.minimum(np.arange(len(value.levels), dtype=float), 1)))
    if not isinstance(value, Matrix):
        return Observed(value.values)
    if len(value.names) == 1:
        return Observed(value.values[:, 0])
    if (negative := np.asarray((value.values < 0).any(axis=1))).any():
        raise DataError(
            f"{label} has a negative count in row {row_label(frame.index, negative)}. "
            "Its columns are successes and failures, not successes and totals."
        )
    trials = value.values.sum(axis=1)
    return Observed(value.values[:, 0] / np.where(trials == 0, 1, trials), trials)


def event_classes(response: Variable) -> Classes:
    """Name the two outcomes of a binomial response. As in R, all levels but the first succeed."""
    if response.kind == "factor":
        labels = (response.levels[0], " or ".join(response.levels[1:]))
        return Classes(labels, labels)
    if len(response.columns) == 2:
        return Classes(("failure", "success"), ("failure", "success"))
    if response.kind == "logical":
        return Classes(("FALSE", "TRUE"), (False, True))
    return Classes(("0", "1"), (0, 1))


def _check_range(y: Floats, frame: ModelFrame, label: str, family: Family) -> None:
    if family.outcome == "event":
        outside, rule = (y < 0) | (y > 1), "from 0 to 1"
        remedy = "For counts write cbind(successes, failures), and for codes factor(y) or y == 2."
    elif family.outcome == "count":
        outside, rule, remedy = y < 0, "zero or more", "Correct it, or choose another family."
    elif family.is_normal and family.has_start:
        return
    elif not family.is_normal or family.link_name in ("log", "sqrt"):
        outside, rule, remedy = y <= 0, "above zero", 'family="quasipoisson" allows zeros.'
        if family.is_normal or (y < 0).any():
            remedy = "Give start." if family.is_normal else 'Correct it, or use family="gaussian".'
    elif family.link.ends_at_zero:
        outside, rule, remedy = y == 0, "other than zero", "Choose another link."
    else:
        return
    if outside.any():
        raise DataError(
            f"The {family.name} family with the {family.link.name} link needs a response {rule}, "
            f"and {label} is {y[outside][0]:g} in row {row_label(frame.index, outside)}. {remedy}"
        )
