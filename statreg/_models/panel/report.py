"""The parts of a report on how well a model with absorbed effects or instruments fits."""

from collections.abc import Iterator

from statreg._contract import Account
from statreg._design import Labels
from statreg._document.blocks import Block, Heading
from statreg._document.sections import captioned
from statreg._models.panel.diagnosis import diagnose
from statreg._models.panel.record import InstrumentedFit, Panel
from statreg._models.regression.report import fit_sections, reader_checks


def account(fit: Panel, labels: Labels, checks: bool) -> Account:
    if not isinstance(fit, InstrumentedFit) or fit.flaws:
        return Account()
    diagnosis = diagnose(fit)
    return Account(checks=tuple(reader_checks(diagnosis)), doubts=diagnosis.notes)


def sections(fit: Panel) -> Iterator[Block]:
    yield from fit_sections(fit)
    if isinstance(fit, InstrumentedFit):
        yield Heading("Instruments", 2)
        yield from captioned(diagnose(fit), "Tests of the instruments")
