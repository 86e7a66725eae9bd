"""Iteratively reweighted least squares, with R's starting values and stopping rule."""

from collections.abc import Callable, Collection
from dataclasses import dataclass
from functools import cached_property, partial
from operator import add, attrgetter, or_

import numpy as np

from statreg._arrays import Floats, lesser
from statreg._errors import DataError
from statreg._lstsq import Problem, Solution, fold_blocks, solve
from statreg._models.regression.families import Family
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.observations import Observations
from statreg._parts import Parts
from statreg._stored import stored

MOST_ITERATIONS = 25
_CONVERGED = 1e-8
_SETTLED = 1e-3
_NEAR_EDGE = 1e-3  # as a share of the largest linear predictor
_DEVIANCE = attrgetter("deviance")


@stored
@dataclass(frozen=True)
class Iterations:
    """As in R, the solution's factor has the weights at `previous`, the last step but one."""

    solution: Solution
    previous: Solution | None  # None stands for the starting values
    deviance: float
    count: int
    converged: bool
    at_boundary: bool  # steps were shortened to keep the means possible, and some end at the edge
    passed_r: bool  # R's rule would have stopped while the fit was still moving
    start: Solution | None = None  # where R's starting values were not used

    def rows_of(self, family: Family) -> "Callable[[Observations], GlmRows]":
        return partial(GlmRows, family, self.solution, previous=self.previous)


@dataclass(frozen=True)
class Step:
    """The model at some coefficients, and the least-squares problem that improves on them."""

    deviance: float  # NaN where a mean is impossible
    problem: Problem


@dataclass(frozen=True)
class GlmRows(FittedRows):
    previous: Solution | None

    @cached_property
    def response_residuals(self) -> Floats:
        return self.part.response - self.mu

    @cached_property
    def working_residuals(self) -> Floats:
        return self.response_residuals / self.family.link.slope(self.eta)

    @cached_property
    def working_weights(self) -> Floats | None:
        return step_at(self.family, self.previous, self.part).problem.weights


def iterate(
    parts: Parts[Observations],
    family: Family,
    rows: int,
    tol: float,
    *,
    without: Collection[int] = (),
    start: Solution | None = None,
    progress: bool | None = False,
) -> Iterations:
    """Fit the model, leaving out the design columns in `without`."""

    def evaluate(at: Solution | None) -> tuple[Parts[Step], float]:
        steps = parts.map(partial(step_at, family, at))
        return steps, steps.reduce(_DEVIANCE, add)

    current, last_shortened, passed_r = start, 0, False
    steps, deviance = evaluate(current)
    if not np.isfinite(deviance):
        raise _impossible(family)
    with parts.bar("Fitting", None, progress) as bar:
        for count in range(1, MOST_ITERATIONS + 1):
            previous, earlier_deviance = current, deviance
            problems = steps.map(attrgetter("problem"))
            current = parts.sample.solver(previous)(
                problems, rows, tol, without=without, refined=False
            )
            steps, deviance = evaluate(current)
            if previous is None and not np.isfinite(deviance):
                # The first step cannot be shortened, since R's start is no model. A flat one can.
                start = _flat_start(parts, family, rows, current)
                return iterate(
                    parts, family, rows, tol, without=without, start=start, progress=progress
                )
            for _ in range(MOST_ITERATIONS):
                if np.isfinite(deviance) or previous is None:
                    break
                current, last_shortened = current.halfway_from(previous), count
                steps, deviance = evaluate(current)
            if not np.isfinite(deviance):
                raise _impossible(family)
            bar.advance()
            change = abs(deviance - earlier_deviance)
            converged = change / (abs(deviance) + 0.1) < _CONVERGED
            if converged and family.has_dispersion and _is_moving(current, deviance, change):
                converged, passed_r = False, True
            if converged:
                break
    assert current is not None
    at_boundary = last_shortened == count or (
        last_shortened > 0 and parts.reduce(partial(_touches_edge, family, current), or_)
    )
    return Iterations(current, previous, deviance, count, converged, at_boundary, passed_r, start)


def starting_at(
    parts: Parts[Observations], family: Family, rows: int, tol: float, coef: Floats
) -> Solution:
    """Turn coefficients into a start for `iterate`. Aliased columns count too, as in R."""
    problems = parts.map(partial(step_at, family, None)).map(attrgetter("problem"))
    start = solve(problems, rows, tol, refined=False).with_coefficients(coef)
    if not np.isfinite(parts.map(partial(step_at, family, start)).reduce(_DEVIANCE, add)):
        raise DataError(
            f"start gives means that the {family.name} family cannot have. Give other values, or "
            "leave start out."
        )
    return start


def _flat_start(parts: Parts[Observations], family: Family, rows: int, like: Solution) -> Solution:
    """Give all rows the mean response, moved as far as their offsets need to stay possible."""
    total, weight = parts.reduce(response_sums, add)
    low, high = parts.reduce(offset_range, lesser) * [1, -1]
    # Without an intercept, a factor's dummies may still add up to a constant.
    aliased = like.aliased.tolist()
    ones = solve(parts.map(_constant), rows, 1e-7, without=aliased, refined=False)
    with np.errstate(all="ignore"):
        level = family.link.apply(np.array([total / weight]))[0]
        for offset in (high, low):
            start = like.with_coefficients(np.nan_to_num(ones.coef) * (level - offset))
            if np.isfinite(parts.map(partial(step_at, family, start)).reduce(_DEVIANCE, add)):
                return start
    raise _impossible(family)


def response_sums(part: Observations) -> Floats:
    weights = part.weights_or_ones
    return np.array([weights @ part.response, weights.sum()])


def offset_range(part: Observations) -> Floats:
    offset = np.zeros(len(part.response)) + part.offset
    return np.array([offset.min(initial=np.inf), -offset.max(initial=-np.inf)])


def _constant(part: Observations) -> Problem:
    return Problem(part.design, np.ones(len(part.response)), part.weights)


def _touches_edge(family: Family, at: Solution, part: Observations) -> bool:
    eta = linear_predictor(family, at, part)
    step = _NEAR_EDGE * np.abs(eta).max(initial=0)
    with np.errstate(all="ignore"):
        return not all(family.allows(e, family.link.inverse(e)) for e in (eta - step, eta + step))


def _is_moving(solution: Solution, deviance: float, change: float) -> bool:
    """R's rule adds 0.1 to the deviance, and so stops at once where the units make it tiny."""
    is_exact = solution.residual_norm <= 1e-5 * solution.response_norm
    return change > _SETTLED * deviance and not is_exact


def linear_predictor(family: Family, at: Solution | None, part: Observations) -> Floats:
    """Include the offset. Without a solution, give the starting values."""
    if at is not None:
        eta = at.predict(part.design)
        return eta if part.frame.offset is None else eta + part.frame.offset
    trials = part.weights if part.trials is None else part.trials
    with np.errstate(all="ignore"):
        return family.link.apply(family.start(part.response, 1.0 if trials is None else trials))


def step_at(family: Family, at: Solution | None, part: Observations) -> Step:
    all_eta, design = linear_predictor(family, at, part), part.design
    weights, target = np.empty(design.rows), np.empty(design.rows)

    def deviance(rows: slice) -> float:
        eta, y = all_eta[rows], part.response[rows]
        prior = np.ones(len(y)) if part.weights is None else part.weights[rows]
        mu, slope = family.link.inverse(eta), family.link.slope(eta)
        weights[rows] = prior * slope**2 / family.variance(mu)
        target[rows] = eta + (y - mu) / slope
        return float(prior @ family.unit_deviance(y, mu)) if family.allows(eta, mu) else np.nan

    total = fold_blocks(design.rows, 1, design.threads, deviance, add, least_rows=32_768)
    if part.frame.offset is not None:
        target -= part.frame.offset
    return Step(total, Problem(design, target, weights))


def _impossible(family: Family) -> DataError:
    return DataError(
        f"The {family.link.name} link leads to means that the {family.name} family cannot have, "
        f"such as negative ones. {other_link(family)}"
    )


def other_link(family: Family) -> str:
    """Advise the link under which every mean is possible."""
    link = "logit" if family.outcome == "event" else "log"
    return "Check for extreme values." if link == family.link.name else f'Try link="{link}".'
