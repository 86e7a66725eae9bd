"""The parts of a report that only a mixed model has."""

from collections.abc import Iterator

from statreg._contract import Account
from statreg._design import Labels
from statreg._document.blocks import Block, Heading, Picture
from statreg._document.sections import captioned, unless_refused
from statreg._inference.terms import anova
from statreg._models.mixed.plots import plot_random_effects, plot_residuals
from statreg._models.mixed.record import MixedFit
from statreg._models.mixed.variances import variances
from statreg._models.regression.report import residual_checks


def account(fit: MixedFit, labels: Labels, checks: bool) -> Account:
    return Account(checks=tuple(residual_checks(lambda: plot_residuals(fit))) if checks else ())


def sections(fit: MixedFit) -> Iterator[Block]:
    yield Heading("Groups", 2)
    yield from captioned(variances(fit, False, 0.95, False), "Random effects")
    yield Picture(plot_random_effects(fit, 0.95, Labels.of(fit.schema)), "The groups' effects")
    if fit.layout.terms:
        yield from unless_refused(lambda: captioned(anova(fit, 2), "Tests of the terms"))
    yield from unless_refused(lambda: [Picture(plot_residuals(fit), "Diagnostic plots")])
