"""Run the usual tests on a model, and lay out what they found."""

import math
from collections.abc import Iterable

import pandas as pd

from statreg._document.blocks import Block, Bullets, Paragraph, Table
from statreg._document.numbers import format_number, format_p_values
from statreg._document.result import TableResult
from statreg._errors import Note
from statreg._models.regression.diagnostics.advice import (
    CHECKS,
    collinearity_notes,
    influence_notes,
)
from statreg._models.regression.diagnostics.residual_tests import MOST_SHAPIRO_ROWS, Finding
from statreg._models.regression.record import Regression


class Diagnosis(TableResult):
    """The tests of `diagnose`, and advice on each problem that they found."""

    def __init__(self, frame: pd.DataFrame, blocks: Iterable[Block], notes: Iterable[Note]) -> None:
        super().__init__(frame, blocks)
        self._notes = tuple(notes)

    @property
    def notes(self) -> tuple[Note, ...]:
        """One note for each problem; none for a healthy model."""
        return self._notes


def diagnose(fit: Regression) -> Diagnosis:
    names = [name for name in CHECKS if name != "dispersion" or not fit.family.has_dispersion]
    outcomes = dict.fromkeys(names, Finding())
    if obstacles := _obstacles(fit):
        blocks = (Paragraph("The residuals cannot be tested:"), _bullets(obstacles))
        return Diagnosis(_frame(outcomes), blocks, obstacles)
    rows = fit.fitted_parts()
    outcomes |= {name: CHECKS[name].test(fit, rows) for name in names if CHECKS[name].applies(fit)}
    done = {name: outcome for name, outcome in outcomes.items() if not math.isnan(outcome.p_value)}
    verdicts = {name: CHECKS[name].judge(fit, outcome) for name, outcome in done.items()}
    overdispersion = max(1.0, done["dispersion"].statistic) if "dispersion" in done else 1.0
    notes = [
        *(note for _, note in verdicts.values() if note is not None),
        *influence_notes(fit, rows, overdispersion),
        *collinearity_notes(fit),
    ]
    closing: tuple[Block, ...] = (Paragraph("Nothing here calls for a change to the model."),)
    if notes:
        closing = (Paragraph("What to do:"), _bullets(notes))
    if not done:
        too_few = Paragraph("There are too few residual degrees of freedom for any test.")
        return Diagnosis(_frame(outcomes), (too_few, *(closing if notes else ())), notes)
    findings = {name: words for name, (words, _) in verdicts.items()}
    return Diagnosis(_frame(outcomes), (_table(fit, done, findings), *closing), notes)


def _obstacles(fit: Regression) -> list[Note]:
    found = list(fit.flaws)
    if not found and fit.fits_exactly:
        return [Note("perfect_fit", "The fit is essentially perfect. Check the response.")]
    return found


def _bullets(notes: list[Note]) -> Bullets:
    return Bullets(tuple(note.message for note in notes))


def _frame(outcomes: dict[str, Finding]) -> pd.DataFrame:
    rows = [(outcome.statistic, outcome.p_value) for outcome in outcomes.values()]
    return pd.DataFrame(rows, pd.Index(outcomes, name="test"), ["statistic", "p_value"], float)


def _table(fit: Regression, outcomes: dict[str, Finding], findings: dict[str, str]) -> Table:
    rows = (
        (
            CHECKS[name].title,
            format_number(outcome.statistic, 4),
            format_p_values([outcome.p_value])[0],
            findings[name],
        )
        for name, outcome in outcomes.items()
    )
    is_sampled = "shapiro_wilk" in outcomes and fit.nobs > MOST_SHAPIRO_ROWS
    return Table(
        ("Test", "Statistic", "p-value", "Finding"),
        tuple(rows),
        ("left", "decimal", "decimal", "left"),
        "Diagnostic tests",
        (f"Shapiro-Wilk uses a sample of {MOST_SHAPIRO_ROWS:,} rows.",) if is_sampled else (),
    )
