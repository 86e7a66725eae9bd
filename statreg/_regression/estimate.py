"""From a request and options to a Fit. Refits call this too, so it raises no warnings."""

import math
from dataclasses import replace
from functools import partial
from operator import add

import numpy as np

from statreg._arrays import norm
from statreg._design import Request, lay_out, learn
from statreg._errors import DataError
from statreg._lstsq import Problem, Solution, solve
from statreg._parts import InMemory, Parts
from statreg._regression.covariance import Covariance
from statreg._regression.estimates import Estimates
from statreg._regression.glm_notes import glm_notes
from statreg._regression.irls import iterate
from statreg._regression.notes import fit_notes
from statreg._regression.observations import Observations, check_response, observe
from statreg._regression.options import Options
from statreg._regression.record import Fit
from statreg._regression.sandwich import robust_covariance

_LEAST_NORM = 1e-305


def estimate(request: Request, options: Options) -> Fit:
    training, family = learn(request), options.family
    schema, row_counts = training.schema, training.row_counts
    check_response(schema.response, family)
    layout = lay_out(schema, options.contrasts, row_counts.kept)
    # Dask already runs one partition on each core.
    threads = options.threads if isinstance(training.frames, InMemory) else 1
    parts = training.frames.map(partial(observe, layout, schema.response.label, family, threads))
    nobs = parts.reduce(_count, add) if len(schema.response.columns) == 2 else row_counts.weighted
    if not nobs:
        raise DataError(f"{schema.response.label} has no trials in any row. Check the counts.")
    if family is None:
        estimates = Estimates(solve(parts.map(_least_squares), nobs, options.tol))
    else:
        progress = request.progress if isinstance(parts, InMemory) else False
        iterations = iterate(parts, family, nobs, options.tol, progress=progress)
        estimates = Estimates(iterations.solution, family, iterations)
    _require_range(estimates.solution, layout.names)
    covariance = classical = _classical_covariance(estimates, parts, nobs)
    if options.errors.kind != "classical":
        covariance = robust_covariance(
            classical, estimates, parts, options.errors, request.clusters, nobs
        )
    fit = Fit(
        request,
        options,
        schema,
        layout,
        row_counts,
        parts,
        nobs,
        estimates,
        classical.scale,
        covariance,
        (),
    )
    return replace(fit, notes=(*training.notes, *fit_notes(fit), *glm_notes(fit)))


def _require_range(solution: Solution, names: tuple[str, ...]) -> None:
    """Below the least normal float, numbers lose their digits and their inverses overflow."""
    is_tiny = (solution.norms > 0) & (solution.norms < _LEAST_NORM)
    if is_tiny.any() or not np.isfinite(solution.coef[solution.kept]).all():
        name = names[np.where(solution.norms > 0, solution.norms, np.inf).argmin()]
        raise DataError(
            f"{name} is too small, by itself or beside the response, to compute with. Multiply it "
            "by a power of ten."
        )


def _count(part: Observations) -> int:
    return int(np.count_nonzero(part.weights_or_ones))


def _least_squares(part: Observations) -> Problem:
    offset = part.frame.offset
    return Problem(
        part.design, part.response if offset is None else part.response - offset, part.weights
    )


def _classical_covariance(
    estimates: Estimates, parts: Parts[Observations], nobs: int
) -> Covariance:
    solution = estimates.solution
    if not estimates.family.has_dispersion:
        return Covariance(solution, 1.0, None, math.inf)
    df, length = nobs - solution.rank, solution.residual_norm
    if estimates.iterations is not None:
        length = parts.reduce(partial(_working_norm, estimates), math.hypot)
    return Covariance(solution, length / math.sqrt(df) if df else math.nan, None, df)


def _working_norm(estimates: Estimates, part: Observations) -> float:
    fitted = estimates.on(part)
    assert fitted.working_weights is not None
    return float(norm(fitted.working_residuals * np.sqrt(fitted.working_weights)))
