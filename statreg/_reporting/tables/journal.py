"""Columns of estimates, laid out as a journal prints them."""

import math
from collections import Counter
from collections.abc import Hashable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from statreg._document.blocks import Align, Numbers, Span, Table
from statreg._document.reader_numbers import Interval, figure, interval_figures, shared_decimals
from statreg._document.rounding import p_cell
from statreg._reporting.tables.columns import Column
from statreg._reporting.tables.footer import (
    absorbed_factors,
    counts_of,
    effect_rows,
    factor_terms,
    statistic_rows,
)
from statreg._reporting.tables.lines import Group, Line

UNKNOWN = "Not estimable"


class _Cell(NamedTuple):
    text: str = ""
    interval: Interval = (math.nan, math.nan, math.nan)
    p_value: float = math.nan


@dataclass
class _Row:
    words: str
    cells: dict[int, _Cell] = field(default_factory=dict)  # by column
    below: dict[Hashable, "_Row"] = field(default_factory=dict)


def journal_table(columns: Sequence[Column], digits: int | None) -> Table:
    """Rows that read the same in different columns are one row."""
    variables: dict[Hashable, _Row] = {}
    absorbed = {own for c in columns for own in absorbed_factors(c.model.fit, c.model.labels)}
    for place, column in enumerate(columns):
        factors = factor_terms(column.model.fit, column.model.labels)
        for key, group in _keyed(column.groups):
            if group.is_folded and factors.get(group.term) in absorbed:
                continue  # the row of its fixed effects says so
            row = variables.setdefault(key, _Row(" × ".join(group.parts)))
            _fill(row, place, column, group, digits)
    rows, indented = list[_Row](), list[int]()
    # A crude column lacks the interactions, and an earlier model a later one's variables.
    for _, row in sorted(variables.items(), key=lambda item: _rank(item[0])):
        indented += range(len(rows) + 1, len(rows) + 1 + len(row.below))
        rows += [row, *row.below.values()]
    footer = list(_footer(columns))
    return _table(columns, [*rows, *footer], indented, len(rows))


def _keyed(groups: Sequence[Group]) -> Iterator[tuple[Hashable, Group]]:
    seen = Counter[Hashable]()  # two variables may have one label
    for group in groups:
        key = len(group.term), frozenset(group.parts)
        seen[key] += 1
        yield (*key, seen[key]), group


def _rank(key: Hashable) -> float:
    assert isinstance(key, tuple)
    return key[0] or math.inf


def _fill(row: _Row, place: int, column: Column, group: Group, digits: int | None) -> None:
    cells = _cells(column, group, digits)
    test = column.tests.get(group.term)
    if not group.has_heading and cells:
        row.words = " × ".join(group.lines[0].parts) if not row.cells else row.words
        row.cells[place] = cells[0]
        return
    row.cells[place] = _Cell("Yes" * group.is_folded, p_value=test.p_value if test else math.nan)
    seen = Counter[Hashable]()
    for line, cell in zip(group.lines, cells, strict=True):
        seen[key := frozenset(line.parts)] += 1
        row.below.setdefault((key, seen[key]), _Row(_under(group, line))).cells[place] = cell


def _under(group: Group, line: Line) -> str:
    """Under the heading that names the variables, their levels are enough."""
    if len(group.parts) != len(line.parts):
        return " × ".join(line.parts)
    pairs = zip(line.parts, group.parts, strict=True)
    return " × ".join(part.removeprefix(f"{variable}: ") for part, variable in pairs)


def _cells(column: Column, group: Group, digits: int | None) -> list[_Cell]:
    is_ratio = column.model.as_ratios
    shown = [line.figures and column.shown(line.figures) for line in group.lines]
    found = [
        _Cell("", (own["estimate"], own["conf_low"], own["conf_high"]), own["p_value"])
        if own
        else _Cell("Reference")
        for own in shown
    ]
    decimals = shared_decimals([cell.interval for cell in found], ratio=is_ratio)

    def text(interval: Interval) -> str:
        if digits is None:
            estimate, low, high = interval_figures(interval, decimals, ratio=is_ratio)
        else:
            estimate, low, high = (figure(x, digits) for x in interval)
        return f"{estimate} ({low} to {high})" if low else estimate or UNKNOWN

    return [cell._replace(text=cell.text or text(cell.interval)) for cell in found]


def _footer(columns: Sequence[Column]) -> Iterator[_Row]:
    """A model's figures stand under the first of its columns."""
    first: dict[int, int] = {}
    for place, column in enumerate(columns):
        if not column.alone:
            first.setdefault(id(column.model), place)
    models = [columns[place].model for place in first.values()]
    for words, marks in effect_rows([(model.fit, model.labels) for model in models]):
        yield _Row(words, dict(zip(first.values(), map(_Cell, marks), strict=True)))
    if any(model.fit.spreads for model in models):
        fits = [model.fit for model in models]
        has_sigma = any("sigma" in fit.statistics() for fit in fits)
        for words, entries in statistic_rows(
            fits, ["sigma", "icc"] if has_sigma else ["icc"], None
        ):
            cells = (_Cell(text, (number, math.nan, math.nan)) for text, number in entries)
            yield _Row(words, dict(zip(first.values(), cells, strict=True)))
    rows: dict[str, _Row] = {}
    for place, model in zip(first.values(), models, strict=True):
        for words, count in counts_of(model.fit).items():
            cell = _Cell(f"{count:,}", (count, math.nan, math.nan))
            rows.setdefault(words, _Row(words)).cells[place] = cell
    yield from rows.values()


def _table(
    columns: Sequence[Column], rows: Sequence[_Row], indented: Sequence[int], body: int
) -> Table:
    header, texts = [""], [[row.words for row in rows]]
    align: list[Align] = ["left"]
    numbers, spans = list[Numbers](), list[Span]()
    for place, column in enumerate(columns):
        cells, first = [row.cells.get(place, _Cell()) for row in rows], len(header)
        if column.has_estimates:
            headings = column.heading, "95% CI, from", "95% CI, to"
            intervals = zip(*(cell.interval for cell in cells), strict=True)
            numbers += [Numbers(first, *own) for own in zip(intervals, headings, strict=True)]
            header.append(f"{column.heading} (95% CI)")
            texts.append([cell.text for cell in cells])
            align.append("center")
        numbers.append(Numbers(len(header), tuple(cell.p_value for cell in cells)))
        header.append("p")
        texts.append([p_cell(cell.p_value) for cell in cells])
        align.append("decimal")
        spans += [Span(column.span, first, len(header) - 1)] * bool(column.span)
    return Table(
        tuple(header),
        tuple(zip(*texts, strict=True)),
        tuple(align),
        rules_above=(body,) * bool(body),
        spans=tuple(spans),
        indented=tuple(indented),
        numbers=tuple(numbers),
    )
