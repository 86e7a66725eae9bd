"""The parts of a report that only a mixed model has."""

import math
from collections.abc import Iterator
from functools import partial

from statreg._contract import Account
from statreg._contract.parametric import Spread
from statreg._design import Labels
from statreg._design.quantities import Quantity
from statreg._document.blocks import Block, Heading, Paragraph, Picture, Reference
from statreg._document.rounding import significant
from statreg._document.sections import captioned, unless_refused
from statreg._errors import listing
from statreg._inference.terms import anova
from statreg._models.mixed.plots import plot_random_effects, plot_residuals
from statreg._models.mixed.record import MixedFit
from statreg._models.mixed.variances import on_scale, variances
from statreg._models.regression.report import residual_checks

# After these notes, the variances are not put into words.
_MEANINGLESS = {"groups_also_fixed", "groups_decide_outcome", "variances_confounded"}
_MEANINGLESS |= {"group_per_row", "slope_between_groups"}


def account(fit: MixedFit, labels: Labels, checks: bool) -> Account:
    plot = partial(plot_residuals, fit, labels, brief=True)
    pictures = tuple(residual_checks(plot)) if checks else ()
    sizes = {_grouping(spread, labels): spread.groups for spread in fit.spreads}
    groups = listing(f"{name} ({count:,} in all)" for name, count in reversed(sizes.items()))
    finding = f"The rows are grouped by {groups}."
    if fit.flaws or not _MEANINGLESS.isdisjoint(note.code for note in fit.notes):
        return Account(results=(Paragraph(finding),), checks=pictures)
    figures = fit.statistics()
    if not math.isnan(figures["icc"]):
        variation = "variation that the predictors leave" if fit.layout.terms else "variation"
        finding = (
            f"Differences by {groups} account for {figures['icc']:.0%} of the "
            f"{variation}{on_scale(fit)}."
        )
    text = " ".join([finding, *_details(fit, labels, figures)])
    if not any(term.rank for term in fit.terms):
        return Account((finding,), (Paragraph(text),), pictures)
    caption = "How far each group lies from a typical one"
    picture = Picture.of(
        partial(plot_random_effects, fit, 0.95, labels), caption, label="fig:groups"
    )
    paragraph = Paragraph((f"{text} ", Reference(picture.label), " shows each group."))
    return Account((finding,), (paragraph, picture), pictures)


def _grouping(spread: Spread, labels: Labels) -> str:
    return " × ".join(Quantity.of(labels, node).name for node in spread.grouping)


def _details(fit: MixedFit, labels: Labels, figures: dict[str, float]) -> Iterator[str]:
    alone, together = figures["marginal_r_squared"], figures["conditional_r_squared"]
    if fit.layout.terms and not math.isnan(alone):
        yield (
            f"The predictors account for {alone:.0%} of all variation, and together with the "
            f"groups for {together:.0%}."
        )
    if fit.layout.terms and fit.facts.outcome == "event" and fit.facts.ratio:
        yield f"Each {fit.facts.ratio} compares cases whose groups have the same random effects."
    for spread in fit.spreads:
        groups, effect = _grouping(spread, labels), spread.words(labels)[1]
        if len(spread.effect) == 1 and not spread.effect[0][1]:  # a number, with no level
            effect = Quantity.of(labels, spread.effect[0][0].node).name
        what = f"coefficient of {effect}" if spread.effect else "intercept"
        if not spread.std_dev:
            yield f"The data show no difference in the {what} by {groups}."
        elif spread.effect:
            yield (
                f"The {what} differs by {groups}, with a standard deviation "
                f"(SD) of {significant(spread.std_dev)}{on_scale(fit)}."
            )
    if any(0 < term.rank < len(term.kept) for term in fit.terms):
        yield "The data are too few to tell all these differences apart (a singular fit)."


def sections(fit: MixedFit, labels: Labels) -> Iterator[Block]:
    yield Heading("Groups", 2)
    yield from captioned(variances(fit, False, 0.95, False), "Random effects")
    if fit.layout.terms:
        yield from unless_refused(lambda: captioned(anova(fit, 2), "Tests of the terms"))
    yield from unless_refused(
        lambda: [Picture.of(partial(plot_residuals, fit, labels), "Diagnostic plots")]
    )
