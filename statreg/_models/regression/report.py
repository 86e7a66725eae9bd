"""The parts of a report on how well a regression fits."""

import math
from collections.abc import Iterator

from statreg._document.blocks import Block, Heading, Paragraph, Picture
from statreg._document.rounding import fixed, p_clause, significant
from statreg._document.sections import captioned, unless_refused
from statreg._inference.terms import anova
from statreg._models.regression.diagnostics.diagnosis import diagnose
from statreg._models.regression.diagnostics.panels import plot_residuals
from statreg._models.regression.record import Regression


def fit_sections(fit: Regression) -> Iterator[Block]:
    yield Heading("Fit", 2)
    yield Paragraph(" ".join(_fit_sentences(fit)))
    if fit.model_df and (fit.df_residual or not fit.family.has_dispersion):
        yield Heading(fit.anova_title, 2)
        yield from unless_refused(lambda: captioned(anova(fit, 2), f"{fit.anova_title}, type II"))


def sections(fit: Regression) -> Iterator[Block]:
    yield from fit_sections(fit)
    yield Heading("Diagnostics", 2)
    if reason := next(iter(fit.flaws.values()), ""):
        yield Paragraph(f"This model's residuals are not examined, because {reason}.")
        return
    yield from unless_refused(lambda: captioned(diagnose(fit, for_reader=True), "Diagnostic tests"))
    yield from unless_refused(lambda: [Picture.of(lambda: plot_residuals(fit), "Diagnostic plots")])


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
