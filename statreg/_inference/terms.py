"""Analysis of variance or of deviance, term by term.

Each test compares two submodels. Both lack the terms that the type sets aside: in type I the later
ones, in type II those that contain the tested term, and in type III none.
"""

import math
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from statreg._contract import Comparison, Parametric, Tests
from statreg._contract.parametric import AnovaType
from statreg._document.blocks import Table, labelled_numbers
from statreg._document.result import TableResult
from statreg._errors import StatregError, check_choice, listing
from statreg._inference.phrases import term_phrase
from statreg._inference.refit import contrasts_by_label
from statreg._inference.remarks import error_remarks, flaw_remarks
from statreg._inference.terms_for_reader import has_residuals, terms_table

_MEANINGS = {
    1: "Type I tests: each term is tested after those above it, so their order matters.",
    2: "Each term is tested after all others, except those that contain it.",
    3: "Each term is tested after all others, with factors coded to sum to zero.",
}


def anova(fit: Parametric, type: AnovaType, effect_sizes: bool = False) -> TableResult:
    check_choice("type", type, (1, 2, 3))
    check_choice("effect_sizes", effect_sizes, (False, True))
    tested = _sum_coded(fit) if type == 3 else fit
    tests = tested.test_terms(type, list(_comparisons(tested, type)))
    remarks = [_MEANINGS[type], *tests.remarks, *_remarks(tested, type, tests), *flaw_remarks(fit)]
    below = fit.df_residual if type == 1 else fit.estimates.df
    below = below if tests.table.has_f_tests else math.inf
    frame, blocks = tests.frame, list(tests.table.blocks(remarks))
    if effect_sizes:
        sizes = _effect_sizes(fit, frame)
        frame = pd.concat([frame, sizes], axis=1)
        blocks.append(_sizes_table(sizes.iloc[:-1] if has_residuals(tests.frame) else sizes))
    for_reader = partial(terms_table, tested, tests._replace(frame=frame), type, below)
    return TableResult(frame, blocks, partial(term_phrase, below), for_reader=for_reader)


def _effect_sizes(fit: Parametric, frame: pd.DataFrame) -> pd.DataFrame:
    """Set each term's sum of squares against that of its error."""
    if "sum_sq" not in frame:
        raise StatregError(
            "Eta squared and omega squared are shares of a sum of squares, which this kind of "
            "model does not have. effects() gives effects in the response's own units."
        )
    df = frame["df"]
    if has_residuals(frame):
        sums, below, rows = frame["sum_sq"].copy(), df.iloc[-1], fit.nobs
        error, sums.iloc[-1] = sums.iloc[-1], np.nan
    else:  # each term has its own error, whose mean square is taken as the unit
        sums, below = df * frame["statistic"], frame["df_denominator"]
        error, rows = below, df + below + 1
    with np.errstate(all="ignore"):
        variance = error / below
    columns = {
        "partial_eta_squared": sums / (sums + error),
        "partial_omega_squared": (sums - df * variance) / (sums + (rows - df) * variance),
    }
    return pd.DataFrame(columns)


def _sizes_table(sizes: pd.DataFrame) -> Table:
    cells = sizes.map(lambda size: "" if math.isnan(size) else f"{round(size, 3) + 0:.3f}")
    note = "Omega squared allows for what a term explains by chance, and so can be below zero."
    return Table(
        ("Term", "Partial eta squared", "Partial omega squared"),
        tuple(cells.itertuples(name=None)),
        labelled_numbers(2),
        "Effect sizes",
        (note,) if (sizes["partial_omega_squared"] < 0).any() else (),
    )


def _sum_coded(fit: Parametric) -> Parametric:
    """Refit where a coding can change a test. Contrasts cut to fewer columns are left alone."""
    formula = fit.schema.formula
    crossed = {label for term in formula.terms if len(term) > 1 for label in term}
    recoded = {
        label: "sum"
        for label, contrast in fit.layout.contrasts.items()
        if (label in crossed or not formula.intercept)
        and contrast.scheme not in ("sum", "helmert", "poly")
        and (contrast.count or math.inf) >= len(fit.schema.predictors[label].levels) - 1
    }
    if not recoded:
        return fit
    return fit.refit(fit.request, replace(fit.options, contrasts=contrasts_by_label(fit) | recoded))


def _comparisons(fit: Parametric, type: AnovaType) -> Iterator[Comparison]:
    interactions = [term for term in fit.schema.formula.terms if len(term) > 1 and type == 2]
    for own in fit.layout.terms:
        if type == 1:
            aside = frozenset(range(own.columns.stop, len(fit.layout.names)))
        else:
            aside = fit.layout.columns_of(t for t in interactions if set(own.term) < set(t))
        yield Comparison(aside, aside.union(own.columns))


def _remarks(fit: Parametric, type: AnovaType, tests: Tests) -> Iterator[str]:
    rows = tests.frame.iloc[tests.frame.index.isin([term.label for term in fit.layout.terms])]
    df = dict(zip(rows.index, rows["df"], strict=True))
    if type != 1:
        untestable = bool((rows["statistic"].isna() & (rows["df"] > 0)).any())
        yield from error_remarks(fit, untestable)
    elif not fit.estimates.errors.is_classical:
        yield (
            f"These tests are classical, and do not use the model's standard errors "
            f"({fit.estimates.errors.name()}). Those of type=2 and type=3 do."
        )
    if short := [t.label for t in fit.layout.terms if df.get(t.label, 0) < len(t.columns)]:
        yield (
            f"Aliased coefficients leave {listing(short)} with fewer degrees of freedom than "
            "columns. The tests cover only what the data can tell apart."
        )
    if type == 1:
        yield from (note.message for note in fit.notes if note.code == "confounded_terms")
    if not tests.converged:
        yield "Without some terms the fit failed or did not converge. Do not rely on their tests."
