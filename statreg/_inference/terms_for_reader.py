"""The tests of a model's terms as a paper's table, in the words of the labels."""

import math
from collections.abc import Callable, Iterator, Mapping
from functools import partial

import pandas as pd

from statreg._contract import Parametric, Tests
from statreg._contract.parametric import AnovaType
from statreg._design import Labels
from statreg._design.quantities import Quantity
from statreg._document.blocks import Table
from statreg._document.columns import Column, table_of
from statreg._document.reader_numbers import degrees_of_freedom, figure
from statreg._document.rounding import decimals_for, p_cell
from statreg._errors import listing
from statreg._inference.remarks import flaw_remarks, reader_remarks

_MEANINGS = {
    1: "Each term is tested after those above it (type I)",
    2: "Each term is tested after all others that do not contain it (type II)",
    3: "Each term is tested after all others (type III)",
}
_SIZES = {"partial_eta_squared": "Partial η²", "partial_omega_squared": "Partial ω²"}


def has_residuals(frame: pd.DataFrame) -> bool:
    """Tell whether the last row holds the residuals, and not a term of that name."""
    return list(frame.index[-1:]) == ["Residuals"] and math.isnan(frame["statistic"].iloc[-1])


def terms_table(
    fit: Parametric, tests: Tests, type: AnovaType, below: float, given: Mapping[str, str]
) -> Table:
    """`below` is the denominator's degrees of freedom, unless each term has its own."""
    labels, frame = Labels.of(fit.schema, given), tests.frame
    is_classical = type == 1 or fit.estimates.errors.is_classical
    has_sums = is_classical and "sum_sq" in frame and has_residuals(frame)
    if has_residuals(frame) and not has_sums:
        frame = frame.iloc[:-1]
    frame = frame.assign(below=frame.get("df_denominator", below))
    names = {
        term.label: " × ".join(labels.variable(fit.schema.predictors[own]) for own in term.term)
        for term in fit.layout.terms
    }

    def column(heading: str, name: str, cell: Callable[[float], str]) -> Column:
        values = frame[name].to_numpy(float)
        return Column(
            heading, list(map(cell, values)), numbers={"": values}, is_bounded=name in _SIZES
        )

    columns = [Column("Term", [names.get(label, label) for label in frame.index], "left")]
    if has_sums:
        decimals = decimals_for(frame["sum_sq"].max(), 4)
        columns.append(column("Sum of squares", "sum_sq", partial(figure, decimals=decimals)))
    columns.append(column("df", "df", degrees_of_freedom))
    if below < math.inf and not has_sums:
        columns.append(column("Error df", "below", degrees_of_freedom))
    to_hundredths = partial(figure, decimals=2)
    columns += [
        column("F" if below < math.inf else "χ²", "statistic", to_hundredths),
        column("p", "p_value", p_cell),
        *(column(words, name, to_hundredths) for name, words in _SIZES.items() if name in frame),
    ]
    response = Quantity.of(labels, fit.schema.response.node).name
    sentences = [
        f"Tests for {response}.",
        f"{_MEANINGS[type]}{_method(fit, frame, below, is_classical)}.",
        # Their first sentences give the facts, and the others an analyst's remedy.
        *(f"{remark.partition('. ')[0].rstrip('.')}." for remark in tests.remarks),
        *_caveats(fit, frame, names, tests.converged),
        *(flaw_remarks(fit) if is_classical else reader_remarks(fit, labels)),
    ]
    caption = "Analysis of variance" if "sum_sq" in frame else "Tests of the terms"
    return table_of(caption, columns, (" ".join(sentences), "df, degrees of freedom."))


def _method(fit: Parametric, frame: pd.DataFrame, below: float, is_classical: bool) -> str:
    if below < math.inf and "df_denominator" in frame:
        return ", with Satterthwaite's degrees of freedom"
    if fit.facts.term_test or not is_classical:
        return f", by a {fit.facts.term_test or 'Wald test'}"
    if not fit.estimates.errors.is_classical:
        return ", by a classical test that does not use the model's standard errors"
    return "" if below < math.inf else ", by a likelihood-ratio test"


def _caveats(
    fit: Parametric, frame: pd.DataFrame, names: Mapping[str, str], converged: bool
) -> Iterator[str]:
    df = dict(zip(frame.index, frame["df"], strict=True))
    if short := [names[t.label] for t in fit.layout.terms if df.get(t.label, 0) < len(t.columns)]:
        yield f"The data cannot tell all of {listing(short)} apart from the other terms."
    if "partial_omega_squared" in frame:
        if "df_denominator" in frame:
            yield "Effect sizes follow from F and its degrees of freedom."
        if (frame["partial_omega_squared"] < -0.005).any():
            yield "ω² allows for chance, and is below zero where F is below 1."
    if not converged:
        yield "Without some terms the fit failed, so their tests cannot be relied on."
