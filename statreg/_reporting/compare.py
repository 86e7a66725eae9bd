"""Models side by side."""

from collections.abc import Iterator, Mapping, Sequence
from numbers import Integral, Real
from typing import Any

import numpy as np
import pandas as pd

from statreg._contract import Parameter, Parametric, fitted_of
from statreg._design import INTERCEPT
from statreg._document.blocks import Table, labelled_numbers
from statreg._document.result import TableResult
from statreg._document.rounding import decimals_for, fixed, significant
from statreg._errors import StatregError, counted, listing, suggestion
from statreg._formula import term_label
from statreg._inference.tidy import tidy
from statreg._reporting.compare_fit import comparability_notes, fit_rows

_STARS = {"*": 0.05, "**": 0.01, "***": 0.001}
_DECIMALS = 3


def compare(
    *models: Any,
    names: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    omit: str | Sequence[str] = (),
    intervals: bool = False,
    exponentiate: bool | Sequence[bool] = False,
    digits: int | None = None,
    stars: bool | Mapping[str, float] = True,
) -> TableResult:
    """Set regression models side by side, as in a paper.

    Parameters
    ----------
    *models : models
        Results of `fit` or `glm`, or a dict of them by name, such as `fit_each` returns.
    names : list of str, optional
        The column headings. By default (1), (2), and so on.
    labels : dict, optional
        New names for coefficients, which carry over to their interactions. Coefficients of
        different models that get the same name share a row.
    omit : str or list of str
        Coefficients to leave out. A term such as ``"factor(cyl)"`` stands for all of its own.
    intervals : bool
        Show 95% Wald intervals in place of standard errors.
    exponentiate : bool or list of bool
        Show exp(estimate), as for odds ratios or rate ratios. A list decides for each model.
    digits : int, optional
        Decimals. By default 3, and more for a coefficient that would show under two digits.
        R² keeps at least 2.
    stars : bool or dict
        Marks by p-value, such as ``{"*": 0.1, "**": 0.05}``. By default 0.05, 0.01 and 0.001.

    Returns
    -------
    result
        Its ``to_frame()`` stacks the models' ``tidy()`` tables, indexed by model and term.

    Examples
    --------
    >>> import statreg as sr
    >>> cars = sr.datasets.load("mtcars")
    >>> small, large = sr.fit("mpg ~ wt", cars), sr.fit("mpg ~ wt + hp", cars)
    >>> print(sr.compare(small, large, labels={"wt": "Weight"}, omit="(Intercept)"))
    -------------------------------------------
                            (1)         (2)
    -------------------------------------------
    Weight                -5.344***   -3.878***
                          (0.559)     (0.633)
    hp                                -0.032**
                                      (0.009)
    -------------------------------------------
    Response                mpg         mpg
    Observations          32          32
    R²                     0.753       0.827
    ...
    """
    headings, fitted = _named(models, names)
    powers = _for_each(exponentiate, len(fitted))
    marks = _checked_stars(stars)
    if digits is not None and not (isinstance(digits, Integral) and 0 <= digits <= 15):
        raise StatregError(f"digits={digits!r} is not possible. Give a whole number from 0 to 15.")
    omit = [omit] if isinstance(omit, str) else list(omit)
    tidies = _tidies(fitted, powers, {} if labels is None else labels, omit)
    cells = [
        {term: _cells(row, power, intervals, digits, marks) for term, row in table.iterrows()}
        for table, power in zip(tidies, powers, strict=True)
    ]
    terms = dict.fromkeys(term for column in cells for term in column)
    rows = [
        ("" if line else term, *(column.get(term, ("", ""))[line] for column in cells))
        for term in sorted(terms, key=lambda term: term != (labels or {}).get(INTERCEPT, INTERCEPT))
        for line in (0, 1)
    ]
    aliased = any(table["estimate"].isna().any() for table in tidies)
    key = " ".join(_key(intervals, any(powers), marks, aliased, omit))
    table = Table(
        ("", *headings),
        (*rows, *fit_rows(fitted, powers, digits)),
        labelled_numbers(len(fitted)),
        footnotes=(key, *comparability_notes(fitted)),
        rules_above=(len(rows),),
    )
    return TableResult(pd.concat(tidies, keys=headings, names=["model", "term"]), [table])


def _named(given: Sequence[Any], names: Sequence[str] | None) -> tuple[list[str], list[Parametric]]:
    pairs = [
        pair
        for item in given
        for pair in (item.items() if isinstance(item, Mapping) else [(None, item)])
    ]
    if not pairs:
        raise StatregError("compare needs at least one model.")
    for _, model in pairs:
        if not isinstance(fitted_of(model), Parametric):
            remedy = " Write compare(*models)." if isinstance(model, list | tuple) else ""
            raise StatregError(
                f"compare takes models with coefficients, not a {type(model).__name__}.{remedy}"
            )
    if names is None:
        names = [f"({i})" if key is None else key for i, (key, _) in enumerate(pairs, start=1)]
    elif isinstance(names, str) or len(names) != len(pairs):
        raise StatregError(f"names must be a list of {counted(len(pairs), 'name')}, one a model.")
    return list(map(str, names)), [model._fit for _, model in pairs]


def _for_each(exponentiate: bool | Sequence[bool], count: int) -> list[bool]:
    powers = np.ravel(exponentiate).tolist() * (count if np.ndim(exponentiate) == 0 else 1)
    if len(powers) != count or not all(isinstance(power, bool) for power in powers):
        raise StatregError(f"exponentiate takes True, False, or a list of {count} of them.")
    return list(map(bool, powers))


def _checked_stars(stars: bool | Mapping[str, float]) -> list[tuple[str, float]]:
    """Return the marks with their bounds, the loosest first."""
    marks = (_STARS if stars else {}) if isinstance(stars, bool) else stars
    if not isinstance(marks, Mapping) or not all(
        isinstance(mark, str) and isinstance(bound, Real) and 0 < float(bound) <= 1
        for mark, bound in marks.items()
    ):
        raise StatregError('stars takes True, False, or p-values by mark, such as {"*": 0.05}.')
    return sorted(marks.items(), key=lambda item: -item[1])


def _tidies(
    fits: Sequence[Parametric],
    powers: Sequence[bool],
    labels: Mapping[str, str],
    omit: Sequence[str],
) -> list[pd.DataFrame]:
    """Return each model's tidy table, with terms left out and renamed."""
    if not isinstance(labels, Mapping):
        raise StatregError('labels takes a dict, such as labels={"wt": "Weight"}.')
    parameters = [parameter for fit in fits for parameter in fit.parameters]
    _check_known(
        "omit", omit, {name for p in parameters for name in (p.name, term_label(p.term)) if name}
    )
    _check_known("labels", labels, {name for p in parameters for name in (p.name, *p.parts)})
    # wt:hp and hp:wt are one coefficient, spelt as the first model that has it does.
    spellings = {frozenset(parameter.parts): parameter for parameter in reversed(parameters)}
    tidies = []
    for fit, power in zip(fits, powers, strict=True):
        shown = [p.name not in omit and term_label(p.term) not in omit for p in fit.parameters]
        names = [
            labels.get(p.name) or _label(spellings[frozenset(p.parts)], labels)
            for p in fit.parameters
        ]
        table = tidy(fit, exponentiate=power).set_axis(list(map(str, names))).loc[shown]
        if not table.index.is_unique:
            raise StatregError(
                f"Two coefficients of {fit.schema.formula.text} are both named "
                f"{table.index[table.index.duplicated()][0]!r}. Give each its own name."
            )
        tidies.append(table)
    return tidies


def _check_known(option: str, given: Any, known: set[str]) -> None:
    for name in given:
        if name not in known:
            raise StatregError(
                f"{option} names {name!r}, which is no coefficient of these models."
                f"{suggestion(str(name), sorted(known))} They have {listing(sorted(known), 12)}."
            )


def _label(parameter: Parameter, labels: Mapping[str, str]) -> str:
    if parameter.name in labels or not any(part in labels for part in parameter.parts):
        return labels.get(parameter.name, parameter.name)
    return " × ".join(str(labels.get(part, part)) for part in parameter.parts)


def _cells(
    row: pd.Series,
    power: bool,
    intervals: bool,
    digits: int | None,
    marks: Sequence[tuple[str, float]],
) -> tuple[str, str]:
    estimate = float(row["estimate"])
    if np.isnan(estimate):
        return "NA", ""
    error = float(row["std_error"]) * (estimate if power else 1)
    decimals = _decimals(estimate, error, power) if digits is None else digits

    def text(number: float) -> str:
        if digits is not None or not power:
            return fixed(number, decimals)
        # The ends of a ratio's interval may lie powers of ten apart.
        if 1e3 <= number < np.inf:
            return f"{number:.2e}" if number >= 1e6 else significant(number)
        return fixed(number, max(decimals, decimals_for(number, 1)))

    mark = next((mark for mark, bound in reversed(marks) if row["p_value"] < bound), "")
    below = (
        f"[{text(row['conf_low'])}, {text(row['conf_high'])}]" if intervals else f"({text(error)})"
    )
    return text(estimate) + mark, "" if np.isnan(error) else below


def _decimals(estimate: float, error: float, is_ratio: bool) -> int:
    """Show two digits of the estimate, or of a ratio's distance from 1, and one of the error."""
    size = min(estimate, abs(estimate - 1) + error) if is_ratio else max(abs(estimate), error)
    return max(_DECIMALS, decimals_for(size, 2), decimals_for(error, 1) * (error > 1e-9 * size))


def _key(
    intervals: bool,
    powers: bool,
    marks: Sequence[tuple[str, float]],
    aliased: bool,
    omit: Sequence[str],
) -> Iterator[str]:
    if intervals:
        yield "95% Wald intervals in brackets."
    else:
        ratios = ", for ratios by the delta method" if powers else ""
        yield f"Standard errors in parentheses{ratios}."
    if marks:
        yield ", ".join(f"{mark} p < {bound:g}" for mark, bound in marks) + "."
    if aliased:
        yield "NA: cannot be estimated."
    if hidden := [name for name in omit if name != INTERCEPT]:
        yield f"Not shown: {listing(hidden)}."
