"""Tests between nested models."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace

import pandas as pd

from statreg._contract import Parametric, fitted_of
from statreg._document.anova import AnovaTable
from statreg._document.result import TableResult
from statreg._errors import StatregError, counted, listing
from statreg._inference.phrases import by_name, term_phrase
from statreg._inference.remarks import error_remarks, flaw_remarks
from statreg._inference.shared_rows import on_shared_rows


def anova(*models: object) -> TableResult:
    """Test nested models against each other, from the smallest up, as R's anova() does.

    Models fitted to different rows are refitted on the rows that they share, and the table says
    so. The tests follow the standard errors of the larger models.

    Parameters
    ----------
    *models : models with coefficients
        Two or more of one family, in any order.

    Returns
    -------
    result
        By model: df_residual, deviance, and the df, statistic and p_value of the test against the
        model above.

    Raises
    ------
    StatregError
        If the models are not nested, or differ in family, response or weights.

    Examples
    --------
    >>> import statreg as sr
    >>> cars = sr.datasets.load("mtcars")
    >>> sr.anova(sr.fit("mpg ~ wt", cars), sr.fit("mpg ~ wt + hp", cars))
    Analysis of Variance Table
    <BLANKLINE>
    Model 1: mpg ~ wt
    Model 2: mpg ~ wt + hp
      Res.Df    RSS Df Sum of Sq      F   Pr(>F)
    1     30 278.32
    2     29 195.05  1    83.274 12.381 0.001451 **
    ...
    """
    given = _fits(models)
    fits = sorted(on_shared_rows(given), key=_size)
    if len(kinds := dict.fromkeys(fit.estimates.errors.name() for fit in fits[1:])) > 1:
        raise StatregError(
            f"The larger models have different standard errors ({listing(kinds)}). Give them one "
            "kind with with_vcov()."
        )
    frame, table, _, own_remarks = fits[-1].test_nested(fits)
    formulas = pd.Index([fit.schema.formula.text for fit in fits], name="model")
    lines = (f"Model {label}: {text}" for label, text in zip(table.labels, formulas, strict=True))
    table = replace(table, heading="\n".join([table.heading, "", *lines]))
    untestable = bool((frame["statistic"].isna() & (frame["df"] > 0)).any())
    remarks = [*own_remarks, *_remarks(given, fits), *error_remarks(fits[-1], untestable)]
    remarks += flaw_remarks(*fits)
    frame = frame.set_axis(formulas)
    steps = zip(_denominators(fits, table), frame.iterrows(), strict=True)
    phrases = {str(name): term_phrase(below, row) for below, (name, row) in steps}
    return TableResult(frame, table.blocks(remarks), by_name(phrases), about=fits)


def _denominators(fits: list[Parametric], table: AnovaTable) -> list[float]:
    """Classical tests share the largest model's variance; the others use each model's errors."""
    if not table.has_f_tests:
        return [math.inf] * len(fits)
    return [
        (fits[-1] if fits[-1].estimates.errors.is_classical else fit).estimates.df for fit in fits
    ]


def _fits(models: Sequence[object]) -> list[Parametric]:
    fits = [fit for fit in map(fitted_of, models) if isinstance(fit, Parametric)]
    if not 2 <= len(fits) == len(models):
        raise StatregError(
            "anova takes two or more models with coefficients, as in anova(small, large). For the "
            "terms of one model, call its own anova()."
        )
    largest = max(fits, key=_size).facts
    if any(fit.facts.kind not in (largest.kind, largest.extends) for fit in fits):
        kinds = dict.fromkeys(f"({fit.facts.kind})" for fit in fits)
        raise StatregError(
            f"The models are not nested, because they are of different kinds: {listing(kinds)}. "
            "Fit them with one family and link."
        )
    formulas = [fit.schema.formula for fit in fits]
    if len({frozenset(map(frozenset, formula.absorbed)) for formula in formulas}) > 1:
        raise StatregError(
            "The models absorb different factors. Absorb the same in all, and enter a factor "
            "that is to be tested as factor(g), before the |."
        )
    return sorted(fits, key=_size)


def _size(fit: Parametric) -> tuple[int, int, str, bool]:
    is_robust = not fit.estimates.errors.is_classical
    return fit.parameter_count, len(fit.layout.terms), fit.schema.formula.text, is_robust


def _remarks(given: list[Parametric], fits: list[Parametric]) -> Iterator[str]:
    shared = fits[0].nobs
    if any(fit.nobs != shared for fit in given):
        counts = listing(f"{count:,}" for count in sorted({fit.nobs for fit in given}))
        yield (
            f"The models were fitted to different rows ({counts}), and are refitted here on the "
            f"{counted(shared, 'row')} that they share."
        )
    if fits[-1].estimates.errors.is_classical and not fits[0].estimates.errors.is_classical:
        yield (
            "These tests are classical, as the larger model is, and do not use the standard "
            f"errors of model 1 ({fits[0].estimates.errors.name()})."
        )
