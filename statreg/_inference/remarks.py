"""The sentences under a table of tests."""

import math
from collections.abc import Iterator

from statreg._contract import Parametric
from statreg._design import Labels
from statreg._errors import counted
from statreg._inference.words import error_words


def error_remarks(fit: Parametric, untestable: bool = False) -> Iterator[str]:
    """Name errors that are not classical, and explain a test that they leave blank."""
    errors, df = fit.estimates.errors, fit.estimates.df
    if errors.is_classical:
        return
    reference = "the chi-squared or normal distribution"
    if df < math.inf:
        reference = f"{counted(int(df), 'degree')} of freedom"
    yield f"Standard errors: {errors.name()}, in Wald tests on {reference}."
    if untestable:
        yield (
            "A test is blank where these errors cannot test so many coefficients at once, as with "
            "too few clusters, some two-way clusterings, or a level that has one row."
        )


def reader_remarks(fit: Parametric, labels: Labels) -> Iterator[str]:
    """Give what `error_remarks` and `flaw_remarks` say, for the note of a reader's table."""
    if not fit.estimates.errors.is_classical:
        yield f"Standard errors are {error_words(fit, labels)}."
    yield from flaw_remarks(fit)


def flaw_remarks(*fits: Parametric) -> Iterator[str]:
    for reason in dict.fromkeys(reason for fit in fits for reason in fit.flaws.values()):
        yield f"These figures cannot be relied on, because {reason}."
