"""A journal's table of one model or several, by variable and level."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from statreg._design import Labels
from statreg._document import apa
from statreg._document.blocks import Table
from statreg._document.result import TableResult
from statreg._errors import check_choice
from statreg._formula import term_label
from statreg._inference.tidy import TIDY_COLUMNS
from statreg._inference.words import response_words
from statreg._reporting.tables.arguments import (
    check_digits,
    named_models,
    omitted,
    parametric_fit,
    powers_of,
)
from statreg._reporting.tables.columns import Column, Shown, columns_of
from statreg._reporting.tables.footnotes import footnotes_of
from statreg._reporting.tables.journal import journal_table


def model_table(
    *models: Any,
    names: Sequence[str] | None = None,
    labels: Mapping[str, str] | None = None,
    omit: str | Sequence[str] = (),
    exponentiate: bool | Sequence[bool] | None = None,
    crude: bool = False,
    digits: int | None = None,
) -> TableResult:
    """Give a journal's table of a model: by variable and level, with intervals and joint tests.

    Parameters
    ----------
    *models : models
        Models with coefficients, or a dict of them by name.
    names : list of str, optional
        A heading for each model.
    labels : dict, optional
        Words for columns, and for levels under their coefficients' names, such as ``"sexmale"``.
        They add to those in the data's ``attrs["labels"]``.
    omit : str or list of str
        Coefficients or terms to leave out. A whole factor folds into one row of "Yes".
    exponentiate : bool or list of bool, optional
        Show ratios. By default where the model has them, as with a log or logit link.
    crude : bool
        Add each variable fitted alone, on the same rows.
    digits : int, optional
        Decimals of the estimates. By default enough to tell an interval's ends apart.

    Returns
    -------
    result
        Its ``to_frame()`` has tidy's columns by model and term, with a row for each joint test.
        Beside a ratio, ``std_error`` is that of its logarithm.

    Examples
    --------
    >>> import statreg as sr
    >>> model = sr.fit("mpg ~ wt + factor(cyl)", sr.datasets.load("mtcars"))
    >>> print(sr.model_table(model, labels={"wt": "Weight", "cyl": "Cylinders"}))
    mpg
    ...
    Weight        -3.21 (-4.75 to -1.66)  < 0.001
    Cylinders                               0.003
      4                  Reference
      6           -4.26 (-7.09 to -1.42)    0.005
    ...
    """
    headings, given = named_models("model_table", models, names)
    fits = [parametric_fit("model_table", model) for model in given]
    check_choice("crude", crude, (False, True))
    check_digits(digits)
    powers = [bool(fit.facts.ratio) for fit in fits]
    powers = powers if exponentiate is None else powers_of(exponentiate, len(fits))
    hidden = omitted(fits, omit)
    is_named = len(fits) > 1 or names is not None or isinstance(models[0], Mapping)
    shown = [
        Shown(heading if is_named else "", fit, Labels.of(fit.schema, labels), power, own)
        for heading, fit, power, own in zip(headings, fits, powers, hidden, strict=True)
    ]
    columns = columns_of(shown, crude)
    wording = {_name(column): (column.heading, column.model.as_ratios) for column in columns}
    return TableResult(
        _frame(columns),
        [table_of(columns, digits)],
        partial(_phrase, wording),
        for_reader=partial(_relabelled, shown, crude, digits, dict(labels or {})),
    )


def table_of(columns: Sequence[Column], digits: int | None = None) -> Table:
    responses = dict.fromkeys(response_words(own.model.fit, own.model.labels) for own in columns)
    table = journal_table(columns, digits)
    return replace(table, caption="; ".join(responses), footnotes=footnotes_of(columns, table))


def _relabelled(
    shown: Sequence[Shown],
    crude: bool,
    digits: int | None,
    own: Mapping[str, str],
    given: Mapping[str, str],
) -> Table:
    return table_of(columns_of([model.relabelled(given, own) for model in shown], crude), digits)


def _name(column: Column) -> str:
    return column.name or "(1)"


def _frame(columns: Sequence[Column]) -> pd.DataFrame:
    records = [record for column in columns for record in _records(column)]
    names = ["model", "term", "variable", "level", *TIDY_COLUMNS]
    return pd.DataFrame(records, columns=names).set_index(["model", "term"])


def _records(column: Column) -> Iterator[dict[str, Any]]:
    for group in column.groups:
        shared = {"model": _name(column), "variable": term_label(group.term)}
        if test := column.tests.get(group.term):
            figures = {"statistic": test.statistic, "p_value": test.p_value}
            yield shared | {"term": term_label(group.term), "level": ""} | figures
        for line in group.lines:
            if line.figures is not None:
                yield shared | {"term": line.name, "level": line.level} | column.shown(line.figures)


def _phrase(wording: Mapping[str, tuple[str, bool]], row: Any) -> str:
    heading, is_ratio = wording[row.name[0]]
    if math.isnan(row["estimate"]):
        return apa.p_clause(row["p_value"])
    name = (heading if heading.isupper() else heading.lower()) if is_ratio else "b ="
    interval = row["estimate"], row["conf_low"], row["conf_high"]
    return apa.phrase(
        apa.estimate_clause(name, *interval, ratio=is_ratio), apa.p_clause(row["p_value"])
    )
