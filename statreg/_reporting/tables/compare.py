"""Models side by side, coefficient by coefficient."""

import math
from collections.abc import Iterator, Mapping, Sequence
from numbers import Real
from typing import Any

import numpy as np
import pandas as pd

from statreg._contract import Parameter
from statreg._design import Labels
from statreg._document.blocks import Numbers, Table, cell_text, labelled_numbers
from statreg._document.reader_numbers import as_given
from statreg._document.result import TableResult
from statreg._errors import StatregError, counted, listing, suggestion
from statreg._inference.remarks import flaw_remarks
from statreg._inference.tidy import tidy
from statreg._inference.words import error_words, ratio_name, response_words
from statreg._reporting.tables.arguments import check_digits, named_fits, omitted, powers_of
from statreg._reporting.tables.coefficient_rows import CellStyle, coefficient_rows, reference_note
from statreg._reporting.tables.columns import Shown
from statreg._reporting.tables.footer import Entry, comparability_notes, effect_rows, statistic_rows
from statreg._reporting.tables.footnotes import left_out

_STARS = {"*": 0.05, "**": 0.01, "***": 0.001}

Row = tuple[str, Sequence[Entry]]


def compare(
    *models: Any,
    names: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    omit: str | Sequence[str] = (),
    intervals: bool = False,
    exponentiate: bool | Sequence[bool] = False,
    digits: int | None = None,
    stars: bool | Mapping[str, float] = True,
    statistics: Sequence[str] | None = None,
    rows: Mapping[str, Sequence[object]] | None = None,
) -> TableResult:
    """Set regression models side by side, as in a paper.

    Parameters
    ----------
    *models : models
        Models with coefficients, or a dict of them by name, such as `fit_each` returns.
    names : list of str, optional
        The column headings. By default (1), (2), and so on.
    labels : dict, optional
        Words for columns or coefficients, which carry over to their interactions. They add to the
        data's ``attrs["labels"]``. Coefficients that get the same words share a row.
    omit : str or list of str
        Coefficients to leave out. A term such as ``"factor(cyl)"`` stands for all of its own,
        and a whole factor folds into one row of "Yes".
    intervals : bool
        Show 95% Wald intervals in place of standard errors.
    exponentiate : bool or list of bool
        Show exp(estimate), as for odds ratios or rate ratios. A list decides for each model.
    digits : int, optional
        Decimals. By default 3, and more for a coefficient that would show under two digits.
        R² keeps at least 2.
    stars : bool or dict
        Marks by p-value, such as ``{"*": 0.1, "**": 0.05}``. By default 0.05, 0.01 and 0.001.
    statistics : list of str, optional
        The figures under the coefficients, by their names in ``glance()``, such as ``"nobs"``.
    rows : dict, optional
        Further rows, with a cell for each model, such as ``{"Controls": ["No", "Yes"]}``.

    Returns
    -------
    result
        Its ``to_frame()`` stacks the models' ``tidy()`` tables, indexed by model and term.
        Beside a ratio, its ``std_error`` is that of the logarithm.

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
    headings, fits = named_fits("compare", models, names)
    check_digits(digits)
    style = CellStyle(intervals, digits, _checked_stars(stars))
    powers, hidden = powers_of(exponentiate, len(fits)), omitted(fits, omit)
    shown = [
        Shown(heading, fit, Labels.of(fit.schema, labels), power, own)
        for heading, fit, power, own in zip(headings, fits, powers, hidden, strict=True)
    ]
    frame = _frame(shown, labels or {})
    body = list(coefficient_rows(shown, style))
    chosen = [statistics] if isinstance(statistics, str) else statistics
    footer = [*_folded(shown), *_added(rows, len(fits)), *_footer(shown, chosen, digits)]
    everything = [*body, *footer]
    notes = [*_key(shown, style), *reference_note(shown), *left_out(shown)]
    numbers = [
        Numbers(at + 1, tuple(cells[at].number for _, cells in everything))
        for at in range(len(fits))
    ]
    table = Table(
        ("", *headings),
        tuple((words, *(cell.text for cell in cells)) for words, cells in everything),
        labelled_numbers(len(fits)),
        footnotes=(" ".join(notes), *comparability_notes(fits), *flaw_remarks(*fits)),
        rules_above=(len(body),) * bool(footer),
        numbers=() if intervals else tuple(numbers),  # two in a cell: the frame serves better
    )
    return TableResult(frame, [table])


def _checked_stars(stars: bool | Mapping[str, float]) -> list[tuple[str, float]]:
    """Return the marks with their bounds, the loosest first."""
    marks = (_STARS if stars else {}) if isinstance(stars, bool) else stars
    if not isinstance(marks, Mapping) or not all(
        isinstance(mark, str) and isinstance(bound, Real) and 0 < float(bound) <= 1
        for mark, bound in marks.items()
    ):
        raise StatregError('stars takes True, False, or p-values by mark, such as {"*": 0.05}.')
    return sorted(marks.items(), key=lambda item: -item[1])


def _frame(models: Sequence[Shown], labels: Mapping[str, str]) -> pd.DataFrame:
    """Stack the tidy tables. Only labels given for coefficients rename their rows."""
    parameters = [parameter for model in models for parameter in model.fit.parameters]
    known = {name for p in parameters for name in (p.name, *p.parts, *p.term)}
    known |= {name for model in models for name in model.labels.columns}
    if labels and not any(str(name).startswith(tuple(known)) for name in labels):
        name = next(iter(labels))
        raise StatregError(
            f"labels names {name!r}, which is no column or coefficient of these models."
            f"{suggestion(str(name), sorted(known))} They have {listing(sorted(known), 12)}."
        )
    # wt:hp and hp:wt are one coefficient, spelt as the first model that has it does.
    spellings = {(p.outcome, frozenset(p.parts)): p for p in reversed(parameters)}
    tidies = []
    for _, fit, _, power, hidden in models:
        names = [
            labels.get(p.name) or _renamed(spellings[p.outcome, frozenset(p.parts)], labels)
            for p in fit.parameters[fit.shown]
        ]
        table = tidy(fit, exponentiate=power).set_axis(list(map(str, names)))
        table = table.loc[[p.name not in hidden for p in fit.parameters[fit.shown]]]
        if not table.index.is_unique:
            raise StatregError(
                f"Two coefficients of {fit.schema.formula.text} are both named "
                f"{table.index[table.index.duplicated()][0]!r}. Give each its own name."
            )
        tidies.append(table)
    return pd.concat(tidies, keys=[model.name for model in models], names=["model", "term"])


def _renamed(parameter: Parameter, labels: Mapping[str, str]) -> str:
    if parameter.name in labels or not any(part in labels for part in parameter.parts):
        return labels.get(parameter.name, parameter.name)
    words = " × ".join(str(labels.get(part, part)) for part in parameter.parts)
    return f"{parameter.outcome}:{words}" if parameter.outcome else words


def _folded(models: Sequence[Shown]) -> Iterator[Row]:
    found = [list(_folded_factors(model)) for model in models]
    for words in dict.fromkeys(words for own in found for words in own):
        yield words, [Entry("Yes" if words in own else "No") for own in found]
    for words, marks in effect_rows([(model.fit, model.labels) for model in models]):
        yield words, list(map(Entry, marks))


def _folded_factors(model: Shown) -> Iterator[str]:
    shown = {p.term for p in model.fit.parameters if p.name not in model.hidden}
    for own in model.fit.layout.terms:
        variables = [model.fit.schema.predictors[label] for label in own.term]
        if own.term not in shown and any(variable.levels for variable in variables):
            yield " × ".join(map(model.labels.variable, variables))


def _added(rows: Mapping[str, Sequence[object]] | None, count: int) -> Iterator[Row]:
    if not isinstance(rows, Mapping | None):
        raise StatregError('rows takes a dict, such as rows={"Controls": ["No", "Yes"]}.')
    for words, cells in (rows or {}).items():
        if not pd.api.types.is_list_like(cells) or len(cells) != count:
            raise StatregError(
                f"rows[{words!r}] must be a list of {counted(count, 'cell')}, one a model."
            )
        yield cell_text(words), list(map(_entry, cells))


def _entry(cell: object) -> Entry:
    if isinstance(cell, bool | np.bool_):
        return Entry("Yes" if cell else "No")
    if pd.isna(cell) is True:
        return Entry()
    if not isinstance(cell, Real):
        return Entry(cell_text(cell))
    return Entry(as_given([float(cell)])[0], float(cell))


def _footer(
    models: Sequence[Shown], chosen: Sequence[str] | None, digits: int | None
) -> Iterator[Row]:
    """Beside chosen statistics, a row on the kind of model stays where the models differ in it."""
    described = [_description(model) for model in models]

    def text_rows(*names: str) -> Iterator[Row]:
        for name in names:
            texts = [own[name] for own in described]
            is_wanted = any(texts) and set(texts) != {"linear"} and chosen is None
            if is_wanted or len(set(texts)) > 1 or (name == "Estimates" and any(texts)):
                yield name, list(map(Entry, texts))

    yield from text_rows("Response", "Model", "Estimates")
    yield from statistic_rows([model.fit for model in models], chosen, digits)
    yield from text_rows("Weights", "Std. errors", "Clusters")


def _description(model: Shown) -> dict[str, str]:
    fit = model.fit
    return {
        "Response": response_words(fit, model.labels),
        "Model": fit.facts.kind,
        "Estimates": (ratio_name(fit) or "exponentiated") if model.as_ratios else "",
        "Weights": "" if fit.request.weights is None else "yes",
        "Std. errors": error_words(fit, model.labels, sizes=False),
        "Clusters": ", ".join(f"{count:,}" for _, count in fit.estimates.errors.clusters),
    }


def _key(models: Sequence[Shown], style: CellStyle) -> Iterator[str]:
    errors = {error_words(model.fit, model.labels) for model in models}
    if style.intervals:
        yield "95% Wald intervals in brackets."
    elif any(model.as_ratios for model in models):
        yield "Standard errors in parentheses; a ratio's is on its own scale, by the delta method."
    else:
        yield "Standard errors in parentheses."
    if len(errors) == 1 and errors != {"classical"}:
        yield f"The errors are {errors.pop()}."
    if style.marks:
        yield ", ".join(f"{mark} p < {bound:g}" for mark, bound in style.marks) + "."
    if any(
        (math.isnan(value) or is_arbitrary) and name not in model.hidden
        for model in models
        for name, value, is_arbitrary in zip(
            model.fit.names, model.fit.estimates.values, model.fit.order_dependent, strict=True
        )
    ):
        yield "NA: cannot be estimated."
