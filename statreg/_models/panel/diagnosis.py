"""The tests of instruments, as a table."""

from collections.abc import Iterator

import pandas as pd

from statreg._contract import Test
from statreg._document.blocks import Block, Bullets, Paragraph, Table
from statreg._document.numbers import format_number, format_p_values
from statreg._models.panel.notes import WEAK, validity_notes, weakness_notes
from statreg._models.panel.record import InstrumentedFit, InstrumentTests
from statreg._models.regression.diagnostics.diagnosis import Diagnosis


def diagnose(fit: InstrumentedFit) -> Diagnosis:
    tests = fit.tests
    assert tests is not None
    named = {
        "weak_instruments": tests.weakest[1],
        "wu_hausman": tests.wu_hausman,
        "sargan": tests.sargan,
    }
    figures = [(test.statistic, test.p_value) for test in named.values()]
    frame = pd.DataFrame(figures, pd.Index(named, name="test"), ["statistic", "p_value"], float)
    notes = [*weakness_notes(tests), *validity_notes(tests)]
    rows = (
        (title, format_number(test.statistic, 4), format_p_values([test.p_value])[0], finding)
        for title, test, finding in listed(tests)
    )
    table = Table(
        ("Test", "Statistic", "p-value", "Finding"),
        tuple(rows),
        ("left", "decimal", "decimal", "left"),
        "Tests of the instruments",
        tuple(remarks(fit)),
    )
    advice: list[Block] = [Paragraph("What to do:"), Bullets(tuple(n.message for n in notes))]
    return Diagnosis(frame, [table, *advice] if notes else [table], notes)


def listed(tests: InstrumentTests) -> Iterator[tuple[str, Test, str]]:
    """Give each test that applies its title and its finding."""

    def strength(test: Test) -> str:
        return "strong enough" if test.statistic >= WEAK else "weak instruments"

    is_single = len(tests.first_stages) == 1
    for name, test in tests.first_stages.items():
        yield f"First-stage F, {name}", test, strength(test) if is_single else ""
    for name, test in () if is_single else tests.conditional.items():
        yield f"Conditional F, {name}", test, strength(test)
    differs = tests.wu_hausman.p_value < 0.05
    yield (
        "Wu-Hausman",
        tests.wu_hausman,
        f"{'' if differs else 'no clear '}difference from least squares",
    )
    if tests.sargan.df:
        disagree = tests.sargan.p_value < 0.05
        yield (
            "Sargan",
            tests.sargan,
            "instruments disagree" if disagree else "no clear disagreement",
        )


def remarks(fit: InstrumentedFit) -> Iterator[str]:
    assert fit.tests is not None
    if not fit.tests.sargan.df:
        yield "With as many instruments as endogenous columns, their validity cannot be tested."
    if not fit.estimates.errors.is_classical:
        others = "Wu-Hausman and Sargan assume" if fit.tests.sargan.df else "Wu-Hausman assumes"
        yield f"The first-stage F follows the model's standard errors; {others} classical ones."
