"""The parts of a report on how well a regression fits."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from statreg._contract import Account
from statreg._design import Labels
from statreg._document.blocks import Block, Heading, Paragraph, Picture, Reference
from statreg._document.captions import main_table
from statreg._document.rounding import fixed, p_clause, significant
from statreg._document.sections import captioned, unless_refused
from statreg._errors import StatregError
from statreg._inference.terms import anova
from statreg._models.regression.diagnostics.diagnosis import Diagnosis, diagnose
from statreg._models.regression.diagnostics.panels import plot_residuals
from statreg._models.regression.record import Regression

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_MOST_PICTURED = 200_000  # rows, beyond which the picture would be most of a report's time


def account(fit: Regression, labels: Labels, checks: bool) -> Account:
    if fit.flaws:
        return Account()
    try:
        diagnosis = diagnose(fit, for_reader=labels)
    except StatregError:  # the model was stored without its rows
        return Account()
    plot = partial(plot_residuals, fit, labels, brief=True)
    is_pictured = checks and fit.nobs <= _MOST_PICTURED
    pictures = residual_checks(plot) if is_pictured else ()
    return Account(checks=(*reader_checks(diagnosis), *pictures), doubts=diagnosis.notes)


def reader_checks(diagnosis: Diagnosis) -> Iterator[Block]:
    """Say what was checked and found, without the remedies."""
    if table := main_table(diagnosis._blocks()):
        table = replace(table, label="tab:checks")
        text = f" gives the tests of the model's assumptions. {diagnosis._scope}".rstrip()
        yield from (Paragraph((Reference(table.label), text)), table)


def residual_checks(plot: Callable[[], Figure]) -> Iterator[Block]:
    try:
        picture = Picture.of(plot, "The residuals", label="fig:residuals")
    except StatregError:  # the rows are not in memory
        return
    text = " shows the residuals. Where a model fits, they lie around zero at every fitted value."
    yield Paragraph((Reference(picture.label), text))
    yield picture


def fit_sections(fit: Regression) -> Iterator[Block]:
    yield Heading("Fit", 2)
    yield Paragraph(" ".join(_fit_sentences(fit)))
    if fit.model_df and (fit.df_residual or not fit.family.has_dispersion):
        yield Heading(fit.anova_title, 2)
        yield from unless_refused(lambda: captioned(anova(fit, 2), f"{fit.anova_title}, type II"))


def sections(fit: Regression, labels: Labels) -> Iterator[Block]:
    yield from fit_sections(fit)
    yield Heading("Diagnostics", 2)
    if reason := next(iter(fit.flaws.values()), ""):
        yield Paragraph(f"This model's residuals are not examined, because {reason}.")
        return
    yield from unless_refused(lambda: captioned(diagnose(fit), "Diagnostic tests"))
    plot = partial(plot_residuals, fit, labels)
    yield from unless_refused(lambda: [Picture.of(plot, "Diagnostic plots")])


def _fit_sentences(fit: Regression) -> Iterator[str]:
    if not fit.df_residual:
        yield "The model has as many coefficients as rows, so its fit cannot be judged."
        return
    yield from fit.fit_sentences()
    df, denominator, statistic, p_value = fit.overall_test()
    if not math.isnan(p_value):
        test = f"F({df}, {denominator:.0f})" if denominator < math.inf else f"χ²({df})"
        kind = "A test" if fit.estimates.errors.is_classical else "A Wald test"
        figures = f"{test} = {significant(statistic)}, {p_clause(p_value)}"
        yield f"{kind} of all predictors together gives {figures}."
    if math.isfinite(aic := fit.criterion(2)):
        yield f"AIC is {fixed(aic, 1)} and BIC {fixed(fit.criterion(math.log(fit.nobs)), 1)}."
