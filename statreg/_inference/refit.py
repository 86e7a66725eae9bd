"""The same data and options under another formula."""

from dataclasses import replace

from statreg._contract import Parametric
from statreg._errors import Caution, warn
from statreg._formula import Formula, Node, expand, updated_text


def update(fit: Parametric, change: str) -> Parametric:
    updated = refit(fit, updated_text(fit.schema.formula, change))
    if _meaning(updated.schema.formula) == _meaning(fit.schema.formula):
        terms = ", ".join(term.label for term in fit.layout.terms) or "none"
        message = f"{change!r} leaves the model as it was. Check it against the terms: {terms}."
        warn([Caution("operator_without_effect", message)])
    return updated


def refit(fit: Parametric, formula: str, complete: tuple[Node, ...] = ()) -> Parametric:
    """Fit a formula on the rows that also miss nothing in `complete`."""
    staying = expand(formula, fit.request.columns).predictors
    contrasts = {label: own for label, own in contrasts_by_label(fit).items() if label in staying}
    request = replace(fit.request, formula=formula, complete=complete)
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
