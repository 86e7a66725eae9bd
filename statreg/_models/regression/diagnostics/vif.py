"""Generalized variance inflation factors (Fox and Monette 1992)."""

from collections.abc import Iterator

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import TermColumns
from statreg._document.blocks import Table
from statreg._document.result import TableResult
from statreg._errors import StatregError, listing
from statreg._models.regression.record import Regression


def vif(fit: Regression) -> TableResult:
    if not fit.layout.terms:
        raise StatregError("The model has no predictors, so nothing inflates a variance. Add some.")
    labels = [term.label for term in fit.layout.terms]
    factors = np.array([inflation(fit, term) for term in fit.layout.terms])
    dfs = np.array([len(kept_positions(fit, term)) for term in fit.layout.terms])
    frame = pd.DataFrame({"gvif": factors, "df": dfs}, index=pd.Index(labels, name="term"))
    per_error = factors ** (1 / (2 * np.maximum(1, dfs)))
    columns = (_cells(factors), map(str, dfs), _cells(per_error))
    table = Table(
        ("", "GVIF", "Df", "GVIF^(1/(2*Df))"),
        tuple(zip(labels, *columns, strict=True)),
        ("left", "decimal", "decimal", "decimal"),
        "Variance inflation",
        tuple(_footnotes(fit, dfs)),
    )
    return TableResult(frame, (table,), about=[fit])


def kept_positions(fit: Regression, term: TermColumns) -> Ints:
    """Locate a term's columns among those that are not aliased."""
    return np.arange(*np.searchsorted(fit.solution.kept, [term.columns.start, term.columns.stop]))


def inflation(fit: Regression, term: TermColumns) -> float:
    """Multiply the determinants of a term's centred cross-product and of its covariance."""
    own, centred = kept_positions(fit, term), slice(int(fit.layout.intercept), None)
    if not len(own):
        return np.nan
    roots = (fit.solution.triangle[centred, own], fit.solution.inverse[own, centred].T)
    with np.errstate(over="ignore"):
        return max(1.0, float(np.exp(2 * sum(map(_log_volume, roots)))))


def _log_volume(columns: Floats) -> float:
    return float(np.log(np.abs(np.diagonal(np.linalg.qr(columns, mode="r")))).sum())


def _cells(numbers: Floats) -> list[str]:
    return ["NA" if np.isnan(x) else f"{x:.3f}" if x < 1e9 else f"{x:.3e}" for x in numbers]


def _footnotes(fit: Regression, dfs: Ints) -> Iterator[str]:
    terms = fit.layout.terms
    yield "The last column is the factor by which the other terms widen a term's standard errors."
    if short := [term.label for term, df in zip(terms, dfs, strict=True) if df < len(term.columns)]:
        yield f"The aliased columns of {listing(short)} are left out; their inflation is infinite."
    if any(len(term.term) > 1 for term in terms):
        yield "An interaction inflates the terms within it, which does no harm."
    if not fit.layout.intercept:
        yield "Without an intercept the columns are not centred, so their means count as overlap."
