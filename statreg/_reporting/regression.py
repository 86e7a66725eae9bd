"""The section of a report on one regression."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd

from statreg._document.blocks import Block, Heading, Paragraph, Picture, Table, labelled_numbers
from statreg._document.rounding import (
    decimals_for,
    fixed,
    interval_texts,
    p_cell,
    p_clause,
    significant,
)
from statreg._errors import counted, listing
from statreg._parts import InMemory
from statreg._regression import Model
from statreg._regression.measures import model_df
from statreg._regression.record import Fit
from statreg._reporting.effects import effect_blocks, unreliability
from statreg._reporting.predictors import reference_of
from statreg._reporting.scales import category_name, ratio_name
from statreg._reporting.sections import (
    captioned,
    note_section,
    opening,
    response_name,
    row_section,
    unless_refused,
)

_FAMILIES = {"poisson": "Poisson", "quasipoisson": "quasi-Poisson", "gaussian": "Gaussian"}
_FAMILIES |= {"quasibinomial": "quasi-binomial", "inverse_gaussian": "inverse Gaussian"}
_PLOTTED_COEFFICIENTS = range(3, 31)
_NAMES = {
    ("binomial", "logit"): "Logistic regression",
    ("binomial", "probit"): "Probit regression",
    ("poisson", "log"): "Poisson regression",
    ("quasipoisson", "log"): "Quasi-Poisson regression",
}


def regression_section(model: Model, name: str) -> Iterator[Block]:
    fit = model._fit
    kind = _NAMES.get((fit.family.name, fit.family.link.name), "Generalized linear model")
    title = f"{kind if fit.is_glm else 'Linear regression'} of {response_name(fit.schema)}"
    has_errors = np.isfinite(fit.covariance.coefficient_errors).any()
    yield from opening(title, name, fit.schema, model.notes)
    yield from row_section(fit.row_counts, fit.request, fit.nobs)
    if fit.layout.names:
        yield Heading("Coefficients", 2)
        yield _coefficients(model)
    # The coefficients of a polynomial or a spline mean nothing singly, and would dwarf the rest.
    has_basis = any(len(variable.columns) > 1 for variable in fit.schema.predictors.values())
    is_readable = model_df(fit) in _PLOTTED_COEFFICIENTS and not has_basis
    if is_readable and has_errors and not unreliability(fit):
        caption = f"{ratio_name(fit).capitalize() or 'Coefficient'}s with 95% confidence intervals"
        yield Picture(model.plot_coef(exponentiate=bool(ratio_name(fit))), caption)
    yield Heading("Effects", 2)
    yield from effect_blocks(fit)
    yield Heading("Fit", 2)
    yield Paragraph(" ".join(_fit_sentences(fit, model.glance())))
    if model_df(fit) and (fit.df_residual or not fit.family.has_dispersion):
        heading = f"Analysis of {'deviance' if fit.is_glm else 'variance'}"
        yield Heading(heading, 2)
        yield from unless_refused(lambda: captioned(model.anova(type=2), f"{heading}, type II"))
    yield Heading("Diagnostics", 2)
    yield from _diagnostics(model)
    yield from note_section(model.notes)


def _coefficients(model: Model) -> Table:
    fit = model._fit
    ratio = ratio_name(fit)
    letter = "t" if fit.covariance.df < math.inf else "z"
    header = ("Term", "Estimate", "Std. error", *[ratio.capitalize()] * bool(ratio), "95% CI")
    footnotes = [f"Standard errors: {fit.covariance.name}."]
    references = [
        f"{variable.levels[position]} for {category_name(variable.node)}"
        for label, variable in fit.schema.predictors.items()
        if variable.levels and (position := reference_of(fit, label)) is not None
    ]
    if references:
        footnotes.append(
            f"Reference level{'s' * (len(references) > 1)}: {listing(references, 20)}."
        )
    if ratio:
        footnotes.append(f"The interval is that of the {ratio}, which is exp(estimate).")
    if len(fit.solution.aliased):
        footnotes.append("NA: cannot be estimated; see the notes.")
    return Table(
        (*header, letter, "p"),
        tuple(_coefficient_row(row, bool(ratio)) for row in model.tidy().itertuples()),
        labelled_numbers(len(header) + 1),
        f"Coefficients for {response_name(fit.schema)}",
        (" ".join(footnotes),),
    )


def _coefficient_row(row: Any, with_ratio: bool) -> tuple[str, ...]:
    """Round to three digits of the standard error, unless that is only rounding itself."""
    decimals = decimals_for(row.std_error)
    if not row.std_error > 1e-9 * abs(row.estimate):
        decimals = decimals_for(row.estimate, 4)
    numbers = (row.estimate, row.conf_low, row.conf_high)
    estimate, low, high = (fixed(x, decimals, 4) for x in numbers)
    ratio: list[str] = []
    if with_ratio:
        with np.errstate(over="ignore"):
            *ratio, low, high = interval_texts(*np.exp(numbers).tolist(), ratio=True)
    return (
        row.Index,
        estimate or "NA",
        significant(row.std_error),
        *ratio,
        f"[{low}, {high}]" if low else "",
        fixed(row.statistic, 2),
        p_cell(row.p_value),
    )


def _fit_sentences(fit: Fit, figures: pd.Series) -> Iterator[str]:
    df = f"{counted(fit.df_residual, 'degree')} of freedom"
    if fit.is_glm:
        yield (
            f"The deviance is {significant(figures['deviance'], 4)} on {df}, against "
            f"{significant(figures['null_deviance'], 4)} without predictors."
        )
        if fit.family.has_dispersion and fit.df_residual:
            yield f"The dispersion is estimated as {significant(figures['dispersion'])}."
    elif fit.df_residual:
        if model_df(fit) and not math.isnan(figures["r_squared"]):
            yield _r_squared_sentence(fit, figures["r_squared"], figures["adj_r_squared"])
        yield f"The residual standard error is {significant(figures['sigma'])} on {df}."
    if not fit.df_residual:
        yield "The model has as many coefficients as rows, so its fit cannot be judged."
        return
    if not math.isnan(figures["p_value"]):
        count, denominator = model_df(fit), fit.covariance.df
        test = f"F({count}, {denominator:.0f})" if denominator < math.inf else f"χ²({count})"
        kind = "A test" if fit.covariance.is_classical else "A Wald test"
        yield (
            f"{kind} of all predictors together gives {test} = "
            f"{significant(figures['statistic'])}, {p_clause(figures['p_value'])}."
        )
    if math.isfinite(figures["aic"]):
        yield f"AIC is {fixed(figures['aic'], 1)} and BIC {fixed(figures['bic'], 1)}."


def _r_squared_sentence(fit: Fit, plain: float, adjusted: float) -> str:
    figures = f"R² = {plain:.3f}, adjusted {adjusted:.3f}"
    if fit.schema.offsets:
        return f"With the offset in the model, {figures}."
    weighted = "" if fit.request.weights is None else "weighted "
    spread = "variance" if fit.layout.intercept else "sum of squares about zero"
    return (
        f"The model accounts for {plain:.1%} of the {weighted}{spread} of "
        f"{response_name(fit.schema)} ({figures})."
    )


def _diagnostics(model: Model) -> Iterator[Block]:
    reason = unreliability(model._fit) or "no degrees of freedom are left" * (not model.df_residual)
    if reason:
        yield Paragraph(f"This model's residuals are not examined, because {reason}.")
        return
    yield from captioned(model.diagnose(), "Diagnostic tests")
    if isinstance(model._fit.parts, InMemory):
        yield from unless_refused(lambda: [Picture(model.plot(), "Diagnostic plots")])
    else:
        yield Paragraph(
            "The diagnostic plots are left out: they need all rows at once, and these rows are in "
            "the partitions of a Dask frame."
        )


def regression_methods(model: Model) -> str:
    fit = model._fit
    weighted = fit.request.weights is not None
    how = f"{'weighted' if weighted else 'ordinary'} least squares"
    if fit.is_glm:
        family = _FAMILIES.get(fit.family.name, fit.family.name)
        parts = [f"the {family} family", f"the {fit.family.link.name} link"]
        how = "maximum likelihood" if fit.family.has_likelihood else "quasi-likelihood"
        how += f", with {listing(parts + ['prior weights'] * weighted)}"
    covariance = fit.covariance
    errors = covariance.name
    if errors.startswith("HC"):
        errors = f"heteroskedasticity-consistent ({errors})"
    reference = "the normal distribution"
    if covariance.df < math.inf:
        reference = f"the t distribution with {counted(int(covariance.df), 'degree')} of freedom"
    complete = " complete" if fit.row_counts.dropped else ""
    return (
        f"The model {model.formula} was fitted to {fit.nobs:,}{complete} rows by {how}. Standard "
        f"errors are {errors}. Tests of coefficients and 95% confidence intervals (CI) are Wald's, "
        f"two-sided, from {reference}, and are not adjusted for multiple comparisons."
    )
