"""The parts of a report on how well a model of classes or times fits."""

import math
from collections.abc import Iterator

from statreg._contract import Account
from statreg._design import Labels
from statreg._document.blocks import Block, Heading, Paragraph, Reference
from statreg._document.rounding import fixed, p_clause, significant
from statreg._document.sections import captioned, unless_refused
from statreg._errors import StatregError
from statreg._inference.terms import anova
from statreg._models.likelihood.record import LikelihoodFit
from statreg._models.regression.report import reader_checks


def sections(fit: LikelihoodFit, labels: Labels) -> Iterator[Block]:
    yield Heading("Fit", 2)
    yield Paragraph(" ".join(_fit_sentences(fit)))
    if fit.layout.terms:
        yield Heading("Analysis of deviance", 2)
        yield from unless_refused(lambda: captioned(anova(fit, 2), "Analysis of deviance, type II"))
    yield from unless_refused(lambda: _diagnostics(fit, labels))


def _diagnostics(fit: LikelihoodFit, labels: Labels) -> Iterator[Block]:
    if _can_be_checked(fit) and (diagnosis := fit.diagnose()):
        yield Heading("Diagnostics", 2)
        yield from captioned(diagnosis, "Diagnostic tests")
        yield from fit.check_pictures(labels)


def account(fit: LikelihoodFit, labels: Labels, checks: bool) -> Account:
    try:
        diagnosis = fit.diagnose(labels) if _can_be_checked(fit) else None
    except StatregError:  # the model was stored without its rows
        return Account()
    if diagnosis is None:
        return Account()
    blocks = list(reader_checks(diagnosis))
    for picture in fit.check_pictures(labels) if checks else ():
        blocks += Paragraph((Reference(picture.label), " shows the same check.")), picture
    return Account(checks=tuple(blocks), doubts=diagnosis.notes)


def _can_be_checked(fit: LikelihoodFit) -> bool:
    return bool(fit.basis.width) and not fit.flaws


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
