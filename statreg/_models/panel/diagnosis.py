"""The tests of instruments, as a table."""

from collections.abc import Iterator, Mapping

import pandas as pd

from statreg._contract import Test
from statreg._design import Labels
from statreg._document.blocks import Block, Bullets, Paragraph, Table
from statreg._document.numbers import format_number, format_p_values
from statreg._inference.phrases import test_phrase
from statreg._inference.words import parameter_parts
from statreg._models.panel.notes import WEAK, validity_notes, weakness_notes
from statreg._models.panel.record import InstrumentedFit, InstrumentTests
from statreg._models.regression.diagnostics.diagnosis import Diagnosis


def diagnose(fit: InstrumentedFit, labels: Labels | None = None) -> Diagnosis:
    """With `labels`, the table is in a reader's words."""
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
        for title, test, finding in listed(tests, _words(fit, labels) if labels else {})
    )
    table = Table(
        ("Test", "Statistic", "p-value", "Finding"),
        tuple(rows),
        ("left", "decimal", "decimal", "left"),
        "Tests of the instruments",
        tuple(remarks(fit)),
    )
    advice: list[Block] = [Paragraph("What to do:"), Bullets(tuple(n.message for n in notes))]
    phrases = {name: test_phrase(test) for name, test in named.items()}
    return Diagnosis(
        frame, [table, *advice] if notes else [table], notes, phrases=phrases, about=[fit]
    )


def _words(fit: InstrumentedFit, labels: Labels) -> dict[str, str]:
    return {own.name: " × ".join(parameter_parts(fit, labels, own)) for own in fit.parameters}


def listed(tests: InstrumentTests, words: Mapping[str, str]) -> Iterator[tuple[str, Test, str]]:
    """Give each test that applies its title and its finding."""

    def strength(test: Test) -> str:
        return (
            f"At least {WEAK:g}, the usual bar." if test.statistic >= WEAK else "Weak instruments."
        )

    is_single = len(tests.first_stages) == 1
    for name, test in tests.first_stages.items():
        yield f"First-stage F, {words.get(name, name)}", test, strength(test) if is_single else ""
    for name, test in () if is_single else tests.conditional.items():
        yield f"Conditional F, {words.get(name, name)}", test, strength(test)
    differs = tests.wu_hausman.p_value < 0.05
    yield (
        "Wu-Hausman",
        tests.wu_hausman,
        f"{'A' if differs else 'No'} clear difference from least squares.",
    )
    if tests.sargan.df:
        disagree = tests.sargan.p_value < 0.05
        yield (
            "Sargan",
            tests.sargan,
            "The instruments disagree." if disagree else "No clear disagreement.",
        )


def remarks(fit: InstrumentedFit) -> Iterator[str]:
    assert fit.tests is not None
    if not fit.tests.sargan.df:
        yield "With as many instruments as endogenous columns, their validity cannot be tested."
    if not fit.estimates.errors.is_classical:
        others = "Wu-Hausman and Sargan assume" if fit.tests.sargan.df else "Wu-Hausman assumes"
        yield f"The first-stage F follows the model's standard errors; {others} classical ones."
