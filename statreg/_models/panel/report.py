"""The parts of a report on how well a model with absorbed effects or instruments fits."""

from collections.abc import Iterator

from statreg._document.blocks import Block, Heading
from statreg._document.sections import captioned
from statreg._models.panel.diagnosis import diagnose
from statreg._models.panel.record import InstrumentedFit, Panel
from statreg._models.regression.report import fit_sections


def sections(fit: Panel) -> Iterator[Block]:
    yield from fit_sections(fit)
    if isinstance(fit, InstrumentedFit):
        yield Heading("Instruments", 2)
        yield from captioned(diagnose(fit), "Tests of the instruments")
