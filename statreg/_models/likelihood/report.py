"""The parts of a report on how well a model of classes or times fits."""

import math
from collections.abc import Iterator

from statreg._document.blocks import Block, Heading, Paragraph
from statreg._document.rounding import fixed, p_clause, significant
from statreg._document.sections import captioned, unless_refused
from statreg._inference.terms import anova
from statreg._models.likelihood.record import LikelihoodFit


def sections(fit: LikelihoodFit) -> Iterator[Block]:
    yield Heading("Fit", 2)
    yield Paragraph(" ".join(_fit_sentences(fit)))
    if fit.layout.terms:
        yield Heading("Analysis of deviance", 2)
        yield from unless_refused(lambda: captioned(anova(fit, 2), "Analysis of deviance, type II"))
    if not fit.flaws:
        yield from unless_refused(fit.checks)


def _fit_sentences(fit: LikelihoodFit) -> Iterator[str]:
    yield from fit.fit_sentences()
    df, denominator, statistic, p_value = fit.overall_test()
    if not math.isnan(p_value):
        test = f"F({df}, {denominator:.0f})" if denominator < math.inf else f"χ²({df})"
        kind = "likelihood-ratio" if fit.estimates.errors.is_classical else "Wald"
        figures = f"{test} = {significant(statistic)}, {p_clause(p_value)}"
        yield f"A {kind} test of all predictors together gives {figures}."
    bic = fit.criterion(math.log(fit.sample_size))
    yield f"AIC is {fixed(fit.criterion(2), 1)} and BIC {fixed(bic, 1)}."
