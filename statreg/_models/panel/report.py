"""The parts of a report on how well a model with absorbed effects or instruments fits."""

import math
from collections.abc import Iterator

from statreg._contract import Account
from statreg._design import Labels
from statreg._design.quantities import Quantity
from statreg._document.blocks import Block, Heading, Paragraph
from statreg._document.sections import captioned
from statreg._errors import listing
from statreg._formula import Term
from statreg._models.panel.diagnosis import diagnose
from statreg._models.panel.record import InstrumentedFit, Panel, PanelFit
from statreg._models.regression.report import fit_sections, reader_checks


def account(fit: Panel, labels: Labels, checks: bool) -> Account:
    if fit.flaws:
        return Account()
    sources = list(_sources_of_variation(fit, labels))
    findings, results = tuple(sources[-1:]), (Paragraph(" ".join(sources)),) * bool(sources)
    if not isinstance(fit, InstrumentedFit):
        return Account(findings, results)
    diagnosis = diagnose(fit, labels)
    return Account(
        findings, results, checks=tuple(reader_checks(diagnosis)), doubts=diagnosis.notes
    )


def _sources_of_variation(fit: Panel, labels: Labels) -> Iterator[str]:
    formula = fit.schema.formula

    def words(terms: tuple[Term, ...]) -> str:
        each = (
            [Quantity.of(labels, formula.variables[name]).name for name in term] for term in terms
        )
        return listing(map(" × ".join, each))

    if fit.absorbed and fit.model_df:
        has_share = isinstance(fit, PanelFit) and not formula.instruments
        within = fit.statistics()["within_r_squared"] if has_share else math.nan
        share = f"; of the variation that is left, the variables account for {within:.1%}"
        yield (
            f"Fixed effects remove all differences by {words(formula.absorbed)}"
            f"{share if within >= 0 else ''}."
        )
    if formula.instruments:
        yield (
            f"For {words(formula.endogenous)}, the model uses only the variation that comes from "
            f"{words(formula.instruments)}, and assumes that this is unrelated to any other "
            "influence on the outcome."
        )


def sections(fit: Panel, labels: Labels) -> Iterator[Block]:
    yield from fit_sections(fit)
    if isinstance(fit, InstrumentedFit):
        yield Heading("Instruments", 2)
        yield from captioned(diagnose(fit), "Tests of the instruments")
