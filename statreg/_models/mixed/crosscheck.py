"""A linear mixed model, fitted again by statsmodels' MixedLM.

MixedLM has one grouping with correlated effects, and within its groups any number of variances.
It has no weights, so each row is multiplied by the root of its weight.
"""

import warnings
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints, norm
from statreg._errors import StatregError
from statreg._models.crosscheck import Opinion, Reading
from statreg._models.mixed.groups import lies_within
from statreg._models.mixed.random_part import FittedTerm
from statreg._models.mixed.record import MixedFit

_TOLERANCE = 2e-3  # as near as MixedLM's optimizers come
_MOST_EFFECTS = 1_000  # within one of its groups, since it solves for them densely


def second_opinion(fit: MixedFit) -> Opinion:
    part = fit.pooled.parts.whole("A cross-check")
    rows, solution = part.counted, fit.pooled.solution
    roots = np.sqrt(part.weights_or_ones[rows])
    # Columns and response of size 1 leave the model as it is, and let the optimizer finish.
    size, unit = np.sqrt(fit.nobs), fit.pooled.scale
    x = size * solution.whiten(part.design.block(slice(None), solution.shift))[:, rows] * roots
    y = ((part.response - part.offset - solution.predict(part.design))[rows] * roots) / unit
    codes = [t.groups.codes(part.frame, t.term.schema.learned)[rows] for t in fit.terms]
    columns = [t.columns(t.term.design(part.frame))[:, rows] * roots for t in fit.terms]
    scalings = [size * np.linalg.inv(np.linalg.qr(own.T, "r")) for own in columns]
    columns = [scaling.T @ own for scaling, own in zip(scalings, columns, strict=True)]
    results, covariances = _mixed_lm(fit, y, x, columns, codes)

    change = solution.inverse @ results.fe_params * size * unit
    change[:1] -= solution.shift[solution.kept] @ change
    log_likelihood = (
        results.llf + np.log(roots).sum() - (fit.nobs - fit.reml * fit.rank) * np.log(unit)
    )
    if fit.reml:
        log_likelihood -= np.log(np.abs(solution.triangle.diagonal()) / size).sum()
    pairs = zip(scalings, covariances, strict=True)
    deviations = unit * np.sqrt(np.concatenate([(s @ c @ s.T).diagonal() for s, c in pairs]))
    labels = [f"{name} | {term.groups.name}" for term in fit.terms for name in term.names]
    ours = pd.Series(np.concatenate([term.deviations for term in fit.terms]), labels)
    # Near zero, the likelihood hardly depends on a standard deviation.
    floors = 20 * fit.sigma * np.concatenate([norm(scaling) for scaling in scalings])
    errors = fit.estimates.coefficient_errors[solution.kept]
    readings = {
        "estimate": Reading(solution.coef[solution.kept] + change, _TOLERANCE, errors),
        "sigma": Reading(unit * np.sqrt(results.scale), _TOLERANCE),
        "std_dev": Reading(deviations, _TOLERANCE, floors, ours),
        "log_likelihood": Reading(log_likelihood, 1e-3 / max(1, abs(log_likelihood)), 1.0),
    }
    conventions = [
        "Standard errors are not compared: MixedLM takes them from the Hessian over all "
        "parameters, and lme4's linear models, which statreg follows, do not."
    ]
    if log_likelihood < fit.log_likelihood - 1e-3:
        conventions.append(
            "MixedLM stopped at a lower likelihood than statreg, and so short of the optimum. It "
            "often does where a variance is near zero."
        )
    shared = "Both were given the same rows and design; MixedLM found the variances by itself."
    return Opinion(shared, conventions, readings)


def _mixed_lm(
    fit: MixedFit, y: Floats, x: Floats, columns: list[Floats], codes: list[Ints]
) -> tuple[Any, list[Floats]]:
    """Return its results, and the covariance of each term."""
    from statsmodels.regression.mixed_linear_model import MixedLM, VCSpec

    is_nested = all(lies_within(own, codes[-1]) for own in codes)
    outer = codes[-1] if is_nested else np.zeros(len(y), dtype=np.intp)
    outermost = [at for at, term in enumerate(fit.terms) if term.belongs_to(fit.terms[-1].groups)]
    main = max(outermost, key=lambda at: len(columns[at])) if is_nested else None
    others = [at for at in range(len(columns)) if at != main]
    _refuse_beyond([fit.terms[at] for at in others], len(np.unique(outer)))
    members = pd.Series(outer).groupby(outer).indices.values()
    matrices = [
        [_dummies(codes[at][rows], columns[at][0, rows]) for rows in members] for at in others
    ]
    names = [[list(map(str, range(own.shape[1]))) for own in term] for term in matrices]
    components = VCSpec(list(map(str, others)), names, matrices) if others else None
    with warnings.catch_warnings(action="ignore"), np.errstate(all="ignore"):
        model = MixedLM(y, x.T, outer, None if main is None else columns[main].T, components)
        try:
            results = model.fit(reml=fit.reml, method="powell", ftol=1e-12, xtol=1e-6)
        except np.linalg.LinAlgError:
            raise _cannot("fails on this model with a singular matrix") from None
    variances = iter(results.vcomp)
    return results, [
        np.asarray(results.cov_re) if at == main else np.array([[next(variances)]])
        for at in range(len(columns))
    ]


def _dummies(codes: Ints, values: Floats) -> Floats:
    return np.asarray((codes[:, None] == np.unique(codes)) * values[:, None])


def _refuse_beyond(inner: list[FittedTerm], outer_groups: int) -> None:
    for term in inner:
        if len(term.kept) > 1:
            raise _cannot(
                f"has correlations only in the outermost grouping, not in {term.term.spelling}"
            )
    if sum(len(term.groups) for term in inner) > _MOST_EFFECTS * outer_groups:
        raise _cannot(f"is too slow for more than {_MOST_EFFECTS:,} crossed effects")


def _cannot(reason: str) -> StatregError:
    return StatregError(f"statsmodels {reason}. For a second opinion, run to_r() in R.")
