"""The lower part of a comparison: each model's fit, and what keeps the models from comparing."""

import re
from collections.abc import Iterator, Sequence

import numpy as np

from statreg._document.rounding import decimals_for, fixed
from statreg._parts import InMemory
from statreg._regression import Model
from statreg._regression.record import Fit
from statreg._reporting.scales import ratio_name

_FIGURES = {"r_squared": "R²", "adj_r_squared": "Adjusted R²", "sigma": "Residual std. error"}
_FIGURES |= {"deviance": "Deviance", "log_likelihood": "Log-likelihood", "aic": "AIC", "bic": "BIC"}


def fit_rows(
    models: Sequence[Model], powers: Sequence[bool], digits: int | None
) -> Iterator[tuple[str, ...]]:
    """Yield the rows that at least one model has a cell for."""
    any_glm = any(model._fit.is_glm for model in models)
    columns = [
        _column(model, power, digits, any_glm) for model, power in zip(models, powers, strict=True)
    ]
    for label in columns[0]:
        if any(cells := [column[label] for column in columns]):
            yield (label, *cells)


def _column(model: Model, power: bool, digits: int | None, any_glm: bool) -> dict[str, str]:
    fit, figures = model._fit, model.glance()
    family = f"{fit.family.name}, {fit.family.link.name}" if fit.is_glm else "linear"
    cells = {
        "Response": fit.schema.response.label,
        "Model": family * any_glm,
        "Estimates": (ratio_name(fit) or "exp(estimate)") * power,
        "Observations": f"{fit.nobs:,}",
    }
    for name, label in _FIGURES.items():
        value = figures.get(name, np.nan) if fit.is_glm or name != "deviance" else np.nan
        decimals = _decimals(name, value) if digits is None else digits
        cells[label] = fixed(value, max(decimals, 2 * name.endswith("r_squared")))
    return cells | {
        "Weights": "yes" * (fit.request.weights is not None),
        "Std. errors": re.sub(r" \([\d,]+ groups\)", "", fit.covariance.name),
        "Clusters": ", ".join(f"{count:,}" for count in fit.covariance.group_counts),
    }


def _decimals(name: str, value: float) -> int:
    usual = 3 if name in ("r_squared", "adj_r_squared", "sigma") else 1
    has_unit = name in ("sigma", "deviance")
    return max(usual, decimals_for(value, 2)) if has_unit else usual


def comparability_notes(models: Sequence[Model]) -> Iterator[str]:
    first, *others = fits = [model._fit for model in models]
    if not all(_same_rows(first, other) for other in others):
        yield "The models use different rows, so their fit statistics do not compare."
    if len({fit.schema.response.label for fit in fits}) > 1:
        yield "The responses differ, so R², AIC and BIC do not compare across them."
    elif len({fit.family.base in ("binomial", "poisson") for fit in fits}) > 1:
        yield "AIC and BIC do not compare between models for counts and for measurements."
    if any(not fit.is_glm and not fit.layout.intercept for fit in fits):
        yield "Without an intercept, R² is measured about zero, not about the mean."


def _same_rows(one: Fit, other: Fit) -> bool:
    """Rows in partitions can only be counted; those in memory are matched by label and response."""
    if one.nobs != other.nobs:
        return False
    if not (isinstance(one.parts, InMemory) and isinstance(other.parts, InMemory)):
        return True
    a, b = one.parts.sample, other.parts.sample
    if not a.frame.index[a.counted].isin(b.frame.index[b.counted]).all():
        return False
    same_response = one.schema.response.label == other.schema.response.label
    first, second = (np.sort(part.response[part.counted]) for part in (a, b))
    return not same_response or np.array_equal(first, second)
