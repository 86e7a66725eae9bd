"""The table of descriptive statistics that opens a paper."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from statreg._arrays import Floats, Ints
from statreg._design import Factor, Numbers, as_table, categories
from statreg._document.blocks import Align, Table
from statreg._document.result import TableResult
from statreg._document.rounding import decimals_for, fixed, trimmed
from statreg._errors import DataError, StatregError

_STATISTICS = ("mean", "sd", "min", "q1", "median", "q3", "max")
_OVERALL = "Overall"
_MOST_LEVELS, _COMMONEST_LEVELS = 20, 10
_MOST_GROUPS = 100

Record = dict[str, Any]


@dataclass(frozen=True)
class _Summary:
    """One variable's records by group: one for numbers, and one for each level of a factor."""

    name: str
    kind: str
    groups: Sequence[Sequence[Record]]  # all rows come last

    @property
    def overall(self) -> Sequence[Record]:
        return self.groups[-1]

    @property
    def label(self) -> str:
        return f"{self.name} (days)" if self.kind == "duration" else self.name

    def cell(self, record: Record, statistic: str) -> str:
        """Round to three digits of the variable's spread, so that its figures are comparable."""
        number, spread = record[statistic], self.overall[0]["sd"]
        if self.kind in ("date", "datetime") and np.isfinite(number):
            days = number if self.kind == "date" else number / 86_400
            if statistic == "sd":
                return f"{fixed(days, decimals_for(days))} days"
            time = np.datetime64(round(days * 86_400), "s")
            return str(time.astype("M8[D]") if self.kind == "date" else time).replace("T", " ")
        text = fixed(number, decimals_for(spread if spread > 0 else number))
        return trimmed(text) if self.kind == "integer" and statistic not in ("mean", "sd") else text


def describe(data: Any, by: str | None = None) -> TableResult:
    """Tabulate descriptive statistics of every column, for all rows or by group.

    Numbers get their mean, standard deviation and quartiles (R's default, type 7). Text, factors
    and logicals get the count and share of each level, among the values that are not missing.

    Parameters
    ----------
    data : frame
        A pandas, polars or Arrow frame, or a dict of columns.
    by : str, optional
        The column whose values form the groups, which are shown side by side.

    Returns
    -------
    result
        Its ``to_frame()`` is indexed by variable, or by group and variable, and has the columns
        level, n, missing, share, mean, sd, min, q1, median, q3 and max.

    Examples
    --------
    >>> import statreg as sr
    >>> sr.describe(sr.datasets.load("airquality")[["Ozone", "Wind"]])
    Variable    N  Missing   Mean     SD   Min    Q1  Median    Q3    Max
    Ozone     116       37  42.1   33.0   1     18     31.5   63.2  168
    Wind      153        0   9.96   3.52  1.70   7.40   9.70  11.50  20.70
    """
    table = as_table(data)
    if by is not None and not isinstance(by, str):
        raise StatregError('by takes the name of one column, such as by="group".')
    groups = [] if by is None else _groups(table.column(by), by)
    names = [name for name in table.names if name != by]
    if not names or not len(table):
        lacking = "columns" if len(table) else "rows"
        raise DataError(f"The data has no {lacking} to describe. Check how it was selected.")
    parts: list[Ints | slice] = [*(rows for _, rows in groups), slice(None)]
    summaries = [_summarise(name, table.column(name), parts) for name in names]
    labels = [*(label for label, _ in groups), _OVERALL]
    frame = pd.DataFrame(
        [
            {"group": label, "variable": summary.name, **record}
            for position, label in enumerate(labels)
            for summary in summaries
            for record in summary.groups[position]
        ],
        columns=["group", "variable", "level", "n", "missing", "share", *_STATISTICS],
    ).set_index(["group", "variable"])
    if by is None:
        return TableResult(frame.droplevel("group"), _whole_tables(summaries))
    sizes = [*(len(rows) for _, rows in groups), len(table)]
    return TableResult(frame, [_grouped_table(summaries, by, labels, sizes)])


def _groups(value: Numbers | Factor, name: str) -> list[tuple[str, Ints]]:
    factor = categories(value)
    used = np.flatnonzero(factor.counts())
    if len(used) > _MOST_GROUPS:
        raise DataError(
            f"{name!r} has {len(used):,} different values, and at most {_MOST_GROUPS} groups fit "
            "side by side. Merge them into fewer, for example with pandas.cut."
        )
    groups = [(factor.levels[code], np.flatnonzero(factor.codes == code)) for code in used]
    missing = np.flatnonzero(factor.missing())
    return [*groups, ("(missing)", missing)] if len(missing) else groups


def _summarise(name: str, value: Numbers | Factor, parts: Sequence[Ints | slice]) -> _Summary:
    if isinstance(value, Numbers) and value.kind != "logical":
        whole = value.kind == "number" and not (np.floor(value.values) < value.values).any()
        kind = "integer" if whole else value.kind
        return _Summary(name, kind, [[_of_numbers(value.values[rows])] for rows in parts])
    many = isinstance(value, Factor) and len(value.levels) > _MOST_LEVELS
    factor = _commonest(value) if many and isinstance(value, Factor) else categories(value)
    return _Summary(name, "factor", [_of_levels(factor.take(rows)) for rows in parts])


def _commonest(factor: Factor) -> Factor:
    """Keep the commonest levels that occur more than once, and count the rest together."""
    counts = factor.counts()
    order = np.argsort(-counts, kind="stable")[:_COMMONEST_LEVELS]
    kept = tuple(factor.levels[code] for code in order if counts[code] > 1)
    rest = np.count_nonzero(counts) - len(kept)
    codes = factor.codes_in(kept)
    codes = np.where((codes < 0) & ~factor.missing(), len(kept), codes)
    others = f"({rest:,} {'other' if kept else 'different'} value{'s' * int(rest > 1)})"
    return Factor(codes, (*kept, others) if rest else kept)


def _of_numbers(values: Floats) -> Record:
    present = values[~np.isnan(values)]
    record: Record = {"n": len(present), "missing": len(values) - len(present)}
    if not len(present):
        return record | dict.fromkeys(_STATISTICS, np.nan)
    lowest, highest = present.min(), present.max()
    with np.errstate(all="ignore"):
        unit = np.ldexp(0.5, np.frexp(max(-lowest, highest))[1])  # so that no square overflows
        scaled = present / unit
        mean = lowest if lowest == highest else scaled.mean() * unit
        sd = (scaled - scaled[0]).std(ddof=1) * unit if len(present) > 1 else np.nan
        # Interpolation next to an infinite value gives NaN, even where its weight is zero.
        below, between, above = (
            np.quantile(present, (0.25, 0.5, 0.75), method=method)
            for method in ("lower", "linear", "higher")
        )
        quartiles = np.where(np.isnan(between), (below + above) / 2, between)
    return record | dict(zip(_STATISTICS, (mean, sd, lowest, *quartiles, highest), strict=True))


def _of_levels(factor: Factor) -> list[Record]:
    counts = factor.counts()
    present = int(counts.sum())
    missing = len(factor) - present
    return [
        {"level": level, "n": n, "missing": missing, "share": n / present if present else np.nan}
        for level, n in zip(factor.levels or ("",), counts.tolist() or [0], strict=True)
    ]


def _table(header: Sequence[str], rows: Sequence[Sequence[str]], labels: int) -> Table:
    align: list[Align] = ["left" if j < labels else "decimal" for j in range(len(header))]
    return Table(tuple(header), tuple(map(tuple, rows)), tuple(align))


def _whole_tables(summaries: Sequence[_Summary]) -> Iterator[Table]:
    if numeric := [summary for summary in summaries if summary.kind != "factor"]:
        counts = ("n", "missing") if any(s.overall[0]["missing"] for s in numeric) else ("n",)
        header = ["SD" if name == "sd" else name.capitalize() for name in (*counts, *_STATISTICS)]
        rows = [
            [
                summary.label,
                *(f"{summary.overall[0][count]:,}" for count in counts),
                *(summary.cell(summary.overall[0], statistic) for statistic in _STATISTICS),
            ]
            for summary in numeric
        ]
        yield _table(["Variable", *header], rows, labels=1)
    if factors := [summary for summary in summaries if summary.kind == "factor"]:
        rows = [row for summary in factors for row in _level_rows(summary)]
        yield _table(["Variable", "Level", "N", "%"], rows, labels=2)


def _level_rows(summary: _Summary) -> Iterator[list[str]]:
    for position, record in enumerate(summary.overall):
        name = "" if position else summary.label
        yield [name, record["level"], f"{record['n']:,}", fixed(100 * record["share"], 1)]
    if missing := summary.overall[0]["missing"]:
        yield ["", "(missing)", f"{missing:,}", ""]


def _grouped_table(
    summaries: Sequence[_Summary], by: str, labels: Sequence[str], sizes: Sequence[int]
) -> Table:
    rows = [("N", "", *(f"{size:,}" for size in sizes))]
    for summary in summaries:
        for position, row in enumerate(_grouped_rows(summary)):
            rows.append(("" if position else summary.label, *row))
    has_levels = any(summary.kind == "factor" for summary in summaries)
    centred: list[Align] = ["center"] * len(labels)
    return Table(
        ("Variable", "", *labels),
        tuple(rows),
        ("left", "left", *centred),
        caption=f"Descriptive statistics by {by}",
        footnotes=("Levels: count (percentage of the values that are not missing).",) * has_levels,
        rules_above=(1,),
    )


def _grouped_rows(summary: _Summary) -> Iterator[list[str]]:
    firsts = [records[0] for records in summary.groups]
    if summary.kind == "factor":
        for records in zip(*summary.groups, strict=True):
            yield [records[0]["level"], *map(_count_and_share, records)]
    else:
        cells = [{name: summary.cell(record, name) for name in _STATISTICS} for record in firsts]
        yield ["Mean (SD)", *(f"{c['mean']} ({c['sd']})".removesuffix(" ()") for c in cells)]
        quartiles = ("{median} [{q1}, {q3}]".format(**c) if c["median"] else "" for c in cells)
        yield ["Median [Q1, Q3]", *quartiles]
    if summary.overall[0]["missing"]:
        yield ["(missing)", *(f"{record['missing']:,}" for record in firsts)]


def _count_and_share(record: Mapping[str, Any]) -> str:
    return f"{record['n']:,} ({record['share']:.1%})" if record["share"] >= 0 else "0"
