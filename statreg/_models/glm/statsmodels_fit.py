"""Fit a GLM's design matrix in statsmodels."""

from typing import Any

import numpy as np

from statreg._arrays import Floats
from statreg._errors import DataError
from statreg._models.glm.record import GlmFit
from statreg._models.regression.statsmodels_fit import (
    Inputs,
    checked,
    quietly,
    sandwich_matrix,
    set_covariance,
)

_LINKS = {
    "identity": "Identity",
    "log": "Log",
    "logit": "Logit",
    "probit": "Probit",
    "cauchit": "Cauchy",
    "cloglog": "CLogLog",
    "inverse": "InversePower",
    "sqrt": "Sqrt",
    "1/mu^2": "InverseSquared",
}


def to_statsmodels(fit: GlmFit) -> Any:
    inputs = Inputs.of(fit, "A fit in statsmodels")
    with quietly():
        if (results := converged_glm(fit, inputs, fit.solution.coef[fit.solution.kept])) is None:
            raise DataError(
                f"statsmodels leaves the range of the {fit.family.name} family with the "
                f"{fit.link.name} link, and finds no fit. Try the family's default link."
            )
        use_sandwich(fit, inputs, results)
    return checked(fit, results)


def family_of(fit: GlmFit) -> Any:
    import statsmodels.api as sm

    link = getattr(sm.families.links, _LINKS[fit.family.link.name])()
    name, own = fit.family.for_statsmodels()
    return getattr(sm.families, name)(link, check_link=False, **own)


def glm_of(fit: GlmFit, inputs: Inputs) -> Any:
    import statsmodels.api as sm

    family = family_of(fit)
    return sm.GLM(
        inputs.response, inputs.design, family, offset=inputs.offset, var_weights=inputs.weights
    )


def iterated_glm(fit: GlmFit, inputs: Inputs, start: Floats | None, most_steps: int) -> Any:
    """Return None where statsmodels, which never shortens a step, reaches impossible means."""
    has_dispersion = fit.family.has_dispersion
    model = glm_of(fit, inputs)
    try:
        results = model.fit(
            start_params=start,
            maxiter=most_steps,
            atol=1e-11,
            rtol=1e-12,
            scale="X2" if has_dispersion and not fit.fits_exactly else 1.0,
            use_t=has_dispersion,
        )
    except ValueError:
        return None
    eta = model.predict(results.params.to_numpy(), which="linear")
    return results if fit.family.allows(eta, fit.family.link.inverse(eta)) else None


def converged_glm(fit: GlmFit, inputs: Inputs, ours: Floats) -> Any:
    """Iterate from statsmodels' own start; from statreg's answer only if that falls short."""
    results = iterated_glm(fit, inputs, None, 100)
    if results is None or not results.deviance <= fit.deviance * (1 + 1e-7) + 1e-7:
        return iterated_glm(fit, inputs, ours, 100) or results
    return results


def use_sandwich(fit: GlmFit, inputs: Inputs, results: Any) -> None:
    """Give a GLM robust errors as R's sandwich defines them, on the expected information."""
    if (kind := fit.options.errors.kind) != "classical" and fit.df_residual:
        roots = np.sqrt(results.model.weights)
        design, residuals = results.model.exog * roots[:, None], results.resid_working * roots
        set_covariance(results, kind, sandwich_matrix(fit, inputs, results, design, residuals))
        results._results.use_t = kind == "cluster"
        if kind == "cluster":
            results._results.df_resid_inference = inputs.clusters.max(axis=0).min()
