"""A joint Wald test of linear hypotheses, laid out as car's linearHypothesis() prints it."""

import math
from collections.abc import Iterable
from functools import partial

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Parametric
from statreg._document.anova import AnovaTable, wald_columns
from statreg._document.result import TableResult
from statreg._errors import StatregError, listing
from statreg._inference.linear_forms import equation_text, read_equations
from statreg._inference.phrases import term_phrase
from statreg._inference.remarks import error_remarks, flaw_remarks


def test(fit: Parametric, hypotheses: str | Iterable[str]) -> TableResult:
    names = fit.usable_names
    forms = np.array([form for text in _texts(hypotheses) for form in read_equations(text, names)])
    equations = [equation_text(form, names) for form in forms]
    remarks = _check_aliases(fit, forms, equations)
    independent = _independent(forms, fit, equations)
    if len(independent) < len(forms):
        remarks.append("Equations that follow from the others add no degree of freedom.")
    found = fit.estimates.wald(independent[:, :-1], -independent[:, -1])
    frame = pd.DataFrame(
        {"df": found.df, "statistic": found.statistic, "p_value": found.p_value},
        pd.Index([", ".join(equations)], name="hypothesis"),
    )
    tests = wald_columns(found.df_denominator, [np.nan, found.statistic], [np.nan, found.p_value])
    models = f"\nModel 1: restricted model\nModel 2: {fit.schema.formula.text}\n"
    heading = "\n".join(["Linear hypothesis test:", *equations, models])
    table = AnovaTable(heading, ["1", "2"], fit.restriction_columns(found) | tests)
    remarks += [*error_remarks(fit, math.isnan(found.statistic)), *flaw_remarks(fit)]
    return TableResult(
        frame, table.blocks(remarks), partial(term_phrase, found.df_denominator), about=[fit]
    )


def _texts(hypotheses: str | Iterable[str]) -> list[str]:
    is_many = isinstance(hypotheses, Iterable) and not isinstance(hypotheses, str)
    given: list[object] = list(hypotheses) if is_many else [hypotheses]
    texts = [text for text in given if isinstance(text, str)]
    if not texts or len(texts) < len(given):
        raise StatregError('test takes equations in coefficient names, such as ["a = b", "c = 0"].')
    return texts


def _check_aliases(fit: Parametric, forms: Floats, equations: list[str]) -> list[str]:
    """Refuse a test of an NA coefficient, and remark on one whose answer depends on such."""
    aliased = np.flatnonzero(np.isnan(fit.estimates.values))
    doubtful = np.flatnonzero(~fit.estimates.estimable(forms[:, :-1]))
    for row in doubtful:
        if absent := [fit.names[at] for at in aliased if forms[row, at]]:
            raise StatregError(
                f"{equations[row]} cannot be tested, because {listing(absent)} is aliased and has "
                "no estimate. Leave it out of the hypothesis."
            )
    if not len(doubtful):
        return []
    return [
        f"The test of {listing(equations[row] for row in doubtful)} takes the aliased "
        "coefficients as zero, as the summary does; with others left out it would differ."
    ]


def _independent(forms: Floats, fit: Parametric, equations: list[str]) -> Floats:
    """Keep the forms that do not follow from earlier ones."""
    estimated = forms[:, np.append(~np.isnan(fit.estimates.values), True)]
    # With columns and rows of equal size, the rank does not depend on anyone's units.
    for axis in (0, 1):
        sizes = np.abs(estimated).max(axis=axis, keepdims=True)
        estimated = estimated / np.where(sizes > 0, sizes, 1)
    if np.linalg.matrix_rank(estimated[:, :-1]) == len(forms):
        return forms
    kept: list[int] = []
    for row, equation in enumerate(equations):
        trial = estimated[[*kept, row]]
        if np.linalg.matrix_rank(trial[:, :-1]) > len(kept):
            kept.append(row)
        elif np.linalg.matrix_rank(trial) > len(kept):
            raise StatregError(f"{equation} contradicts the equations before it. Leave one out.")
    return forms[kept]
