"""The log-rank test that groups share one survival curve, as R's survdiff."""

from functools import partial

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Test
from statreg._design import Factor, FollowUp
from statreg._document.blocks import Printout, Table, labelled_numbers
from statreg._document.console import matrix_lines
from statreg._document.numbers import format_number, format_numbers, format_p_values
from statreg._document.result import TableResult
from statreg._document.rounding import fixed, p_clause, trimmed
from statreg._errors import DataError
from statreg._inference.phrases import term_phrase
from statreg._models.survival.risk_sets import RiskSets


def log_rank(
    times: FollowUp, weights: Floats, groups: Factor, strata: Factor, words: list[str], call: str
) -> TableResult:
    """`words` name the groups for a reader. Weights count rows."""
    sets = RiskSets.of(times, strata.codes, len(strata.levels))
    events = sets.ended(weights[sets.events])
    members = (weights * (groups.codes == code) for code in range(len(groups.levels)))
    at_risk = np.array([sets.at_risk(own)[events > 0] for own in members])
    events, total = events[events > 0], at_risk.sum(axis=0)
    shares = at_risk / total
    spread = events * (total - events) / np.maximum(total - 1, 1)
    variance = np.diag(shares @ spread) - (shares * spread) @ shares.T
    observed = np.bincount(groups.codes, weights * times.event, len(groups.levels))
    expected = shares @ events
    inverse = np.linalg.pinv(variance, 1e-10, hermitian=True)
    df = round(float(np.trace(inverse @ variance)))
    if df == 0:
        raise DataError(
            "No event happens while two groups are at risk together, so there is nothing to test. "
            "Check that the strata do not separate the groups."
        )
    test = Test.of(float((observed - expected) @ inverse @ (observed - expected)), df, np.inf)
    sizes = np.bincount(groups.codes, weights, len(groups.levels))
    with np.errstate(all="ignore"):
        squares = (observed - expected) ** 2
        columns = [sizes, observed, expected, squares / expected, squares / np.diag(variance)]
    headings = ["N", "Observed", "Expected", "(O-E)^2/E", "(O-E)^2/V"]
    lines = matrix_lines(groups.levels, headings, [format_numbers(c, 3) for c in columns])
    verdict = (
        f" Chisq= {format_number(round(test.statistic, 1))}  on {df} degrees of freedom, "
        f"p= {format_p_values([test.p_value], 1)[0]} "
    )
    cells = ([trimmed(fixed(x, 1)) for x in column] for column in (sizes, observed))
    table = Table(
        ("Group", "N", "Events", "Expected events"),
        tuple(zip(words, *cells, (fixed(x, 1) for x in expected), strict=True)),
        labelled_numbers(3),
        f"{'Stratified log' if len(strata.levels) > 1 else 'Log'}-rank test",
        (f"χ²({df}) = {fixed(test.statistic, 2)}, {p_clause(test.p_value)}.",),
    )
    frame = pd.DataFrame(
        {"statistic": test.statistic, "df": df, "p_value": test.p_value}, index=["log_rank"]
    )
    return TableResult(
        frame,
        [Printout("\n".join([call, "", *lines, "", verdict]), (table,))],
        partial(term_phrase, np.inf),
    )
