"""Run the usual tests on a model, and lay out what they found."""

import math
from collections.abc import Iterable, Mapping

import pandas as pd

from statreg._contract import Fitted
from statreg._design import Labels
from statreg._design.quantities import Quantity
from statreg._document.blocks import Block, Bullets, Paragraph, Table
from statreg._document.numbers import format_number, format_p_values
from statreg._document.result import TableResult
from statreg._errors import Note, listing
from statreg._inference.phrases import by_name
from statreg._models.regression.diagnostics import curves
from statreg._models.regression.diagnostics.advice import CHECKS, clear_curves, curve_note
from statreg._models.regression.diagnostics.outliers import row_notes
from statreg._models.regression.diagnostics.overlap import overlap_notes
from statreg._models.regression.diagnostics.residual_tests import MOST_SHAPIRO_ROWS, Finding
from statreg._models.regression.record import Regression

_MANY_LEVELS = 10


class Diagnosis(TableResult):
    """The tests of `diagnose`, and advice on each problem that they found."""

    def __init__(
        self,
        frame: pd.DataFrame,
        blocks: Iterable[Block],
        notes: Iterable[Note],
        scope: str = "",
        *,
        phrases: Mapping[str, str] | None = None,
        about: Iterable[Fitted] = (),
    ) -> None:
        super().__init__(frame, blocks, by_name(phrases or {}), about=about)
        self._notes = tuple(notes)
        self._scope = scope  # what was checked beyond the table, and what was not

    @property
    def notes(self) -> tuple[Note, ...]:
        """One note for each problem that the checks found."""
        return self._notes


def diagnose(fit: Regression, *, for_reader: Labels | None = None) -> Diagnosis:
    """A reader gets these labels, and a test of the rows' order only where it is a time's."""
    names = [name for name in CHECKS if name != "dispersion" or not fit.family.has_dispersion]
    if for_reader and not fit.is_time_series:
        names.remove("durbin_watson")
    outcomes = dict.fromkeys(names, Finding())
    if obstacles := _obstacles(fit):
        blocks = (Paragraph("The residuals cannot be tested:"), _bullets(obstacles))
        return Diagnosis(_frame(outcomes), blocks, obstacles)
    rows = fit.fitted_parts()
    outcomes |= {name: CHECKS[name].test(fit, rows) for name in names if CHECKS[name].applies(fit)}
    done = {name: outcome for name, outcome in outcomes.items() if not math.isnan(outcome.p_value)}
    verdicts = {name: CHECKS[name].judge(fit, rows, outcome) for name, outcome in done.items()}
    found = {note.code: note for _, note in verdicts.values() if note is not None}
    sample = curves.sample_of(fit, rows)
    tested = curves.test_curves(fit, sample)
    if curved := clear_curves(fit, sample, tested):
        found["curvature"] = curve_note(fit, curved, tested)  # it says more than RESET's
    overdispersion = max(1.0, done["dispersion"].statistic) if "dispersion" in done else 1.0
    everything = [*found.values(), *row_notes(fit, rows, overdispersion), *overlap_notes(fit)]
    notes = [note for note in everything if _is_problem(fit, note)]
    words = {name: own for name, (own, _) in verdicts.items()}
    shown: list[Block] = [
        _table(fit, done, words)
        if done
        else Paragraph("There are too few residual degrees of freedom for any test.")
    ]
    if notes:
        shown += (Paragraph("What to do:"), _bullets(notes))
    shown += (Paragraph(note.message) for note in everything if note not in notes)

    def named(curve: curves.Curve) -> str:
        node = fit.schema.predictors[curve.label].node
        return Quantity.of(for_reader, node).name if for_reader else curve.label

    found_curved = {curve.label for curve in curved if for_reader}
    scope = _coverage(fit, [named(curve) for curve in tested if curve.label not in found_curved])
    if for_reader and curved:  # an analyst has the note
        scope = f"A further test finds a missed curve in {listing(map(named, curved))}. {scope}"
    phrases = {name: outcome.phrase for name, outcome in done.items()}
    return Diagnosis(
        _frame(outcomes), [*shown, Paragraph(scope)], notes, scope, phrases=phrases, about=[fit]
    )


def _is_problem(fit: Regression, note: Note) -> bool:
    """Tell a problem from what is only worth knowing, and common in sound models."""
    if note.code == "full_leverage":
        return all(len(own.levels) < _MANY_LEVELS for own in fit.schema.predictors.values())
    return note.code not in ("high_leverage", "within_groups")


def _coverage(fit: Regression, straight: list[str]) -> str:
    curve = f"a curve in {'each of ' * (len(straight) > 1)}{listing(straight)}"
    if fit.nobs > curves.MOST_ROWS:
        curve += f", on a sample of {curves.MOST_ROWS:,} rows"
    checked = [
        *([curve] * bool(straight)),
        "the influence of each row",
        *(["collinear terms"] * (fit.layout.intercept and len(fit.layout.terms) > 1)),
    ]
    return (
        f"Also checked: {'; '.join(checked)}. Not checked: missing interactions or variables, and "
        "how the rows were chosen."
    )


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
