"""The table of descriptive statistics that opens a paper.

parts -(counting)-> each group's values -(summaries, comparisons)-> Summary -(layout)-> tables
"""

from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import pandas as pd

from statreg._design import Labels, Request, Table
from statreg._design.column_types import learn_column_types
from statreg._document import blocks
from statreg._document.result import TableResult
from statreg._errors import DataError, StatregError, check_choice, suggestion
from statreg._parts import Parts
from statreg._reporting.description.comparisons import compare_groups, standardized_difference
from statreg._reporting.description.counting import Groups, count_columns, find_groups
from statreg._reporting.description.layout import Style, overview, table_one
from statreg._reporting.description.summaries import STATISTICS, Summary, summarize
from statreg._reporting.tables.arguments import check_digits

_SUMMARIES = ("mean", "median", "both")


class Description(TableResult):
    """A table made by `describe`. A report shows it in place of its own."""


def describe(
    data: Any,
    by: str | None = None,
    *,
    labels: Mapping[str, str] | None = None,
    tests: bool = False,
    smd: bool = False,
    summary: str | Mapping[str, str] | None = None,
    digits: int | Mapping[str, int] | None = None,
) -> TableResult:
    """Tabulate descriptive statistics of every column, for all rows or by group.

    Numbers get their mean, standard deviation and quartiles (R's default, type 7). Text, factors,
    logicals and 0/1 columns get counts, and shares of the values that are not missing; a yes-or-no
    variable takes one row. With `by` or `summary`, the layout is that of a paper's Table 1.

    Parameters
    ----------
    data : frame
        A pandas, polars, Arrow or Dask frame, or a dict of columns.
    by : str, optional
        The column whose values form the groups, which are shown side by side.
    labels : dict, optional
        Words for a column's name, or for a level under its coefficient's name, such as "sexmale".
        They add to those in ``data.attrs["labels"]``.
    tests : bool
        Add a p-value for each variable. Means get Welch's test, and medians alone a test of ranks.
        Counts get the chi-squared test, or Fisher's where an expected count is under 5.
    smd : bool
        Add each variable's absolute standardized mean difference, averaged over pairs of groups.
    summary : {"both", "mean", "median"} or dict, optional
        What to show of numbers. A dict chooses by column, and may also say "counts".
    digits : int or dict, optional
        The decimals of numbers' summaries, for all columns or by column. The default follows each
        variable's spread.

    Returns
    -------
    result
        Its ``to_frame()`` is indexed by variable, or by group and variable, and has the columns
        level, n, missing, share, mean, sd, min, q1, median, q3 and max. `tests` adds test and
        p_value, and `smd` adds smd.

    Notes
    -----
    Thousands get commas, except in a column of whole numbers that could all be years. Times are
    shown in their own time zone, and as dates unless they lie within a week or so.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.describe(sr.datasets.load("airquality")[["Ozone", "Wind"]])
    Variable    N  Missing   Mean     SD   Min    Q1  Median    Q3    Max
    Ozone     116       37  42.1   33.0   1     18     31.5   63.2  168
    Wind      153        0   9.96   3.52  1.70   7.40   9.70  11.50  20.70
    """
    request = Request.of("~ .", data)
    names = _names(request.sample, by)
    if (tests or smd) and by is None:
        raise StatregError('Tests and differences compare groups. Name them, as in by="group".')
    style = Style(Labels.of(request.sample, labels), _digits(digits, names))
    chosen = _chosen_summaries(summary, names)
    tables = request.tables(request.columns)
    if not tables.first(lambda table: len(table) or None):
        raise DataError("The data has no rows to describe. Check how it was selected.")
    groups = find_groups(tables, by)
    if (tests or smd) and len(groups.levels) < 2:
        raise DataError(f"{by!r} has fewer than two groups to compare. Check how rows were chosen.")
    default = summary if isinstance(summary, str) else "both"
    summaries = list(_summaries(tables, names, groups, style.labels, chosen, default, tests, smd))
    frame = _frame(summaries, groups)
    if by is None and summary is None:
        return Description(frame, overview(summaries, style))
    table = partial(_relabelled, summaries, groups, style, dict(labels or {}))
    return Description(frame, [table({})], for_reader=table)


def _relabelled(
    summaries: Sequence[Summary],
    groups: Groups,
    style: Style,
    own: Mapping[str, str],
    given: Mapping[str, str],
) -> blocks.Table:
    """Take a report's labels, where the table was not given its own."""
    labels = style.labels.overruled(given).overruled(own)
    return table_one(summaries, groups, replace(style, labels=labels))


def describe_parts(tables: Parts[Table], chosen: Mapping[str, str], labels: Labels) -> blocks.Table:
    """Give Table 1 of some columns, each with its chosen summary. Rows count as `CASES` says."""
    groups = find_groups(tables, None)
    summaries = _summaries(tables, list(chosen), groups, labels, chosen, "median", False, False)
    return table_one(list(summaries), groups, Style(labels, {}))


def _names(table: Table, by: str | None) -> list[str]:
    if by is not None:
        if not isinstance(by, str):
            raise StatregError('by takes the name of one column, such as by="group".')
        table.series(by)
    if not (names := [name for name in table.names if name != by]):
        raise DataError("The data has no columns to describe. Check how it was selected.")
    return names


def _check_columns(option: str, by_column: Mapping[str, object], names: Collection[str]) -> None:
    for name in by_column:
        if name not in names:
            raise StatregError(
                f"{option} names {name!r}, which is not among the described columns."
                f"{suggestion(str(name), names)}"
            )


def _chosen_summaries(summary: object, names: Collection[str]) -> Mapping[str, str]:
    if not isinstance(summary, Mapping):
        check_choice("summary", summary or "both", _SUMMARIES)
        return {}
    _check_columns("summary", summary, names)
    for name, choice in summary.items():
        check_choice(f"summary[{name!r}]", choice, (*_SUMMARIES, "counts"))
    return summary


def _digits(digits: int | Mapping[str, int] | None, names: Collection[str]) -> Mapping[str, int]:
    if digits is None:
        return {}
    by_column = digits if isinstance(digits, Mapping) else dict.fromkeys(names, digits)
    _check_columns("digits", by_column, names)
    for count in by_column.values():
        check_digits(count)
    return by_column


def _summaries(
    tables: Parts[Table],
    names: Sequence[str],
    groups: Groups,
    labels: Labels,
    chosen: Mapping[str, str],
    default: str,
    tests: bool,
    smd: bool,
) -> Iterator[Summary]:
    for column in count_columns(tables, learn_column_types(tables, names), names, groups):
        summary = summarize(column, groups, labels, chosen.get(column.name), default)
        yield replace(
            summary,
            test=compare_groups(summary, column, groups) if tests else None,
            smd=standardized_difference(summary, column, groups) if smd else None,
        )


def _frame(summaries: Sequence[Summary], groups: Groups) -> pd.DataFrame:
    first = summaries[0].comparison
    frame = pd.DataFrame(
        [
            {"group": group, "variable": summary.name, **record, **summary.comparison}
            for position, group in enumerate(groups.names)
            for summary in summaries
            for record in summary.records[position]
        ],
        columns=["group", "variable", "level", "n", "missing", "share", *STATISTICS, *first],
    ).set_index(["group", "variable"])
    return frame.droplevel("group") if groups.by is None else frame
