"""Iteratively reweighted least squares, with R's starting values and stopping rule."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, replace
from functools import cached_property, partial
from operator import add, attrgetter

import numpy as np

from statreg._arrays import Floats
from statreg._errors import DataError
from statreg._lstsq import Problem, Solution, fold_blocks, solve
from statreg._models.regression.families import Family
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.observations import Observations
from statreg._parts import Parts

MOST_ITERATIONS = 25
_CONVERGED = 1e-8
_SETTLED = 1e-3


@dataclass(frozen=True)
class Iterations:
    """As in R, the solution's factor has the weights at `previous`, the last step but one."""

    solution: Solution
    previous: Solution | None  # None stands for the starting values
    deviance: float
    count: int
    converged: bool
    at_boundary: bool  # a step had to be shortened to keep the means possible
    passed_r: bool  # R's rule would have stopped while the fit was still moving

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
        return steps, steps.reduce(attrgetter("deviance"), add)

    current, at_boundary, passed_r = start, False, False
    steps, deviance = evaluate(current)
    if not np.isfinite(deviance):
        raise _impossible(family)
    with parts.bar("Fitting", None, progress) as bar:
        for count in range(1, MOST_ITERATIONS + 1):  # noqa: B007
            previous, earlier_deviance = current, deviance
            problems = steps.map(attrgetter("problem"))
            current = solve(problems, rows, tol, without=without, refined=False)
            steps, deviance = evaluate(current)
            for _ in range(MOST_ITERATIONS):
                if np.isfinite(deviance) or previous is None:
                    break
                current, at_boundary = _halfway(previous, current), True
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
    return Iterations(current, previous, deviance, count, converged, at_boundary, passed_r)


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


def _halfway(earlier: Solution, later: Solution) -> Solution:
    old = earlier.shifted_coef.copy()
    if len(old):
        old[0] += (later.shift - earlier.shift) @ old
    coef = (later.coef + np.nan_to_num(earlier.coef)) / 2
    return replace(later, coef=coef, shifted_coef=(later.shifted_coef + old) / 2)


def _impossible(family: Family) -> DataError:
    return DataError(
        f"The {family.link.name} link leads to means that the {family.name} family cannot have, "
        f"such as negative ones. Try link={'logit' if family.outcome == 'event' else 'log'!r}."
    )
