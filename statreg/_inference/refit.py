"""The same model under another formula, or on other rows."""

from dataclasses import replace
from typing import Any

from statreg._contract import Fitted, Parametric
from statreg._design import Request
from statreg._errors import Caution, FormulaError, StatregError, warn
from statreg._formula import Formula, Node, expand, term_label, updated_text


def update(fit: Fitted, change: str | None, data: Any, subset: Any, weights: Any) -> Fitted:
    if all(given is None for given in (change, data, subset, weights)):
        raise StatregError("update needs a change: give a formula, data, subset or weights.")
    if not isinstance(change, str | None):
        raise FormulaError(
            'update takes a formula first, such as ". ~ . + x". For other rows, write '
            "update(data=...)."
        )
    request, formula = fit.request.on_rows(data, subset, weights), fit.schema.formula
    if change is not None or (formula.has_dot and data is not None):
        request = replace(request, formula=updated_text(formula, change or ". ~ ."), complete=())
    updated = _refit(fit, request) if isinstance(fit, Parametric) else fit.refit(request)
    if change is not None and _meaning(updated.schema.formula) == _meaning(formula):
        terms = ", ".join(map(term_label, formula.terms)) or "none"
        message = f"{change!r} leaves the model as it was. Check it against the terms: {terms}."
        warn([Caution("operator_without_effect", message)])
    return updated


def refit(fit: Parametric, formula: str, complete: tuple[Node, ...] = ()) -> Parametric:
    """Fit a formula on the rows that also miss nothing in `complete`."""
    return _refit(fit, replace(fit.request, formula=formula, complete=complete))


def _refit(fit: Parametric, request: Request) -> Parametric:
    """Keep the contrasts of those factors that stay."""
    if not (contrasts := contrasts_by_label(fit)):
        return fit.refit(request)
    staying = expand(request.formula, request.columns).predictors
    contrasts = {label: own for label, own in contrasts.items() if label in staying}
    return fit.refit(request, replace(fit.options, contrasts=contrasts or None))


def contrasts_by_label(fit: Parametric) -> dict[str, str]:
    """Return the user's contrasts by the factors' labels, though a column may have named them."""
    asked, schema = fit.options.contrasts or {}, fit.schema
    return {
        label: contrast.scheme
        for label, contrast in fit.layout.contrasts.items()
        for name in (label, *schema.predictors[label].sources)
        if isinstance(contrast.scheme, str) and asked.get(name) == contrast.scheme
    }


def _meaning(formula: Formula) -> tuple[object, ...]:
    sections = formula.random, formula.absorbed, formula.endogenous, formula.instruments
    return formula.response, formula.terms, formula.intercept, formula.offsets, sections
