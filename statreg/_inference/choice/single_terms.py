"""The model with one term fewer or one more, as R's drop1() and add1() tabulate it."""

import math
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from statreg._contract import Parametric, Test
from statreg._document.anova import AnovaTable, Column, wald_columns
from statreg._document.result import TableResult
from statreg._errors import StatregError, counted, listing
from statreg._formula import Term, term_label
from statreg._inference.choice.scope import (
    Refitter,
    addable,
    bounds,
    changed,
    columns_by_term,
    droppable,
    keys_of,
)
from statreg._inference.choice.submodels import NO_CHANGE, Change, Refitted, standings
from statreg._inference.phrases import by_name, test_phrase
from statreg._inference.remarks import error_remarks, flaw_remarks
from statreg._progress import Progress


class _Row(NamedTuple):
    term: Term
    change: Change
    wald: Test | None  # where the errors are not classical


def drop1(fit: Parametric, progress: bool | None) -> TableResult:
    plain, rows = fit.by_maximum_likelihood(), []
    model, free = Refitted.of(plain, (), plain), set(droppable(keys_of(fit.schema.formula)))
    with Progress("Dropping terms", len(free), progress) as bar:
        for own in fit.layout.terms:
            if frozenset(own.term) in free:
                [change] = model.removals([own.columns])
                wald = None if fit.estimates.errors.is_classical else _wald(fit, own.term, change)
                rows.append(_Row(own.term, change, wald))
                bar.advance()
    return _result("deletions", fit, plain, rows, [])


def add1(fit: Parametric, scope: Any, progress: bool | None) -> TableResult:
    formula = fit.schema.formula
    upper = bounds(formula, {"upper": scope}).upper
    if not (candidates := addable(keys_of(formula), upper)):
        raise StatregError(
            'The scope has no term to add. List the candidates, as in add1("~ . + a + b"), where '
            "the dot stands for the model's own terms."
        )
    own = Refitter.of(fit, (upper.variables[label] for term in candidates for label in term))
    refit = own.plain()
    plain = refit(fit.request.formula)
    widest = refit(changed(formula, _added(*candidates.values())))
    columns, rows = columns_by_term(widest), []
    model = Refitted.of(widest, (at for key in candidates for at in columns[key]), plain)
    with Progress("Adding terms", len(candidates), progress) as bar:
        for key, term in candidates.items():
            [change], wald = model.additions([columns[key]]), None
            if not fit.estimates.errors.is_classical:
                wald = _wald(own(changed(formula, _added(term))), term, change)
            rows.append(_Row(term, change, wald))
            bar.advance()
    lost = fit.nobs - plain.nobs
    remark = (
        f"All rows of the table leave out {counted(lost, 'row')} of data that a candidate lacks."
    )
    return _result("additions", fit, plain, rows, [remark] if lost else [])


def _added(*terms: Term) -> list[tuple[str, Term]]:
    return [("+", term) for term in terms]


def _wald(fit: Parametric, term: Term, change: Change) -> Test:
    """Test the term's coefficients, where they are all that it adds."""
    is_own = [set(parameter.term) == set(term) for parameter in fit.parameters]
    rows = np.eye(len(is_own))[is_own & ~np.isnan(fit.estimates.values)]
    if not change.df or len(rows) != abs(change.df):
        return Test.of(math.nan, abs(change.df), fit.estimates.df)
    return fit.estimates.wald(rows, np.zeros(len(rows)))


def _result(
    kind: str, fit: Parametric, plain: Parametric, rows: Sequence[_Row], remarks: list[str]
) -> TableResult:
    is_least_squares = plain.least_squares() is not None
    changes = [NO_CHANGE, *(row.change for row in rows)]
    labels = pd.Index(["<none>", *(term_label(row.term) for row in rows)], name="term")
    frame = pd.DataFrame(standings(plain, changes, 2), labels).drop(columns="df_residual")
    tests = [row.wald or _test(plain, row.change, is_least_squares) for row in rows]
    frame.insert(0, "df", [np.nan, *(test.df for test in tests)])
    if is_least_squares:
        shares = np.abs(np.expm1([np.nan, *(row.change.misfit / plain.nobs for row in rows)]))
        frame.insert(1, "sum_sq", shares * frame["deviance"].iloc[0])
    frame["statistic"] = [np.nan, *(test.statistic for test in tests)]
    frame["p_value"] = [np.nan, *(test.p_value for test in tests)]
    heading = f"Single term {kind}\n\nModel:\n{fit.schema.formula.text}"
    table = AnovaTable(heading, list(labels), _columns(fit, plain, frame))
    blocks = table.blocks([*remarks, *_remarks(fit, plain, rows)])
    phrases = dict(zip(labels[1:], map(test_phrase, tests), strict=True))
    return TableResult(frame, blocks, by_name(phrases), about=[fit])


def _test(fit: Parametric, change: Change, is_least_squares: bool) -> Test:
    df, gain = abs(change.df), change.misfit if change.df < 0 else -change.misfit
    if not is_least_squares:
        return Test.of(gain, df, math.inf)
    left = 0 if fit.log_likelihood == math.inf else fit.df_residual - max(0, change.df)
    with np.errstate(all="ignore"):
        return Test.of(np.expm1(gain / fit.nobs) * left if left else math.nan, df, left)


def _columns(fit: Parametric, plain: Parametric, frame: pd.DataFrame) -> dict[str, Column]:
    has_deviance = plain.deviance_at(0.0) is not None
    if "sum_sq" in frame:
        names = {"df": "Df", "sum_sq": "Sum of Sq", "deviance": "RSS", "aic": "AIC"}
        test = "F value", "Pr(>F)"
    else:
        names = {"df": "Df", **({"deviance": "Deviance"} if has_deviance else {}), "aic": "AIC"}
        is_scaled = has_deviance and plain.deviance_at(1.0) != 1
        test = "scaled dev." if is_scaled else "LRT", "Pr(>Chi)"
    if frame["aic"].isna().all():
        del names["aic"]
    columns: dict[str, Column] = {shown: frame[name].to_numpy() for name, shown in names.items()}
    figures = frame["statistic"].to_numpy(), frame["p_value"].to_numpy()
    if not fit.estimates.errors.is_classical:
        return columns | wald_columns(fit.estimates.df, *figures)
    return columns | dict(zip(test, figures, strict=True))


def _remarks(fit: Parametric, plain: Parametric, rows: Sequence[_Row]) -> Iterator[str]:
    untestable = any(row.wald and row.wald.df and math.isnan(row.wald.p_value) for row in rows)
    yield from error_remarks(fit, untestable)
    if fit.by_maximum_likelihood() is not fit:
        yield "The models were refitted by maximum likelihood, since REML cannot compare terms."
    if idle := [term_label(row.term) for row in rows if not row.change.df]:
        yield f"No test is possible of {listing(idle)}, which the other terms determine."
    if failed := [term_label(row.term) for row in rows if math.isnan(row.change.misfit)]:
        yield f"No fit was found for the change of {listing(failed)}."
    yield from flaw_remarks(fit)
