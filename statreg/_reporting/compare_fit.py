"""The lower part of a comparison: each model's fit, and what keeps the models from comparing."""

from collections.abc import Iterator, Sequence

import numpy as np

from statreg._contract import Parametric
from statreg._design.checksums import ROWS
from statreg._document.rounding import decimals_for, fixed

_FIGURES = {"r_squared": "R²", "adj_r_squared": "Adjusted R²", "sigma": "Residual std. error"}
_FIGURES |= {"deviance": "Deviance", "log_likelihood": "Log-likelihood", "aic": "AIC", "bic": "BIC"}


def fit_rows(
    fits: Sequence[Parametric], powers: Sequence[bool], digits: int | None
) -> Iterator[tuple[str, ...]]:
    """Yield the rows that at least one model has a cell for."""
    columns = [_column(fit, power, digits) for fit, power in zip(fits, powers, strict=True)]
    for label in columns[0]:
        cells = [column[label] for column in columns]
        if any(cells) and (label != "Model" or set(cells) != {"linear"}):
            yield (label, *cells)


def _column(fit: Parametric, power: bool, digits: int | None) -> dict[str, str]:
    figures, errors = fit.statistics(), fit.estimates.errors
    if "sigma" in figures:  # which says what the deviance would
        figures["deviance"] = np.nan
    cells = {
        "Response": fit.schema.response.label,
        "Model": fit.facts.kind,
        "Estimates": (fit.facts.ratio or "exp(estimate)") if power else "",
        "Observations": f"{fit.nobs:,}",
    }
    for name, label in _FIGURES.items():
        value = figures.get(name, np.nan)
        decimals = _decimals(name, value) if digits is None else digits
        cells[label] = fixed(value, max(decimals, 2 * name.endswith("r_squared")))
    return cells | {
        "Weights": "" if fit.request.weights is None else "yes",
        "Std. errors": errors.name(sizes=False),
        "Clusters": ", ".join(f"{count:,}" for _, count in errors.clusters),
    }


def _decimals(name: str, value: float) -> int:
    usual = 3 if name in ("r_squared", "adj_r_squared", "sigma") else 1
    has_unit = name in ("sigma", "deviance")
    return max(usual, decimals_for(value, 2)) if has_unit else usual


def comparability_notes(fits: Sequence[Parametric]) -> Iterator[str]:
    first, *others = fits
    if not all(_same_rows(first, other) for other in others):
        yield "The models use different rows, so their fit statistics do not compare."
    if len({fit.schema.response.label for fit in fits}) > 1:
        yield "The responses differ, so R², AIC and BIC do not compare across them."
    elif len({fit.facts.outcome == "measurement" for fit in fits}) > 1:
        yield "AIC and BIC do not compare between models for counts and for measurements."
    if any(not fit.layout.intercept and "r_squared" in fit.statistics() for fit in fits):
        yield "Without an intercept, R² is measured about zero, not about the mean."


def _same_rows(one: Parametric, other: Parametric) -> bool:
    """Match the rows by label, and by the response where that is the same."""
    first, second, response = (
        one.training.checksums,
        other.training.checksums,
        one.schema.response.label,
    )
    compared = (ROWS, response) if response == other.schema.response.label else (ROWS,)
    return one.nobs == other.nobs and all(first[name] == second[name] for name in compared)
