"""The test that each term's effect is the same throughout: at all cutpoints, or at all times."""

from collections.abc import Callable, Mapping

import numpy as np
import pandas as pd

from statreg._contract import Test
from statreg._design import Labels
from statreg._document.blocks import Block, Bullets, Paragraph, Table, labelled_numbers
from statreg._document.rounding import fixed, p_cell
from statreg._errors import Note, listing
from statreg._inference.phrases import test_phrase
from statreg._models.likelihood.record import LikelihoodFit
from statreg._models.regression.diagnostics.diagnosis import Diagnosis

_LEVEL = 0.05

Tester = Callable[[np.ndarray], Test]  # of some directions of the basis


def diagnosis(
    fit: LikelihoodFit,
    name: str,
    test: Tester,
    method: str,
    advice: Callable[[list[str]], str],
    labels: Labels | None,
) -> Diagnosis:
    """`name` is the assumption's, and `advice` says what to do about the terms that break it.

    With `labels`, the table is in a reader's words.
    """
    words = name.replace("_", " ")
    if fit.flaws or not fit.basis.width:
        frame = _frame({name: Test(0, np.inf, np.nan, np.nan)})
        reason = next(iter(fit.flaws.values()), "the model has no terms")
        return Diagnosis(frame, [Paragraph(f"There is no test of {words}: {reason}.")], fit.flaws)
    spans = {term.label: fit.basis.span(term.columns) for term in fit.layout.terms}
    tests = {label: test(span) for label, span in spans.items() if span.size}
    overall = test(np.eye(fit.basis.width))
    shown = {
        own.label: " × ".join(labels.variable(fit.schema.predictors[part]) for part in own.term)
        for own in fit.layout.terms
        if labels is not None
    }
    rows = tuple(
        (shown.get(label, label), fixed(own.statistic, 2), str(own.df), p_cell(own.p_value))
        for label, own in (*tests.items(), ("All terms", overall))
    )
    remarks = [method]
    if not fit.estimates.errors.is_classical:
        remarks.append(
            f"They are classical, and do not use the errors ({fit.estimates.errors.name()})."
        )
    header, caption = ("Term", "χ²", "df", "p"), f"Tests of {words}"
    table = Table(header, rows, labelled_numbers(3), caption, (" ".join(remarks),), (len(tests),))
    # The overall test and the best single term share the chance of a false alarm.
    culprits = [label for label, own in tests.items() if own.p_value < _LEVEL / 2 / len(tests)]
    notes = []
    blocks: list[Block] = [
        table,
        Paragraph(f"Allowing for their number, the tests give no clear evidence against {words}."),
    ]
    if culprits or overall.p_value < _LEVEL / 2:
        culprits = culprits or [min(tests, key=lambda label: tests[label].p_value)]
        notes = [Note(f"not_{name}", advice(culprits))]
        blocks[1:] = Paragraph("What to do:"), Bullets((notes[0].message,))
    named = {name: overall} | {f"{name}: {label}": own for label, own in tests.items()}
    phrases = {key: test_phrase(own) for key, own in named.items()}
    return Diagnosis(_frame(named), blocks, notes, phrases=phrases, about=[fit])


def effect_of(terms: list[str]) -> str:
    return f"The effect of {listing(terms, 5)}"


def _frame(tests: Mapping[str, Test]) -> pd.DataFrame:
    rows = [(test.statistic, test.p_value) for test in tests.values()]
    return pd.DataFrame(rows, pd.Index(tests, name="test"), ["statistic", "p_value"], float)
