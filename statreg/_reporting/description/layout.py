"""Summaries as tables: a paper's Table 1, or an overview with every statistic."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from statistics import median

import numpy as np

from statreg._classical.counts import LEAST_EXPECTED
from statreg._design import Labels
from statreg._design.clock import SECONDS_PER_DAY, to_clock
from statreg._design.quantities import Quantity
from statreg._document.blocks import Align, Span, Table
from statreg._document.reader_numbers import figure
from statreg._document.rounding import decimals_for, fixed, p_cell, trimmed
from statreg._formula import Name
from statreg._inference.words import group_words
from statreg._reporting.description.counting import Groups
from statreg._reporting.description.summaries import STATISTICS, Levels, Record, Summary

_NO_FIGURE = "–"
_MARKS = "†‡"
_YEARS = (1500, 2200)  # whole numbers that all lie in this range get no commas
_HEADINGS = {"mean": "Mean (SD)", "median": "Median [Q1, Q3]"}
_FORMS = {"counts": "n (%)", "mean": "mean (SD)", "median": "median [Q1, Q3]"}

Row = list[str]


@dataclass(frozen=True)
class Style:
    labels: Labels
    decimals: Mapping[str, int]  # by column, where the user chose them

    def label(self, summary: Summary) -> str:
        words = self.labels.column(summary.name)
        return f"{words} (days)" if summary.kind == "duration" else words

    def level(self, name: str, level: str) -> str:
        return self.labels.level(name, level)

    def cells(self, summary: Summary, record: Record, digits: int) -> dict[str, str]:
        """Round to `digits` digits of the variable's spread, so that its figures are comparable."""
        return {name: self._cell(summary, name, record[name], digits) for name in STATISTICS}

    def _cell(self, summary: Summary, statistic: str, number: float, digits: int) -> str:
        if summary.kind in ("date", "datetime") and math.isfinite(number):
            return _time(summary, statistic, number, digits)
        is_quantile = statistic not in ("mean", "sd")
        if summary.name in self.decimals:
            text = figure(number, self.decimals[summary.name])
        else:
            varies = 0 < summary.overall["sd"] < math.inf
            text = figure(number, _decimals(summary, digits, is_quantile) if varies else None)
            text = trimmed(text) if summary.kind == "integer" and is_quantile else text
        is_year = _YEARS[0] <= summary.overall["min"] and summary.overall["max"] <= _YEARS[1]
        return text.replace(",", "") if is_year and summary.kind == "integer" else text


def _time(summary: Summary, statistic: str, number: float, digits: int) -> str:
    """Show the time of day only where the times lie within about a week."""
    per_unit = SECONDS_PER_DAY if summary.kind == "date" else 1
    seconds, spread = number * per_unit, summary.overall["sd"] * per_unit
    if statistic == "sd":
        units = {"days": SECONDS_PER_DAY, "hours": 3600, "minutes": 60, "seconds": 1}
        unit = next((name for name, size in units.items() if max(spread, per_unit) >= size), "days")
        return f"{figure(size := seconds / units[unit], decimals_for(size, digits))} {unit}"
    shown = "D" if summary.kind == "date" or spread > 3 * SECONDS_PER_DAY else "s"
    shown = "m" if shown == "s" and spread > 3600 else shown
    clock = np.datetime64(round(to_clock(np.array([seconds]), summary.zone)[0]), "s")
    return str(clock.astype(f"M8[{shown}]")).replace("T", " ")


def _decimals(summary: Summary, digits: int, is_quantile: bool) -> int:
    """Show `digits` digits of a typical group's spread, and round no group's spread to zero."""
    records = [own[0] for own in summary.records]
    noise = 1e-9 * summary.overall["sd"]
    sds = [record["sd"] for record in records if record["sd"] > noise]
    needed = [decimals_for(median(sds), digits)]
    if is_quantile:  # which an outlier must not coarsen
        needed.append(decimals_for(summary.overall["q3"] - summary.overall["q1"], 2))
    ranges = [abs(record["q3"] - record["q1"] or record["median"]) for record in records]
    spreads = ranges if is_quantile else sds
    return max(needed + [decimals_for(spread, 1) for spread in spreads if spread > noise])


def _percentage(count: int, present: int) -> str:
    """Only none and all read as 0.0 and 100.0."""
    text = fixed(100 * count / present, 1) if present else ""
    return {"0.0": "<0.1", "100.0": ">99.9"}.get(text, text) if 0 < count < present else text


def overview(summaries: Sequence[Summary], style: Style) -> Iterator[Table]:
    if numeric := [summary for summary in summaries if summary.levels is None]:
        counts = ("n", "missing") if any(s.overall["missing"] for s in numeric) else ("n",)
        header = ["SD" if name == "sd" else name.capitalize() for name in (*counts, *STATISTICS)]
        rows = [
            [
                style.label(summary),
                *(f"{summary.overall[count]:,}" for count in counts),
                *style.cells(summary, summary.overall, 3).values(),
            ]
            for summary in numeric
        ]
        yield _plain_table(["Variable", *header], rows, labels=1)
    if rows := [row for s in summaries if s.levels for row in _overview_rows(s, s.levels, style)]:
        yield _plain_table(["Variable", "Level", "N", "%"], rows, labels=2)


def _plain_table(header: Sequence[str], rows: Sequence[Row], labels: int) -> Table:
    align: list[Align] = ["left" if j < labels else "decimal" for j in range(len(header))]
    return Table(tuple(header), tuple(map(tuple, rows)), tuple(align))


def _overview_rows(summary: Summary, levels: Levels, style: Style) -> list[Row]:
    counts = dict(zip(levels.names, levels.counts[-1].tolist(), strict=True))
    present = sum(counts.values())
    if levels.yes is not None:
        counts = {levels.yes: counts.get(levels.yes, 0)}
    rows = [
        ["", style.level(summary.name, level), f"{n:,}", _percentage(n, present)]
        for level, n in counts.items()
    ]
    if missing := summary.overall["missing"]:
        rows.append(["", "(missing)", f"{missing:,}", ""])
    rows[0][0] = style.label(summary)
    return rows


def table_one(summaries: Sequence[Summary], groups: Groups, style: Style) -> Table:
    extra = [
        name for name, key in (("p", "p_value"), ("SMD", "smd")) if key in summaries[0].comparison
    ]
    blank = [""] * len(extra)
    marks = _marks(summaries)
    rows = [["N", *(f"{size:,}" for size in groups.sizes), *blank]]
    indented: list[int] = []
    for summary in summaries:
        own = list(_rows(summary, style, len(groups.sizes)))
        compared = int(summary.shown == "both")  # the row of the means, which are what is compared
        indented += range(len(rows) + 1, len(rows) + len(own))
        for position, row in enumerate(own):
            rows.append([*row, *(_compared(summary, marks) if position == compared else blank)])
    by = groups.by or ""
    by_label = style.labels.column(by)
    columns = group_words(style.labels, by, groups.levels)
    columns += ["Missing"] if groups.has_missing else []
    align: list[Align] = ["left"]
    align += ["center"] * len(groups.sizes)
    align += ["decimal"] * len(extra)
    return Table(
        ("Characteristic", *columns, "Overall", *extra),
        tuple(map(tuple, rows)),
        tuple(align),
        caption="Descriptive statistics"
        + f" by {Quantity.of(style.labels, Name(by)).name}" * bool(columns),
        footnotes=tuple(filter(None, _footnotes(summaries, groups, marks))),
        rules_above=(1,),
        spans=(Span(by_label, 1, len(columns)),) if columns else (),
        indented=tuple(indented),
    )


def _rows(summary: Summary, style: Style, width: int) -> Iterator[Row]:
    label, records = style.label(summary), [own[0] for own in summary.records]
    if levels := summary.levels:
        present = levels.counts.sum(axis=1).tolist()
        counts = dict(zip(levels.names, levels.counts.T.tolist(), strict=True))
        if levels.yes is not None:
            yield [label, *map(_count, counts.get(levels.yes, [0] * width), present)]
        else:
            yield [label, *[""] * width]
            for level, own in counts.items():
                yield [style.level(summary.name, level), *map(_count, own, present)]
    else:
        cells = [style.cells(summary, record, 2) for record in records]
        figures = {"mean": list(map(_mean, cells)), "median": list(map(_median, cells))}
        if summary.shown == "both":
            yield [label, *[""] * width]
            yield from ([_HEADINGS[kind], *own] for kind, own in figures.items())
        else:
            yield [label, *figures[summary.shown]]
    if summary.overall["missing"]:
        yield ["Missing", *(f"{record['missing']:,}" for record in records)]


def _count(count: int, present: int) -> str:
    return f"{count:,} ({_percentage(count, present)}%)" if present else _NO_FIGURE


def _mean(cells: Mapping[str, str]) -> str:
    return "{mean} ({sd})".format(**cells) if cells["sd"] else cells["mean"] or _NO_FIGURE


def _median(cells: Mapping[str, str]) -> str:
    return "{median} [{q1}, {q3}]".format(**cells) if cells["median"] else _NO_FIGURE


def _marks(summaries: Sequence[Summary]) -> dict[str, str]:
    """Mark each test that the row's kind of figures does not already tell."""
    usual: dict[str, str] = {}
    tests = [summary.test for summary in summaries if summary.test and summary.test.method]
    others = (t.method for t in tests if not t.of or usual.setdefault(t.of, t.method) != t.method)
    return {method: _MARKS[i % 2] * (i // 2 + 1) for i, method in enumerate(dict.fromkeys(others))}


def _compared(summary: Summary, marks: Mapping[str, str]) -> Iterator[str]:
    if test := summary.test:
        p = "> 0.999" if test.p_value > 0.999 else p_cell(test.p_value)
        yield p + marks.get(test.method, "") if test.method else _NO_FIGURE
    if summary.smd is not None:
        yield "∞" if summary.smd == math.inf else fixed(summary.smd, 2) or _NO_FIGURE


def _footnotes(
    summaries: Sequence[Summary], groups: Groups, marks: Mapping[str, str]
) -> Iterator[str]:
    yield " ".join(_how_to_read(summaries, groups))
    yield _tests_named(summaries, marks)
    yield _abbreviations(summaries, groups)


def _how_to_read(summaries: Sequence[Summary], groups: Groups) -> Iterator[str]:
    shown = {summary.shown for summary in summaries}
    shown |= {"mean", "median"} if "both" in shown else set()
    *others, last = (form for kind, form in _FORMS.items() if kind in shown)
    yield f"Values are {', '.join(others)}{' or ' if others else ''}{last}."
    if any(summary.levels and summary.overall["missing"] for summary in summaries):
        yield "Percentages leave out missing values."
    if any(summary.levels and summary.levels.yes for summary in summaries):
        yield "For a yes-or-no variable, the count is of yes."
    if groups.has_missing and summaries[0].comparison:
        yield "The comparisons leave out those whose group is missing."


def _abbreviations(summaries: Sequence[Summary], groups: Groups) -> str:
    shown = {summary.shown for summary in summaries}
    terms = []
    if shown & {"mean", "both"}:
        terms.append("SD, standard deviation")
    if shown & {"median", "both"}:
        terms.append("Q1 and Q3, lower and upper quartiles")
    if summaries[0].smd is not None:
        averaged = ", averaged over the pairs of groups" if len(groups.levels) > 2 else ""
        terms.append(f"SMD, absolute standardized mean difference{averaged}")
    return f"{'; '.join(terms)}." if terms else ""


def _tests_named(summaries: Sequence[Summary], marks: Mapping[str, str]) -> str:
    tests = [summary.test for summary in summaries if summary.test]
    named = [f"{t.method} for {t.of}" for t in tests if t.method and t.method not in marks]
    for test in (test for test in tests if test.method in marks):
        reason = "" if test.of else f", where an expected count is under {LEAST_EXPECTED}"
        named.append(f"{marks[test.method]} {test.method}{reason}")
    if not all(test.method for test in tests):
        named.append(f"{_NO_FIGURE} no test, as the values are too few, constant or infinite")
    return f"Tests: {'; '.join(dict.fromkeys(named))}." if named else ""
