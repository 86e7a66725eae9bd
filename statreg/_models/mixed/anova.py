"""Tests of the fixed terms: lmerTest's F tests, and for a generalized model car's Wald tests.

An F test's degrees of freedom depend on how its hypothesis is spelt in rows, so the rows are
lmerTest's: in type III, differences from the first level; otherwise the rows of the design's
triangular factor, each with a leading 1; and a term's own coefficients where nothing contains it.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from functools import reduce
from typing import TYPE_CHECKING

import numpy as np
import pandas as pd

from statreg._arrays import Floats
from statreg._contract import Comparison, Test, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import TermColumns
from statreg._document.anova import AnovaTable
from statreg._lstsq import Solution
from statreg._models.mixed.record import MixedFit
from statreg._models.regression.submodels import lost_directions

if TYPE_CHECKING:
    from statreg._models.mixed.linear import LinearMixedFit

_NUMERALS = {1: "I", 2: "II", 3: "III"}
_AT_ZERO = (
    "A term that interacts with a number is tested where that number is zero. "
    "Centre the number to test it elsewhere."
)


def f_tests(fit: LinearMixedFit, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
    if type == 2:
        comparisons = list(_by_containment(fit))
    tests = []
    for term, comparison in zip(fit.layout.terms, comparisons, strict=True):
        rows = _hypothesis(fit.unweighted, term, comparison, type)
        nothing = Test(0, math.nan, math.nan, math.nan)
        tests.append(fit.estimates.wald(rows, np.zeros(len(rows))) if len(rows) else nothing)
    frame = _frame(fit, tests)
    frame.insert(2, "sum_sq", frame["statistic"] * frame["df"] * fit.sigma * fit.sigma)
    columns = {
        "Sum Sq": frame["sum_sq"],
        "Mean Sq": frame["sum_sq"] / frame["df"],
        "NumDF": frame["df"],
        "DenDF": frame["df_denominator"],
        "F value": frame["statistic"],
        "Pr(>F)": frame["p_value"],
    }
    heading = f"Type {_NUMERALS[type]} Analysis of Variance Table with Satterthwaite's method"
    is_at_zero = type != 1 and any(
        set(term.term) < set(other.term) and _numbers(term) != _numbers(other)
        for term in fit.layout.terms
        for other in fit.layout.terms
    )
    table = AnovaTable(heading, list(frame.index), columns)
    return Tests(frame, table, remarks=(_AT_ZERO,) if is_at_zero else ())


def wald_tests(fit: MixedFit, type: AnovaType, comparisons: Sequence[Comparison]) -> Tests:
    estimates, tests = fit.estimates, []
    for comparison in comparisons:
        larger, smaller = (lost_directions(estimates.solution, columns) for columns in comparison)
        sizes = [estimates.wald_along(estimates.solution.effects, own) for own in (larger, smaller)]
        tests.append(Test.of(sizes[1] - sizes[0], smaller.shape[1] - larger.shape[1], math.inf))
    frame = _frame(fit, tests)
    heading = (
        f"Analysis of Deviance Table (Type {_NUMERALS[type]} Wald chisquare tests)\n\n"
        f"Response: {fit.schema.response.label}"
    )
    columns = {"Chisq": frame["statistic"], "Df": frame["df"], "Pr(>Chisq)": frame["p_value"]}
    return Tests(frame, AnovaTable(heading, list(frame.index), columns))


def _frame(fit: MixedFit, tests: list[Test]) -> pd.DataFrame:
    labels = pd.Index([term.label for term in fit.layout.terms], name="term")
    return pd.DataFrame(tests, labels, list(Test._fields), float).astype({"df": int})


def _numbers(term: TermColumns) -> set[str]:
    return {name for name, coding in zip(term.term, term.codings, strict=True) if coding is None}


def _by_containment(fit: MixedFit) -> Iterator[Comparison]:
    """As in SAS, one term contains another only if it adds factors alone."""
    for own in fit.layout.terms:
        aside = fit.layout.columns_of(
            other.term
            for other in fit.layout.terms
            if set(own.term) < set(other.term) and _numbers(own) == _numbers(other)
        )
        yield Comparison(aside, aside.union(own.columns))


def _hypothesis(
    design: Solution, term: TermColumns, comparison: Comparison, type: AnovaType
) -> Floats:
    larger, smaller = (lost_directions(design, columns) for columns in comparison)
    axes = np.linalg.svd(smaller - larger @ (larger.T @ smaller), full_matrices=False)[0]
    directions = axes[:, : smaller.shape[1] - larger.shape[1]]
    rows = np.zeros((directions.shape[1], len(design.coef)))
    rows[:, design.kept] = directions.T @ design.triangle
    rows[:, : int(design.shift.any())] = 0  # rounding is all that is left of the intercept
    own = [column for column in term.columns if column in design.kept]
    if len(own) != len(rows) or len(own) < 2:
        return rows
    if type == 1 or (type == 2 and comparison.larger):
        turn, triangle = np.linalg.qr(rows[:, own])
        return np.asarray(turn.T @ rows / triangle.diagonal()[:, None])
    is_whole = type == 3 and len(own) == len(term.columns)
    spelling = _differences(term) if is_whole else np.eye(len(own))
    return np.asarray(spelling @ np.linalg.solve(rows[:, own], rows))


def _differences(term: TermColumns) -> Floats:
    """Restate a term's coefficients as those of treatment contrasts."""
    pieces = []
    for coding, suffixes in zip(term.codings, term.suffixes, strict=True):
        matrix = np.eye(len(suffixes)) if coding is None else coding.dense()
        is_contrast = len(matrix) == len(suffixes) + 1
        pieces.append(matrix[1:] - matrix[0] if is_contrast else np.eye(len(suffixes)))
    return np.asarray(reduce(np.kron, reversed(pieces)))
