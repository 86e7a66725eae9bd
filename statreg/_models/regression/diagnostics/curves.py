"""Score tests for a curve that the model misses: in the linear predictor, or in a numeric term."""

import math
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

import numpy as np

from statreg._arrays import Floats, norm
from statreg._contract import Errors, Test
from statreg._design import ModelFrame, Numbers, Training
from statreg._design.profile import Profile, profile_of
from statreg._lstsq import Problem, Solution, solve
from statreg._models.regression.diagnostics.residual_tests import Finding, widened
from statreg._models.regression.fitted_rows import FittedRows
from statreg._models.regression.record import Regression
from statreg._models.regression.sandwich import robust_covariance
from statreg._parts import Parts
from statreg._stored import primed

MOST_ROWS = 30_000  # on which the least curve that matters has a chi-squared of 150
_MOST_TERMS = 50
_TERMS_AT_ONCE = 10  # whose columns are held in memory together
_ROWS_FOR_A_SPLINE = 50

Columns = Callable[[FittedRows], Floats]


@dataclass(frozen=True)
class Curve:
    """What a numeric term lacks beside ns(x, 4); or beside poly(x, 2), if it has no `knots`."""

    label: str
    low: float
    span: float
    knots: tuple[float, ...]  # the quartiles, on a scale from 0 to 1

    @property
    def width(self) -> int:
        return len(self.knots) or 1

    def remedy(self, training: Training) -> str:
        """Spell the term. poly() refuses missing values, and partitions give ns() no quartiles."""
        if not self.knots:
            is_whole = training.counts.kept == training.counts.total
            return f"poly({self.label}, 2{'' if is_whole else ', raw = TRUE'})"
        knots = ", ".join(f"{self.low + self.span * knot:.12g}" for knot in self.knots)
        size = 4 if training.request.is_in_memory else f"knots = c({knots})"
        return f"ns({self.label}, {size})"

    def __call__(self, fitted: FittedRows) -> Floats:
        value = fitted.part.frame.predictors[self.label]
        assert isinstance(value, Numbers)
        x = (value.values - self.low) / self.span
        if not self.knots:
            return (x[None] - 0.5) ** 2
        knots = np.array([0, *self.knots])[:, None]
        beyond = np.maximum(0, x - knots)
        cubes = beyond * beyond * beyond / (1 - knots)
        return np.asarray(cubes[:-1] - cubes[-1])


def sample_of(fit: Regression, rows: Parts[FittedRows]) -> Parts[FittedRows]:
    """Return the rows on which terms are tested: all, or a fixed sample of about MOST_ROWS."""
    return rows if fit.nobs <= MOST_ROWS else rows.map(partial(_sample, MOST_ROWS / fit.nobs))


def _sample(share: float, fitted: FittedRows) -> FittedRows:
    part, weights = fitted.part, fitted.working_weights
    counted = np.arange(len(part.response))[part.counted]
    size = math.ceil(share * len(counted))
    rows = np.sort(np.random.default_rng(0).choice(counted, size, replace=False))
    return primed(
        FittedRows(fitted.family, fitted.solution, part.take(rows)),
        working_residuals=fitted.working_residuals[rows],
        working_weights=None if weights is None else weights[rows],
    )


def _straight_terms(fit: Regression, profile: Profile) -> Iterator[Curve]:
    """Find the numeric terms whose columns no other term bends."""
    predictors = fit.schema.predictors
    alone = [predictors[own.term[0]] for own in fit.layout.terms if len(own.term) == 1]
    for variable in alone:
        sources = set(variable.sources)
        is_bent = any(set(v.sources) == sources for v in alone if v is not variable)
        if is_bent or variable.levels or variable.columns:
            continue
        own = profile[variable.name]
        if own.distinct is None and own.quantiles is not None:
            low, *inner, high = own.at(0, 0.25, 0.5, 0.75, 1).values.tolist()
            if high > low:
                knots = tuple((knot - low) / (high - low) for knot in inner)
                has_room = len({0, *knots, 1}) == 5 and fit.df_residual >= _ROWS_FOR_A_SPLINE
                yield Curve(variable.label, low, high - low, knots if has_room else ())


def test_curves(fit: Regression, sample: Parts[FittedRows]) -> dict[Curve, Finding]:
    """Test each straight term by itself. One solution serves several."""
    count = min(fit.nobs, MOST_ROWS)
    profile = fit.profile if count == fit.nobs else profile_of(fit.schema, sample.map(_frame))
    curves, findings = list(islice(_straight_terms(fit, profile), _MOST_TERMS)), {}
    for at in range(0, len(curves), _TERMS_AT_ONCE):
        some = curves[at : at + _TERMS_AT_ONCE]
        wider, start = _solve_with(fit, sample, some), len(fit.solution.coef)
        for curve in some:
            directions = _directions(fit, wider, range(start, start + curve.width))
            findings[curve] = _finding(fit, wider, directions, count)
            start += curve.width
    return {curve: own for curve, own in findings.items() if not math.isnan(own.p_value)}


def _frame(fitted: FittedRows) -> ModelFrame:
    return fitted.part.frame


def reset(fit: Regression, rows: Parts[FittedRows]) -> Finding:
    """Add the square and cube of the linear predictor."""
    if (powers := powers_of(fit)) is None:
        return Finding()
    wider = _solve_with(fit, rows, [powers])
    added = np.eye(wider.rank)[:, wider.kept >= len(fit.solution.coef)]
    return _finding(fit, wider, added, fit.nobs)


def powers_of(fit: Regression) -> Columns | None:
    solution, lead = fit.solution, int(fit.layout.intercept)
    root_of_weight = abs(solution.triangle[0, 0]) if lead else math.sqrt(fit.nobs)
    centre = solution.effects[0] / solution.triangle[0, 0] if lead else 0.0
    spread = float(norm(solution.effects[lead:])) / root_of_weight
    return partial(_powers, centre, spread) if spread > 1e-12 * abs(centre) else None


def _powers(centre: float, spread: float, fitted: FittedRows) -> Floats:
    standard = (fitted.eta - fitted.part.offset - centre) / spread
    squares = standard * standard
    return np.array([squares, squares * standard])


def robust_p_value(fit: Regression, rows: Parts[FittedRows], columns: Columns) -> float:
    """Repeat a test with a sandwich, so that neither one row nor the errors' kind can decide it."""
    wider, errors = _solve_with(fit, rows, [columns]), fit.options.errors
    if errors.kind not in ("cluster", "HAC"):
        errors = Errors("HC1")
    robust = replace(fit, options=replace(fit.options, errors=errors))
    covariance = robust_covariance(robust, math.inf, rows=rows.map(partial(_in, wider, columns)))
    added = np.eye(wider.rank)[:, wider.kept >= len(fit.solution.coef)]
    chi_squared = covariance.wald_along(wider.effects * fit.scale, added)
    return Test.of(chi_squared, added.shape[1], math.inf).p_value


def _in(wider: Solution, columns: Columns, fitted: FittedRows) -> FittedRows:
    """Set the fit's own residuals beside the wider design."""
    part = replace(fitted.part, design=widened(fitted.part.design, columns(fitted)))
    return primed(
        FittedRows(fitted.family, wider, part),
        working_residuals=fitted.working_residuals,
        working_weights=fitted.working_weights,
    )


def _solve_with(fit: Regression, rows: Parts[FittedRows], added: Sequence[Columns]) -> Solution:
    problems = rows.map(partial(_residuals_on, added, fit.scale))
    return solve(problems, fit.nobs, 1e-7, without=fit.solution.aliased.tolist(), refined=False)


def _residuals_on(added: Sequence[Columns], scale: float, fitted: FittedRows) -> Problem:
    design = widened(fitted.part.design, np.vstack([columns(fitted) for columns in added]))
    return Problem(design, fitted.working_residuals / scale, fitted.working_weights)


def _directions(fit: Regression, wider: Solution, columns: range) -> Floats:
    """Return an orthonormal basis of what some added columns have beyond the model's own."""
    own = wider.upper()[:, columns] / np.maximum(wider.norms[columns], 1e-300)
    own[wider.kept < len(fit.solution.coef)] = 0
    axes, sizes, _ = np.linalg.svd(own, full_matrices=False)
    return axes[:, sizes > 1e-6]


def _finding(fit: Regression, wider: Solution, directions: Floats, rows: int) -> Finding:
    """The size is the share of the residual variation that lies along the directions."""
    count = directions.shape[1]
    df = rows - int(np.count_nonzero(wider.kept < len(fit.solution.coef))) - count
    if not count or df < 1:
        return Finding()
    added = wider.effects * (wider.kept >= len(fit.solution.coef))
    along = added @ directions
    gain = float(along @ along)
    left = wider.residual_norm**2 + float(norm(added - directions @ along)) ** 2
    size = max(0.0, gain - count) / (gain + left or math.nan)
    if fit.family.has_dispersion:
        test = Test.of(gain / (left / df) if left else math.inf, count, df)
    else:
        test = Test.of(gain, count, math.inf)
    symbol = "F" if fit.family.has_dispersion else "χ²"
    return Finding(test.statistic, test.p_value, size, symbol, (count, test.df_denominator))
