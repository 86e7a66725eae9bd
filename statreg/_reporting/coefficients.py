"""The parts of a report on a model's coefficients."""

import math
from collections.abc import Iterator
from typing import Any

import numpy as np

from statreg._contract import Parametric
from statreg._document.blocks import Block, Heading, Picture, Table, labelled_numbers
from statreg._document.rounding import (
    decimals_for,
    fixed,
    interval_texts,
    p_cell,
    significant,
)
from statreg._errors import counted, listing
from statreg._inference.plots.coefficients import plot_coef
from statreg._inference.tidy import tidy
from statreg._reporting.effects import effect_blocks
from statreg._reporting.predictors import reference_of

_PLOTTED_COEFFICIENTS = range(3, 31)


def coefficient_sections(fit: Parametric) -> Iterator[Block]:
    ratio, has_errors = fit.facts.ratio, np.isfinite(fit.estimates.coefficients().errors).any()
    if fit.names[fit.shown]:
        yield Heading("Coefficients", 2)
        yield _coefficients(fit)
    # The coefficients of a polynomial or a spline mean nothing singly, and would dwarf the rest.
    has_basis = any(len(variable.columns) > 1 for variable in fit.schema.predictors.values())
    is_readable = fit.rank - fit.layout.intercept in _PLOTTED_COEFFICIENTS and not has_basis
    if is_readable and has_errors and not fit.flaws:
        caption = f"{ratio.capitalize() or 'Coefficient'}s with 95% confidence intervals"
        yield Picture.of(lambda: plot_coef(fit, 0.95, bool(ratio), False, None), caption)
    yield Heading("Effects", 2)
    yield from effect_blocks(fit)


def _coefficients(fit: Parametric) -> Table:
    ratio = fit.facts.ratio
    letter = "t" if fit.estimates.df < math.inf else "z"
    header = ("Term", "Estimate", "Std. error", *([ratio.capitalize()] if ratio else []), "95% CI")
    footnotes = [f"Standard errors: {fit.estimates.errors.name()}."]
    references = [
        f"{variable.levels[position]} for {variable.prose}"
        for label, variable in fit.schema.predictors.items()
        if variable.levels and (position := reference_of(fit, label)) is not None
    ]
    if references:
        footnotes.append(
            f"Reference level{'s' * (len(references) > 1)}: {listing(references, 20)}."
        )
    if ratio:
        footnotes.append(f"The interval is that of the {ratio}, which is exp(estimate).")
    if fit.rank < len(fit.names):
        footnotes.append("NA: cannot be estimated; see the notes.")
    return Table(
        (*header, letter, "p"),
        tuple(_coefficient_row(row, bool(ratio)) for row in tidy(fit).itertuples()),
        labelled_numbers(len(header) + 1),
        f"Coefficients for {fit.schema.response.prose}",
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


def inference_sentences(fit: Parametric) -> str:
    errors, df = fit.estimates.errors, fit.estimates.df
    name, reference = errors.name(), "the normal distribution"
    if errors.kind not in ("classical", "cluster", "HAC"):
        name = f"heteroskedasticity-consistent ({name})"
    if df < math.inf:
        reference = f"the t distribution with {counted(int(df), 'degree')} of freedom"
    complete = " complete" if fit.training.counts.dropped else ""
    return (
        f"The model {fit.schema.formula.text} was fitted to {fit.nobs:,}{complete} rows by "
        f"{fit.facts.method}. Standard errors are {name}. Tests of coefficients and 95% confidence "
        f"intervals (CI) are Wald's, two-sided, from {reference}, and are not adjusted for "
        "multiple comparisons."
    )
